"""Cross-validation as someone in a hurry would write it with scikit-learn: polars, and one encoding.

Takes the fields of `peers.Scikit` as JSON, and prints each model's error on each table.
"""

import json
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
import polars as pl
from joblib import parallel_config
from sklearn import model_selection as selection
from sklearn.base import BaseEstimator, ClassifierMixin


class MixedBayes(ClassifierMixin, BaseEstimator):
    """scikit-learn has no naive Bayes for both kinds of column. The nominal ones come first."""

    def __init__(self, widths: list[int]) -> None:
        self.widths = widths

    def fit(self, cells: np.ndarray, classes: np.ndarray) -> "MixedBayes":
        from sklearn.naive_bayes import CategoricalNB, GaussianNB

        nominal, numeric = np.hsplit(cells, [len(self.widths)])
        self.nominal_ = CategoricalNB(min_categories=self.widths).fit(nominal, classes)
        self.numeric_ = GaussianNB().fit(numeric, classes)
        self.classes_ = self.numeric_.classes_
        return self

    def predict(self, cells: np.ndarray) -> np.ndarray:
        nominal, numeric = np.hsplit(cells, [len(self.widths)])
        joint = self.nominal_.predict_joint_log_proba(nominal) + self.numeric_.predict_joint_log_proba(
            numeric
        )
        return self.classes_[(joint - self.nominal_.class_log_prior_).argmax(axis=1)]


def read(path: str) -> pl.DataFrame:
    return {"parquet": pl.read_parquet, "xlsx": pl.read_excel}.get(path.split(".")[-1], pl.read_csv)(path)


def codes(column: pl.Series) -> pl.Series:
    labels = column.drop_nulls().unique().cast(str).sort()
    return column.cast(pl.Enum(labels)).to_physical().fill_null(len(labels))


def encoded(features: pl.DataFrame, for_distances: bool) -> tuple[np.ndarray, list[int]]:
    nominal = [codes(column) for column in features if not column.dtype.is_numeric()]
    numeric = [column.fill_null(column.mean()) for column in features if column.dtype.is_numeric()]
    widths = [column.max() + 1 for column in nominal]
    if for_distances:
        nominal = [flags * 0.5**0.5 for column in nominal for flags in column.to_dummies()]
        numeric = [(column - column.min()) / (column.max() - column.min()) for column in numeric]
    return pl.DataFrame(nominal + numeric).cast(pl.Float32).to_numpy(), widths


def estimator(name: str, widths: list[int]) -> Any:
    kind, _, option = name.partition(" ")
    if kind == "bayes":
        return MixedBayes(widths)
    module, class_name, options = {
        "majority": ("dummy", "DummyClassifier", {}),
        "oner": ("tree", "DecisionTreeClassifier", {"max_depth": 1}),
        "tree": ("tree", "DecisionTreeClassifier", {"criterion": "entropy", "min_samples_leaf": 2}),
        "knn": ("neighbors", "KNeighborsClassifier", {"n_neighbors": int(option or 1)}),
    }[kind]
    return getattr(import_module(f"sklearn.{module}"), class_name)(**options)


def errors(path: str, job: dict[str, Any]) -> Iterator[float]:
    frame = read(path)
    classes, groups = codes(frame["class"]).to_numpy(), frame.get_column("unit", default=None)
    if job["folds"] is None:
        splitter = selection.LeaveOneOut()
    elif groups is None:
        splitter = selection.RepeatedStratifiedKFold(
            n_splits=job["folds"], n_repeats=job["repeats"], random_state=1
        )
    else:
        splitter = selection.GroupKFold(job["folds"])
    encodings = {
        for_distances: encoded(frame.drop("class", "unit", strict=False), for_distances)
        for for_distances in {name.startswith("knn") for name in job["learners"]}
    }
    for name in job["learners"]:
        cells, widths = encodings[name.startswith("knn")]
        model = estimator(name, widths)
        yield 1 - selection.cross_val_score(model, cells, classes, groups=groups, cv=splitter).mean()


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    with parallel_config(sys.argv[2], n_jobs=1 if sys.argv[2] == "sequential" else -1):
        print(json.dumps([error for path in job["files"] for error in errors(path, job)]))
