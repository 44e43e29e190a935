"""Wraps any estimator with scikit-learn's interface as a `Learner`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import numpy as np
from sklearn import config_context, get_config
from sklearn.base import clone

from evaldsl.arrays import Ints
from evaldsl.data.label_types import parse_labels
from evaldsl.data.table import MISSING, Examples
from evaldsl.diagnostics import Message, user_error
from evaldsl.learners.base import Learner, Model, Trainer
from evaldsl.learners.sklearn_adapter import LIBRARIES, introspection
from evaldsl.learners.sklearn_adapter.class_labels import numbered, renumber, takes_labels
from evaldsl.learners.sklearn_adapter.dataframes import unencoded_input
from evaldsl.learners.sklearn_adapter.encoding import Encoding, InputRequirements, OrdinalEncoder
from evaldsl.learners.sklearn_adapter.introspection import nested_estimators, package_of, tags_of
from evaldsl.learners.sklearn_adapter.library_calls import failed_to_converge, reporting_failure
from evaldsl.learners.sklearn_adapter.model import ConstantModel, EstimatorModel, InputBuilder
from evaldsl.learners.sklearn_adapter.options import set_options, set_seed, silence
from evaldsl.runtime.cancellation import raise_if_cancelled

_TREE_MODULES = ("sklearn.tree", "sklearn.ensemble", "xgboost", "lightgbm")
_NATIVE_GENERATOR = Lock()
"""liblinear and libsvm keep one random generator for all threads."""


@dataclass(frozen=True, eq=False)
class EstimatorLearner(Learner):
    """An unfitted estimator, which is cloned for each fit. `select_inputs` adapts copies of it to a table."""

    estimator: Any
    is_users_own: bool
    """Whether it was passed from Python, rather than named in a script."""
    requirements: InputRequirements | None
    """How the columns are encoded for it, or None if it takes them as a frame."""
    config: Mapping[str, Any]
    """The caller's scikit-learn configuration, which is otherwise local to the caller's thread."""
    library: str | None
    was_fitted: bool = False
    labels: Sequence[Any] = ()
    """The class labels, with the types that they have in the user's data."""
    positive: int | None = None
    hint: Message | None = None
    """The hint to show when a fit fails."""

    @staticmethod
    def wrap(estimator: Any, seed: int, is_users_own: bool) -> "EstimatorLearner":
        """Take ownership of an estimator, and set its seeds and verbosity."""
        silence(estimator)
        set_seed(estimator, seed)
        config = get_config() if is_users_own else {}
        library = LIBRARIES.get(package_of(estimator))
        return EstimatorLearner(estimator, is_users_own, _requirements(estimator), config, library)

    @property
    def name(self) -> str:
        return type(self.estimator).__name__

    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        return _EstimatorTrainer(examples, self)

    def labels_for(self, estimator: Any, present: Ints, classes: Sequence[str] = ()) -> Any:
        """Return each class's label for a clone. If they are renumbered, so are the clone's options."""
        labels = self.labels or parse_labels(classes)
        if self.is_users_own and takes_labels(self.estimator, labels):
            return np.array(labels)
        numbers = numbered(labels, self.positive, present)
        renumber(estimator, {labels[index]: int(numbers[index]) for index in present})
        return numbers

    @contextmanager
    def calling(self, failure_key: str) -> Iterator[None]:
        """Enter the context for calls to the estimator. An exception becomes the message `failure_key`."""
        raise_if_cancelled()
        with reporting_failure(failure_key, self.name, self.hint), config_context(**self.config):
            yield


def estimator_learner(
    estimator: Any, seed: int, options: Mapping[str, object] | None = None
) -> EstimatorLearner:
    """Return the learner for a user's estimator. A script's options are set on a clone, never on it."""
    name = estimator.__name__ if isinstance(estimator, type) else type(estimator).__name__
    if isinstance(estimator, type):
        raise user_error(Message("estimators.a_class", name=name), Message("estimators.call_it", name=name))
    with reporting_failure("estimators.cannot_clone", name):
        if not _is_classifier(estimator):
            raise user_error(
                Message("estimators.not_a_classifier", name=name), Message("estimators.classifier_methods")
            )
        # Cloning returns a frozen estimator itself.
        if any(clone(part) is part for part in nested_estimators(estimator)):
            raise user_error(Message("estimators.frozen", name=name), Message("estimators.unfreeze"))
        learner = EstimatorLearner.wrap(set_options(clone(estimator), options or {}), seed, is_users_own=True)
        return replace(learner, was_fitted=hasattr(estimator, "classes_"))


class _EstimatorTrainer(Trainer):
    def __init__(self, examples: Examples, learner: EstimatorLearner) -> None:
        super().__init__(examples)
        self._learner = learner
        self._groups = examples.groups if introspection.splits_by_group(learner.estimator) else None
        takes_frame = examples.features and learner.requirements is None
        self._frames = unencoded_input(examples.features, learner.estimator) if takes_frame else None
        self._uses_native_generator = _uses_native_generator(learner.estimator)

    def fit(self, rows: Ints) -> Model:
        learner, features, target = self._learner, self.examples.features, self.examples.target
        rows = rows[target.values[rows] != MISSING]
        classes = target.values[rows]
        sizes = np.bincount(classes, minlength=len(self.examples.classes))
        present = np.flatnonzero(sizes)
        if len(present) < 2 or not features:
            return ConstantModel(learner.estimator, sizes)
        with learner.calling("estimators.fit_failed"):
            estimator = clone(learner.estimator)
            labels = learner.labels_for(estimator, present, self.examples.classes)
            build_input = self._frames or self._fit_encoding(estimator, rows)
            self._fit_estimator(estimator, build_input(features, rows), labels[classes], rows)
            if hasattr(estimator, "best_params_") and np.isnan(getattr(estimator, "best_score_", 0)):
                raise user_error(
                    Message("estimators.no_scores", name=learner.name), Message("estimators.other_scoring")
                )
            _prepare_for_prediction(estimator)
            unconverged = failed_to_converge()
        positions = dict(zip(labels[present].tolist(), present.tolist(), strict=True))
        return EstimatorModel(estimator, build_input, positions, len(sizes), learner.calling, unconverged)

    def _fit_encoding(self, estimator: Any, rows: Ints) -> InputBuilder:
        """Fit the encoding, and tell `CategoricalNB` of the codes that the training rows happen to lack."""
        assert self._learner.requirements
        encoding = Encoding(self.examples.features, rows, self._learner.requirements)
        if sizes := [encoder.size for encoder in encoding.encoders if isinstance(encoder, OrdinalEncoder)]:
            for part in nested_estimators(estimator):
                if getattr(part, "min_categories", 0) is None:
                    part.set_params(min_categories=sizes)
        return encoding.matrix

    def _fit_estimator(self, estimator: Any, inputs: Any, labels: Any, rows: Ints) -> None:
        metadata = {} if self._groups is None else {"groups": self._groups[rows]}
        if self._uses_native_generator:
            _clear_n_jobs(estimator)
        with (
            _NATIVE_GENERATOR if self._uses_native_generator else nullcontext(),
            config_context(enable_metadata_routing=True if metadata else None),
        ):
            estimator.fit(inputs, labels, **metadata)


def _is_classifier(estimator: Any) -> bool:
    # An instance may hide `predict` until it is fitted.
    methods = ("fit", "predict", "get_params")
    if not all(hasattr(estimator, method) or hasattr(type(estimator), method) for method in methods):
        return False
    tags = tags_of(estimator)
    return tags is None or tags.estimator_type in (None, "classifier")


def _requirements(estimator: Any) -> InputRequirements | None:
    parts = nested_estimators(estimator)
    if any(len(getattr(part, "steps", ())) > 1 for part in parts):  # A pipeline does its own preprocessing.
        return None
    if (tags := tags_of(estimator)) is None:
        return InputRequirements("standard")
    accepts, names = tags.input_tags, {type(part).__name__ for part in parts}
    if "CategoricalNB" in names:
        return InputRequirements("bins")
    if accepts.positive_only or names & {"ComplementNB", "MultinomialNB"}:
        return InputRequirements("counts", takes_sparse=accepts.sparse)
    if all(type(part).__module__.startswith(_TREE_MODULES) for part in parts):
        return InputRequirements("raw", takes_missing=accepts.allow_nan, is_tree=True)
    # A threshold other than the default is meant in the column's own units.
    has_threshold = getattr(estimator, "binarize", 0) != 0
    return InputRequirements("raw" if has_threshold else "standard", takes_sparse=accepts.sparse)


def _uses_native_generator(estimator: Any) -> bool:
    return any(
        value == "liblinear"
        if isinstance(value, str)
        else type(value).__name__ == "LinearSVC" or getattr(value, "probability", None) is True
        for value in introspection.parameter_values(estimator)
    )


def _prepare_for_prediction(estimator: Any) -> None:
    """Make it return one score per class, summed in a fixed order."""
    for part in nested_estimators(estimator):
        if getattr(part, "decision_function_shape", None) == "ovo":
            part.decision_function_shape = "ovr"
    _clear_n_jobs(estimator)


def _clear_n_jobs(estimator: Any) -> None:
    for part in nested_estimators(estimator):
        if package_of(part) == "sklearn" and getattr(part, "n_jobs", None):
            part.n_jobs = None
