"""Builds trees a level at a time, and prunes each level once all that lies below it is finished."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from evaldsl.arrays import Flags, Ints
from evaldsl.learners.tree.batches import Batch, joined, parts_of, rows_at_roots
from evaldsl.learners.tree.encoding import UNKNOWN, EncodedTable
from evaldsl.learners.tree.nodes import EPSILON, NONE, Nodes
from evaldsl.learners.tree.pruning import PruningOptions, collapse, expected_errors, prune
from evaldsl.learners.tree.routing import branches_taken, divide
from evaldsl.learners.tree.split_choice import SplitChooser

MANY_FRACTIONS = 1.15
"""If missing values multiply the cases by more than this, they are kept for pruning. That is faster than
collecting them again, and the levels above take only a few times the memory of the last."""


class TreeBuilder:
    """Builds a tree on each training set. They share every array operation, for speed on small tables."""

    def __init__(
        self, table: EncodedTable, training_sets: Sequence[Ints], min_leaf: float, options: PruningOptions
    ) -> None:
        self._table, self._min_leaf, self._options = table, min_leaf, options
        self._chooser = SplitChooser(table, training_sets, min_leaf)
        self._roots = rows_at_roots([rows[table.labels[rows] >= 0] for rows in training_sets])
        self._nodes = Nodes(table.classes)
        self._pending: list[Callable[[], None]] = []
        """A stack of steps, since a tree may be deeper than the recursion limit."""
        self._finished: list[Batch] = []
        """The finished subtrees whose parents are not. They hand their cases back up for pruning, since a
        copy of the cases at every level of a deep tree would fill the memory."""

    def build(self) -> Nodes:
        self._grow(self._add_leaves(self._roots, self._roots.nodes))
        while self._pending:
            self._pending.pop()()
        return self._nodes

    def _add_leaves(self, batch: Batch, trees: Ints) -> Batch:
        nodes = self._nodes
        new = nodes.add_leaves(trees, batch.class_weights(self._table.labels, self._table.classes))
        nodes.estimate[new] = expected_errors(nodes.weight[new], nodes.errors[new], self._options)
        return batch._replace(nodes=new)

    def _grow(self, leaves: Batch) -> None:
        """Split those of these leaves that are worth it."""
        nodes = self._nodes
        is_large = nodes.weight[leaves.nodes] > 2 * self._min_leaf - EPSILON
        may_split = is_large & (nodes.errors[leaves.nodes] >= EPSILON)
        leaves = self._set_aside(leaves, ~may_split)
        if len(leaves.nodes):
            self._chooser.set_tests(nodes, leaves)
            self._add_children(leaves, grows=True)

    def _add_children(self, batch: Batch, grows: bool) -> None:
        """Give new children to the nodes that have a test.

        The children grow, or else take over the tests of the former children, as a raised subtree needs.
        """
        nodes = self._nodes
        batch = self._set_aside(batch, nodes.attribute[batch.nodes] == NONE)
        if not len(batch.nodes):
            return
        division = divide(nodes, batch, self._table.codes, by_cases=True, by_training=False)
        parents = batch.nodes[division.parents]
        former = np.full(len(parents), NONE) if grows else nodes.child(parents, division.branches)
        children = self._add_leaves(division.cases, nodes.tree[parents])
        nodes.copy_tests(former[former != NONE], children.nodes[former != NONE])
        nodes.link(batch.nodes, np.bincount(division.parents), children.nodes, division.branches)
        nodes.saw_missing[batch.nodes] = division.missing.sizes() > 0
        kept = batch if len(children.rows) > MANY_FRACTIONS * len(batch.rows) else None
        self._pending.append(partial(self._finish, division.missing, kept, len(self._finished), grows))
        step = self._grow if grows else partial(self._add_children, grows=False)
        self._pending += [partial(step, children.at_nodes(part)) for part in parts_of(children)]

    def _finish(self, missing: Batch, kept: Batch | None, first_finished: int, was_grown: bool) -> None:
        """Prune the nodes of `missing`, which holds only their cases that lack the tested value.

        `kept` has all their cases, unless those are to be collected from the finished children.
        """
        nodes = self._nodes
        if not self._options.prunes:
            collapse(nodes, missing.nodes)
            return
        below = self._finished[first_finished:]
        del self._finished[first_finished:]
        batch = kept or self._collected(below, missing)
        if was_grown:
            collapse(nodes, missing.nodes)
        raised = self._set_aside(batch, ~prune(nodes, batch, self._table, self._options))
        if len(raised.nodes):
            # In the order of the rows, sums of weights do not depend on the other nodes of the batch.
            self._add_children(raised.cases_at(raised.rows.argsort()), grows=False)

    def _collected(self, children: Sequence[Batch], missing: Batch) -> Batch:
        """Return the cases at the nodes of `missing`, in which they take the place of their fractions."""
        nodes = self._nodes
        batch = joined([each.moved_to(missing.nodes, nodes.parent[each.nodes]) for each in children])
        if not len(missing.rows):
            return batch
        return joined([batch.with_cases(branches_taken(nodes, batch, self._table.codes) != UNKNOWN), missing])

    def _set_aside(self, batch: Batch, is_finished: Flags) -> Batch:
        """Record the finished nodes, and return the others."""
        if self._options.prunes and is_finished.any():
            self._finished.append(batch.at_nodes(is_finished))
        return batch.at_nodes(~is_finished)
