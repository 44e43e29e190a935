"""Formats cells, sentences and labels as text, in the same way for every renderer."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from unicodedata import bidirectional

from evaldsl.diagnostics import Message, Text, format_number, translate_spans
from evaldsl.diagnostics.catalogue import Span
from evaldsl.diagnostics.number_format import shared_style
from evaldsl.report.document import (
    Capitalised,
    Cell,
    Equations,
    Matrix,
    Number,
    Paragraph,
    Range,
    Rows,
    Table,
)
from evaldsl.report.math_notation import to_plain_text

# Control characters could drive a terminal, and direction overrides could reorder nearby numbers.
_CONTROL_CHARACTERS = [
    *range(32),
    *range(127, 160),
    *range(0x202A, 0x202F),
    *range(0x2066, 0x206A),
    0xFFFE,
    0xFFFF,
]
_REPLACEMENTS = dict.fromkeys([*_CONTROL_CHARACTERS, *range(0xD800, 0xE000)], "\ufffd") | dict.fromkeys(
    map(ord, "\t\n\r\u2028\u2029"), " "
)
LOWER_CASE_PREFIXES = ("t ", "z ", "p-")
"""A phrase that starts with one of these symbols is never capitalised."""
MAX_LABEL_LENGTH = 60
MAX_COLUMN_LABELS_LENGTH = 48
"""If a matrix's labels together are longer than this, its columns are numbered instead."""


_text_of, _is_code = itemgetter(0), itemgetter(1)


def replace_control_characters(text: str) -> str:
    return text if text.isprintable() else text.translate(_REPLACEMENTS)


def cell_spans(cell: Cell, language: str) -> list[Span]:
    """Return the text of a cell or a sentence, as alternating spans of plain text and code."""
    return _merged(_raw_spans(cell, language))


def _raw_spans(cell: Cell, language: str, with_advice: bool = False) -> list[Span]:
    if isinstance(cell, Number):
        bounds = f" {format_text(cell.bounds, language)}" if cell.bounds else ""
        return [(format_number(cell.value, cell.style, language) + bounds, False)]
    if isinstance(cell, Range):
        style = shared_style([end for end in (cell.low, cell.high) if end is not None], cell.style)
        low, high = (format_number(end, style, language) for end in (cell.low, cell.high))
        cell = Message("report.range", low=low, high=high)
    spans = translate_spans(cell, language, with_advice)
    if isinstance(cell, Capitalised):
        spans = _merged(spans)
        first, is_code = spans[0]
        if not is_code and not first.startswith(LOWER_CASE_PREFIXES):
            spans[0] = (first[0].upper() + first[1:], False)
    return spans


def _merged(spans: Iterable[Span]) -> list[Span]:
    """Join neighbouring spans of the same kind, and replace their control characters."""
    groups = groupby(filter(_text_of, spans), key=_is_code)
    return [(replace_control_characters("".join(map(_text_of, group))), is_code) for is_code, group in groups]


def format_text(cell: Cell, language: str) -> str:
    return "".join(text for text, _ in cell_spans(cell, language))


def sentence_spans(sentences: Iterable[Text], language: str, with_advice: bool = False) -> list[Span]:
    """Return the sentences as one paragraph, with a space between each two. Advice is for the terminal."""
    spans: list[Span] = []
    for sentence in sentences:
        spans.append((" ", False))
        spans += _raw_spans(sentence, language, with_advice)
    return _merged(spans[1:])


def equation_notes(block: Equations, language: str) -> list[Text]:
    """Return the legend and notes of a calculation, for the text-only formats."""
    meanings = [
        f"{to_plain_text(symbol, language)}, {format_text(text, language)}" for symbol, text in block.legend
    ]
    legend: list[Text] = [Message("report.working.legend"), "; ".join(meanings) + "."] if meanings else []
    return [*legend, *block.notes]


def warning_label(paragraph: Paragraph) -> Message | None:
    """Return the word that marks a warning, so that colour is not the only cue."""
    return Message("report.warning") if paragraph.tone == "warning" else None


def shorten(label: str, longest: int = MAX_LABEL_LENGTH) -> str:
    """Shorten a label in the middle, since long labels often differ only at one end."""
    if len(label) > longest:
        label = f"{label[: longest - longest // 3 - 1]}…{label[-(longest // 3) :]}"
    # The left-to-right mark stops numbers after Arabic or Hebrew text from taking its direction.
    is_right_to_left = not label.isascii() and any(bidirectional(letter) in ("R", "AL") for letter in label)
    return label + "\u200e" if is_right_to_left else label


def truncate(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


def table_width(table: Table, language: str) -> int:
    """Estimate the table's width in characters if no cell were wrapped."""
    columns = zip(table.header, *table.rows, strict=True)
    return sum(max(len(format_text(cell, language)) for cell in column) + 2 for column in columns)


def axis_labels(matrix: Matrix, language: str) -> tuple[list[str], list[str]]:
    """Return the row labels and the column labels."""
    labels = [shorten(format_text(label, language)) for label in matrix.labels]
    if sum(map(len, labels)) <= MAX_COLUMN_LABELS_LENGTH or max(map(len, labels)) <= 3:
        return labels, labels
    numbers = [f"({position})" for position in range(1, len(labels) + 1)]
    return [f"{label} {number}" for label, number in zip(labels, numbers, strict=True)], numbers


def matrix_to_table(matrix: Matrix, language: str) -> Table:
    """Convert a matrix for the formats whose tables have a single header row."""
    row_labels, column_labels = axis_labels(matrix, language)
    rows: Rows = [
        [label, *map(Number, values)] for label, values in zip(row_labels, matrix.values, strict=True)
    ]
    corner = Message("report.corner", rows=matrix.row_axis, columns=matrix.column_axis)
    return Table(matrix.caption, (corner, *column_labels), rows)
