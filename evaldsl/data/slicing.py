"""Divides the rows of a table into subgroups by the values of one column."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.data.dataset import as_codes
from evaldsl.data.name_matching import unused_name
from evaldsl.data.nominal import label_counts, recoded
from evaldsl.data.number_parsing import number_to_text
from evaldsl.data.table import MISSING, Column
from evaldsl.diagnostics import Message, user_error
from evaldsl.runtime import limits

MAX_NUMBERS = 10
"""A numeric column with more values than this is cut at its quartiles."""
QUARTILES = ("q1", "q2", "q3", "q4")


class Slicing(NamedTuple):
    """The subgroups of one column."""

    column: str
    labels: tuple[str, ...]
    codes: Ints
    """The position in `labels` of each row's subgroup. It is `MISSING` for a row that is in none."""
    ranges: Mapping[str, tuple[float, float]]
    """The ends of each quartile, if the column was cut."""
    missing_label: str


def slice_rows(column: Column, counted: Flags) -> Slicing:
    """Return the subgroups of the `counted` rows. Only the values that occur in them have one."""
    known = counted & ~column.missing()
    ranges: dict[str, tuple[float, float]] = {}
    if column.labels is not None:
        labels, codes = column.labels, column.values
    elif len(numbers := np.unique(column.values[known])) > MAX_NUMBERS:
        ends = _quartile_ends(column.values[known])
        labels, codes = QUARTILES, np.searchsorted(ends[1:-1], column.values)
        ranges = {label: (ends[at], ends[at + 1]) for at, label in enumerate(labels)}
    elif as_typed := as_codes(column):
        labels, codes = as_typed.labels or (), as_typed.values
    else:
        labels, codes = tuple(map(number_to_text, numbers.tolist())), np.searchsorted(numbers, column.values)
    codes = np.where(known, codes, np.where(counted, len(labels), MISSING))
    missing_label = unused_name("missing", labels)
    labels = (*labels, missing_label)
    is_used = label_counts(Column(column.name, codes, labels)) > 0
    used = tuple(labels[at] for at in np.flatnonzero(is_used))
    if len(used) > limits.SLICES:
        cause = Message("slices.too_many", column=column.name, count=len(used), limit=limits.SLICES)
        raise user_error(cause, Message("slices.fewer"))
    codes = recoded(codes, (np.cumsum(is_used) - 1).tolist())
    return Slicing(column.name, used, codes, ranges, missing_label)


def _quartile_ends(values: Floats) -> list[float]:
    """Return the least value, the three quartiles of the finite values, and the greatest value."""
    cuts = np.quantile(values[np.isfinite(values)], (0.25, 0.5, 0.75))
    return [float(values.min()), *cuts.tolist(), float(values.max())]
