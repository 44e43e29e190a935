"""A fitted estimator as a `Model`, with its outputs mapped back to the table's classes."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.table import Column
from evaldsl.diagnostics import Message, user_error
from evaldsl.learners.base import Model, Outputs
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.learners.sklearn_adapter import LIBRARIES
from evaldsl.learners.sklearn_adapter.introspection import chosen_options, package_of
from evaldsl.learners.sklearn_adapter.library_calls import quietly

ABSENT_CLASS_SCORE = float(np.finfo(np.float32).min)
"""The score of a class that is missing from the training rows."""
# These predict slowly, and `predict` would repeat the work of `predict_proba` or `decision_function`.
_PREDICT_THE_MOST_PROBABLE = {
    "ExtraTreesClassifier",
    "KNeighborsClassifier",
    "LGBMClassifier",
    "RandomForestClassifier",
}
_PREDICT_BY_SIGN = {"NuSVC", "SVC"}

InputBuilder = Callable[[Sequence[Column], Ints], Any]
"""Turns some rows of the features into the matrix or frame that the estimator takes."""


class EstimatorModel(Model):
    """A fitted estimator. `classes` maps each label that it saw to the class's position in the table."""

    def __init__(
        self,
        estimator: Any,
        build_input: InputBuilder,
        classes: dict[Any, int],
        class_count: int,
        calling: Callable[[str], AbstractContextManager[None]],
        unconverged: bool,
    ) -> None:
        self._estimator, self._build_input, self._calling = estimator, build_input, calling
        self._classes, self._count, self._unconverged = classes, class_count, unconverged
        self._chosen = chosen_options(estimator)
        self._name = type(estimator).__name__
        self._library_class = self._name if package_of(estimator) in LIBRARIES else None

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        estimator = self._estimator
        if not len(rows):
            return ConstantModel(estimator, np.ones(self._count, dtype=int)).classify(features, rows)
        with self._calling("estimators.predict_failed"):
            table = self._build_input(features, rows)
            order = self._positions(getattr(estimator, "classes_", sorted(self._classes)))
            probabilities = scores = predicted = None
            if hasattr(estimator, "predict_proba"):
                values = self._validated(estimator.predict_proba(table), low=0, high=1)
                probabilities = self._for_all_classes(values, order, 0.0)
                if self._library_class in _PREDICT_THE_MOST_PROBABLE:
                    predicted = order[values.argmax(axis=1)]
            elif hasattr(estimator, "decision_function"):
                values = self._validated(estimator.decision_function(table), low=-np.inf, high=np.inf)
                by_class = np.column_stack((-values, values)) if values.ndim == 1 else values
                scores = self._for_all_classes(by_class, order, ABSENT_CLASS_SCORE)
                if self._library_class in _PREDICT_BY_SIGN and values.ndim == 1 and values.all():
                    predicted = order[(values > 0).astype(int)]
            if predicted is None:
                predicted = self._positions(estimator.predict(table))
        outputs = Outputs(predicted, probabilities, scores, unconverged=int(self._unconverged))
        return outputs.with_choice(self._chosen) if self._chosen else outputs

    def model_summary(self) -> ModelSummary:
        estimator = self._estimator
        members = getattr(estimator, "estimators_", [estimator])
        trees = [getattr(part, "tree_", None) for part in getattr(members, "flat", members)]
        if len(trees) and all(tree is not None for tree in trees):
            size, leaves = (sum(int(getattr(tree, n)) for tree in trees) for n in ("node_count", "n_leaves"))
            return ModelSummary(
                Message("estimators.trees", name=self._name, count=len(trees), size=size), size, leaves
            )
        if hasattr(estimator, "support_"):
            size = len(estimator.support_)
            return ModelSummary(Message("estimators.vectors", name=self._name, size=size), size)
        if hasattr(estimator, "coef_") and hasattr(estimator, "intercept_"):
            size = np.size(estimator.coef_) + np.size(estimator.intercept_)
            return ModelSummary(Message("estimators.weights", name=self._name, size=size), size)
        return ModelSummary(Message("estimators.summary", name=self._name))

    def _positions(self, labels: Any) -> Ints:
        distinct, which = np.unique(np.ravel(labels), return_inverse=True)
        if unknown := [str(label) for label in distinct.tolist() if label not in self._classes]:
            raise user_error(Message("estimators.not_a_class", name=self._name, value=unknown[0]))
        return np.array([self._classes[label] for label in distinct.tolist()])[which]

    def _validated(self, answer: Any, low: float, high: float) -> Floats:
        values = np.asarray(answer, dtype=np.float64)
        tolerance = 1e-6
        if not ((values >= low - tolerance) & (values <= high + tolerance)).all():
            raise user_error(
                Message("estimators.bad_scores", name=self._name), Message("estimators.other_options")
            )
        return np.clip(values, low, high)

    def _for_all_classes(self, values: Floats, order: Ints, absent: float) -> Floats:
        table = np.full((len(values), self._count), absent)
        table[:, order] = values
        return table


class ConstantModel(Model):
    """Predicts the class frequencies. With one class or no column, most libraries would refuse to fit."""

    def __init__(self, estimator: Any, sizes: Ints) -> None:
        self._estimator, self._sizes = estimator, sizes if sizes.any() else np.ones_like(sizes)

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        frequencies = np.tile(self._sizes / self._sizes.sum(), (len(rows), 1))
        scores = None
        with quietly():
            if hasattr(self._estimator, "predict_proba"):
                return Outputs.most_probable(frequencies)
            if hasattr(self._estimator, "decision_function"):
                scores = np.where(frequencies > 0, frequencies, ABSENT_CLASS_SCORE)
        return Outputs(frequencies.argmax(axis=1), scores=scores)

    def model_summary(self) -> ModelSummary:
        return ModelSummary(Message("estimators.constant", name=type(self._estimator).__name__))
