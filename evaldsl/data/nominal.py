"""Builds, counts and recodes nominal columns."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.number_parsing import number_to_text, parse_number
from evaldsl.data.table import MISSING, Column

_HEAD_ROWS = 2000
"""Most columns show all their labels within this many rows."""
_BATCH_CELLS = 50_000


def as_nominal(column: Column) -> Column:
    """Convert a numeric column to nominal, with its numbers as labels in order of first appearance."""
    if column.labels is not None:
        return column
    codes, numbers = factorized(column.values)
    return Column(column.name, codes, tuple(map(number_to_text, numbers.tolist())))


def factorized(values: Floats) -> tuple[Ints, Floats]:
    """Return each value's code, and the distinct values in order of first appearance. NaN is missing."""
    present = ~np.isnan(values)
    numbers, positions = np.unique(values[present], return_inverse=True)
    first = np.full(len(numbers), len(values))
    np.minimum.at(first, positions, np.arange(len(positions)))  # `return_index` would need a stable sort.
    order = np.argsort(first)
    codes = np.full(len(values), MISSING, dtype=np.int32)
    codes[present] = np.argsort(order)[positions]
    return codes, numbers[order]


def as_numbers(column: Column, refuse: Callable[[str], Exception]) -> Floats:
    """Return the cells as numbers. If a label is not a number, raise `refuse(label)`."""
    if column.labels is None:
        return column.values
    numbers = [parse_number(label) for label in column.labels]
    if None in numbers:
        raise refuse(column.labels[numbers.index(None)])
    return np.array([*numbers, np.nan], dtype=np.float64).take(column.values)


def cell_text(column: Column, row: int) -> str:
    """Return a cell as messages quote it, with `?` for a missing value."""
    cell = as_nominal(column.take(np.array([row])))
    return str((*(cell.labels or ()), "?")[cell.values[0]])


def label_counts(column: Column) -> Ints:
    return np.bincount(column.values + 1, minlength=len(column.labels or ()) + 1)[1:]


def recoded(codes: Ints, positions: Sequence[int | None]) -> Ints:
    """Replace each code by its entry in `positions`. An entry of None gives `MISSING`."""
    lookup = [MISSING if position is None else position for position in positions]
    return np.array([*lookup, MISSING], dtype=np.int32).take(codes)


def used_labels(column: Column) -> list[str]:
    return [label for label, rows in zip(column.labels or (), label_counts(column), strict=True) if rows]


def compacted(column: Column) -> Column:
    """Drop the unused labels, and put the others in order of first appearance."""
    if column.labels is None:
        return column
    for codes in (column.values[:_HEAD_ROWS], column.values):
        used, first = np.unique(codes, return_index=True)
        order = used[np.argsort(first)]
        order = order[order != MISSING]
        if len(order) == len(column.labels):
            break
    if np.array_equal(order, np.arange(len(column.labels))):
        return column
    positions = np.full(len(column.labels) + 1, MISSING, dtype=np.int32)
    positions[order] = np.arange(len(order))
    return Column(
        column.name, positions.take(column.values), tuple(column.labels[at] for at in order.tolist())
    )


def relabelled(column: Column, words: Sequence[str | None], labels: Sequence[str] | None = None) -> Column:
    """Replace each label by the word at its position. Equal words merge, and None means missing."""
    if labels is None:
        labels = [word for word in dict.fromkeys(words) if word is not None]
    if tuple(words) == tuple(labels):
        return Column(column.name, column.values, tuple(labels))
    positions: dict[str | None, int] = {label: position for position, label in enumerate(labels)}
    return Column(column.name, recoded(column.values, [positions.get(word) for word in words]), tuple(labels))


def with_blanks(codes: Ints, words: Sequence[str]) -> Column:
    """Build an unnamed column of text, in which the missing values are empty cells."""
    filled = np.where(codes == MISSING, len(words), codes).astype(np.int32, copy=False)
    return compacted(relabelled(Column("", filled), [*words, ""]))


def from_rows(rows: Iterable[Sequence[str]], width: int) -> list[Column]:
    """Build unnamed nominal columns whose labels are the distinct cells, in order of first appearance."""
    positions: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(width)]
    codes = [array("i") for _ in range(width)]
    rows = iter(rows)
    while batch := list(islice(rows, 1 + _BATCH_CELLS // width)):
        for cells, known, so_far in zip(zip(*batch, strict=True), positions, codes, strict=True):
            so_far.fromlist(list(map(known.__getitem__, cells)))
    return [
        Column("", np.asarray(found, dtype=np.int32), tuple(known))
        for found, known in zip(codes, positions, strict=True)
    ]
