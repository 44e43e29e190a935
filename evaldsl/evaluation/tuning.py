"""Nested cross-validation: the options of `best`, and a threshold, are chosen inside each training set."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import EvaldslError, Message, user_error
from evaldsl.evaluation.predictions import PredictionAssembler, Predictions
from evaldsl.learners.base import Learner, Model, Outputs, Trainer
from evaldsl.learners.decision_rules import DecidingModel, Thresholded, classes_at, positive_scores
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.splits.folds import Folds
from evaldsl.splits.strategies.kfold import kfold
from evaldsl.splits.strategies.rolling import Rolling
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.threshold_choice import ThresholdChoice, ThresholdGoal, choose_threshold

INNER_FOLDS = 5


class Criterion(NamedTuple):
    """The measure by which a choice is made, with the positive class and the costs that it needs."""

    measure: str = "error"
    positive: int | None = None
    costs: "Floats | None" = None
    follows_time: bool = False
    """Whether the inner folds must train on earlier rows and test on later ones."""


class TunedLearner(Learner):
    """Fits the candidate that is best in the inner folds, or the first of them on a tie.

    `settings` holds the tuned options of each candidate. With a `goal`, each candidate's inner predictions
    also give its threshold, and it is judged at that threshold.
    """

    def __init__(
        self,
        candidates: Sequence[Learner],
        settings: Sequence[Mapping[str, Any]],
        seed: int,
        criterion: Criterion,
        goal: ThresholdGoal | None = None,
    ) -> None:
        self.candidates, self.settings, self.seed, self.criterion = candidates, settings, seed, criterion
        first = candidates[0]
        self.goal, self.library, self.threshold = goal, first.library, first.threshold
        self.implied_threshold = None if goal else first.implied_threshold

    @property
    def fits_inside(self) -> int:
        """The number of fits that one fit of this learner makes."""
        return len(self.candidates) * INNER_FOLDS + 1

    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        return _TunedTrainer(self, examples, fits)


class _Trial(NamedTuple):
    """How a candidate did in the inner folds."""

    loss: float
    choice: ThresholdChoice | None = None


class _TunedTrainer(Trainer):
    def __init__(self, tuned: TunedLearner, examples: Examples, fits: int) -> None:
        super().__init__(examples)
        self.tuned, self.fits = tuned, fits * tuned.fits_inside

    def fit(self, rows: Ints) -> Model:
        training, tuned = self.examples.take(rows), self.tuned
        trainers = tuned.candidates[0].shared_trainers(tuned.candidates, training, self.fits)
        trials = [self._trial(each) for each in self._inner_predictions(trainers, training)] or [_Trial(0)]
        best = int(np.argmin([trial.loss for trial in trials]))
        model, choice = trainers[best].fit(np.arange(len(rows))), trials[best].choice
        if choice and (positive := tuned.criterion.positive) is not None:
            model = DecidingModel(model, Thresholded(tuned.candidates[best], choice.threshold, positive))
        return _TunedModel(model, tuned.settings[best], choice)

    def _inner_predictions(self, trainers: Sequence[Trainer], training: Examples) -> Iterator[Predictions]:
        """Yield each candidate's predictions for the training rows. One row or group cannot be split."""
        classes, positive = training.target.values, self.tuned.criterion.positive
        units = len(classes) if training.groups is None else int(training.groups.max()) + 1
        if training.target.missing().all():
            if self.tuned.goal:
                raise user_error(Message("thresholds.no_rows"), Message("thresholds.example"))
        elif units > 1:
            folds = self._inner_folds(training, min(INNER_FOLDS, units))
            assembler = PredictionAssembler([folds], training, training, positive)
            for trainer in trainers:
                # A trainer's own shortcut assumes that each fold trains on all the other rows.
                predict = (type(trainer) if folds.training is None else Trainer).cross_predict
                yield assembler.assemble([predict(trainer, folds, range(folds.size))], 1)
        elif self.tuned.goal:
            rows = np.arange(len(classes))
            assembler = PredictionAssembler(
                [Folds.single(len(rows), rows, rows)], training, training, positive
            )
            yield assembler.assemble([trainers[0].fit(rows).classify(training.features, rows)], 1)

    def _inner_folds(self, training: Examples, count: int) -> Folds:
        """Return rolling folds if the test follows time, as many as the times, groups and classes allow."""
        classes = training.target.values
        for blocks in range(count, 0, -1) if self.tuned.criterion.follows_time else ():
            with suppress(EvaldslError):
                folds = Rolling(folds=blocks).split(training)
                parts = [classes[rows] for rows in (folds.tested, *map(folds.train, range(blocks)))]
                if all(len(np.unique(part[part >= 0])) > 1 for part in parts):
                    return folds
        return kfold(classes, count, self.tuned.seed, groups=training.groups)

    def _trial(self, predictions: Predictions) -> _Trial:
        goal, (_, positive, costs, _) = self.tuned.goal, self.tuned.criterion
        if goal is None or positive is None:
            return _Trial(self._loss(predictions))
        scores = positive_scores(predictions.probabilities, predictions.scores, positive)
        choice = choose_threshold(scores, predictions.stats(costs=costs), goal)
        decided = predictions._replace(predicted=classes_at(scores, choice.threshold, positive))
        return _Trial(self._loss(decided), choice)

    def _loss(self, predictions: Predictions) -> float:
        key, _, costs, _ = self.tuned.criterion
        measure, stats = MEASURES[key], predictions.stats(costs=costs)
        if measure.uses_scores and getattr(stats, measure.needs) is None:
            raise user_error(
                Message("primary_measure.cannot_tune", measure=key), Message("primary_measure.other_first")
            )
        return float(np.nan_to_num(measure.loss(measure.value(stats)), nan=np.inf))


class _TunedModel(Model):
    def __init__(self, model: Model, setting: Mapping[str, Any], choice: ThresholdChoice | None) -> None:
        self.model, self.setting, self.choice = model, setting, choice

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        outputs = self.model.classify(features, rows).with_choice(self.setting)
        if self.choice is None:
            return outputs
        threshold, is_reached = self.choice
        return outputs.with_choice({"threshold": threshold})._replace(unreached=int(not is_reached))

    def unwrapped(self, features: Sequence[Column]) -> tuple[Model, Sequence[Column]]:
        return self.model.unwrapped(features)

    def model_summary(self) -> ModelSummary:
        model_summary = self.model.model_summary()
        if not self.setting:
            return model_summary
        chosen = [f"{name}={value}" for name, value in self.setting.items()]
        return model_summary._replace(
            summary=Message("rules.tuned", summary=model_summary.summary, chosen=chosen)
        )
