"""The setting `measure`: what the primary measure heads, and what it decides."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from sklearn.metrics import f1_score, roc_auc_score

from evaldsl.report.charts import selection
from evaldsl.report.charts.subgroup_intervals import subgroup_charts
from evaldsl.results.measure_inputs import fold_values
from tests.report.picture_samples import texts
from tests.scripts import codes, faults, run

RANDOM = np.random.default_rng(4)
ROWS = 240
Y = RANDOM.random(ROWS) < 0.2
X = RANDOM.normal(size=ROWS) + 0.5 * Y
EAGER, FOLD = (1 / (1 + np.exp(-0.5 - X))).round(3), np.arange(ROWS) % 4
TIMID = (RANDOM.random(ROWS) * 0.505).round(3)
DATA = 'data "t.csv" target y only x'
MODELS = 'data "t.csv" target y; model timid = score timid; model eager = score eager'


@pytest.fixture(autouse=True)
def table(folder):
    rows = (f"{X[i]:.4f},{EAGER[i]},{TIMID[i]},{FOLD[i]},{'yes' if Y[i] else 'no'}" for i in range(ROWS))
    (folder / "t.csv").write_text("\n".join(["x,eager,timid,fold,y", *rows]))


def words(results):
    return " ".join(str(results).split())


def test_the_primary_measure_heads_the_answer_and_the_table():
    assert "`timid` has the lowest error rate" in words(run(f"{MODELS}; test all"))
    results = run(f"measure f1, sensitivity, mcc; {MODELS}; test all")
    assert f"`eager` has the best F1, {f1_score(Y, EAGER >= 0.5):.3f}" in words(results)
    assert "F1 95% CI Recall MCC" in words(results)


def test_with_costs_the_charts_show_the_mean_cost():
    results = run(f"{MODELS}; cost actual yes predicted no = 9; test folds fold")
    assert "Mean cost 95% CI" in words(results)
    cost = np.mean(np.where(EAGER >= 0.5, ~Y, 9 * Y))
    for picture in selection.for_estimates(results.estimates)[:2]:
        assert {"Mean cost", f"{cost:.3f}"} <= set(texts(picture))


def test_the_values_by_fold_are_those_of_scikit_learn():
    eager = run(f"{MODELS}; test folds fold").estimates[1]
    folds = [k == FOLD for k in range(4)]
    assert fold_values(eager, "f1") == pytest.approx([f1_score(Y[k], EAGER[k] >= 0.5) for k in folds])
    assert fold_values(eager, "auc") == pytest.approx([roc_auc_score(Y[k], EAGER[k]) for k in folds])


def test_ranges_and_several_statements_are_in_the_primary_measure():
    assert "the AUC of `bayes` ranges from 0." in words(
        run(f"measure auc; {DATA}; model bayes; test holdout 20%, 40%")
    )
    results = run(f"measure auc; {DATA}; model bayes; test holdout 30%; test kfold 4 curve 2")
    assert "Of the 2 values of the AUC" in words(results)
    assert results.estimates[1].curve[-1].headline[1] == results.estimates[1].auc


def test_compare_goes_by_the_primary_measure_of_its_test():
    results = run(f"{MODELS}; test all; compare; measure auc; test all; compare; compare by error")
    assert [each.measure for each in results if each.kind == "comparison"] == ["error", "auc", "error"]


@pytest.mark.parametrize(
    ("setting", "k"), [("", 61), ("measure recall", 1), ("cost actual yes predicted no = 50", 1)]
)
def test_best_picks_by_the_primary_measure(setting, k):
    """Many neighbours never predict the rare class, which is best only by the error."""
    [estimate] = run(f"{DATA}; model knn k=best [61, 1]\n{setting}\ntest holdout 25%").estimates
    assert estimate.chosen == ({"k": k},)


def test_a_model_without_the_primary_measure_comes_last_and_is_warned_of():
    results = run(f"measure auc; {MODELS}; rule x > 9 -> yes; otherwise no; test all")
    assert "`eager` has the best AUC" in words(results) and "undefined-measure" in codes(results)


def test_given_figures_take_the_measures_that_they_can_have():
    matrix = 'given m = confusion """\nactual yes no\nyes 30 10\nno 20 40\n"""'
    assert "The recall of `m` is 0.750" in words(run(f"measure auc, recall; {matrix}"))
    assert "The error rate of `g` is 10.0%" in words(run("measure auc; given g = 10 errors in 100"))


@pytest.mark.parametrize(
    ("script", "key"),
    [
        ("measure f11; model bayes", "engine.compare.no_measure"),
        ("measure error, cost; model bayes", "primary_measure.no_costs"),
        ("measure calibration_slope; model knn k=best [1, 3]", "stats.compare.no_direction"),
    ],
)
def test_errors(script, key):
    listed, _ = faults(f"{DATA}; {script}; test kfold 3")
    assert [each.split()[-1] for each in listed] == [key]


def test_charts_call_a_macro_average_by_its_name():
    frame = pd.DataFrame({"x": X * 12345.6, "y": np.array(["a", "b", "c"])[FOLD % 3]})
    results = run(
        "measure f1; model knn k=[1, 5]; test kfold 3 curve 2 by x as cv; show tuning, folds", data=frame
    )
    for chart in ("intervals", "folds", "slices", "curve", "tuning"):
        words = [each.get_text() for each in results.figure(chart).findobj(Text)]
        assert "Macro-averaged F1" in words and "F1" not in words, chart


def test_the_limits_of_a_quartile_are_shown_whole_or_not_at_all():
    frame = pd.DataFrame({"x": X * 12345.6, "y": Y})
    [picture] = subgroup_charts(run("model bayes; test kfold 3 by x", data=frame).estimates)
    assert ">q1 (" in picture.draw("en", False)
    assert ">q1<" in picture.draw("en", True) and "…" not in picture.draw("en", True)
