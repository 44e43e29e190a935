"""Builds the pairwise comparisons of models tested on one table, or of given values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evaldsl.data.number_parsing import parse_number
from evaldsl.data.target_selection import MANY_CLASSES
from evaldsl.diagnostics import Message, WarningRecord, user_error
from evaldsl.results.comparisons.compared_model import ComparedModel
from evaldsl.results.comparisons.imbalance import BALANCED, with_imbalance
from evaldsl.results.comparisons.methods import choose_method, compared_pairs, method_beside, method_for_pair
from evaldsl.results.comparisons.pair_tests import TESTS, ComparisonContext, PairResult
from evaldsl.results.records import Comparison, Estimate, Interval, Probabilities
from evaldsl.stats.bayesian_tests import DEFAULT_ROPE
from evaldsl.stats.error_intervals import NO_VARIATION, is_nearly_normal
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.significance_tests import DifferenceTest, holm

Pair = tuple[ComparedModel, ComparedModel]


def compare(
    estimates: Sequence[Estimate],
    labels: Sequence[str],
    measure: str,
    method: str | None,
    confidence: float,
    seed: int,
    baseline: str | None = None,
    rope: float = DEFAULT_ROPE,
) -> tuple[Comparison, ...]:
    """Compare every pair in order, or each model against the baseline, with Holm's correction."""
    choose_method([estimate.design for estimate in estimates], measure, method, 1)
    models = [
        ComparedModel(label, each, MEASURES[measure]) for label, each in zip(labels, estimates, strict=True)
    ]
    _check(models)
    context = ComparisonContext(models[0], confidence, seed, rope)
    pairs = [(models[a], models[b]) for a, b in compared_pairs(labels, baseline)]
    methods = [_method(pair, method) for pair in pairs]
    main = _compare_family(dict(zip(pairs, methods, strict=True)), context)
    classic = {
        (a, b): method_beside(a.estimate.design, b.estimate.design, measure, name)
        for (a, b), name in zip(pairs, methods, strict=True)
    }
    beside = _compare_family({pair: name for pair, name in classic.items() if name}, context)
    return tuple(
        _with_caveat(
            replace(main[pair], beside=beside.get(pair), has_baseline=baseline is not None), pair, context
        )
        for pair in pairs
    )


def _with_caveat(found: Comparison, pair: Pair, context: ComparisonContext) -> Comparison:
    def by_balanced_accuracy() -> Comparison:
        return compare(estimates, (found.a, found.b), BALANCED, None, context.confidence, context.seed)[0]

    estimates = pair[0].estimate, pair[1].estimate
    return with_imbalance(found, *estimates, by_balanced_accuracy)


def build_comparison(
    test: DifferenceTest,
    p_adjusted: float | None,
    labels: tuple[str, str],
    measure: str,
    method: str,
    confidence: float,
) -> Comparison:
    """Turn the outcome of a test into a comparison, which names the better model if the test shows one."""
    better, probabilities, remarks = None, None, {}
    difference = test.difference or 0
    direction = difference if test.direction is None else test.direction
    if (
        p_adjusted is not None
        and p_adjusted < 1 - confidence
        and np.sign(direction) * difference > -NO_VARIATION
    ):
        better = labels[0] if (direction > 0) == MEASURES[measure].higher_is_better else labels[1]
    if posterior := test.posterior:
        sides = posterior.below, posterior.within, posterior.above
        probabilities = Probabilities(*(sides[::-1] if MEASURES[measure].higher_is_better else sides))
        if max(probabilities.a, probabilities.b) >= confidence and probabilities.a != probabilities.b:
            better = labels[0] if probabilities.a > probabilities.b else labels[1]
    elif test.statistic is None:
        remarks["statistic"] = Message("stats.compare.no_variation")
    interval = None
    if test.ends:
        (low, high), (least, most) = test.ends, MEASURES[measure].range
        clipped = max(low, least - most), min(high, most - least)
        working = test.working if test.working and "margin" in test.working.values else None
        interval = Interval(method, confidence, *clipped, (high - low) / 2, working=working)
    return Comparison(
        measure=measure,
        a=labels[0],
        b=labels[1],
        method=method,
        difference=test.difference,
        statistic=test.statistic,
        p=test.p,
        p_adjusted=p_adjusted,
        interval=interval,
        better=better,
        probabilities=probabilities,
        rope=posterior.rope if posterior else None,
        confidence=confidence,
        working=test.working,
        remarks=remarks,
    )


def _check(models: list[ComparedModel]) -> None:
    first = models[0]
    measure, needs = first.measure.key, first.measure.needs
    classes = first.estimate.classes or ()
    if measure in ("mae", "rmse") and len(classes) > MANY_CLASSES and None not in map(parse_number, classes):
        cause = Message("stats.compare.not_regression", count=len(classes), measure=measure)
        raise user_error(cause, Message("stats.compare.not_regression_hint"))
    for each in models:
        if measure not in each.estimate.bounds:
            hint = Message("stats.compare.no_costs_hint") if needs == "costs" else None
            raise user_error(Message("stats.compare.lacks_measure", name=each.label, measure=measure), hint)
        if not _same_splits(first.estimate, each.estimate):
            raise user_error(
                Message("stats.compare.other_splits"), Message("stats.compare.other_splits_hint")
            )
        if (
            needs == "costs"
            and each.estimate.predictions
            and _class_costs(each.estimate) != _class_costs(first.estimate)
        ):
            raise user_error(Message("stats.compare.other_costs"), Message("stats.compare.other_splits_hint"))


def _class_costs(estimate: Estimate) -> object:
    """Return the costs without those of appended labels, which differ from model to model."""
    count = len(estimate.per_class or ())
    return None if estimate.costs is None else estimate.costs[:count, :count].tolist()


def _same_splits(first: Estimate, second: Estimate) -> bool:
    one, other = first.predictions, second.predictions
    if one is None or other is None:
        return True
    arrays = (one.rows, other.rows), (one.actual, other.actual), (one.starts, other.starts)
    alike = (first.data, one.positive) == (second.data, other.positive)
    return alike and all(np.array_equal(*each) for each in arrays)


def _method(pair: Pair, method: str | None) -> str:
    first, second = (each.estimate for each in pair)
    chosen = method_for_pair(first.design, second.design, pair[0].measure.key, method)
    if method is None and chosen == "delong":
        is_normal = all(each.bounds[pair[0].measure.key].basis == "delong" for each in (first, second))
        return chosen if is_normal else "influence"
    counted = first.errors is not None and second.errors is not None and pair[0].measure.needs == "errors"
    return "fisher" if method is None and chosen == "z" and counted and not _nearly_normal(pair) else chosen


def _nearly_normal(pair: Pair) -> bool:
    return all(is_nearly_normal(each.estimate.error, each.estimate.rows or 0) for each in pair)


def _compare_family(methods: dict[Pair, str], context: ComparisonContext) -> dict[Pair, Comparison]:
    tests = {pair: _run_test(pair, method, context) for pair, method in methods.items()}
    adjusted = holm([result.test.p for result in tests.values()])
    return {
        pair: _comparison(pair, methods[pair], result, p, context.confidence)
        for (pair, result), p in zip(tests.items(), adjusted, strict=True)
    }


def _run_test(pair: Pair, method: str, context: ComparisonContext) -> PairResult:
    for each in pair:
        if each.value is None:
            remark = Message(
                "stats.compare.undefined", name=each.label, reason=each.estimate.remarks[each.measure.key]
            )
            return PairResult(DifferenceTest(None), {"statistic": remark})
    return TESTS[method](*pair, context)


def _comparison(
    pair: Pair, method: str, result: PairResult, p: float | None, confidence: float
) -> Comparison:
    a, b = pair
    found = build_comparison(result.test, p, (a.label, b.label), a.measure.key, method, confidence)
    return replace(
        found,
        data=a.estimate.data,
        values=(a.value, b.value),
        has_positive=a.estimate.positive is not None,
        evidence=min(a.estimate.evidence, b.estimate.evidence),
        agreement=result.agreement,
        remarks={**found.remarks, **result.remarks},
        notices=tuple(_warnings(pair, method)),
    )


def _warnings(pair: Pair, method: str) -> Iterator[WarningRecord]:
    design = pair[0].estimate.design
    refitted = design.resampled and any(each.estimate.design.trained for each in pair)
    if method == "paired-t" and design.repeats > 1:
        yield WarningRecord("overconfident", Message("stats.compare.overconfident_t"))
    if method == "mcnemar" and refitted:
        yield WarningRecord("overconfident", Message("stats.compare.overconfident_mcnemar"))
    if method == "z" and not _nearly_normal(pair):
        yield WarningRecord("normal-approximation", Message("stats.compare.not_normal"))
