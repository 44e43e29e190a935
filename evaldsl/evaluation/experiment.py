"""Runs experiments: it splits the tables, divides the folds into tasks and collects the predictions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice, pairwise
from math import isqrt
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.data.dataset import Dataset
from evaldsl.data.slicing import Slicing
from evaldsl.data.table import Examples
from evaldsl.diagnostics import WarningRecord
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.evaluation.fold_runner import BoundModel, FoldRunner, FoldTask
from evaldsl.evaluation.learning_curve import learning_curve_order
from evaldsl.evaluation.predictions import PredictionAssembler, Predictions
from evaldsl.evaluation.split_warnings import split_warnings
from evaldsl.evaluation.thread_executor import ThreadExecutor
from evaldsl.learners.base import Outputs
from evaldsl.splits.folds import Folds
from evaldsl.splits.strategies.base import Strategy

MAX_TASKS = 200
"""This many tasks in a pass let the progress bar move, and let an interrupted run stop soon."""
MAX_BUNDLE_PARTS = 4
"""Folds that a learner fits together are shared among at most this many jobs. Smaller parts gain nothing."""


class Experiment(NamedTuple):
    """Some models tested on one table with one strategy."""

    dataset: Dataset
    strategy: Strategy
    design: EvaluationDesign
    """The design that the models share, apart from where their predictions come from."""
    models: tuple[BoundModel, ...]
    costs: "Floats | None" = None
    curve: int = 0
    """The number of sizes on a trained model's learning curve."""
    companion: Strategy | None = None
    """A second strategy, which the default intervals and tests of trained models must agree with."""
    slicings: tuple[Slicing, ...] = ()
    """The ways to divide the tested table into subgroups."""

    @property
    def tested(self) -> Examples:
        return self.strategy.test_set or self.dataset.examples

    def design_of(self, model: BoundModel) -> EvaluationDesign:
        return self.design._replace(source=model.source, trains_only_threshold=model.trains_only_threshold)


class ModelPredictions(NamedTuple):
    """All that one model predicted in an experiment."""

    model: BoundModel
    predictions: Predictions
    companion: Predictions | None
    curve: tuple[Predictions, ...]
    """The predictions at each size of the learning curve, from the smallest."""


class ExperimentResult(NamedTuple):
    models: tuple[ModelPredictions, ...]
    check_splits: Callable[[Sequence[BoundModel]], list[WarningRecord]]
    """Returns the warnings about the splits for these models. It is deferred to run beside the estimates."""


class _Pass(NamedTuple):
    """The tasks that give one set of predictions."""

    assembler: PredictionAssembler
    tasks: list[FoldTask]


class _ModelPasses(NamedTuple):
    main: _Pass
    companion: _Pass | None
    curve: list[_Pass]


def evaluate(experiments: Sequence[Experiment], executor: ThreadExecutor) -> list[ExperimentResult]:
    """Return the result of each experiment. The folds of all of them run as one batch."""
    schedules = [_schedule(experiment, executor) for experiment in experiments]
    calls = [
        (runner, task)
        for runner, passes in schedules
        for main, companion, curve in passes
        for each in (main, companion, *curve)
        if each
        for task in each.tasks
    ]
    with closing(executor.run(calls)) as outputs:
        results = [
            _collect(experiment, runner, passes, outputs)
            for experiment, (runner, passes) in zip(experiments, schedules, strict=True)
        ]
        next(outputs, None)  # The executor finishes in the ordinary way, rather than as if interrupted.
    return results


def _collect(
    experiment: Experiment, runner: FoldRunner, passes: list[_ModelPasses], outputs: Iterator[Outputs]
) -> ExperimentResult:
    def collect(done: _Pass, appended: tuple[str, ...]) -> Predictions:
        return done.assembler.assemble(islice(outputs, len(done.tasks)), done.tasks[0].portion, appended)

    models = []
    for model, each in zip(experiment.models, passes, strict=True):
        main = collect(each.main, model.appended)
        companion = collect(each.companion, model.appended) if each.companion else None
        curve = (*(collect(size, model.appended) for size in each.curve), main) if each.curve else ()
        models.append(ModelPredictions(model, main, companion, curve))
    strategy, dataset = experiment.strategy, experiment.dataset
    check = partial(split_warnings, strategy, runner.splits[: strategy.repeats], dataset)
    return ExperimentResult(tuple(models), check)


def _schedule(experiment: Experiment, executor: ThreadExecutor) -> tuple[FoldRunner, list[_ModelPasses]]:
    strategy, examples, positive = (
        experiment.strategy,
        experiment.dataset.examples,
        experiment.dataset.positive,
    )
    repetitions = range(strategy.repeats)
    splits = tuple(executor.each([partial(strategy.split, examples, each) for each in repetitions]))
    assembler = PredictionAssembler(splits, examples, experiment.tested, positive)
    # The splits now refer to the assembler's copy of their rows, so that their own are freed.
    tested = np.split(assembler.tested, np.cumsum([len(split.tested) for split in splits[:-1]], dtype=int))
    splits = tuple(split._replace(tested=rows) for split, rows in zip(splits, tested, strict=True))
    if not any(model.in_weka for model in experiment.models):  # Weka's order would keep those rows alive.
        splits = tuple(split._replace(training_order=None) for split in splits)
    if experiment.companion:
        splits += (experiment.companion.split(examples),)
        companion_assembler = PredictionAssembler(splits[-1:], examples, examples, positive)
    passes = []
    for position, model in enumerate(experiment.models):
        tasks = partial(_tasks, position, splits)
        count = _task_count(model, splits[: strategy.repeats], executor.jobs)
        companion, curve = None, []
        if experiment.companion:
            companion = _Pass(companion_assembler, tasks([len(splits) - 1], count))
        if model.source == "trained":
            for size in range(1, experiment.curve):
                curve.append(_Pass(assembler, tasks(repetitions, MAX_TASKS, size / experiment.curve)))
        main = tasks(repetitions, count)
        if 2 * count <= strategy.repeats and _can_chain(model, splits[: strategy.repeats]):
            main = _chained_tasks(position, splits[: strategy.repeats], count)
        passes.append(_ModelPasses(_Pass(assembler, main), companion, curve))
    fits = sum(split.size for split in splits) * max(1, experiment.curve)
    order = learning_curve_order(examples, strategy.seed) if experiment.curve else None
    return FoldRunner(experiment.models, splits, fits, order), passes


def _task_count(model: BoundModel, splits: Sequence[Folds], jobs: int) -> int:
    """Return how many tasks a pass is worth. Folds that need no fit of their own are faster in bulk."""
    if model.source != "trained":
        return 1
    folds, at_once = sum(split.size for split in splits), model.learner.folds_at_once(model.examples)
    count = max(min(-(-folds // at_once), MAX_TASKS), min(jobs, MAX_BUNDLE_PARTS * folds // at_once))
    if model.learner.refits_per_row:
        return count
    in_bulk = 1 + isqrt(sum(len(split.tested) for split in splits)) // 16
    return min(count, in_bulk if in_bulk == 1 else -(-in_bulk // jobs) * jobs)


def _can_chain(model: BoundModel, splits: Sequence[Folds]) -> bool:
    """Tell whether the model's learner can fit the folds of several repetitions together."""
    return (
        model.source == "trained"
        and model.learner.folds_at_once(model.examples) > 1
        and all(split.training is None for split in splits)
    )


def _chained_tasks(model: int, splits: Sequence[Folds], count: int) -> list[FoldTask]:
    """Divide whole repetitions into about `count` tasks."""
    tasks, step = [], len(splits) // count
    for first in range(0, len(splits), step):
        some = splits[first : first + step]
        tasks.append(FoldTask(model, first, range(sum(each.size for each in some)), repetitions=len(some)))
    return tasks


def _tasks(
    model: int, splits: Sequence[Folds], which: Sequence[int], count: int, portion: float = 1
) -> list[FoldTask]:
    """Divide the folds of the splits at the positions `which` into about `count` tasks."""
    tasks = []
    for split in which:
        pieces = min(splits[split].size, -(-count // len(which)))
        # The longer tasks come first, so that the cores finish together.
        length, longer = divmod(splits[split].size, pieces)
        edges = [piece * length + min(piece, longer) for piece in range(pieces + 1)]
        tasks += [FoldTask(model, split, range(start, stop), portion) for start, stop in pairwise(edges)]
    return tasks
