"""A sample of the scripts that `tests.fuzz.cross_features` runs in full."""

from itertools import islice

import pytest

from tests.fuzz.cross_features import FEATURES, cross, outcome

QUICK = FEATURES | {
    "learner": [each for each in FEATURES["learner"] if each != "Logistic"],
    "tables": ["a"],
    "strategy": [each for each in FEATURES["strategy"] if each != "loo"],
    "output": ["json", "md", "csv"],
}
"""These choices start no Java and draw no chart."""
PLAIN = {name: choices[0] for name, choices in QUICK.items()}


def test_pairs_of_features_give_right_results_or_refusals(folder):
    outcomes = [result for _, result in islice(cross(QUICK, seed=1), 12)]
    assert [each for each in outcomes if not each.startswith(("right", "refused"))] == []
    assert outcomes.count("right") >= 8


@pytest.mark.parametrize(
    ("strategy", "group"), [("rolling 3", ""), ("holdout 30% ordered", "group g"), ("bootstrap 3", "group g")]
)
def test_inner_folds_keep_groups_apart_and_times_in_order(folder, strategy, group):
    tuned = {"learner": "spy", "tuning": "best", "decision": "threshold best by cost", "time": "time t"}
    assert outcome(PLAIN | tuned | {"strategy": strategy, "group": group}, None) == "right"


@pytest.mark.parametrize("strategy", ["holdout 30%", "bootstrap 3"])
def test_a_sample_of_groups_gives_the_key_that_the_students_table_gives(folder, strategy):
    assert outcome(PLAIN | {"variants": True, "group": "group g", "strategy": strategy}, None) == "right"
