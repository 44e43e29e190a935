from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evaldsl
from evaldsl.data.table import Examples
from evaldsl.diagnostics import translate
from evaldsl.learners.oner.learner import OneR
from evaldsl.splits.strategies.kfold import kfold
from evaldsl.splits.strategies.leave_one_out import leave_one_out
from tests.learners.helpers import assert_same, fold_by_fold, nominal, numeric, trained, weather

NAN, INF = np.nan, np.inf


def on_one_column(values, classes):
    return Examples((numeric("x", values),), nominal("c", classes, "abc"))


def predictions(model, values):
    return model.classify([numeric("x", values)], np.arange(len(values))).predicted.tolist()


def rules(model):
    return [([test[1:] for test in rule.tests], rule.label) for rule in model.model_summary().rules]


def majority(classes):
    counts = Counter(classes)
    return min(counts, key=lambda label: (-counts[label], label))


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 2)), min_size=1, max_size=80), st.integers(1, 6))
def test_buckets_equal_those_made_from_lists(rows, min_bucket):
    made, bucket_of = [], {}
    for value in sorted({value for value, _ in rows}):
        block = [label for own, label in rows if own == value]
        if made and (
            made[-1].count(majority(made[-1])) < min_bucket or majority(block) == majority(made[-1])
        ):
            made[-1] += block
        else:
            made.append(block)
        bucket_of[value] = len(made) - 1
    model = trained(OneR(min_bucket), on_one_column(*zip(*rows, strict=True)))
    assert predictions(model, list(bucket_of)) == [majority(made[bucket]) for bucket in bucket_of.values()]


def test_the_weather_rule():
    model_summary = (model := trained(OneR(), weather())).model_summary()
    assert rules(model) == [([("=", "sunny")], "no"), ([("=", "overcast")], "yes"), ([("=", "rainy")], "yes")]
    assert (model_summary.attribute, model_summary.size) == ("outlook", 3)
    assert "10 of the 14" in translate(model_summary.summary, "en")


def test_the_textbooks_rule_for_humidity():
    model = trained(OneR(min_bucket=3), weather())
    assert rules(model) == [
        ([("<", 82.5)], "yes"),
        ([("≥", 82.5), ("<", 95.5)], "no"),
        ([("≥", 95.5)], "yes"),
    ]
    assert "11 of the 14" in translate(model.model_summary().summary, "en")


@pytest.mark.parametrize(
    ("values", "classes", "asked", "expected"),
    [
        ([1, 3], [1, 2], [1.99, 2, NAN], [1, 2, 0]),
        ([1, 3, NAN], [0, 1, 2], [NAN], [2]),
        ([1, 2, 5], [1, -1, 2], [2.9, 3], [1, 2]),
        ([-INF, 0, INF], [0, 1, 2], [-INF, 0, 1e300, INF], [0, 1, 1, 2]),
        ([NAN, NAN, NAN], [0, 2, 2], [4, NAN], [2, 2]),
        ([1, 2], [-1, -1], [1, NAN], [0, 0]),
    ],
)
def test_boundaries_and_missing_values(values, classes, asked, expected):
    assert predictions(trained(OneR(1), on_one_column(values, classes)), asked) == expected


def test_a_missing_value_has_a_rule_only_if_training_had_one():
    assert rules(trained(OneR(), on_one_column([1, NAN], [1, 2]))) == [([("missing", None)], "c"), ([], "b")]
    assert rules(trained(OneR(), on_one_column([1, NAN], [1, -1]))) == [([], "b")]


def test_an_empty_numeric_column_is_passed_over_and_the_earliest_wins_a_tie():
    features = (numeric("empty", [NAN] * 3), nominal("first", [0] * 3, 2), nominal("second", [0] * 3, 1))
    model = trained(OneR(), Examples(features, nominal("c", [1, 1, 0], "ab")))
    assert model.model_summary().attribute == "first"
    assert rules(model) == [([("=", "v0")], "b"), ([("=", "v1")], "a")]


def test_the_compiled_sweep_and_its_early_stop_change_nothing(monkeypatch):
    random = np.random.default_rng(1)
    examples = on_one_column(random.normal(size=250).round(2), random.integers(3, size=250))
    for folds in leave_one_out(examples.target.values, 1), kfold(examples.target.values, 60, 1):
        expected = fold_by_fold(OneR(3), examples, folds)
        with monkeypatch.context() as patch:
            patch.setattr("evaldsl.runtime.jit.JIT_THRESHOLD", -1)
            assert_same(OneR(3).trainer(examples).cross_predict(folds, range(folds.size)), expected)


def test_the_sweeps_of_many_folds_count_towards_compiling(monkeypatch):
    """Each of the 50 folds sweeps nearly all of the 200 values."""
    steps = []
    monkeypatch.setattr("evaldsl.learners.oner.buckets.RUNNER.expect", steps.append)
    rows = "\n".join(f"{i * 37 % 200}.5,{'ab'[i % 3 == 0]}" for i in range(200))
    evaldsl.run(f'data """\nx,class\n{rows}\n"""; model oner; test kfold 10 repeat 5')
    assert sum(steps) > 50 * 150 + 5 * 200 * 2 + 20 * 200 * 2
