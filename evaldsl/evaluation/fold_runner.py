"""Trains and tests models on folds. A `FoldRunner` holds all that a thread or a remote worker needs."""

from collections.abc import Callable, Hashable, Sequence
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Location, WarningRecord, error_location
from evaldsl.evaluation.design import PredictionSource
from evaldsl.evaluation.learning_curve import training_subset
from evaldsl.learners.base import Learner, Model, Outputs, Trainer
from evaldsl.runtime.cancellation import raise_if_cancelled
from evaldsl.splits.folds import Folds


class BoundModel(NamedTuple):
    """A declared model bound to a table: its learner, and the columns that it may see."""

    name: str
    source: PredictionSource
    learner: Learner
    examples: Examples
    location: Location
    """The location of its declaration, where a fit that fails is reported."""
    test_features: tuple[Column, ...] | None = None
    """Features of the external test set; test indices refer to its rows."""
    rebind: "Callable[[], tuple[BoundModel, Sequence[WarningRecord]]] | None" = None
    """If it is set, the binding is provisional. It makes the trial fit that checking may not make."""
    appended: tuple[str, ...] = ()
    """The labels that it predicts and that are not classes. Their codes follow those of the classes."""
    trains_only_threshold: bool = False
    in_weka: bool = False
    """Whether it runs in Weka, many of whose classifiers depend on the order of the training rows."""


class FoldTask(NamedTuple):
    """Some folds of one split for one model. `model` and `split` are positions in the `FoldRunner`."""

    model: int
    split: int
    folds: range
    portion: float = 1
    """The portion of the training rows to use, which is below 1 on a learning curve."""
    repetitions: int = 1
    """The number of consecutive splits through which `folds` counts, for a learner that fits many at once."""


class FoldRunner:
    """Runs fold tasks. It makes a model's trainer when that is first needed, and its threads share it."""

    def __init__(
        self,
        models: Sequence[BoundModel],
        splits: Sequence[Folds],
        fits: int,
        curve_order: "Ints | None" = None,
    ) -> None:
        self.models, self.splits, self.fits, self.curve_order = models, splits, fits, curve_order
        self._locks = [Lock() for _ in models]
        self._sharing = _sharing_groups(models)
        self._trainers: dict[int, Trainer] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return FoldRunner, (self.models, self.splits, self.fits, self.curve_order)

    def run(self, task: FoldTask) -> Outputs:
        """Return the outputs for the test rows of the task's folds."""
        bound, split = self.models[task.model], self.splits[task.split]
        if task.repetitions > 1:
            split = Folds.chained(self.splits[task.split : task.split + task.repetitions])
        features = bound.examples.features if bound.test_features is None else bound.test_features
        with error_location(bound.location):
            # A learner's shortcut for many folds assumes that each trains on the complement of its test rows.
            if split.training is None and task.portion == 1 and not bound.in_weka:
                return self._trainer(task.model).cross_predict(split, task.folds)
            return Outputs.joined(
                [self._fit(task, fold).classify(features, split.test(fold)) for fold in task.folds]
            )

    def release(self, model: int) -> None:
        """Free a model's trainer once its last fold is done."""
        self._trainers.pop(model, None)

    def _fit(self, task: FoldTask, fold: int) -> Model:
        raise_if_cancelled()
        bound, split = self.models[task.model], self.splits[task.split]
        in_order = split.training_order if bound.in_weka and task.portion == 1 else None
        rows = (in_order or split.train)(fold)
        if task.portion < 1:
            assert self.curve_order is not None
            rows = training_subset(rows, self.curve_order, task.portion)
        if (rows[1:] > rows[:-1]).all():
            return self._trainer(task.model).fit(rows)
        # A trainer takes each row once and in ascending order, so any other sample gets its own table.
        examples = bound.examples
        if examples.groups is None:  # The copies of a row must stay together in the inner folds of tuning.
            examples = examples._replace(groups=np.arange(len(examples.target.values)))
        return bound.learner.trainer(examples.take(rows)).fit(np.arange(len(rows)))

    def _trainer(self, model: int) -> Trainer:
        group = self._sharing[model]
        with self._locks[group[0]]:
            if model not in self._trainers:
                learners = [self.models[each].learner for each in group]
                trainers = learners[0].shared_trainers(learners, self.models[model].examples, self.fits)
                self._trainers.update(zip(group, trainers, strict=True))
            return self._trainers[model]


def _sharing_groups(models: Sequence[BoundModel]) -> list[list[int]]:
    """Return for each model the positions of all the models that share its work, including itself."""
    groups: dict[Hashable, list[int]] = {}
    keys = [
        position
        if model.learner.sharing_key is None
        else (model.learner.sharing_key, model.examples.features)
        for position, model in enumerate(models)
    ]
    for position, key in enumerate(keys):
        groups.setdefault(key, []).append(position)
    return [groups[key] for key in keys]
