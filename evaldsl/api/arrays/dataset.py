"""Builds the dataset of a call. The arguments say what each column is for, so nothing is guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from evaldsl.api.arrays.columns import as_vector, check_length, class_column, nominal_column
from evaldsl.data.alignment import check_class_count
from evaldsl.data.copies import Copies
from evaldsl.data.dataset import ColumnRoles, Dataset, choose_positive
from evaldsl.data.io.dataframes import label_text
from evaldsl.data.name_matching import match_labels, unused_name
from evaldsl.data.nominal import compacted, label_counts, relabelled
from evaldsl.data.table import Column, Declarations, Examples, Table
from evaldsl.data.target_selection import is_quantity, target_warnings
from evaldsl.diagnostics import Message, user_error

TABLE_NAME = "data"
_OPPOSITES = {"0": "1", "1": "0", "False": "True", "True": "False"}


def target_column(name: str, value: Any) -> Column:
    """Return the actual classes. Integers are always classes, and floats only if they look like them."""
    array = as_vector(name, value)
    hint = Message("arguments.classes_only", name=name)
    target = class_column(name, array, hint)
    if not target.labels:
        raise user_error(Message("arguments.empty", name=name))
    if array.dtype.kind == "f" and is_quantity(target):
        cause = Message("ambiguity.quantity", column=name, values=len(target.labels))
        raise user_error(cause, Message("arguments.as_integers"))
    check_class_count(name, len(target.labels))
    if isinstance(array[target.missing().argmin()], str):
        import polars as pl

        # The series keeps the labels as text, where "1" would otherwise become a number.
        return Column(name, target.values, target.labels, pl.Series(target.labels).gather(target.values))
    return target


def with_other_class(target: Column, positive: object) -> Column:
    """Add the second class to a test set that happens to have only one, if the labels tell which it is."""
    if len(labels := target.labels or ()) != 1:
        return target
    named = None if positive is None else label_text(positive)
    is_new = named is not None and match_labels([named], labels) == [None]
    if (other := named if is_new else _OPPOSITES.get(labels[0])) is None:
        return target
    return replace(relabelled(target, labels, sorted([*labels, other])), series=target.series)


def build_dataset(
    target: Column,
    columns: Sequence[Column],
    positive: object,
    groups: Any,
    features: Sequence[Column] = (),
    class_of: Mapping[str, str] = {},
) -> Dataset:
    """Return a dataset of the target and the other `columns`, in which learners see only `features`."""
    names = [column.name for column in columns]
    target = Column(unused_name(target.name, names), target.values, target.labels, target.series)
    group = None if groups is None else _group_column(unused_name("groups", names), groups, target)
    group_name, group_ids = (group.name, group.values) if group else (None, None)
    named = None if positive is None else label_text(positive)
    table = Table(
        TABLE_NAME, (*columns, *filter(None, [group]), target), declared=Declarations(class_of=class_of)
    )
    warnings = (each for each in target_warnings(compacted(target)) if each.code != "marker-class")
    position, guessed = choose_positive(target.labels or (), label_counts(target), named)
    return Dataset(
        table=table,
        examples=Examples(tuple(features), Column(target.name, target.values, target.labels), group_ids),
        positive=position,
        positive_guessed=guessed,
        # Copies of rows get a warning and no error, since the splits are the caller's choice.
        roles=ColumnRoles(target.name, named, group_name, duplicates="allowed"),
        group=group_name,
        notices=tuple(warnings),
        auto_hidden=frozenset(),
        copies=Copies([*columns, target], group_ids),
        ambiguities=(),
        changed_by_keep=frozenset(),
    )


def _group_column(name: str, value: Any, target: Column) -> Column:
    column = nominal_column(name, as_vector(name, value))
    check_length(name, len(column.values), target)
    if (missing := column.missing()).any():
        cause = Message("arguments.missing", column=name, position=int(missing.argmax()))
        raise user_error(cause, Message("data.fill_group"))
    return column
