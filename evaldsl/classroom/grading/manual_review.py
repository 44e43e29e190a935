"""Reads and writes review.csv: the answers that need the instructor, and the points and comments given."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.grading.review_rows import COLUMNS, FILE, TOTAL, ReviewedAnswer, ReviewRow
from evaldsl.classroom.lms.spreadsheets import Spreadsheet, csv_bytes, read_spreadsheet
from evaldsl.classroom.lms.students import Student, StudentIndex
from evaldsl.classroom.output_folder import back_up
from evaldsl.data.io import separator_detection
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.filenames import fingerprint
from evaldsl.data.io.files import read_bytes
from evaldsl.data.io.writers import spreadsheet_safe
from evaldsl.diagnostics import (
    Diagnostic,
    EvaldslError,
    Location,
    Message,
    Text,
    format_number,
    normalize_name,
    suggestion,
    translate,
    user_error,
)
from evaldsl.report.text_formatting import truncate
from evaldsl.runtime import limits

REQUIRED_COLUMNS = ("student", "question", "points")
MAX_ANSWER_LENGTH = 4_000
MIN_QUOTED_ONCE = 20
"""A text no longer than this is as short as a pointer to its first row."""


class ReviewDecision(NamedTuple):
    """What review.csv says about one answer."""

    points: float | None
    """The instructor's points, which replace the mark."""
    comment: str
    doubt: Text | None
    """Why the review is open. With neither points nor doubt, the mark stands."""


NO_DECISION = ReviewDecision(None, "", None)


class ReviewFile:
    """The contents of review.csv, if it exists. Call `decide` for the answers concerned, and then `save`.

    `asked` holds the labels of the questions that were ever asked, whose rows are kept if they are removed.
    If it is None, the rows of any unknown question are kept.
    """

    def __init__(
        self,
        path: Path,
        students: Iterable[Student],
        maxima: Mapping[str, float],
        asked: Collection[str] | None = (),
    ) -> None:
        self._path, self._maxima = path, maxima
        self._asked = None if asked is None else set(map(normalize_name, asked))
        self._students = {student.id: student for student in students}
        self._rows: dict[tuple[str, str], list[ReviewRow]] = {}
        self._totals: dict[str, list[ReviewRow]] = {}
        self._files: dict[str, list[ReviewRow]] = {}
        self._unfilled: dict[tuple[str, str], ReviewRow] = {}
        self._orphans: list[ReviewRow] = []
        self._extra_headers: list[str] = []
        self.spreadsheet: Spreadsheet | None = None
        self.columns: dict[str, int] = {}
        """The position in `spreadsheet` of each standard column that it has."""
        self.listed: dict[tuple[str, str], dict[int, ReviewRow]] = {}
        """The rows of each student and question, filled in or not, by their position in `spreadsheet`."""
        self.content = self._on_disk()
        if self.content and (spreadsheet := read_spreadsheet(path)).rows:
            self._index = StudentIndex(self._students.values())
            self._by_fingerprint = {fingerprint(key): student for key, student in self._students.items()}
            self._labels = {normalize_name(label): label for label in maxima} | {
                each: each for each in maxima
            }
            self._read(spreadsheet)

    @property
    def warnings(self) -> list[Message]:
        rows = [f"{row.cells['student'].strip()} {row.cells['question'].strip()}" for row in self._orphans]
        return [Message("regrading.review.unused", rows=rows)] if rows else []

    @property
    def has_points_of_others(self) -> bool:
        """Return whether a row gives points to someone who is not in the class."""
        names = (row.cells["student"].strip() for row in self._orphans if row.points is not None)
        return not all(self._index.by_id(name) for name in names)

    def has_row(self, student: str, question: str) -> bool:
        return (student, question) in self._rows

    @property
    def chosen_files(self) -> dict[str, str]:
        """Return the name of the file that counts, for each student who has a `file` row."""
        return {student: joined_comments(rows) for student, rows in self._files.items()}

    def adjustment(self, student: str) -> ReviewDecision:
        """Return the sum of the student's `total` rows, with their comments."""
        rows = self._totals.get(student)
        if not rows:
            return NO_DECISION
        points = [row.points for row in rows if row.points is not None]
        return ReviewDecision(sum(points) if points else None, joined_comments(rows), None)

    def decide(self, student: str, question: str, answer: ReviewedAnswer) -> ReviewDecision:
        """Return the instructor's decision on an answer, and update its rows or add one."""
        maximum = self._maxima[question]
        if not maximum:  # A void question needs no review, and its rows are kept as they are.
            return ReviewDecision(None, joined_comments(self._rows.get((student, question), [])), None)
        if not self.has_row(student, question):
            if answer.doubt is None:
                return NO_DECISION
            unfilled = self._unfilled.get((student, question)) if answer.text is None else None
            self._rows[student, question] = [unfilled or ReviewRow({}, [])]
        current, doubt = [], answer.doubt
        for row in self._rows[student, question]:
            lapse = row.tie_to(student, question, answer, maximum)
            if lapse:
                doubt = lapse
            else:
                current.append(row)
            row.shown = {
                "student": student,
                "name": self._students[student].name,
                "question": question,
                "reason": lapse or answer.doubt or Message("lms.review.yours"),
                "question_text": truncate(" ".join(answer.question.split()), MAX_ANSWER_LENGTH),
                "answer_key": answer.key,
            }
            if answer.text is not None:
                row.shown["answer"] = truncate(answer.text, MAX_ANSWER_LENGTH)
        points = next((row.points for row in current if row.points is not None), None)
        return ReviewDecision(points, joined_comments(current), doubt if points is None else None)

    def was_saved_meanwhile(self) -> bool:
        return self._on_disk() != self.content

    def saved_meanwhile_error(self) -> EvaldslError:
        hint = Message("regrading.review.again")
        return user_error(Message("regrading.review.saved_meanwhile"), hint, Location(str(self._path)))

    def save(self, language: str) -> None:
        """Write the file atomically, unless someone has saved it since it was read. Open rows come first."""
        sheet = self.spreadsheet
        separator = sheet.separator if sheet else separator_detection.for_language(language)
        rows = [row for same in self._rows.values() for row in same]
        rows.sort(key=lambda row: row.points is not None and "~" not in row.cells["check"])
        self._fill(rows, language, separator_detection.usual_decimal_mark(separator))
        table = [[*COLUMNS, *self._extra_headers]]
        added = (row for same in [*self._totals.values(), *self._files.values()] for row in same)
        for row in [*rows, *added, *self._orphans]:
            extra = row.extra or [""] * len(self._extra_headers)
            table.append([*(row.cells[column] for column in COLUMNS), *extra])
        content = csv_bytes(table, separator)
        if content == self.content:
            return
        if self.content:  # The instructor may also have written in a cell that is not meant for them.
            back_up(self._path.parent, self._path.name, self.content)
        if self.was_saved_meanwhile():
            raise self.saved_meanwhile_error()
        save(self._path, content)
        self.content = content

    def _fill(self, rows: Iterable[ReviewRow], language: str, decimal_mark: str) -> None:
        """Write the cells that this run owns. A text that stands for several answers is quoted once."""
        quoted: dict[tuple[Text | None, ...], Text] = {}
        for row in (row for row in rows if row.shown):
            shown, label = row.shown, str(row.shown["question"])
            if shown.get("answer") and shown["reason"] != Message("marking.doubt.manual"):
                first = quoted.setdefault((shown["student"], shown["answer"], shown["reason"]), label)
                if first != label and len(str(shown["answer"])) > MIN_QUOTED_ONCE:
                    shown["answer"] = Message("regrading.review.quoted_above", label=first)
            row.cells |= {
                column: spreadsheet_safe(translate(text, language)) for column, text in shown.items()
            }
            row.cells["maximum"] = format_number(self._maxima[label], "plain", "en").replace(
                ".", decimal_mark
            )

    def _on_disk(self) -> bytes | None:
        return read_bytes(self._path, str(self._path), limits.ROSTER_BYTES) if self._path.exists() else None

    def _read(self, spreadsheet: Spreadsheet) -> None:
        standard = {column: index for column in COLUMNS if (index := spreadsheet.column(column)) is not None}
        if missing := [column for column in REQUIRED_COLUMNS if column not in standard]:
            cause = Message("lms.review.no_column", name=missing[0])
            raise user_error(cause, Message("lms.review.restore"), spreadsheet.location(0))
        extra = [index for index in range(max(map(len, spreadsheet.rows))) if index not in standard.values()]
        self.spreadsheet, self.columns = spreadsheet, standard
        header, *table = (
            [*cells, *[""] * (max(extra, default=0) + 1 - len(cells))] for cells in spreadsheet.rows
        )
        self._extra_headers = [header[index] for index in extra]
        errors = []
        self._checks = Counter(cells[standard["check"]] for cells in table if "check" in standard)
        for position, cells in enumerate(table, 1):
            named = {column: cells[index] for column, index in standard.items()}
            row = ReviewRow(named, [cells[index] for index in extra], spreadsheet.location(position))
            student, question = self._identify(row)
            if student and question:
                self.listed.setdefault((student.id, question), {})[position] = row
            is_too_long = any(map(str.strip, cells[len(spreadsheet.rows[0]) :]))
            if is_too_long and not row.check:
                hint = Message("lms.review.decimal_point")
                errors.append(Diagnostic(Message("lms.long_row"), hint, row.location))
            elif not row.has_instructor_input:
                self._unfilled[row.cells["student"], row.cells["question"]] = row
            elif error := self._resolve_row(row, student, question):
                errors.append(error._replace(location=row.location))
        if errors:
            raise EvaldslError(errors)

    def _written_for(self, row: ReviewRow) -> Student | None:
        return self._by_fingerprint.get(row.check["student"]) if row.check else None

    def _identify(self, row: ReviewRow) -> tuple[Student | None, str | None]:
        """Return the student and the question, which may be `total` or `file`, that a row names."""
        name, label = row.cells["student"].strip(), row.cells["question"].strip()
        student = self._index.by_id(name) or self._index.by_name(name)
        # A spreadsheet may turn an id into a date or 1.23E+11, a letter into `?`, and keeps only 15 digits.
        if not student and re.match(r"\d|.*\?", name) and not (name.isdigit() and len(name) <= 15):
            student = self._written_for(row)
        question = self._labels.get(label) or self._labels.get(normalize_name(label))
        return student, question or (
            normalize_name(label) if normalize_name(label) in (TOTAL, FILE) else None
        )

    def _resolve_row(
        self, row: ReviewRow, student: Student | None, question: str | None
    ) -> Diagnostic | None:
        """Attach a row to its student and question, or return what is wrong with it."""
        name, label, points = (row.cells[column].strip() for column in REQUIRED_COLUMNS)
        is_total = question == TOTAL and TOTAL not in self._maxima
        is_choice = question == FILE and FILE not in self._maxima
        if is_choice and points:
            return Diagnostic(Message("lms.review.file_points"), Message("lms.review.file_in_comment"))
        if error := read_points_error(row, is_total):
            return error
        if points and not student and (self._written_for(row) or not row.check):
            return Diagnostic(Message("lms.review.no_student", name=name), suggestion(name, self._students))
        if points and not (question or self._asked is None or normalize_name(label) in self._asked):
            return Diagnostic(Message("lms.review.no_question", name=label), suggestion(label, self._maxima))
        if student and question and not (is_total or is_choice):
            if self._checks[row.cells["check"]] > 1 and not row.was_written_for(student.id, question):
                row.check = None  # The row is a copy of another, whose answer and key the check describes.
            return self._add_row(row, student.id, question)
        if student and is_choice:
            row.cells["check"] = f"k{fingerprint(student.id)}-{FILE}"
            self._files.setdefault(student.id, []).append(row)
        elif student and is_total:
            row.cells["check"] = f"k{fingerprint(student.id)}-{TOTAL}"
            self._totals.setdefault(student.id, []).append(row)
        else:
            self._orphans.append(row)  # Keep what was written for a student or question that has gone.
        return None

    def _add_row(self, row: ReviewRow, student: str, question: str) -> Diagnostic | None:
        same = self._rows.setdefault((student, question), [])
        same.append(row)
        maximum = self._maxima[question]
        if row.points is None or not maximum or row.awaits_renewal(maximum):
            return None
        if row.points > maximum + 1e-9:
            cause = Message("lms.review.too_many", points=row.points, label=question, maximum=maximum)
            return Diagnostic(cause)
        current = (each for each in same if not each.awaits_renewal(maximum))
        if other := next((each.location for each in current if each.points not in (None, row.points)), None):
            hint = Message("lms.review.keep_one")
            return Diagnostic(Message("lms.review.twice", label=question, line=other.line), hint)
        return None


def read_points_error(row: ReviewRow, is_total: bool) -> Diagnostic | None:
    """Return an error if the row's points are neither blank nor a number. Only a total's may be negative."""
    points = row.cells["points"].strip()
    if points and (row.points is None or (row.points < 0 and not is_total)):
        return Diagnostic(Message("lms.review.bad_points", points=points), Message("lms.review.points_form"))
    return None


def joined_comments(rows: Iterable[ReviewRow]) -> str:
    return "\n".join(dict.fromkeys(filter(None, (row.cells["comment"].strip() for row in rows))))
