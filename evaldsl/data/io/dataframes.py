"""Reads pandas and polars data frames, and Parquet files."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from evaldsl.data.cell_normalization import trimmed
from evaldsl.data.column_heuristics import is_named_like_id
from evaldsl.data.io.cleanup import named_columns
from evaldsl.data.io.files import decode
from evaldsl.data.io.raw_table import RawTable, ReadRequest, check_size, named_in
from evaldsl.data.nominal import as_nominal, with_blanks
from evaldsl.data.number_parsing import EXACT_INTEGER_LIMIT, number_to_text
from evaldsl.data.table import Column, Declarations
from evaldsl.diagnostics import Message, user_error

if TYPE_CHECKING:
    import polars as pl


def read_parquet(content: bytes, request: ReadRequest) -> RawTable:
    import polars as pl

    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        check_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), request.location())
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise request.error(Message("data.damaged", format="Parquet")) from None
    return read_frame(frame, request)._replace(notes=(Message("data.read.parquet"),))


def read_frame(frame: Any, request: ReadRequest) -> RawTable:
    library = next((name for name in ("pandas", "polars") if _is_from(frame, name)), None)
    if library == "polars" and hasattr(frame, "collect"):
        frame = _collected(frame, request)
    if library is None or not hasattr(frame, "columns"):
        raise user_error(Message("data.not_a_frame", kind=type(frame).__name__))
    if not len(frame.columns):
        raise request.error(Message("data.empty"))
    check_size(len(frame), len(frame.columns), request.location())
    levels = _repeated_identifiers(frame) if library == "pandas" else []
    frame = frame.reset_index(levels) if levels else frame
    if library == "polars":
        originals, convert = frame.get_columns(), _from_polars
    else:
        originals, convert = [series for _, series in frame.items()], _from_pandas
    found = list(map(convert, originals))
    names = [trimmed(str(name)) for name in frame.columns]
    nominal = named_in(request.options.nominal, names)
    cells = [_as_text(column) if flag else column for (column, _), flag in zip(found, nominal, strict=True)]
    categorical = frozenset(name for name, (_, flag) in zip(names, found, strict=True) if flag)
    cells = [replace(column, series=series) for column, series in zip(cells, originals, strict=True)]
    columns = named_columns(names, cells, request.location())
    notes = (Message("data.read.frame", library=library),)
    declared = Declarations(categorical, metadata=frozenset(levels))
    return RawTable(columns, lambda _: request.location(), notes, declared=declared)


def _repeated_identifiers(frame: Any) -> list[str]:
    """Return the levels of a pandas index that may name groups. Left out, they would hide a leak."""
    names = [name for name in frame.index.names if isinstance(name, str) and name not in frame.columns]
    return [
        name for name in names if is_named_like_id(name) and frame.index.get_level_values(name).has_duplicates
    ]


def attach_series(columns: Sequence[Column], raw: RawTable, has_markers: bool) -> Iterator[Column]:
    """Attach the caller's series to each column, with the script's missing-value markers masked."""
    for column, cells in zip(columns, raw.columns, strict=True):
        series = cells.series
        if has_markers and (missing_rows := column.missing()).any():
            if _is_from(series, "pandas"):
                series = series.mask(missing_rows)
            else:
                series = series.clone().scatter(np.flatnonzero(missing_rows), None)
        yield replace(column, series=series)


def _collected(frame: "pl.LazyFrame", request: ReadRequest) -> "pl.DataFrame":
    import polars as pl

    try:
        return frame.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise request.error(Message("estimators.not_collected", reason=reason)) from None


def _is_from(frame: object, library: str) -> bool:
    return any(kind.__module__.partition(".")[0] == library for kind in type(frame).__mro__)


def _as_text(column: Column) -> Column:
    column = as_nominal(column)
    return with_blanks(column.values, column.labels or ()) if column.missing().any() else column


def _from_polars(series: "pl.Series") -> tuple[Column, bool]:
    """Return the cells, and whether their type is categorical."""
    import polars as pl

    from evaldsl.data.io.polars_csv import to_text_column

    kind = series.dtype
    if kind.is_nested() or kind in (pl.Binary, pl.Object):
        raise user_error(Message("data.nested", column=series.name))
    if kind == pl.Duration:
        series = series.dt.total_microseconds() / 1e6
    if series.dtype.is_numeric():
        # A 32-bit float is converted through text, so that its 0.1 equals the 0.1 of a rule.
        numbers = series.cast(pl.String) if kind == pl.Float32 else series
        values = numbers.cast(pl.Float64).to_numpy(writable=True)
        if not (kind.is_integer() and _has_long_codes(values)):
            return Column("", values), False
    try:
        return to_text_column(series), kind in (pl.Categorical, pl.Enum)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:  # A date is out of range.
        reason = str(error).partition("\n")[0]
        raise user_error(Message("data.unreadable_cell", column=series.name, reason=reason)) from None


def _from_pandas(series: Any) -> tuple[Column, bool]:
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    if series.dtype.kind in "fiu":
        values = series.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
        if series.dtype.kind == "f" and getattr(series.dtype, "itemsize", 8) == 4:
            values = values.astype(np.float32).astype(str).astype(np.float64)
        if series.dtype.kind == "f" or not _has_long_codes(values):
            return Column("", values), False
    try:
        codes, distinct = series.factorize()
    except TypeError:
        raise user_error(Message("data.nested", column=str(series.name))) from None
    return with_blanks(codes, list(map(label_text, distinct))), series.dtype.name == "category"


def label_text(value: object) -> str:
    if isinstance(value, bytes):  # scipy.io.arff gives labels as bytes.
        return decode(value)[0]
    return number_to_text(float(value)) if isinstance(value, float) else str(value)


def _has_long_codes(values: "np.ndarray[Any, Any]") -> bool:
    return bool((np.abs(values) >= EXACT_INTEGER_LIMIT).any())
