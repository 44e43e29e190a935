"""Rules out numeric attributes at some nodes by an upper bound on their gain, without sorting any cases.

C4.5 subtracts log2 of the number of possible cuts from the information of the best one. With missing values,
a node of little weight may hold many fractional cases, so that this penalty usually exceeds the information.
The class weights in a few bins of values are enough to show that.
"""

import numpy as np

from evaldsl.arrays import Flags, Floats
from evaldsl.learners.tree.batches import Batch
from evaldsl.learners.tree.cut_search import least_side
from evaldsl.learners.tree.encoding import EncodedTable, NumericGroup
from evaldsl.learners.tree.information_gain import entropy_terms
from evaldsl.learners.tree.nodes import EPSILON

CASES_PER_CELL = 4
MAX_BINS = 256
ROUNDING = 1e-3
"""For each class, this is far more than the rounding error of a bound."""


def may_have_gain(table: EncodedTable, group: NumericGroup, batch: Batch, min_leaf: float) -> Flags:
    """Return for each attribute and node whether a cut's information might exceed the penalty."""
    inside, cuts = _binned(table, group, batch)
    at_edges = np.zeros((table.classes, len(cuts) + 1, cuts.shape[1]))
    inside.cumsum(axis=1, out=at_edges[:, 1:])
    lower = at_edges.sum(axis=0)
    upper, least = lower[-1] - lower, least_side(lower[-1], table.classes, min_leaf)
    allows_all = (lower[:-1] > least) & (upper[1:] > least)
    allows_some = (lower[1:] > least - 2 * EPSILON) & (upper[:-1] > least - 2 * EPSILON)
    least_penalty = np.log2(np.maximum((cuts * allows_all).sum(axis=0), 1))
    bounds = (_upper_bounds(inside, at_edges, lower) + ROUNDING * table.classes) * allows_some
    return np.reshape(bounds.max(axis=0) > least_penalty, (-1, len(batch.nodes)))


def _binned(table: EncodedTable, group: NumericGroup, batch: Batch) -> tuple[Floats, Floats]:
    """Return the weight of each class in each bin, and a lower bound on the number of cuts in each bin.

    The last axis of both has an entry for each pair of an attribute and a node.
    """
    attributes, nodes, classes = len(group.attributes), len(batch.nodes), table.classes
    bins = min(MAX_BINS, max(1, len(batch.rows) // (nodes * classes * CASES_PER_CELL)))
    widths = (np.diff(table.offsets)[group.attributes] // bins + 1).tolist()
    starts = table.labels.take(batch.rows) * np.int64((bins + 1) * nodes) + batch.places
    weights, cuts = np.zeros((2, attributes, classes * (bins + 1) * nodes))
    for at, width in enumerate(widths):
        cells = starts + (group.codes[at].take(batch.rows) + (width - 1)) // width * nodes
        np.add.at(weights[at], cells, batch.weights)
        np.add.at(cuts[at], cells, group.marks_cut[at].take(batch.rows).astype(float))

    def by_class_and_bin(totals: Floats) -> Floats:
        known = totals.reshape(attributes, classes, bins + 1, nodes)[
            :, :, 1:
        ]  # Bin 0 has the missing values.
        return np.moveaxis(known, 0, 2).reshape(classes, bins, -1)

    return by_class_and_bin(weights), by_class_and_bin(cuts).sum(axis=0)


def _upper_bounds(inside: Floats, at_edges: Floats, lower: Floats) -> Floats:
    """Return an upper bound on the information of the cuts in each bin, however its cases are ordered.

    The information is the entropy of the two sides minus their entropy within each class. Entropy is concave,
    so the first is at most its tangent at the middle of the bin, and the second is at least its chord. The
    difference of those lines is highest when all or none of each class in the bin is below the cut.
    """
    known, half = lower[-1], np.diff(lower, axis=0) / 2
    middle = lower[:-1] + half
    slope = np.log2(np.maximum(known - middle, EPSILON) / np.maximum(middle, EPSILON))
    within = _entropy(at_edges, at_edges[:, -1:])
    by_class = np.maximum(slope * inside - within[:, 1:], -within[:, :-1])
    return np.asarray(_entropy(middle, known) - slope * half + by_class.sum(axis=0))


def _entropy(part: Floats, whole: Floats) -> Floats:
    return entropy_terms(whole) - entropy_terms(part) - entropy_terms(whole - part)
