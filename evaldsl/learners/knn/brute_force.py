"""Brute-force neighbour search by a single-precision matrix product, which bounds distances from below.

A squared difference expands into products of a query term and a point term, and so do the rules for missing
and nominal values. The exact distances to the k points with the lowest bounds then give the search radius
(`reach`). A loose bound costs time, but never loses a neighbour.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from evaldsl.arrays import Floats, Ints, concatenated_ranges
from evaldsl.learners.array_tools import batches
from evaldsl.learners.knn.distance import Queries, distances, gap_to_missing, with_margin
from evaldsl.learners.knn.training_points import Points, Shortlist, TrainingSets
from evaldsl.learners.knn.voting import PAIRS_AT_ONCE

Float32s: TypeAlias = "np.ndarray[tuple[int, ...], np.dtype[np.float32]]"

MAX_INDICATORS = 24
"""A nominal column with more values is cheaper to compare than to multiply."""
BOUNDS_AT_ONCE = 1 << 24
QUERIES_AT_ONCE = 256
MAX_GROUP_SIZE = 32
MAX_COORDINATE, MAX_WEIGHT = 1e3, 1e16
"""These cap a query's coordinates and weights. They keep products finite, and can only lower a bound."""
ROUNDING = 2.0**-24


def indicator_counts(points: Points) -> Ints:
    """Return the number of values of each nominal column among the points, and 0 for a numeric one."""
    return np.where(points.nominal, np.maximum(points.high + 1, 0), 0).astype(np.int64)


def nanoseconds_per_pair(points: Points) -> float:
    """Estimate the cost of comparing a query with a point, for choosing between the searches."""
    is_incomplete = np.isnan(points.cells[:1000]).any(axis=0)
    terms = np.where(
        points.nominal, np.minimum(indicator_counts(points), MAX_INDICATORS), 1 + 3 * is_incomplete
    )
    return 0.5 + 0.025 * float(terms.sum())


class BruteForce:
    """Compares each query with every point. It holds the points' scaled coordinates and indicators."""

    def __init__(self, points: Points) -> None:
        self.points = points
        counts = indicator_counts(points)
        self.numeric = np.flatnonzero(~points.nominal)
        self.compared = np.flatnonzero(counts > MAX_INDICATORS)
        counts[self.compared] = 0
        self.indicated = np.repeat(np.arange(len(counts)), counts)
        self.indicated_value = concatenated_ranges(0, counts)
        self.low, self.width = points.origin[self.numeric], points.width[self.numeric]
        numbers = points.cells.take(self.numeric, axis=1)
        # A median keeps the coordinates small, and so their rounding, whatever the outliers.
        sample = np.sort(numbers[:: 1 + len(numbers) // 100], axis=0)
        middle = np.isfinite(sample).sum(axis=0, keepdims=True) // 2
        self.centre = np.fmax(np.take_along_axis(sample, middle, axis=0)[0], self.low)
        numbers -= self.centre
        self.coordinates = np.divide(numbers, self.width, out=numbers).astype(np.float32)
        self.incomplete = np.flatnonzero(np.isnan(self.coordinates).any(axis=0))
        self.indicators = np.empty((len(points), len(self.indicated)), dtype=bool)
        for index, (column, value) in enumerate(zip(self.indicated, self.indicated_value, strict=True)):
            self.indicators[:, index] = points.cells[:, column] == value

    def shortlists(self, training: TrainingSets, queries: Queries, k: int) -> Iterator[Shortlist]:
        if not len(queries.fold):
            return
        is_one_fold = queries.fold[0] == queries.fold[-1]
        present = np.flatnonzero((training.owner != queries.fold[0]) | (not is_one_fold))
        point_factors = _PointFactors(self, training, present, queries)
        depth = int(np.clip(len(present) // (64 * k), 1, MAX_GROUP_SIZE))
        groups = max(1, -(-len(present) // depth))
        step = int(np.clip(BOUNDS_AT_ONCE // (groups * depth), 1, min(QUERIES_AT_ONCE, len(queries.fold))))
        space = np.empty((step, depth * groups), dtype=np.float32)
        space[:, len(present) :] = np.inf
        for start in range(0, len(queries.fold), step):
            block = queries.part(slice(start, start + step))
            bounds = space[: len(block.fold)]
            point_factors.bound(block, out=bounds[:, : len(present)])
            yield from self._shortlist(block, start, bounds.reshape(-1, depth, groups), present, k)

    def _shortlist(
        self, queries: Queries, offset: int, bounds: Float32s, present: Ints, k: int
    ) -> Iterator[Shortlist]:
        """Shortlist the points within reach. One pass over group minima rules out most groups of bounds."""
        _, depth, groups = bounds.shape
        least = bounds.min(axis=1)
        reach = self._reach(queries, bounds, least, present, k)
        is_open = least <= reach[:, None]
        for start, stop in batches(np.count_nonzero(is_open, axis=1) * depth, PAIRS_AT_ONCE):
            query, group = np.divmod(np.flatnonzero(is_open[start:stop]), groups)
            pair, layer = np.nonzero(bounds[start + query, :, group] <= reach[start + query, None])
            yield Shortlist(offset + start, offset + stop, query[pair], present[layer * groups + group[pair]])

    def _reach(self, queries: Queries, bounds: Float32s, least: Float32s, present: Ints, k: int) -> Float32s:
        """Return, for each query, a finite number that no neighbour's bound exceeds."""
        count, _, groups = bounds.shape
        reach = np.full(count, np.inf)
        if k < groups:
            group = (least.argmin(axis=1) if k == 1 else np.argpartition(least, k - 1)[:, :k]).ravel()
            query = np.repeat(np.arange(count), k)
            index = np.minimum(bounds[query, :, group].argmin(axis=1) * groups + group, len(present) - 1)
            exact = distances(queries, query, self.points.cells, present[index], self.points.nominal)
            reach = np.where(least[query, group] < np.inf, exact, np.inf).reshape(count, k).max(axis=1)
        rounded_up = np.minimum(with_margin(reach) * (1 + 4 * ROUNDING), np.finfo(np.float32).max)
        return np.asarray(rounded_up, dtype=np.float32)


class _PointFactors:
    """The points' matrix in the product, with a row for each point that the queries may use."""

    def __init__(self, search: BruteForce, training: TrainingSets, present: Ints, queries: Queries) -> None:
        self.search = search
        self.owner = training.owner[present]
        self.codes = search.points.cells[np.ix_(present, search.compared)].T.astype(np.float32, order="C")
        self.missing_in_query = np.flatnonzero(np.take(np.isnan(queries.cells).any(axis=0), search.numeric))
        """The numeric columns in which a query lacks its value."""
        coordinates = search.coordinates[present]
        is_missing = np.isnan(coordinates[:, search.incomplete])
        centre = (search.centre - search.low) / search.width
        scaled = coordinates[:, self.missing_in_query] + centre[self.missing_in_query]
        far = np.where(np.isnan(scaled), 0, gap_to_missing(scaled) ** 2)
        if len(search.incomplete):
            coordinates[np.isnan(coordinates)] = 0
        self.squares = coordinates * coordinates
        ones, missing_squares = np.ones((len(present), 2)), self.squares[:, self.missing_in_query]
        parts = coordinates, missing_squares, far, is_missing, search.indicators[present], ones
        self.factors = np.concatenate(parts, axis=1, dtype=np.float32)
        self.slack = 4 * (self.factors.shape[1] + len(self.codes) + 16) * ROUNDING
        """This is twice the worst relative rounding error of a dot product of this length."""
        self.weights: Floats | None = None

    def bound(self, queries: Queries, out: Float32s) -> None:
        search = self.search
        width = queries.width[:, search.numeric]
        # The least weight that any of these queries gives to a column serves them all.
        weights = np.minimum(np.nan_to_num(search.width / width.max(axis=0), posinf=0) ** 2, MAX_WEIGHT)
        if self.weights is None or not np.array_equal(weights, self.weights):
            self.weights = weights
            self.factors[:, -1] = self.squares @ (weights * (1 - self.slack)).astype(np.float32)
        np.matmul(self._query_factors(queries, weights), self.factors.T, out=out)
        for column, codes in zip(search.compared, self.codes, strict=True):
            ours = queries.cells[:, column, None].astype(np.float32)
            np.subtract(out, 1, out=out, where=ours == codes)
        held = np.flatnonzero((self.owner >= queries.fold[0]) & (self.owner <= queries.fold[-1]))
        query, index = np.nonzero(queries.fold[:, None] == self.owner[held])
        out[query, held[index]] = np.inf

    def _query_factors(self, queries: Queries, weights: Floats) -> Float32s:
        """Return the queries' matrix. Its last two columns go with a constant and the squared length."""
        search, missing_in_query, incomplete = self.search, self.missing_in_query, self.search.incomplete
        cells = queries.cells.take(search.numeric, axis=1)
        is_missing = np.isnan(cells)
        ours = np.clip((cells - search.centre) / search.width, -MAX_COORDINATE, MAX_COORDINATE)
        ours[is_missing] = 0
        squares = weights * ours * ours
        scaled = queries.scaled(search.numeric[incomplete])
        to_missing = np.minimum(gap_to_missing(scaled), MAX_COORDINATE) ** 2
        constant = squares.sum(axis=1) + search.points.nominal.sum()
        parts = (
            -2 * weights * ours,
            -weights[missing_in_query] * is_missing[:, missing_in_query],
            self._share_of_gap(queries) ** 2 * is_missing[:, missing_in_query] * (1 - self.slack),
            to_missing * (1 - self.slack) - squares[:, incomplete],
            -1.0 * (queries.cells[:, search.indicated] == search.indicated_value),
            constant[:, None] * (1 - self.slack),
            np.ones((len(cells), 1)),
        )
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def _share_of_gap(self, queries: Queries) -> Floats:
        """Return the least part of a point's gap to a missing value that remains in a query's ranges."""
        search, columns = self.search, self.search.numeric[self.missing_in_query]
        low, width = search.low[self.missing_in_query], search.width[self.missing_in_query]
        own_low, own_width = queries.low[:, columns], queries.width[:, columns]
        shift = np.abs((own_low - low) / width + own_width / width / 2 - 0.5)
        share = np.fmax(np.minimum(width / own_width, 1) * (1 - 2 * shift), 0.5)
        return np.where(np.isinf(own_width), 1, np.where(np.isinf(width), 0.5, share))
