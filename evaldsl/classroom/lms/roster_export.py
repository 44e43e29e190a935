"""Writes grades into the roster that was downloaded."""

import html
import re
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from evaldsl.classroom.lms.rosters import assignment_columns
from evaldsl.classroom.lms.spreadsheets import csv_bytes
from evaldsl.classroom.lms.students import Roster, Student
from evaldsl.data.io.writers import spreadsheet_safe
from evaldsl.diagnostics import Message, user_error

# Moodle reads a backslash as an escape, and it or a spreadsheet takes a leading sign for a formula.
_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "\\=+-@"}


class RosterGrade(NamedTuple):
    """The points and comment to write in one student's row."""

    points: float | None
    """It is None while a review is open, which empties the cell."""
    comment: str = ""
    """The comment is plain text. If it is empty, the roster's existing comment is kept."""


def check_fillable(roster: Roster) -> None:
    """Raise an error if the roster cannot take grades. Call this before grading starts."""
    location = roster.spreadsheet.location(0)
    if roster.system == "canvas" and roster.grade_column is None:
        if names := list(assignment_columns(roster.spreadsheet).values()):
            hint = Message("lms.name_column", names=names)
            raise user_error(Message("lms.which_assignment"), hint, location)
        raise user_error(Message("lms.no_assignments"), Message("lms.download_again"), location)
    if roster.system != "plain" and not roster.maximum:
        raise user_error(Message("lms.no_maximum"), Message("lms.use_points"), location)


def fill_roster(
    roster: Roster, grades: Mapping[str, RosterGrade], out_of: float, *, trimmed: bool = False
) -> bytes:
    """Return the roster as CSV with `grades`, keyed by student id, scaled from `out_of` to its maximum.

    Other students and locked grades are left alone. A plain list gains `grade` and `comment` columns.
    `trimmed` drops a gradebook's other assignments, whose stale cells would overwrite newer grades in Canvas.
    """
    check_fillable(roster)
    table = roster.spreadsheet
    width = len(table.rows[0])
    rows = [row[:width] for row in table.rows]
    grade_column = roster.grade_column
    if grade_column is None:
        rows = [[*map(spreadsheet_safe, row), "", ""] for row in rows]
        rows[0][width:] = ["grade", "comment"]
        grade_column = width
    for student in roster.students:
        if (grade := grades.get(student.id)) and not student.locked:
            rows[student.row][grade_column] = _grade_cell(grade.points, out_of, roster)
            if roster.system == "plain":
                rows[student.row][-1] = spreadsheet_safe(grade.comment.strip())
    if roster.system == "moodle":
        rows = _for_moodle(rows, roster, _comments(roster, grades))
    if trimmed and roster.system == "canvas":
        last_identity = table.column("section") or min(assignment_columns(table)) - 1
        rows = [[*row[: last_identity + 1], row[grade_column]] for row in rows]
    # Canvas's importer expects no byte order mark before `LastName`.
    return csv_bytes(rows, table.separator, "utf-8" if roster.system == "canvas" else "utf-8-sig")


def upload_warnings(roster: Roster, grades: Mapping[str, RosterGrade]) -> Iterator[Message]:
    """Warn of what uploading the filled roster does to the grades and comments that the system holds."""
    reopened = [
        student.name_or_id
        for student in roster.students
        if (grade := grades.get(student.id)) and grade.points is None and not student.locked
        if roster.spreadsheet.cell(student.row, roster.grade_column)
    ]
    if reopened:
        yield Message(f"lms.upload.reopened_{roster.system}", who=reopened)
    comments = _comments(roster, grades)
    resent = [
        student.name_or_id
        for student in (roster.students if comments else ())
        if (old := _old_comment(roster, student)) and not _is_ours(old, grades.get(student.id))
    ]
    if resent:
        yield Message("lms.upload.formatting", who=resent)


def _for_moodle(rows: list[list[str]], roster: Roster, comments: Mapping[int, str]) -> list[list[str]]:
    """Return the rows without the online text, and without the column of comments if none is new.

    Moodle exports a comment without its HTML, so sending it back would replace the original.
    """
    column = roster.comment_column
    for student in roster.students:
        # One backslash before a quote makes Moodle reject the file. It imports none of these cells.
        row = rows[student.row] = [cell.replace("\\", "/") for cell in rows[student.row]]
        for index in roster.answer_columns:
            row[index] = ""
        if column is not None:
            row[column] = _as_html(comments.get(student.row) or _old_comment(roster, student))
    return rows if comments or column is None else [row[:column] + row[column + 1 :] for row in rows]


def _comments(roster: Roster, grades: Mapping[str, RosterGrade]) -> dict[int, str]:
    """Return the comments that change, by row. A comment written in Moodle stays in front of the new one."""
    comments = {}
    for student in roster.students if roster.comment_column is not None else ():
        grade, old = grades.get(student.id), _old_comment(roster, student)
        if grade and not student.locked and (new := grade.comment.strip()):
            if not old or (_is_ours(old, grade) and not _exported(old).startswith(_exported(new))):
                comments[student.row] = new
            elif _exported(new) not in _exported(old):
                comments[student.row] = f"{old}\n{new}"
    return comments


def _old_comment(roster: Roster, student: Student) -> str:
    return roster.spreadsheet.cell(student.row, roster.comment_column)


def _is_ours(old: str, grade: RosterGrade | None) -> bool:
    """Return whether a comment starts like one of the lines that we write, with a question's label."""
    label, colon, _ = old.partition(": ")
    lines = grade.comment.splitlines() if grade and colon else []
    return any(line.startswith(label + colon) for line in lines)


def _exported(comment: str) -> str:
    """Remove what Moodle's export may drop from a comment: white space, and whatever looks like a tag."""
    return re.sub(r"\s|<[^\s<>][^<>]*>", "", comment)


def _grade_cell(points: float | None, out_of: float, roster: Roster) -> str:
    if points is None:
        return ""
    grade = points / out_of * roster.maximum if roster.maximum and out_of else points
    rounded = Decimal(f"{grade:.12g}").quantize(Decimal("0.01"), ROUND_HALF_UP)
    if roster.maximum and float(rounded) > roster.maximum:
        rounded = Decimal(repr(roster.maximum))  # Moodle skips a grade above the maximum without warning.
    return f"{rounded:f}".replace(".", roster.decimal_mark)


def _as_html(comment: str) -> str:
    text = "<br>".join(html.escape(comment).splitlines())
    return text[:1].translate(_ENTITIES) + text[1:].replace("\\", _ENTITIES[ord("\\")])
