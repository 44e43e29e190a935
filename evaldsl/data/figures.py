"""Tables that hold published figures: a confusion matrix, or many models' scores on many data sets."""

from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.matching import check_class_count
from evaldsl.data.names import match_labels
from evaldsl.data.nominal import as_nominal
from evaldsl.data.table import Table
from evaldsl.diagnostics import Message, folded, refusal

LARGEST_COUNT = 1e12
TOTALS = ("total", "totals", "totales", "sum", "suma", "all")


class Scores(NamedTuple):
    values: Floats
    """Fractions: a row per data set and a column per model."""
    tables: tuple[str, ...]
    models: tuple[str, ...]
    measure: str


def confusion_in(table: Table) -> tuple[tuple[str, ...], Ints]:
    """The classes, in the order of the rows, and the counts with their columns in that order."""
    rows, columns, cells = _parts(table)
    check_class_count(table.columns[0].name, len(rows))
    if (
        len(columns) > 1
        and folded(columns[-1]) in TOTALS
        and (cells[:, :-1].sum(axis=1) == cells[:, -1]).all()
    ):
        columns, cells = columns[:-1], cells[:, :-1]
    if len(rows) > 1 and folded(rows[-1]) in TOTALS and (cells[:-1].sum(axis=0) == cells[-1]).all():
        rows, cells = rows[:-1], cells[:-1]
    order = [position for position in match_labels(rows, columns) if position is not None]
    if not len(set(order)) == len(rows) == len(columns):
        raise refusal(
            Message("figures.not_square", rows=rows, columns=columns), Message("figures.matrix_layout")
        )
    if (odd := (cells < 0) | (cells > LARGEST_COUNT) | (cells != np.floor(cells))).any():
        raise refusal(
            Message("figures.not_count", value=float(cells[odd][0])), Message("figures.matrix_layout")
        )
    if not cells.any():
        raise refusal(Message("figures.all_zero"))
    return rows, cells[:, order].astype(np.int64)


def scores_in(table: Table, measure: str) -> Scores:
    """A table with any figure above 1 is in percent."""
    rows, columns, cells = _parts(table)
    if min(cells.shape) < 2:
        raise refusal(Message("figures.too_few"), Message("figures.scores_layout"))
    if (odd := (cells < 0) | (cells > 100)).any():
        raise refusal(
            Message("figures.not_rate", value=float(cells[odd][0])), Message("figures.scores_layout")
        )
    return Scores(cells / 100 if cells.max() > 1 else cells, rows, columns, measure)


def _parts(table: Table) -> tuple[tuple[str, ...], tuple[str, ...], Floats]:
    """The names of the rows, the names of the columns, and the numbers."""
    first, *others = table.columns
    if not others or not len(table):
        raise refusal(Message("figures.no_numbers"), Message("figures.names_first"))
    for column in table.columns:
        if column.missing().any():
            raise refusal(Message("figures.gap", column=column.name, row=int(column.missing().argmax()) + 1))
        if column is not first and not column.is_numeric:
            raise refusal(Message("figures.words", column=column.name), Message("figures.names_first"))
    names = as_nominal(first)
    rows = tuple((names.labels or ())[code] for code in names.values)
    if len(set(rows)) < len(rows):
        repeated = rows[int(np.argmax(np.bincount(names.values)[names.values]))]
        raise refusal(Message("figures.repeated_row", name=repeated), Message("figures.names_first"))
    return (
        rows,
        tuple(column.name for column in others),
        np.column_stack([column.values for column in others]),
    )
