"""`impute`, `discretize` and `select`, and ranges of an option's values."""

import csv
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler

from evaldsl.data.filters import ColumnFilter, interval_labels
from evaldsl.data.table import Column, Examples
from evaldsl.learners.bayes.learner import NaiveBayes
from evaldsl.learners.filtered import FilteredLearner, FilterOptions
from evaldsl.stats.attribute_ranking import merged_gain, ranked
from evaldsl.stats.cut_points import equal_width_cuts, mdl_cuts
from tests.scripts import faults, run

GAPS = 'data """\nx,colour,c\n0,red,a\n1,red,a\n?,blue,b\n8,?,b\n11,blue,b\n10,red,?\n"""'


def frame(rows=60, seed=0):
    """`signal` nearly gives the class, and the other columns are noise."""
    random = np.random.default_rng(seed)
    classes = np.arange(rows) % 2
    columns = {"noise": random.normal(size=rows), "signal": classes * 4 + random.normal(size=rows)}
    return pd.DataFrame(columns | {"more": random.normal(size=rows), "c": np.array(["no", "yes"])[classes]})


def test_impute_uses_the_mean_and_the_mode_and_leaves_the_class():
    # The mean of 0, 1, 8, 11 and 10 is 6, which only the third row then has.
    results = run(
        f"{GAPS} impute; describe data; rule x = 6 or colour = red and x = 8 -> b; otherwise a; test all"
    )
    assert [column.missing for column in results[0].columns] == [0, 0, 1]
    assert results[1].confusion == ((2, 0), (1, 2))
    assert "2 missing values were replaced" in str(results)


def test_discretize_follows_impute_and_where():
    results = run(f'{GAPS} impute discretize 2 where x < 9; rule x = "(4-inf)" -> b; otherwise a; test all')
    assert (results[0].n, results[0].errors) == (3, 0)


def test_a_second_table_goes_through_the_training_tables_filters(folder):
    # The cut is at 5.5. Its own range would put 5 above the cut, and its own mean is below it.
    new = '"""\nx,colour,c\n-90,red,a\n5,red,a\n5.5,red,a\n?,red,b\n5.6,red,b\n"""'
    script = f'{GAPS} only x impute discretize 2; model oner; test on {new}; predict {new} to "out.csv"'
    assert run(script)[0].errors == 0
    rows = list(csv.DictReader((folder / "out.csv").open(encoding="utf-8-sig")))
    assert [row["predicted"] for row in rows] == list("aaabb") and rows[2]["x"] == "5.5"


@given(st.lists(st.integers(-64, 64), min_size=2, unique=True), st.integers(2, 9))
def test_equal_width_cuts_are_scikit_learns(numbers, bins):
    values = np.array(numbers, dtype=float)
    edges = KBinsDiscretizer(bins, strategy="uniform").fit(values[:, None]).bin_edges_[0]
    assert equal_width_cuts(values, bins) == pytest.approx(edges[1:-1])


def test_intervals_hold_their_upper_end_and_have_distinct_names():
    column = ColumnFilter(cuts=np.array([1.0, 2.5])).apply(Column("x", np.array([1, 1.1, np.nan, 9])))
    assert column.values.tolist() == [0, 1, -1, 2]
    assert column.labels == ("(-inf-1]", "(1-2.5]", "(2.5-inf)")
    assert len(set(interval_labels(np.array([1e-9, 2e-9, 3e-9])))) == 4
    assert equal_width_cuts(np.array([-1.7e308, 1.7e308]), 2).tolist() == [0]


def test_mdl_cuts_of_iris_are_wekas():
    from sklearn.datasets import load_iris

    values, classes = load_iris(return_X_y=True)
    cuts = [mdl_cuts(column, classes).round(6).tolist() for column in values.T]
    assert cuts == [[5.55, 6.15], [2.95, 3.35], [2.45, 4.75], [0.8, 1.75]]
    assert not len(mdl_cuts(np.arange(8.0), np.arange(8) % 2))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1))
def test_the_gain_of_a_complete_column_is_the_mutual_information(pairs):
    codes, classes = np.array(pairs).T
    assert merged_gain(codes, classes) == pytest.approx(
        mutual_info_score(codes, classes) / np.log(2), abs=1e-9
    )


def test_a_missing_value_is_shared_among_the_values():
    # The table becomes [[1.5, 0.5], [0.5, 1.5]], whose gain is 1 - H(1/4).
    assert merged_gain(np.array([0, 1, -1, -1]), np.array([0, 1, 0, 1])) == pytest.approx(0.188722, abs=1e-6)


def test_ties_are_ranked_as_in_weka():
    assert ranked([0.854, 0.294, 1, 1]) == [3, 2, 0, 1]
    assert ranked([0, 0, 0, 0, 0, 0, 0, 0.215]) == [7, 6, 1, 2, 3, 4, 5, 0]


@given(st.lists(st.integers(0, 5)))
def test_the_ranking_is_in_descending_order(gains):
    order = ranked(gains)
    assert sorted(order) == list(range(len(gains)))
    assert [gains[at] for at in order] == sorted(gains, reverse=True)


@pytest.mark.parametrize("options", [FilterOptions(4), FilterOptions("mdl", 1), FilterOptions(select=1)])
def test_rows_outside_the_training_set_do_not_affect_the_filters(options):
    table, training = frame(), np.arange(20)
    learner = pickle.loads(pickle.dumps(FilteredLearner(NaiveBayes(), options)))
    target = Column("c", (table.c == "yes").to_numpy(np.int32), ("no", "yes"))
    features = tuple(Column(name, table[name].to_numpy()) for name in ("noise", "signal"))
    # In the other rows `noise` gives the class, on a far wider scale, and `signal` does not.
    others = [100.0 * target.values[20:], np.zeros(40)]
    changed = tuple(
        Column(c.name, np.r_[c.values[:20], rest]) for c, rest in zip(features, others, strict=True)
    )
    first, second = (
        learner.trainer(Examples(each, target)).fit(training).classify(features, np.arange(60))
        for each in (features, changed)
    )
    assert first.probabilities == pytest.approx(second.probabilities)


@pytest.mark.parametrize("learner", ["knn", "sklearn.LogisticRegression", "pipeline", "bare"])
def test_select_gives_any_learner_only_the_informative_column(learner):
    models = {"pipeline": Pipeline([("scale", StandardScaler()), ("fit", LogisticRegression())])}
    script = f"data; model a = {learner} select=1; model b = {learner} only signal; describe a"
    results = run(
        script + "; test kfold 5 with a, b", data=frame(), models=models | {"bare": LogisticRegression()}
    )
    assert results[1].brier == pytest.approx(results[2].brier)
    assert "selected the attribute signal" in " ".join(str(results).replace("`", "").split())


def test_filters_combine_with_tuning_thresholds_costs_and_estimators():
    script = """data; cost actual yes predicted no = 5
    model tuned = bayes discretize=best [mdl, 2] select=best 1..2 threshold best by f1
    model costly = tree discretize=4 decide=cost
    model piped = pipeline discretize=5
    test kfold 3; describe tuned"""
    pipeline = Pipeline([("scale", StandardScaler()), ("fit", LogisticRegression())])
    results = run(script, data=frame(), models={"pipeline": pipeline})
    assert all(set(chosen) == {"discretize", "select", "threshold"} for chosen in results[0].chosen)
    assert all(each.error < 0.2 for each in list(results)[:3])


def test_a_pipelines_step_named_select_can_still_be_switched_off():
    pipeline = Pipeline(
        [("select", StandardScaler(with_mean=False, with_std=False)), ("fit", LogisticRegression())]
    )
    results = run("data; model m select=passthrough; test kfold 3", data=frame(), models={"m": pipeline})
    assert results[0].error < 0.2


def test_a_classifier_in_weka_gets_the_figures_of_wekas_own_filters():
    pytest.importorskip("jpype")
    script = """data
    model ours = JRip discretize=4
    model theirs = FilteredClassifier -F "weka.filters.unsupervised.attribute.Discretize -B 4" -W {}
    test kfold 5"""
    ours, theirs = run(script.format("weka.classifiers.rules.JRip"), data=frame())
    assert (ours.fold_errors, ours.brier) == (theirs.fold_errors, pytest.approx(theirs.brier))


def test_a_range_stands_for_its_list():
    script = "data weather.numeric; model knn k={}; model t = knn k=best {}; test kfold 3"
    ranged, listed = run(script.format("[1..3, 7]", "2..4")), run(script.format("[1, 2, 3, 7]", "[2, 3, 4]"))
    assert [each.model for each in ranged] == ["knn_k1", "knn_k2", "knn_k3", "knn_k7", "t"]
    assert [(each.errors, each.chosen) for each in ranged] == [(each.errors, each.chosen) for each in listed]
    script = "data; model t = sklearn.DecisionTreeClassifier splitter=best max_depth=1..2; test kfold 2"
    assert [each.model for each in run(script, data=frame())] == ["t_max_depth1", "t_max_depth2"]


@pytest.mark.parametrize(
    ("statement", "key"),
    [
        ("model knn k=5..1", "filters.bad_range"),
        ("model knn k=best 0.1..2", "filters.bad_range"),
        ("model knn k=1...3", "filters.bad_range"),
        ("model knn k=0..3", "engine.number.too_small"),
        ("model knn k=1..99999999999999", "engine.model.too_many"),
        ("model knn k=[1..3, 2]", "engine.model.repeated_value"),
        ("model J48 -M 3..1", "filters.bad_range"),
        ("model bayes discretize=yes", "filters.bad_value"),
        ("model bayes discretize=1", "engine.number.too_small"),
        ("model sklearn.SVC select=(1, 2)", "filters.bad_value"),
        ("model sklearn.SVC select=0.5", "engine.number.not_whole"),
        ("data weather.numeric discretize mdl", "filters.mdl_on_data"),
        ("data weather.numeric discretize 1001", "engine.number.too_large"),
    ],
)
def test_a_wrong_value_is_refused(statement, key):
    [found], _ = faults(statement)
    assert found.split()[1] == key
