"""Discretises a numeric column for OneR, by sweeping its sorted values into buckets of one class each.

Rows with equal values form a block, which has an entry for each class in it. The column is sorted once; a fit
only recounts the rows of each entry.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.table import Column
from evaldsl.learners.array_tools import dense_ranks
from evaldsl.learners.fold_counts import HeldOut
from evaldsl.runtime.jit import KernelRunner, kernel

STEPS_PER_ENTRY = 2
_FIRST, _BEFORE, _LABEL, _RIGHT = range(4)
_LABEL_BELOW = _RIGHT
"""The record of the bucket above a held-out row uses that field for the label of the bucket below."""


class _Sweep(NamedTuple):
    """A column's entries, and the preallocated arrays for one sweep over them."""

    min_bucket: int
    starts: Any
    blocks: Any
    classes: Any
    counts: Any
    tally: Any
    buckets: Any


class _FullFit(NamedTuple):
    """The buckets fitted on all the rows."""

    buckets: Any
    opens: Any
    """For each block and for the end: the 1-based number of the bucket that starts there, or 0."""
    right_before: Any


class _HeldOutEntries(NamedTuple):
    """The held-out rows that have a value."""

    starts: Any
    entries: Any
    blocks: Any
    weights: Any
    restarts: Any
    """For each fold, the last bucket of the full fit that starts before the fold's lowest value."""
    lasts: Any
    """For each fold, the block of its highest value."""


@kernel
def _fill_buckets(sweep: _Sweep, first: int, last: int, opens: Any) -> tuple[int, int]:
    """Fill in buckets from block `first` on, and return their number and the block at which it stopped.

    It stops early if, after block `last`, a bucket starts where `opens` has one: the rest would not change.
    """
    min_bucket, starts, blocks, classes, counts, tally, buckets = sweep
    found, label, right, before = 0, -1, min_bucket, -1
    start = starts[first]
    # Numba's `zip` has no `strict`.
    for rows, block, each in zip(counts[start:], blocks[start:], classes[start:]):  # noqa: B905
        if rows == 0:
            continue
        if right >= min_bucket and block != before:
            own, most, entry = each, rows, starts[block] + 1
            while entry < starts[block + 1]:
                if counts[entry] > most:
                    own, most = classes[entry], counts[entry]
                entry += 1
            if own != label:
                if found:
                    buckets[found - 1, _LABEL], buckets[found - 1, _RIGHT] = label, right
                buckets[found, _FIRST], buckets[found, _BEFORE] = block, before if found else first
                found, right = found + 1, 0
                if block > last and opens[block]:
                    return found, block
                for other in range(len(tally)):  # Numba takes seconds to compile an assignment to a slice.
                    tally[other] = 0
        tally[each] = rows = tally[each] + rows
        if rows > right or (rows == right and each < label):
            label, right = each, rows
        before = block
    if found:
        buckets[found - 1, _LABEL], buckets[found - 1, _RIGHT] = label, right
    return found, len(starts) - 1


@kernel
def _sweep_folds(sweep: _Sweep, full_fit: _FullFit, folds: _HeldOutEntries, rights: Any, above: Any) -> None:
    """Redo the buckets that each fold changes. Record its score and, unless `above` is empty, its buckets."""
    counts, buckets, right_before = sweep.counts, sweep.buckets, full_fit.right_before
    starts, entries, blocks, weights, restarts, lasts = folds
    for fold in range(len(rights)):
        start, end, restart = starts[fold], starts[fold + 1], restarts[fold]
        if start == end:
            continue
        for row in range(start, end):
            counts[entries[row]] -= weights[row]
        found, stop = _fill_buckets(sweep, full_fit.buckets[restart, _FIRST], lasts[fold], full_fit.opens)
        rejoined = full_fit.opens[stop] - 1
        if rejoined < len(full_fit.buckets):
            buckets[found - 1, _LABEL], buckets[found - 1, _RIGHT] = full_fit.buckets[rejoined, _LABEL], 0
        rights[fold] -= right_before[rejoined] - right_before[restart]
        for bucket in range(found):
            rights[fold] += buckets[bucket, _RIGHT]
        for row in range(start, end):
            counts[entries[row]] += weights[row]
            if found and len(above):
                _record_boundary(buckets, found, blocks[row], above, row)


@kernel
def _record_boundary(buckets: Any, found: int, block: int, above: Any, row: int) -> None:
    """Record the first boundary above a row's block, or else the last bucket's label on both sides."""
    low, high = 0, found
    while high - low > 1:
        middle = (low + high) >> 1
        if buckets[middle, _FIRST] <= block:
            low = middle
        else:
            high = middle
    for field in range(_LABEL_BELOW):
        above[row, field] = buckets[high if high < found else found - 1, field]
    above[row, _LABEL_BELOW] = buckets[low, _LABEL]


RUNNER = KernelRunner()


class SortedColumn:
    """A sorted numeric column, from which the buckets of any training set are computed."""

    def __init__(self, column: Column, target: Column, min_bucket: int, sweeps: int) -> None:
        """About `sweeps` passes over the column will follow."""
        self.min_bucket, self.class_count = min(min_bucket, len(column.values)), len(target.labels or ())
        known = ~column.missing()
        self.distinct, ranks = dense_ranks(column.values, known)
        keys = ranks[known] * np.int64(self.class_count) + target.values[known].clip(0)
        entries, of_known = np.unique(keys, return_inverse=True)
        RUNNER.expect(sweeps * len(entries) * STEPS_PER_ENTRY)
        self.block, self.classes = (part.astype(np.int32) for part in np.divmod(entries, self.class_count))
        firsts = np.flatnonzero(np.diff(self.block, prepend=-1))
        self.starts = np.append(firsts, len(entries)).astype(np.int32)
        self.entry_of_row = np.full(len(column.values), -1, dtype=np.int32)
        self.entry_of_row[known] = of_known
        self.labelled = ~target.missing()
        self.counts = self._counts(slice(None))

    def fit(self, rows: Ints) -> tuple[Ints, Floats, int]:
        """Return the buckets' labels and boundaries, and the number of rows that they get right."""
        table = self._full_sweep(self._counts(rows))
        return table[:, _LABEL], self._boundaries(table[1:]), int(table[:, _RIGHT].sum())

    def rights_without(self, held: HeldOut) -> Ints:
        """Return the number of training rows that each fold's buckets get right."""
        return self._without(held, with_labels=False)[0]

    def labels_without(self, held: HeldOut) -> Ints:
        """Return the class that its fold's buckets predict for each held-out row that has a value."""
        _, above, blocks = self._without(held, with_labels=True)
        is_above = self.distinct[blocks] >= self._boundaries(above)
        return np.where(is_above, above[:, _LABEL], above[:, _LABEL_BELOW])

    def _without(self, held: HeldOut, with_labels: bool) -> tuple[Ints, Ints, Ints]:
        full_fit, entries = self._full_fit, self.entry_of_row.take(held.rows)
        known = np.flatnonzero(entries >= 0)
        entries, fold = entries[known], held.fold[known]
        blocks, lowest = self.block[entries], np.full(held.size, len(self.distinct), dtype=np.int32)
        highest = np.zeros_like(lowest)
        np.minimum.at(lowest, fold, blocks)
        np.maximum.at(highest, fold, blocks)
        restarts = np.maximum(full_fit.buckets[:, _FIRST].searchsorted(lowest) - 1, 0)
        weights = (held.classes[known] >= 0).astype(np.int32)
        folds = _HeldOutEntries(known.searchsorted(held.starts), entries, blocks, weights, restarts, highest)
        rights = np.full(held.size, full_fit.right_before[-1])
        above = np.zeros((len(known) if with_labels else 0, 4), dtype=np.int32)
        if len(full_fit.buckets):
            # A fold is swept from its lowest value to its highest, which in k-fold is most of the column.
            RUNNER.expect(len(known) * STEPS_PER_ENTRY + int((highest - lowest).clip(0).sum()))
            RUNNER.run(_sweep_folds, self._sweep(self.counts.copy()), full_fit, folds, rights, above)
        return rights, above, blocks

    def _boundaries(self, buckets: Ints) -> Floats:
        """Return each bucket's inclusive lower boundary, half-way between the values on either side."""
        below, above = self.distinct[buckets[:, _BEFORE]], self.distinct[buckets[:, _FIRST]]
        with np.errstate(all="ignore"):
            middles = (below + above) / 2
        return np.where(np.isfinite(middles), middles, above)

    @cached_property
    def _full_fit(self) -> _FullFit:
        table = self._full_sweep(self.counts)
        opens = np.zeros(len(self.distinct) + 1, dtype=np.int32)
        opens[np.append(table[:, _FIRST], -1)] = np.arange(len(table) + 1) + 1
        return _FullFit(table, opens, np.append(0, table[:, _RIGHT].cumsum()))

    def _counts(self, rows: "Ints | slice") -> Ints:
        entries = self.entry_of_row[rows][self.labelled[rows]]
        return np.bincount(entries + 1, minlength=len(self.classes) + 1)[1:].astype(np.int32)

    def _full_sweep(self, counts: Ints) -> Ints:
        sweep = self._sweep(counts)
        found, _ = RUNNER.run(_fill_buckets, sweep, 0, len(self.distinct), np.zeros(0, dtype=np.int32))
        table: Ints = sweep.buckets[:found].copy()
        return table

    def _sweep(self, counts: Ints) -> _Sweep:
        tally = np.zeros(self.class_count, np.int32)
        buckets = np.empty((len(self.distinct), 4), np.int32)
        return _Sweep(self.min_bucket, self.starts, self.block, self.classes, counts, tally, buckets)
