"""Grades one student: finds the variant, marks the answers, applies review.csv and builds the feedback."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.documents.feedback import feedback
from evaldsl.classroom.documents.options import lettered_options
from evaldsl.classroom.documents.solutions import solution_text
from evaldsl.classroom.grading.copy_detection import VariantIndex, normalize_code
from evaldsl.classroom.grading.grades import AnswerGrade, StudentGrade
from evaldsl.classroom.grading.history import MergedClass
from evaldsl.classroom.grading.manual_review import NO_DECISION, ReviewFile
from evaldsl.classroom.grading.mark_submission import mark_submission
from evaldsl.classroom.grading.marks import Mark, to_review
from evaldsl.classroom.grading.review_rows import ReviewedAnswer
from evaldsl.classroom.grading.submitted_answers import submitted_answers, with_chosen_file
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.variants.corrections import ChangedKeys, Corrections
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.classroom.variants.store import StoredVariant, VariantStore
from evaldsl.diagnostics import Message, Text, translate
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.report.document import Document


class StudentResult(NamedTuple):
    """A student's grade, their feedback if there is anything to grade, and a note if copying is suspected."""

    grade: StudentGrade
    feedback: Document | None
    suspected_copy: Message | None


class Grader:
    """Grades the students of one class, one at a time. It writes no files."""

    def __init__(
        self,
        assignment: Assignment,
        store: VariantStore | None,
        corrections: Corrections,
        merged: MergedClass,
        reviews: ReviewFile,
    ) -> None:
        self._assignment, self._submissions, self._reviews = assignment, merged.submissions, reviews
        self._corrections, self._merged = corrections, merged
        self._common = store.variants[0] if store and store.variants and not assignment.varies else None
        """The variant that stands for everyone's in an assignment that does not vary."""
        store = store if assignment.varies else None
        self._versions = [each.code for each in store.variants] if store and store.is_paper else []
        """The versions of a paper exam, any of which a student may have had."""
        self._without_version: list[str] = []
        self._assigned = (
            store.by_student(merged.students, by_name=True) if store and not self._versions else {}
        )
        self._index = VariantIndex(store.variants if store else [])
        self._candidates: dict[tuple[str, ...], dict[str, StoredVariant]] = {}
        """For each submission's files, the variants of the students who share it, by code."""
        for student_id, submission in merged.submissions.items():
            if variant := self._assigned.get(student_id):
                self._candidates.setdefault(submission.files, {})[normalize_code(variant.code)] = variant
        self._chosen_files = {
            merged.submissions[student_id].files: name
            for student_id, name in reviews.chosen_files.items()
            if student_id in merged.submissions
        }
        """The file that counts among each submission's files, and so for a whole team."""

    @property
    def warnings(self) -> list[Message]:
        names = self._without_version
        return (
            [Message("paper.answers.unknown_version", names=names, versions=self._versions)] if names else []
        )

    def grade(self, student: Student) -> StudentResult:
        maxima, submission = self._assignment.maxima, self._submissions.get(student.id)
        submission = submission and with_chosen_file(submission, self._chosen_files.get(submission.files, ""))
        sheet = submitted_answers(submission, list(maxima))
        variant, doubt = self._find_variant(student.id, sheet.variant)
        if doubt and self._versions:
            self._without_version.append(student.name_or_id)
        solved, dealt = None, variant or self._common
        if variant or not self._assignment.varies:
            solved = self._assignment.solved_variant(VariantSampler(None, dealt.dealt if dealt else {}))
        texts = {label: answer.text for label, answer in sheet.answers.items()}
        changed = ChangedKeys(self._corrections.corrected, set(), set())
        if dealt and solved:
            changed = self._corrections.compare(dealt, solved)
        earlier_result = self._merged.results_only.get(student.id)
        if earlier_result:
            marks = _earlier_marks(earlier_result["answers"], maxima, changed.corrected)
            for question in solved.questions if solved else ():
                marks[question.label] = marks[question.label]._replace(credit=question.credit)
        elif submission and submission.doubt:
            texts = dict.fromkeys(maxima, submission.text)
            marks = dict.fromkeys(maxima, to_review(submission.doubt))
        elif doubt or solved is None:
            marks = {label: to_review(doubt) if label in texts else Mark("missing") for label in maxima}
        else:
            marks = mark_submission(sheet.answers, solved)
            marks |= self._hold_resubmitted(student.id, marks, texts, solved)
            losing = (label for label in changed.ambiguous if marks[label].verdict != "right")
            unexplained = changed.unexplained.union(losing).intersection(texts)
            marks |= dict.fromkeys(unexplained, to_review(Message("marking.doubt.key_changed")))
        answers = {}
        for label, maximum in maxima.items():
            text, mark, decision = (
                texts.get(label, ""),
                marks[label] if maximum else Mark("void"),
                NO_DECISION,
            )
            wording, key = self._question_and_key(label, solved)
            if mark.doubt or self._reviews.has_row(student.id, label):
                answer = ReviewedAnswer(
                    None if earlier_result else text,
                    mark.doubt,
                    wording,
                    key,
                    self._corrections.key_digest(label, solved),
                    label in changed.corrected,
                )
                decision = self._reviews.decide(student.id, label, answer)
            key = translate(key, self._assignment.language).replace("`", "")
            answers[label] = AnswerGrade(text, mark, decision, maximum, wording, key)
        code = variant.code if variant else None
        grade = StudentGrade(student, submission, code, answers, self._reviews.adjustment(student.id))
        if earlier_result:
            return StudentResult(grade, None, None)
        document = feedback(grade, solved, self._assignment.sample) if grade.is_graded else None
        return StudentResult(grade, document, self._suspected_copy(grade, solved, sheet.variant or ""))

    def _hold_resubmitted(
        self, student_id: str, marks: Mapping[str, Mark], texts: Mapping[str, str], solved: SolvedVariant
    ) -> dict[str, Mark]:
        """Send to review the replaced answers whose mark has changed.

        A better one may come from feedback, which prints the keys, and a worse one from an older download.
        """
        replaced = self._merged.replaced.get(student_id, [])
        if not replaced and student_id in self._merged.resubmitted and not self._versions:
            held = to_review(Message("regrading.resubmitted.status"))
            return {label: held for label, mark in marks.items() if mark.share}
        changed = {}
        for earlier in (each for each in replaced if not each.doubt):
            answers = submitted_answers(earlier, list(marks)).answers
            for label, mark in mark_submission(answers, solved).items():
                text = answers[label].text if label in answers else ""
                before, now = mark.share, marks[label].share
                if before is not None and now is not None and now != before and text != texts.get(label):
                    kind = "worse" if now < before else "changed" if text else "added"
                    changed[label] = to_review(Message(f"regrading.resubmitted.{kind}", before=text[:200]))
        return changed

    def _question_and_key(self, label: str, solved: SolvedVariant | None) -> tuple[str, Text]:
        if solved is None:
            return "", ""
        question = next(question for question in solved.questions if question.label == label)
        options = (translate(each, solved.plan.language) for each in lettered_options(question))
        text = "\n".join([question.text, *options])
        if solution := solution_text(question):
            return text, solution
        written = self._corrections.written.get(label)
        return text, written.key if written and written.key.lower() != "manual" else ""

    def _find_variant(self, student_id: str, code: str | None) -> tuple[StoredVariant | None, Message | None]:
        """Return the variant that was answered, and any doubt about it. A team may use any member's."""
        own, submission = self._assigned.get(student_id), self._submissions.get(student_id)
        if not self._assignment.varies or submission is None:
            return own, None
        if self._versions:
            version = self._index.by_code(code or (self._versions[0] if len(self._versions) == 1 else ""))
            return version, None if version else Message("paper.answers.no_version")
        candidates = self._candidates.get(submission.files, {})
        if not candidates:
            return None, Message("marking.doubt.no_variant")
        if code is None:
            doubt = Message("marking.doubt.team_variants") if len(candidates) > 1 else None
            return own or next(iter(candidates.values())), doubt
        if variant := candidates.get(normalize_code(code)):
            return variant, None
        codes = [each.code for each in candidates.values()]
        return own, Message("marking.doubt.other_code", typed=code[:40], codes=codes)

    def _suspected_copy(self, grade: StudentGrade, solved: SolvedVariant | None, code: str) -> Message | None:
        owner = self._index.by_code(code)
        if owner and owner.code != grade.code:
            return Message("summary.borrowed.code", who=grade.display_name, owner=owner.name or owner.id)
        return self._index.suspected_copy(grade, solved.keys) if solved else None


def _earlier_marks(
    stored: Mapping[str, Mapping[str, Any]], labels: Iterable[str], corrected: set[str]
) -> dict[str, Mark]:
    """Return the automatic marks in an entry of grades.json whose answers were not stored."""
    marks = dict.fromkeys(labels, to_review(Message("regrading.not_stored")))
    for label, answer in stored.items():
        if (
            label in marks
            and label not in corrected
            and answer["points"] is not None
            and not answer["by_hand"]
        ):
            marks[label] = Mark(answer["verdict"], answer["slip"])
    return marks
