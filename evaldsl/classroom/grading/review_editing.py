"""Lists the rows of review.csv as reviews, and changes one decision without touching any other cell."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.grading.manual_review import ReviewFile, joined_comments, read_points_error
from evaldsl.classroom.grading.review_rows import COLUMNS, FILE, TOTAL, ReviewRow
from evaldsl.classroom.lms.spreadsheets import csv_bytes
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.output_folder import BACKUP_FOLDER, back_up
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.files import read_bytes
from evaldsl.data.io.separator_detection import usual_decimal_mark
from evaldsl.data.io.writers import spreadsheet_safe
from evaldsl.diagnostics import LANGUAGES, EvaldslError, Message, translate, user_error
from evaldsl.runtime import limits


class Review(NamedTuple):
    """One student's answer to one question, with the instructor's decision on it."""

    student: Student
    question: str
    maximum: float
    points: float | None = None
    comment: str = ""
    is_reopened: bool = False
    """Whether the points were given for an earlier answer, key or maximum, and so do not count."""
    is_optional: bool = True
    """Whether the answer has an automatic mark, which stands if no points are given."""
    answer: str = ""
    question_text: str = ""
    key: str = ""
    reason: str = ""
    check: str = ""
    """The fingerprints of the answer and the key."""

    @property
    def is_open(self) -> bool:
        return self.is_reopened or (self.points is None and not self.is_optional)


class ReviewChanged(Exception):
    """A decision was not saved, because its row has changed. `current` is the review as it now stands."""

    def __init__(self, current: Review) -> None:
        super().__init__(current)
        self.current = current


class ReviewEditor:
    """review.csv as it is now. Each instance saves at most one decision."""

    def __init__(self, path: Path, students: Iterable[Student], maxima: Mapping[str, float]) -> None:
        self._path, self._maxima = path, maxima
        self._students = {student.id: student for student in students}
        self._file = ReviewFile(path, self._students.values(), maxima, asked=None)
        self._pointers = {
            text: label
            for label in maxima
            for text in _in_each_language(Message("regrading.review.quoted_above", label=label))
        }

    def by_question(self) -> dict[str, list[Review]]:
        """Return the reviews in the order of the script and the roster, which saving does not change."""
        listed = {
            label: [self.review(key, label) for key in self._students if (key, label) in self._file.listed]
            for label, maximum in self._maxima.items()
            if maximum
        }
        return {label: reviews for label, reviews in listed.items() if reviews}

    def review(self, student: str, question: str) -> Review:
        """Return the review of an answer, a `total` or a `file`. It is blank if it has no row."""
        is_total = question not in self._maxima
        maximum = sum(self._maxima.values()) if is_total else self._maxima[question]
        blank, rows = Review(self._students[student], question, maximum), self._rows(student, question)
        if not rows:
            return blank
        given = [row for row in rows if row.points is not None]
        if is_total:
            total = round(sum(row.points or 0 for row in given), 9) if given else None
            return blank._replace(points=total, comment=joined_comments(rows))
        current = [row for row in given if not row.awaits_renewal(maximum)]
        row = [*current, *given, *rows][0]
        written = next((each for each in rows if each.cells["reason"]), row)
        reason = written.cells["reason"]
        return blank._replace(
            points=row.points,
            comment=joined_comments(rows),
            is_reopened=bool(given) and not current,
            is_optional=not reason or reason in _in_each_language(Message("lms.review.yours")),
            answer=_as_typed(self._quoted_answer(student, written)),
            question_text=_as_typed(written.cells["question_text"]),
            key=_as_typed(written.cells["answer_key"]),
            reason=_as_typed(reason),
            check=written.cells["check"].partition("~")[0],
        )

    def decide(self, seen: Review, points: str | None, comment: str | None) -> None:
        """Save the points or the comment, or both, unless they or the answer differ from what was `seen`."""
        current = self.review(seen.student.id, seen.question)
        if (
            (seen.check and current.check != seen.check)
            or (points is not None and current.points != seen.points)
            or (comment is not None and current.comment != seen.comment)
        ):
            raise ReviewChanged(current)
        sheet = self._file.spreadsheet
        table = [list(cells) for cells in sheet.rows] if sheet else [list(COLUMNS)]
        separator = sheet.separator if sheet else ","
        is_verbatim = not sheet or csv_bytes(table, separator) == self._file.content
        columns = dict(self._file.columns) or {name: index for index, name in enumerate(COLUMNS)}
        if "comment" not in columns:
            columns["comment"] = width = max(map(len, table))
            table = [[*cells, *[""] * (width + 1 - len(cells))] for cells in table]
            table[0][width] = "comment"
        rows = dict(self._file.listed.get((seen.student.id, seen.question), {}))
        if not rows:
            own = {"student": seen.student.id, "name": seen.student.name, "question": seen.question}
            rows[len(table)] = ReviewRow({name: spreadsheet_safe(cell) for name, cell in own.items()}, [])
            table.append([""] * len(table[0]))
        if points is not None:
            self._set_points(current, list(rows.values()), points, usual_decimal_mark(separator))
        if comment is not None:
            _set_comment(list(rows.values()), comment)
        for position, row in rows.items():
            for name, index in columns.items():
                table[position][index] = row.cells[name]
        self._write(csv_bytes(table, separator), is_verbatim)

    def _set_points(self, review: Review, rows: list[ReviewRow], typed: str, decimal_mark: str) -> None:
        is_total, entered = review.question not in self._maxima, ReviewRow({"points": typed}, [])
        if error := read_points_error(entered, is_total):
            raise EvaldslError([error])
        points = entered.points
        if points is not None and not is_total and points > review.maximum + 1e-9:
            values = {"points": points, "label": review.question, "maximum": review.maximum}
            raise user_error(Message("lms.review.too_many", **values))
        if points is not None and is_total:  # The rows of a total add up, so the others keep their points.
            points, rows = points - sum(row.points or 0 for row in rows[1:]), rows[:1]
        text = "" if points is None else f"{points:.9f}".rstrip("0").rstrip(".").replace(".", decimal_mark)
        for row in rows:
            row.cells["points"] = text if row is rows[0] or row.points is not None else ""
            row.cells["check"] = row.cells["check"].partition("~")[0]

    def _write(self, content: bytes, is_verbatim: bool) -> None:
        folder, before = self._path.parent, self._file.content
        if before and not is_verbatim:
            back_up(folder, self._path.name, before)
        # A spreadsheet that was left open may have saved over earlier decisions, so their last copy is kept.
        latest = folder / BACKUP_FOLDER / f"{self._path.stem}-latest.csv"
        if latest.is_file() and (decided := read_bytes(latest, str(latest), limits.ROSTER_BYTES)) != before:
            back_up(folder, self._path.name, decided)
        if self._file.was_saved_meanwhile():
            raise user_error(Message("reviews.saved_meanwhile"), Message("reviews.try_again"))
        save(self._path, content)
        save(latest, content)

    def _rows(self, student: str, question: str) -> list[ReviewRow]:
        if question not in self._maxima and question not in (TOTAL, FILE):
            raise user_error(Message("lms.review.no_question", name=question))
        return list(self._file.listed.get((student, question), {}).values())

    def _quoted_answer(self, student: str, row: ReviewRow) -> str:
        """Return the row's answer, following the pointer of a text that is quoted only once."""
        label = self._pointers.get(row.cells["answer"])
        return next(iter(self._rows(student, label) if label else ()), row).cells["answer"]


def _set_comment(rows: list[ReviewRow], comment: str) -> None:
    text = comment.strip()
    for row in rows:
        row.cells["comment"] = ""
    # A leading space keeps a spreadsheet from reading a formula, and unlike an apostrophe it is not printed.
    rows[0].cells["comment"] = text if spreadsheet_safe(text) == text else f" {text}"


def _as_typed(cell: str) -> str:
    return cell[1:] if cell and spreadsheet_safe(cell[1:]) == cell else cell


def _in_each_language(message: Message) -> list[str]:
    return [translate(message, language) for language in LANGUAGES]
