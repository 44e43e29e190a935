"""Prepares an external table: the test set of `test on`, or the rows that `predict` labels."""

from collections.abc import Sequence

import numpy as np

from evaldsl.data.alignment import check_class_count, encode_classes
from evaldsl.data.dataset import ColumnRoles, Dataset, choose_positive
from evaldsl.data.filters import filtered_table
from evaldsl.data.io.sources import ReadOptions
from evaldsl.data.name_matching import find_column, match_labels, match_name
from evaldsl.data.nominal import as_nominal, label_counts, used_labels
from evaldsl.data.table import Column, Table
from evaldsl.diagnostics import Message, WarningRecord, closest_match, error_location, user_error
from evaldsl.engine.checker import prescan, table_sources
from evaldsl.engine.checker.binding import source_of
from evaldsl.engine.checker.binding_context import BindingContext, cost_matrix
from evaldsl.engine.checker.scope import Scope
from evaldsl.engine.checker.statements.data import current_datasets, dataset_with_target
from evaldsl.engine.declarations import ModelDeclaration, RuleListSpec
from evaldsl.language.nodes import Clauses, Word


def external_read_options(scope: Scope, clauses: Clauses, training: Dataset | None) -> ReadOptions:
    """Return options under which the training table's nominal columns are nominal here too."""
    if scope.current is None or training is None:
        return table_sources.read_options(scope, clauses)
    cut = {name for name, each in training.filters if each.cuts is not None}
    nominal = tuple(
        each.name for each in training.table.columns if not each.is_numeric and each.name not in cut
    )
    return table_sources.read_options(scope, clauses, scope.current.options._replace(nominal=nominal))


def test_set_contexts(
    scope: Scope, word: Word, clauses: Clauses, models: Sequence[ModelDeclaration], seed: int
) -> list[tuple[BindingContext, Dataset]]:
    """Return a context and a test set for each pair of a current table and a table of `test on`."""
    trains = any(source_of(model) == "trained" for model in models)
    contexts = []
    for current in current_datasets(scope) if trains or scope.current else (None,):
        for source in table_sources.sources(scope, word):
            table = table_sources.read_external(
                scope, source, external_read_options(scope, clauses, current), word
            )
            with error_location(word.location):
                if current and (trains or match_name(current.examples.target.name, table.names) is not None):
                    training, tested = current, build_test_set(scope, current, table)
                    table = filtered_table(table, current.filters)
                    scope.step.notices += _shared_groups(training, table, trains)
                else:
                    training = tested = _with_rule_classes(
                        dataset_with_target(scope, table, ColumnRoles()), models
                    )
            classes, needs_prediction = tested.examples.classes, ~tested.examples.target.missing()
            context = BindingContext(
                training, table, classes, needs_prediction, cost_matrix(scope, classes), seed, True
            )
            contexts.append((context, tested))
    return contexts


def prediction_context(scope: Scope, training: Dataset, table: Table) -> BindingContext:
    """Return the context of `predict`, in which every row needs a prediction."""
    classes, every_row = training.examples.classes, np.ones(len(table), dtype=bool)
    table = filtered_table(table, training.filters)
    return BindingContext(training, table, classes, every_row, cost_matrix(scope, classes), scope.seed, True)


def build_test_set(scope: Scope, training: Dataset, table: Table) -> Dataset:
    """Build a test set with the target, the classes and the group column of the training set."""
    target = find_column(table, training.examples.target.name)
    group = training.group if training.group and match_name(training.group, table.names) is not None else None
    tested = scope.tables.dataset(table, ColumnRoles(target.name, group=group))
    examples = tested.examples._replace(target=encode_classes(target, training.examples.classes))
    check_class_count(target.name, len(examples.classes))
    notices = tuple(notice for notice in tested.notices if notice.code == "rows-without-class")
    positive = training.positive if len(examples.classes) == 2 else None
    filtered = filtered_table(tested.table, training.filters)
    return tested._replace(table=filtered, examples=examples, positive=positive, notices=notices)


def _shared_groups(training: Dataset, table: Table, trains: bool) -> list[WarningRecord]:
    if training.group is None:
        return []
    if match_name(training.group, table.names) is None:
        cause = Message("engine.test.no_groups", column=training.group, table=table.name)
        raise user_error(cause, Message("engine.test.add_groups", column=training.group))
    old, new = (
        used_labels(as_nominal(find_column(each, training.group))) for each in (training.table, table)
    )
    count = sum(position is not None for position in match_labels(new, old))
    message = Message("engine.test.shared_groups", count=count, groups=len(new), table=table.name)
    return [WarningRecord("group-leak", message)] if count and trains else []


def _with_rule_classes(dataset: Dataset, models: Sequence[ModelDeclaration]) -> Dataset:
    """Add classes that the rules predict and the table lacks, unless they look like misspellings."""
    target, classes = dataset.examples.target, dataset.examples.classes
    lists = [model.spec.rules for model in models if isinstance(model.spec, RuleListSpec)]
    given = list({rule.label.text: None for rules in lists for rule in prescan.rules_in(rules) if rule.label})
    found = match_labels(given, classes)
    absent = [
        name
        for name, position in zip(given, found, strict=True)
        if position is None and not closest_match(name, classes)
    ]
    if not absent or (len(absent) == len(given) and len(classes) + len(absent) > 2):
        return dataset
    target = Column(target.name, target.values, (*classes, *absent))
    positive, guessed = choose_positive(target.labels or (), label_counts(target), None)
    return dataset._replace(
        examples=dataset.examples._replace(target=target), positive=positive, positive_guessed=guessed
    )
