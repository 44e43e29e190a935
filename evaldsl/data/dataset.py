"""Gives each column of a table its part: the class, the group, hidden, or seen by learners."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.matching import check_class_count
from evaldsl.data.names import find_column, match_labels, match_names
from evaldsl.data.nominal import as_nominal, label_counts
from evaldsl.data.numbers import plain_number
from evaldsl.data.roles import doubt, holds_dates, is_identifier, is_row_names
from evaldsl.data.table import Column, Examples, Table
from evaldsl.diagnostics import Message, Notice, folded, refusal, suggestion

__all__ = ["Dataset", "Roles", "as_nominal", "choose_positive", "label"]

POSITIVE_WORDS = ("true", "yes", "si", "positive", "verdadero", "positivo")


class Roles(NamedTuple):
    target: str | None = None
    positive: str | None = None
    group: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    """Named by `folds`, `column`, `score` or `join` anywhere in the script, so perhaps not in this table."""
    needs_classes: bool = False
    """Only a table that is merely tested on may have one class in an unnamed target."""


class Dataset(NamedTuple):
    table: Table
    examples: Examples
    positive: int | None
    positive_guessed: bool
    """The positive class is merely the rarer one."""
    target_named: bool
    group: str | None
    notices: tuple[Notice, ...]


def label(table: Table, roles: Roles) -> Dataset:
    group = None if roles.group is None else find_column(table, roles.group)
    ignored = {find_column(table, name) for name in roles.ignore}
    kept = {find_column(table, name) for name in roles.keep}
    used = {table.columns[at] for at in match_names(roles.hidden, table.names) if at is not None}
    used |= {group} if group else set()
    chosen = _last_column(table, used, ignored) if roles.target is None else find_column(table, roles.target)
    if chosen is group or chosen in ignored:
        raise refusal(Message("data.target.two_roles", column=chosen.name))
    target = _classes(chosen, table)
    features, notices = _features(
        [c for c in table.columns if c is not chosen and c not in ignored], used, kept
    )
    if unlabelled := int(target.missing().sum()):
        notices.append(
            Notice("rows-without-class", Message("data.notice.no_class", count=unlabelled), "data")
        )
    positive, guessed = choose_positive(target.labels or (), label_counts(target), roles.positive)
    examples = Examples(tuple(features), target, _groups(group) if group else None)
    named = roles.target is not None
    return Dataset(table, examples, positive, guessed, named, group.name if group else None, tuple(notices))


def choose_positive(
    labels: Sequence[str], counts: "Sequence[float] | Ints", named: str | None
) -> tuple[int | None, bool]:
    """The positive one of two classes, and whether it is merely the rarer."""
    if named is not None:
        if len(labels) > 2:
            message = Message("data.target.positive_of_many", classes=list(labels))
            raise refusal(message, Message("data.target.drop_positive"))
        [position] = match_labels([named], labels)
        if position is None:
            raise refusal(Message("data.no_class", label=named), suggestion(named, labels))
        return position, False
    if len(labels) != 2:
        return None, False
    says_yes = [folded(word) in POSITIVE_WORDS for word in labels]
    if sum(says_yes) == 1:
        return says_yes.index(True), False
    numbers = [plain_number(word) for word in labels]
    if set(numbers) in ({1, 0}, {1, -1}):
        return numbers.index(1), False
    return int(counts[1] < counts[0]), True


def _last_column(table: Table, used: set[Column], ignored: set[Column]) -> Column:
    last = table.columns[-1]
    if last in used or last in ignored:
        cause = "data.target.in_use"
    elif last.is_numeric and (np.modf(last.values)[0][~last.missing()] != 0).any():
        cause = "data.target.fractions"
    elif is_identifier(last):
        cause = "data.target.identifier"
    else:
        return last
    raise refusal(Message(cause, column=last.name), Message("data.target.name_it"))


def _classes(column: Column, table: Table) -> Column:
    if not len(table):
        raise refusal(Message("data.no_rows", table=table.name))
    if column.missing().all():
        raise refusal(Message("data.target.empty", column=column.name), Message("data.target.name_it"))
    target = as_nominal(column)
    check_class_count(target.name, len(target.labels or ()))
    return target


def _groups(column: Column) -> Ints:
    if (missing := column.missing()).any():
        message = Message("data.no_group", column=column.name, row=int(missing.argmax()) + 1)
        raise refusal(message, Message("data.fill_group"))
    return as_nominal(Column(column.name, column.values.astype(np.float64))).values


def _features(
    columns: list[Column], used: set[Column], kept: set[Column]
) -> tuple[list[Column], list[Notice]]:
    features, notices = [], []
    for column in columns:
        if column in kept:
            features.append(column)
        elif reason := _reason_to_hide(column, used):
            code, key = reason
            notices.append(Notice(code, Message(key, column=column.name), "data"))
        else:
            features.append(column)
            notices += [Notice(*warning, "data")] if (warning := doubt(column)) else []
    return features, notices


def _reason_to_hide(column: Column, used: set[Column]) -> tuple[str, str] | None:
    if column in used:
        return "hidden-column", "data.notice.in_use"
    if is_row_names(column.name) or is_identifier(column):
        return "identifier-column", "data.notice.identifier"
    if holds_dates(column):
        return "hidden-column", "data.notice.dates"
    return None
