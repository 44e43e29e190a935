"""Fits a table to the page, for Word and LaTeX, which do not choose good column widths themselves."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from evaldsl.report.document import Cell, Number, Range, Table
from evaldsl.report.text_formatting import format_text, shorten

PAGE_WIDTH = 468.0
"""The width of the text on a page, in points."""
COLUMN_GAP = 10.0
FONT_SIZE, SMALL_FONT_SIZE = 9, 7
MAX_WORD_EMS = 10.0
"""A wider word may be broken."""
BOLD_WIDTH = 1.08
"""Bold text needs this much more than the estimate."""
MAX_CELL_LENGTH = 400
MAX_UNSPLIT_LINES = 20


class FittedTable(NamedTuple):
    table: Table
    are_numeric: list[bool]
    """Whether each column holds numbers."""
    font_size: int
    widths: list[float]
    """The width of each column's text in points, without the gap between columns."""
    wraps: bool
    is_short: bool
    """Whether the table is kept on one page."""


class _Column(NamedTuple):
    """The widths that a column needs, in ems."""

    word: float
    """No word is broken."""
    body: float
    """Only the header wraps."""
    whole: float


def fit_table(table: Table, language: str, slack: float = 1.0) -> Iterator[FittedTable]:
    """Yield the table, or its parts if it has too many columns. `slack` allows for a wider font."""
    are_numeric = table.numeric_columns()
    rows = [[_with_unbroken_interval(cell, language) for cell in row] for row in table.rows]
    texts = [[_text(cell, language) for cell in row] for row in (table.header, *rows)]
    slack *= BOLD_WIDTH if table.strong else 1
    columns = [_measure(column, slack) for column in zip(*texts, strict=True)]
    parts = _split(columns)
    for kept in parts:
        shown = [columns[at] for at in kept]
        room = PAGE_WIDTH - COLUMN_GAP * len(kept)
        size = FONT_SIZE if sum(column.word for column in shown) * FONT_SIZE <= room else SMALL_FONT_SIZE
        ems = _share(shown, room / size)
        lines = sum(
            max(ceil(slack * _ems(row[at]) / width) or 1 for at, width in zip(kept, ems, strict=True))
            for row in texts
        )
        part = table._replace(
            caption=table.caption if kept is parts[0] else None,
            header=[table.header[at] for at in kept],
            rows=[[row[at] for at in kept] for row in rows],
            notes=table.notes if kept is parts[-1] else (),
        )
        wraps = ems != [column.whole for column in shown]
        yield FittedTable(
            part,
            [are_numeric[at] for at in kept],
            size,
            [width * size for width in ems],
            wraps,
            lines <= MAX_UNSPLIT_LINES,
        )


def words_fit(table: Table, language: str, slack: float = 1.0) -> bool:
    """Return whether the table fits the page in the usual font size, with no word or number broken."""
    ems = 0.0
    for is_numeric, heading, *cells in zip(table.numeric_columns(), table.header, *table.rows, strict=True):
        texts = [_text(cell, language) for cell in cells]
        unbroken = _text(heading, language).split() + (texts if is_numeric else " ".join(texts).split())
        ems += max(map(_ems, unbroken), default=0)
    return slack * ems * FONT_SIZE + COLUMN_GAP * len(table.header) <= PAGE_WIDTH


def _with_unbroken_interval(cell: Cell, language: str) -> Cell:
    """Let a line break before an interval, but not inside it."""
    if isinstance(cell, Range):
        return format_text(cell, language).replace(" ", "\u00a0")
    if isinstance(cell, Number) and cell.bounds:
        value = format_text(cell._replace(bounds=None), language)
        return f"{value} {_with_unbroken_interval(cell.bounds, language)}"
    return cell


def _text(cell: Cell, language: str) -> str:
    return shorten(format_text(cell, language), MAX_CELL_LENGTH)


def _ems(text: str) -> float:
    """Estimate a text's width generously, since the font is not at hand."""
    return sum(map(_letter_ems, text))


def _letter_ems(letter: str) -> float:
    if letter in " \u00a0\u202f.,;:[]()il":
        return 0.36
    if letter in "MW%@—→" or letter >= "\u2e80":
        return 1.05
    return 0.8 if letter.isupper() or letter in "mw−+=<>" else 0.55


def _measure(texts: Sequence[str], slack: float) -> _Column:
    longest_word = max((_ems(word) for text in texts for word in text.split(" ")), default=0)
    word = min(max(longest_word, 1), MAX_WORD_EMS)
    body = max([word, *map(_ems, texts[1:])])
    return _Column(slack * word, slack * body, slack * max(body, _ems(texts[0])))


def _split(columns: Sequence[_Column]) -> list[list[int]]:
    """Return the columns of each part. All parts start with the column that names the rows."""
    parts = [[0]]
    for at in range(1, len(columns)):
        if sum(columns[each].word * SMALL_FONT_SIZE + COLUMN_GAP for each in (*parts[-1], at)) > PAGE_WIDTH:
            parts.append([0])
        parts[-1].append(at)
    return parts


def _share(columns: Sequence[_Column], room: float) -> list[float]:
    """Widen the cells and then the headers. Those that need little come first, so that long text wraps."""
    widths = [column.word for column in columns]
    for wanted in ([column.body for column in columns], [column.whole for column in columns]):
        needs = sorted(
            (want - width, at) for at, (want, width) in enumerate(zip(wanted, widths, strict=True))
        )
        for done, (_, at) in enumerate(needs):
            widths[at] = min(wanted[at], widths[at] + max(room - sum(widths), 0) / (len(needs) - done))
    return widths
