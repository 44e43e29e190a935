"""Finds the best cuts of numeric attributes, for many nodes and attributes at once.

The cases are sorted by node and value, with a row for each attribute, and a cut lies just after a position.
Its information is the entropy of its two sides, less their entropy within each class. Moving a case across
the cut changes only the part of its own class, so the work does not grow with the number of classes.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.learners.tree.batches import Batch
from evaldsl.learners.tree.encoding import MIN_GAP, UNKNOWN, EncodedTable, NumericGroup
from evaldsl.learners.tree.information_gain import NO_SPLIT, Splits, best_in_runs, terms
from evaldsl.learners.tree.nodes import EPSILON

SIDE_SHARE = 0.1
MAX_SIDE_WEIGHT = 25.0
"""Each side of a cut must hold `SIDE_SHARE` of an average class, or this much if that is less."""


class _Sides(NamedTuple):
    """All that follows from the weights of the sorted cases alone."""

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

    Running totals are kept in integer units, so that one node's rounding never reaches the next.
    """

    def __init__(self, table: EncodedTable, batch: Batch, weight: Floats, min_leaf: float) -> None:
        self._table, self._batch, self._weight, self._min_leaf = table, batch, weight, min_leaf
        self._rank_bits = len(table.labels).bit_length()
        self._unit = 2.0 ** (self._rank_bits - 61)
        self._labels = table.labels.take(batch.rows)
        self._is_unweighted = bool((batch.weights == 1).all())
        sizes = np.bincount(
            self._labels * np.int64(len(weight)) + batch.places, None, table.classes * len(weight)
        )
        self._node_sizes, self._class_sizes = sizes.reshape(-1, len(weight)).sum(axis=0), sizes[sizes > 0]
        self._starts = self._node_sizes.cumsum() - self._node_sizes

    def splits(self, group: NumericGroup) -> Splits:
        count, size = len(group.attributes), len(self._batch.rows)
        row_starts = np.arange(0, count * size, size)[:, None]
        if self._is_unweighted and group.is_complete:
            ranks, labels = self._sorted(group, *self._keys_with_labels)
            by_class = labels.astype(self._labels.dtype).argsort(kind="stable")
            by_class[1:] += row_starts[1:]
            sides = self._unweighted_sides
        else:
            ranks, cases = self._sorted(group, *self._keys_with_cases)
            by_class = self._labels.take(cases).argsort(kind="stable")
            by_class[1:] += row_starts[1:]
            units = self._units.take(cases)
            units *= ranks != UNKNOWN
            sides = self._sides(units, units.take(by_class))
        steps = np.empty(count * size, dtype=np.int64)
        steps[by_class] = sides.class_steps
        information = sides.entropy - steps.cumsum(out=steps).reshape(count, size)
        allowed = self._separable(group, ranks)
        allowed &= sides.allowed
        information *= allowed
        best = self._best(information.ravel(), (row_starts + self._starts).ravel()).reshape(count, -1)
        # Subtract the cost of encoding the choice of cut (Quinlan, 1996).
        choices = np.add.reduceat(allowed, self._starts, axis=1, dtype=np.int32)
        gains = (information.take(best) * self._unit - np.log2(np.maximum(choices, 1))) / self._weight
        gains[gains <= EPSILON] = NO_SPLIT
        lower = sides.lower.take(best % sides.lower.size)
        branch_terms = terms(lower) + terms(sides.known - lower)
        return Splits(gains, branch_terms, sides.known, ranks.take(best), ranks.take(best + 1, mode="clip"))

    def _keys(self, payload: Ints, bound: int) -> tuple[Ints, int]:
        """Return sort keys with the node, room for a rank, and a payload; and the bits that it takes."""
        bits = (bound - 1).bit_length()
        keys = self._batch.places << (self._rank_bits + bits) | payload
        is_short = len(self._weight) << (self._rank_bits + bits) <= 1 << 31
        return keys.astype(np.int32) if is_short else keys, bits

    @cached_property
    def _keys_with_labels(self) -> tuple[Ints, int]:
        return self._keys(self._labels, self._table.classes)

    @cached_property
    def _keys_with_cases(self) -> tuple[Ints, int]:
        return self._keys(np.arange(len(self._labels)), len(self._labels))

    def _sorted(self, group: NumericGroup, keys: Ints, bits: int) -> tuple[Ints, Ints]:
        """Return the ranks and the payloads in order. Sorting one key is much faster than `argsort`."""
        ranks = group.codes.take(self._batch.rows, axis=1).astype(keys.dtype, copy=False)
        ranks <<= bits
        ranks |= keys
        ranks.sort()
        payloads = ranks & ((1 << bits) - 1)
        ranks >>= bits
        ranks &= (1 << self._rank_bits) - 1
        return ranks, payloads

    @cached_property
    def _units(self) -> Ints:
        return (self._batch.weights / self._unit).astype(np.int64)

    @cached_property
    def _unweighted_sides(self) -> _Sides:
        """If all the cases weigh 1, every order of them has the same sides."""
        return self._sides(self._units[None].copy(), self._units[None].copy())

    def _sides(self, by_node: Ints, by_class: Ints) -> _Sides:
        """Use up the cases' weights, which are given in units and in both orders."""
        within = self._entropy(by_class, self._class_sizes)[-1].ravel()
        class_steps = by_class.ravel()
        class_steps[0] = within[0]
        np.subtract(within[1:], within[:-1], out=class_steps[1:])
        known, lower, upper, entropy = self._entropy(by_node, self._node_sizes)
        least = least_side(known, self._table.classes, self._min_leaf) - EPSILON
        allowed = np.minimum(lower, upper, out=upper) > least.repeat(self._node_sizes, axis=1)
        return _Sides(known, lower, allowed, entropy, class_steps.reshape(by_class.shape))

    def _entropy(self, units: Ints, sizes: Ints) -> tuple[Floats, Floats, Floats, Ints]:
        """Return the weight of each run, the weights on either side of each cut, and their entropy."""
        starts = sizes.cumsum() - sizes
        totals = np.add.reduceat(units, starts, axis=1)
        units[:, starts[1:]] -= totals[:, :-1]
        lower, whole = np.multiply(units.cumsum(axis=1, out=units), self._unit), totals * self._unit
        upper = whole.repeat(sizes, axis=1)
        upper -= lower
        entropy = terms(whole).repeat(sizes, axis=1)
        entropy -= terms(lower)
        entropy -= terms(upper)
        entropy *= 1 / self._unit
        return whole, lower, upper, entropy.astype(np.int64)

    def _separable(self, group: NumericGroup, ranks: Ints) -> Flags:
        """Return whether the values on either side of each cut are far enough apart."""
        separable = np.zeros(ranks.shape, dtype=bool)
        if group.has_near_values:
            numbers = self._table.numbers.take(ranks + self._table.offsets[group.attributes, None])
            np.less(numbers[:, :-1] + MIN_GAP, numbers[:, 1:], out=separable[:, :-1])
        else:
            np.less(ranks[:, :-1], ranks[:, 1:], out=separable[:, :-1])
        return separable

    def _best(self, information: Ints, starts: Ints) -> Ints:
        margins = np.resize((EPSILON / self._unit * self._weight).astype(np.int64), len(starts))
        return best_in_runs(information, starts, margins)


def least_side(weight: Floats, classes: int, min_leaf: float) -> Floats:
    """Return the weight that each side of a cut must have, where this much weight has a value."""
    least = SIDE_SHARE * weight / classes
    capped = np.where(least > MAX_SIDE_WEIGHT + EPSILON, MAX_SIDE_WEIGHT, least)
    return np.where(least < min_leaf + EPSILON, min_leaf, capped)
