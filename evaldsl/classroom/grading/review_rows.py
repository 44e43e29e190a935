"""One row of review.csv, and whether its points still apply.

The `check` cell ties a row to what it showed. It has the form `kSTUDENT-ANSWER-KEY-QUESTION`, with a
fingerprint of each; the first files had only two. `~POINTS` is appended while the points are for an earlier
answer or key.
"""

import re
from typing import NamedTuple

from evaldsl.classroom.lms.spreadsheets import parse_points
from evaldsl.data.io.filenames import fingerprint
from evaldsl.diagnostics import Location, Message, Text

COLUMNS = (
    "student",
    "name",
    "question",
    "answer",
    "reason",
    "maximum",
    "points",
    "comment",
    "check",
    "question_text",
    "answer_key",
)
TOTAL = "total"
"""The question of a row that adds a bonus or a penalty."""
FILE = "file"
"""The question of a row whose comment names the file that counts."""
_CHECK = re.compile(
    r"k(?P<student>\w+)-(?P<answer>\w+)(?:-(?P<key>\w+))?(?:-(?P<question>\w+))?(?:~(?P<points>.+))?"
)


class ReviewedAnswer(NamedTuple):
    """An answer that marking could not settle, or that has a row."""

    text: str | None
    """It is None if the submission was not stored."""
    doubt: Text | None = None
    question: str = ""
    key: Text = ""
    key_digest: str = "0"
    is_corrected: bool = False
    """Whether the key differs from the one handed out. It decides for rows that have no key fingerprint."""


class ReviewRow:
    def __init__(self, cells: dict[str, str], extra: list[str], location: Location | None = None) -> None:
        self.cells = dict.fromkeys(COLUMNS, "") | cells
        self.extra = extra
        """The cells of the columns that the instructor added."""
        self.location = location
        self.check = _CHECK.fullmatch(self.cells["check"].strip())
        self.shown: dict[str, Text] = {}
        """The cells that this run writes."""
        signed = re.fullmatch(r"\s*'?([-−–]?)(.*)", self.cells["points"], re.DOTALL)
        points = parse_points(signed[2]) if signed else None
        self.points = -points if signed and signed[1] and points else points

    @property
    def has_instructor_input(self) -> bool:
        return any(map(str.strip, [self.cells["points"], self.cells["comment"], *self.extra]))

    def was_written_for(self, student: str, question: str) -> bool:
        if not self.check or self.check["student"] != fingerprint(student):
            return False
        return self.check["answer"] != TOTAL and fingerprint(question).startswith(
            self.check["question"] or ""
        )

    def awaits_renewal(self, maximum: float) -> bool:
        """Return whether the points were reopened earlier, or given out of another maximum."""
        if not self.check or self.points is None:
            return False
        shown = parse_points(self.cells["maximum"])
        return self.check["points"] == str(self.points) or (
            shown is not None and abs(shown - maximum) > 0.005
        )

    def tie_to(self, student: str, question: str, answer: ReviewedAnswer, maximum: float) -> Message | None:
        """Write the check for this answer, and return why the row's points no longer apply, or None."""
        if answer.text is None and self.check:
            digest = self.check["answer"]
        else:
            digest = fingerprint(" ".join((answer.text or "").split()))
        lapse = self._lapse(answer, digest, maximum)
        parts = (fingerprint(student), digest, answer.key_digest, fingerprint(question)[:4])
        self.cells["check"] = "k" + "-".join(parts) + (f"~{self.points}" if lapse else "")
        return lapse

    def _lapse(self, answer: ReviewedAnswer, digest: str, maximum: float) -> Message | None:
        """Return why the points no longer apply, or None. New points or an empty check renew them."""
        if not self.check or self.points is None:
            return None
        if self.check["answer"] != digest:
            return Message("lms.review.changed")
        is_corrected = self.check["key"] != answer.key_digest if self.check["key"] else answer.is_corrected
        if is_corrected or self.awaits_renewal(maximum):
            is_new = is_corrected or self.check["points"] != str(self.points)
            return Message("regrading.review.key_changed" if is_new else "regrading.review.reopened")
        return None
