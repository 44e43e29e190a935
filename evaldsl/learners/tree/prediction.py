"""Computes class probabilities from fitted trees."""

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.learners.tree.batches import Batch, matching_positions
from evaldsl.learners.tree.nodes import EPSILON, NONE, Nodes
from evaldsl.learners.tree.routing import leaves_reached


def predict(nodes: Nodes, batch: Batch, codes: Ints) -> Floats:
    """Add up the leaves' probabilities for each column of `codes`. An empty leaf answers as its parent."""
    classes = nodes.class_weights.shape[1]
    probabilities = np.zeros((codes.shape[1], classes))
    for leaves, parents, _ in leaves_reached(nodes, batch, codes, by_cases=False, by_training=True):
        has_rows = (leaves.nodes != NONE) & (nodes.weight[leaves.nodes] > EPSILON)
        sources = np.where(has_rows, leaves.nodes, parents)
        # A tree that saw no class favours none.
        weights = nodes.class_weights[sources] + (nodes.weight[sources, None] == 0)
        owners, labels = weights.nonzero()
        shares = weights[owners, labels] / weights.sum(axis=1)[owners]
        copies, found = matching_positions(owners, leaves.places, len(sources))
        cells = leaves.rows.repeat(copies) * classes + labels.take(found)
        np.add.at(probabilities.ravel(), cells, leaves.weights.repeat(copies) * shares.take(found))
    return probabilities
