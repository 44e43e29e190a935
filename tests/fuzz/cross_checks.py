"""The data for `cross_features`, and checks of its results against independent working."""

import csv
import json
import re
import warnings
from functools import cache
from pathlib import Path
from random import Random
from typing import ClassVar
from zipfile import ZipFile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

import evaldsl
from evaldsl.classroom.assignment import Assignment
from evaldsl.data.io.writers import write_table
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.language.parser import parse
from tests.classroom.solved_variants import verdicts

ROWS = 60
IN_TIME_ORDER = ("holdout 30% ordered", "rolling 3")
BLIND_TO_CLASSES = ("holdout 30%", "bootstrap 3", "folds f", "on later", *IN_TIME_ORDER)
"""The strategies whose splits stay the same when classes change."""


class Spy(ClassifierMixin, BaseEstimator):
    """Records the rows on which it was trained, each time that it classifies other rows."""

    calls: ClassVar[list] = []

    def __init__(self, C=1.0):
        self.C = C

    def _inputs(self, frame):
        return np.nan_to_num(
            np.asarray(frame.filter(["x", "z"]).assign(one=1) if hasattr(frame, "columns") else frame, float)
        )

    def fit(self, frame, classes):
        self.rows_ = list(frame["row"]) if "row" in getattr(frame, "columns", ()) else None
        self.model_ = LogisticRegression(C=self.C).fit(self._inputs(frame), classes)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, frame):
        return self.classes_[self.predict_proba(frame).argmax(axis=1)]

    def predict_proba(self, frame):
        if self.rows_:
            self.calls.append((self.rows_, list(frame["row"])))
        return self.model_.predict_proba(self._inputs(frame))


@cache
def table(seed, classes, unlabelled):
    """Return rows in groups of three, which follow one another in time but are shuffled in the table."""
    random = np.random.default_rng(seed)
    labels = np.array(["yes", "no", "maybe"][:classes], dtype=object)
    codes = random.permutation(
        np.arange(ROWS) % 5 * classes // 5 if classes == 3 else np.arange(ROWS) % 5 > 1
    )
    codes, time = codes.astype(int), random.permutation(ROWS)
    x, z, s, s2 = random.normal(size=(4, ROWS)) - codes * [[1.2], [0.3], [1.5], [0.7]] + 0.5
    x[random.choice(ROWS, 3)] = np.nan
    probabilities = random.dirichlet([1, 1, 1], ROWS) + np.eye(3)[codes] / 3
    frame = pd.DataFrame(
        {
            "row": np.arange(ROWS) + 1000 * seed,
            "g": time // 3 + 1000 * seed,
            "t": time // 2,
            "f": time // 3 % 4,
            "x": x,
            "z": z,
            "region": random.choice(["north", "south", "east"], ROWS),
            "s": 1 / (1 + np.exp(-s)),
            "s2": 1 / (1 + np.exp(-s2)),
            "p": labels[np.where(random.random(ROWS) < 0.7, codes, 0)],
            **dict(zip(["p_yes", "p_no", "p_maybe"], probabilities.T * 0.75, strict=True)),
            "y": labels[codes],
        }
    )
    frame.loc[[7, 31] if unlabelled else [], "y"] = None
    return frame


def inputs(case):
    """Return the tables and the estimators of a case."""
    names = ("a", "b", "c", "later")
    tables = {name: table(seed, case["classes"], case["unlabelled"]) for seed, name in enumerate(names)}
    return tables, {"spy": Spy()} if case["learner"] == "spy" else None


def check_all(case, script, cluster=None):
    tables, models = inputs(case)
    Spy.calls.clear()
    results = evaldsl.run(script, tables, models, jobs=1)
    check_inner_splits(case, pd.concat(tables.values()).set_index("row"))
    predictions = results.predictions()
    parts = predictions.groupby(["data", "model"], sort=False)
    for estimate, (_, rows) in zip(results.estimates, parts, strict=True):
        rows = with_attributes(
            case, rows, tables["later" if case["strategy"] == "on later" else estimate.data]
        )
        check_measures(case, estimate, rows)
        check_decisions(case, estimate, rows)
        check_subgroups(case, estimate, rows)
    check_comparisons(case, results)
    check_output(case, results)
    if case["strategy"] in BLIND_TO_CLASSES:
        check_test_classes_unseen(case, script, predictions)
    filters_second_table = case["rows"] in ("impute", "discretize 3") and "later" in script
    if case["variants"] and case["tables"] == "a" and not filters_second_table:
        check_variants(case, script, results.estimates[0])
    if cluster:
        assert evaldsl.run(script, tables, models, cluster=cluster).predictions().equals(predictions)


def selected(case, frame):
    """Return the rows that `rows` or `where` keeps."""
    if case["rows"].startswith("rows"):
        return frame.iloc[3:57]
    return frame[frame.z > -1] if case["rows"].startswith("where") else frame


def with_attributes(case, predictions, frame):
    frame = frame if case["strategy"] == "on later" else selected(case, frame)
    attributes = frame.iloc[predictions.row][["g", "x", "region", "y"]].set_index(predictions.index)
    assert list(attributes.y) == list(predictions.actual)
    return predictions.join(attributes)


def check_inner_splits(case, everything):
    """No fit, including those that tune, sees a tested row, its group or a later time."""
    for trained, tested in Spy.calls:
        if set(trained) == set(tested):
            continue  # The trial fit, resubstitution and `describe` classify the training rows.
        before, after = everything.loc[trained], everything.loc[tested]
        if len(set(before.index // 1000) | set(after.index // 1000)) > 1 or set(trained) < set(tested):
            continue
        assert not set(trained) & set(tested)
        if case["group"] == "group g":
            assert not set(before.g) & set(after.g)
        if case["strategy"] in IN_TIME_ORDER and (case["time"] or (not case["then"] and not case["group"])):
            assert before.t.max() < after.t.min() if case["time"] else max(trained) < min(tested)


def check_test_classes_unseen(case, script, predictions):
    """Changing the classes of the last test set changes none of its predictions."""
    tables, models = inputs(case)
    name = "later" if case["strategy"] == "on later" else "a"

    def last_fold(rows):
        rows = rows[rows.data == rows.data.iloc[0]]
        return rows[(rows.fold == rows.fold.max()) & (rows.repetition == 1)].drop(columns="actual")

    before, frame = last_fold(predictions), tables[name].copy()
    tested = (frame if name == "later" else selected(case, frame)).index[before.row.unique()]
    # The first rows decide the order of the classes, and so the ties.
    tested = tested[tested > frame.y.iloc[20:].drop_duplicates().index.min()]
    frame.loc[tested, "y"] = np.roll(frame.y[tested].to_numpy(), 1)
    after = last_fold(evaldsl.run(script, tables | {name: frame}, models, jobs=1).predictions())
    pd.testing.assert_frame_equal(before, after)


def check_variants(case, script, estimate):
    """A student who runs the script on their own table, with their own seed, gets their own key."""
    tables, models = inputs(case)
    language, data, *rest = script.splitlines()
    model = f'cv."25%".{estimate.model}' if "25%" in case["strategy"] else f"cv.{estimate.model}"
    keys = enumerate(("errors", "accuracy", "confusion"), 1)
    asks = [f'ask q{number} "?" 1 point = {model}.{key}' for number, key in keys]
    text = "\n".join([language, data, "vary sample 42; vary seed", *rest, *asks])
    assignment = Assignment(parse(text, "a.eval"), Environment(frames=tables, estimators=models or {}))
    for student in (1, 2):  # The second variant reuses what it can of the first.
        solved = assignment.solved_variant(sampler := VariantSampler(Random(student)))
    write_table(solved.plan.samples[0], Path("table.arff"))
    data = data.replace("data a", 'data "table.arff"').removesuffix(case["rows"])
    own = "\n".join([data, f"seed {sampler.dealt['seed 1'][0]}", *rest])
    found = evaldsl.run(own, tables, models, jobs=1).estimates[0]
    matrix = str([list(row) for row in found.confusion])
    assert verdicts(solved, found.errors, f"{found.accuracy:.4f}", matrix) == ["right"] * 3
    assert verdicts(solved, found.errors + 1)[0] != "right"


def same(value, expected):
    return np.isnan(expected) if value is None else value == pytest.approx(expected, abs=1e-9)


def matrix_measures(case, rows):
    """Return the measures of the confusion matrix, by scikit-learn."""
    actual, predicted = rows.actual.to_numpy(str), rows.predicted.to_numpy(str)
    average = {"average": "macro", "labels": np.unique(actual), "zero_division": 0}
    if case["classes"] == 2:
        average = {"average": "macro", "labels": ["yes"], "zero_division": np.nan}
    with warnings.catch_warnings(action="ignore"):
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(actual, predicted, **average)
        found = {"error": np.mean(actual != predicted), "precision": precision, "recall": recall, "f1": f1}
        found["kappa"] = metrics.cohen_kappa_score(actual, predicted)
    if case["costs"]:
        found["cost"] = np.where((actual == "yes") & (predicted == "no"), 4, actual != predicted).sum()
    return found


def scores_of(rows):
    known = [rows[name] for name in ("p_yes", "score_yes") if name in rows and rows[name].notna().all()]
    return known[0] if known else None


def check_measures(case, estimate, rows):
    assert (estimate.n, estimate.rows) == (len(rows), rows.row.nunique())
    for name, expected in matrix_measures(case, rows).items():
        assert same(getattr(estimate, name), expected), name
    for name, bounds in estimate.bounds.items():
        if bounds and bounds.low is not None:
            assert bounds.low - 1e-9 <= getattr(estimate, name) <= bounds.high + 1e-9, name
    if estimate.fold_errors:
        wrong = (rows.actual != rows.predicted).groupby([rows.repetition, rows.fold]).sum()
        assert sum(estimate.fold_errors) == wrong.sum()
    if case["group"] == "group g" and case["strategy"].startswith(("kfold", "loo")):
        assert (rows.groupby(["repetition", "g"]).fold.nunique() == 1).all()
    is_fixed = estimate.model == "other" or (case["learner"] == "score s" and not estimate.chosen)
    if case["classes"] == 2 and scores_of(rows) is not None:
        counted = rows.drop_duplicates("row") if is_fixed else rows
        truth, scores = counted.actual == "yes", scores_of(counted)
        # Weka weights the areas of both classes, whose ties rounding can break differently.
        against = counted.p_no if estimate.brier is not None else -scores
        areas = metrics.roc_auc_score(truth, scores), metrics.roc_auc_score(~truth, against)
        assert same(estimate.pooled_auc, np.average(areas, weights=[truth.mean(), 1 - truth.mean()]))
        if estimate.brier is not None:
            assert same(estimate.brier, metrics.brier_score_loss(truth, scores))


def check_decisions(case, estimate, rows):
    """The predicted classes are those that the model's threshold or costs give."""
    if estimate.model == "other" or not case["decision"]:
        return
    scores = scores_of(rows)
    if case["decision"] == "decide=cost":
        costs = {name: 1 - rows[f"p_{name}"] + 3 * (name == "no") * scores for name in estimate.classes}
        costs = pd.DataFrame(costs)
        assert np.allclose([costs.at[each] for each in rows.predicted.items()], costs.min(axis=1))
        return
    folds = rows.groupby(["repetition", "fold"]).ngroup()
    chosen = [each["threshold"] for each in estimate.chosen or () if "threshold" in each]
    assert bool(chosen) == (case["decision"] != "threshold 0.3")
    if not chosen or len(chosen) == folds.max() + 1:
        assert list(rows.predicted == "yes") == list(scores >= (np.array(chosen)[folds] if chosen else 0.3))


def check_subgroups(case, estimate, rows):
    assert set(estimate.slices or ()) == set(re.findall(r"x|region", case["by"]))
    for subgroups in (estimate.slices or {}).values():
        assert sum(each.n for each in subgroups.values()) == estimate.n
    for region, part in rows.groupby("region") if case["by"] else ():
        for name, expected in matrix_measures(case, part).items():
            assert same(getattr(estimate.slices["region"][region], name), expected), (region, name)


def check_comparisons(case, results):
    assert bool(case["compare"]) == any(each.kind in ("comparison", "ranking") for each in results)
    predictions = results.predictions()
    for each in results.comparisons:
        pair = [
            [e for e in results.estimates if (e.data, e.model) == (each.data, m)] for m in (each.a, each.b)
        ]
        if each.p is not None:
            assert each.p <= each.p_adjusted and (each.better is None or each.p_adjusted < 0.05)
        if [len(found) for found in pair] != [1, 1] or each.difference is None:
            continue
        first, second = (getattr(found[0], each.measure) for found in pair)
        assert same(each.difference, first - second), each.measure
        lower_is_better = each.measure in ("error", "brier", "cost", "mean_cost")
        assert each.better in (None, each.a if (first < second) == lower_is_better else each.b)
        if (
            each.method == "mcnemar"
            and each.measure in ("error", "accuracy")
            and pair[0][0].n == pair[0][0].rows
        ):
            rows = predictions[predictions.data.str.startswith(each.data)].drop_duplicates(["model", "row"])
            wrong = rows.assign(wrong=rows.actual != rows.predicted).pivot(index="row", columns="model").wrong
            only = [int((wrong[a] > wrong[b]).sum()) for a, b in ((each.a, each.b), (each.b, each.a))]
            assert not sum(only) or same(each.p, stats.binomtest(only[0], sum(only)).pvalue)


def check_output(case, results):
    """The file is written, and has the values of the records."""
    kind, path = case["output"], Path(f"report.{case['output']}")
    if kind == "figures":
        results.save("report.md", figures="figures")
    else:
        results.save(path)
    texts = [str(results)]
    if kind == "json":
        stored = [each for each in json.loads(path.read_bytes())["results"] if each["kind"] == "estimate"]
        assert [each["error"] for each in stored] == [each.error for each in results.estimates]
    elif kind in ("csv", "xlsx"):
        with path.open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file)) if kind == "csv" else pl.read_excel(path).to_dicts()
        errors = [float(row["value"]) for row in rows if row["measure"] == "error"]
        assert errors == pytest.approx([each.error for each in results.estimates])
    elif kind == "docx":
        with ZipFile(path) as archive:
            texts.append(re.sub("<[^>]*>", "", archive.read("word/document.xml").decode()))
    elif kind in ("md", "html", "tex"):
        texts.append(path.read_text(encoding="utf-8").replace("{,}", ","))
    for text in texts:
        assert not re.search(r"\bnan\b|\bNone\b(?! of)", text)
        for estimate in results.estimates if len(results.estimates) <= 12 and not case["measure"] else ():
            shown = f"{100 * estimate.error + 1e-9:.1f}".replace(
                ".", "," if case["language"] == "es" else "."
            )
            assert shown in text, shown
