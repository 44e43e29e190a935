"""The table as a caller knows it, for a pipeline that does its own preprocessing."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.table import Column

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


def natural(labels: Sequence[str]) -> list[Any]:
    """Labels as the numbers or truth values that they all spell, as in `class_weight={1: 5}`."""
    if all(_WHOLE.fullmatch(label) for label in labels):
        return [int(label) for label in labels]
    words = [label.lower() for label in labels]
    if len(set(words)) == len(words) and set(words) <= {"true", "false"}:
        return [word == "true" for word in words]
    return list(labels)


def frame(features: Sequence[Column], rows: Ints) -> Any:
    """A pandas frame, or a polars one where pandas is not installed."""
    if find_spec("pandas"):
        import pandas as pd

        cells = {column.name: _cells(column, rows, np.nan) for column in features}
        return pd.DataFrame({name: pd.Series(values, dtype=values.dtype) for name, values in cells.items()})
    import polars as pl

    cells = {column.name: _cells(column, rows, None) for column in features}
    return pl.DataFrame(
        {name: list(v) if v.dtype == object else v for name, v in cells.items()}, nan_to_null=True
    )


def _cells(column: Column, rows: Ints, missing: float | None) -> Any:
    if column.labels is None:
        return column.values[rows]
    return np.array([*natural(column.labels), missing], dtype=object)[column.values[rows]]
