"""Builds an estimate from a model's predictions, or from the values that a `given` statement states."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evaldsl.arrays import BLOCK, Floats, Ints
from evaldsl.diagnostics import Message, user_error
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.evaluation.predictions import Predictions
from evaldsl.evaluation.thread_executor import ThreadExecutor
from evaldsl.results.estimates.error_rate import (
    ErrorRate,
    IntervalOptions,
    default_method,
    interval_methods_for,
    tested_method,
)
from evaldsl.results.estimates.measure_results import FinalModel, MeasureResults
from evaldsl.results.estimates.warnings import (
    convergence_warnings,
    interval_warnings,
    majority_warnings,
    primary_warnings,
    score_warnings,
    threshold_warnings,
    warnings_under_primary,
)
from evaldsl.results.lazy_mapping import LazyMapping
from evaldsl.results.measure_inputs import mean_split_sizes, prediction_stats
from evaldsl.results.records import UNBOUNDED, Bounds, CurvePoint, Estimate, Interval
from evaldsl.stats.error_intervals import FINAL_MODEL, FOLD_STEPS, INTERVAL_METHODS
from evaldsl.stats.measures import MEASURES, BoundSettings
from evaldsl.stats.measures.error import MEASURES as ERROR_MEASURES
from evaldsl.stats.prediction_stats import MatrixStats, PredictionStats


def from_counts(errors: int, n: int, options: IntervalOptions) -> Estimate:
    return _from_error(ErrorRate(errors, n), EvaluationDesign("counts"), options, n)


def from_rate(error: float, n: int, options: IntervalOptions) -> Estimate:
    """Build an estimate from a rate. It has a count of errors only if the rate makes that count whole."""
    estimate = _from_error(ErrorRate(n=n, given=float(error)), EvaluationDesign("rate"), options, n)
    count = float(error) * n
    return replace(estimate, errors=round(count)) if abs(count - round(count)) < 1e-9 else estimate


def from_fold_rates(rates: "Sequence[float] | Floats", options: IntervalOptions) -> Estimate:
    if len(rates) < 2:
        raise user_error(Message("stats.one_fold"), Message("stats.one_fold_hint"))
    design = EvaluationDesign("fold_rates", folds=len(rates))
    return _from_error(ErrorRate(fold_rates=np.asarray(rates, dtype=float)), design, options, None)


def from_confusion(
    matrix: "Sequence[Sequence[int]] | Ints",
    classes: Sequence[str],
    positive: int | None,
    costs: "Floats | None",
    options: IntervalOptions,
) -> Estimate:
    stats = MatrixStats(tuple(classes), positive, np.array(matrix, dtype=np.int64), costs)
    rate = ErrorRate(stats.n - int(stats.confusion.trace()), stats.n)
    estimate = _from_error(rate, EvaluationDesign("confusion"), options, stats.n)
    return _with_measures(estimate, stats, None, rate, options)


def from_predictions(
    predictions: Predictions,
    design: EvaluationDesign,
    options: IntervalOptions,
    *,
    data: str | None,
    model: str | None,
    costs: "Floats | None",
    companion: Predictions | None = None,
    executor: ThreadExecutor | None = None,
    is_lazy: bool = False,
) -> Estimate:
    """Build an estimate. `companion` has the predictions under the strategy's companion, if it has one.

    With an `executor`, a large test's measures of ranking and of probabilities are computed side by side.
    A lazy estimate computes each measure when it is first read, and keeps the arrays that this needs.
    """
    steadier = None
    weight = design.kind.resubstitution_weight
    if companion is not None and not weight:
        by_folds = design._replace(strategy="kfold", folds=len(companion.repetition), repeats=1, manner=None)
        by_default = options._replace(method=None)
        steadier = from_predictions(companion, by_folds, by_default, data=data, model=model, costs=costs)
    stats = prediction_stats(predictions, design, costs)
    rate = _error_rate(predictions, stats, options, steadier.interval if steadier else None)
    estimate = _from_error(rate, design, options, stats.rows)
    estimate = replace(estimate, data=data, model=model, predictions=predictions, companion=steadier)
    if companion is not None and weight and design.trained:
        resubstitution = float(np.mean(companion.actual != companion.predicted))
        estimate = replace(estimate, error_632=(1 - weight) * rate.error + weight * resubstitution)
    if rate.fold_rates is not None:
        errors, sizes = _fold_errors(predictions, stats).tolist(), stats.fold_sizes.tolist()
        estimate = replace(estimate, fold_errors=tuple(errors), fold_sizes=tuple(sizes))
    if stats.groups and estimate.interval:
        remark = Message("stats.grouped", count=stats.groups[1], rows=stats.rows, effective=round(rate.rows))
        estimate = replace(estimate, groups=stats.groups[1], remarks={"rows": remark})
    estimate = _with_widening_remark(estimate)
    score_stats = None if stats.scores is None else stats if design.trained else stats.each_row_once()
    estimate = _with_measures(estimate, stats, score_stats, rate, options)
    if executor and stats.n > BLOCK:
        list(
            executor.each([partial(_compute_bounds, estimate, kind) for kind in ("scores", "probabilities")])
        )
    unconverged = convergence_warnings(predictions.unconverged, len(stats.fold_sizes))
    unreached = threshold_warnings(predictions.unreached, len(stats.fold_sizes))
    estimate = replace(
        estimate, notices=(*unconverged, *unreached, *score_warnings(estimate), *estimate.notices)
    )
    if is_lazy:
        return estimate
    # Everything is computed now, in the caller's worker thread, so that the large arrays can be freed.
    lazy = {name: dict(value) for name, value in vars(estimate).items() if isinstance(value, LazyMapping)}
    return replace(estimate, **lazy)  # type: ignore[arg-type]


def headed_by(estimate: Estimate, measures: Sequence[str]) -> Estimate:
    """Apply the measures of a `measure` statement. With none, the estimate keeps its defaults."""
    if not measures:
        return estimate
    estimate = replace(estimate, primary=measures[0], further=tuple(measures[1:]))
    return replace(estimate, notices=(*primary_warnings(estimate), *warnings_under_primary(estimate)))


def curve_point(predictions: Predictions, whole: Estimate, options: IntervalOptions) -> CurvePoint:
    """Return a point of the learning curve of `whole`. Its intervals are for the tested models."""
    design, key = whole.design, whole.headline
    method = tested_method(options.method or default_method(design), design)
    rate = _error_rate(predictions, prediction_stats(predictions, design), options)
    interval = rate.interval(method, design, options)
    headline = interval.low, rate.error, interval.high
    if key != "error":
        at_size = options._replace(method=method)
        part = from_predictions(predictions, design, at_size, data=None, model=None, costs=whole.costs)
        headline = part.with_bounds(key)
    rows = round(float(predictions.train_sizes.mean()))
    return CurvePoint(rows, rate.error, interval.low, interval.high, headline)


def _compute_bounds(estimate: Estimate, needs: str) -> None:
    for key, measure in MEASURES.items():
        if measure.needs == needs:
            estimate.bounds.get(key)


def _fold_errors(predictions: Predictions, stats: PredictionStats) -> Ints:
    return np.diff(np.flatnonzero(stats.wrong).searchsorted(predictions.starts))


def _error_rate(
    predictions: Predictions,
    stats: PredictionStats,
    options: IntervalOptions,
    companion: Interval | None = None,
) -> ErrorRate:
    errors = _fold_errors(predictions, stats)
    return ErrorRate(
        int(errors.sum()),
        stats.n,
        rows=stats.effective_rows(options.tail),
        fold_rates=errors / stats.fold_sizes if len(errors) > 1 else None,
        split_sizes=mean_split_sizes(predictions),
        table_rows=predictions.table_rows,
        companion=companion,
    )


def _from_error(
    rate: ErrorRate, design: EvaluationDesign, options: IntervalOptions, rows: int | None
) -> Estimate:
    lacking = ("folds", "splits") if rate.fold_rates is None else ()
    methods = [name for name in interval_methods_for(design) if INTERVAL_METHODS[name].needs not in lacking]
    if methods and options.method and options.method not in methods:
        raise user_error(Message("stats.one_fold"), Message("common.choices", names=methods))
    intervals = LazyMapping(methods, partial(rate.interval, design=design, options=options))
    main = intervals.get(options.method or default_method(design))
    calculations = LazyMapping(("error", "folds"), rate.calculation)
    folds: dict[str, Any] = {}
    if rate.fold_rates is not None:
        folds = {step.name: calculations["folds"].value(step.name) for step in FOLD_STEPS}
        folds["fold_rates"] = tuple(rate.fold_rates.tolist())
    return Estimate(
        rows=rows,
        n=rate.n,
        errors=rate.errors,
        measures={measure.key: measure.from_error(rate.error) for measure in ERROR_MEASURES},
        interval=main,
        intervals=intervals,
        bounds=_error_bounds(main),
        design=design,
        workings=calculations,
        notices=tuple(interval_warnings(rate, design, main)),
        remarks={} if main else {"interval": Message("stats.undefined.interval")},
        **folds,
    )


def _error_bounds(main: Interval | None) -> dict[str, Bounds]:
    if main is None:
        return {measure.key: UNBOUNDED for measure in ERROR_MEASURES}
    ends = {each.key: (each.from_error(main.low), each.from_error(main.high)) for each in ERROR_MEASURES}
    return {key: Bounds(min(pair), max(pair), main.method) for key, pair in ends.items()}


def _with_widening_remark(estimate: Estimate) -> Estimate:
    own, companion = estimate.interval, estimate.companion
    if not (own and own.method == FINAL_MODEL and companion and (other := companion.interval)):
        return estimate
    if not (0 < own.low == other.low or 1 > own.high == other.high):
        return estimate
    remark = Message("stats.widened", folds=companion.design.folds, low=other.low, high=other.high)
    return replace(estimate, remarks={**estimate.remarks, "interval": remark})


def _with_measures(
    estimate: Estimate,
    stats: PredictionStats,
    score_stats: PredictionStats | None,
    rate: ErrorRate,
    options: IntervalOptions,
) -> Estimate:
    results = MeasureResults(stats, score_stats, *_bound_settings(estimate, rate, options))
    return replace(
        estimate,
        classes=stats.classes,
        positive=None if stats.positive is None else stats.classes[stats.positive],
        confusion=tuple(map(tuple, stats.confusion.tolist())),
        costs=stats.costs,
        primary=estimate.primary if stats.costs is None else "mean_cost",
        measures=LazyMapping(results.measures, results.value, estimate.measures),
        bounds=LazyMapping(results.measures, results.bounds, estimate.bounds),
        remarks=LazyMapping(results.measures, results.remark, estimate.remarks),
        per_class=LazyMapping(results.positions, results.of_class),
        workings=LazyMapping(("matrix",), lambda _: results.calculation(), estimate.workings),
        notices=(*estimate.notices, *majority_warnings(stats)),
    )


def _bound_settings(
    estimate: Estimate, rate: ErrorRate, options: IntervalOptions
) -> tuple[BoundSettings | None, FinalModel | None]:
    """Make the bounds follow the main interval. One that counts folds is for the tested models."""
    if estimate.interval is None:
        return None, None
    method, design = estimate.interval.method, estimate.design
    if INTERVAL_METHODS[method].needs in ("folds", "splits"):
        method = tested_method(default_method(design), design)
    share = INTERVAL_METHODS[tested_method(method, design)].evidence_share
    settings = BoundSettings(options.tail, share, options.seed)
    if method != FINAL_MODEL or (predictions := estimate.predictions) is None:
        return settings, None
    training_share = float(predictions.train_sizes.mean()) / predictions.table_rows
    return settings, FinalModel(training_share, rate.rows * share, estimate.companion)
