"""Builds the comparison of models over several data sets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.diagnostics import Message, WarningRecord, user_error
from evaldsl.results.comparisons.methods import compared_pairs, method_across
from evaldsl.results.comparisons.pairwise import build_comparison
from evaldsl.results.records import Comparison, Ranking
from evaldsl.stats.bayesian_tests import DEFAULT_ROPE, signed_rank
from evaldsl.stats.error_intervals import NO_VARIATION
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.rank_tests import friedman, wilcoxon
from evaldsl.stats.significance_tests import DifferenceTest, holm


def compare_across(
    scores: Floats,
    tables: Sequence[str],
    models: Sequence[str],
    measure: str,
    method: str | None,
    confidence: float,
    seed: int = 1,
    baseline: str | None = None,
    rope: float = DEFAULT_ROPE,
) -> Sequence[Comparison | Ranking]:
    """Compare scores with a row per table. A table with an undefined score is left out, with a warning."""
    scores = np.asarray(scores, dtype=float)
    if len(models) < 2:
        raise user_error(Message("stats.compare.too_few"), Message("stats.compare.too_few_hint"))
    complete = [not np.isnan(row).any() for row in scores]
    kept = tuple(name for name, whole in zip(tables, complete, strict=True) if whole)
    if len(kept) < 2:
        raise user_error(Message("stats.compare.too_few_tables", measure=measure))
    notices: tuple[WarningRecord, ...] = ()
    if dropped := [name for name, whole in zip(tables, complete, strict=True) if not whole]:
        message = Message("stats.tables_left_out", tables=dropped, count=len(dropped), measure=measure)
        notices = (WarningRecord("table-left-out", message),)
    scores, method = scores[complete], method_across(len(models), measure, method)
    if method == "friedman":
        return [replace(_ranking(scores, kept, models, measure, confidence), notices=notices)]
    pairs, means = compared_pairs(models, baseline), scores.mean(axis=0).tolist()
    tests = [
        signed_rank(differences, rope, seed) if method == "bayesian" else wilcoxon(differences, confidence)
        for differences in (scores[:, a] - scores[:, b] for a, b in pairs)
    ]
    comparisons = []
    for (a, b), test, p in zip(pairs, tests, holm([test.p for test in tests]), strict=True):
        found = build_comparison(test, p, (models[a], models[b]), measure, method, confidence)
        remarks = {**found.remarks, **_remarks(test, len(kept), confidence)}
        found = replace(found, values=(means[a], means[b]), has_baseline=baseline is not None)
        better = None if "better" in remarks else found.better
        comparisons.append(replace(found, better=better, remarks=remarks, notices=notices))
    return comparisons


def _remarks(test: DifferenceTest, tables: int, confidence: float) -> dict[str, Message]:
    remarks = {}
    if test.posterior:
        remarks["probabilities"] = Message("comparisons.signed_rank", tables=tables)
        # The prior is so weak that two data sets can give a probability above 95%.
        if (chance := 2.0 ** (1 - tables)) >= 1 - confidence:
            remarks["better"] = Message("comparisons.few_tables", tables=tables, chance=chance)
    if test.posterior or test.p is not None:
        remarks["difference"] = Message("stats.compare.typical_difference", tables=tables)
    elif abs(test.difference or 0) >= NO_VARIATION:
        remarks["statistic"] = Message("stats.compare.same_difference", tables=tables)
    if test.p is not None and test.ends is None:
        remarks["interval"] = Message("stats.compare.no_interval", tables=tables, confidence=confidence)
    return remarks


def _ranking(
    scores: Floats, tables: tuple[str, ...], models: Sequence[str], measure: str, confidence: float
) -> Ranking:
    working = friedman(-scores if MEASURES[measure].higher_is_better else scores, confidence)
    ranks = dict(zip(models, working.values["ranks"].tolist(), strict=True))
    varies, gap = np.ptp(scores, axis=1).max() >= NO_VARIATION, working.value("critical_difference")
    pairs = combinations(sorted(ranks, key=ranks.__getitem__), 2)
    is_significant = working.value("p") < 1 - confidence
    differing = [(a, b) for a, b in pairs if is_significant and ranks[b] - ranks[a] > gap]
    return Ranking(
        method="friedman",
        measure=measure,
        ranks=ranks,
        statistic=max(working.value("statistic"), 0.0) if varies else None,
        p=working.value("p") if varies else None,
        critical_difference=gap,
        confidence=confidence,
        tables=tables,
        scores=tuple(map(tuple, scores.tolist())),
        differing=tuple(differing),
        working=working,
    )
