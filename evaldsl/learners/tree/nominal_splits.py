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
    cells, by_cell = _cell_weights(group, batch)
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


def _cell_weights(group: NominalGroup, batch: Batch) -> tuple[Ints, Floats]:
    """Return the cells that hold cases, and their weights.

    A cell's number is made of those of an attribute, a node, a value and a class.
    """
    size = len(batch.nodes) * group.values * group.classes
    starts = batch.places * (group.values * group.classes)
    if size > SPARSE * len(starts):
        keys = group.cells.take(batch.rows, axis=1) + starts + np.arange(len(group.cells))[:, None] * size
        return _totals(keys.ravel(), np.tile(batch.weights, len(keys)), len(keys) * size)
    totals = np.zeros((len(group.cells), size))
    for own, cells in zip(totals, group.cells, strict=True):
        np.add.at(own, starts + cells.take(batch.rows), batch.weights)
    return _occupied(totals.ravel())


def _totals(keys: Ints, weights: Floats, bound: int) -> tuple[Ints, Floats]:
    """Return the distinct keys and the weight of each, without sorting if their `bound` is small."""
    if bound > SPARSE * len(keys):
        present, positions = distinct_keys(keys, bound)
        return present, sums_by_key(positions, weights, len(present))
    return _occupied(sums_by_key(keys, weights, bound))


def _occupied(totals: Floats) -> tuple[Ints, Floats]:
    present = (totals > 0).nonzero()[0]
    return present, totals.take(present)
