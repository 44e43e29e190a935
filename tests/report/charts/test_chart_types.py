"""Which pictures are chosen, and that each shows the right figures in the right places."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from evaldsl.diagnostics import translate
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.learners.model_summary import TreeNode
from evaldsl.report.charts import score_curve_points, selection
from evaldsl.report.charts.canvas import Canvas, ChartFigure
from evaldsl.report.charts.confusion_heat_map import most_confused
from evaldsl.report.charts.critical_difference import cliques
from evaldsl.report.charts.fold_spread import even_sample
from evaldsl.report.charts.pairwise_differences import difference_charts
from evaldsl.report.charts.style import BLUE
from evaldsl.results.records import Bounds, Estimate, Interval
from tests.report import picture_samples as samples
from tests.report.picture_samples import estimate, texts

CURVES = ["roc", "pr", "calibration"]
LETTERS = tuple("abcdefghijklm")


def kinds(pictures):
    return [picture.description.key.split(".")[1] for picture in pictures]


def given_rate(name, error, low, high, **more):
    interval = Interval("exact", 0.95, low, high, 0.1)
    return Estimate(
        name=name,
        measures={"error": error, "accuracy": 1 - error},
        interval=interval,
        bounds={"error": Bounds(low, high)},
        design=EvaluationDesign("rate"),
        **more,
    )


def without_scores(result):
    return replace(result, predictions=result.predictions._replace(probabilities=None))


def tree_pictures(tree):
    return selection.for_description(samples.description(tree))


@pytest.mark.parametrize(
    ("estimates", "expected"),
    [
        ([], []),
        ([given_rate("a", 0.2, 0.1, 0.3)], []),
        ([given_rate("a", 0.2, 0.1, 0.3, fold_rates=(0.1, 0.3))], ["folds"]),
        ([given_rate("a", 0, 0, 0.3, fold_rates=(0, 0))], []),
        ([without_scores(estimate())], ["folds"]),
        ([estimate(), estimate("bayes")], ["intervals", "folds", *CURVES]),
        ([estimate(folds=200)], CURVES),
        ([estimate(rows=14, folds=2)], ["folds", *CURVES]),
        ([estimate(rows=40, folds=4)], ["folds", *CURVES]),
        ([replace(estimate(rows=10, folds=1), design=EvaluationDesign("all", "elsewhere"))], CURVES),
        ([estimate(curve=5)], ["folds", "learning", *CURVES]),
        ([estimate(classes=LETTERS[:12])], ["folds", *CURVES]),
        ([estimate(classes=LETTERS)], ["folds", "heat_map", *CURVES]),
        ([estimate(folds=1, share=0.1), estimate(folds=1, share=0.5)], ["shares"]),
    ],
)
def test_only_the_pictures_that_the_estimates_call_for(estimates, expected):
    assert kinds(samples.all_charts(estimates)) == expected


def test_scores_that_are_not_probabilities_get_no_calibration():
    said = estimate(folds=1).predictions
    ranked = replace(
        estimate(folds=1), predictions=said._replace(probabilities=None, scores=said.probabilities * 9)
    )
    assert kinds(samples.all_charts([ranked])) == CURVES[:2]


def test_rows_of_one_class_get_no_curves():
    said = estimate(folds=1).predictions
    alike = replace(estimate(folds=1), predictions=said._replace(actual=said.actual * 0))
    assert samples.all_charts([alike]) == []


def test_differences_are_drawn_from_two_pairs_with_intervals():
    three = samples.comparisons(["a", "b", "c"])
    assert difference_charts(three[:1]) == []
    (picture,) = difference_charts([*three[:2], replace(three[2], interval=None)])
    assert [text for text in texts(picture) if " − " in text] == ["a − b", "a − c"]
    assert "One pair has no interval" in translate(picture.caption, "en")


def test_differences_on_several_tables_name_them():
    (pair,) = samples.comparisons(["a", "b"])
    (picture,) = difference_charts([replace(pair, data="iris"), replace(pair, data="vote")])
    assert {"iris: a − b", "vote: a − b"} <= set(texts(picture))


def test_an_interval_runs_between_the_ticks_of_its_ends():
    (picture,) = samples.all_charts([given_rate("a", 0.2, 0.1, 0.3), given_rate("b", 0.5, 0.4, 0.7)])
    root = ElementTree.fromstring(picture.draw("en", False))
    places = {text.text: text.attrib for text in root.iterfind(".//{*}text")}
    (bar,) = (path.get("d") for path in root.iterfind(".//{*}path") if path.get("stroke") == BLUE)
    low, y, high, _ = map(float, re.findall(r"[\d.]+", bar))
    assert (low, high) == pytest.approx((float(places["10%"]["x"]), float(places["30%"]["x"])), abs=0.11)
    assert y == pytest.approx(float(places["a"]["y"]), abs=4)


@given(st.lists(st.fractions(0, 1, max_denominator=10**6).map(float), min_size=1, max_size=4))
def test_a_scale_of_rates_holds_them_all_and_stays_between_0_and_1(rates):
    scale = Canvas(100, "en", ChartFigure.blank()).axis_spec("", rates)
    assert 0 <= scale.low <= min(rates) + 1e-9 and max(rates) - 1e-9 <= scale.high <= 1
    assert 2 <= len(set(scale.ticks.values())) == len(scale.ticks) <= 8


def test_folds_that_differ_only_in_size_do_not_fill_the_scale():
    result = given_rate("a", 0.04, 0, 1, fold_rates=(4 / 100, 4 / 101), fold_sizes=(100, 101))
    assert {"3%", "5%"} <= set(texts(samples.all_charts([result])[0]))


def test_curves_of_the_training_rows_are_called_optimistic():
    result = replace(estimate(folds=1), design=EvaluationDesign("resubstitution", "trained"))
    assert ["optimistic" in translate(each.caption, "en") for each in samples.all_charts([result])] == [
        True
    ] * 3


def test_thinned_folds_keep_their_extremes():
    assert even_sample(np.arange(101.0)[::-1], 5).tolist() == [0, 25, 50, 75, 100]


@pytest.mark.parametrize("classes", [LETTERS[:2], LETTERS[:5]])
def test_the_curves_enclose_the_areas_that_scikit_learn_finds(classes):
    said = estimate(classes=classes, rows=5000).predictions
    truth, scores = np.eye(len(classes))[said.actual], said.probabilities
    truth, scores = (truth[:, 1], scores[:, 1]) if len(classes) == 2 else (truth, scores)
    x, y = score_curve_points.roc(score_curve_points.scored_rows(said))
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(truth, scores), abs=0.003)
    recall, precision = score_curve_points.precision_recall(score_curve_points.scored_rows(said))
    assert np.trapezoid(precision, recall) == pytest.approx(average_precision_score(truth, scores), abs=0.005)


@pytest.mark.parametrize(("folds", "note"), [(10, "may differ from the mean AUC"), (200, "are pooled")])
def test_a_pooled_curve_says_so(folds, note):
    result = estimate(folds=folds)
    result = replace(result, measures={**result.measures, **({"auc": 0.8} if folds == 10 else {})})
    assert note in translate(samples.all_charts([result])[-3].caption, "en")
    assert "pool" not in translate(samples.all_charts([estimate(folds=1, share=0.3)])[0].caption, "en")


def test_many_scores_make_few_points():
    assert len(samples.all_charts([estimate(rows=110_000, repeats=2)])[1].draw("en", False)) < 12000


def test_the_mean_curve_of_very_many_classes_says_which_it_holds():
    roc = samples.all_charts([estimate(classes=tuple(map(str, range(40))))])[-3]
    assert "30 largest of the 40 classes" in translate(roc.caption, "en")


def test_a_model_keeps_its_colour_when_another_has_no_curve():
    roc = samples.all_charts([without_scores(estimate("rules")), estimate()])[-1]
    assert BLUE not in roc.draw("en", False)


def test_the_heat_map_has_actual_classes_down_the_side():
    matrix = np.eye(13, dtype=int) * 50
    matrix[1, 4] = 7
    (picture,) = samples.all_charts([given_rate("m", 0.1, 0, 1, classes=LETTERS, confusion=matrix.tolist())])
    found = list(ElementTree.fromstring(picture.draw("en", False)).iterfind(".//{*}text"))
    (count,) = (text for text in found if text.text == "7")
    (row,) = (text for text in found if text.text == "b" and text.get("text-anchor") == "end")
    (column,) = (text for text in found if text.text == "e" and text.get("text-anchor") == "middle")
    assert float(count.get("y")) == pytest.approx(float(row.get("y")), abs=1)
    assert count.get("x") == column.get("x")


def test_of_a_thousand_classes_the_most_confused_are_kept():
    matrix = np.eye(1000, dtype=int)
    matrix[900, 7], matrix[5, 6], matrix[400, 300] = 9, 1, 4
    assert most_confused(matrix, 4).tolist() == [7, 300, 400, 900]


@pytest.mark.parametrize(
    ("differing", "bars"),
    [
        ([], [(0, 3)]),
        (["ad"], [(0, 2), (1, 3)]),
        (["ac", "ad", "bc", "bd"], [(0, 1), (2, 3)]),
        (["ab", "ac", "ad", "bc", "bd", "cd"], []),
    ],
)
def test_bars_join_the_models_not_shown_to_differ(differing, bars):
    assert cliques("abcd", [tuple(pair) for pair in differing]) == bars


def test_a_small_tree_is_drawn_from_the_top_with_wekas_counts():
    (picture,) = tree_pictures(samples.weather_tree())
    assert {"outlook", "= sunny", "≤ 77,5", "(4)", "(3,25/1)"} <= set(texts(picture, "es"))


def test_a_tree_of_a_few_pages_is_whole():
    pictures = tree_pictures(samples.bushy_tree(70))
    assert len(pictures) == 3
    assert sum(texts(picture).count("tested_negative") for picture in pictures) == 70


def test_a_cut_tree_accounts_for_every_leaf():
    (picture,) = tree_pictures(samples.bushy_tree(2000))
    hidden = re.findall(r"… ([\d,]+) leaves", " ".join(texts(picture)))
    assert texts(picture).count("tested_negative") + sum(map(int, hidden)) == 2000


def test_a_tree_deeper_than_pythons_stack_is_drawn():
    tree = TreeNode("yes", 1, 0)
    for level in range(3000):
        tree = samples.split("x", level, TreeNode("no", 1, 0), tree)
    (picture,) = tree_pictures(tree)
    assert "x ≤ 2999" in texts(picture)
    assert "3,001 leaves" in translate(picture.caption, "en")


def test_a_model_that_is_no_tree_has_no_picture():
    assert tree_pictures(None) == []
