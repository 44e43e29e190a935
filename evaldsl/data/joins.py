"""Joins two tables one-to-one on key columns. An unmatched or repeated key is an error."""

from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.column_heuristics import is_row_names
from evaldsl.data.duplicates import duplicate_ids
from evaldsl.data.name_matching import find_column, match_labels, match_name, match_names
from evaldsl.data.nominal import as_nominal, cell_text, recoded
from evaldsl.data.table import Column, Table
from evaldsl.diagnostics import EvaldslError, Location, Message, user_error


class JoinedTable:
    """A table with others joined to it. A shared column that disagrees is an error only if it is used."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._sources = dict.fromkeys(table.names, table.name)
        self._disagreements: dict[str, EvaldslError] = {}

    def add(
        self, right: Table, keys: Sequence[str], named: Sequence[str] = (), location: Location | None = None
    ) -> None:
        """Add the table's new columns, and those that `named` lists as `table.column`."""
        left, right_rows = self.table, _matching_rows(self.table, right, keys)
        added: list[Column] = []
        for column, at in zip(right.columns, match_names(right.names, left.names), strict=True):
            column = column.take(right_rows)
            if match_name(qualified := f"{right.name}.{column.name}", named) is not None:
                added.append(Column(qualified, column.values, column.labels))
            elif at is None:
                added.append(column)
            elif (
                not is_row_names(column.name)
                and (row := _first_difference(left.columns[at], column)) is not None
            ):
                ours = left.columns[at]
                cells = {
                    "first": cell_text(ours, row),
                    "second": cell_text(column, row),
                    "key": _key(left, keys, row),
                }
                tables = {"table": self._sources[ours.name], "other": right.name}
                cause = Message("data.join.disagree", column=ours.name, **tables, **cells)
                hint = Message("data.join.rename", name=qualified)
                self._disagreements.setdefault(ours.name, user_error(cause, hint, location))
        self._sources |= {column.name: right.name for column in added}
        metadata = left.declared.metadata | (right.declared.metadata - set(left.names))
        self.table = Table(
            left.name,
            (*left.columns, *added),
            left.origins + right.origins,
            left.joined + len(added),
            declared=left.declared._replace(metadata=metadata),
        )

    def check_agreement(self, used: Sequence[str]) -> None:
        """Raise an error if the joined tables disagree in a column with one of these names."""
        names = self.table.names
        for position in match_names(used, names) if self._disagreements else ():
            if position is not None and names[position] in self._disagreements:
                raise self._disagreements[names[position]]


def _matching_rows(left: Table, right: Table, keys: Sequence[str]) -> Ints:
    """Return, for each left row, the index of the right row that has the same key."""
    for table in (left, right):
        _check_keys(table, keys)
    ids = duplicate_ids([concatenate(find_column(left, key), find_column(right, key)) for key in keys])
    left_rows = ids[len(left) :]
    matched = left_rows < len(left)
    right_rows = np.full(len(left), -1)
    right_rows[left_rows[matched]] = np.flatnonzero(matched)
    for table, other, unmatched in ((left, right, right_rows < 0), (right, left, ~matched)):
        if unmatched.any():
            key, count = _key(table, keys, int(unmatched.argmax())), int(unmatched.sum())
            raise user_error(
                Message("data.join.unmatched", key=key, table=table.name, other=other.name, count=count)
            )
    if (np.bincount(left_rows) > 1).any():
        key = _key(left, keys, int(np.bincount(left_rows).argmax()))
        raise user_error(
            Message("data.join.repeated", key=key, table=right.name), Message("data.join.more_keys")
        )
    return right_rows


def _check_keys(table: Table, keys: Sequence[str]) -> None:
    columns = [find_column(table, key) for key in keys]
    for column in columns:
        if (missing := column.missing()).any():
            row = int(missing.argmax()) + 1
            raise user_error(Message("data.join.no_key", column=column.name, table=table.name, row=row))
    if (repeated := duplicate_ids(columns) != np.arange(len(table))).any():
        key = _key(table, keys, int(repeated.argmax()))
        raise user_error(
            Message("data.join.repeated", key=key, table=table.name), Message("data.join.more_keys")
        )


def concatenate(first: Column, second: Column) -> Column:
    """Concatenate two columns, giving equal codes to the labels that match."""
    if first.is_numeric and second.is_numeric:
        return Column(first.name, np.concatenate([first.values, second.values]))
    first, second = as_nominal(first), as_nominal(second)
    known, others = first.labels or (), second.labels or ()
    positions = [len(known) + own if at is None else at for own, at in enumerate(match_labels(others, known))]
    return Column(
        first.name, np.concatenate([first.values, recoded(second.values, positions)]), known + others
    )


def _first_difference(ours: Column, theirs: Column) -> int | None:
    first, second = np.split(concatenate(ours, theirs).values, 2)
    differs = (first != second) & ~(ours.missing() & theirs.missing())
    return int(differs.argmax()) if differs.any() else None


def _key(table: Table, keys: Sequence[str], row: int) -> str:
    return ", ".join(f"{key} = {cell_text(find_column(table, key), row)}" for key in keys)
