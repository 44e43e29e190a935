"""Chooses the test of each node among the best splits on its attributes."""

from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.learners.tree.batches import Batch
from evaldsl.learners.tree.encoding import EncodedTable
from evaldsl.learners.tree.information_gain import NO_SPLIT, Splits, best_in_runs
from evaldsl.learners.tree.nodes import EPSILON, NONE, Nodes
from evaldsl.learners.tree.split_evaluation import evaluate_splits

MANY_VALUES = 0.3
"""A nominal attribute with this many values per training row is left out of the average gain."""
BELOW_AVERAGE = 1e-3
"""A split's gain may fall this far short of the average."""


class SplitChooser:
    """Chooses the tests of one tree for each training set. Rows without a class count here too."""

    def __init__(self, table: EncodedTable, training_sets: Sequence[Ints], min_leaf: float) -> None:
        self._table, self._min_leaf = table, min_leaf
        sizes = np.array([len(rows) for rows in training_sets])
        averaged = table.branches[:, None] < MANY_VALUES * sizes - EPSILON
        seen = np.zeros((len(training_sets), len(table.numbers)), dtype=bool)
        for group in table.numeric:
            averaged[group.attributes] = True
            for tree, rows in enumerate(training_sets):
                seen[tree][group.codes.take(rows, axis=1) + table.offsets[group.attributes, None]] = True
        self._averaged = averaged | ~averaged.any(axis=0)
        self._last_seen = np.maximum.accumulate(seen * np.arange(seen.shape[1], dtype=np.int32), axis=1)
        """For each tree and position in `table.numbers`, that of the last training value up to there."""

    def set_tests(self, nodes: Nodes, batch: Batch) -> None:
        """Give a test to each of these leaves that is worth splitting."""
        trees, weight = nodes.tree[batch.nodes], nodes.weight[batch.nodes]
        splits = evaluate_splits(self._table, batch, weight, self._min_leaf)
        attributes = nodes.attribute[batch.nodes] = self.best_attributes(splits, weight, trees)
        at = (attributes != NONE).nonzero()[0]
        nodes.cut[batch.nodes[at]] = self.cuts(splits, attributes[at], at, trees[at])

    def average_gains(self, splits: Splits, trees: Ints) -> Floats:
        """Return the average gain at each node, or NaN if no split counts towards it."""
        counts = self._averaged[:, trees] & (splits.gains != NO_SPLIT)
        with np.errstate(invalid="ignore"):
            return np.asarray(np.where(counts, splits.gains, 0).sum(axis=0) / counts.sum(axis=0))

    def best_attributes(self, splits: Splits, weight: Floats, trees: Ints) -> Ints:
        """Return the attribute with the highest gain ratio among those with at least average gain."""
        if not splits.gains.size:
            return np.full(len(trees), NONE)
        eligible = splits.gains >= self.average_gains(splits, trees) - BELOW_AVERAGE
        ratios = np.where(eligible, splits.ratios(weight), 0).T.ravel()
        starts = np.arange(0, len(ratios), len(eligible))
        best = best_in_runs(ratios, starts, np.full(len(starts), EPSILON))
        return np.where(ratios[best] > EPSILON, best - starts, NONE)

    def cuts(self, splits: Splits, attributes: Ints, places: Ints, trees: Ints) -> Ints:
        """Return the rank of the largest training value up to the midpoint of each cut, or 0 if nominal."""
        numbers = self._table.numbers
        cuts = splits.below[attributes, places]
        numeric = cuts.nonzero()[0]
        attributes, places = attributes[numeric], places[numeric]
        offsets = self._table.offsets[attributes]
        below, above = offsets + cuts[numeric], offsets + splits.above[attributes, places]
        with np.errstate(over="ignore", invalid="ignore"):
            middle = (numbers[below] + numbers[above]) / 2
        middle = np.where(middle < numbers[above], middle, numbers[below])
        # This is a binary search for the last value up to the midpoint, for all the cuts at once.
        for _ in range(int((above - below - 1).max(initial=0)).bit_length()):
            half = (below + above) >> 1
            fits = numbers[half] <= middle
            below, above = np.where(fits, half, below), np.where(fits, above, half)
        cuts[numeric] = self._last_seen[trees[numeric], below] - offsets
        return cuts
