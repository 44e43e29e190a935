"""Rules out numeric attributes at some nodes by an upper bound on their gain, without sorting any cases.

C4.5 subtracts log2 of the number of possible cuts from the information of the best one. With missing values,
a node of little weight may hold many fractional cases, so that this penalty usually exceeds the information.
The class weights in a few bins of values are enough to show that.
"""

import numpy as np

from evaldsl.arrays import Flags, Floats
from evaldsl.learners.tree.batches import Batch, sums_by_key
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
    widths = np.diff(table.offsets)[group.attributes, None].astype(group.codes.dtype) // bins + 1
    ranks = group.codes.take(batch.rows, axis=1)
    # Bin 0 holds the missing values, and is left out of the result.
    keys = ((ranks + (widths - 1)) // widths * (attributes * nodes)).astype(np.int64)
    keys += batch.places
    keys[1:] += np.arange(1, attributes)[:, None] * nodes
    size = (bins + 1) * attributes * nodes
    cuts = sums_by_key(keys.ravel(), group.marks_cut.take(batch.rows, axis=1).astype(float).ravel(), size)
    keys += table.labels.take(batch.rows) * np.int64(size)
    weights = sums_by_key(keys.ravel(), batch.weights_for(attributes), classes * size)
    return weights.reshape(classes, bins + 1, -1)[:, 1:], cuts.reshape(bins + 1, -1)[1:]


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
