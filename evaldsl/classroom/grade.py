"""The `grade` command: turns a download of submissions into grades, feedback and a summary."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.documents.handouts import file_name
from evaldsl.classroom.documents.questions import title_of
from evaldsl.classroom.documents.summary import ClassResults, summary
from evaldsl.classroom.grading.grader import Grader
from evaldsl.classroom.grading.grades import StudentGrade, as_json, read_grades
from evaldsl.classroom.grading.history import GradingHistory, MergedClass
from evaldsl.classroom.grading.manual_review import ReviewFile
from evaldsl.classroom.grading.review_rows import TOTAL
from evaldsl.classroom.lms.answer_tables import is_answer_table, read_answer_table
from evaldsl.classroom.lms.roster_export import RosterGrade, check_fillable, fill_roster, upload_warnings
from evaldsl.classroom.lms.roster_matching import match_submissions
from evaldsl.classroom.lms.rosters import read_roster
from evaldsl.classroom.lms.students import Roster, System
from evaldsl.classroom.lms.submissions import Submission, read_submissions
from evaldsl.classroom.lms.upload_zips import Files, feedback_zip
from evaldsl.classroom.output_folder import StagedOutput, locked
from evaldsl.classroom.output_options import OutputOptions
from evaldsl.classroom.variants.corrections import Corrections
from evaldsl.classroom.variants.earlier_defaults import as_dealt
from evaldsl.classroom.variants.store import FILE_NAME, VariantStore, read_variants
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.filenames import unique_names
from evaldsl.diagnostics import Location, Message, translate, user_error
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.report.document import Document
from evaldsl.report.renderers.formats import plain_text, render

FILLED_ROSTER = "roster-filled.csv"
MAX_PASSES = 3
"""The class is graded again if review.csv is saved during the run, up to this many times in all."""


class GradeInputs(NamedTuple):
    """The files to grade. `column` names the assignment in a Canvas gradebook."""

    submissions: Path
    roster: Path | None = None
    variants: Path | None = None
    column: str | None = None


class _Course(NamedTuple):
    """Everything that grading needs besides review.csv."""

    assignment: Assignment
    roster: Roster | None
    merged: MergedClass
    history: GradingHistory
    store: VariantStore | None
    corrections: Corrections
    warnings: list[Message]


def grade(assignment: Assignment, inputs: GradeInputs, folder: Path, options: OutputOptions) -> ClassResults:
    """Grade a download together with the earlier ones in `folder`, and write the results there."""
    if folder.resolve().is_relative_to(inputs.submissions.resolve()):
        raise user_error(
            Message("assign.inside_submissions"), Message("assign.other_folder"), Location(str(folder))
        )
    read_paths = list(filter(None, [*assignment.sample.inputs, inputs.submissions, inputs.roster]))
    with locked(folder):
        course, was_used = _read_course(assignment, inputs, folder), bool(read_grades(folder / "grades.json"))
        asked = course.corrections.asked.union(course.history.questions)

        def save_records() -> None:
            course.history.save(assignment.language)
            reviews.save(assignment.language)

        for _ in range(MAX_PASSES):
            reviews = ReviewFile(folder / "review.csv", course.merged.students, assignment.maxima, asked)
            if not course.roster and reviews.has_points_of_others and (folder / FILLED_ROSTER).exists():
                raise user_error(
                    Message("regrading.review.no_roster"), Message("regrading.review.give_roster")
                )
            with StagedOutput(folder, "grade", was_used) as output:
                results = _write_results(course, reviews, folder, output.path, options)
                if not reviews.was_saved_meanwhile():
                    warnings = [*results.warnings, *output.publish(read_paths, save_records)]
                    return results._replace(warnings=warnings, review_file=reviews.content or b"")
        raise reviews.saved_meanwhile_error()


def _read_course(assignment: Assignment, inputs: GradeInputs, folder: Path) -> _Course:
    store_path = inputs.variants or folder / FILE_NAME
    store = read_variants(store_path) if inputs.variants or store_path.exists() else None
    if store is None and assignment.varies:
        raise user_error(Message("assign.variants.needed"), Message("assign.variants.name_it"))
    corrections = Corrections(assignment, store, store_path)
    assignment, warnings = as_dealt(assignment, store)
    assignment = assignment.as_versions() if store and store.is_paper else assignment
    roster = read_roster(inputs.roster, inputs.column, assignment.sample.title) if inputs.roster else None
    if roster:
        check_fillable(roster)
    if is_answer_table(inputs.submissions):
        download, ignored = read_answer_table(
            inputs.submissions, assignment.maxima, assignment.open_questions
        )
        warnings += ignored
    else:
        download = read_submissions(inputs.submissions, list(assignment.maxima))
    matched = match_submissions(download, roster)
    if not matched.submissions:
        cause = Message("assign.nobody_matches", file=matched.unmatched[0].submission.files[0])
        raise user_error(cause, Message("lms.same_assignment"), Location(str(inputs.submissions)))
    history = GradingHistory(folder)
    merged = history.merge(download, matched, roster)
    # With no variants on record, the keys of the first grading stand for those that were handed out.
    only = None if store else assignment.solved_variant(VariantSampler(None))
    for label in assignment.maxima:
        digest = corrections.key_digest(label, only) if only else ""
        history.questions[label] = history.questions.get(label) or digest
        if only and history.questions[label] != digest:
            corrections.corrected.add(label)
    warnings += [*merged.warnings, *matched.warnings, *(each.reason for each in matched.unmatched)]
    return _Course(assignment, roster, merged, history, store, corrections, warnings)


def _write_results(
    course: _Course, reviews: ReviewFile, folder: Path, stage: Path, options: OutputOptions
) -> ClassResults:
    """Grade every student, and write to `stage` the files that will replace those in `folder`."""
    assignment, roster, merged = course.assignment, course.roster, course.merged
    language = assignment.language
    grader = Grader(assignment, course.store, course.corrections, merged, reviews)
    grades, suspected_copies, feedback = [], [], []
    with options.pdf_queue() as start_pdf:
        for student in options.with_progress(merged.students, len(merged.students)):
            result = grader.grade(student)
            grades.append(result.grade)
            if result.feedback:
                feedback.append((result.grade, result.feedback, start_pdf(result.feedback)))
            if result.suspected_copy:
                suspected_copies.append(result.suspected_copy)
        warnings = [*course.corrections.warnings, *grader.warnings, *reviews.warnings, *course.warnings]
        warnings += _write_feedback(feedback, stage / "feedback", language)
    for name in unique_names(merged.results_only).values():
        if (earlier := folder / "feedback" / f"{name}.pdf").is_file():
            save(stage / "feedback" / earlier.name, earlier.read_bytes())
    system = _detect_system(merged, roster)
    results = ClassResults(grades, assignment.maxima, system, bool(roster), suspected_copies, warnings)
    if roster:
        warnings += _write_roster(roster, results, stage, language)
    overview = summary(title_of(assignment.sample), language, results)
    save(stage / "summary.html", render(overview, ".html", options.templates))
    save(stage / "grades.json", as_json(grades))
    return results


def _detect_system(merged: MergedClass, roster: Roster | None) -> System:
    owners = (submission.owner for submission in merged.submissions.values())
    systems = [roster.system if roster else "plain", *(owner.system for owner in owners if owner)]
    return next((system for system in systems if system != "plain"), "plain")


def _write_feedback(
    feedback: Sequence[tuple[StudentGrade, Document, Future[bytes]]], folder: Path, language: str
) -> list[Message]:
    """Write the PDFs and the zip to upload. Return a warning if the zip cannot reach some students."""
    names = unique_names(grade.student.id for grade, _, _ in feedback)
    stem, withheld = file_name("feedback", language), _split_teams(grade for grade, _, _ in feedback)
    deliveries: list[tuple[Submission, Files]] = []
    unreached = []
    for grade, document, pdf in feedback:
        save(folder / f"{names[grade.student.id]}.pdf", pdf.result())
        submission = grade.submission
        if not submission or not submission.owner or submission.owner.system == "plain":
            continue
        if not submission.feedback_prefix or submission.files in withheld:
            unreached.append(grade.display_name)
        elif submission.owner.system == "canvas":
            deliveries.append((submission, {f"{stem}.txt": plain_text(document).encode("utf-8-sig")}))
        else:
            deliveries.append((submission, {f"{stem}.pdf": pdf.result()}))
    if deliveries:
        save(folder / "upload.zip", feedback_zip(deliveries))
    return [Message("summary.unreached", who=unreached)] if unreached else []


def _split_teams(grades: Iterable[StudentGrade]) -> set[tuple[str, ...]]:
    """Return the files of the teams whose members' points or comments differ, who cannot share feedback."""
    outcomes: dict[tuple[str, ...], set[object]] = {}
    for each in grades:
        if each.submission:
            own = tuple((answer.points, answer.comment) for answer in each.answers.values())
            outcomes.setdefault(each.submission.files, set()).add((own, each.adjustment))
    return {files for files, distinct in outcomes.items() if len(distinct) > 1}


def _write_roster(roster: Roster, results: ClassResults, folder: Path, language: str) -> list[Message]:
    """Write the filled roster, and return the warnings about uploading it."""
    by_id = {
        each.student.id: RosterGrade(each.points, _roster_comment(each, language))
        for each in results.grades
        if each.is_graded
    }
    out_of = sum(results.maxima.values())
    save(folder / FILLED_ROSTER, fill_roster(roster, by_id, out_of))
    if roster.system == "canvas":
        save(folder / "roster-upload.csv", fill_roster(roster, by_id, out_of, trimmed=True))
    return list(upload_warnings(roster, by_id))


def _roster_comment(grade: StudentGrade, language: str) -> str:
    """Return the instructor's own comments. If there are none, the roster keeps its existing comment."""
    comments = [
        *((label, each.comment) for label, each in grade.answers.items()),
        (TOTAL, grade.adjustment.comment),
    ]
    lines = (
        Message("feedback.roster_comment", label=label, comment=text) for label, text in comments if text
    )
    return "\n".join(translate(line, language) for line in lines)
