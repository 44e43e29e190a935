"""The range-normalised Euclidean distance, computed bit for bit as Weka computes it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.data.table import MISSING, Column
from evaldsl.runtime.jit import kernel

CELLS_AT_ONCE = 1 << 15
MIN_WIDTH = np.finfo(np.float64).tiny
"""A narrower range has no inverse, and counts as empty."""


class Queries(NamedTuple):
    """The rows to classify. Each has its own column ranges, which vary between folds and within one."""

    cells: Floats
    low: Floats
    width: Floats
    """The width is infinite where the range is empty, which scales every value to 0."""
    fold: Ints
    """The fold of each query, in ascending order."""

    def part(self, rows: "slice | Ints") -> "Queries":
        return Queries(self.cells[rows], self.low[rows], self.width[rows], self.fold[rows])

    def scaled(self, columns: "slice | Ints" = slice(None)) -> Floats:
        return (self.cells[:, columns] - self.low[:, columns]) / self.width[:, columns]


def cells_of(features: Sequence[Column], rows: Ints) -> Floats:
    """Return the rows as a matrix, with NaN for missing and infinite values.

    Numbers are halved. That changes no scaled value, and keeps the widest range from overflowing.
    """
    cells = np.empty((len(features), len(rows)))
    for line, column in zip(cells, features, strict=True):
        values = column.values.take(rows)
        if column.is_numeric:
            np.multiply(values, 0.5, out=line)
        else:
            line[:] = np.where(values == MISSING, np.nan, values)
    cells[np.isinf(cells)] = np.nan
    return np.ascontiguousarray(cells.T)


def spans(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Return the `low` and `width` of the ranges with these ends."""
    is_open = high - low >= MIN_WIDTH
    return np.where(is_open, low, 0.0), np.where(is_open, high - low, np.inf)


def gap_to_missing(scaled: Floats) -> Floats:
    """Return each value's distance from a missing one, which is the largest possible in the range."""
    return np.fmax(np.maximum(scaled, 1 - scaled), np.isnan(scaled))


@kernel
def with_margin(distance: Any) -> Any:
    """Return an upper bound on what this distance could be with the arithmetic in any other order."""
    return (distance**0.5 * (1 + 1e-11) + 1e-12) ** 2


def distances(queries: Queries, query: Ints, cells: Floats, point: Ints, nominal: Flags) -> Floats:
    """Return the squared distance for each pair of a query and a row of `cells`."""
    sums = np.zeros(len(query))
    if not len(nominal):
        return sums
    step = max(1, CELLS_AT_ONCE // len(nominal))
    for start in range(0, len(query), step):
        pairs = slice(start, start + step)
        ours, low, width = (table.take(query[pairs], axis=0) for table in queries[:3])
        gaps = _gaps(ours, cells.take(point[pairs], axis=0), low, width, nominal)
        # Unlike `sum`, this adds in attribute order, which decides what ties.
        sums[pairs] = np.cumsum(gaps * gaps, axis=1)[:, -1]
    return sums


def _gaps(ours: Floats, theirs: Floats, low: Floats, width: Floats, nominal: Flags) -> Floats:
    first, second = (ours - low) / width, (theirs - low) / width
    gaps = np.where(nominal, ours != theirs, first - second) if nominal.any() else first - second
    unknown = np.flatnonzero(np.isnan(gaps))
    gaps.put(unknown, gap_to_missing(np.fmax(first.take(unknown), second.take(unknown))))
    return gaps
