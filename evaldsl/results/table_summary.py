"""Builds the summary of a table."""

from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.data.nominal import label_counts
from evaldsl.data.table import Column, Examples
from evaldsl.results.learner_calculations import SplitsWorking
from evaldsl.results.records import ColumnRole, ColumnSummary, TableSummary
from evaldsl.results.training_calculations import class_entropy, split_of, value_below
from evaldsl.stats.information_gain import best_cut, entropy, nominal_gain

MAX_SPLIT_CELLS = 100_000
"""A split with more pairs of a value and a class than this is not worked out."""


def summarise(name: str, columns: Sequence[Column], examples: Examples) -> TableSummary:
    target = examples.target
    features = {column.name: column for column in examples.features}
    summaries = tuple(
        _summary(target, "target", target)
        if column.name == target.name
        else _summary(
            features.get(column.name, column), "feature" if column.name in features else "hidden", target
        )
        for column in columns
    )
    counts = label_counts(target).tolist()
    class_counts = dict(zip(examples.classes, counts, strict=True))
    return TableSummary(
        data=name,
        rows=len(target.values),
        columns=summaries,
        class_counts=class_counts,
        entropy=entropy(counts),
        working=SplitsWorking(
            examples.classes, class_entropy(target), tuple(each.split for each in summaries if each.split)
        ),
    )


def _summary(column: Column, role: ColumnRole, target: Column) -> ColumnSummary:
    missing = column.missing()
    gain, ratio, cut = _gain_and_ratio(column, target) if role == "feature" else (None, None, None)
    is_worked = gain is not None and len(column.labels or ()) * len(target.labels or ()) <= MAX_SPLIT_CELLS
    numbers = column.values[np.isfinite(column.values)] if column.is_numeric else np.empty(0)
    mean, deviation = _mean_and_deviation(numbers)
    return ColumnSummary(
        name=column.name,
        type="numeric" if column.is_numeric else "nominal",
        role=role,
        missing=int(missing.sum()),
        distinct=len(np.unique(column.values[~missing])),
        information_gain=gain,
        gain_ratio=ratio,
        min=float(numbers.min()) if len(numbers) else None,
        max=float(numbers.max()) if len(numbers) else None,
        mean=mean,
        sd=deviation,
        split=split_of(column, target, cut) if is_worked else None,
    )


def _gain_and_ratio(column: Column, target: Column) -> tuple[float | None, float | None, float | None]:
    """Return the gain on the rows where the column is known, times their share, the gain ratio and the cut.

    As in C4.5, the split information counts the rows with a missing value as one more branch.
    """
    labelled = ~target.missing()
    known = labelled & ~column.missing()
    if not known.any():
        return None, None, None
    values, classes, cut = column.values[known], target.values[known], None
    if column.is_numeric:
        gain, below = best_cut(values, classes)
        branches = [below, len(values) - below]
        cut = value_below(values, below)
    else:
        gain, branches = nominal_gain(values, classes), np.bincount(values).tolist()
    gain *= float(known.sum() / labelled.sum())
    split_information = entropy([*branches, int(labelled.sum()) - len(values)])
    return gain, gain / split_information if split_information else None, cut


def _mean_and_deviation(values: Floats) -> tuple[float | None, float | None]:
    if not len(values):
        return None, None
    # Scaling by a power of two is exact, and keeps the squares of large numbers from overflowing.
    scale = 2.0 ** (np.frexp(np.abs(values).max())[1] - 1)
    scaled = values / scale
    return float(scaled.mean() * scale), float(scaled.std(ddof=1)) * float(scale) if len(values) > 1 else None
