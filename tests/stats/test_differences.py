import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from evaldsl.stats import differences, ranks

seeds, small = st.integers(0, 999), st.integers(0, 40)


def excludes_zero(finding):
    return not finding.ends[0] <= 0 <= finding.ends[1]


def test_holm_gives_statsmodels_figures():
    assert differences.holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


def test_holm_leaves_out_a_test_with_no_p_value():
    assert differences.holm([None, 0.02, 0.7]) == [None, 0.04, 0.7]


@given(seeds, st.integers(2, 30))
def test_paired_t_is_scipys(seed, folds):
    gaps = np.random.default_rng(seed).normal(0.02, 0.05, folds)
    found, wanted = differences.paired_t(gaps, 0.9), stats.ttest_1samp(gaps, 0)
    assert (found.statistic, found.p, *found.ends) == pytest.approx(
        (*wanted, *wanted.confidence_interval(0.9))
    )


@given(small, small, st.integers(1, 100))
def test_mcnemar_is_the_binomial_test_and_its_interval_agrees(only_a, only_b, agreed):
    n = only_a + only_b + agreed
    found = differences.mcnemar((only_a, only_b), n, n, 0.95)
    assert found.p == pytest.approx(stats.binomtest(only_a, n - agreed).pvalue if n > agreed else 1)
    assert found.ends[0] < found.difference < found.ends[1]
    assert excludes_zero(found) == (found.p < 0.05)


@pytest.mark.parametrize("chances", [(0.02, 0.0), (0.1, 0.02), (0.3, 0.3), (0.6, 0.1)])
def test_mcnemars_interval_covers(chances):
    tables = np.random.default_rng(1).multinomial(40, [*chances, 1 - sum(chances)], size=300)
    low, high = np.transpose([differences.mcnemar((b, c), 40, 40, 0.95).ends for b, c, _ in tables.tolist()])
    assert np.mean((low <= chances[0] - chances[1]) & (chances[0] - chances[1] <= high)) >= 0.94


@given(small, small)
def test_adjusted_mcnemar_has_an_interval_that_agrees_and_is_never_a_point(only_a, only_b):
    found = differences.adjusted_mcnemar((only_a, only_b), 300, 100, 0.95)
    assert found.ends[0] < found.difference < found.ends[1]
    assert excludes_zero(found) == (found.p < 0.05)


@given(small, small, small, small)
def test_fisher_is_scipys(a, b, c, d):
    assume(a + b and c + d)
    wanted = stats.fisher_exact([[a, b], [c, d]]).pvalue
    assert differences.fisher((a, c), (a + b, c + d), 0.95).p == pytest.approx(wanted)


@pytest.mark.parametrize("rows", [(50, 50), (8, 60)])
def test_fishers_interval_agrees_with_the_test_and_covers(rows):
    counts = [np.arange(min(each, 16) + 1) for each in rows]
    found = [differences.fisher((a, b), rows, 0.95) for a in counts[0] for b in counts[1]]
    low, high = np.transpose([each.ends for each in found])
    shown = np.array([each.p < 0.05 for each in found])
    assert (low * high >= 0)[shown].all() and (low * high <= 0)[~shown].all()
    for rates in (0.02, 0.1), (0.06, 0.06), (0.05, 0.06), (0.1, 0.01):
        chances = np.outer(*map(stats.binom.pmf, counts, rows, rates)).ravel()
        assert chances[(low <= rates[0] - rates[1]) & (rates[0] - rates[1] <= high)].sum() > 0.95


def test_fisher_on_huge_samples():
    wanted = stats.fisher_exact([[3, 10**6 - 3], [30, 2 * 10**6 - 30]]).pvalue
    assert differences.fisher((3, 30), (10**6, 2 * 10**6), 0.95).p == pytest.approx(wanted)
    assert differences.fisher((3, 10**11), (10**12, 10**12), 0.95).p == 0


@given(seeds, st.integers(2, 9))
def test_exact_wilcoxon_with_ties_and_zeros_counts_every_flip(seed, tables):
    gaps = np.random.default_rng(seed).integers(-2, 5, tables) / 10
    assume(np.ptp(gaps))
    order = stats.rankdata(np.abs(gaps)) * (gaps != 0)
    flips = 1 - 2 * (np.arange(2**tables)[:, None] >> np.arange(tables) & 1)
    assert ranks.wilcoxon(gaps, 0.95).p == pytest.approx(
        np.mean(abs(flips @ order) >= abs(np.sign(gaps) @ order))
    )


@given(seeds, st.integers(26, 80))
def test_wilcoxon_on_many_data_sets_is_scipys(seed, tables):
    gaps = np.random.default_rng(seed).integers(-4, 7, tables) / 10
    found = ranks.wilcoxon(gaps, 0.95)
    assert (found.statistic, found.p) == pytest.approx(
        stats.wilcoxon(gaps, zero_method="zsplit", method="approx")
    )


@pytest.mark.parametrize("tables", [6, 15, 40])
def test_wilcoxons_interval_holds_the_shifts_that_the_test_accepts(tables):
    gaps = np.random.default_rng(tables).normal(size=tables)
    low, high = ranks.wilcoxon(gaps, 0.95).ends
    method = "exact" if tables <= 25 else "approx"
    shifts = low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9
    rejected = [stats.wilcoxon(gaps - shift, method=method).pvalue <= 0.05 for shift in shifts]
    assert rejected == [True, False, False, True]


@given(seeds, st.integers(2, 12), st.integers(3, 6))
def test_friedman_without_ties_is_scipys(seed, tables, models):
    losses = np.random.default_rng(seed).random((tables, models))
    working, wanted = ranks.friedman(losses, 0.95), stats.friedmanchisquare(*losses.T)
    assert (working.value("statistic"), working.value("p")) == pytest.approx(wanted, abs=1e-7)
