"""Finds the best cuts of numeric attributes, for many nodes and attributes at once.

The cases are sorted by node and value, with a row for each attribute, and a cut lies just after a position.
Its information is the entropy of its two sides, less their entropy within each class. Moving a case across
the cut changes only the part of its own class, so the work does not grow with the number of classes.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.learners.tree.batches import Batch
from evaldsl.learners.tree.encoding import MIN_GAP, UNKNOWN, EncodedTable, NumericGroup
from evaldsl.learners.tree.information_gain import NO_SPLIT, Splits, best_in_runs, entropy_terms
from evaldsl.learners.tree.nodes import EPSILON

SIDE_SHARE = 0.1
MAX_SIDE_WEIGHT = 25.0
"""Each side of a cut must hold `SIDE_SHARE` of an average class, or this much if that is less."""
SORTED_TOGETHER = 256
"""Fewer cases than about this are not worth a sort of their own."""


class _Keys(NamedTuple):
    """A sort key for each case. From the highest, its bits hold its node, its value's rank and a payload.

    The payload is the case's class or its position. The rank is filled in for each attribute.
    """

    values: Ints
    payload_bits: int


class _Sides(NamedTuple):
    """The two sides of each cut. They depend only on the weights of the sorted cases."""

    known: Floats
    """The weight at each node of the cases that have a value."""
    lower: Floats
    """The weight below each cut."""
    allowed: Flags
    """Whether both sides of each cut are heavy enough."""
    entropy: Ints
    """The entropy of the two sides of each cut, in units."""
    class_steps: Ints
    """The change that each case makes to that entropy within its class, with the cases sorted by class."""


class CutSearch:
    """Searches the nodes of a batch, which have these weights, one group of attributes after another.

    Running totals are fixed-point numbers, counted in `_unit`, so that one node's rounding never reaches
    the next.
    """

    def __init__(self, table: EncodedTable, batch: Batch, weight: Floats, min_leaf: float) -> None:
        self._table, self._batch, self._weight, self._min_leaf = table, batch, weight, min_leaf
        self._rank_bits = len(table.labels).bit_length()
        self._unit = 2.0 ** (self._rank_bits - 61)
        self._labels = table.labels.take(batch.rows)
        cells = self._labels * np.int64(len(weight)) + batch.places
        sizes = np.bincount(cells, minlength=table.classes * len(weight)).reshape(table.classes, -1)
        self._node_sizes, self._class_sizes = sizes.sum(axis=0), sizes[sizes > 0]
        self._starts = self._node_sizes.cumsum() - self._node_sizes
        self._pieces = _separate_pieces(batch.places, self._starts)
        # If all the cases weigh 1, every order of them has the same sides, and only their classes matter.
        self._unweighted: tuple[_Keys, _Sides] | None = None
        if any(group.is_complete for group in table.numeric) and (batch.weights == 1).all():
            units = self._in_units(batch.weights[None])
            self._unweighted = self._keys(self._labels, table.classes), self._sides(units, units.copy())

    def splits(self, group: NumericGroup) -> Splits:
        """Return the best cut of every attribute of the group at every node."""
        return self._best(group, group.attributes[:, None], group.codes.take(self._batch.rows, axis=1))

    def splits_on_own(self, group: NumericGroup, attributes: Ints) -> Splits:
        """Return, as one row, the best cut at each node of its own attribute, which is one of the group's."""
        codes = self._table.codes
        ranks = codes.take((attributes * codes.shape[1]).take(self._batch.places) + self._batch.rows)
        return self._best(group, attributes.repeat(self._node_sizes)[None], ranks[None])

    def _best(self, group: NumericGroup, attributes: Ints, ranks: Ints) -> Splits:
        """Search the cases' ranks, which are overwritten. `attributes` has those of the sorted positions."""
        count, size = ranks.shape
        if self._unweighted and group.is_complete:
            keys, sides = self._unweighted
            ranks, labels = self._sorted(ranks, keys)
            by_class = _stable_order(labels.astype(self._labels.dtype), self._table.classes)
        else:
            ranks, cases = self._sorted(ranks, self._keys(np.arange(size), size))
            by_class = _stable_order(self._labels.take(cases), self._table.classes)
            units = self._in_units(self._batch.weights).take(cases)
            units *= ranks != UNKNOWN
            sides = self._sides(units, units.take(by_class))
        steps = np.empty(count * size, dtype=np.int64)
        steps[by_class] = sides.class_steps
        information = sides.entropy - steps.cumsum(out=steps).reshape(count, size)
        allowed = self._separable(group, attributes, ranks)
        allowed &= sides.allowed
        information *= allowed
        starts = np.arange(0, count * size, size)[:, None] + self._starts
        margins = np.tile(self._in_units(EPSILON * self._weight), count)
        best = best_in_runs(information.ravel(), starts.ravel(), margins).reshape(count, -1)
        # Subtract the cost of encoding the choice of cut (Quinlan, 1996).
        choices = np.add.reduceat(allowed, self._starts, axis=1, dtype=np.int32)
        gains = (information.take(best) * self._unit - np.log2(np.maximum(choices, 1))) / self._weight
        gains[gains <= EPSILON] = NO_SPLIT
        lower = sides.lower.take(best % sides.lower.size)
        branch_terms = entropy_terms(lower) + entropy_terms(sides.known - lower)
        return Splits(gains, branch_terms, sides.known, ranks.take(best), ranks.take(best + 1, mode="clip"))

    def _in_units(self, values: Floats) -> Ints:
        return (values * (1 / self._unit)).astype(np.int64)

    def _keys(self, payloads: Ints, bound: int) -> _Keys:
        bits = (bound - 1).bit_length()
        keys = self._batch.places << (self._rank_bits + bits) | payloads
        is_short = len(self._weight) << (self._rank_bits + bits) <= 1 << 31
        return _Keys(keys.astype(np.int32) if is_short else keys, bits)

    def _sorted(self, ranks: Ints, keys: _Keys) -> tuple[Ints, Ints]:
        """Return the ranks and the payloads in order. Sorting one key is much faster than `argsort`."""
        ranks = ranks.astype(keys.values.dtype, copy=False)
        ranks <<= keys.payload_bits
        ranks |= keys.values
        for piece in self._pieces:
            ranks[:, piece].sort()
        payloads = ranks & ((1 << keys.payload_bits) - 1)
        ranks >>= keys.payload_bits
        ranks &= (1 << self._rank_bits) - 1
        return ranks, payloads

    def _sides(self, by_node: Ints, by_class: Ints) -> _Sides:
        """The cases' weights are given in units and in both orders, and are overwritten."""
        class_steps = np.diff(self._entropy(by_class, self._class_sizes)[-1], prepend=0)
        known, lower, upper, entropy = self._entropy(by_node, self._node_sizes)
        least = least_side(known, self._table.classes, self._min_leaf) - EPSILON
        allowed = np.minimum(lower, upper, out=upper) > least.repeat(self._node_sizes, axis=1)
        return _Sides(known, lower, allowed, entropy, class_steps)

    def _entropy(self, units: Ints, sizes: Ints) -> tuple[Floats, Floats, Floats, Ints]:
        """Return the weight of each run, the weights on either side of each cut, and their entropy."""
        starts = sizes.cumsum() - sizes
        totals = np.add.reduceat(units, starts, axis=1)
        units[:, starts[1:]] -= totals[:, :-1]
        lower, whole = np.multiply(units.cumsum(axis=1, out=units), self._unit), totals * self._unit
        upper = whole.repeat(sizes, axis=1)
        upper -= lower
        entropy = entropy_terms(whole).repeat(sizes, axis=1)
        entropy -= entropy_terms(lower)
        entropy -= entropy_terms(upper)
        return whole, lower, upper, self._in_units(entropy)

    def _separable(self, group: NumericGroup, attributes: Ints, ranks: Ints) -> Flags:
        """Return whether the values on either side of each cut are far enough apart."""
        separable = np.zeros(ranks.shape, dtype=bool)
        if group.has_near_values:
            numbers = self._table.numbers.take(ranks + self._table.offsets[attributes])
            np.less(numbers[:, :-1] + MIN_GAP, numbers[:, 1:], out=separable[:, :-1])
        else:
            np.less(ranks[:, :-1], ranks[:, 1:], out=separable[:, :-1])
        return separable


def _separate_pieces(places: Ints, starts: Ints) -> list[slice]:
    """Divide the cases wherever all the earlier ones are at earlier nodes, as they are between two trees.

    Sorting each piece on its own is faster than one long sort. `starts` has each node's start once sorted.
    """
    highest = np.maximum.accumulate(np.maximum.reduceat(places, starts))
    edges = starts[1:][highest[:-1] < np.arange(1, len(starts))]
    edges = edges[np.diff(edges // SORTED_TOGETHER, prepend=0) > 0]
    return [slice(start, stop) for start, stop in pairwise([0, *edges.tolist(), len(places)])]


def _stable_order(labels: Ints, classes: int) -> Ints:
    """Return the flat positions that sort each row, and keep equal labels in their order."""
    if classes == 2:  # Listing the positions of each class takes a third of the time.
        first, second = (np.flatnonzero(labels == each).reshape(len(labels), -1) for each in range(2))
        return np.hstack([first, second])
    order = labels.argsort(kind="stable")
    order[1:] += np.arange(1, len(order))[:, None] * order.shape[1]
    return order


def least_side(weight: Floats, classes: int, min_leaf: float) -> Floats:
    """Return the weight that each side of a cut must have, where this much weight has a value."""
    least = SIDE_SHARE * weight / classes
    capped = np.where(least > MAX_SIDE_WEIGHT + EPSILON, MAX_SIDE_WEIGHT, least)
    return np.where(least < min_leaf + EPSILON, min_leaf, capped)
