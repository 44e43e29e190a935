"""Filters that change one column: filling in its missing values, and cutting its numbers into intervals."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.data.alignment import align
from evaldsl.data.name_matching import match_labels, match_names
from evaldsl.data.nominal import as_nominal, label_counts
from evaldsl.data.table import MISSING, Column, Table

_DECIMALS = 6
_UNCUT = "(-inf-inf)"
"""Weka calls a single interval `All`, which would be an English word in a report of any language."""


class IntervalLabels(tuple[str, ...]):
    """The labels of a discretized column, which Weka spells differently."""

    def as_in_weka(self) -> list[str]:
        return ["'All'" if label == _UNCUT else f"'{label}'" for label in self]


class ColumnFilter(NamedTuple):
    """A fitted filter. It fills in the missing values first, and then cuts."""

    fill: float | str | None = None
    cuts: "Floats | None" = None
    """The upper end of each interval but the last, in ascending order. An interval holds its upper end."""

    def apply(self, column: Column) -> Column:
        if self.fill is not None and column.missing().any():
            column = _filled(column, self.fill)
        if self.cuts is None:
            return column
        codes = np.where(column.missing(), MISSING, np.searchsorted(self.cuts, column.values))
        return Column(column.name, codes.astype(np.int32), IntervalLabels(interval_labels(self.cuts)))


def mean_or_mode(column: Column) -> float | str | None:
    """Return the mean, or the first of the commonest labels. A column with no values has neither."""
    if column.labels is not None:
        return None if column.missing().all() else column.labels[int(label_counts(column).argmax())]
    known = column.values[np.isfinite(column.values)]
    with np.errstate(over="ignore"):
        total = np.cumsum(known)[-1:].sum()  # Adding in row order gives Weka's last digit.
    if not len(known):
        return None
    return float(total / len(known) if np.isfinite(total) else np.sum(known / len(known)))


def interval_labels(cuts: Floats) -> tuple[str, ...]:
    """Name the intervals as Weka does, such as `(-inf-2.5]`, with more decimals if the ends need them."""
    if not len(cuts):
        return (_UNCUT,)
    ends = [np.format_float_positional(round(cut, _DECIMALS) + 0.0, trim="-") for cut in cuts.tolist()]
    if len(set(ends)) < len(ends):
        ends = [repr(cut) for cut in cuts.tolist()]
    return (*(f"({low}-{high}]" for low, high in pairwise(["-inf", *ends])), f"({ends[-1]}-inf)")


def filtered_table(table: Table, filters: Sequence[tuple[str, ColumnFilter]]) -> Table:
    """Apply the filters that were fitted on another table to those of the named columns that this one has."""
    columns = list(table.columns)
    for (name, fitted), at in zip(
        filters, match_names([name for name, _ in filters], table.names), strict=True
    ):
        if at is not None:
            column = table.columns[at]
            if isinstance(fitted.fill, str):
                column = as_nominal(column)
            elif not column.is_numeric:
                [column], _ = align([Column(name, np.empty(0))], table)
            columns[at] = fitted.apply(column)
    return replace(table, columns=tuple(columns)) if filters else table


def _filled(column: Column, fill: float | str) -> Column:
    if not isinstance(fill, str):
        return Column(column.name, np.where(column.missing(), fill, column.values))
    labels = column.labels or ()
    [code] = match_labels([fill], labels)
    if code is None:
        code, labels = len(labels), (*labels, fill)
    return Column(column.name, np.where(column.missing(), code, column.values).astype(np.int32), labels)
