"""A numeric column in naive Bayes: a normal curve for each class, fitted to values snapped to a grid.

Snapped values are whole numbers of steps, so taking a fold's sums from the column's loses nothing.
"""

import math
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from evaldsl.arrays import Floats, Ints
from evaldsl.learners.counting import CELLS, Held
from evaldsl.learners.grids import Grid, Grids, snapped

LEAST_DEVIATION = 1 / 6
NARROW = 0.002
"""In deviations. Over a narrower step a short series is more accurate than subtracting, and quicker."""
FINEST_STEP = 1e-200
"""Dividing all classes by a finer one could overflow, and would favour none of them."""
REMEMBERED_GRIDS = 256


class Normals(NamedTuple):
    """A curve for each class and fold, measured in steps from the origin of the fold's grid."""

    step: Floats
    origin: Floats
    mean: Floats
    deviation: Floats
    rows: Floats

    def factors(self, values: Floats, fold: "Ints | None", weka_tails: bool) -> Floats:
        """Each class's mean density over the step around each value; 1 where there is no finite value."""
        step, origin, mean, deviation = (
            figure if fold is None or len(self.step) == 1 else figure.take(fold, axis=-1)
            for figure in self[:4]
        )
        points, of_value = snapped(values, step, origin), None
        unknown = np.flatnonzero(~np.isfinite(values))
        points[unknown] = 0
        if len(step) == 1 and (span := points.max() - (lowest := points.min())) < len(points) / 2:
            points, of_value = lowest + np.arange(span + 1), (points - lowest).astype(np.intp)
        factors = (_subtracted if weka_tails else _accurate)(points - mean, deviation)
        factors /= np.maximum(step, FINEST_STEP)
        if of_value is not None:
            factors = factors.take(of_value, axis=1)
        factors[:, unknown] = 1
        return factors


def _subtracted(offsets: Floats, deviation: Floats) -> Floats:
    """Weka's way. Far above the mean both terms round to 1."""
    areas: Floats = ndtr((offsets + 0.5) / deviation) - ndtr((offsets - 0.5) / deviation)
    return areas


def _accurate(offsets: Floats, deviation: Floats) -> Floats:
    width = 1 / deviation
    narrow = width < NARROW
    if narrow.all():
        return _by_series(offsets, width)
    areas = _subtracted(-np.abs(offsets), deviation)
    return np.where(narrow, _by_series(offsets, width), areas) if narrow.any() else areas


def _by_series(offsets: Floats, width: Floats) -> Floats:
    """w·φ(z)·(1 + w²(z² − 1)/24), for a step of w deviations around z."""
    squares = offsets * width
    squares *= squares
    areas = np.exp(squares * -0.5)
    height, bend = width / math.sqrt(2 * math.pi), width * width / 24
    squares *= height * bend
    squares += height * (1 - bend)
    areas *= squares
    return areas


class NumericSummary:
    """What all the fits need of one column. Infinite values count as missing."""

    def __init__(self, values: Floats, rows_by_class: list[Ints]) -> None:
        parts = [part[np.isfinite(part)] for part in map(values.take, rows_by_class)]
        self.grids = Grids(np.concatenate(parts))
        repetitive = 2 * len(self.grids.distinct) < sum(map(len, parts))
        tallies = [np.unique(part, return_counts=True) if repetitive else (part, None) for part in parts]
        self._sums = lru_cache(REMEMBERED_GRIDS)(partial(_column_sums, tallies))

    def without(self, held: Held, values: Floats) -> Normals:
        """The curves of each fold's training part. `values` are those of the held rows."""
        fold, classes = held.fold, held.classes
        if not (counted := np.isfinite(values) & (classes >= 0)).all():
            values, fold, classes = values[counted], fold[counted], classes[counted]
        grids, choice = self.grids.without(values, fold, held.size)
        origins = [self.grids.origin(grid) for grid in grids]
        frames = np.column_stack((grids, origins)).T.take(choice, axis=1)
        step, lowest, highest, origin = frames if held.size == 1 else frames.take(fold, axis=1)
        points = snapped(values.clip(lowest, highest), step, origin)
        sums = np.stack(list(map(self._sums, grids, origins)), axis=-1).take(choice, axis=-1)
        cells = classes * np.intp(held.size) + fold
        for total, weights in zip(sums, (None, points, points * points), strict=True):
            total -= np.bincount(cells, weights, total.size).reshape(total.shape)
        return _fitted(frames[0], frames[-1], *sums)


def _column_sums(tallies: "list[tuple[Floats, Ints | None]]", grid: Grid, origin: float) -> Floats:
    """Each class's count, sum and sum of squares.

    A value outside the grid's range is in the fold that is taken away next. It is pulled in, here and
    there, so that an outlier cannot drown the others' digits.
    """
    sums = np.zeros((3, len(tallies)))
    for label, (values, counts) in enumerate(tallies):
        sums[0, label] = len(values) if counts is None else counts.sum()
        for start in range(0, len(values), CELLS):
            run = slice(start, start + CELLS)
            points = snapped(values[run].clip(grid.lowest, grid.highest), grid.step, origin)
            weighted = points if counts is None else points * counts[run]
            sums[1:, label] += weighted.sum(), np.einsum("i,i", weighted, points)
    return sums


def _fitted(step: Floats, origin: Floats, rows: Floats, total: Floats, squares: Floats) -> Normals:
    """A class with no values gets the narrowest curve around zero, as in Weka."""
    spread = np.sqrt(np.abs(rows * squares - total * total)) / rows
    deviation = np.where(rows > 0, np.maximum(spread, LEAST_DEVIATION), LEAST_DEVIATION)
    return Normals(step, origin, np.where(rows > 0, total / rows, -origin), deviation, rows)
