"""The nested subsets of the training rows on which a learning curve is fitted."""

import numpy as np

from evaldsl.arrays import Ints, concatenated_ranges
from evaldsl.data.table import Examples


def learning_curve_order(examples: Examples, seed: int) -> Ints:
    """Return the labelled rows in the order in which they join the subsets.

    Groups join whole. Single rows join in the proportions of their classes.
    """
    random = np.random.RandomState(seed % 2**32)
    if examples.groups is not None:
        keys = random.random_sample(int(examples.groups.max()) + 1)[examples.groups]
    else:
        classes = examples.target.values + 1
        counts = np.bincount(classes)
        by_class = np.lexsort((random.random_sample(len(classes)), classes))
        rank_in_class = np.empty(len(classes))
        rank_in_class[by_class] = concatenated_ranges(0, counts)
        keys = rank_in_class / counts[classes]
    order = keys.argsort(kind="stable")
    return order[examples.target.values[order] >= 0]


def training_subset(rows: Ints, order: Ints, portion: float) -> Ints:
    """Return the portion of these training rows that comes first in `order`, in ascending order."""
    copies = np.bincount(rows, minlength=order.max(initial=0) + 1)
    in_order = np.repeat(order, copies[order])
    return np.sort(in_order[: int(portion_size(np.array(len(in_order)), portion))])


def portion_size(rows: Ints, portion: float) -> Ints:
    sizes: Ints = np.ceil(rows * portion - 1e-9).astype(np.int64)
    return sizes
