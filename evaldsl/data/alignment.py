"""Aligns a test table with the training table, matching columns by name and values by label."""

from collections.abc import Sequence

import numpy as np

from evaldsl.data.cell_normalization import means_missing
from evaldsl.data.name_matching import match_labels, match_names
from evaldsl.data.nominal import as_nominal, label_counts, recoded, used_labels
from evaldsl.data.number_parsing import parse_number
from evaldsl.data.table import Column, Table
from evaldsl.diagnostics import Message, WarningRecord, suggestion, user_error
from evaldsl.runtime import limits


def align(features: Sequence[Column], table: Table) -> tuple[tuple[Column, ...], tuple[WarningRecord, ...]]:
    """Return the table's columns in the order, types and labels of the features, and any warnings."""
    wanted = [feature.name for feature in features]
    positions = _match_columns(wanted, table.names)
    if None in positions:
        absent = [name for name, position in zip(wanted, positions, strict=True) if position is None]
        spare = [name for position, name in enumerate(table.names) if position not in positions]
        message = Message("data.match.absent", table=table.name, names=absent, count=len(absent))
        raise user_error(message, suggestion(absent[0], spare) if len(absent) == 1 else None)
    columns: list[Column] = []
    notices: list[WarningRecord] = []
    matched = [table.columns[at] for at in positions if at is not None]
    for feature, found in zip(features, matched, strict=True):
        if feature.labels is None:
            columns.append(_as_numbers(found, feature.name, table.name))
        else:
            column, unseen = _encode_like(as_nominal(found), feature, table.name)
            columns.append(column)
            notices += unseen
    return tuple(columns), tuple(notices)


def encode_classes(column: Column, classes: tuple[str, ...]) -> Column:
    """Encode the column with these classes, followed by its other labels. At least one label must match."""
    column = as_nominal(column)
    labels, used = column.labels or (), used_labels(column)
    positions = dict(zip(used, match_labels(used, classes), strict=True))
    new = [label for label, position in positions.items() if position is None]
    if new and len(new) == len(used):
        message = Message("data.match.classes", column=column.name, found=new, classes=classes)
        raise user_error(message, Message("data.match.spell_alike"))
    positions |= {label: len(classes) + position for position, label in enumerate(new)}
    codes = recoded(column.values, [positions.get(label) for label in labels])
    return Column(column.name, codes, (*classes, *new))


def check_class_count(name: str, count: int) -> None:
    if count > limits.CLASSES:
        message = Message("data.target.too_many", column=name, classes=count, limit=limits.CLASSES)
        raise user_error(message, Message("data.target.name_it"))


def _match_columns(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Match the names loosely, but never give one feature a column that has another's exact name."""
    exact = set(wanted)
    return [
        None if at is None or (names[at] != name and names[at] in exact) else at
        for name, at in zip(wanted, match_names(wanted, names), strict=True)
    ]


def _as_numbers(column: Column, name: str, table: str) -> Column:
    if column.labels is None:
        return Column(name, column.values)
    numbers = {label: parse_number(label) for label in used_labels(column) if not means_missing(label)}
    if words := [label for label, number in numbers.items() if number is None]:
        message = Message("data.match.not_numeric", column=name, table=table, word=words[0])
        raise user_error(message, Message("data.match.correct_or_missing", word=words[0]))
    lookup = np.array([*(numbers.get(label) for label in column.labels), None], dtype=np.float64)
    return Column(name, lookup[column.values])


def _encode_like(column: Column, feature: Column, table: str) -> tuple[Column, list[WarningRecord]]:
    labels, known = column.labels or (), feature.labels or ()
    positions = match_labels(labels, known)
    aligned = Column(feature.name, recoded(column.values, positions), known)
    counts = label_counts(column).tolist()
    unseen = {label: n for label, at, n in zip(labels, positions, counts, strict=True) if at is None and n}
    if not unseen:
        return aligned, []
    all_unseen = aligned.missing().all()
    values = {"column": feature.name, "table": table, "found": list(unseen)}
    if all_unseen and None not in map(parse_number, unseen) and set(map(parse_number, known)) <= {None}:
        message = Message("data.match.not_nominal", **values, known=known)
        raise user_error(message, Message("data.match.spell_alike"))
    if all_unseen:
        message = Message("data.match.nothing_in_common", **values, known=known)
    else:
        message = Message("data.match.unseen", **values, count=sum(unseen.values()))
    return aligned, [WarningRecord("unseen-label", message)]
