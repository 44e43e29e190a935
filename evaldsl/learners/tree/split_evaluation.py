"""Evaluates the splits on all the attributes, in as few array operations as fit the processor's cache."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.learners.tree.batches import BATCH_SIZE, Batch
from evaldsl.learners.tree.cut_search import CutSearch
from evaldsl.learners.tree.encoding import EncodedTable, NominalGroup, NumericGroup
from evaldsl.learners.tree.gain_bounds import may_have_gain
from evaldsl.learners.tree.information_gain import NO_SPLIT, Splits
from evaldsl.learners.tree.nominal_splits import nominal_splits

LIGHT_CASE = 0.5
"""If the average case is lighter than this, bounding the gains first saves more time than it takes."""

Group = TypeVar("Group", NominalGroup, NumericGroup)


def evaluate_splits(table: EncodedTable, batch: Batch, weight: Floats, min_leaf: float) -> Splits:
    """Return the best split on each attribute at the batch's nodes, which have these weights."""
    shape = len(table.codes), len(weight)
    splits = Splits(np.full(shape, NO_SPLIT), *np.zeros((2, *shape)), *np.zeros((2, *shape), dtype=np.int64))
    for nominal in _parts(table.nominal, batch):
        splits.fill(nominal.attributes, nominal_splits(nominal, batch, weight, min_leaf))
    if weight.sum() < LIGHT_CASE * len(batch.rows):
        for numeric in _parts(table.numeric, batch):
            wanted = np.logical_or.reduce(may_have_gain(table, numeric, batch, min_leaf))
            if wanted.any():
                search = CutSearch(table, batch.at_nodes(wanted), weight[wanted], min_leaf)
                splits.fill(np.ix_(numeric.attributes, wanted), search.splits(numeric))
    elif table.numeric:
        search = CutSearch(table, batch, weight, min_leaf)
        for numeric in _parts(table.numeric, batch):
            splits.fill(numeric.attributes, search.splits(numeric))
    return splits


def _parts(groups: Sequence[Group], batch: Batch) -> Iterator[Group]:
    step = max(1, BATCH_SIZE // len(batch.rows))
    for group in groups:
        for start in range(0, len(group.attributes), step):
            yield group.part(slice(start, start + step))
