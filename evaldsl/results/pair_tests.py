"""Takes from two models' results what each test needs."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.diagnostics import Message, refusal
from evaldsl.results.contender import Contender, Resamples
from evaldsl.results.evidence import Evidence
from evaldsl.stats import differences
from evaldsl.stats.differences import Finding
from evaldsl.stats.groups import paired_rows, sum_of_squares
from evaldsl.stats.measures import MEASURES


class Contest:
    """What all the pairs of one comparison share."""

    def __init__(self, first: Contender, confidence: float, seed: int) -> None:
        self.first, self.confidence, self.seed = first, confidence, seed
        self.measure, self.tail = MEASURES[first.measure], (1 - confidence) / 2
        self.sign = -1 if self.measure.more_is_better else 1

    @cached_property
    def resamples(self) -> list[Resamples]:
        """Of the rows, and of the groups if there are any."""
        tested = self.first.test_set
        by_row = Resamples(np.arange(tested.n), tested.n, self.seed)
        return [by_row, Resamples(*tested.groups, self.seed)] if tested.groups else [by_row]


class Tested(NamedTuple):
    finding: Finding
    values: tuple[float | None, float | None] | None = None
    """Where the test rests on other figures than the estimates give."""
    agreement: tuple[tuple[int, int], tuple[int, int]] | None = None
    remarks: tuple[tuple[str, Message], ...] = ()


def _mcnemar(a: Contender, b: Contender, contest: Contest) -> Tested:
    if a.estimate.design.trained or b.estimate.design.trained:
        return _on_disagreements(differences.mcnemar, a.evidence, b.evidence, contest)
    return _on_disagreements(differences.mcnemar, a.test_set, b.test_set, contest)


def _adjusted_mcnemar(a: Contender, b: Contender, contest: Contest) -> Tested:
    if contest.measure.needs == "errors":
        return _on_disagreements(differences.adjusted_mcnemar, a.evidence, b.evidence, contest)
    gaps, widest = a.paid - b.paid, float(np.ptp(a.prices, axis=1).max())
    rows = _independent_rows(a.evidence, gaps)
    finding = differences.adjusted_for_costs(gaps, rows, contest.confidence, widest)
    return Tested(finding, remarks=_grouping(a.evidence))


def _on_disagreements(test: Callable[..., Finding], a: Evidence, b: Evidence, contest: Contest) -> Tested:
    both, n = int(np.count_nonzero(a.wrong & b.wrong)), a.n
    only_a, only_b = (int(np.count_nonzero(each.wrong)) - both for each in (a, b))
    rows = _independent_rows(a, a.wrong.astype(float) - b.wrong) if a.groups else a.rows
    finding = test((only_a, only_b), n, rows, contest.confidence, contest.sign)
    rates = [(wrong if contest.sign > 0 else n - wrong) / n for wrong in (only_a + both, only_b + both)]
    agreement = (n - only_a - only_b - both, only_b), (only_a, both)
    return Tested(finding, (rates[0], rates[1]), agreement, _grouping(a))


def _independent_rows(evidence: Evidence, gaps: Floats) -> float:
    return paired_rows(gaps, *evidence.groups, evidence.rows) if evidence.groups else evidence.rows


def _grouping(evidence: Evidence) -> tuple[tuple[str, Message], ...]:
    return (("p", Message("stats.compare.grouped", count=evidence.groups[1])),) if evidence.groups else ()


def _paired_t(a: Contender, b: Contender, contest: Contest, corrected: bool = False) -> Tested:
    first, second = a.by_fold, b.by_fold
    if len(first) != len(second):
        cause = Message(
            "stats.compare.unequal_folds", a=a.label, b=b.label, first=len(first), second=len(second)
        )
        raise refusal(cause, Message("stats.compare.unequal_folds_hint"))
    known, folds = ~np.isnan(first + second), len(first)
    if (kept := int(known.sum())) < 2:
        return Tested(Finding(None), remarks=(("statistic", Message("stats.compare.too_few_folds")),))
    parts = a.evidence.part_sizes if a.estimate.predictions else (1.0, folds - 1.0)
    first, second = first[known], second[known]
    finding = differences.paired_t(first - second, contest.confidence, parts if corrected else None)
    values = float(first.mean()), float(second.mean())
    remark = Message("stats.compare.fold_means")
    if kept < folds:
        remark = Message("stats.compare.folds_left_out", kept=kept, folds=folds)
    return Tested(
        finding, values, remarks=(("difference", remark),) if _differ(values, a, b) or kept < folds else ()
    )


def _differ(values: tuple[float, float], a: Contender, b: Contender) -> bool:
    return any(abs(value - (each.value or 0)) > 5e-5 for value, each in zip(values, (a, b), strict=True))


def _corrected_t(a: Contender, b: Contender, contest: Contest) -> Tested:
    return _paired_t(a, b, contest, corrected=True)


def _z(a: Contender, b: Contender, contest: Contest) -> Tested:
    rows = [
        each.evidence.independent_rows(contest.tail) if each.estimate.predictions else each.estimate.rows or 0
        for each in (a, b)
    ]
    variances = (_cost_variance(a), _cost_variance(b)) if contest.measure.needs == "costs" else None
    means = a.value or 0.0, b.value or 0.0
    return Tested(differences.two_samples(means, (rows[0], rows[1]), contest.confidence, variances))


def _cost_variance(contender: Contender) -> float:
    return float(
        np.average((contender.prices - (contender.value or 0)) ** 2, weights=contender.estimate.confusion)
    )


def _fisher(a: Contender, b: Contender, contest: Contest) -> Tested:
    for each in (a, b):
        if each.estimate.errors is None:
            raise refusal(
                Message("stats.compare.not_whole", name=each.label), Message("common.choices", names=["z"])
            )
    rows = a.estimate.n or 0, b.estimate.n or 0
    hits = round((a.value or 0) * rows[0]), round((b.value or 0) * rows[1])
    remarks = (("statistic", Message("stats.compare.fisher")),)
    return Tested(differences.fisher(hits, rows, contest.confidence), remarks=remarks)


def _delong(a: Contender, b: Contender, contest: Contest) -> Tested:
    gaps, positive = a.ranking.influence - b.ranking.influence, a.test_set.predictions.positive
    if a.test_set.scarcest(positive) == 1:
        remarks = (("statistic", Message("stats.compare.one_member")),)
        return Tested(Finding(a.ranking.value - b.ranking.value), remarks=remarks)
    variance = sum_of_squares(gaps) * a.test_set.inflation(gaps, contest.tail, positive)
    values = a.ranking.value, b.ranking.value
    return Tested(
        differences.known_variance(values, variance, contest.confidence), remarks=_grouping(a.test_set)
    )


def _bootstrap(a: Contender, b: Contender, contest: Contest) -> Tested:
    findings = []
    for resamples in contest.resamples:
        first, second = a.resampled(resamples), b.resampled(resamples)
        gaps = first - second
        findings.append(
            differences.bootstrap(float(gaps[0]), gaps[1:], a.units(resamples), contest.confidence)
        )
    # Groups never make the interval narrower than it is on rows.
    widest = max(findings, key=lambda each: np.ptp(each.ends) if each.ends else np.inf)
    return Tested(widest, (float(first[0]), float(second[0])), remarks=_grouping(a.test_set))


TESTS: dict[str, Callable[[Contender, Contender, Contest], Tested]] = {
    "mcnemar": _mcnemar,
    "adjusted-mcnemar": _adjusted_mcnemar,
    "paired-t": _paired_t,
    "corrected-t": _corrected_t,
    "z": _z,
    "fisher": _fisher,
    "delong": _delong,
    "bootstrap": _bootstrap,
}
