"""Array operations that several learners use."""

from collections.abc import Iterator

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.stats.sorted_runs import sorted_runs


def dense_ranks(values: Floats, among: Flags) -> tuple[Floats, Ints]:
    """Return the sorted distinct values of the marked rows, and each row's index in them or else -1."""
    rows = None if among.all() else np.flatnonzero(among)
    ranks, distinct, last = np.full(len(values), -1, dtype=np.int32), [values[:0]], -1
    for run in sorted_runs(values if rows is None else values.take(rows)):
        own = np.cumsum(run.rises, dtype=np.int32) + last
        ranks[run.order if rows is None else rows.take(run.order)], last = own, own[-1]
        distinct.append(run.values.compress(run.rises))
    return np.concatenate(distinct), ranks


def unique_counts(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """Return the distinct keys and their counts, without sorting if the keys' `bound` is small."""
    if bound > 4 * len(keys):
        return np.unique(keys, return_counts=True)
    counts = np.bincount(keys)
    present = np.flatnonzero(counts > 0)
    return present, counts.take(present)


def batches(sizes: Ints, most: int) -> Iterator[tuple[int, int]]:
    """Yield the (start, stop) of runs of items whose sizes add up to at most `most`, or of single items."""
    ends = np.cumsum(sizes)
    start = 0
    while start < len(sizes):
        stop = max(start + 1, int(np.searchsorted(ends, ends[start] - sizes[start] + most, side="right")))
        yield start, stop
        start = stop
