"""Builds what a student receives: the script's text and questions, an answer sheet, and their own data."""

from collections.abc import Iterator
from dataclasses import replace
from math import isnan
from typing import Literal
from unicodedata import east_asian_width

from evaldsl.classroom.documents import questions
from evaldsl.classroom.documents.options import lettered_options
from evaldsl.classroom.documents.questions import answer_format, conditions, title_of
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.variants.solved_variant import SolvedQuestion, SolvedVariant
from evaldsl.data import table as tables
from evaldsl.diagnostics import Message, Text, format_number, translate
from evaldsl.report.document import Block, Document, Heading, Unbroken, paragraph
from evaldsl.report.sections.content import table_of_texts
from evaldsl.results.shown_content import shared_decimals

MAX_PRINTED_ROWS, MAX_PRINTED_WIDTH = 100, 84
"""A table within these limits is printed in the handout as well as given in a file."""
MAX_UNBROKEN_ROWS = 20


def addressee(student: Student, code: str | None) -> Text:
    """Return the name of the student or team, with the code of the variant."""
    name: Text = student.team or student.name_or_id
    if name == student.name != student.id and any(east_asian_width(each) == "W" for each in student.name):
        name = Message("summary.who", name=name, id=student.id)  # There may be no font for the name.
    return Message("sheets.addressee", name=name, code=code) if code else name


def file_name(kind: Literal["handout", "answers", "table", "feedback"], language: str) -> str:
    return translate(Message(f"sheets.file.{kind}"), language)


def table_names(solved: SolvedVariant) -> dict[str, tables.Table]:
    """Return the student's tables, keyed by the stem of their file names."""
    stem, samples = file_name("table", solved.plan.language), solved.plan.samples
    names = [stem] if len(samples) == 1 else [f"{stem}{number}" for number in range(1, len(samples) + 1)]
    # The source's own name could lead a student to a public copy that includes the hidden rows.
    return {name: replace(sample, name=name) for name, sample in zip(names, samples, strict=True)}


def handout(solved: SolvedVariant, recipient: Text) -> Document:
    language = solved.plan.language
    how = Message("sheets.how", file=file_name("answers", language) + ".txt")
    blocks: list[Block] = [
        paragraph(recipient, tone="lead"),
        paragraph(how, Message("sheets.digits"), tone="aside"),
    ]
    for part in solved.parts:
        if isinstance(part, SolvedQuestion):
            instructions = paragraph(*conditions(part), answer_format(part), tone="aside")
            blocks.append(Unbroken((*questions.question_blocks(part, language), instructions)))
        else:
            blocks += questions.wording_blocks(part, language)
    for stem, table in table_names(solved).items():
        own = (Heading(Message("sheets.your_table")), *_table_blocks(stem, table, language))
        blocks += own if len(table) > MAX_UNBROKEN_ROWS else [Unbroken(own)]
    return Document(title_of(solved.plan), solved.plan.author, language, tuple(blocks))


def answer_sheet(solved: SolvedVariant, recipient: Text, code: str | None) -> str:
    """Return the text file that the student fills in, with the questions as comments."""
    language = solved.plan.language

    def comment(*texts: Text) -> list[str]:
        return [f"# {line}".rstrip() for text in texts for line in translate(text, language).splitlines()]

    lines = comment(title_of(solved.plan), recipient, Message("sheets.fill_in"), Message("sheets.digits"))
    if code:
        lines.append(translate(Message("sheets.variant_line", code=code), language))
    for question in solved.questions:
        wording = comment(
            question.text, *lettered_options(question), *conditions(question), answer_format(question)
        )
        lines += ["", *wording, f"{question.label}: "]
    return "\n".join(lines) + "\n"


def rows_of(table: tables.Table, language: str) -> list[tuple[str, ...]]:
    """Return the header and the rows of a table as text."""
    return list(zip(*([column.name, *_cells(column, language)] for column in table.columns), strict=True))


def _table_blocks(stem: str, table: tables.Table, language: str) -> Iterator[Block]:
    yield paragraph(Message("sheets.table_files", rows=len(table), stem=stem))
    if len(table) <= MAX_PRINTED_ROWS:
        header, *rows = rows_of(table, language)
        widths = [max(map(len, cells)) for cells in zip(header, *rows, strict=True)]
        if sum(widths) + 2 * len(widths) <= MAX_PRINTED_WIDTH:
            yield table_of_texts(header, rows)


def _cells(column: tables.Column, language: str) -> list[str]:
    values = column.values.tolist()
    if column.labels is None:
        style = shared_decimals([value for value in values if not isnan(value)])
        return ["?" if isnan(value) else format_number(value, style, language) for value in values]
    labels = (*column.labels, "?")
    return [labels[code] for code in values]
