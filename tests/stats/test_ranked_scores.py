import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from evaldsl.arrays import assembled
from evaldsl.stats import curves
from evaldsl.stats.ranked_scores import RankedScores
from tests.stats.samples import placements, scored


@st.composite
def cases(draw):
    actual, probabilities = scored(draw(st.integers(0, 99)), draw(st.integers(4, 60)))
    return actual == 1, probabilities[:, 1].round(draw(st.sampled_from([0, 1, 9])))


@given(cases())
def test_auc_and_its_variance_are_delongs(case):
    is_member, scores = case
    figure, (members, others) = RankedScores(scores, is_member).auc(), placements(is_member, scores)
    assert figure.value == pytest.approx(metrics.roc_auc_score(is_member, scores))
    wanted = members.var(ddof=1) / len(members) + others.var(ddof=1) / len(others)
    influence = assembled(figure.influence, len(scores))
    assert influence @ influence == pytest.approx(wanted)


@given(cases(), st.integers(1, 12))
def test_only_pairs_within_a_part_count(case, size):
    is_member, scores = case
    part = np.arange(len(scores)) // size
    pairs = is_member[:, None] & ~is_member & (part[:, None] == part)
    wins = (np.sign(scores[:, None] - scores) + 1) / 2
    figure = RankedScores(scores, is_member, np.append(0, np.bincount(part).cumsum())).auc()
    if not pairs.any():
        assert figure is None
        return
    residuals = (wins - wins[pairs].mean()) * pairs / pairs.sum()
    alike = np.where(is_member, is_member.sum(), (~is_member).sum())
    assert figure.value == pytest.approx(wins[pairs].mean())
    assert assembled(figure.influence, len(scores)) == pytest.approx(
        (residuals.sum(0) + residuals.sum(1)) * np.sqrt(alike / (alike - 1))
    )


@given(cases(), st.integers(0, 3))
def test_average_precision_and_the_pull_of_a_row_on_it(case, row):
    is_member, scores = case
    figure, weights = RankedScores(scores, is_member).average_precision(), np.ones(len(scores))
    weights[row] += 1e-6
    nudged = metrics.average_precision_score(is_member, scores, sample_weight=weights)
    assert figure.value == pytest.approx(metrics.average_precision_score(is_member, scores))
    assert assembled(figure.influence, len(scores))[row] == pytest.approx(
        (nudged - figure.value) / 1e-6, abs=1e-5
    )


@pytest.mark.parametrize(
    ("is_member", "scores", "auc"), [([1, 1, 0, 0], [0.8, 0.4, 0.4, 0.1], 0.875), ([1, 0], [1e-12, 0], 1)]
)
def test_only_equal_scores_tie(is_member, scores, auc):
    assert RankedScores(np.array(scores), np.array(is_member, dtype=bool)).auc().value == auc


@given(cases())
def test_curves_are_scikit_learns(case):
    is_positive, scores = case
    fpr, tpr, _ = metrics.roc_curve(is_positive, scores, drop_intermediate=False)
    np.testing.assert_allclose(curves.roc(is_positive, scores), (fpr, tpr))
    precision, recall, _ = metrics.precision_recall_curve(is_positive, scores)
    found = np.array(curves.precision_recall(is_positive, scores))
    np.testing.assert_allclose(found[:, 1:], (recall[-2::-1], precision[-2::-1]))


@given(cases(), st.floats(0, 0.99))
def test_net_benefit_and_lift_follow_from_the_confusion_matrix(case, threshold):
    is_positive, scores = case
    flagged = scores >= threshold
    _, fp, _, tp = metrics.confusion_matrix(is_positive, flagged, labels=[False, True]).ravel()
    benefit = (tp - fp * threshold / (1 - threshold)) / len(scores)
    assert curves.net_benefit(is_positive, scores, np.array([threshold])) == pytest.approx([benefit])
    if flagged.any():
        lift = metrics.precision_score(is_positive, flagged) / is_positive.mean()
        assert curves.lift(is_positive, scores, np.array([flagged.mean()])) == pytest.approx([lift], abs=1e-9)


def test_a_common_probability_does_not_absorb_its_neighbours():
    assert curves.quantile_bins(np.repeat([0.9, 0.1], [95, 5]), 10).tolist() == [1] * 95 + [0] * 5


def test_fawcetts_figure():
    scores = (
        np.array([90, 80, 70, 60, 55, 54, 53, 52, 51, 50.5, 40, 39, 38, 37, 36, 35, 34, 33, 30, 10]) / 100
    )
    is_positive = np.array(list("ppnpppnnpnpnpnnnpnpn")) == "p"
    corners = {
        (0, 0),
        (0, 2),
        (1, 2),
        (1, 5),
        (3, 5),
        (3, 6),
        (4, 6),
        (4, 7),
        (5, 7),
        (5, 8),
        (8, 8),
        (9, 10),
    }
    assert corners <= set(map(tuple, np.round(np.transpose(curves.roc(is_positive, scores)) * 10).tolist()))
    assert RankedScores(scores, is_positive).auc().value == 0.68


def test_one_class_has_no_curve():
    assert not len(curves.roc(np.ones(3, dtype=bool), np.arange(3.0))[0])
    assert not len(curves.precision_recall(np.zeros(3, dtype=bool), np.arange(3.0))[0])


@pytest.mark.parametrize(
    ("other", "mirrors"), [([0.9, 0.5, 0.5, 0.1], True), ([0.9, 0.5, 0.6, 0.1], False), ([4, 3, 2, 1], False)]
)
def test_a_column_mirrors_another_only_with_the_same_ties(other, mirrors):
    ranked = RankedScores(np.array([0.1, 0.5, 0.5, 0.9]), np.arange(4) % 2 == 1)
    assert ranked.is_reversed_by(np.array(other)) == mirrors


def test_curves_when_only_the_lowest_score_is_of_a_class():
    is_lowest, scores = np.array([True, False]), np.array([0.2, 0.7])
    assert np.array(curves.roc(is_lowest, scores)).tolist() == [[0, 1, 1], [0, 0, 1]]
    assert np.array(curves.roc(~is_lowest, scores)).tolist() == [[0, 0, 1], [0, 1, 1]]
    assert np.array(curves.precision_recall(is_lowest, scores)).tolist() == [[0, 0, 1], [0, 0, 0.5]]
