"""Ranks attributes by information gain, as Weka's InfoGainAttributeEval and Ranker do."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from evaldsl.arrays import Ints
from evaldsl.stats.grouped_data import renumber

_DECIMALS = 12
"""Gains that agree to this many decimals differ only by rounding."""


def merged_gain(codes: Ints, classes: Ints) -> float:
    """Return the gain in bits. A row with a negative code is shared among the values by their frequency."""
    known = codes >= 0
    if not known.any():
        return 0.0
    values, used = renumber(codes[known])
    width = int(classes.max()) + 1
    counts = np.bincount(values * np.intp(width) + classes[known], minlength=used * width).reshape(-1, width)
    table = counts + np.outer(counts.sum(axis=1) / known.sum(), np.bincount(classes[~known], minlength=width))
    shares = table / len(classes)
    by_class, by_value, joint = (special.entr(each).sum() for each in (shares.sum(0), shares.sum(1), shares))
    return max(0.0, float((by_class + by_value - joint) / np.log(2)))


def ranked(gains: Sequence[float]) -> list[int]:
    """Return the positions from the greatest gain down.

    Ties are common, and decide which attributes are kept. So this is a median-of-three quicksort, which
    leaves equal gains in the order in which Weka lists them.
    """
    keys, order = [round(gain, _DECIMALS) for gain in gains], list(range(len(gains)))

    def swap(first: int, second: int) -> None:
        order[first], order[second] = order[second], order[first]

    parts = [(0, len(order) - 1)]
    while parts:
        left, right = parts.pop()
        if left >= right:
            continue
        middle = (left + right) // 2
        for first, second in ((left, middle), (left, right), (middle, right)):
            if keys[order[first]] > keys[order[second]]:
                swap(first, second)
        if right - left > 2:
            swap(middle, right - 1)
            pivot, low, high = keys[order[right - 1]], left, right - 1
            while True:
                low = next(at for at in range(low + 1, right) if keys[order[at]] >= pivot)
                high = next(at for at in range(high - 1, left - 1, -1) if keys[order[at]] <= pivot)
                if low >= high:
                    break
                swap(low, high)
            swap(low, right - 1)
            parts += [(left, low - 1), (low + 1, right)]
    return order[::-1]
