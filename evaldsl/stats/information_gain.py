"""The information gain of a column, in bits. The caller removes rows with a missing value or class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from evaldsl.arrays import Floats, Ints, concatenated_ranges, stable_argsort

_TIE = 1e-10
"""Gains this close differ only by rounding, and the lowest of their thresholds is taken."""


def nominal_gain(values: Ints, classes: Ints) -> float:
    _, cells = np.unique(values.astype(np.int64) * (int(classes.max()) + 1) + classes, return_counts=True)
    return _gain(np.sum(_n_log_n(np.bincount(values))) - np.sum(_n_log_n(cells)), classes)


def entropy(counts: "Sequence[int] | Ints") -> float:
    return float(special.entr(np.divide(counts, np.sum(counts) or 1)).sum() / np.log(2))


def best_cut(values: Floats, classes: Ints) -> tuple[float, int]:
    """Return the gain of a numeric column's best single threshold, and the number of rows below it."""
    order = np.argsort(values)
    values, classes = values[order], classes[order]
    cuts = np.flatnonzero(values[1:] != values[:-1])
    if not len(cuts):
        return 0.0, 0
    # Moving a row across the cut changes only its own class's term, so no table by class is needed.
    counts = np.bincount(classes)
    earlier = np.empty(len(classes), dtype=np.intp)
    earlier[stable_argsort(classes)] = concatenated_ranges(0, counts)
    n_log_n = _n_log_n(np.arange(len(classes) + 1))
    added = np.diff(n_log_n)
    cells = np.sum(n_log_n[counts]) + np.cumsum(added[earlier] - added[counts[classes] - earlier - 1])[cuts]
    after = n_log_n[cuts + 1] + n_log_n[len(classes) - cuts - 1] - cells
    lowest = np.argmax(after <= after.min() + _TIE * len(classes))
    return _gain(after.min(), classes), int(cuts[lowest]) + 1


def _n_log_n(counts: Any) -> Any:
    return special.xlogy(counts, counts)


def _gain(entropy_after: float, classes: Ints) -> float:
    before = _n_log_n(len(classes)) - np.sum(_n_log_n(np.bincount(classes)))
    return max(0.0, float((before - entropy_after) / (len(classes) * np.log(2))))
