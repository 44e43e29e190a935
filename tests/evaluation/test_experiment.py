import numpy as np
import polars as pl
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evaldsl
from evaldsl.evaluation.fold_runner import FoldRunner
from evaldsl.learners import fold_counts
from evaldsl.learners.tree import learner
from tests.scripts import run

EVERY_LEARNER = (
    "model majority; model oner; model bayes; model tree; model knn; model IBk k=3; model NaiveBayes\n"
    "model grown = tree pruned=no; model tuned = knn k=best [1, 5, 15]\n"
    "model cut = tree min_leaf=best [1, 20]\n"
    "model sklearn.DecisionTreeClassifier\n"
)


def table(rows, signal, seed=0):
    chance = np.random.default_rng(seed)
    classes = chance.permutation(np.arange(rows) % 2)
    numbers = {f"x{i}": chance.normal(size=rows) + signal * classes for i in range(3)}
    return pl.DataFrame({**numbers, "k": chance.choice(["red", "green", "blue"], rows), "c": classes})


def test_on_shuffled_labels_every_learner_scores_at_chance():
    """One table's error has a deviation of about 0.04, so the mean of four has about 0.02."""
    runs = [evaldsl.run(EVERY_LEARNER + "test kfold 5", data=table(200, 0, seed)) for seed in range(4)]
    errors = np.mean([[result.error for result in results] for results in runs], axis=0)
    assert errors == pytest.approx(0.5, abs=0.06)


def test_a_leak_would_show():
    assert evaldsl.run("model knn; test resubstitution", data=table(200, 0))[0].error == 0


def test_no_learner_sees_the_classes_of_the_rows_that_it_is_tested_on():
    honest = table(90, 1)
    flipped = honest.with_columns(
        pl.when(pl.int_range(90) >= 60).then(1 - pl.col("c")).otherwise("c").alias("c")
    )
    one, other = (
        evaldsl.run(EVERY_LEARNER + "test holdout 33% ordered", data=each) for each in (honest, flipped)
    )
    for a, b in zip(one, other, strict=True):
        assert a.predictions.probabilities.tolist() == b.predictions.probabilities.tolist()


@pytest.mark.parametrize(
    "strategy", ["kfold 7 repeat 2 curve 2", "loo with majority, oner, bayes, tree, knn, IBk"]
)
def test_results_are_the_same_for_any_number_of_jobs(strategy):
    script, data = f"{EVERY_LEARNER}test {strategy}; compare", table(45, 1)
    assert (
        evaldsl.run(script, data=data, jobs=1).to_json() == evaldsl.run(script, data=data, jobs=3).to_json()
    )


@pytest.mark.parametrize("strategy", ["kfold 3 repeat 7", "holdout 30% repeat 7"])
def test_several_repetitions_are_trained_together_as_they_are_alone(strategy, monkeypatch):
    script = f"model majority; model oner; model bayes; model NaiveBayes; model tree; test {strategy}"
    data, repetitions, run_task = table(60, 1), [], FoldRunner.run

    def record(runner, task):
        repetitions.append(task.repetitions)
        return run_task(runner, task)

    monkeypatch.setattr(FoldRunner, "run", record)
    together = evaldsl.run(script, data=data, jobs=1).to_json()
    assert repetitions == [7] * 5
    monkeypatch.setattr(learner, "_trees_at_once", lambda examples: 1)
    monkeypatch.setattr(fold_counts, "CELLS_AT_ONCE", 0)
    assert evaldsl.run(script, data=data, jobs=1).to_json() == together
    assert set(repetitions[5:]) == {1}


def test_tuning_picks_what_suits_the_data_and_predicts_as_that_model_does():
    tuned, fixed = run("model a = knn k=best [1, 25]; model b = knn k=25; test kfold 3", data=table(600, 0.7))
    assert tuned.chosen == ({"k": 25},) * 3
    assert (tuned.confusion, fixed.chosen) == (fixed.confusion, None)


def test_a_learning_curve_trains_on_growing_parts_and_ends_at_the_test():
    [result] = run("model bayes; test kfold 5 repeat 4 curve 20", data=table(100, 1))
    assert [point.rows for point in result.curve] == list(range(4, 81, 4))
    assert result.curve[-1].error == result.error < result.curve[0].error - 0.05


def test_leave_one_out_is_widened_to_hold_ten_folds():
    """With balanced classes, the class left out is always the rarer in training."""
    script = "model majority; test loo as wide; test kfold 10 as ten; test loo method adjusted as own"
    results = run(script, data=table(40, 0))
    assert results["wide"].error == 1
    assert results["wide"].interval.low == results["ten"].interval.low < results["own"].interval.low


def test_a_separate_test_table_gets_scikit_learns_answers():
    train, test = table(80, 1).drop("k"), table(50, 1, seed=1).drop("k")
    model = KNeighborsClassifier(3)
    [result] = run("data train; test on new", data={"train": train, "new": test}, models={"mine": model})
    expected = make_pipeline(StandardScaler(), model).fit(train.drop("c"), train["c"]).predict(test.drop("c"))
    assert result.errors == (expected != test["c"].to_numpy()).sum()


def test_neighbours_share_a_search_only_where_they_see_the_same_columns():
    models, data = ["knn k=3", "knn k=3 ignore x0", "IBk k=5", "knn k=9"], table(90, 1)
    script = "".join(f"model m{n} = {model}\n" for n, model in enumerate(models))
    together = [each.brier for each in evaldsl.run(script + "test kfold 5", data=data)]
    assert together == [evaldsl.run(f"model {model}; test kfold 5", data=data)[0].brier for model in models]
