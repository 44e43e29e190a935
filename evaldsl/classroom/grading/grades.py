"""The points of each answer and each student, and their form in grades.json."""

import json
from collections.abc import Iterable
from math import fsum
from pathlib import Path
from typing import Any, NamedTuple

from evaldsl.classroom.grading.manual_review import NO_DECISION, ReviewDecision
from evaldsl.classroom.grading.marks import Mark, Verdict
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.lms.submissions import Submission
from evaldsl.classroom.stored_json import MALFORMED
from evaldsl.diagnostics import Message, Text

FORMAT = 1


class AnswerGrade(NamedTuple):
    """One answer, with its automatic mark and the instructor's decision, which takes precedence."""

    text: str
    mark: Mark
    decision: ReviewDecision
    maximum: float
    question: str = ""
    key: str = ""
    """The question and its key, as the student's variant has them."""

    @property
    def by_hand(self) -> bool:
        return self.decision.points is not None

    @property
    def points(self) -> float | None:
        """Return the points earned, or None while a review is open."""
        credit = self.mark.share
        if self.by_hand or self.decision.doubt or credit is None:
            return self.decision.points
        return credit * self.maximum

    @property
    def verdict(self) -> Verdict:
        if self.points is None:
            return "review"
        if not self.by_hand:
            return self.mark.verdict
        return "right" if self.points >= self.maximum else "slip" if self.points else "wrong"

    @property
    def slip(self) -> str | None:
        return (
            self.mark.slip
            if self.verdict == "slip" or (self.verdict == "wrong" and not self.by_hand)
            else None
        )

    @property
    def comment(self) -> str:
        return self.decision.comment


class StudentGrade(NamedTuple):
    """One student's graded answers by label, and the code of their variant."""

    student: Student
    submission: Submission | None
    code: str | None
    answers: dict[str, AnswerGrade]
    adjustment: ReviewDecision = NO_DECISION
    """The bonus or penalty of the `total` rows in review.csv."""

    @property
    def points(self) -> float | None:
        """Return the total, or None while any review is open."""
        points = [answer.points for answer in self.answers.values()]
        if None in points:
            return None
        total = round(fsum(filter(None, [*points, self.adjustment.points])), 9)
        return min(max(total, 0.0), self.out_of) if self.adjustment.points else total

    @property
    def out_of(self) -> float:
        return round(fsum(answer.maximum for answer in self.answers.values()), 9)

    @property
    def is_graded(self) -> bool:
        """Return whether the student gets a grade: there is a submission, or points given by hand."""
        by_hand = (answer.by_hand for answer in self.answers.values())
        return self.submission is not None or self.adjustment.points is not None or any(by_hand)

    @property
    def display_name(self) -> Text:
        name, key = self.student.name, self.student.id
        return Message("summary.who", name=name, id=key) if name not in ("", key) else key

    def as_plain(self) -> dict[str, Any]:
        answers = {
            label: {name: getattr(answer, name) for name in ("points", "verdict", "slip", "by_hand")}
            for label, answer in self.answers.items()
        }
        return {
            "id": self.student.id,
            "name": self.student.name,
            "variant": self.code,
            "submitted": self.submission is not None,
            "points": self.points,
            "max_points": self.out_of,
            "answers": answers,
        }


def as_plain(grades: Iterable[StudentGrade]) -> dict[str, Any]:
    return {"format": FORMAT, "students": [each.as_plain() for each in grades]}


def read_grades(path: Path) -> list[dict[str, Any]]:
    """Return the students of a grades.json, or none if `grade` did not write such a file."""
    try:
        stored = json.loads(path.read_bytes())
        is_ours = all({"id", "name", "submitted", "answers"} <= each.keys() for each in stored["students"])
        return list(stored["students"]) if is_ours and stored["format"] == FORMAT else []
    except (OSError, *MALFORMED):
        return []


def as_json(grades: Iterable[StudentGrade]) -> bytes:
    return (json.dumps(as_plain(grades), ensure_ascii=False, indent=1) + "\n").encode(errors="replace")
