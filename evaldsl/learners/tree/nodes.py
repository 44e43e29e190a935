"""The nodes of trees, held as an array for each of their properties."""

import numpy as np

from evaldsl.arrays import Floats, Ints, concatenated_ranges

EPSILON = 1e-6
"""Weights and gains that differ by less than this are equal."""

ROOT = 0
NONE = -1
BRANCH_BITS = 32


class Nodes:
    """The nodes of one or more trees, whose roots come first. Pruned nodes stay, but cannot be reached.

    A node's children are consecutive and in the order of their branches. A branch that no row took has none.
    """

    def __init__(self, classes: int) -> None:
        self.size = 0
        self.tree = np.empty(0, dtype=np.int64)
        """The tree that the node belongs to."""
        self.attribute = np.empty(0, dtype=np.int64)
        """The attribute that the node tests, or `NONE` for a leaf."""
        self.cut = np.empty(0, dtype=np.int64)
        """A numeric test sends the ranks up to its cut down branch 1. A nominal one has the cut 0."""
        self.parent = np.empty(0, dtype=np.int64)
        self.first_child = np.empty(0, dtype=np.int64)
        self.child_count = np.empty(0, dtype=np.int64)
        self.address = np.empty(0, dtype=np.int64)
        """The parent's `first_child` and the node's branch, packed into one ascending number for `child`."""
        self.class_weights = np.empty((0, classes))
        self.weight = np.empty(0)
        self.errors = np.empty(0)
        """The training errors that the node makes as a leaf."""
        self.grown_errors = np.empty(0)
        """The training errors of the leaves below, before pruning."""
        self.estimate = np.empty(0)
        """The expected errors of the leaves below."""
        self.saw_missing = np.empty(0, dtype=bool)
        """Whether a test here or below met a missing value."""

    def add_leaves(self, trees: Ints, class_weights: Floats) -> Ints:
        """Append a leaf for each row of class weights, and return their numbers."""
        new = slice(self.size, self.size + len(trees))
        if new.stop > len(self.tree):
            self._reserve(2 * new.stop)
        self.size = new.stop
        self.tree[new], self.attribute[new], self.class_weights[new] = trees, NONE, class_weights
        self.weight[new], self.errors[new] = weight_and_errors(class_weights)
        self.grown_errors[new] = self.errors[new]
        return np.arange(new.start, new.stop)

    def link(self, parents: Ints, counts: Ints, children: Ints, branches: Ints) -> None:
        """Give each parent its count of the new children, which hang from these branches."""
        firsts = children[counts.cumsum() - counts]
        self.first_child[parents], self.child_count[parents] = firsts, counts
        self.parent[children] = parents.repeat(counts)
        self.address[children] = firsts.repeat(counts) << BRANCH_BITS | branches

    def copy_tests(self, sources: Ints, targets: Ints) -> None:
        """Give each target the test and the children of its source."""
        for values in (self.attribute, self.cut, self.first_child, self.child_count):
            values[targets] = values[sources]

    def child(self, parents: Ints, branches: Ints) -> Ints:
        """Return the child on each parent's branch, or `NONE`."""
        wanted = self.first_child[parents] << BRANCH_BITS | branches
        found = self.address[: self.size - 1].searchsorted(wanted)
        return np.where(self.address[found] == wanted, found, NONE)

    def children_of(self, parents: Ints) -> Ints:
        return concatenated_ranges(self.first_child[parents], self.child_count[parents])

    def branch(self, children: Ints) -> Ints:
        return self.address[children] & ((1 << BRANCH_BITS) - 1)

    def _reserve(self, capacity: int) -> None:
        for name, values in vars(self).items():
            if isinstance(values, np.ndarray):
                larger = np.zeros((capacity, *values.shape[1:]), dtype=values.dtype)
                larger[: self.size] = values[: self.size]
                setattr(self, name, larger)


def weight_and_errors(class_weights: Floats) -> tuple[Floats, Floats]:
    """Return the total of each row of class weights, and the part outside its heaviest class."""
    starts = np.arange(0, class_weights.size, max(class_weights.shape[1], 1))
    weight = np.add.reduceat(class_weights.ravel(), starts)
    return weight, weight - np.maximum.reduceat(class_weights.ravel(), starts)
