"""Encodes a table as integers, in which a number is its rank within its column."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.data.table import Column, Examples
from evaldsl.learners.array_tools import dense_ranks

UNKNOWN = 0
"""This code marks a missing cell. Nominal values and the ranks of numbers count from 1."""
MIN_GAP = 1e-5
"""A split never separates two numbers that are this close."""


class NominalGroup(NamedTuple):
    """Nominal attributes with about as many values, whose splits are evaluated together."""

    attributes: Ints
    cells: Ints
    """For each attribute and row, the row's cell in a table of `values` by `classes`."""
    values: int
    classes: int

    def part(self, which: slice) -> "NominalGroup":
        return self._replace(attributes=self.attributes[which], cells=self.cells[which])


class NumericGroup(NamedTuple):
    """Numeric attributes whose cuts are searched together, since they allow the same shortcuts."""

    attributes: Ints
    codes: Ints
    marks_cut: Flags
    """Marks one row with each value that can be separated from the next lower one."""
    is_complete: bool
    has_near_values: bool
    """Whether distinct values can be too close to separate."""

    def part(self, which: slice) -> "NumericGroup":
        return self._replace(
            attributes=self.attributes[which], codes=self.codes[which], marks_cut=self.marks_cut[which]
        )


class EncodedTable(NamedTuple):
    codes: Ints
    """A row for each attribute, and a column for each row of the table."""
    labels: Ints
    """The class of each row, or -1."""
    classes: int
    branches: Ints
    """The number of branches in a split on each attribute."""
    numbers: Floats
    """The distinct values of all the attributes, end to end. Those of each start with NaN for `UNKNOWN`."""
    offsets: Ints
    """The position in `numbers` where each attribute starts."""
    nominal: list[NominalGroup]
    numeric: list[NumericGroup]

    def distinct_values(self, attribute: int) -> Floats:
        """Return the sorted distinct values of a numeric attribute."""
        return self.numbers[self.offsets[attribute] + 1 : self.offsets[attribute + 1]]


def encode_table(examples: Examples) -> EncodedTable:
    features, classes = examples.features, len(examples.classes)
    labels = examples.target.values.astype(_narrowest_type(classes))
    codes = np.empty((len(features), len(labels)), dtype=np.int32)
    branches = np.array([2 if c.labels is None else len(c.labels) for c in features], dtype=np.int64)
    marks = np.zeros(codes.shape, dtype=bool)
    numbers: list[Floats] = []
    by_width: defaultdict[int, list[int]] = defaultdict(list)
    by_shortcuts: defaultdict[tuple[bool, bool], list[int]] = defaultdict(list)
    for attribute, column in enumerate(features):
        distinct, values = np.empty(0), column.values
        if column.is_numeric:
            distinct, values = dense_ranks(values, ~np.isnan(values))
            is_apart = distinct[:-1] + MIN_GAP < distinct[1:]
            row_with = np.empty(len(distinct) + 1, dtype=np.int64)  # The last entry is for missing values.
            row_with[values] = np.arange(len(values))
            marks[attribute, row_with[1:-1][is_apart]] = True
            by_shortcuts[bool((values >= 0).all()), not is_apart.all()].append(attribute)
        elif branches[attribute] > 1:
            by_width[int(branches[attribute]).bit_length()].append(attribute)
        codes[attribute] = values + 1
        numbers.append(np.append(np.nan, distinct))
    nominal = []
    for group in by_width.values():
        width = int(branches[group].max()) + 1
        cells = codes[group].astype(_narrowest_type(width * classes)) * classes + np.maximum(labels, 0)
        nominal.append(NominalGroup(np.array(group), cells, width, classes))
    return EncodedTable(
        codes=codes,
        labels=labels,
        classes=classes,
        branches=branches,
        numbers=np.concatenate([np.empty(0), *numbers]),
        offsets=np.cumsum([0, *map(len, numbers)]),
        nominal=nominal,
        numeric=[
            NumericGroup(np.array(group), codes[group], marks[group], *flags)
            for flags, group in by_shortcuts.items()
        ],
    )


def encode_column(column: Column, rows: Ints, distinct: "Floats | None") -> Ints:
    """Encode new rows. A number takes the rank of the first `distinct` value that is not below it."""
    values = column.values[rows]
    if distinct is None:
        return np.asarray(values + 1)
    return np.where(np.isnan(values), UNKNOWN, np.searchsorted(distinct, values) + 1)


def _narrowest_type(largest: int) -> "np.dtype[Any]":
    """Return the narrowest signed type, in which NumPy reads and sorts the fastest."""
    return np.min_scalar_type(-largest - 1)
