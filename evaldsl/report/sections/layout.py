"""Fits blocks to the page: narrow ones side by side, and long tables truncated."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import ceil
from typing import TypeVar

from evaldsl.diagnostics import Message, Text
from evaldsl.report.document import Beside, Block, Cell, Code, Matrix, Number, Range, Stack, Table, paragraph

Item = TypeVar("Item")
TableColumn = tuple[Text, Sequence[Cell]]
"""A heading and the cells under it."""

MAX_TABLE_ROWS = 60
MAX_ASKED_ROWS = 1000
"""The most rows of a table that `show` asked for."""
MIN_TALL_ROWS = 6
NARROW_COLUMNS, NARROW_ROWS, NARROW_TEXT_LENGTH = 4, 14, 24
"""The largest table that fits half a page. The text length counts the user's labels in one row."""


def place_side_by_side(blocks: Iterable[Block]) -> list[Block]:
    """Place consecutive narrow blocks in pairs. A tall table gets two blocks stacked next to it."""
    placed: list[Block] = []
    for are_narrow, run in groupby(blocks, is_narrow):
        rest = list(run)
        while are_narrow and len(rest) > 1:
            if len(rest) > 2 and isinstance(rest[0], Table) and len(rest[0].rows) >= MIN_TALL_ROWS:
                placed.append(Beside((rest.pop(0), Stack((rest.pop(0), rest.pop(0))))))
            else:
                placed.append(Beside((rest.pop(0), rest.pop(0))))
        placed += rest
    return placed


def in_groups(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """Divide the items evenly into groups of at most this size, such as the columns that fit a page."""
    size = ceil(len(items) / ceil(len(items) / most))
    return [items[start : start + size] for start in range(0, len(items), size)]


def is_narrow(block: Block) -> bool:
    match block:
        case Matrix():
            return len(block.labels) <= NARROW_COLUMNS and _text_length(block.labels) <= NARROW_TEXT_LENGTH
        case Table():
            is_small = len(block.rows) <= NARROW_ROWS and len(block.header) <= NARROW_COLUMNS
            is_small &= all(_interval_count(row) <= 1 for row in block.rows)
            return is_small and max(map(_text_length, (block.header, *block.rows))) <= NARROW_TEXT_LENGTH
    return False


def _interval_count(row: Sequence[Cell]) -> int:
    """Count the intervals, alone or beside a value. Two of those need the whole width."""
    return sum(isinstance(cell, Range) or (isinstance(cell, Number) and bool(cell.bounds)) for cell in row)


def _text_length(labels: Iterable[object]) -> int:
    return sum(len(label) for label in labels if isinstance(label, str))


def limited_table(
    caption: Text,
    header: Sequence[Text],
    rows: Sequence[Sequence[Cell]],
    notes: Sequence[Text] = (),
    limit: int = MAX_TABLE_ROWS,
) -> Table:
    """Return a table of the first rows, with a note if any are left out."""
    if len(rows) > limit:
        notes = (*notes, Message("report.more_rows", shown=limit, total=len(rows)))
    return Table(caption, header, rows[:limit], notes=notes)


def table_from_columns(
    caption: Text, columns: Iterable[TableColumn], notes: Sequence[Text] = (), limit: int = MAX_TABLE_ROWS
) -> Table:
    header, cells = zip(*columns, strict=True)
    return limited_table(caption, header, list(zip(*cells, strict=True)), notes, limit)


def limited_listing(lines: Sequence[Text], limit: int, is_script: bool = False) -> Iterator[Block]:
    """Yield a listing of the first lines, and a note if any are left out."""
    yield Code(tuple(lines[:limit]), is_script)
    if len(lines) > limit:
        yield paragraph(Message("report.more_lines", shown=limit, total=len(lines)), tone="aside")
