"""Fits a Gaussian for each class to a numeric column whose values are rounded to a grid.

Rounded values are whole numbers of steps, so subtracting a fold's sums from the column's is exact.
"""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from evaldsl.arrays import Flags, Floats, Ints, blocks
from evaldsl.data.table import Column
from evaldsl.learners.array_tools import dense_ranks, unique_counts
from evaldsl.learners.bayes.rounding_grid import Grid, Grids, round_to_grid
from evaldsl.learners.fold_counts import HeldOut

FLOOR = 1e-75
"""This is the least likelihood, so that one outlying value cannot rule out every class."""
MIN_DEVIATION = 1 / 6
NARROW = 0.002
"""For a step of fewer standard deviations, a series is faster and more accurate than subtracting CDFs."""
FINEST_STEP = 1e-200
"""Dividing by a finer step could overflow, and would favour no class."""
CACHED_GRIDS = 256


class Gaussians(NamedTuple):
    """A Gaussian for each class and fold, measured in steps from the origin of the fold's grid."""

    step: Floats
    origin: Floats
    mean: Floats
    deviation: Floats
    rows: Floats

    @np.errstate(all="ignore")
    def in_units(self) -> tuple[Floats, Floats]:
        """Return the means and the standard deviations in the units of the column."""
        return (self.mean + self.origin) * self.step, self.deviation * self.step

    def likelihoods(self, values: Floats, fold: "Ints | None", weka_tails: bool) -> Floats:
        """Return each class's mean density over the step around each value, or 1 if it is not finite."""
        step, origin, mean, deviation = (
            parameter if fold is None or len(self.step) == 1 else parameter.take(fold, axis=-1)
            for parameter in self[:4]
        )
        points, of_value = round_to_grid(values, step, origin), None
        unknown = np.flatnonzero(~np.isfinite(values))
        points[unknown] = 0
        if len(step) == 1 and (span := points.max() - (lowest := points.min())) < len(points) / 2:
            points, of_value = lowest + np.arange(span + 1), (points - lowest).astype(np.intp)
        likelihoods = (_cdf_difference if weka_tails else _accurate_area)(points - mean, deviation)
        likelihoods /= np.maximum(step, FINEST_STEP)
        np.fmax(likelihoods, FLOOR, out=likelihoods)
        if of_value is not None:
            likelihoods = likelihoods.take(of_value, axis=1)
        likelihoods[:, unknown] = 1
        return likelihoods


def _cdf_difference(offsets: Floats, deviation: Floats) -> Floats:
    """Subtract two CDFs, as Weka does. Far above the mean, both round to 1."""
    areas: Floats = ndtr((offsets + 0.5) / deviation) - ndtr((offsets - 0.5) / deviation)
    return areas


def _accurate_area(offsets: Floats, deviation: Floats) -> Floats:
    width = 1 / deviation
    narrow = width < NARROW
    if narrow.all():
        return _series_area(offsets, width)
    areas = _cdf_difference(-np.abs(offsets), deviation)
    return np.where(narrow, _series_area(offsets, width), areas) if narrow.any() else areas


def _series_area(offsets: Floats, width: Floats) -> Floats:
    """Return w·φ(z)·(1 + w²(z² − 1)/24), the area over a step of w deviations around z."""
    squares = offsets * width
    squares *= squares
    areas = np.exp(squares * -0.5)
    height, bend = width / math.sqrt(2 * math.pi), width * width / 24
    squares *= height * bend
    squares += height * (1 - bend)
    areas *= squares
    return areas


class NumericSummary:
    """The statistics of one column that all the fits share. Infinite values count as missing."""

    def __init__(self, values: Floats, target: Column, in_order: bool) -> None:
        counted = np.isfinite(values) & ~target.missing()
        distinct, self.ranks = dense_ranks(values, counted)
        ranks, classes = _filtered(counted, self.ranks, target.values)
        self.grids = Grids(distinct, np.bincount(ranks), in_order)
        value_counts = _value_counts(distinct, ranks, classes, len(target.labels or ()))
        rows = [int(counts.sum()) for _, counts in value_counts]
        self._sums = lru_cache(CACHED_GRIDS)(partial(_column_sums, value_counts, rows))

    def without(self, held: HeldOut, values: Floats) -> Gaussians:
        """Return the Gaussians of each fold's training rows. `values` are those of the held-out rows."""
        ranks = self.ranks.take(held.rows)
        ranks, values, fold, classes = _filtered(ranks >= 0, ranks, values, held.fold, held.classes)
        grids, choice = self.grids.without(ranks, fold, held.size)
        origins = [self.grids.origin(grid) for grid in grids]
        frames = np.array([(*grid, origin) for grid, origin in zip(grids, origins, strict=True)]).T.take(
            choice, axis=1
        )
        step, lowest, highest, origin = frames if held.size == 1 else frames.take(fold, axis=1)
        points = round_to_grid(values.clip(lowest, highest), step, origin)
        sums = np.array(list(map(self._sums, grids, origins))).transpose(1, 2, 0).take(choice, axis=-1)
        cells = classes.astype(np.intp) if held.size == 1 else classes * np.intp(held.size) + fold
        for total, weights in zip(sums, (None, points, points * points), strict=True):
            total -= np.bincount(cells, weights, total.size).reshape(total.shape)
        return _fitted(frames[0], frames[-1], *sums)


def _filtered(kept: Flags, *arrays: Any) -> Sequence[Any]:
    return arrays if kept.all() else [array.compress(kept) for array in arrays]


def _value_counts(
    distinct: Floats, ranks: Ints, classes: Ints, class_count: int
) -> list[tuple[Floats, Ints]]:
    """Return each class's sorted distinct values, and the number of rows with each."""
    firsts = np.arange(class_count + 1) * len(distinct)
    pairs, counts = unique_counts(firsts.take(classes) + ranks, int(firsts[-1]))
    counts = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return [
        (distinct.take(pairs[start:end] - first), counts[start:end])
        for first, (start, end) in zip(firsts[:-1], pairwise(pairs.searchsorted(firsts)), strict=True)
    ]


def _column_sums(
    value_counts: list[tuple[Floats, Ints]], rows: list[int], grid: Grid, origin: float
) -> Floats:
    """Return each class's count, sum and sum of squares.

    A value outside the grid's range belongs to the fold that is subtracted next. It is clipped both here and
    there, so that an outlier cannot cost the other values their precision.
    """
    sums = np.zeros((3, len(value_counts)))
    sums[0] = rows
    for label, (values, counts) in enumerate(value_counts):
        if len(values) and (values[0] < grid.lowest or values[-1] > grid.highest):
            values = values.clip(grid.lowest, grid.highest)
        for block in blocks(len(values)):
            points = round_to_grid(values[block], grid.step, origin)
            weighted = counts[block].astype(np.float64)
            weighted *= points
            sums[1, label] += weighted.sum()
            sums[2, label] += np.einsum("i,i", weighted, points)
    return sums


def _fitted(step: Floats, origin: Floats, rows: Floats, total: Floats, squares: Floats) -> Gaussians:
    """Fit Gaussians from sums. A class with no values gets the narrowest one around zero, as in Weka."""
    spread = np.sqrt(np.abs(rows * squares - total * total)) / rows
    deviation = np.where(rows > 0, np.maximum(spread, MIN_DEVIATION), MIN_DEVIATION)
    return Gaussians(step, origin, np.where(rows > 0, total / rows, -origin), deviation, rows)
