"""Chooses the default target column, and checks that a target looks like a class."""

from collections.abc import Iterator, Set

import numpy as np

from evaldsl.data.ambiguities import option_word
from evaldsl.data.cell_normalization import means_missing
from evaldsl.data.column_heuristics import is_identifier, is_unnamed, stray_words
from evaldsl.data.nominal import label_counts, used_labels
from evaldsl.data.table import Column, Table
from evaldsl.diagnostics import EvaldslError, Message, WarningRecord, user_error

MANY_CLASSES = 20
_RARE_CLASS_ROWS = 5
_FEWEST_DISTINCT_ROWS = 6
"""A smaller table with a class for each row is more likely an exercise than a mistake."""


def default_target(table: Table, taken: Set[Column]) -> Column:
    """Return the class that the file declares, else the last column.

    After a join, that is the first table's last column, unless the join brings the class.
    """
    if table.declared.target in table.names:
        return table.columns[table.names.index(table.declared.target)]
    last = table.columns[-1]
    if table.joined:
        last_of_first = table.columns[-1 - table.joined]
        is_candidate = not reason_not_target(last_of_first, taken)
        if is_candidate and not reason_not_target(last, taken):
            cause = Message("data.target.either", columns=[last_of_first.name, last.name])
            raise user_error(cause, Message("data.target.name_it"))
        if is_candidate or not taken.isdisjoint(table.columns[-table.joined :]):
            last = last_of_first
    if key := reason_not_target(last, taken):
        raise not_a_class(key, last)
    return last


def reason_not_target(column: Column, taken: Set[Column] = frozenset()) -> str | None:
    """Return the message key of a reason not to use the column as the default target, or None."""
    missing = column.missing()
    if column in taken:
        return "in_use"
    if is_unnamed(column.name):
        return "no_header"
    if 2 * np.count_nonzero(missing) > len(missing):
        return "mostly_empty"
    if column.is_numeric and (np.modf(column.values)[0][~missing] != 0).any():
        return "fractions"
    return "identifier" if is_identifier(column) else None


def not_a_class(key: str, column: Column) -> EvaldslError:
    return user_error(Message(f"data.target.{key}", column=column.name), Message("data.target.name_it"))


def is_quantity(classes: Column) -> bool:
    """Whether numeric classes look like measurements, which have many values, some of them rare."""
    counts = label_counts(classes)
    if len(counts) > MANY_CLASSES:
        return bool(counts.min() < _RARE_CLASS_ROWS)
    return bool(2 * len(counts) > max(MANY_CLASSES, counts.sum()))


def check_named_target(column: Column, classes: Column) -> None:
    """Refuse a target that is a quantity. `classes` is the column converted to nominal."""
    has_fractions = column.is_numeric and (np.modf(column.values)[0] > 0).any()
    is_scale = has_fractions and 2 * len(classes.labels or ()) > MANY_CLASSES
    if is_scale or (is_quantity(classes) and (column.is_numeric or stray_words(column))):
        cause = Message("ambiguity.quantity", column=column.name, values=len(classes.labels or ()))
        raise user_error(cause, Message("ambiguity.ranges_or_nominal", column=option_word(column.name)))
    if differs_in_every_row(classes):
        cause = Message("ambiguity.all_differ", column=column.name)
        raise user_error(cause, Message("ambiguity.other_or_nominal", column=option_word(column.name)))


def differs_in_every_row(classes: Column) -> bool:
    counts = label_counts(classes)
    return bool(counts.sum() >= _FEWEST_DISTINCT_ROWS and counts.max() == 1)


def target_warnings(classes: Column) -> Iterator[WarningRecord]:
    """Yield the warnings about a nominal target column."""
    labels, name = classes.labels or (), classes.name
    if unlabelled := int(classes.missing().sum()):
        yield WarningRecord("rows-without-class", Message("data.notice.no_class", count=unlabelled))
    if len(labels) == 1:
        yield WarningRecord("one-class", Message("data.notice.one_class", column=name, label=labels[0]))
    ordinary = ("none", "-" if "+" in labels else "")
    markers = [label for label in labels if means_missing(label) and label.lower() not in ordinary]
    used = [label for label in used_labels(classes) if label in markers] if markers else []
    if used and len(labels) - len(markers) > 1:
        message = Message("data.notice.marker", column=name, markers=used, marker=used[0])
        yield WarningRecord("marker-class", message)
