"""The baseline that always predicts the most frequent class of the training rows. Weka calls it ZeroR."""

from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message
from evaldsl.learners.base import Model, Outputs, Trainer
from evaldsl.learners.fold_counts import CountingLearner, CountingTrainer, HeldOut, class_counts, smoothed
from evaldsl.learners.model_summary import LearnedRule, ModelSummary, ParameterTable


class Majority(CountingLearner):
    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        return MajorityTrainer(examples)


class MajorityTrainer(CountingTrainer):
    def fit(self, rows: Ints) -> Model:
        classes = self.examples.classes
        return MajorityModel(classes, class_counts(self.examples.target.values[rows], len(classes)))

    def classify_held_out(self, held: HeldOut) -> Outputs:
        return _outputs(self.counts[:, None] - held.counts(), np.diff(held.starts))


class MajorityModel(Model):
    def __init__(self, classes: tuple[str, ...], counts: Ints) -> None:
        self.classes, self.counts = classes, counts

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        return _outputs(self.counts[:, None], np.array([len(rows)]))

    def model_summary(self) -> ModelSummary:
        label = self.classes[self.counts.argmax()]
        summary = Message(
            "counting.majority", label=label, right=int(self.counts.max()), rows=int(self.counts.sum())
        )
        return ModelSummary(
            summary, size=1, rules=(LearnedRule((), label),), tables=(prior_table(self.counts),)
        )


def prior_table(counts: Ints) -> ParameterTable:
    rows = (
        (Message("counting.training_rows"), tuple(counts.tolist())),
        (Message("counting.prior"), tuple(smoothed(counts).tolist())),
    )
    return ParameterTable(Message("counting.classes"), rows)


def _outputs(counts: Ints, sizes: Ints) -> Outputs:
    """Return outputs in which each column of counts classifies the corresponding number of rows."""
    return Outputs(np.repeat(counts.argmax(axis=0), sizes), np.repeat(smoothed(counts).T, sizes, axis=0))
