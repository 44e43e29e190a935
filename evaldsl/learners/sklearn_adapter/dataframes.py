"""Builds pandas or polars frames for users' estimators, with the types of the user's own data."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing  # It is public and documented, despite its name.

from evaldsl.arrays import Ints
from evaldsl.data.label_types import typed_labels
from evaldsl.data.number_parsing import EXACT_INTEGER_LIMIT
from evaldsl.data.table import Column, OpaqueColumn
from evaldsl.learners.sklearn_adapter.introspection import package_of, reads_text
from evaldsl.learners.sklearn_adapter.library_calls import quietly


def holds_numbers(series: Any) -> bool:
    """Return whether the series is numeric or boolean."""
    if package_of(series) == "polars":
        return bool(series.dtype.is_numeric() or series.dtype.to_python() is bool)
    return series.dtype.kind in "biuf"


def unencoded_input(features: Sequence[Column], estimator: Any) -> Callable[[Sequence[Column], Ints], Any]:
    """Return the function that gives the estimator some rows as its user would pass them."""
    if isinstance(features[0], OpaqueColumn):
        return lambda columns, rows: _safe_indexing(columns[0].series, columns[0].values[rows])
    if reads_text(estimator):
        return lambda columns, rows: columns[0].take(rows).series
    return FrameBuilder(features)


class FrameBuilder:
    """Returns rows of the features as a frame. It builds the training frame once, since that is slow."""

    def __init__(self, features: Sequence[Column]) -> None:
        self._features, self._frame = features, _frame(features)

    def __call__(self, features: Sequence[Column], rows: Ints) -> Any:
        whole = self._frame if features is self._features else _frame(features)
        return getattr(whole, "iloc", whole)[rows]


def _frame(features: Sequence[Column]) -> Any:
    series = [column.series for column in with_series(features)]
    if package_of(series[0]) == "polars":
        return import_module("polars").DataFrame(series)
    # A joined table's index differs. Copying gathers the columns of one type in one block.
    return import_module("pandas").concat([each.set_axis(series[0].index) for each in series], axis=1).copy()


def with_series(features: Sequence[Column]) -> tuple[Column, ...]:
    """Give every column a series of one library: the user's, or else pandas if installed, or polars."""
    users_library = next(
        (package_of(column.series) for column in features if column.series is not None), None
    )
    library = users_library or ("pandas" if find_spec("pandas") else "polars")
    return tuple(
        column
        if package_of(column.series) == library
        else replace(column, series=_series(column, library, typed_labels(column)))
        for column in features
    )


def series_like(feature: Column, column: Column) -> Any:
    """Return a test column as a series with the feature's name, and its type if it has none itself."""
    like, library = feature.series, package_of(feature.series)
    if package_of(column.series) == library:
        return column.series.rename(like.name)
    is_text = all(isinstance(label, str) for label in typed_labels(feature))
    series = _series(column, library, list(column.labels or ()) if is_text else typed_labels(column))
    if not holds_numbers(like):
        with quietly(), suppress(Exception):  # The estimator will say what it cannot take.
            series = series.cast(like.dtype) if library == "polars" else series.astype(like.dtype)
            if library == "pandas" and like.dtype == object and isinstance(like.dropna().iloc[0], str):
                series = series.map(str, na_action="ignore")  # Before pandas 3, text has no type of its own.
    return series.rename(like.name)


def _series(column: Column, library: str, labels: list[Any]) -> Any:
    values, is_polars = column.values, library == "polars"
    cells: Any = values
    if not column.is_numeric:
        cells = np.array([*labels, None if is_polars else np.nan], dtype=object)[values].tolist()
    elif ((values == np.rint(values)) & (np.abs(values) < EXACT_INTEGER_LIMIT)).all():
        cells = values.astype(np.int64)
    if is_polars:
        return import_module(library).Series(column.name, cells, nan_to_null=True)
    is_codes = bool(labels) and type(labels[0]) is int
    return import_module(library).Series(cells, name=column.name, dtype=object if is_codes else None)
