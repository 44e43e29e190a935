"""Each point's nearest points in the whole table, found once for all repetitions of a split.

A fold can only narrow the ranges, which only lengthens distances. So if k rows of a query's list are
nearer, in its own ranges, than the edge of the list was in the table's, no other row can be a neighbour.
"""

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.learners.knn.distance import Queries, distances, with_margin
from evaldsl.learners.knn.points import Points, Search, Training

MOST_REMEMBERED = 1 << 25


def list_length(k: int) -> int:
    """The point itself, k others, and enough more for those that its fold holds out."""
    return k + k // 4 + 6


def can_remember(points: Points, k: int) -> bool:
    """A narrower range may shorten the gap to a missing number, so such tables are searched anew."""
    length = list_length(k)
    is_worth_it = length < len(points) <= MOST_REMEMBERED // length
    return is_worth_it and not (np.isnan(points.cells) & ~points.nominal).any()


class Memory:
    """Threads need no lock: any two would write the same list, and its edge is written last."""

    def __init__(self, points: Points, k: int) -> None:
        self._whole = Training.whole(points)
        self._k = k
        self._lists = np.zeros((len(points), list_length(k)), dtype=np.int32)
        self._edges = np.full(len(points), np.nan)

    def recall(
        self, search: Search, training: Training, queries: Queries, own: Ints
    ) -> tuple[Ints, Ints, Ints, Floats]:
        """The queries that their lists settle, and a shortlist for those with its distances.

        `own` is the point that each query is, or negative for a row with no class.
        """
        points = training.points
        rows = np.flatnonzero((own >= 0) & (queries.width <= points.width).all(axis=1))
        self._learn(search, np.unique(own[rows][np.isnan(self._edges[own[rows]])]))
        point = self._lists[own[rows]].astype(np.int64)
        query = np.broadcast_to(rows[:, None], point.shape)
        distance = distances(queries, query.ravel(), points.cells, point.ravel(), points.nominal)
        distance = distance.reshape(point.shape)
        is_inside = with_margin(distance) < self._edges[own[rows], None]
        weights = training.at_point.left(point, queries.fold[query]) * is_inside
        is_settled = weights.sum(axis=1) >= self._k
        is_kept = weights[is_settled] > 0
        return (
            rows[is_settled],
            np.nonzero(is_kept)[0],
            point[is_settled][is_kept],
            distance[is_settled][is_kept],
        )

    def _learn(self, search: Search, new: Ints) -> None:
        if not len(new):
            return
        points, length = self._whole.points, self._lists.shape[1]
        queries = self._whole.queries(points.cells[new], np.zeros(len(new), dtype=np.int64), widening=False)
        for start, stop, query, point in search.shortlists(self._whole, queries, length):
            distance = distances(queries, start + query, points.cells, point, points.nominal)
            firsts = np.searchsorted(query, np.arange(stop - start))
            nearest = np.lexsort((point, distance, query))[firsts[:, None] + np.arange(length)]
            self._lists[new[start:stop]] = point[nearest]
            self._edges[new[start:stop]] = distance[nearest[:, -1]]
