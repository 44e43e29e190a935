"""Applies each significance test to two models, by extracting the inputs that the test needs."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.diagnostics import Message, format_number, user_error
from evaldsl.results.comparisons.compared_model import MAX_POOLS, ComparedModel, Partition, Resamples
from evaldsl.results.measure_inputs import mean_split_sizes
from evaldsl.stats import significance_tests
from evaldsl.stats.bayesian_tests import DEFAULT_ROPE, correlated_t
from evaldsl.stats.error_intervals import NO_VARIATION
from evaldsl.stats.grouped_data import effective_paired_rows, pool_units, renumber
from evaldsl.stats.influence_test import influence_test
from evaldsl.stats.prediction_stats import PredictionStats
from evaldsl.stats.significance_tests import DifferenceTest


class ComparisonContext:
    """What all the pairs of one comparison share. The splits are read from the first model."""

    def __init__(
        self, first: ComparedModel, confidence: float, seed: int, rope: float = DEFAULT_ROPE
    ) -> None:
        self.first, self.confidence, self.seed, self.rope = first, confidence, seed, rope
        self.measure, self.tail = first.measure, (1 - confidence) / 2
        self.sign = -1 if self.measure.higher_is_better else 1

    @cached_property
    def resamples(self) -> list[Resamples]:
        """The resamples of the rows, and those of the groups if there are any."""
        stats = self.first.test_set
        units = np.arange(stats.n) if stats.rows == stats.n else renumber(stats.row_ids)[0]
        by_row = Resamples(units, stats.rows, self.seed)
        return [by_row, Resamples(*stats.groups, self.seed)] if stats.groups else [by_row]

    @cached_property
    def partition(self) -> Partition:
        """The folds, unless they share a group. Such folds are not independent, so the groups are used."""
        stats, predictions = self.first.stats, self.first.estimate.predictions
        if stats.groups and stats.splits_groups:
            group, groups = pool_units(*stats.groups, MAX_POOLS, self.seed)
            return Partition(group, groups, (stats.n / groups, stats.n - stats.n / groups), False)
        assert predictions is not None
        return Partition(stats.fold, len(stats.fold_sizes), mean_split_sizes(predictions), True)

    @cached_property
    def uses_fold_rates(self) -> bool:
        """Whether the t tests take the folds' error rates, as Weka and the textbooks do on even folds."""
        first = self.first
        if first.estimate.predictions is None:
            return True
        is_wekas = first.estimate.design.kind.even_folds and first.stats.groups is None
        is_even = is_wekas or bool(np.ptp(first.stats.fold_sizes) <= 1)
        return self.measure.needs == "errors" and is_even and self.partition.is_by_fold


class PairResult(NamedTuple):
    """A test of one pair, with the `remarks` and the `agreement` of its `Comparison`."""

    test: DifferenceTest
    remarks: Mapping[str, Message] = {}
    agreement: tuple[tuple[int, int], tuple[int, int]] | None = None


def _mcnemar(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    fixed = not (a.estimate.design.trained or b.estimate.design.trained)
    return _on_disagreements(significance_tests.mcnemar, a, b, context, fixed)


def _adjusted_mcnemar(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    if context.measure.needs != "costs":
        return _on_disagreements(significance_tests.adjusted_mcnemar, a, b, context)
    stats, differences = a.stats, a.row_values - b.row_values
    largest = context.measure.largest_loss(stats)
    rows = effective_paired_rows(differences, *stats.groups, stats.rows) if stats.groups else stats.rows
    test = significance_tests.adjusted_for_costs(differences, rows, context.confidence, largest)
    return PairResult(test, _group_remarks(stats))


def _on_disagreements(
    test: Callable[..., DifferenceTest],
    first: ComparedModel,
    second: ComparedModel,
    context: ComparisonContext,
    fixed: bool = False,
) -> PairResult:
    a, b = (each.test_set if fixed else each.stats for each in (first, second))
    remarks = {}
    if rows_of_class := context.measure.rows_of_class:
        if a.positive is None:
            cause = Message("stats.compare.not_two_classes", measure=context.measure.key)
            raise user_error(cause, Message("stats.compare.not_two_classes_hint"))
        position = a.positive if rows_of_class == "positive" else 1 - a.positive
        a, b = a.of_class(position), b.of_class(position)
        remarks["difference"] = Message("stats.compare.of_class", name=a.classes[position])
    both = int(np.count_nonzero(a.wrong & b.wrong))
    only_a, only_b = (int(np.count_nonzero(each.wrong)) - both for each in (a, b))
    # A fixed model repeats itself on a row, as if the row were a group.
    units = a.groups or (renumber(a.row_ids) if fixed and a.rows < a.n else None)
    rows = effective_paired_rows(a.wrong.astype(float) - b.wrong, *units, a.rows) if units else a.rows
    found = test((only_a, only_b), a.n, rows, context.confidence, context.sign)
    agreement = (a.n - only_a - only_b - both, only_b), (only_a, both)
    return PairResult(found, remarks | _group_remarks(a), agreement)


def _group_remarks(stats: PredictionStats) -> dict[str, Message]:
    return {"p": Message("stats.compare.grouped", count=stats.groups[1])} if stats.groups else {}


def _influence(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    design = a.estimate.design
    refitted = design.resampled and (design.trained or b.estimate.design.trained)
    remarks, folds, companion = _group_remarks(a.stats), None, None
    if refitted and a.companion and b.companion:
        companion = DifferenceTest(None)
        if a.companion.value is not None and b.companion.value is not None:
            by_folds = ComparisonContext(a.companion, context.confidence, context.seed)
            companion = _influence(a.companion, b.companion, by_folds).test
        remarks["interval"] = Message("stats.compare.with_folds", folds=a.companion.estimate.design.folds)
    elif refitted and (differences := _fold_differences(a, b, context)) is not None:
        folds = differences, context.partition.split_sizes
    pair = (a.stats, b.stats) if refitted else (a.test_set, b.test_set)
    values = a.value or 0.0, b.value or 0.0
    test = influence_test(
        context.measure, pair, values, context.confidence, refitted=refitted, folds=folds, companion=companion
    )
    return PairResult(test, remarks)


def _fold_differences(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> "Floats | None":
    """Return the difference in each fold, or None if too few folds have one."""
    on_rates = context.uses_fold_rates
    if a.estimate.predictions and context.partition.parts < 2:
        return None
    first, second = (each.fold_rates if on_rates else each.pseudovalues(context.partition) for each in (a, b))
    if len(first) != len(second):
        cause = Message(
            "stats.compare.unequal_folds", a=a.label, b=b.label, first=len(first), second=len(second)
        )
        raise user_error(cause, Message("stats.compare.unequal_folds_hint"))
    differences = first - second
    return None if np.isnan(differences).any() else differences


def _paired_t(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    return _on_folds(lambda each, _: significance_tests.paired_t(each, context.confidence), a, b, context)


def _corrected_t(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    return _on_folds(
        lambda each, sizes: significance_tests.paired_t(each, context.confidence, sizes), a, b, context
    )


def _bayesian(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    found = _on_folds(
        lambda each, sizes: correlated_t(each, context.confidence, sizes, context.rope), a, b, context
    )
    source = {"probabilities": Message("comparisons.correlated_t")} if found.test.posterior else {}
    return found._replace(remarks={**source, **found.remarks})


def _on_folds(
    t_test: Callable[[Floats, tuple[float, float]], DifferenceTest],
    a: ComparedModel,
    b: ComparedModel,
    context: ComparisonContext,
) -> PairResult:
    """Run a test of the differences per fold, which is also given a fold's test and training sizes."""
    on_rates, pooled = context.uses_fold_rates, (a.value or 0) - (b.value or 0)
    if (differences := _fold_differences(a, b, context)) is None:
        return PairResult(DifferenceTest(pooled), {"statistic": Message("stats.compare.too_few_folds")})
    sizes = context.partition.split_sizes if a.estimate.predictions else (1.0, len(differences) - 1.0)
    test = t_test(differences, sizes)
    if on_rates and abs(differences.mean() - pooled) > NO_VARIATION:
        remark = Message("stats.compare.fold_means", difference=float(differences.mean()))
        is_visible = format_number(differences.mean(), "points", "en") != format_number(
            pooled, "points", "en"
        )
        test = test._replace(difference=pooled, direction=test.difference)
        return PairResult(test, {"difference": remark} if is_visible else {})
    if on_rates:
        return PairResult(test)
    if context.partition.is_by_fold:
        return PairResult(test, {"p": Message("stats.compare.jackknife")})
    return PairResult(test, {"p": Message("stats.compare.groups_for_folds", count=a.estimate.groups)})


def _z(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    rows_a, rows_b = (
        each.stats.effective_rows(context.tail) if each.estimate.predictions else each.estimate.rows or 0
        for each in (a, b)
    )
    variances = (_row_variance(a), _row_variance(b)) if context.measure.needs == "costs" else None
    means = a.value or 0.0, b.value or 0.0
    return PairResult(significance_tests.two_sample_z(means, (rows_a, rows_b), context.confidence, variances))


def _row_variance(model: ComparedModel) -> float:
    residuals = model.measure.cell_values(model.stats) - (model.value or 0)
    return float(np.average(residuals**2, weights=model.stats.confusion))


def _fisher(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    for each in (a, b):
        if each.estimate.errors is None:
            raise user_error(
                Message("stats.compare.not_whole", name=each.label), Message("common.choices", names=["z"])
            )
    rows = a.estimate.n or 0, b.estimate.n or 0
    successes = round((a.value or 0) * rows[0]), round((b.value or 0) * rows[1])
    test = significance_tests.fisher(successes, rows, context.confidence)
    return PairResult(test, {"statistic": Message("stats.compare.fisher")})


def _delong(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    measure, stats = context.measure, a.test_set
    values = measure.value(stats), measure.value(b.test_set)
    if stats.minority_units(stats.positive) == 1:
        remarks = {"statistic": Message("stats.compare.one_member")}
        return PairResult(DifferenceTest(values[0] - values[1]), remarks)
    spread = stats.spread(measure.corrected_influence(stats) - measure.corrected_influence(b.test_set))
    variance = spread.squares * stats.variance_inflation(spread, context.tail, stats.positive)
    test = significance_tests.known_variance_z(values, variance, context.confidence)
    return PairResult(test, _group_remarks(stats))


def _bootstrap(a: ComparedModel, b: ComparedModel, context: ComparisonContext) -> PairResult:
    tests = []
    for resamples in context.resamples:
        differences = a.resampled(resamples) - b.resampled(resamples)
        units = min(
            context.measure.informative_units(each.test_set, resamples.unit, resamples.units)
            for each in (a, b)
        )
        tests.append(
            significance_tests.bootstrap(float(differences[0]), differences[1:], units, context.confidence)
        )
    # Resampling the groups never makes the interval narrower than resampling the rows does.
    widest = max(tests, key=lambda test: np.ptp(test.ends) if test.ends else np.inf)
    return PairResult(widest, _group_remarks(a.test_set))


TESTS: dict[str, Callable[[ComparedModel, ComparedModel, ComparisonContext], PairResult]] = {
    "influence": _influence,
    "mcnemar": _mcnemar,
    "adjusted-mcnemar": _adjusted_mcnemar,
    "paired-t": _paired_t,
    "corrected-t": _corrected_t,
    "bayesian": _bayesian,
    "z": _z,
    "fisher": _fisher,
    "delong": _delong,
    "bootstrap": _bootstrap,
}
