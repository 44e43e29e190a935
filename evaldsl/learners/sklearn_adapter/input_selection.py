"""Chooses the columns that an estimator gets from a table, and warns of what may surprise its user."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from evaldsl.arrays import Ints
from evaldsl.data.column_heuristics import holds_dates, is_named_like_id
from evaldsl.data.dataset import Dataset
from evaldsl.data.label_types import typed_labels
from evaldsl.data.name_matching import find_column, match_names
from evaldsl.data.table import MISSING, Column, Examples, OpaqueColumn, Table
from evaldsl.diagnostics import Message, WarningRecord, user_error
from evaldsl.learners.base import Learner
from evaldsl.learners.sklearn_adapter import dataframes
from evaldsl.learners.sklearn_adapter.class_labels import takes_labels
from evaldsl.learners.sklearn_adapter.dataframes import holds_numbers, with_series
from evaldsl.learners.sklearn_adapter.encoding import InputRequirements
from evaldsl.learners.sklearn_adapter.introspection import (
    nested_estimators,
    reads_text,
    searched_estimator,
    splits_by_group,
    tags_of,
)
from evaldsl.learners.sklearn_adapter.learner import EstimatorLearner
from evaldsl.learners.sklearn_adapter.library_calls import quietly

MAX_TRIAL_LABELS = 30
_OPTIONS_OF_THE_LAST_CLASS = ("monotone_constraints", "monotonic_cst", "scale_pos_weight")


class InputSelection(NamedTuple):
    """Copies of a model's learners that are adapted to a table, and the examples that they see."""

    learners: Sequence[Learner]
    examples: Examples
    warnings: Sequence[WarningRecord] = ()
    needs_trial_fit: bool = False
    """If true, this selection is provisional, and must be made again with `may_fit`."""


def select_inputs(
    name: str,
    candidates: Sequence[Learner],
    dataset: Dataset,
    ignored: set[str],
    tested: Table,
    may_fit: bool,
    is_discretized: bool = False,
) -> InputSelection:
    """Decide whether a model's candidates get the user's own columns, or encoded ones.

    Only a trial fit can tell whether a bare estimator accepts labels, dates or missing values. Checking
    fits nothing, so it passes `may_fit=False` and may get a provisional selection.
    """
    visible = tuple(column for column in dataset.examples.features if column.name not in ignored)
    examples = dataset.examples._replace(features=visible)
    learners = [_with_labels(each, dataset) for each in candidates if isinstance(each, EstimatorLearner)]
    first = learners[0]
    if not first.is_users_own:
        return InputSelection(learners, examples)
    extra, hint = _hidden_columns(name, first, dataset, ignored)
    if splits_by_group(first.estimator):
        examples = examples._replace(groups=_sorted_groups(name, dataset))
    warnings = list(_estimator_warnings(name, first, dataset))
    names = {column.name for column in visible}
    unencoded = [replace(learner, requirements=None) for learner in learners]
    if any(isinstance(column, OpaqueColumn) for column in visible):
        return InputSelection(unencoded, examples, warnings)
    if is_discretized:  # The intervals are labels, which the user's own columns are not.
        encoded = [
            replace(each, requirements=each.requirements or InputRequirements("standard"))
            for each in learners
        ]
        return InputSelection(encoded, examples, warnings)
    if reads_text(first.estimator):
        text = _text_column(name, dataset, names | (dataset.auto_hidden - ignored))
        if names != {text.name}:
            message = Message("estimators.reads_text", name=name, column=text.name)
            warnings.append(WarningRecord("shown-column", message))
        return InputSelection(unencoded, examples._replace(features=with_series([text])), warnings)
    for offered in filter(None, [names | set(extra), names] if extra else [names]):
        columns = [column for column in dataset.table.columns if column.name in offered]
        accepts = _accepts_by_inspection(first, columns, tested)
        if accepts is None and not may_fit:
            return InputSelection(learners, examples, needs_trial_fit=True)
        if accepts or (accepts is None and _accepts_in_trial_fit(first, columns, examples.target)):
            if offered != names:
                message = Message("estimators.shown", name=name, columns=extra)
                warnings.append(WarningRecord("shown-column", message))
                hint = hint or Message("estimators.ignore_it", column=extra[0])
            learners = [replace(learner, hint=hint) for learner in unencoded]
            return InputSelection(learners, examples._replace(features=with_series(columns)), warnings)
    if not visible:
        raise user_error(Message("estimators.no_columns", name=name), hint)
    warnings.append(WarningRecord("preprocessed", Message("estimators.preprocessed", name=name)))
    hint = Message("estimators.was_preprocessed")
    return InputSelection([replace(learner, hint=hint) for learner in learners], examples, warnings)


def with_matching_series(
    table: Table, features: Sequence[Column], aligned: Sequence[Column]
) -> tuple[Column, ...]:
    """Give a test table's columns series like those of the training features."""
    return tuple(
        replace(column, series=dataframes.series_like(feature, find_column(table, feature.name)))
        for feature, column in zip(features, aligned, strict=True)
    )


def _with_labels(learner: EstimatorLearner, dataset: Dataset) -> EstimatorLearner:
    target = dataset.examples.target
    labels = typed_labels(replace(target, series=find_column(dataset.table, target.name).series))
    # A user's own 0 and 1 keep their meaning, whichever of them the report is about.
    keeps_numbers = learner.is_users_own and set(labels) == {0, 1}
    return replace(learner, labels=labels, positive=None if keeps_numbers else dataset.positive)


def _estimator_warnings(name: str, learner: EstimatorLearner, dataset: Dataset) -> Iterator[WarningRecord]:
    labels = learner.labels
    inside = [part.get_params(deep=False) for part in nested_estimators(learner.estimator)]
    if learner.was_fitted:
        yield WarningRecord("refitted", Message("estimators.refitted", name=name))
    has_folds = any("cv" in options for options in inside)
    if dataset.group and has_folds and not splits_by_group(learner.estimator):
        yield WarningRecord("group-leak", Message("estimators.inner_leak", name=name, group=dataset.group))
    if dataset.positive is not None and labels[dataset.positive] != max(labels):
        keeps_labels = learner.positive is None or takes_labels(learner.estimator, labels)
        set_options = {key for options in inside for key, value in options.items() if value is not None}
        given = [option for option in _OPTIONS_OF_THE_LAST_CLASS if option in set_options]
        if keeps_labels and given:
            other = dataset.examples.classes[1 - dataset.positive]
            message = Message("estimators.other_class", name=name, option=given[0], label=other)
            yield WarningRecord("other-positive", message)


def _hidden_columns(
    name: str, learner: EstimatorLearner, dataset: Dataset, ignored: set[str]
) -> tuple[list[str], Message | None]:
    """Return the hidden columns that it is offered, being dates or named by it, and a hint on the rest."""
    unfit, selectors = dataset.auto_hidden - ignored, list(_column_selectors(learner.estimator))
    hidden = [column for column in dataset.table.columns if column.name in unfit]
    named = {selector for selector in selectors if isinstance(selector, str)}
    extra = [column.name for column in hidden if column.name in named or holds_dates(column)]
    withheld = next((column.name for column in hidden if column.name not in extra), None)
    if withheld is None:
        return extra, None
    hint = Message("estimators.keep_or_ignore", column=withheld)
    ends = (
        end
        for selector in selectors
        for end in ((selector.start, selector.stop) if isinstance(selector, slice) else (selector,))
    )
    if any(isinstance(end, Integral) for end in ends):
        raise user_error(Message("estimators.by_position", name=name, column=withheld), hint)
    return extra, hint


def _text_column(name: str, dataset: Dataset, offered: set[str]) -> Column:
    """Return the one column of text. It may be hidden, since documents all differ as identifiers do."""
    columns = [each for each in dataset.table.columns if each.name in offered and not each.is_numeric]
    if len(columns) > 1:
        columns = [each for each in columns if not (is_named_like_id(each.name) or holds_dates(each))]
    if not columns:
        raise user_error(Message("estimators.no_text", name=name))
    if len(columns) > 1:
        cause = Message("estimators.many_texts", name=name, columns=[each.name for each in columns])
        raise user_error(cause, Message("estimators.only_text"))
    return columns[0]


def _column_selectors(estimator: Any) -> Iterator[Any]:
    """Yield the names and positions by which it selects columns."""
    for part in nested_estimators(estimator):
        selectors = [step[-1] for step in getattr(part, "transformers", ())]
        for selector in (*selectors, getattr(part, "categorical_features", None)):
            yield from selector if np.iterable(selector) and not isinstance(selector, str) else [selector]


def _accepts_by_inspection(
    learner: EstimatorLearner, columns: Sequence[Column], tested: Table
) -> bool | None:
    """Return whether it accepts the columns unencoded, or None if only a trial fit can tell."""
    if learner.requirements is None:
        return True
    if any(map(_would_pass_for_numbers, columns)):
        return False
    complete = [c.name for c in with_series(columns) if holds_numbers(c.series) and not _missing(c).any()]
    in_test_table = (
        tested.columns[index] for index in match_names(complete, tested.names) if index is not None
    )
    if any(_missing(column).any() for column in in_test_table):
        tags = tags_of(searched_estimator(learner.estimator))
        if not (tags and tags.input_tags.allow_nan):
            return False
    return True if len(complete) == len(columns) else None


def _accepts_in_trial_fit(learner: EstimatorLearner, columns: Sequence[Column], target: Column) -> bool:
    """Fit a clone on a few rows that between them have the classes, the labels and the missing values."""
    labelled = np.flatnonzero(target.values != MISSING)
    kinds = (_missing(column) if column.is_numeric else column.values for column in (target, *columns))
    first_rows = [np.unique(kind[labelled], return_index=True)[1][:MAX_TRIAL_LABELS] for kind in kinds]
    rows = labelled[np.unique(np.concatenate(first_rows))].repeat(10)
    classes = target.values[rows]
    with quietly(), config_context(**learner.config), suppress(Exception):
        estimator = clone(searched_estimator(learner.estimator))
        labels = learner.labels_for(estimator, np.unique(classes))
        estimator.fit(dataframes.FrameBuilder(columns)(columns, rows), labels[classes])
        return True
    return False


def _missing(column: Column) -> Any:
    return ~np.isfinite(column.values) if column.is_numeric else column.missing()


def _would_pass_for_numbers(column: Column) -> bool:
    """Return whether it holds numeric codes that are nominal only by declaration, not by their dtype."""
    is_codes = not column.is_numeric and all(label[-1:].isdigit() for label in column.labels or ())
    return is_codes and (column.series is None or holds_numbers(column.series))


def _sorted_groups(name: str, dataset: Dataset) -> Ints:
    """Number the groups in the order of their names, which is the order in which splitters use them."""
    if dataset.group is None:
        raise user_error(Message("estimators.needs_groups", name=name), Message("estimators.add_group"))
    column = find_column(dataset.table, dataset.group)
    names = column.values if column.is_numeric else np.array(typed_labels(column))[column.values]
    return np.unique(names, return_inverse=True)[1]
