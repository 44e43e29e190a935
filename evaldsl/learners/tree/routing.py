"""Sends cases down the tests of many nodes at once, for growth, pruning and prediction."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Ints
from evaldsl.learners.tree.batches import (
    BATCH_SIZE,
    Batch,
    distinct_keys,
    joined,
    matching_positions,
    parts_of,
    sums_by_key,
)
from evaldsl.learners.tree.encoding import UNKNOWN
from evaldsl.learners.tree.nodes import EPSILON, NONE, Nodes
from evaldsl.runtime.cancellation import raise_if_cancelled


class Division(NamedTuple):
    """The branches that a batch's cases take, in the order of the nodes and then of the branches."""

    parents: Ints
    """For each branch, the position of its node in the batch."""
    branches: Ints
    cases: Batch
    """The cases on the branches. Its nodes are the positions of the branches."""
    missing: Batch
    """The divided batch, with only the cases that lack the tested value."""


class Arrival(NamedTuple):
    """Cases on their way down, at the nodes that they have reached."""

    batch: Batch
    """Its node is `NONE` for a branch that no training row took."""
    parents: Ints
    origins: Ints
    """For each node, the position of the node from which its cases set out."""

    def at_nodes(self, wanted: Flags) -> "Arrival":
        return Arrival(self.batch.at_nodes(wanted), self.parents[wanted], self.origins[wanted])


def branches_taken(nodes: Nodes, batch: Batch, codes: Ints) -> Ints:
    """Return the branch of each case, or `UNKNOWN`."""
    starts = nodes.attribute[batch.nodes] * codes.shape[1]
    values = codes.take(starts.take(batch.places) + batch.rows)
    cuts = nodes.cut[batch.nodes].astype(values.dtype).take(batch.places)
    sides = (values != UNKNOWN).astype(values.dtype) + (values > cuts)
    return np.asarray(values + (cuts > 0) * (sides - values))  # This is much faster than `where`.


def divide(nodes: Nodes, batch: Batch, codes: Ints, *, by_cases: bool, by_training: bool) -> Division:
    """Apply each node's test to its cases.

    A case that lacks the value goes down every branch, in proportion to the branch's weight. With `by_cases`
    that weight counts the batch's other cases, as in growth. With `by_training` it counts the training rows
    of the branch's child, as in prediction. Subtree raising may count both.
    """
    raise_if_cancelled()
    taken = branches_taken(nodes, batch, codes)
    is_missing = taken == UNKNOWN
    missing, known = batch.with_cases(is_missing), batch
    if len(missing.rows):
        known, taken = batch.with_cases(~is_missing), taken.compress(~is_missing)
    places, weights = known.places, known.weights if by_cases else np.zeros(len(taken))
    if by_training and len(missing.rows):
        lacking = missing.sizes().nonzero()[0]
        children = nodes.children_of(batch.nodes[lacking])
        places = np.append(places, lacking.repeat(nodes.child_count[batch.nodes[lacking]]))
        taken, weights = np.append(taken, nodes.branch(children)), np.append(weights, nodes.weight[children])
    width = int(taken.max(initial=0)) + 1
    keys, positions = distinct_keys(places * width + taken, len(batch.nodes) * width)
    parents, branches = np.divmod(keys, width)
    cases = Batch(np.arange(len(keys)), positions[: len(known.rows)], known.rows, known.weights)
    if len(missing.rows):
        by_branch = sums_by_key(positions, weights, len(keys))
        totals = sums_by_key(parents, by_branch, len(batch.nodes))[parents]
        sharing = (by_branch > EPSILON * (totals if by_cases else 1)).nonzero()[0]
        shares = by_branch[sharing] / totals[sharing]
        copies, found = matching_positions(parents[sharing], missing.places, len(batch.nodes))
        fractions = missing.weights.repeat(copies) * shares.take(found)
        cases = joined(
            [cases, Batch(cases.nodes, sharing.take(found), missing.rows.repeat(copies), fractions)]
        )
    return Division(parents, branches, cases, missing)


def leaves_reached(
    nodes: Nodes, batch: Batch, codes: Ints, *, by_cases: bool, by_training: bool
) -> Iterator[Arrival]:
    """Send the cases down the subtrees of their nodes as `divide` does, and yield those that reach leaves."""
    pending = [Arrival(batch, batch.nodes, np.arange(len(batch.nodes)))]
    while pending:
        arrival = pending.pop()
        is_leaf = (arrival.batch.nodes == NONE) | (nodes.attribute[arrival.batch.nodes] == NONE)
        if is_leaf.any():
            yield arrival.at_nodes(is_leaf)
        if is_leaf.all():
            continue
        batch, _, origins = arrival.at_nodes(~is_leaf)
        division = divide(nodes, batch, codes, by_cases=by_cases, by_training=by_training)
        parents = batch.nodes[division.parents]
        batch = division.cases._replace(nodes=nodes.child(parents, division.branches))
        arrival = Arrival(batch, parents, origins[division.parents])
        if by_cases:
            pending += [arrival.at_nodes(part) for part in parts_of(batch)]
        else:
            pending += [arrival._replace(batch=part) for part in _parts_by_row(batch)]


def _parts_by_row(batch: Batch) -> list[Batch]:
    """Keep each row's cases together, so that the other rows do not change the order in which they arrive."""
    count = -(-len(batch.rows) // BATCH_SIZE)
    if count <= 1:
        return [batch]
    part = (batch.rows - batch.rows.min()) * count // (np.ptp(batch.rows) + 1)
    return [batch.with_cases(part == each) for each in range(count)]
