"""The grid to which naive Bayes snaps a numeric column, for each fold's training part.

Its step is the mean gap between distinct training values. Values often lie half-way between two grid
points, so the last bit of the step counts: gaps are always added one at a time, from the lowest.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.learners.counting import tallied

STEP_OF_A_CONSTANT = 0.01


class Grid(NamedTuple):
    step: float
    lowest: float
    highest: float

    @staticmethod
    def through(distinct: Floats) -> "Grid":
        if len(distinct) == 0:
            return Grid(STEP_OF_A_CONSTANT, 0.0, 0.0)
        gaps = np.diff(distinct)
        # Unlike adding, which NumPy does in pairs, subtracting goes strictly in order.
        step = -np.subtract.reduce(gaps, initial=0.0) / len(gaps) if len(gaps) else STEP_OF_A_CONSTANT
        return Grid(step, distinct[0], distinct[-1])


def snapped(values: Floats, step: "Floats | float", origin: "Floats | float") -> Floats:
    """The nearest grid points, in steps from the origin."""
    points = values / step
    np.rint(points, out=points)
    points -= origin
    return points


class Grids:
    """A fold has the whole column's grid, unless it holds all the rows of some value."""

    def __init__(self, distinct: Floats, totals: Ints) -> None:
        self.distinct = distinct
        self.totals = totals.astype(np.min_scalar_type(totals.max(initial=0)))
        self.whole = Grid.through(self.distinct)
        self.median = self.distinct[len(totals) // 2] if len(totals) else 0.0

    def origin(self, grid: Grid) -> float:
        """In steps. Counting from amid the values keeps sums of squares small, and so exact."""
        return float(np.rint(min(max(self.median, grid.lowest), grid.highest) / grid.step))

    def without(self, places: Ints, fold: Ints, folds: int) -> tuple[list[Grid], Ints]:
        """The grids left by taking out each fold's values, given as places, and which each fold has."""
        if folds == 1:
            kept = np.bincount(places, minlength=len(self.distinct)) < self.totals
            return [Grid.through(self.distinct.compress(kept))], np.zeros(1, dtype=np.intp)
        fold, lost = self._lost(places, fold, folds)
        losses = np.bincount(fold, minlength=folds)
        ends = losses.cumsum()
        simple = (losses[fold] == 1) & (lost > 0) & (lost < len(self.distinct) - 1)
        grids, choice = [] if losses.all() else [self.whole], np.zeros(folds, dtype=np.intp)
        if simple.any():
            steps, which = np.unique(self._steps_without_one[lost[simple]], return_inverse=True)
            choice[fold[simple]] = len(grids) + which
            grids += [self.whole._replace(step=step) for step in steps]
            losses[fold[simple]] = 0
        for each in np.flatnonzero(losses):
            choice[each] = len(grids)
            grids.append(Grid.through(np.delete(self.distinct, lost[ends[each] - losses[each] : ends[each]])))
        return grids, choice

    def _lost(self, places: Ints, fold: Ints, folds: int) -> tuple[Ints, Ints]:
        """Each fold that holds all the rows of a value, with that value's place, in order of folds."""
        width = len(self.distinct)
        pairs, counts = tallied(fold * width + places, folds * width)
        fold, places = np.divmod(pairs, width)
        lost = np.flatnonzero(counts == self.totals.take(places))
        return fold.take(lost), places.take(lost)

    @cached_property
    def _steps_without_one(self) -> Floats:
        """The step without each value but the two ends. Joining two gaps seldom changes the sum."""
        gaps = np.diff(self.distinct)
        running = np.concatenate(([0.0], gaps.cumsum()))
        joined = running[:-2] + (self.distinct[2:] - self.distinct[:-2])
        changed = np.flatnonzero(joined != running[2:])
        totals = np.full(len(self.distinct), running[-1])
        totals[changed + 1] = _finished_sums(joined[changed], changed + 2, gaps)
        steps: Floats = totals / (len(gaps) - 1)
        return steps


def _finished_sums(sums: Floats, places: Ints, terms: Floats) -> Floats:
    """Each sum after adding, one at a time, the terms from its place on.

    The sums are brought forward to places that are multiples of 2, 4, 8… Since they differ only by
    rounding, most that meet are equal and go on as one, which makes the work n·log n instead of n².
    """
    size = 1 << len(terms).bit_length()
    terms = np.pad(terms, (0, size - len(terms)))
    follows = np.arange(len(sums))
    for stride in (1 << power for power in range(size.bit_length() - 1)):
        moving = np.flatnonzero(places & stride)
        runs = terms.reshape(-1, stride)[places[moving] // stride]
        runs[:, 0] += sums[moving]
        sums[moving] = runs.cumsum(axis=1)[:, -1]
        places[moving] += stride
        _, first, merged = np.unique(places + 1j * sums, return_index=True, return_inverse=True)
        sums, places, follows = sums[first], places[first], merged[follows]
    return sums[follows]
