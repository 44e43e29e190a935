"""The learner, trainer and model of the C4.5 decision tree."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.table import Column, Examples
from evaldsl.learners.base import Learner, Model, Outputs, Trainer
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.learners.tree.batches import BATCH_SIZE, rows_at_roots
from evaldsl.learners.tree.encoding import encode_column, encode_table
from evaldsl.learners.tree.growth import TreeBuilder
from evaldsl.learners.tree.information_gain import NO_SPLIT
from evaldsl.learners.tree.nodes import NONE, Nodes
from evaldsl.learners.tree.prediction import predict
from evaldsl.learners.tree.pruning import PruningOptions
from evaldsl.learners.tree.split_choice import SplitChooser
from evaldsl.learners.tree.split_evaluation import evaluate_splits
from evaldsl.learners.tree.summary import Attribute, summarize
from evaldsl.splits.folds import Folds

USUAL_WIDTH = 32
"""A table with more attributes and classes than this has fewer trees built at once, to bound the memory."""


class RootCandidate(NamedTuple):
    gain: float
    ratio: float
    cut: float | None


class FirstSplit(NamedTuple):
    """How the root was chosen. An attribute on which no split is allowed has no candidate."""

    candidates: list[RootCandidate | None]
    average_gain: float | None
    chosen: int | None


class DecisionTree(Learner):
    """Learns a C4.5 tree. The confidence factor lies between 0 and 1, and `min_leaf` is at least 1."""

    def __init__(self, pruned: bool = True, confidence_factor: float = 0.25, min_leaf: int = 2) -> None:
        confidence, self.min_leaf = float(confidence_factor), float(min_leaf)
        self.options = PruningOptions(bool(pruned), confidence, -NormalDist().inv_cdf(confidence))

    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        return TreeTrainer(examples, self.min_leaf, self.options)

    def folds_at_once(self, examples: Examples) -> int:
        return _trees_at_once(examples)


class TreeTrainer(Trainer):
    """Encodes the table once for all the trees that are fitted on it."""

    def __init__(self, examples: Examples, min_leaf: float, options: PruningOptions) -> None:
        super().__init__(examples)
        self._table, self._min_leaf, self._options = encode_table(examples), min_leaf, options
        self._attributes = [
            Attribute(
                column.name, column.labels, self._table.distinct_values(at) if column.is_numeric else None
            )
            for at, column in enumerate(examples.features)
        ]

    def fit(self, rows: Ints) -> Model:
        nodes = TreeBuilder(self._table, [rows], self._min_leaf, self._options).build()
        return TreeModel(nodes, self._attributes, self.examples.classes, self._min_leaf, self._options)

    def cross_predict(self, folds: Folds, which: range) -> Outputs:
        together, parts = _trees_at_once(self.examples), []
        for first in range(0, len(which), together):
            some = which[first : first + together]
            training_sets = [folds.train(fold) for fold in some]
            nodes = TreeBuilder(self._table, training_sets, self._min_leaf, self._options).build()
            tested = rows_at_roots([folds.test(fold) for fold in some])
            codes = self._table.codes.take(tested.rows, axis=1)
            parts.append(predict(nodes, tested._replace(rows=np.arange(len(tested.rows))), codes))
        return Outputs.most_probable(np.concatenate(parts))

    def first_split(self) -> FirstSplit:
        """Evaluate the splits of all the rows, as growing a tree does."""
        table = self._table
        root = rows_at_roots([np.flatnonzero(table.labels >= 0)])
        if not len(root.rows):
            return FirstSplit([None] * len(self._attributes), None, None)
        chooser = SplitChooser(table, [np.arange(len(table.labels))], self._min_leaf)
        weight = root.weights.sum(keepdims=True)
        splits = evaluate_splits(table, root, weight, self._min_leaf)
        ratios = splits.ratios(weight)
        allowed = np.flatnonzero(splits.gains != NO_SPLIT)
        at_root = np.zeros_like(allowed)
        candidates: list[RootCandidate | None] = [None] * len(self._attributes)
        for at, cut in zip(allowed.tolist(), chooser.cuts(splits, allowed, at_root, at_root), strict=True):
            threshold = float(table.distinct_values(at)[cut - 1]) if cut else None
            candidates[at] = RootCandidate(splits.gains[at].item(), ratios[at].item(), threshold)
        average = chooser.average_gains(splits, root.nodes).item()
        chosen = chooser.best_attributes(splits, weight, root.nodes).item()
        return FirstSplit(
            candidates, None if np.isnan(average) else average, None if chosen == NONE else chosen
        )


class TreeModel(Model):
    def __init__(
        self,
        nodes: Nodes,
        attributes: Sequence[Attribute],
        classes: Sequence[str],
        min_leaf: float,
        options: PruningOptions,
    ) -> None:
        self._nodes, self._attributes, self._classes = nodes, attributes, classes
        self._min_leaf, self._options = min_leaf, options

    def first_split(self, examples: Examples) -> FirstSplit:
        """Return how the root was chosen, given the examples that the tree was fitted on."""
        return TreeTrainer(examples, self._min_leaf, self._options).first_split()

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        codes = np.zeros((len(features), len(rows)), dtype=np.int32)
        for tested in set(self._nodes.attribute[: self._nodes.size].tolist()) - {NONE}:
            codes[tested] = encode_column(features[tested], rows, self._attributes[tested].distinct)
        return Outputs.most_probable(predict(self._nodes, rows_at_roots([np.arange(len(rows))]), codes))

    def model_summary(self) -> ModelSummary:
        return summarize(self._nodes, self._attributes, self._classes)


def _trees_at_once(examples: Examples) -> int:
    width = max(USUAL_WIDTH, len(examples.features) + len(examples.classes))
    return max(1, BATCH_SIZE * USUAL_WIDTH // (width * max(1, len(examples.target.values))))
