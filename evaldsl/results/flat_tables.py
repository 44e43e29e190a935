"""Results as flat tables, for data frames, CSV files and workbooks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import Any

import numpy as np

from evaldsl.data.table import MISSING, Column, Table
from evaldsl.results.records import Estimate

MEASURE_COLUMNS: dict[str, type] = {
    "test": str,
    "data": str,
    "model": str,
    "measure": str,
    "value": float,
    "low": float,
    "high": float,
    "method": str,
}


def measure_rows(estimates: Sequence[Estimate]) -> Iterator[tuple[Any, ...]]:
    """Yield a row for each measure that applies to each estimate. An undefined value is None."""
    for estimate, names in zip(estimates, _names(estimates), strict=True):
        for key, bounds in estimate.bounds.items():
            yield *names.values(), key, estimate.measures.get(key), bounds.low, bounds.high, bounds.method


def measure_table(estimates: Sequence[Estimate]) -> Table:
    """Return the rows of `measure_rows` as a table that can be written to a file."""
    rows, columns = list(measure_rows(estimates)), []
    for position, (name, kind) in enumerate(MEASURE_COLUMNS.items()):
        cells = [row[position] for row in rows]
        if kind is float:
            columns.append(Column(name, np.array([nan if cell is None else cell for cell in cells], float)))
        else:
            codes = [MISSING if cell is None else row for row, cell in enumerate(cells)]
            columns.append(Column(name, np.array(codes, np.int32), tuple(cell or "" for cell in cells)))
    return Table("", tuple(columns))


def prediction_columns(estimates: Sequence[Estimate], labels: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the columns of each tested model's predictions. `labels` gives the value of each class."""
    for estimate, names in zip(estimates, _names(estimates), strict=True):
        if (predictions := estimate.predictions) is None:
            continue
        sizes, repetition = np.diff(predictions.starts), predictions.repetition
        fold = np.arange(len(sizes)) - np.searchsorted(repetition, repetition)
        values = np.array([labels[label] for label in predictions.classes])
        columns = names | {
            "repetition": np.repeat(repetition + 1, sizes),
            "fold": np.repeat(fold + 1, sizes),
            "row": predictions.rows.astype(np.int64),
            "actual": values[predictions.actual],
            "predicted": values[predictions.predicted],
        }
        for prefix, table in (("p", predictions.probabilities), ("score", predictions.scores)):
            if table is not None:
                by_class = zip(predictions.classes, table.T, strict=True)
                columns |= {f"{prefix}_{label}": column for label, column in by_class}
        yield columns


def _names(estimates: Sequence[Estimate]) -> Iterator[dict[str, Any]]:
    """Yield each estimate's test, data and model. The data includes its part if the test has several."""
    parts = Counter((each.line, each.name, each.data, each.model) for each in estimates)
    for each in estimates:
        data = each.data
        if parts[each.line, each.name, data, each.model] > 1:
            data = f"{data} ({each.design.part})"
        yield {"test": each.name or str(each.line), "data": data, "model": each.model or each.name}
