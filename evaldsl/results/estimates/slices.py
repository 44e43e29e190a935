"""Adds to an estimate its measures on each subgroup, and the tests of whether the subgroups differ."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from evaldsl.arrays import positions_by_code
from evaldsl.data.slicing import Slicing
from evaldsl.diagnostics import Message
from evaldsl.evaluation.predictions import Predictions
from evaldsl.results.estimates.builder import from_predictions
from evaldsl.results.estimates.error_rate import IntervalOptions, default_method, tested_method
from evaldsl.results.measure_inputs import prediction_stats
from evaldsl.results.records import UNBOUNDED, Estimate, Slice, SliceTest
from evaldsl.runtime.cancellation import raise_if_cancelled
from evaldsl.stats.error_intervals import INTERVAL_METHODS
from evaldsl.stats.homogeneity_tests import CHI_SQUARE, COCHRAN_Q, cochran_q_test, error_counts_test
from evaldsl.stats.measures import MEASURES, BoundSettings
from evaldsl.stats.prediction_stats import PredictionStats
from evaldsl.stats.significance_tests import RESAMPLED_VARIANCE

_TAIL = IntervalOptions().tail
"""The test reads bounds at this level, so that its p-value does not depend on the script's `confidence`."""


def with_slices(estimate: Estimate, slicings: Sequence[Slicing], options: IntervalOptions) -> Estimate:
    if not slicings:
        return estimate
    if options.method and INTERVAL_METHODS[options.method].needs in ("folds", "splits"):
        # A subgroup's rows fall unevenly into the folds, so its fold rates do not measure its spread.
        options = options._replace(method=_tested_method(estimate))
    slices: dict[str, dict[str, Slice]] = {}
    tests = {}
    for slicing in slicings:
        parts = _parts(estimate.predictions, slicing)
        companions = _parts(estimate.companion.predictions if estimate.companion else None, slicing)
        subgroups = slices[slicing.column] = {}
        for label in slicing.labels:
            raise_if_cancelled()
            low, high = slicing.ranges.get(label, (None, None))
            found = _slice(estimate, parts.get(label), companions.get(label), options)
            title = Message("slices.missing") if label == slicing.missing_label else None
            subgroups[label] = replace(found, from_=low, to=high, title=title)
        tests[slicing.column] = _test(estimate, parts, subgroups, options.seed)
    return replace(estimate, slices=slices, slice_tests=tests)


def compared_key(key: str) -> str:
    """Return the measure in which subgroups are compared. For a total, that is its mean."""
    return "mean_cost" if MEASURES[key].is_total else key


def _tested_method(estimate: Estimate) -> str:
    return tested_method(default_method(estimate.design), estimate.design)


def _parts(predictions: Predictions | None, slicing: Slicing) -> dict[str, Predictions]:
    """Return the predictions for each subgroup that has any."""
    if predictions is None:
        return {}
    positions = positions_by_code(slicing.codes.take(predictions.rows))
    return {slicing.labels[at]: predictions.take(kept) for at, kept in enumerate(positions) if len(kept)}


def _slice(
    whole: Estimate, part: Predictions | None, companion: Predictions | None, options: IntervalOptions
) -> Slice:
    if part is None:
        remarks = dict.fromkeys(whole.bounds, Message("slices.untested"))
        return Slice(bounds=dict.fromkeys(whole.bounds, UNBOUNDED), remarks=remarks)
    found = from_predictions(
        part, whole.design, options, data=None, model=None, costs=whole.costs, companion=companion
    )
    return Slice(
        rows=found.rows or 0,
        n=found.n or 0,
        errors=found.errors or 0,
        measures=found.measures,
        interval=found.interval,
        bounds=found.bounds,
        remarks=found.remarks,
    )


def _test(
    whole: Estimate, parts: Mapping[str, Predictions], slices: Mapping[str, Slice], seed: int
) -> SliceTest:
    measure, design = MEASURES[compared_key(whole.headline)], whole.design
    counts_errors = measure.needs == "errors" and whole.groups is None
    method = CHI_SQUARE if counts_errors else COCHRAN_Q
    if design.optimistic:
        return SliceTest(measure.key, method, remark=Message("stats.undefined.interval"))
    stats = {label: prediction_stats(part, design, whole.costs) for label, part in parts.items()}
    if measure.uses_scores and not design.trained:
        stats = {label: each.each_row_once() for label, each in stats.items()}
    usable = {
        label: each
        for label, each in stats.items()
        if isfinite(slices[label].measures.get(measure.key, np.nan))
        and not (each.groups and each.groups[1] < 2)
    }
    if len(usable) < 2:
        return SliceTest(
            measure.key, method, remark=Message("slices.too_few_groups" if whole.groups else "slices.too_few")
        )
    if counts_errors:
        errors, rows = zip(*((_mean_errors(each), each.rows) for each in usable.values()), strict=True)
        share = 1 / RESAMPLED_VARIANCE if design.trained and design.resampled else 1
        found = error_counts_test(np.array(errors), np.array(rows), share, seed)
    else:
        settings = BoundSettings(_TAIL, INTERVAL_METHODS[_tested_method(whole)].evidence_share, seed)
        ends = [(measure.value(each), *measure.interval(each, settings)) for each in usable.values()]
        values, low, high = np.array(ends, dtype=float).T
        found = cochran_q_test(values, low, high, _TAIL)
    omitted = [each.title or label for label, each in slices.items() if label not in usable]
    remark = Message("slices.left_out", labels=omitted, count=len(omitted)) if omitted else None
    return SliceTest(measure.key, *found, remark)


def _mean_errors(stats: PredictionStats) -> float:
    """Return the sum over the distinct rows of each one's mean error."""
    _, row, tests = np.unique(stats.row_ids, return_inverse=True, return_counts=True)
    return float(np.sum(np.bincount(row, stats.wrong) / tests))
