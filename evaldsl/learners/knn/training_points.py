"""The distinct training rows, and the part of them that each fold trains on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.data.duplicates import duplicate_ids
from evaldsl.data.table import MISSING, Examples
from evaldsl.learners.knn.distance import Queries, cells_of, spans

NO_FOLD = -1


class Shortlist(NamedTuple):
    """Pairs of a query and a point for some consecutive queries.

    They include each query's k nearest points outside its fold, and any that tie.
    """

    start: int
    stop: int
    query: Ints
    """Query indices relative to `start`, in ascending order."""
    point: Ints


class Points:
    """The distinct labelled rows. A ballot is a pair of a point and a class that occurs at that point."""

    def __init__(self, examples: Examples, rows: Ints) -> None:
        self.rows = rows[examples.target.values[rows] != MISSING]
        self.classes = len(examples.classes)
        self.nominal: Flags = np.array([not column.is_numeric for column in examples.features], dtype=bool)
        is_whole = len(self.rows) == len(examples.target.values)
        columns = [column if is_whole else column.take(self.rows) for column in examples.features]
        ids = duplicate_ids(columns) if columns else np.zeros_like(self.rows)
        firsts, self.of_row = np.unique(ids, return_inverse=True)
        self.cells = cells_of(examples.features, self.rows[firsts])
        self.low: Floats = np.fmin.reduce(self.cells, axis=0, initial=np.inf)
        self.high: Floats = np.fmax.reduce(self.cells, axis=0, initial=-np.inf)
        self.origin, self.width = spans(self.low, self.high)
        keys = self.of_row * self.classes + examples.target.values[self.rows]
        ballots, self.ballot_of_row = np.unique(keys, return_inverse=True)
        self.ballot_class = ballots % max(1, self.classes)
        self.first_ballot = np.searchsorted(ballots, np.arange(len(self) + 1) * self.classes)

    def __len__(self) -> int:
        return len(self.cells)


class RemainingCounts:
    """Counts the rows of each kind (point or ballot) that remain when a fold is held out."""

    def __init__(self, kind: Ints, fold: Ints) -> None:
        self.totals = np.bincount(kind)
        shared = (fold != NO_FOLD) & (self.totals[kind] > 1)
        keys, counts = np.unique(self._keys(kind[shared], fold[shared]), return_counts=True)
        self.keys, self.held = np.append(keys, np.iinfo(np.int64).max), np.append(counts, 0)
        some_fold = np.empty(len(self.totals), dtype=np.int64)
        some_fold[kind] = fold
        is_spread = np.bincount(kind, fold != some_fold[kind]) > 0
        self.owner: Ints = np.where(is_spread, NO_FOLD, some_fold)
        """The fold that holds all the rows of each kind, or `NO_FOLD` if there is none."""

    def left(self, kind: Ints, fold: Ints) -> Ints:
        keys = self._keys(kind, fold)
        found = np.searchsorted(self.keys, keys)
        held = np.where(self.keys[found] == keys, self.held[found], 0)
        return np.where(self.owner[kind] == fold, 0, self.totals[kind] - held)

    def _keys(self, kind: Ints, fold: Ints) -> Ints:
        return fold * len(self.totals) + kind


class TrainingSets:
    """The training sets of all the folds of one split. `held_by` is the fold that tests each row."""

    def __init__(self, points: Points, held_by: Ints, folds: int) -> None:
        self.points = points
        self.sizes = len(held_by) - np.bincount(held_by[held_by != NO_FOLD], minlength=folds)
        self.at_point = RemainingCounts(points.of_row, held_by)
        self.on_ballot = RemainingCounts(points.ballot_of_row, held_by)
        self.owner = self.at_point.owner
        self._narrowed = list(self._narrowings())

    @staticmethod
    def whole(points: Points) -> "TrainingSets":
        """Return a single training set, numbered 0, that has all the points."""
        return TrainingSets(points, np.full(len(points.rows), NO_FOLD), folds=1)

    def queries(self, cells: Floats, fold: Ints, widening: bool) -> Queries:
        low, high = (np.tile(end, (len(cells), 1)) for end in (self.points.low, self.points.high))
        for owner, columns, own_low, own_high in self._narrowed:
            rows = _rows_of(owner, fold)
            low[rows, columns], high[rows, columns] = own_low, own_high
        if widening:
            outside = ((cells < low) | (cells > high)) & ~self.points.nominal
            for widened in set(fold[outside.any(axis=1)].tolist()):
                rows = _rows_of(widened, fold)
                low[rows] = np.fmin(low[rows], np.fmin.accumulate(cells[rows]))
                high[rows] = np.fmax(high[rows], np.fmax.accumulate(cells[rows]))
        return Queries(cells, *spans(low, high), fold)

    def _narrowings(self) -> Iterator[tuple[int, Ints, Floats, Floats]]:
        """Yield each fold that holds out an end of some ranges, with the columns and their remaining ends."""
        points = self.points
        is_end = ((points.cells == points.low) | (points.cells == points.high)) & ~points.nominal
        point, column = np.divmod(np.flatnonzero(is_end), max(1, len(points.nominal)))
        is_high = points.cells[point, column] == points.high[column]
        # Only a fold that owns every point at an end can move it, so any one such point names the fold.
        owners = np.full((2, len(points.nominal)), NO_FOLD)
        owners[is_high.astype(int), column] = self.owner[point]
        for owner in set(owners.ravel().tolist()) - {NO_FOLD}:
            columns = np.flatnonzero((owners == owner).any(axis=0))
            rest = points.cells.take(columns, axis=1)
            rest[self.owner == owner] = np.nan
            yield owner, columns, np.fmin.reduce(rest, initial=np.inf), np.fmax.reduce(rest, initial=-np.inf)


def _rows_of(wanted: int, fold: Ints) -> slice:
    return slice(*np.searchsorted(fold, [wanted, wanted + 1]))
