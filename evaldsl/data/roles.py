"""Recognises columns that would mislead a learner."""

import re

import numpy as np

from evaldsl.data.nominal import label_counts
from evaldsl.data.numbers import plain_number
from evaldsl.data.table import Column
from evaldsl.diagnostics import Message

ROW_NAMES = "row.names"
"""The name given to a first column that has none."""
FEWEST_ROWS = 20
"""In a smaller table, a column may differ in every row by chance."""
NEARLY_ALL = 0.9
_FEWEST_NUMBERS = 6
"""Fewer, with a word among them, are more likely a scale such as `2, 4, more`."""
_SAMPLED_LABELS = 1000
_ROW_NAMES = r"row\.names|Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1"
_DATE = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/])\d\d?\2\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4}"
    r"|\d\d?[- ][^\W\d]{3,10}\.?[- ]\d\d(\d\d)?|[^\W\d]{3,10}\.? \d\d?, \d{4})([T ,]+\d\d?:\d\d.*)?"
)


def is_row_names(name: str) -> bool:
    """Whether pandas or R wrote this column to name the rows."""
    return re.fullmatch(_ROW_NAMES, name) is not None


def is_identifier(column: Column) -> bool:
    """Text that differs in every row, or integers that do and form one run."""
    values = column.values
    if len(values) < FEWEST_ROWS:
        return False
    if column.labels is not None:
        return len(column.labels) >= len(values) and int(np.count_nonzero(label_counts(column))) == len(
            values
        )
    low, high = float(values.min()), float(values.max())
    if high - low != len(values) - 1 or not low.is_integer():
        return False
    return bool(np.array_equal(np.sort(values), low + np.arange(len(values))))


def holds_dates(column: Column) -> bool:
    labels = (column.labels or ())[:_SAMPLED_LABELS]
    return bool(labels) and all(label[-1:].isalnum() and re.fullmatch(_DATE, label) for label in labels)


def doubt(column: Column) -> tuple[str, Message] | None:
    """The code and text of a warning about a column that learners do see."""
    if column.labels is None:
        if np.isinf(column.values).any():
            return "infinite-value", Message("data.notice.infinite", column=column.name)
        return None
    if len(column.labels) < _FEWEST_NUMBERS:
        return None
    labels = column.labels[:_SAMPLED_LABELS]
    words = [label for label in labels if plain_number(label) is None]
    if 0 < len(words) <= max(1, (1 - NEARLY_ALL) * len(labels)):
        return "mostly-numbers", Message("data.notice.mostly_numbers", column=column.name, words=words)
    counts = label_counts(column)
    distinct, rows = int(np.count_nonzero(counts)), int(counts.sum())
    if rows >= FEWEST_ROWS and distinct >= NEARLY_ALL * rows:
        return "identifier-column", Message(
            "data.notice.nearly_identifier", column=column.name, values=distinct, rows=rows
        )
    return None
