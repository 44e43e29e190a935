"""The t tests: of the figures that the estimates give, and over groups where those span the folds."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics

from evaldsl.diagnostics import translate
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.results.estimates.builder import IntervalOptions, from_fold_rates
from tests.stats import samples
from tests.stats.samples import (
    TEN_FOLD,
    estimate,
    predictions,
    scored,
    scored_pair,
    with_fold_errors,
)

GIVEN_FOLDS = EvaluationDesign("folds", "elsewhere", 5)
UNEVEN = [20, 40, 60, 80, 100]


def compared(pair, measure="error", method="corrected-t"):
    return samples.compared(pair, measure, method)


def f1(actual, p):
    return metrics.f1_score(actual, p > 0.5)


def jackknifed(pair, score, part):
    """The corrected t statistic, from scikit-learn's figure without each part in turn."""

    def gap(kept):
        first, second = (
            score(each.predictions.actual[kept], each.predictions.probabilities[kept, 1]) for each in pair
        )
        return first - second

    without = np.array([gap(part != each) for each in np.unique(part)])
    k = len(without)
    return gap(part >= 0) / ((k - 1) * without.std(ddof=1) * np.sqrt(1 / k + 1 / (k - 1)))


@pytest.mark.parametrize(
    ("measure", "score", "within"),
    [
        ("error", lambda actual, p: np.mean(actual != (p > 0.5)), 1e-9),
        ("f1", f1, 1e-9),
        ("kappa", lambda actual, p: metrics.cohen_kappa_score(actual, p > 0.5), 1e-9),
        ("rmse", metrics.root_mean_squared_error, 1e-9),
        ("pooled_auc", metrics.roc_auc_score, 0.1),
        ("average_precision", metrics.average_precision_score, 0.1),
    ],
)
def test_corrected_t_is_of_the_pooled_figure(measure, score, within):
    pair = scored_pair(300, design=GIVEN_FOLDS, sizes=UNEVEN)
    found, values = compared(pair, measure, "corrected-t"), tuple(getattr(each, measure) for each in pair)
    assert (found.values, found.difference) == (values, pytest.approx(values[0] - values[1]))
    assert found.statistic == pytest.approx(jackknifed(pair, score, np.repeat(range(5), UNEVEN)), rel=within)


def test_auc_leaves_out_the_pairs_of_each_fold():
    random, fold = np.random.default_rng(1), np.repeat(range(5), UNEVEN)
    drawn = random.random(300) < np.array([0, 0.5, 0.5, 0.3, 0.1])[fold]
    scores = (special.expit(random.normal(signal * drawn)) for signal in (2, 1))
    pair = [estimate(predictions(drawn, None, each, sizes=UNEVEN), GIVEN_FOLDS) for each in scores]
    actual, (a, b) = pair[0].predictions.actual, (each.predictions.probabilities[:, 1] for each in pair)
    parts = [fold == each for each in range(5)]
    gaps = [0] + [
        metrics.roc_auc_score(actual[at], a[at]) - metrics.roc_auc_score(actual[at], b[at])
        for at in parts[1:]
    ]
    pairs = [actual[at].sum() * (1 - actual[at]).sum() for at in parts]
    without = [np.average(np.delete(gaps, at), weights=np.delete(pairs, at)) for at in range(5)]
    wanted = np.average(gaps, weights=pairs) / (4 * np.std(without, ddof=1) * np.sqrt(1 / 5 + 1 / 4))
    found = compared(pair, "auc")
    assert found.statistic == pytest.approx(wanted, rel=0.01)
    assert np.argsort(found.working.inputs["differences"]).tolist() == np.argsort(without)[::-1].tolist()


def test_a_plain_mean_over_equal_folds_is_tested_on_the_means_of_the_folds():
    pair = scored_pair(design=TEN_FOLD, sizes=[12] * 10)
    first, second = (
        ((each.predictions.probabilities[:, 1] - each.predictions.actual) ** 2).reshape(10, 12).mean(axis=1)
        for each in pair
    )
    assert compared(pair, "brier", "paired-t").p == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_fits_with_their_own_offsets_win_by_auc_and_lose_by_pooled_auc():
    actual, random = np.arange(1000) % 2, np.random.default_rng(1)
    logits = 3 * actual + np.tile(np.repeat([-5, 5], 50), 10), 1.8 * actual
    pair = [
        estimate(
            predictions(actual, None, special.expit(each + random.normal(size=1000)), sizes=[50] * 20),
            TEN_FOLD,
        )
        for each in logits
    ]
    assert [compared(pair, measure).better for measure in ("auc", "pooled_auc")] == ["a", "b"]


@pytest.mark.parametrize(
    ("design", "sizes"), [(TEN_FOLD, [5, 3, 2, 2, 2]), (GIVEN_FOLDS, [3, 3, 3, 3, 2])], ids=["weka's", "even"]
)
def test_errors_keep_wekas_statistic_beside_the_pooled_difference(design, sizes):
    errors = np.array([[1, 2, 0, 1, 2], [1, 0, 0, 0, 1]])
    found = compared([estimate(with_fold_errors(each, sizes), design) for each in errors], method="paired-t")
    assert (found.difference, found.p) == pytest.approx((4 / 14, stats.ttest_rel(*errors / sizes).pvalue))
    assert "weight them equally" in translate(found.remarks["difference"], "en")


def test_a_mean_of_the_folds_that_prints_like_the_pooled_difference_needs_no_remark():
    errors, sizes = np.array([[30, 21, 25], [20, 15, 16]]), [101, 101, 100]
    found = compared(
        [estimate(with_fold_errors(each, sizes), GIVEN_FOLDS) for each in errors], method="paired-t"
    )
    assert found.difference == pytest.approx(25 / 302)
    assert "difference" not in found.remarks


def test_the_means_of_the_folds_name_no_winner_against_the_pooled_errors():
    errors, sizes = ([1] * 9 + [0], [0] * 9 + [20]), [2] * 9 + [200]
    found = compared(
        [estimate(with_fold_errors(each, sizes), TEN_FOLD) for each in errors], method="paired-t"
    )
    assert (found.statistic > 5, found.difference < 0, found.better) == (True, True, None)


@pytest.mark.parametrize("measure", ["recall", "auc"])
def test_a_measure_that_rests_on_one_fold_is_not_tested(measure):
    scores = [0.1, 0.2, 0.6, 0.3, 0.7, 0.4], [0.1, 0.2, 0.3, 0.4, 0.3, 0.4]
    pair = [estimate(predictions([0, 0, 0, 0, 1, 0], None, each, sizes=[2] * 3), TEN_FOLD) for each in scores]
    found = compared(pair, measure)
    assert (found.difference, compared(pair[::-1], measure).difference, found.p) == (1, -1, None)
    assert "single fold" in translate(found.remarks["statistic"], "en")


@pytest.mark.parametrize("spanning", [True, False])
def test_groups_take_the_place_of_the_folds_that_they_span(spanning):
    groups = np.arange(300) % 30 if spanning else np.arange(300) // 10
    pair = scored_pair(300, design=GIVEN_FOLDS, sizes=[60] * 5, groups=groups)
    found, part = compared(pair, "f1"), groups if spanning else np.arange(300) // 60
    assert found.statistic == pytest.approx(jackknifed(pair, f1, part))
    assert ("the 30 groups" in translate(found.remarks["p"], "en")) == spanning


@pytest.mark.parametrize("measure", ["error", "recall", "auc"])
def test_stacked_copies_of_each_case_add_no_evidence(measure):
    def margin(copies):
        case = np.concatenate([np.random.default_rng(seed).permutation(100) for seed in range(copies)])
        pair = [
            estimate(predictions(actual[case], None, p[case], groups=case, sizes=[100] * copies), GIVEN_FOLDS)
            for actual, p in (scored(1, 100, signal=1.5), scored(2, 100))
        ]
        return compared(pair, measure, "corrected-t").interval.margin

    assert margin(10) == pytest.approx(margin(2), rel=0.01)


@pytest.mark.parametrize("measure", ["error", "accuracy"])
def test_corrected_t_takes_two_given_folds_for_halves(measure):
    pair = [from_fold_rates(rates, IntervalOptions()) for rates in ([0.3, 0.5], [0.2, 0.1])]
    wanted = 0.25 / np.sqrt((1 / 2 + 1) * 0.045) * (1 if measure == "error" else -1)
    found = compared(pair, measure, "corrected-t")
    assert (found.statistic, found.remarks) == (pytest.approx(wanted), {})


def test_the_working_of_a_plain_mean_has_the_differences_of_the_folds():
    pair = [
        estimate(with_fold_errors(errors, [4] * 3), TEN_FOLD, costs=1 - np.eye(2))
        for errors in ([0, 0, 0], [1, 0, 3])
    ]
    working = compared(pair, "mean_cost", "paired-t").working
    assert working.inputs["differences"] == pytest.approx([-0.25, 0, -0.75])


def test_given_folds_that_differ_by_two_rows_are_weighed_by_their_rows():
    pair = [estimate(with_fold_errors(each, [4, 4, 6]), GIVEN_FOLDS) for each in ([1, 2, 0], [0, 0, 1])]
    assert compared(pair, method="paired-t").working.value("difference") == pytest.approx(2 / 14)


def test_a_group_that_each_repetition_tests_again_spans_no_folds():
    rows, design = np.tile(np.arange(120), 2), TEN_FOLD._replace(repeats=2)
    pair = [
        estimate(
            predictions(actual[rows], None, p[rows], rows=rows, groups=rows // 4, sizes=[24] * 10), design
        )
        for actual, p in (scored(1, 120), scored(2, 120))
    ]
    assert compared(pair, "f1").working.inputs["folds"] == 10
