"""Converts a fitted tree to a `ModelSummary`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.diagnostics import Message
from evaldsl.learners.model_summary import AttributeTest, ModelSummary, TreeNode
from evaldsl.learners.tree.nodes import EPSILON, NONE, ROOT, Nodes


class Attribute(NamedTuple):
    name: str
    labels: tuple[str, ...] | None
    distinct: "Floats | None"
    """The sorted distinct values of a numeric attribute, by which a cut's rank becomes a threshold."""

    def tests(self, cut: int) -> list[AttributeTest]:
        """Return the test of each branch."""
        if self.distinct is None:
            return [AttributeTest(self.name, "=", label) for label in self.labels or ()]
        threshold = float(self.distinct[cut - 1])
        return [AttributeTest(self.name, "≤", threshold), AttributeTest(self.name, ">", threshold)]


def summarize(nodes: Nodes, attributes: Sequence[Attribute], classes: Sequence[str]) -> ModelSummary:
    reached = [ROOT]
    for at in reached:
        reached.extend(_children(nodes, at))
    branch_of, heaviest = (
        nodes.branch(np.arange(nodes.size)),
        nodes.class_weights[: nodes.size].argmax(axis=1),
    )
    converted: dict[int, TreeNode] = {}
    tests: dict[tuple[int, int], list[AttributeTest]] = {}
    size = leaves = 1
    for at in reversed(reached):
        label = classes[heaviest[at]]
        branches: tuple[tuple[AttributeTest, TreeNode], ...] = ()
        if nodes.attribute[at] != NONE:
            split = int(nodes.attribute[at]), int(nodes.cut[at])
            if split not in tests:
                tests[split] = attributes[split[0]].tests(split[1])
            below = [TreeNode(label, 0.0, 0.0)] * len(tests[split])
            for child in _children(nodes, at):
                if nodes.weight[child] > EPSILON or nodes.attribute[child] != NONE:
                    below[branch_of[child] - 1] = converted[child]
            branches = tuple(zip(tests[split], below, strict=True))
            size += len(branches)
            leaves += len(branches) - 1
        converted[at] = TreeNode(label, float(nodes.weight[at]), float(nodes.errors[at]), branches)
    return ModelSummary(Message("tree.summary", count=leaves, size=size), size, leaves, tree=converted[ROOT])


def _children(nodes: Nodes, at: int) -> range:
    if nodes.attribute[at] == NONE:
        return range(0)
    return range(nodes.first_child[at], nodes.first_child[at] + nodes.child_count[at])
