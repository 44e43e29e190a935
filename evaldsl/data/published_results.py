"""Reads published results from a table: a confusion matrix, or models' scores on several data sets."""

import re
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.alignment import check_class_count
from evaldsl.data.io.cleanup import SUMMARY
from evaldsl.data.matrix_axes import TOTALS, axes_named, strip_axis_name
from evaldsl.data.name_matching import match_labels
from evaldsl.data.nominal import as_nominal
from evaldsl.data.table import Table
from evaldsl.diagnostics import Message, normalize_name, user_error

Names = tuple[str, ...]
LARGEST_COUNT = 1e12
_MEAN_WITH_SPREAD = r"(?<!\d)(\d+(?:([.,])\d+)?(?: ?%)?) ?(?:±|\+/?-) ?\d+(?:\2\d+)?(?: ?%)?"


class ScoreTable(NamedTuple):
    values: Floats
    """The scores as fractions, with a row for each data set and a column for each model."""
    tables: Names
    models: Names
    measure: str


def without_spreads(content: bytes) -> bytes:
    """Rewrite `94.7±2.1` as `94.7`."""
    return re.sub(_MEAN_WITH_SPREAD, r"\1", content.decode()).encode()


def as_confusion_matrix(table: Table) -> tuple[Names, Ints]:
    """Return the classes and the counts, with actual classes in rows and predicted ones in columns."""
    rows, columns, cells = _names_and_numbers(table)
    check_class_count(table.columns[0].name, len(rows))
    columns, transposed = _without_total(columns, cells.T)
    rows, cells = _without_total(rows, transposed.T)
    rows, columns, cells = _actual_by_predicted(table.names[0], rows, columns, cells)
    order = [position for position in match_labels(rows, columns) if position is not None]
    if not len(set(order)) == len(rows) == len(columns):
        raise user_error(
            Message("published_results.not_square", rows=rows, columns=columns),
            Message("published_results.same_names"),
        )
    if (invalid := (cells < 0) | (cells > LARGEST_COUNT) | (cells != np.floor(cells))).any():
        raise user_error(
            Message("published_results.not_count", value=float(cells[invalid][0])),
            Message("published_results.matrix_layout"),
        )
    if not cells.any():
        raise user_error(Message("published_results.all_zero"))
    return rows, cells[:, order].astype(np.int64)


def as_score_table(table: Table, measure: str) -> ScoreTable:
    """Read the scores, without summary rows and columns. If any is above 1, all are percentages."""
    rows, columns, cells = _names_and_numbers(table)
    while rows and _is_summary(rows[-1]):
        rows, cells = rows[:-1], cells[:-1]
    while columns and _is_summary(columns[-1]):
        columns, cells = columns[:-1], cells[:, :-1]
    if min(cells.shape) < 2:
        raise user_error(Message("published_results.too_few"), Message("published_results.scores_layout"))
    if (invalid := (cells < 0) | (cells > 100)).any():
        raise user_error(
            Message("published_results.not_rate", value=float(cells[invalid][0])),
            Message("published_results.scores_layout"),
        )
    return ScoreTable(cells / 100 if cells.max() > 1 else cells, rows, columns, measure)


def _without_total(names: Names, cells: Floats) -> tuple[Names, Floats]:
    """Drop the last row if it is named as a total and is the sum of the others."""
    if len(names) > 1 and normalize_name(names[-1]) in TOTALS and (cells[:-1].sum(axis=0) == cells[-1]).all():
        return names[:-1], cells[:-1]
    return names, cells


def _is_summary(name: str) -> bool:
    name = normalize_name(name)
    return name in TOTALS or re.fullmatch(rf"({SUMMARY}|ranks?|wins|victorias):?", name) is not None


def _actual_by_predicted(
    corner: str, rows: Names, columns: Names, cells: Floats
) -> tuple[Names, Names, Floats]:
    """Transpose the matrix if its class names or its corner cell say that the rows are predictions."""
    down = across = None
    if None in match_labels(rows, columns):
        (rows, down), (columns, across) = strip_axis_name(rows), strip_axis_name(columns)
    is_transposed = (
        (down == "predicted" or across == "actual") if down or across else _corner_says_transposed(corner)
    )
    return (columns, rows, cells.T) if is_transposed else (rows, columns, cells)


def _corner_says_transposed(corner: str) -> bool:
    """A corner cell names the rows first, unless its arrows say otherwise."""
    predicted = [axis == "predicted" for axis in axes_named(corner)]
    if predicted == [True]:
        raise user_error(
            Message("published_results.which_way", corner=corner), Message("published_results.name_both")
        )
    return bool(predicted) and predicted[-1 if re.search("→.*↓", corner) else 0]


def _names_and_numbers(table: Table) -> tuple[Names, Names, Floats]:
    """Return the row names, the column names and the numbers."""
    first, *others = table.columns
    if not others or not len(table):
        raise user_error(Message("published_results.no_numbers"), Message("published_results.names_first"))
    for column in table.columns:
        if column.missing().any():
            raise user_error(
                Message("published_results.gap", column=column.name, row=int(column.missing().argmax()) + 1)
            )
        if column is not first and not column.is_numeric:
            raise user_error(
                Message("published_results.words", column=column.name),
                Message("published_results.names_first"),
            )
    names = as_nominal(first)
    rows = tuple((names.labels or ())[code] for code in names.values)
    if len(set(rows)) < len(rows):
        repeated = rows[int(np.argmax(np.bincount(names.values)[names.values]))]
        raise user_error(
            Message("published_results.repeated_row", name=repeated), Message("published_results.names_first")
        )
    return rows, table.names[1:], np.column_stack([column.values for column in others])
