"""The table in which an instructor types the answers of a paper exam: writes it empty, and reads it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from evaldsl.classroom.answers.answer_sheet import Answer, AnswerSheet
from evaldsl.classroom.lms.file_owners import Owner
from evaldsl.classroom.lms.spreadsheets import Spreadsheet, read_spreadsheet
from evaldsl.classroom.lms.students import id_key
from evaldsl.classroom.lms.submissions import Submission, TableRow
from evaldsl.data.io.atomic_write import save
from evaldsl.diagnostics import EvaldslError, Location, Message, normalize_name, user_error

SUFFIXES = (".csv", ".tsv", ".xlsx", ".ods", ".xls")
_STUDENT, _VERSION = r"student|estudiante|alumn[oa]", r"version|variante?|modelo"
_NAME = r"name|nombre(?: y apellidos)?"
_MONTHS = "jan|ene|feb|mar|apr|abr|may|jun|jul|aug|ago|sept?|oct|nov|dec|dic"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d(?:[ T][\d:.]+)?|\d\d?([/.-])\d\d?\1\d{{4}}"
    rf"|\d\d?-(?:{_MONTHS})\.?|(?:{_MONTHS})\.?-\d\d",
    re.IGNORECASE,
)
"""What a spreadsheet makes of a fraction such as 3/4."""
_LEFT_BLANK = ("-", "–", "—")


def is_answer_table(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.is_dir()


def write_empty_table(path: Path, labels: Sequence[str]) -> None:
    """Write a workbook with only the header, unless someone has typed in the file that is there."""
    import xlsxwriter

    if path.exists() and not _is_unused(path):
        return
    with xlsxwriter.Workbook(stream := BytesIO(), {"in_memory": True}) as book:
        # In cells of text, 3/4 does not become a date and 0.200 keeps its digits.
        sheet, as_text = book.add_worksheet(), book.add_format({"num_format": "@"})
        for column, name in enumerate(["student", "version", *labels]):
            sheet.set_column(column, column, (28, 9, 16)[min(column, 2)], as_text)
            sheet.write_string(0, column, name, book.add_format({"num_format": "@", "bold": True}))
        sheet.freeze_panes(1, 1)
    save(path, stream.getvalue())


def read_answer_table(
    path: Path, maxima: Mapping[str, float], open_questions: Sequence[str]
) -> tuple[list[Submission], list[Message]]:
    """Return a submission for each student who sat the exam, and the warnings.

    The answers to open questions may stay on the paper, so those need no column.
    """
    table = read_spreadsheet(path)
    if len(table.rows) < 2:
        raise _no_students(path)
    columns = _question_columns(table, list(maxima))
    required = [label for label, points in maxima.items() if points and label not in open_questions]
    student, version, name = (table.column(each) for each in (_STUDENT, _VERSION, _NAME))
    absent = [*["student"] * (student is None), *(label for label in required if label not in columns)]
    if absent:
        cause = Message("paper.answers.no_column", names=absent)
        raise user_error(cause, Message("paper.answers.layout"), table.location(0))
    submissions, seen = [], dict[str, int]()
    for row in range(1, len(table.rows)):
        if any(map(str.strip, table.rows[row][len(table.rows[0]) :])):
            hint = Message("paper.answers.quote")
            raise user_error(Message("paper.answers.long_row"), hint, table.location(row))
        who, cells = table.cell(row, student), {label: table.cell(row, at) for label, at in columns.items()}
        typed = TableRow(
            table.cell(row, version).upper(), {label: cell for label, cell in cells.items() if cell}
        )
        if not typed.cells and not (who and typed.version):
            continue  # The student was absent, or the row is a spare one.
        if not who:
            raise user_error(Message("paper.answers.no_student"), None, table.location(row))
        if (first := seen.setdefault(id_key(who), row)) != row:
            cause = Message("paper.answers.repeated", name=who, line=table.lines[first])
            raise user_error(cause, Message("paper.answers.one_row"), table.location(row))
        text = "\n".join(
            f"{label}: {cell}" for label, cell in {"version": typed.version, **typed.cells}.items()
        )
        typed = typed._replace(cells=dict.fromkeys(open_questions, "") | typed.cells)
        submissions.append(Submission(Owner("plain", who), (f"{who} ({path.name})",), text, row=typed))
    if not submissions:
        raise _no_students(path)
    used = {student, version, name, *columns.values()}
    ignored = [header.strip() for at, header in enumerate(table.rows[0]) if at not in used and header.strip()]
    return submissions, [Message("paper.answers.ignored", names=ignored)] if ignored else []


def sheet_of(row: TableRow) -> AnswerSheet:
    """Return a row's answers. A dash says that the student gave none."""
    answers = {}
    for label, cell in row.cells.items():
        doubt = "on_paper" if not cell else "date" if _DATE.fullmatch(cell) else None
        if cell not in _LEFT_BLANK:
            answers[label] = Answer(cell, 1, Message(f"paper.answers.{doubt}") if doubt else None)
    return AnswerSheet(answers, row.version or None, labelled=True)


def _is_unused(path: Path) -> bool:
    with suppress(EvaldslError):
        return len(read_spreadsheet(path).rows) <= 1
    return False


def _question_columns(table: Spreadsheet, labels: Sequence[str]) -> Mapping[str, int]:
    by_name, columns = {normalize_name(label): label for label in labels}, dict[str, int]()
    for at, header in enumerate(table.rows[0]):
        label = by_name.get(normalize_name(header.strip()))
        if label and columns.setdefault(label, at) != at:
            raise user_error(Message("paper.answers.twice", name=label), None, table.location(0))
    return columns


def _no_students(path: Path) -> EvaldslError:
    return user_error(Message("paper.answers.empty"), Message("paper.answers.fill_in"), Location(str(path)))
