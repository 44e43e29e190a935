"""Gives labels, which a table holds as text, the types that they have in the user's data."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from evaldsl.data.table import Column

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def parse_labels(labels: Sequence[str]) -> list[Any]:
    """Convert labels to integers or booleans if they all spell one, as `class_weight={1: 5}` expects."""
    if all(_INTEGER.fullmatch(label) for label in labels):
        return [int(label) for label in labels]
    words = [label.lower() for label in labels]
    if len(set(words)) == len(words) and set(words) <= {"true", "false"}:
        return [word == "true" for word in words]
    return list(labels)


def typed_labels(column: Column) -> list[Any]:
    """Return the column's labels with the type that they have in the user's data."""
    labels = column.labels or ()
    if column.series is None:
        return parse_labels(labels)
    codes, rows = np.unique(column.values, return_index=True)
    cells = column.take(rows[codes >= 0]).series.to_list()
    return list(labels) if all(isinstance(cell, str) for cell in cells) else parse_labels(labels)
