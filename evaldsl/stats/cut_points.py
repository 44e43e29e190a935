"""The points at which a numeric column is cut into intervals. The caller removes the missing values."""

from math import log, log2

import numpy as np
from scipy import special

from evaldsl.arrays import Floats, Ints
from evaldsl.runtime.cancellation import raise_if_cancelled
from evaldsl.stats.information_gain import entropy


def equal_width_cuts(values: Floats, bins: int) -> Floats:
    if not len(values) or values.min() == values.max():
        return np.empty(0)
    # Halving is exact, and keeps the range of very large numbers from overflowing.
    low, high = values.min() / 2, values.max() / 2
    return np.unique(2 * (low + (high - low) / bins * np.arange(1, bins)))


def mdl_cuts(values: Floats, classes: Ints, better_encoding: bool = False) -> Floats:
    """Cut recursively at the greatest information gain, while Fayyad and Irani's MDL criterion holds.

    With `better_encoding`, as Weka calls it, a cut is charged as a choice among the boundaries between
    distinct values, rather than among those between rows.
    """
    order = np.argsort(values)
    values, classes = values[order], classes[order]
    numbers = np.arange(len(values) + 1)
    n_log_n = special.xlogy(numbers, numbers)
    cuts, parts = [], [(0, len(values))]
    while parts:
        raise_if_cancelled()
        start, end = parts.pop()
        if size := _accepted_split(values[start:end], classes[start:end], n_log_n, better_encoding):
            middle = start + size
            cuts.append(values[middle - 1] / 2 + values[middle] / 2)
            parts += [(start, middle), (middle, end)]
    return np.unique(np.array(cuts, dtype=np.float64))


def _accepted_split(values: Floats, classes: Ints, n_log_n: Floats, better_encoding: bool) -> int:
    """Return how many of the sorted rows lie below the best cut, or 0 if that cut is not worth making."""
    sizes = np.flatnonzero(values[1:] != values[:-1]) + 1
    if not len(sizes):
        return 0
    entropies = _entropies_after(classes, sizes, n_log_n)
    size = int(sizes[entropies.argmin()])
    counts = [each[each > 0] for each in map(np.bincount, (classes, classes[:size], classes[size:]))]
    whole, below, above = map(entropy, counts)
    saved = len(counts[0]) * whole - len(counts[1]) * below - len(counts[2]) * above
    choices = len(sizes) if better_encoding else len(values) - 1
    cost = log2(choices) + log2(3 ** len(counts[0]) - 2) - saved
    return size if len(counts[0]) > 1 and whole - entropies.min() > max(0, cost / len(values)) else 0


def _entropies_after(classes: Ints, sizes: Ints, n_log_n: Floats) -> Floats:
    """Return the class entropy after each cut. The terms are added in Weka's order, which settles ties."""
    totals, total = np.bincount(classes), np.zeros(len(sizes))
    for is_above in (False, True):
        for label in np.flatnonzero(totals):
            below = np.cumsum(classes == label).take(sizes - 1)
            total += n_log_n[totals[label] - below if is_above else below]
        total -= n_log_n[len(classes) - sizes if is_above else sizes]
    return -total / (len(classes) * log(2))
