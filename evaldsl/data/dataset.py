"""Assigns each column of a table its role: target, group, time, feature or hidden."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.alignment import check_class_count
from evaldsl.data.ambiguities import Ambiguity, class_ambiguities, repeated_identifier
from evaldsl.data.cell_normalization import spelling_variants
from evaldsl.data.column_heuristics import names_rows, repeated_id_count, repeated_subject_count
from evaldsl.data.copies import Copies
from evaldsl.data.dates import row_times
from evaldsl.data.feature_selection import FeatureSelection
from evaldsl.data.filters import ColumnFilter
from evaldsl.data.name_matching import find_class, find_column, match_names
from evaldsl.data.nominal import as_nominal, compacted, factorized, label_counts, relabelled
from evaldsl.data.number_parsing import parse_number
from evaldsl.data.table import MISSING, Column, Examples, Table
from evaldsl.data.target_selection import (
    check_named_target,
    default_target,
    differs_in_every_row,
    is_quantity,
    not_a_class,
    target_warnings,
)
from evaldsl.diagnostics import Message, WarningRecord, normalize_name, user_error

POSITIVE_WORDS = ("true", "yes", "si", "positive", "verdadero", "positivo")


class ColumnRoles(NamedTuple):
    """The roles that a script gives to columns, by name."""

    target: str | None = None
    positive: str | None = None
    group: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    """The columns that `folds`, `column`, `score` or `join` name anywhere; this table may lack them."""
    needs_classes: bool = False
    """Whether the target must look like a class. That of a small test set may not."""
    only: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    time: str | None = None
    duplicates: Literal["grouped", "allowed"] | None = None
    unit_names: tuple[str, ...] = ()
    """The `hidden` columns that are groups or join keys."""


class Dataset(NamedTuple):
    """A table whose columns have been given their roles."""

    table: Table
    examples: Examples
    positive: int | None
    positive_guessed: bool
    """Whether the positive class was chosen only because it is the rarer one."""
    roles: ColumnRoles
    group: str | None
    notices: tuple[WarningRecord, ...]
    auto_hidden: frozenset[str]
    """The columns that were hidden automatically, such as identifiers and dates."""
    copies: Copies
    ambiguities: tuple[Ambiguity, ...]
    changed_by_keep: frozenset[str]
    filters: tuple[tuple[str, ColumnFilter], ...] = ()
    """The filters of `impute` and `discretize`, by column. An external table goes through the same ones."""

    @property
    def target_named(self) -> bool:
        return self.roles.target is not None

    def take(self, rows: Ints) -> "Dataset":
        examples = self.examples.take(rows)
        copies = self.copies.take(rows, examples.groups)
        return self._replace(table=self.table.take(rows), examples=examples, copies=copies)


def build_dataset(table: Table, roles: ColumnRoles, rows: "Ints | None" = None) -> Dataset:
    """Build a dataset of these rows, or of all. The classes and the features are those of the whole table."""
    if not len(table):
        raise user_error(Message("data.no_rows", table=table.name))
    table, chosen = _with_codes_apart(table, roles)
    group, time = (None if name is None else find_column(table, name) for name in (roles.group, roles.time))
    ignored, kept, only = (
        {find_column(table, name) for name in names} for names in (roles.ignore, roles.keep, roles.only)
    )
    if chosen in (group, time) or chosen in ignored:
        raise user_error(Message("data.target.two_roles", column=chosen.name))
    target = _target_column(chosen, roles, chosen in _present(table, roles.nominal))
    classes = target.labels or ()
    positive, guessed = choose_positive(classes, label_counts(target), roles.positive)
    selection = FeatureSelection(
        table, classes, _used(table, roles), kept, ignored, only, _present(table, roles.nominal), bool(group)
    )
    for column in table.columns:
        if column is not chosen:
            selection.select(column)
    ambiguities = list(class_ambiguities(table, chosen.name, classes))
    if chosen in kept:
        if ambiguities or spelling_variants(classes):
            selection.changed_by_keep.add(chosen.name)
        ambiguities = []
    # The caller's own series stay in the table, for the few learners that want them.
    features = tuple(_part(replace(each, series=None, typed=None), rows) for each in selection.features)
    target = _part(replace(target, series=None), rows)
    part = table if rows is None else table.take(rows)
    if not group:
        settled = {chosen, time, *ignored, *kept, *only} | (
            _present(table, roles.hidden) - _present(table, roles.unit_names)
        )
        for column, whole in zip(part.columns, table.columns, strict=True):
            if whole not in settled and (count := repeated_id_count(column)):
                ambiguities.append(repeated_identifier(column, count))
            elif whole not in settled and (count := repeated_subject_count(column)):
                ambiguities.append(repeated_identifier(column, count)._replace(only_if_learned=True))
    groups = _group_ids(_complete(group, rows, "data.no_group", "data.fill_group")) if group else None
    times = row_times(_complete(time, rows, "ordering.no_time", "ordering.fill_time")) if time else None
    compared = [column for column in table.columns if column is chosen or not names_rows(column)]
    copies = Copies(compared, groups) if rows is None else Copies(compared).take(rows, groups)
    if roles.duplicates == "grouped":
        groups = copies.groups = copies.as_groups()
    warnings = [each for each in target_warnings(target) if each.code != "marker-class" or chosen not in kept]
    return Dataset(
        part,
        Examples(features, target, groups, times),
        positive,
        guessed,
        roles,
        group.name if group else None,
        (*selection.warnings, *warnings),
        frozenset(selection.auto_hidden),
        copies,
        (*ambiguities, *selection.ambiguities),
        frozenset(selection.changed_by_keep),
    )


def choose_positive(
    labels: Sequence[str], counts: "Sequence[float] | Ints", named: str | None
) -> tuple[int | None, bool]:
    """Return the index of the positive class, and whether it was chosen only for being the rarer."""
    if named is not None:
        if len(labels) > 2:
            message = Message("data.target.positive_of_many", classes=list(labels))
            raise user_error(message, Message("data.target.drop_positive"))
        return find_class(labels, named), False
    if len(labels) != 2:
        return None, False
    says_yes = [normalize_name(word) in POSITIVE_WORDS for word in labels]
    if sum(says_yes) == 1:
        return says_yes.index(True), False
    numbers = [parse_number(word) for word in labels]
    if set(numbers) in ({1, 0}, {1, -1}):
        return numbers.index(1), False
    return int(counts[1] < counts[0]), True


def _present(table: Table, names: Sequence[str]) -> set[Column]:
    return {table.columns[at] for at in match_names(names, table.names) if at is not None}


def _used(table: Table, roles: ColumnRoles) -> set[Column]:
    return _present(table, [*roles.hidden, *filter(None, (roles.group, roles.time))])


def _part(column: Column, rows: "Ints | None") -> Column:
    return column if rows is None else column.take(rows)


def _with_codes_apart(table: Table, roles: ColumnRoles) -> tuple[Table, Column]:
    """Return the table and its target. Classes and groups that are equal only as numbers become labels."""
    used = _used(table, roles)
    taken = used | _present(table, roles.ignore)
    target = default_target(table, taken) if roles.target is None else find_column(table, roles.target)
    codes = {
        column: found
        for column in (target, *_present(table, [roles.group or ""]))
        if (found := as_codes(column))
    }
    if target in codes:  # Predictions of these classes must be spelled as they were typed, too.
        classes = set(codes[target].labels or ())
        for column in used - set(codes):
            if column.typed and classes.issuperset((typed := _typed(column)).labels or ()):
                codes[column] = typed
    if codes:
        table = replace(table, columns=tuple(codes.get(column, column) for column in table.columns))
    return table, codes.get(target, target)


def as_codes(column: Column) -> Column | None:
    """Return the column as labels if it has cells such as `01` and `1`, or `1.1` and `1.10`."""
    if column.typed is None:
        return None
    typed = _typed(column)
    return typed if len(typed.labels or ()) > len(as_nominal(column).labels or ()) else None


def _typed(column: Column) -> Column:
    assert column.typed is not None
    words = [re.sub(r"^\+|[.,]0*$", "", label) for label in column.typed.labels or ()]
    codes = np.where(column.missing(), MISSING, column.typed.values).astype(np.int32)
    return compacted(relabelled(Column(column.name, codes), words))


def _target_column(column: Column, roles: ColumnRoles, is_declared_nominal: bool) -> Column:
    if column.missing().all():
        raise user_error(Message("data.target.empty", column=column.name), Message("data.target.name_it"))
    target = as_nominal(column)
    is_checked = roles.needs_classes and not is_declared_nominal
    if roles.target is not None:
        if is_checked:
            check_named_target(column, target)
    elif column.is_numeric and is_quantity(target):
        raise not_a_class("quantity", column)
    elif roles.needs_classes and len(target.labels or ()) == 1:
        raise not_a_class("one_class", column)
    elif is_checked and differs_in_every_row(target):
        raise not_a_class("identifier", column)
    check_class_count(target.name, len(target.labels or ()))
    return target


def _complete(column: Column, rows: "Ints | None", cause: str, hint: str) -> Column:
    """Return these rows of a column that needs a value in each."""
    column = _part(column, rows)
    if (missing := column.missing()).any():
        row = int(missing.argmax() if rows is None else rows[missing.argmax()]) + 1
        raise user_error(Message(cause, column=column.name, row=row), Message(hint))
    return column if rows is None else compacted(column)


def _group_ids(column: Column) -> Ints:
    return factorized(column.values.astype(np.float64))[0]
