"""Fixed and chosen thresholds, against scikit-learn's measures at every observed score."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.model_selection import FixedThresholdClassifier, PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB

from evaldsl.splits.strategies.kfold import kfold
from evaldsl.stats.prediction_stats import PredictionStats
from evaldsl.stats.threshold_choice import ThresholdGoal, choose_threshold
from tests.scripts import codes, faults, run

GAINS = {
    "f1": metrics.f1_score,
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "error": lambda y, said: -metrics.zero_one_loss(y, said),
    "cost": lambda y, said: -np.sum(metrics.confusion_matrix(y, said) * [[0, 1], [5, 0]]),
    "recall": metrics.recall_score,
    "precision": metrics.precision_score,
    "specificity": lambda y, said: metrics.recall_score(y, said, pos_label=False),
}
RANDOM = np.random.default_rng(3)
ROWS = 120
Y = RANDOM.random(ROWS) < 0.35
X = (RANDOM.normal(size=ROWS) + 1.5 * Y).round(1)
P = (1 / (1 + np.exp(1 - X))).round(2)
FOLD, GROUP = np.arange(ROWS) % 3, np.arange(ROWS) // 20
DATA = 'data "t.csv" target y only x'


def expected(y, scores, measure, level=None):
    candidates = np.unique(scores)[::-1]
    values = np.array([GAINS[measure](y, scores >= each) for each in candidates])
    allowed = candidates[values >= min(values.max(), np.inf if level is None else level) - 1e-10]
    return allowed[0] if level is None or measure == "recall" else allowed[-1]


def save(path, rows):
    lines = (f"{X[i]},{P[i]},{1 - P[i]:.2f},{FOLD[i]},g{GROUP[i]},{'yes' if Y[i] else 'no'}" for i in rows)
    path.write_text("\n".join(["x,p_yes,p_no,fold,site,y", *lines]))


@pytest.fixture(autouse=True)
def tables(folder):
    for name, rows in {"t": range(ROWS), "old": range(80), "new": range(80, ROWS)}.items():
        save(folder / f"{name}.csv", rows)


def thresholds(estimate):
    return [each["threshold"] for each in estimate.chosen]


@given(
    st.lists(st.tuples(st.booleans(), st.integers(-2, 2)), max_size=12),
    st.sampled_from(list(GAINS)),
    st.sampled_from([0.5, 0.7, 1.0]),
    st.integers(0, 1),
)
def test_the_choice_is_that_of_a_search_with_scikit_learn(rows, measure, level, positive):
    y, scores = map(np.array, zip(*rows, (True, 1.0), (False, 0.0), strict=True))
    level = level if measure in ("recall", "precision", "specificity") else None
    actual, costs = np.where(y, positive, 1 - positive), np.array([[0.0, 1], [5, 0]])
    costs, n = costs if positive else costs[::-1, ::-1], len(y)
    stats = PredictionStats(("a", "b"), positive, actual, actual, np.arange(n), np.array([n]), n, costs=costs)
    choice = choose_threshold(scores, stats, ThresholdGoal(measure, level))
    assert choice.threshold == expected(y, scores, measure, level)
    assert choice.is_reached == (level is None or GAINS[measure](y, scores >= choice.threshold) >= level)


def test_a_fixed_threshold_on_a_learner():
    results = run(f"{DATA}; model m = sklearn.GaussianNB threshold 0.2; test folds fold")
    wrapped = FixedThresholdClassifier(GaussianNB(), threshold=0.2)
    said = cross_val_predict(wrapped, X[:, None], Y, cv=PredefinedSplit(FOLD))
    [estimate] = results.estimates
    assert (estimate.recall, estimate.errors) == (metrics.recall_score(Y, said), np.sum(said != Y))
    assert (estimate.threshold, estimate.chosen) == (0.2, None)
    assert "`m` predicts `yes` for a score of 0.2 or more" in str(results)


@pytest.mark.parametrize(
    ("model", "scores", "measure", "level"),
    [
        ("score p_yes threshold for sensitivity 90%", P, "recall", 0.9),
        ("score x threshold for specificity 0.8", X, "specificity", 0.8),
        ("score p_no, p_yes threshold best by cost", P, "cost", None),
    ],
)
def test_a_score_column_chooses_on_the_other_folds(model, scores, measure, level):
    script = f'data "t.csv" target y; cost actual yes predicted no = 5; model m = {model}; test folds fold'
    [estimate] = run(script).estimates
    wanted = np.array([expected(Y[k != FOLD], scores[k != FOLD], measure, level) for k in range(3)])
    assert thresholds(estimate) == pytest.approx(wanted) and estimate.threshold is None
    assert estimate.errors == np.sum((scores >= wanted[FOLD]) != Y)


def test_a_learner_chooses_by_cross_validation_inside_the_training_rows():
    model = "model m = sklearn.GaussianNB threshold best by f1"
    [estimate] = run(f'data "old.csv" target y only x; {model}; test on "new.csv"').estimates
    x, y = X[:80, None], Y[:80]
    folds = kfold((y != y[0]).astype(int), 5, 1)
    splits = [(folds.train(k), folds.test(k)) for k in range(5)]
    threshold = expected(
        y, cross_val_predict(GaussianNB(), x, y, cv=splits, method="predict_proba")[:, 1], "f1"
    )
    said = GaussianNB().fit(x, y).predict_proba(X[80:, None])[:, 1] >= threshold
    assert thresholds(estimate) == pytest.approx([threshold])
    assert estimate.errors == np.sum(said != Y[80:])


def test_an_external_table_gets_the_threshold_of_the_training_table(folder):
    results = run(
        'data "old.csv" target y; model m = score p_yes threshold for recall 90%\n'
        'test on "new.csv"; predict "new.csv" to "out.csv"; describe m'
    )
    threshold = expected(Y[:80], P[:80], "recall", 0.9)
    assert thresholds(results.estimates[0]) == [threshold]
    assert results.estimates[0].errors == np.sum((P[80:] >= threshold) != Y[80:])
    written = csv.DictReader((folder / "out.csv").read_text().splitlines())
    assert [row["predicted"] == "yes" for row in written] == list(P[80:] >= threshold)
    assert " ".join(str(results).split()).count(f"score of {threshold} or more") == 2


@pytest.mark.parametrize(
    ("options", "test"), [("", "rolling 3"), ("group site", "kfold 3"), ("group site", "loo")]
)
def test_each_split_chooses_on_its_training_rows_alone(options, test):
    script = f'data "t.csv" target y {options}; model m = score p_yes threshold best by f1; test {test}'
    [estimate] = run(script).estimates
    parts = np.split(estimate.predictions.rows, estimate.predictions.starts[1:-1])
    others = [
        np.arange(part.min()) if "rolling" in test else np.setdiff1d(range(ROWS), part) for part in parts
    ]
    assert thresholds(estimate) == [expected(Y[rows], P[rows], "f1") for rows in others]


def test_the_bootstrap_chooses_on_its_samples():
    [estimate] = run(
        'data "t.csv" target y; model m = score p_yes threshold for recall 100%; test bootstrap 20'
    ).estimates
    parts = np.split(estimate.predictions.rows, estimate.predictions.starts[1:-1])
    sampled = [np.setdiff1d(range(ROWS), part) for part in parts]
    assert thresholds(estimate) == [P[rows][Y[rows]].min() for rows in sampled]


def test_options_and_a_threshold_are_chosen_together():
    results = run(f"{DATA}; model m = knn k=best [1, 15] threshold for recall 80%; test kfold 3")
    assert [set(each) for each in results.estimates[0].chosen] == [{"k", "threshold"}] * 3
    assert "selected `k=15` in 3 folds" in " ".join(str(results).split())


def test_a_level_out_of_reach_takes_the_nearest_score_and_warns(folder):
    (folder / "u.csv").write_text("y,s\nno,0.9\nyes,0.8\nyes,0.7\nno,0.6\nyes,0.75\nno,0.65\nno,0.1\nyes,0.9")
    results = run(
        'data "u.csv" target y; model m = score s threshold for precision 90%; test holdout 50% ordered'
    )
    assert thresholds(results.estimates[0]) == [0.7] and "threshold-not-reached" in codes(results)


def test_the_thresholds_that_a_learner_or_its_costs_imply_are_stated():
    results = run(
        f"{DATA}; cost actual yes predicted no = 3; model bayes; model b = bayes decide=cost; test kfold 3"
    )
    assert [each.threshold for each in results.estimates] == [0.5, 0.25]


@pytest.mark.parametrize(
    ("rest", "key"),
    [
        (
            "model a = score p_yes; model m = score p_yes threshold best by f1; test all",
            "thresholds.same_rows",
        ),
        ("model bayes threshold best by f1; test resubstitution", "thresholds.same_rows"),
        ('model m = score p_yes threshold best by f1; test on "t.csv"', "thresholds.same_rows"),
        ("model bayes threshold best by auc; test kfold 3", "thresholds.unaffected"),
        ("model bayes threshold best; test kfold 3", "thresholds.best_by_what"),
        ("model bayes threshold best by cost; test kfold 3", "primary_measure.no_costs"),
        ("model bayes threshold for f1 90%; test kfold 3", "thresholds.no_level"),
        ("model bayes threshold 30; test kfold 3", "thresholds.not_a_probability"),
        ("model bayes threshold=0.3; test kfold 3", "engine.model.no_option"),
        ("model bayes threshold 0.3 decide=cost; test kfold 3", "syntax.exclusive"),
        (
            'reset; data "t.csv" target site only x; model bayes threshold 0.3; test kfold 3',
            "thresholds.needs_two",
        ),
    ],
)
def test_errors(rest, key):
    listed, _ = faults(f"{DATA}; {rest}")
    assert [each.split()[-1] for each in listed] == [key]


def test_new_scores_that_happen_to_lie_from_0_to_1_are_not_taken_for_probabilities(folder):
    (folder / "one.csv").write_text("x\n0.3\n")
    [made] = run(
        'data "t.csv" target y; model m = score x threshold for recall 100%; predict "one.csv" to "out.csv"'
    )
    assert made.threshold == X[Y].min() < 0 and made.class_counts["yes"] == 1


def test_a_misworded_threshold_gets_its_forms():
    assert "threshold for recall 90%" in faults("model bayes threshold recall 90%")[1]


def test_the_threshold_of_each_of_many_models_is_stated():
    models = "; ".join(f"model m{k} = score p_yes threshold 0.{k}" for k in range(1, 8))
    said = " ".join(str(run(f'data "t.csv" target y; {models}; test all')).split())
    assert all(f"`m{k}` predicts `yes` for a score of 0.{k} or more" in said for k in range(1, 8))


def test_a_score_with_a_chosen_threshold_is_still_a_score_from_elsewhere():
    models = "model m = score p_no threshold best by f1; model fixed = score p_yes"
    results = run(f'data "t.csv" target y; {models}; test kfold 3; compare')
    assert "reversed-score" in codes(results) and "excluded from training" not in str(results)
