"""Runs the steps of a plan in order. The statistics are in `results`, and the wording is in `report`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, assert_never

import numpy as np

from evaldsl.data.io.writers import write_with_predictions
from evaldsl.diagnostics import Location, WarningRecord, error_language, error_location
from evaldsl.engine import plan
from evaldsl.engine.checker.statements.test import count_fits
from evaldsl.engine.declarations import LearnerSpec
from evaldsl.engine.expressions import evaluate_expression
from evaldsl.engine.result_cache import Computed, Reuse, StepKeys
from evaldsl.evaluation.experiment import Experiment, ModelPredictions, evaluate
from evaldsl.evaluation.fold_runner import BoundModel
from evaldsl.evaluation.thread_executor import ThreadExecutor
from evaldsl.results.comparisons.across_datasets import compare_across
from evaldsl.results.comparisons.pairwise import compare
from evaldsl.results.estimates import builder
from evaldsl.results.estimates.slices import with_slices
from evaldsl.results.estimates.threshold import fixed_threshold, threshold_rows
from evaldsl.results.estimates.tuning_curve import with_tuning
from evaldsl.results.mistakes import shown_columns, with_paired
from evaldsl.results.records import Entry, Estimate, Outcome, Result
from evaldsl.results.references import look_up
from evaldsl.results.report_items import warn_of_missing_items
from evaldsl.results.requirements import require
from evaldsl.runtime.cancellation import raise_if_cancelled

SMALL_ROWS = 2_000
SMALL_CELLS = 400_000
"""A test is small if its table has few rows, and each model reads at most this many cells in all its fits."""
FEW_PREDICTIONS = 200_000
"""The arrays behind the measures of this many predictions take little memory."""


def run(
    checked: plan.Plan,
    executor: ThreadExecutor,
    known: Mapping[int, Entry] | None = None,
    reuse: Reuse | None = None,
) -> Outcome:
    """Return an outcome with an entry for each step.

    A step whose entry is `known` is not run. With `reuse`, results are taken from its cache and added to it.
    """
    interpreter = _Interpreter(executor, _lists_mistakes(checked), reuse)
    with error_language(checked.language):
        for position, step in enumerate(checked.steps):
            interpreter.entries.append(
                known[position] if known and position in known else interpreter.run(step)
            )
        raise_if_cancelled()
        for location, write in interpreter.writes:
            with error_location(location):
                write()
    texts = checked.script, checked.script_name, checked.language, checked.title, checked.author
    return Outcome(*texts, warn_of_missing_items(interpreter.entries), checked.libraries)


def pending_steps(checked: plan.Plan, reuse: Reuse) -> Iterator[tuple[plan.Step, StepKeys]]:
    """Yield the steps whose results are not in the cache."""
    lists_mistakes = _lists_mistakes(checked)
    for step, keys in zip(checked.steps, reuse.keys, strict=True):
        if step.action and (keys.step, _computed_items(step, lists_mistakes)) not in reuse.cache.steps:
            yield step, keys


def _lists_mistakes(checked: plan.Plan) -> bool:
    return any("mistakes" in step.entry.asked for step in checked.steps)


def _computed_items(step: plan.Step, lists_mistakes: bool) -> frozenset[str]:
    """Return the items of `show` that change the step's results. The others change only the report."""
    asked = step.entry.asked
    items = asked & {"thresholds", "tuning"} | (asked - step.entry.hidden) & {"working"}
    return items | {"mistakes"} if lists_mistakes else items


class _Interpreter:
    def __init__(self, executor: ThreadExecutor, lists_mistakes: bool, reuse: Reuse | None) -> None:
        self._executor, self._lists_mistakes, self._reuse = executor, lists_mistakes, reuse
        self._warnings: list[WarningRecord] = []
        self.entries: list[Entry] = []
        self.writes: list[tuple[Location, Callable[[], None]]] = []
        """Files are written at the end, so that a run that fails leaves none."""

    def run(self, step: plan.Step) -> Entry:
        raise_if_cancelled()
        items = _computed_items(step, self._lists_mistakes)
        if self._reuse is None or step.writes:
            results, warnings = self._compute(step, items)
        else:
            cached, key = self._reuse.cache.steps, (self._reuse.keys[len(self.entries)].step, items)
            results, warnings = cached[key] = cached.get(key) or self._compute(step, items)
        results = tuple(replace(each, name=step.name, line=step.entry.line) for each in results)
        return replace(step.entry, results=results, notices=(*step.entry.notices, *warnings))

    def _compute(self, step: plan.Step, items: frozenset[str]) -> Computed:
        self._warnings = list(step.entry.notices)
        with error_location(step.location):
            results = tuple(self._results(step, items))
        return results, tuple(self._warnings[len(step.entry.notices) :])

    def _results(self, step: plan.Step, items: frozenset[str]) -> Iterator[Result]:
        with_working = "working" in items
        match action := step.action:
            case plan.Test():
                yield from self._test(action, items)
            case plan.Compute():
                yield action.compute()
            case plan.ComparePairs() | plan.CompareAcross():
                for measure in action.measures:
                    yield from self._compare(action, measure)
            case plan.DescribeModels():
                from evaldsl.results.model_description import describe

                for dataset, model in action.models:  # They run one at a time, because each is timed.
                    job = partial(describe, self._finish_binding(model), dataset.table.name, with_working)
                    yield from self._executor.each([job])
            case plan.DescribeTables():
                from evaldsl.results.table_summary import summarise

                for dataset in action.datasets:
                    yield summarise(dataset.table.name, dataset.table.columns, dataset.examples)
            case plan.Predict():
                yield self._predict(action, step.location, with_working)
            case plan.Require():
                value, bound = (
                    evaluate_expression(each, self._value) for each in (action.value, action.bound)
                )
                yield require(action.value_text, value, action.relation, bound, action.bound_text)
            case plan.Question() | None:
                pass
            case _:
                assert_never(action)

    def _test(self, test: plan.Test, asked: frozenset[str]) -> Iterator[Estimate]:
        experiments = [
            each._replace(models=tuple(map(self._finish_binding, each.models))) for each in test.experiments
        ]
        cached = self._reuse.cache.estimates if self._reuse else {}
        keys = self._reuse.keys[len(self.entries)].estimates if self._reuse else {}
        pending = [
            each._replace(models=tuple(m for m in each.models if keys.get((number, m.name)) not in cached))
            for number, each in enumerate(experiments)
        ]
        executor = self._executor.for_small_tasks() if _is_small(test) else self._executor
        # A live report reads few of the measures, and most of its results are replaced by the next edit.
        is_lazy = self._reuse is not None and _count_predictions(test) <= FEW_PREDICTIONS
        for number, result in enumerate(evaluate(pending, executor)):
            experiment = experiments[number]
            spare = executor if 2 * len(result.models) <= executor.jobs else None
            jobs: list[Callable[[], Any]] = [
                partial(_estimate, test, experiment, each, spare, is_lazy) for each in result.models
            ]
            jobs.append(partial(result.check_splits, experiment.models))
            *computed, warnings = executor.each(jobs)
            new = {each.model: each for each in computed}
            estimates = [new.get(each.name) or cached[keys[number, each.name]] for each in experiment.models]
            if keys:
                cached |= {keys[number, name]: estimate for name, estimate in new.items()}
            estimates = [
                self._with_items(estimate, asked, test, experiment, position)
                for position, estimate in enumerate(estimates)
            ]
            if len(experiments) == 1:
                self._warnings += warnings
                yield from estimates
            else:  # A warning about the splits must say which table or share it concerns.
                yield from (replace(each, notices=(*warnings, *each.notices)) for each in estimates)

    def _with_items(
        self,
        estimate: Estimate,
        asked: frozenset[str],
        test: plan.Test,
        experiment: Experiment,
        position: int,
    ) -> Estimate:
        """Add what is computed or kept only if `show` asks for it."""
        model, declared = experiment.models[position], test.models[position]
        if "thresholds" in asked and estimate.predictions:
            estimate = replace(estimate, thresholds=threshold_rows(estimate.predictions))
        if "tuning" in asked and isinstance(spec := declared.spec, LearnerSpec):
            estimate = with_tuning(
                estimate, experiment, model, declared.family, spec.listed, test.interval, self._executor
            )
        return (
            replace(estimate, shown_columns=shown_columns(experiment)) if self._lists_mistakes else estimate
        )

    def _compare(self, action: plan.ComparePairs | plan.CompareAcross, measure: str) -> Iterator[Result]:
        if isinstance(action, plan.ComparePairs):
            for group, part in zip(action.groups, action.parts, strict=True):
                estimates = self._estimates(group)
                pairs = compare(estimates, action.labels, measure, *action.options)
                if self._lists_mistakes:
                    by_label = dict(zip(action.labels, estimates, strict=True))
                    pairs = tuple(with_paired(each, by_label) for each in pairs)
                yield from (replace(each, part=part) for each in pairs)
            return
        scores, has_positive = action.scores, True
        if isinstance(scores, tuple):
            rows = [self._estimates(row) for row in scores]
            scores = np.array([[getattr(each, measure) for each in row] for row in rows], dtype=float)
            has_positive = any(each.positive is not None for row in rows for each in row)
        results = compare_across(scores, action.tables, action.labels, measure, *action.options)
        yield from (replace(each, has_positive=has_positive) for each in results)

    def _predict(self, action: plan.Predict, location: Location, with_working: bool) -> Result:
        from evaldsl.results.new_predictions import predict_rows

        job = partial(
            predict_rows, self._finish_binding(action.model), action.table, action.file, with_working
        )
        [(prediction, columns)] = self._executor.each([job])
        if action.path:
            write = partial(write_with_predictions, action.source, action.options, columns, action.path)
            self.writes.append((location, write))
        return prediction

    def _finish_binding(self, model: BoundModel) -> BoundModel:
        """Complete a model whose inputs depend on a trial fit, and add its warnings to the current step."""
        if model.rebind is None:
            return model
        with error_location(model.location):
            [(model, warnings)] = self._executor.each([model.rebind])
        self._warnings += [each for each in warnings if each not in self._warnings]
        return model

    def _estimates(self, addresses: Sequence[plan.ResultAddress]) -> list[Estimate]:
        results = (self.entries[step].results[position] for step, position in addresses)
        return [result for result in results if isinstance(result, Estimate)]

    def _value(self, reference: plan.Reference) -> Any:
        step, position = reference.address
        return look_up(reference.stored or self.entries[step].results[position], reference.keys)


def _is_small(test: plan.Test) -> bool:
    """Tell whether the test's time goes to Python, and not to loops that release the GIL."""
    if any(isinstance(model.spec, LearnerSpec) and model.spec.is_library for model in test.models):
        return False
    for experiment in test.experiments:
        rows = max(len(experiment.dataset.table), len(experiment.tested.target.values))
        for model in experiment.models:
            cells = rows * len(model.examples.features) * count_fits(experiment, model)
            if model.in_weka or rows > SMALL_ROWS or cells > SMALL_CELLS:
                return False
    return True


def _count_predictions(test: plan.Test) -> int:
    """Return an upper bound on the number of predictions in the test."""
    return sum(
        len(each.models) * len(each.tested.target.values) * each.strategy.repeats for each in test.experiments
    )


def _estimate(
    test: plan.Test,
    experiment: Experiment,
    tested: ModelPredictions,
    executor: ThreadExecutor | None,
    is_lazy: bool,
) -> Estimate:
    model, predictions, design = tested.model, tested.predictions, experiment.design_of(tested.model)
    estimate = builder.from_predictions(
        predictions,
        design,
        test.interval,
        data=experiment.dataset.table.name,
        model=model.name,
        costs=experiment.costs,
        companion=tested.companion,
        executor=executor,
        is_lazy=is_lazy,
    )
    estimate = builder.headed_by(estimate, test.measures)
    curve = tuple(builder.curve_point(each, estimate, test.interval) for each in tested.curve)
    chosen = None if predictions.choices is None else tuple(predictions.choices)
    estimate = replace(
        estimate, curve=curve or None, chosen=chosen, threshold=fixed_threshold(model.learner, predictions)
    )
    return with_slices(estimate, experiment.slicings, test.interval)
