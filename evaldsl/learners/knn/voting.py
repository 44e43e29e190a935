"""Finds the true neighbours in a shortlist, and turns their votes into probabilities."""

from collections.abc import Iterator, Sequence

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints, concatenated_ranges
from evaldsl.learners.array_tools import batches
from evaldsl.learners.knn.training_points import TrainingSets

PAIRS_AT_ONCE = 1 << 18


def probabilities(
    training: TrainingSets, fold: Ints, query: Ints, point: Ints, distance: Floats, ks: Sequence[int]
) -> list[Floats]:
    """Return the queries' class probabilities for each k, given their shortlists and exact distances."""
    weights = training.at_point.left(point, fold[query])
    return [
        _shares(training, fold, _votes(training, fold, query[is_near], point[is_near]))
        for is_near in _within_kth(query, distance, weights, ks)
    ]


def _shares(training: TrainingSets, fold: Ints, votes: Ints) -> Floats:
    sizes = np.maximum(training.sizes[fold], 1)
    shares = np.empty(votes.shape)
    for size in set(sizes.tolist()):
        rows = sizes == size
        totals = _add_one_by_one(training.points.classes / size, votes[rows].sum(axis=1, keepdims=True))
        shares[rows] = _add_one_by_one(1 / size, votes[rows]) / totals
    return shares


def _within_kth(query: Ints, distance: Floats, weights: Ints, ks: Sequence[int]) -> Iterator[Flags]:
    """For each k, mark the pairs that are no farther apart than the query and its kth nearest row."""
    is_first = np.diff(query, prepend=-1) > 0
    firsts, group = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    if max(ks) == 1:
        return (distance <= np.minimum.reduceat(distance, firsts)[group] for _ in ks)
    order = np.lexsort((distance, query))
    rising, nearer = distance[order], np.cumsum(weights[order]) - weights[order]
    nearer -= nearer[firsts][group]
    return (distance <= np.maximum.reduceat(np.where(nearer < k, rising, 0), firsts)[group] for k in ks)


def _votes(training: TrainingSets, fold: Ints, query: Ints, point: Ints) -> Ints:
    points = training.points
    votes = np.zeros(len(fold) * points.classes, dtype=np.int64)
    firsts = points.first_ballot[point]
    counts = points.first_ballot[point + 1] - firsts
    for start, stop in batches(counts, PAIRS_AT_ONCE):
        each = counts[start:stop]
        voter = np.repeat(query[start:stop], each)
        ballot = concatenated_ranges(firsts[start:stop], each)
        cell = voter * points.classes + points.ballot_class[ballot]
        np.add.at(votes, cell, training.on_ballot.left(ballot, fold[voter]))
    return votes.reshape(len(fold), points.classes)


def _add_one_by_one(start: float, counts: Ints) -> Floats:
    """Return `start + counts`, rounded as by adding 1 at a time. The rounding decides ties in the AUC."""
    return np.cumsum(np.append(start, np.ones(counts.max(initial=0))))[counts]
