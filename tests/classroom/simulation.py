"""Deals an example assignment to a made-up class, has it answered in every way, and tallies the verdicts."""

from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from evaldsl.classroom.answers.answer_sheet import split_answers
from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.grading.mark_submission import mark_submission
from evaldsl.classroom.grading.submitted_answers import submitted_answers
from evaldsl.classroom.lms.students import Student as Enrolled
from evaldsl.classroom.lms.submissions import read_submissions
from evaldsl.classroom.variants.dealing import assign_variants
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.classroom.variants.store import new_variants
from tests.classroom.handed_in import WRITERS
from tests.classroom.loose_writing import LooseStudent
from tests.classroom.students import HABITS, SLIPS, Student

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SCRIPTS = {"en": EXAMPLES / "assignment/homework.eval", "es": EXAMPLES / "assignment-es/tarea.eval"}
FULL_MARKS = ("right", "follows")


class Tally(NamedTuple):
    right: Counter
    """The verdicts on right answers."""
    slips: Counter
    """The verdicts on slips, with `named` where the slip got its own name."""
    mistakes: list


def _deal(assignment, size, seed):
    variants = new_variants(assignment)._replace(secret=f"seed {seed}")
    return assign_variants(VariantGenerator(assignment), variants, [Enrolled(str(n)) for n in range(size)])


def simulate(language, size, seed=1):
    assignment, random = Assignment.read(SCRIPTS[language]), Random(seed)
    tally = Tally(Counter(), Counter(), [])
    for _, variant, solved_variant in _deal(assignment, size, seed):

        def marked(student, variant=variant, solved_variant=solved_variant):
            answers = split_answers(
                student.sheet(variant.dealt, variant.code), list(assignment.maxima)
            ).answers
            return {
                label: (answers[label].text, mark)
                for label, mark in mark_submission(answers, solved_variant).items()
                if label in answers
            }

        for habit in HABITS:
            for label, (text, mark) in marked(Student(random, language, habit)).items():
                tally.right[mark.verdict] += 1
                if mark.verdict not in FULL_MARKS:
                    tally.mistakes.append(
                        (habit, label, text, mark.verdict, mark.slip, mark.doubt, variant.keys)
                    )
        for slip, label in SLIPS[language].items():
            habit = "calculator" if slip in ("rounded-early", "too-few-digits") else random.choice(HABITS[:4])
            student = Student(random, language, habit, slip)
            text, mark = marked(student)[label]
            if student.is_telling:
                tally.slips["named" if mark.slip == slip else mark.verdict] += 1
                if mark.slip != slip:
                    tally.mistakes.append(
                        (slip, label, text, mark.verdict, mark.slip, mark.doubt, variant.keys)
                    )
    return tally


def simulate_documents(language, size, seed=1, writers=WRITERS):
    """Return a tally for each kind of file. Its `slips` count both known slips and plainly wrong answers.

    For each variant and kind, one student is right throughout, and another gets one question wrong.
    """
    assignment, random = Assignment.read(SCRIPTS[language]), Random(seed)
    labels, tallies = list(assignment.maxima), {suffix: Tally(Counter(), Counter(), []) for suffix in writers}
    for _, variant, solved in _deal(assignment, size, seed):
        questions = [question.text for question in solved.questions]
        for suffix, write in writers.items():
            right = LooseStudent(random, language, random.choice(HABITS[:4]))
            mistaken, wrong_label = _mistaken_student(random, language)
            for student, counted in ((right, labels[:-1]), (mistaken, [wrong_label])):
                answers = _read_back(write(student.homework(variant.dealt, questions)), suffix, labels)
                marks, tally = mark_submission(answers, solved) if answers else {}, tallies[suffix]
                for label in counted if student.is_telling else ():
                    verdict = marks[label].verdict if marks else "review"
                    (tally.right if student is right else tally.slips)[verdict] += 1
                    if verdict == "review" or (verdict in FULL_MARKS) != (student is right):
                        tally.mistakes.append((student is right, label, verdict, answers.get(label)))
    return tallies


def _mistaken_student(random, language):
    if random.random() < 0.5:
        number = random.randint(1, 8 if language == "en" else 5)
        return LooseStudent(random, language, blunder=number), f"q{number}"
    slip, label = random.choice(list(SLIPS[language].items()))
    return LooseStudent(random, language, slip=slip), label


def _read_back(content, suffix, labels):
    with TemporaryDirectory() as folder:
        Path(folder, f"student{suffix}").write_bytes(content)
        [submission] = read_submissions(Path(folder), labels)
    return {} if submission.doubt else submitted_answers(submission, labels).answers
