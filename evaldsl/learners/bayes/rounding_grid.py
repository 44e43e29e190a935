"""The grid to which naive Bayes rounds a numeric column in each training set.

Its step is the mean gap between distinct training values. Values often lie half-way between two grid points,
so the last bit of the step matters. Gaps are therefore added in ascending order, as in Weka.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.learners.array_tools import unique_counts

STEP_OF_A_CONSTANT = 0.01
FINE = 10_000
"""With more distinct values, a grid is so fine that it hardly matters where the half-way ones go."""


class Grid(NamedTuple):
    step: float
    lowest: float
    highest: float


def round_to_grid(values: Floats, step: "Floats | float", origin: "Floats | float") -> Floats:
    """Return the nearest grid points, in steps from the origin."""
    points = values / step
    np.rint(points, out=points)
    points -= origin
    return points


class Grids:
    """Finds each fold's grid, which is the whole column's unless the fold holds all the rows of a value."""

    def __init__(self, distinct: Floats, totals: Ints, in_order: bool = True) -> None:
        """Unless `in_order` is set, a fine grid's step comes from its range, which is much faster."""
        self.distinct, self._by_range = distinct, not in_order and len(distinct) > FINE
        self.totals = totals.astype(np.min_scalar_type(totals.max(initial=0)))
        self.whole = self._grid_of(self.distinct)
        self.median = self.distinct[len(totals) // 2] if len(totals) else 0.0

    def origin(self, grid: Grid) -> float:
        """Return an origin, in steps, near the median. That keeps sums of squares small, and so exact."""
        return float(np.rint(min(max(self.median, grid.lowest), grid.highest) / grid.step))

    def without(self, ranks: Ints, fold: Ints, folds: int) -> tuple[list[Grid], Ints]:
        """Return the grids that remain without each fold's values, and the index of each fold's grid."""
        if folds == 1:
            left = self.totals.copy()
            np.subtract.at(left, ranks, left.dtype.type(1))
            return [self._grid_of(self.distinct.compress(left > 0))], np.zeros(1, dtype=np.intp)
        fold, lost = self._lost(ranks, fold, folds)
        losses = np.bincount(fold, minlength=folds)
        ends = losses.cumsum()
        at_an_end = np.bincount(fold[(lost == 0) | (lost == len(self.distinct) - 1)], minlength=folds) > 0
        simple = (~at_an_end & (self._by_range or losses == 1))[fold]
        grids, choice = [] if losses.all() else [self.whole], np.zeros(folds, dtype=np.intp)
        if simple.any():
            steps, which = np.unique(self._steps(lost[simple], losses[fold[simple]]), return_inverse=True)
            choice[fold[simple]] = len(grids) + which
            grids += [self.whole._replace(step=step) for step in steps]
            losses[fold[simple]] = 0
        for each in np.flatnonzero(losses):
            choice[each] = len(grids)
            own = lost[ends[each] - losses[each] : ends[each]]
            grids.append(self._grid_of(np.delete(self.distinct, own)))
        return grids, choice

    def _grid_of(self, distinct: Floats) -> Grid:
        if len(distinct) < 2:
            only = distinct[0] if len(distinct) else 0.0
            return Grid(STEP_OF_A_CONSTANT, only, only)
        if self._by_range:
            total = distinct[-1] - distinct[0]
        else:  # Unlike adding, which NumPy does in pairs, subtracting goes strictly in order.
            total = -np.subtract.reduce(distinct[1:] - distinct[:-1], initial=0.0)
        return Grid(total / (len(distinct) - 1), distinct[0], distinct[-1])

    def _steps(self, lost: Ints, losses: Ints) -> Floats:
        """Return the grid step of each training set that still has the smallest and the largest value.

        `losses` counts the distinct values that each lacks, and `lost` is the rank of one of them.
        """
        if self._by_range:
            return (self.whole.highest - self.whole.lowest) / (len(self.distinct) - losses - 1)
        return self._steps_without_one[lost]

    def _lost(self, ranks: Ints, fold: Ints, folds: int) -> tuple[Ints, Ints]:
        """Return the (fold, rank) pairs in which the fold holds all the rows of the value, by fold."""
        width = len(self.distinct)
        pairs, counts = unique_counts(fold * width + ranks, folds * width)
        fold, ranks = np.divmod(pairs, width)
        lost = np.flatnonzero(counts == self.totals.take(ranks))
        return fold.take(lost), ranks.take(lost)

    @cached_property
    def _steps_without_one(self) -> Floats:
        """Return the step without each inner value. Joining two gaps seldom changes the sum."""
        gaps = np.diff(self.distinct)
        running = np.concatenate(([0.0], gaps.cumsum()))
        joined = running[:-2] + (self.distinct[2:] - self.distinct[:-2])
        changed = np.flatnonzero(joined != running[2:])
        totals = np.full(len(self.distinct), running[-1])
        totals[changed + 1] = _finished_sums(joined[changed], changed + 2, gaps)
        steps: Floats = totals / (len(gaps) - 1)
        return steps


def _finished_sums(sums: Floats, starts: Ints, terms: Floats) -> Floats:
    """Return each sum after adding, one at a time, the terms from its start on.

    The sums are advanced to positions that are multiples of 2, 4, 8 and so on. They differ only by rounding,
    so most that meet are equal and can be merged. That makes the work n·log n instead of n².
    """
    size = 1 << len(terms).bit_length()
    terms = np.pad(terms, (0, size - len(terms)))
    follows = np.arange(len(sums))
    for stride in (1 << power for power in range(size.bit_length() - 1)):
        moving = np.flatnonzero(starts & stride)
        runs = terms.reshape(-1, stride)[starts[moving] // stride]
        runs[:, 0] += sums[moving]
        sums[moving] = runs.cumsum(axis=1)[:, -1]
        starts[moving] += stride
        _, first, merged = np.unique(starts + 1j * sums, return_index=True, return_inverse=True)
        sums, starts, follows = sums[first], starts[first], merged[follows]
    return sums[follows]
