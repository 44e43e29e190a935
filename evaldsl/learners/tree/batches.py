"""Batches of nodes with their cases, on which the tree's array operations work."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints, concatenated_ranges

BATCH_SIZE = 1 << 17
"""Arrays of about this length fit the processor's cache, and are long enough to hide Python's overhead."""
SPARSE = 16
"""Keys are sorted rather than looked up in a table that would be this many times as long as they are."""


class Batch(NamedTuple):
    """Some nodes, and the cases at them. A case is a row, or a fraction of one that lacked a tested value."""

    nodes: Ints
    places: Ints
    """For each case, the position of its node in `nodes`."""
    rows: Ints
    weights: Floats

    def at_nodes(self, wanted: Flags) -> "Batch":
        """Return the marked nodes with their cases."""
        if wanted.all():
            return self
        kept = self.with_cases(wanted.take(self.places) if wanted.any() else wanted)
        return Batch(self.nodes[wanted], (wanted.cumsum() - 1).take(kept.places), kept.rows, kept.weights)

    def with_cases(self, wanted: Flags) -> "Batch":
        return self.cases_at(wanted.nonzero()[0])

    def cases_at(self, cases: Ints) -> "Batch":
        return Batch(self.nodes, self.places.take(cases), self.rows.take(cases), self.weights.take(cases))

    def moved_to(self, nodes: Ints, targets: Ints) -> "Batch":
        """Move each node's cases to its target, which is one of these ascending nodes."""
        return Batch(nodes, nodes.searchsorted(targets).take(self.places), self.rows, self.weights)

    def sizes(self) -> Ints:
        return np.bincount(self.places, minlength=len(self.nodes))

    def class_weights(self, labels: Ints, classes: int) -> Floats:
        cells = self.places * classes + labels.take(self.rows)
        return sums_by_key(cells, self.weights, len(self.nodes) * classes).reshape(len(self.nodes), classes)


def rows_at_roots(row_sets: Sequence[Ints]) -> Batch:
    """Return the batch that has each set of rows, whole, at the root of its own tree."""
    roots, rows = np.arange(len(row_sets)), np.concatenate(row_sets, dtype=np.int64)
    return Batch(roots, roots.repeat([len(each) for each in row_sets]), rows, np.ones(len(rows)))


def joined(batches: Sequence[Batch]) -> Batch:
    """Return the cases of batches that have the same nodes."""
    nodes, places, rows, weights = zip(*batches, strict=True)
    return Batch(nodes[0], np.concatenate(places), np.concatenate(rows), np.concatenate(weights))


def parts_of(batch: Batch) -> list[Flags]:
    """Mark runs of nodes with about `BATCH_SIZE` cases each, since missing values multiply the cases."""
    count = -(-len(batch.rows) // BATCH_SIZE)
    if count <= 1:
        return [np.ones(len(batch.nodes), dtype=bool)]
    sizes = batch.sizes()
    part = (sizes.cumsum() - sizes // 2 - 1) * count // len(batch.rows)
    return [part == each for each in sorted(set(part.tolist()))]


def sums_by_key(keys: Ints, weights: Floats, bound: int) -> Floats:
    """Add up the weights of each key below `bound`. This is faster than `bincount`."""
    totals = np.zeros(bound)
    np.add.at(totals, keys, weights)
    return totals


def distinct_keys(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """Return the distinct keys, which are below `bound`, and each key's position in them."""
    if bound > SPARSE * len(keys):
        return np.unique(keys, return_inverse=True)
    occurs = np.zeros(bound, dtype=bool)
    occurs[keys] = True
    present, positions = occurs.nonzero()[0], np.empty(bound, dtype=np.int64)
    positions[present] = np.arange(len(present))
    return present, positions.take(keys)


def matching_positions(owners: Ints, places: Ints, bound: int) -> tuple[Ints, Ints]:
    """Join each of `places` to its occurrences in `owners`, which is ascending. Both are below `bound`.

    Return the number of occurrences of each place, and their positions in `owners`, place after place.
    """
    counts = np.bincount(owners, minlength=bound)
    copies = counts.take(places)
    return copies, concatenated_ranges((counts.cumsum() - counts).take(places), copies)
