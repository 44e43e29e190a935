"""Evaluates the splits on all the attributes, in as few array operations as fit the processor's cache."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.learners.tree.batches import BATCH_SIZE, Batch, matching_positions, parts_of
from evaldsl.learners.tree.cut_search import CutSearch
from evaldsl.learners.tree.encoding import EncodedTable, NominalGroup, NumericGroup
from evaldsl.learners.tree.gain_bounds import may_have_gain
from evaldsl.learners.tree.information_gain import NO_SPLIT, Splits
from evaldsl.learners.tree.nominal_splits import nominal_splits

COUNTED_BATCHES = 16
"""Counting takes more attributes at once than sorting: this many times as many, divided by the classes."""
LIGHT_CASE = 0.5
"""If the average case is lighter than this, bounding the gains first saves more time than it takes."""

Group = TypeVar("Group", NominalGroup, NumericGroup)


def evaluate_splits(table: EncodedTable, batch: Batch, weight: Floats, min_leaf: float) -> Splits:
    """Return the best split on each attribute at the batch's nodes, which have these weights."""
    shape = len(table.codes), len(weight)
    splits = Splits(np.full(shape, NO_SPLIT), *np.zeros((2, *shape)), *np.zeros((2, *shape), dtype=np.int64))
    counted = BATCH_SIZE * max(1, COUNTED_BATCHES // table.classes)
    for nominal in _parts(table.nominal, batch, counted):
        splits.fill(nominal.attributes, nominal_splits(nominal, batch, weight, min_leaf))
    if weight.sum() < LIGHT_CASE * len(batch.rows):
        for numeric in _parts(table.numeric, batch, counted):
            _search_promising(table, numeric, batch, weight, min_leaf, splits)
    elif table.numeric:
        search = CutSearch(table, batch, weight, min_leaf)
        for numeric in _parts(table.numeric, batch, BATCH_SIZE):
            splits.fill(numeric.attributes, search.splits(numeric))
    return splits


def _search_promising(
    table: EncodedTable, group: NumericGroup, batch: Batch, weight: Floats, min_leaf: float, splits: Splits
) -> None:
    """Fill in the splits that the bounds do not rule out, by searching a copy of the node for each."""
    places, members = may_have_gain(table, group, batch, min_leaf).T.nonzero()
    for copies in _copies(batch, places):
        at, attributes = places[copies.nodes], group.attributes[members[copies.nodes]]
        found = CutSearch(table, copies, weight[at], min_leaf).splits_on_own(group, attributes)
        splits.fill((attributes[None], at), found)


def _copies(batch: Batch, places: Ints) -> list[Batch]:
    """Copy the nodes at these ascending places with their cases, and number the copies from 0."""
    if not len(places):
        return []
    batch = batch.with_cases((np.bincount(places, minlength=len(batch.nodes)) > 0).take(batch.places))
    counts, found = matching_positions(places, batch.places, len(batch.nodes))
    copies = Batch(np.arange(len(places)), found, batch.rows.repeat(counts), batch.weights.repeat(counts))
    return [copies.at_nodes(part) for part in parts_of(copies)]


def _parts(groups: Sequence[Group], batch: Batch, cells: int) -> Iterator[Group]:
    """Divide the groups so that each part has at most this many values of the batch's cases."""
    step = max(1, cells // max(1, len(batch.rows)))
    for group in groups:
        for start in range(0, len(group.attributes), step):
            yield group.part(slice(start, start + step))
