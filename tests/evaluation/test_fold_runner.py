"""Splits whose training rows are not the complement of their test rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from evaldsl.data.table import Examples
from evaldsl.evaluation.learning_curve import training_subset
from evaldsl.evaluation.predictions import PredictionAssembler
from evaldsl.evaluation.tuning import Criterion, TunedLearner
from evaldsl.learners.bayes.learner import NaiveBayes
from evaldsl.learners.knn.learner import NearestNeighbours
from evaldsl.learners.majority import Majority
from evaldsl.learners.oner.learner import OneR
from evaldsl.learners.tree.learner import DecisionTree
from evaldsl.splits.folds import Folds, repetitions_from_indices
from tests.learners.helpers import evaluated, fold_by_fold, nominal, numeric, tables
from tests.scripts import run


def bootstrap(rows, seed=0):
    """The last row is never drawn, so that there is always one to test."""
    sample = np.random.default_rng(seed).integers(rows - 1, size=rows)
    return [(sample, np.setdiff1d(np.arange(rows), sample))]


def time_series(rows):
    return list(TimeSeriesSplit(3).split(np.arange(rows)))


def noisy(rows):
    random = np.random.default_rng(0)
    classes = random.integers(2, size=rows)
    x = random.normal(size=(rows, 2)) + classes[:, None] / 2
    return x, classes, Examples((numeric("a", x[:, 0]), numeric("b", x[:, 1])), nominal("c", classes, 2))


@pytest.mark.parametrize("scheme", [bootstrap, time_series])
def test_predictions_are_scikit_learns(scheme):
    x, classes, examples = noisy(120)
    model = make_pipeline(MinMaxScaler(), KNeighborsClassifier(1))
    expected = [model.fit(x[train], classes[train]).predict(x[test]) for train, test in scheme(120)]
    [folds] = repetitions_from_indices(120, scheme(120))
    predicted = evaluated(NearestNeighbours(1, widening=False), examples, folds).predicted
    assert predicted.tolist() == np.concatenate(expected).tolist()


def test_a_row_counts_as_often_as_it_is_drawn():
    examples = Examples((), nominal("c", [0, 0, 1, 0], 2))
    folds = Folds.single(4, np.array([3]), training=np.array([0, 1, 2, 2, 2]))
    assert evaluated(Majority(), examples, folds).predicted.tolist() == [1]


@pytest.mark.parametrize(
    "learner", [NaiveBayes(weka_tails=True), OneR(3), DecisionTree(), NearestNeighbours(3)]
)
@given(examples=tables(), seed=st.integers(0, 99))
def test_each_fold_learns_from_its_training_rows_alone(learner, examples, seed):
    rows = len(examples.target.values)
    for folds in repetitions_from_indices(
        rows, bootstrap(rows, seed) + (time_series(rows) if rows > 3 else [])
    ):
        outputs, expected = evaluated(learner, examples, folds), fold_by_fold(learner, examples, folds)
        np.testing.assert_allclose(outputs.probabilities, expected.probabilities, atol=1e-12)


def test_tuning_keeps_the_copies_of_a_row_in_one_inner_fold():
    """If a copy were in the inner training rows, a single neighbour would look almost perfect."""
    tuned = TunedLearner([NearestNeighbours(1), NearestNeighbours(51)], [{}, {}], 1, Criterion())
    folds = Folds.single(600, np.array([599]), training=np.repeat(np.arange(599), 3))
    assert evaluated(tuned, noisy(600)[2], folds).choices.tolist() == [tuned.settings[1]]


def test_training_sizes_count_neither_copies_nor_unlabelled_rows():
    examples = Examples((), nominal("c", [0, -1, 1, 0, -1, 1], 2))
    explicit = Folds.single(6, np.array([4, 5]), training=np.array([0, 0, 0, 1, 2]))
    complement = Folds.from_assignment(np.array([0, 0, 0, 2, 1, 2]))
    template = PredictionAssembler([explicit, complement], examples, examples, None).template
    assert (template.train_sizes.tolist(), template.table_rows) == ([2, 2, 2], 4)


def test_a_learning_curve_takes_repeated_rows_together():
    assert training_subset(np.array([0, 1, 1, 1, 2, 2]), np.array([3, 2, 0, 1]), 0.5).tolist() == [0, 2, 2]


def drifting(rows=360):
    """Each run of 12 rows has nearly the same `x` and one class. A quarter of them break the rule x > 0."""
    random = np.random.default_rng(0)
    level = random.uniform(-1, 1, rows // 12)
    classes = np.where((level > 0) ^ (random.random(len(level)) < 0.25), "yes", "no")
    x = level.repeat(12) + random.normal(0, 1e-4, rows)
    return pd.DataFrame({"t": np.arange(rows), "x": x, "y": classes.repeat(12)})


@pytest.mark.parametrize("time", ["time t", "ignore t"])
def test_a_test_in_time_order_tunes_as_a_search_over_time_series_splits(time):
    frame = drifting()
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 35]}, cv=TimeSeriesSplit(5))
    best = search.fit(frame[["x"]][:288], frame.y[:288]).best_params_["n_neighbors"]
    data = frame.sample(frac=1, random_state=0) if time == "time t" else frame
    script = f"data target y {time}; model knn k=best [1, 35]; test holdout 20% ordered; test kfold 2"
    ordered, shuffled = run(script, data=data)
    assert [each["k"] for each in ordered.chosen] == [best] == [35]
    assert [each["k"] for each in shuffled.chosen] == [1, 1]


def test_the_final_model_is_tuned_in_time_order_if_the_data_has_times():
    script = "data target y {}; model knn k=best [1, 35]; describe"
    assert "k=35" in str(run(script.format("time t"), data=drifting()))
    assert "k=1" in str(run(script.format("ignore t"), data=drifting()))


def test_tuning_needs_no_order_among_rows_of_one_time():
    frame = drifting().assign(t=np.arange(360) // 180)
    [estimate] = run("data target y time t; model knn k=best [1, 35]; test holdout 50% ordered", data=frame)
    assert (estimate.n, estimate.chosen[0]["k"]) == (180, 1)


def test_a_threshold_is_not_chosen_on_scores_from_before_the_first_positive():
    classes = np.array(["no"] * 40 + ["yes", "no"] * 40)
    x = (classes == "yes") + np.random.default_rng(0).normal(0, 0.1, 120)
    script = "model bayes threshold for recall 90%; test holdout 20% ordered"
    [estimate] = run(script, data=pd.DataFrame({"x": x, "y": classes}))
    assert estimate.chosen[0]["threshold"] > 0.5 and estimate.specificity == 1
