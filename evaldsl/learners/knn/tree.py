"""Shortlists from a k-d tree over numeric and nominal columns alike, for long tables of few columns.

The tree holds the whole table once. Each query brings its own ranges and passes over its own fold.
"""

from collections.abc import Iterator

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.compiled import compiled
from evaldsl.learners.knn.distance import Queries, spans
from evaldsl.learners.knn.points import NO_FOLD, Points, Shortlist, Training
from evaldsl.learners.knn.products import indicator_counts
from evaldsl.learners.knn.tree_loops import ABSENT, grow, search
from evaldsl.learners.knn.voting import PAIRS_AT_ONCE

LEAF_OF_NUMBERS, LEAF_WITH_CODES = 16, 64
QUERIES_AT_ONCE = 4096
PROBES = 64
FARTHEST = 1e100
"""A query this far outside a range is as far from one point as from any other."""


class Codes:
    """As many nominal columns as fit in one word, so that a few instructions count where two rows differ."""

    def __init__(self, points: Points) -> None:
        counts = indicator_counts(points)
        nominal = np.flatnonzero(points.nominal)
        # Two codes are spare: for a point's missing value, and for a query's missing or unseen one.
        bits = np.array([int(count + 1).bit_length() for count in counts[nominal]], dtype=np.int64)
        ends = np.cumsum(bits)
        fits = ends <= 64
        self.columns, self._counts = nominal[fits], counts[nominal[fits]]
        self._shifts = (ends - bits)[fits].astype(np.uint64)
        self.top_bits = np.uint64(sum(1 << int(end - 1) for end in ends[fits]))

    def packed(self, cells: Floats, spare: int) -> "np.ndarray[tuple[int, ...], np.dtype[np.uint64]]":
        values = cells.take(self.columns, axis=1)
        codes = np.where(values < self._counts, values, self._counts + spare).astype(np.uint64)
        return codes @ (np.uint64(1) << self._shifts)


class Tree:
    def __init__(self, points: Points) -> None:
        self.points = points
        self._codes = Codes(points)
        # Packed columns go last, where a leaf need not read them.
        self._loose = len(points.nominal) - len(self._codes.columns)
        is_packed = np.zeros(len(points.nominal), dtype=bool)
        is_packed[self._codes.columns] = True
        self._columns = np.argsort(is_packed, kind="stable")
        self._nominal: Flags = points.nominal[self._columns]
        cells = points.cells.take(self._columns, axis=1)
        cells[np.isnan(cells)] = ABSENT
        _, width = spans(points.low[self._columns], points.high[self._columns])
        leaf = LEAF_WITH_CODES if len(self._codes.columns) > 3 else LEAF_OF_NUMBERS
        self._order, self._links, self._boxes = compiled(grow)(cells, self._nominal, width, leaf)
        self._cells = np.ascontiguousarray(cells[:, : self._loose]).take(self._order, axis=0)
        self._words = self._codes.packed(points.cells, spare=0)[self._order]

    def nanoseconds_per_query(self, k: int) -> float:
        """A rough cost, from the steps that some of the points take to find their own neighbours."""
        points = self.points
        cells = points.cells[:: 1 + len(points) // PROBES]
        low, width = (np.tile(end, (len(cells), 1)) for end in spans(points.low, points.high))
        queries = Queries(cells, low, width, np.zeros(len(cells), dtype=np.int64))
        steps = [cost for _, cost in self._searches(np.full(len(points), NO_FOLD), queries, k + 1)]
        return sum(steps) / len(cells)

    def shortlists(self, training: Training, queries: Queries, k: int) -> Iterator[Shortlist]:
        return (shortlist for shortlist, _ in self._searches(training.owner, queries, k))

    def _searches(self, owner: Ints, queries: Queries, k: int) -> Iterator[tuple[Shortlist, int]]:
        room = len(self.points) + PAIRS_AT_ONCE
        found, sums = np.empty(room, dtype=np.int64), np.empty(room)
        tree = (self._links, self._boxes, self._cells, self._words, self._order, owner, self._nominal)
        for first in range(0, len(queries.fold), QUERIES_AT_ONCE):
            asked = self._asked(queries.part(first, first + QUERIES_AT_ONCE))
            start, ends = 0, np.zeros(len(asked[0]), dtype=np.int64)
            while start < len(ends):
                stop, cost = compiled(search)(
                    *tree, self._codes.top_bits, *asked, k, start, found, sums, ends
                )
                query = np.repeat(np.arange(stop - start), np.diff(ends[start:stop], prepend=0))
                yield Shortlist(first + start, first + stop, query, self._order[found[: len(query)]]), cost
                start = stop

    def _asked(self, queries: Queries) -> "tuple[np.ndarray[tuple[int, ...], np.dtype[np.generic]], ...]":
        """Nominal values stay as they are; numbers are scaled."""
        scaled = np.clip(queries.scaled(), -FARTHEST, FARTHEST)
        values = np.where(self.points.nominal, queries.cells, scaled)
        tables = (table.take(self._columns, axis=1) for table in (values, queries.low, queries.width))
        return (*tables, self._codes.packed(queries.cells, spare=1), queries.fold)
