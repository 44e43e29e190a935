"""C4.5's collapsing, error-based pruning and subtree raising."""

from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.learners.tree.batches import Batch
from evaldsl.learners.tree.encoding import UNKNOWN, EncodedTable
from evaldsl.learners.tree.nodes import EPSILON, NONE, Nodes, weight_and_errors
from evaldsl.learners.tree.routing import branches_taken, leaves_reached

COLLAPSE_MARGIN = 1e-3
"""A subtree that saves no more training errors than this is collapsed."""
SIMPLICITY_BONUS = 0.1
"""A simpler tree is preferred unless it adds more than this many expected errors."""


class PruningOptions(NamedTuple):
    prunes: bool
    confidence: float
    z: float
    """The standard normal quantile whose upper tail is `confidence`."""


def collapse(nodes: Nodes, parents: Ints) -> None:
    """Make a leaf of each of these nodes whose subtree, as it was grown, saves no training errors."""
    children, starts = _children(nodes, parents)
    nodes.grown_errors[parents] = errors = np.add.reduceat(nodes.grown_errors[children], starts)
    nodes.attribute[parents[errors >= nodes.errors[parents] - COLLAPSE_MARGIN]] = NONE


def prune(nodes: Nodes, batch: Batch, table: EncodedTable, options: PruningOptions) -> Flags:
    """Keep each node, make it a leaf, or give it the test and the children of its heaviest child.

    Return which nodes had a child raised. Their subtrees must be rebuilt from their cases and pruned again.
    """
    parents = batch.nodes
    children, starts = _children(nodes, parents)
    weights = nodes.weight[children]
    is_heaviest = weights > np.maximum.reduceat(weights, starts).repeat(nodes.child_count[parents]) - EPSILON
    heaviest = np.maximum.reduceat(children * is_heaviest, starts)
    as_leaf, as_tree = nodes.estimate[parents], np.add.reduceat(nodes.estimate[children], starts)
    is_inner = nodes.attribute[parents] != NONE
    can_raise = is_inner & (nodes.attribute[heaviest] != NONE)
    as_raised = as_leaf.copy()
    if can_raise.any():
        as_raised[can_raise] = _errors_if_raised(
            nodes, batch.at_nodes(can_raise), heaviest[can_raise], table, options
        )
    is_inner &= ~(_no_worse(as_leaf, as_tree) & _no_worse(as_leaf, as_raised))
    raised: Flags = is_inner & _no_worse(as_raised, as_tree)
    kept = is_inner & ~raised
    saw_missing = nodes.saw_missing[parents] | np.logical_or.reduceat(nodes.saw_missing[children], starts)
    nodes.saw_missing[parents], nodes.estimate[parents[kept]] = kept & saw_missing, as_tree[kept]
    nodes.attribute[parents[~is_inner]] = NONE
    nodes.copy_tests(heaviest[raised], parents[raised])
    return raised


def _children(nodes: Nodes, parents: Ints) -> tuple[Ints, Ints]:
    """Return the children of these nodes, and the position at which those of each node start."""
    counts = nodes.child_count[parents]
    return nodes.children_of(parents), counts.cumsum() - counts


def _no_worse(simpler: Floats, other: Floats) -> Flags:
    return simpler - (other + SIMPLICITY_BONUS) < EPSILON


def _errors_if_raised(
    nodes: Nodes, batch: Batch, children: Ints, table: EncodedTable, options: PruningOptions
) -> Floats:
    """Return the expected errors of each child's subtree if all of its parent's cases went through it.

    Unless the subtree met missing values, its own cases would reach the same leaves, so only the others are
    sent down.
    """
    errors, settled = np.zeros(len(children)), ~nodes.saw_missing[children]
    if settled.any():
        others = _other_cases(nodes, batch.at_nodes(settled), children[settled], table)
        added = _added_errors(nodes, others, table, options, with_training=True)
        errors[settled] = nodes.estimate[others.nodes] + added
    if not settled.all():
        everything = batch._replace(nodes=children).at_nodes(~settled)
        errors[~settled] = _added_errors(nodes, everything, table, options, with_training=False)
    return errors


def _other_cases(nodes: Nodes, batch: Batch, children: Ints, table: EncodedTable) -> Batch:
    """Return a batch with each node's child, and the node's cases that the child did not get."""
    taken = branches_taken(nodes, batch, table.codes)
    is_missing = taken == UNKNOWN
    if is_missing.any():
        shares = nodes.weight[children] / nodes.weight[batch.nodes]
        batch = batch._replace(weights=batch.weights * (1 - is_missing * shares.take(batch.places)))
    return batch._replace(nodes=children).with_cases(taken != nodes.branch(children).take(batch.places))


def _added_errors(
    nodes: Nodes, batch: Batch, table: EncodedTable, options: PruningOptions, with_training: bool
) -> Floats:
    """Return the expected errors that the cases add to each subtree, with its training rows or without."""
    errors = np.zeros(len(batch.nodes))
    arrivals = leaves_reached(nodes, batch, table.codes, by_cases=True, by_training=with_training)
    for leaves, _, origins in arrivals:
        class_weights, before = leaves.class_weights(table.labels, table.classes), np.zeros(len(origins))
        if with_training:
            trained = leaves.nodes != NONE
            class_weights += nodes.class_weights[leaves.nodes] * trained[:, None]
            before = nodes.estimate[leaves.nodes] * trained
        after = expected_errors(*weight_and_errors(class_weights), options)
        errors += np.bincount(origins, after - before, len(errors))
    return errors


def expected_errors(weight: Floats, errors: Floats, options: PruningOptions) -> Floats:
    """Return the upper confidence limit of the number of errors at each leaf (Quinlan, 1993)."""
    if options.confidence > 0.5:  # That would be a lower limit, and Weka then takes the errors as they are.
        return errors
    has_rows, weight = weight >= EPSILON, np.maximum(weight, EPSILON)
    limit = _normal_limit(weight, np.maximum(errors, 1), options.z)
    if_no_errors = weight * (1 - options.confidence ** (1 / weight))
    return np.where(errors >= 1, limit, if_no_errors + errors * (limit - if_no_errors)) * has_rows


def _normal_limit(weight: Floats, errors: Floats, z: float) -> Floats:
    rate = np.minimum((errors + 0.5) / weight, 1)
    spread = np.sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
    limit = weight * (rate + z * z / (2 * weight) + z * spread) / (1 + z * z / weight)
    return np.where(rate < 1, limit, np.maximum(weight, errors))
