"""Runs scripts that cover every pair of features: `python -m tests.fuzz.cross_features [SEED] [CLUSTER]`.

A pair must be refused with a message, or give results that pass `cross_checks`. CLUSTER is the address of
a Dask scheduler, on which each script is run again.
"""

import random
import sys
import traceback
from collections import Counter
from contextlib import chdir
from itertools import combinations, product
from tempfile import TemporaryDirectory

import evaldsl
from tests.fuzz import cross_checks

LEARNERS = {
    "bayes": "discretize=[2, 4]",
    "tree": "min_leaf=[2, 8]",
    "knn": "k=[1, 5]",
    "oner": "min_bucket=[3, 9]",
    "score s": "k=[1, 5]",
    "column p": "k=[1, 5]",
    "sklearn.LogisticRegression": "C=[0.01, 10]",
    "sklearn.RidgeClassifier": "alpha=[0.1, 100]",
    "spy": "C=[0.01, 10]",
    "Logistic": "-R [0.01, 100]",
}
"""Each model, and an option to tune. `Logistic` runs in Weka, and `spy` is an estimator from Python."""

FEATURES = {
    "classes": [2, 3],
    "unlabelled": [False, True],
    "tables": ["a", "a, b, c"],
    "group": ["", "group g", "duplicates grouped"],
    "time": ["", "time t"],
    "rows": ["", "impute", "discretize 3", "rows 4 to 57", "where z > -1"],
    "costs": [True, False],
    "measure": ["", "f1", "auc", "brier", "kappa, recall", "cost", "accuracy", "average_precision", "mcc"],
    "learner": list(LEARNERS),
    "tuning": ["", "list", "best"],
    "filter": ["", "discretize=mdl", "select=2"],
    "decision": [
        "",
        "threshold 0.3",
        "threshold for recall 80%",
        "threshold best by f1",
        "threshold best by cost",
        "decide=cost",
    ],
    "strategy": [
        "kfold 3",
        "kfold 3 unstratified repeat 2",
        "holdout 30%",
        "holdout 25%, 40%",
        "holdout 30% stratified repeat 3",
        "holdout 30% ordered",
        "rolling 3",
        "bootstrap 3",
        "folds f",
        "loo",
        "on later",
        "all",
        "resubstitution",
    ],
    "option": ["", "curve 2", "upper", "method wilson confidence 90", "method corrected-t"],
    "by": ["", "by region", "by x, region"],
    "show": [
        "",
        "folds, matrix, intervals",
        "measures, classes, working",
        "roc, pr, lift",
        "calibration, decision",
        "tuning",
        "thresholds, mistakes, script",
        "all",
    ],
    "compare": [
        "",
        "compare",
        "compare against other by auc, f1",
        "compare method bayesian",
        "compare method paired-t",
        "compare method corrected-t",
        "compare method mcnemar",
    ],
    "then": ["", "describe m", "describe data", "predict later with m"],
    "variants": [False, True],
    "language": ["en", "es"],
    "output": ["json", "md", "html", "csv", "xlsx", "tex", "docx", "pdf", "figures"],
}
"""The choices for each feature. The first is the one that fits the most scripts."""


def script(case):
    """Return the script for a choice of each feature."""
    tuned = LEARNERS[case["learner"]] if case["tuning"] else ""
    if case["tuning"] == "best":
        tuned = tuned.replace("[", "best [")
    only = "only x, z, region" + (", row" if case["learner"] == "spy" else "")
    lines = [
        "language {language}",
        "data {tables} target y {group} {time} {only} {positive} {rows}",
        "cost actual yes predicted no = 4" if case["costs"] else "",
        "measure {measure}" if case["measure"] else "",
        "model m = {learner} {filter} {decision} {tuned}",
        "model other = score s2" if case["classes"] == 2 else "model other = score p_yes, p_no, p_maybe",
        "test {strategy} {option} {by} as cv",
        "show {show}" if case["show"] else "",
        "{compare}",
        "{then}",
    ]
    positive = "positive yes" if case["classes"] == 2 else ""
    return "\n".join(filter(None, lines)).format(**case, tuned=tuned, only=only, positive=positive)


def refusal(case):
    """Return the key of the first error in the case's script, or None if it has none."""
    try:
        evaldsl.check(script(case), *cross_checks.inputs(case))
    except evaldsl.EvaldslError as error:
        assert all(fault.format(language) for fault in error.faults for language in ("en", "es"))
        return error.faults[0].message.key
    return None


def extended(case, fixed, choices, covered, chance):
    """Give the features other than the `fixed` ones the choices that cover the most new pairs."""
    for each in chance.sample(choices, len(choices)):
        if (name := each[0][0]) not in fixed:
            others = [old for old in case.items() if old[0] != name]
            gains = {new: sum(frozenset([new, old]) not in covered for old in others) for new in each}
            _, choice = max(chance.sample(each, len(each)), key=gains.get)
            # A refusal would hide the case's other pairs.
            if choice != case[name] and not refusal(case | {name: choice}):
                case = case | {name: choice}
    return case


def cross(features, seed, cluster=None):
    """Yield (case, outcome) until every pair is covered. The outcome is "right", a traceback or a refusal."""
    chance, covered = random.Random(seed), set()
    choices = [[(name, choice) for choice in features[name]] for name in features]
    pairs = [pair for first, second in combinations(choices, 2) for pair in product(first, second)]
    for pair in chance.sample(pairs, len(pairs)):
        if frozenset(pair) in covered:
            continue
        plain = {name: each[0] for name, each in features.items()} | dict(pair)
        if key := refusal(plain):
            yield plain, f"refused: {key}"
            continue
        for case in (extended(plain, dict(pair), choices, covered, chance), plain):
            yield case, (result := outcome(case, cluster))
            if not result.startswith("refused"):
                covered.update(map(frozenset, combinations(case.items(), 2)))
                break


def outcome(case, cluster):
    try:
        cross_checks.check_all(case, script(case), cluster)
    except evaldsl.EvaldslError as error:
        return f"refused: {error.faults[0].message.key}"
    except Exception:
        return traceback.format_exc(limit=-3)
    return "right"


def main(seed="0", cluster=None):
    counts = Counter()
    with TemporaryDirectory() as folder, chdir(folder):
        for case, result in cross(FEATURES, int(seed), cluster):
            if result.startswith("Traceback"):
                print(case, script(case), result, sep="\n", flush=True)
            counts["failed" if result.startswith("Traceback") else result] += 1
    print(*(f"{count} {result}" for result, count in counts.most_common()), sep="\n")
    return bool(counts["failed"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
