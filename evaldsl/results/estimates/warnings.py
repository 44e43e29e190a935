"""The warnings that follow from an estimate's values and its design."""

from collections.abc import Iterator

import numpy as np

from evaldsl.diagnostics import Message, WarningRecord
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.results.estimates.error_rate import ErrorRate
from evaldsl.results.records import UNBOUNDED, Estimate, Interval
from evaldsl.stats.error_intervals import (
    FINAL_MODEL,
    INTERVAL_METHODS,
    MIN_COUNT_FOR_NORMAL,
    NO_VARIATION,
    is_nearly_normal,
)
from evaldsl.stats.prediction_stats import PredictionStats

NO_BETTER_THAN_MAJORITY = "no-better-than-majority"
_BY_MISTAKES = ("error", "accuracy", "cost", "mean_cost")


def interval_warnings(
    rate: ErrorRate, design: EvaluationDesign, main: Interval | None
) -> Iterator[WarningRecord]:
    if main is None:
        yield WarningRecord("optimistic", Message("stats.optimistic"))
        return
    if (rows := rate.rows) and not is_nearly_normal(rate.error, rows):
        is_symmetric = INTERVAL_METHODS[main.method].is_symmetric
        key = "stats.not_normal" if is_symmetric else "stats.classic_not_normal"
        wrong, right = rate.error * rows, (1 - rate.error) * rows
        message = Message(key, wrong=wrong, right=right, fewest=MIN_COUNT_FOR_NORMAL)
        yield WarningRecord("normal-approximation", message)
    if main.method == "t" and design.repeats > 1:
        yield WarningRecord("overconfident", Message("stats.overconfident_interval"))
    elif main.method in ("t", "corrected-t") and main.margin < NO_VARIATION:
        yield WarningRecord("overconfident", Message("stats.equal_folds"))
    if design.trained and design.kind.leaves_one_out:
        yield WarningRecord("unstable", Message("stats.unstable_loo"))
    elif design.trained and design.folds == 2:
        key = "stats.final_model_from_halves" if main.method == FINAL_MODEL else "stats.unstable_halves"
        yield WarningRecord("unstable", Message(key))


def majority_warnings(stats: PredictionStats) -> Iterator[WarningRecord]:
    """Warn if a model is no better than the majority class, unless it costs less than any constant class."""
    matrix, costs = stats.confusion, stats.costs
    rows = matrix.sum(axis=1)
    commonest = int(rows.argmax())
    if matrix.trace() > rows[commonest] or np.count_nonzero(rows) < 2:
        return
    if costs is not None and np.sum(costs * matrix) < (rows @ costs).min() - 1e-9:
        return
    error = float(1 - rows[commonest] / rows.sum())
    message = Message("stats.no_better_than_majority", name=stats.classes[commonest], error=error)
    yield WarningRecord(NO_BETTER_THAN_MAJORITY, message)


def warnings_under_primary(estimate: Estimate) -> Iterator[WarningRecord]:
    """Yield the warnings that remain. By another measure, a good model may err more than a constant one."""
    is_excused = estimate.headline not in _BY_MISTAKES and estimate.measures.get("kappa", 0) > NO_VARIATION
    return (each for each in estimate.notices if not (is_excused and each.code == NO_BETTER_THAN_MAJORITY))


def score_warnings(estimate: Estimate) -> Iterator[WarningRecord]:
    """Warn if scores from elsewhere rank significantly worse than chance, as another class's would."""
    is_outside = estimate.design.source == "elsewhere" or estimate.design.trains_only_threshold
    high = estimate.bounds.get("auc", UNBOUNDED).high if is_outside else None
    if high is not None and high < 0.5:
        yield WarningRecord("reversed-score", Message("predictions.reversed", auc=estimate.auc))


def convergence_warnings(unconverged: int, fits: int) -> Iterator[WarningRecord]:
    if unconverged:
        message = Message("predictions.not_converged", failed=unconverged, count=fits)
        yield WarningRecord("not-converged", message)


def primary_warnings(estimate: Estimate) -> Iterator[WarningRecord]:
    if estimate.headline != estimate.primary:
        reason = estimate.remarks.get(estimate.primary) or Message("primary_measure.no_scores")
        message = Message("primary_measure.undefined", measure=estimate.primary, reason=reason)
        yield WarningRecord("undefined-measure", message)


def threshold_warnings(unreached: int, fits: int) -> Iterator[WarningRecord]:
    if unreached:
        message = Message("thresholds.unreached", failed=unreached, count=fits)
        yield WarningRecord("threshold-not-reached", message)
