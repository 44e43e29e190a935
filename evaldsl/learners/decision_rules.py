"""Wraps a learner so that its scores become classes by a threshold, or by least expected cost."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message, user_error
from evaldsl.learners.base import Learner, Model, Outputs, Trainer
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.splits.folds import Folds


def positive_scores(probabilities: "Floats | None", scores: "Floats | None", positive: int) -> Floats:
    """Return what a threshold applies to: the positive class's probability or, without one, its score."""
    if (table := scores if probabilities is None else probabilities) is None:
        raise user_error(Message("thresholds.no_scores"), Message("engine.remove", option="threshold"))
    return table[:, positive]


def classes_at(scores: Floats, threshold: float, positive: int) -> Ints:
    return np.where(scores >= threshold, positive, 1 - positive)


class DecisionRule(Learner):
    """Replaces the classes that another learner predicts. It learns nothing of its own."""

    def __init__(self, learner: Learner) -> None:
        self.learner, self.refits_per_row, self.library = learner, learner.refits_per_row, learner.library

    @abstractmethod
    def classes(self, outputs: Outputs) -> Ints: ...

    def decide(self, outputs: Outputs) -> Outputs:
        return outputs._replace(predicted=self.classes(outputs))

    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        return _DecidingTrainer(self.learner.trainer(examples, fits), self)

    def folds_at_once(self, examples: Examples) -> int:
        return self.learner.folds_at_once(examples)


class CostSensitive(DecisionRule):
    """Predicts the class of least expected cost. `costs` has a row for each actual class."""

    def __init__(self, learner: Learner, costs: Floats, positive: int | None) -> None:
        super().__init__(learner)
        self.costs, self.implied_threshold = costs, None
        if positive is not None:
            regrets = costs - costs.diagonal()[:, None]
            alarm, miss = float(regrets[1 - positive, positive]), float(regrets[positive, 1 - positive])
            self.implied_threshold = alarm / (alarm + miss) if min(alarm, miss) > 0 else None

    def classes(self, outputs: Outputs) -> Ints:
        if outputs.probabilities is None:
            raise user_error(Message("rules.no_probabilities"), Message("rules.drop_decide"))
        return np.asarray((outputs.probabilities[:, : len(self.costs)] @ self.costs).argmin(axis=1))


class Thresholded(DecisionRule):
    """Predicts the positive class, of two, from a fixed score up."""

    threshold: float

    def __init__(self, learner: Learner, threshold: float, positive: int) -> None:
        super().__init__(learner)
        self.threshold, self.positive = threshold, positive

    def classes(self, outputs: Outputs) -> Ints:
        if outputs.probabilities is not None and not 0 <= self.threshold <= 1:
            cause = Message("thresholds.not_a_probability", threshold=self.threshold)
            raise user_error(cause, Message("thresholds.example"))
        scores = positive_scores(outputs.probabilities, outputs.scores, self.positive)
        return classes_at(scores, self.threshold, self.positive)


class _DecidingTrainer(Trainer):
    def __init__(self, trainer: Trainer, rule: DecisionRule) -> None:
        super().__init__(trainer.examples)
        self.trainer, self.rule = trainer, rule

    def fit(self, rows: Ints) -> Model:
        return DecidingModel(self.trainer.fit(rows), self.rule)

    def cross_predict(self, folds: Folds, which: range) -> Outputs:
        return self.rule.decide(self.trainer.cross_predict(folds, which))


class DecidingModel(Model):
    def __init__(self, model: Model, rule: DecisionRule) -> None:
        self.model, self.rule = model, rule

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        return self.rule.decide(self.model.classify(features, rows))

    def unwrapped(self, features: Sequence[Column]) -> tuple[Model, Sequence[Column]]:
        return self.model.unwrapped(features)

    def model_summary(self) -> ModelSummary:
        model_summary = self.model.model_summary()
        if self.rule.threshold is None:
            return model_summary
        stated = Message("thresholds.described", summary=model_summary.summary, threshold=self.rule.threshold)
        return model_summary._replace(summary=stated)
