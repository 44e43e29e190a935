"""Evaluates the splits with a branch for each value, for many nodes and attributes at once."""

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.learners.tree.batches import SPARSE, Batch, distinct_keys, sums_by_key
from evaldsl.learners.tree.encoding import UNKNOWN, NominalGroup
from evaldsl.learners.tree.information_gain import NO_SPLIT, Splits, entropy_terms
from evaldsl.learners.tree.nodes import EPSILON


def nominal_splits(group: NominalGroup, batch: Batch, weight: Floats, min_leaf: float) -> Splits:
    """Evaluate the splits of nodes with these weights, visiting only the cells that hold cases."""
    shape = len(group.attributes), len(weight)
    count, values, classes = shape[0] * shape[1], group.values, group.classes
    # A cell's number is made of those of a split, a value and a class.
    keys = group.cells.take(batch.rows, axis=1) + batch.places * (values * classes)
    keys[1:] += np.arange(1, shape[0])[:, None] * (shape[1] * values * classes)
    cells, by_cell = _totals(keys.ravel(), batch.weights_for(shape[0]), count * values * classes)
    branches = cells // classes
    splits, labels = branches // values, cells - branches * classes
    by_cell *= branches != splits * values + UNKNOWN
    branches, by_branch = _totals(branches, by_cell, count * values)
    labels, by_label = _totals(splits * classes + labels, by_cell, count * classes)

    def by_split(splits: Ints, parts: Floats) -> Floats:
        return sums_by_key(splits, parts, count).reshape(shape)

    branches //= values
    known, branch_terms = by_split(branches, by_branch), by_split(branches, entropy_terms(by_branch))
    before = entropy_terms(known) - by_split(labels // classes, entropy_terms(by_label))
    gains = (before - branch_terms + by_split(splits, entropy_terms(by_cell))) / weight
    gains[np.abs(known * gains) < EPSILON] = 0.0
    gains[by_split(branches, (by_branch > min_leaf - EPSILON).astype(float)) < 2] = NO_SPLIT
    no_cuts = np.zeros(shape, dtype=np.int64)
    return Splits(gains, branch_terms, known, no_cuts, no_cuts)


def _totals(keys: Ints, weights: Floats, bound: int) -> tuple[Ints, Floats]:
    """Return the distinct keys and the weight of each, without sorting if their `bound` is small."""
    if bound > SPARSE * len(keys):
        present, positions = distinct_keys(keys, bound)
        return present, sums_by_key(positions, weights, len(present))
    totals = sums_by_key(keys, weights, bound)
    present = (totals > 0).nonzero()[0]
    return present, totals.take(present)
