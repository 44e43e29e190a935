"""A numeric column in OneR: its values, from the lowest, are gathered into buckets that each name a class.

Rows with equal values form a block, and a block has an entry for each class in it. Sorting is done once;
a fit only counts the entries' rows again.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.compiled import compiled, kernel
from evaldsl.data.table import Column
from evaldsl.learners.counting import Held, numbered
from evaldsl.learners.ranks import ranked

WORTH_COMPILING = 1_000_000
"""The entries that plain Python sweeps in about the time that Numba takes to load."""
FULL_SWEEPS = 20
"""Beyond this many fits, folds may be so small that each changes only a few buckets."""
_FIRST, _BEFORE, _LABEL, _RIGHT = range(4)


class Sweeper:
    """Sweeps in plain Python until the work, foreseen or done, is worth loading Numba for."""

    def __init__(self, min_bucket: int, fits: int) -> None:
        self.min_bucket, self.fits = min(min_bucket, np.iinfo(np.int32).max), fits
        self.foreseen = self.work = 0

    def foresee(self, entries: int) -> None:
        self.foreseen += entries * min(self.fits, FULL_SWEEPS)

    def __call__(self, first: int, last: int, *arrays: Any) -> tuple[int, int]:
        if max(self.foreseen, self.work) > WORTH_COMPILING:
            return compiled(_sweep, allocates=False)(self.min_bucket, first, last, *arrays)
        # Python indexes a memory view several times faster than an array.
        found, end = _sweep(self.min_bucket, first, last, *(array.data for array in arrays))
        self.work += int(arrays[0][end] - arrays[0][first])
        return found, end


@kernel
def _sweep(
    min_bucket: int,
    first: int,
    last: int,
    starts: Any,
    classes: Any,
    counts: Any,
    opens: Any,
    tally: Any,
    buckets: Any,
) -> tuple[int, int]:
    """Fill in buckets from block `first` on, and return their number and the block at which it stopped.

    It stops early where, after block `last`, a bucket opens that `opens` knows of: the rest is as before.
    """
    found, label, right, opened, before, end = 0, 0, 0, first, first, len(starts) - 1
    for block in range(first, len(starts) - 1):
        own, most = 0, 0
        for entry in range(starts[block], starts[block + 1]):
            if counts[entry] > most:
                own, most = classes[entry], counts[entry]
        if most == 0:
            continue
        if found == 0 or (right >= min_bucket and own != label):
            for entry in range(starts[opened], starts[block]):
                tally[classes[entry]] = 0
            buckets[found, _FIRST], buckets[found, _BEFORE] = block, before
            found, right, opened = found + 1, 0, block
            if block > last and opens[block]:
                end = block
                break
        for entry in range(starts[block], starts[block + 1]):
            each = classes[entry]
            tally[each] = rows = tally[each] + counts[entry]
            if rows > right or (rows == right and each < label):
                label, right = each, rows
        buckets[found - 1, _LABEL], buckets[found - 1, _RIGHT] = label, right
        before = block
    for entry in range(starts[opened], starts[end]):
        tally[classes[entry]] = 0
    return found, end


class Buckets(NamedTuple):
    """A run of neighbouring buckets, and the training rows that the column's buckets get right in all."""

    table: Ints
    right: int

    def labels(self) -> Ints:
        return self.table[:, _LABEL]

    def boundaries(self, distinct: Floats) -> Floats:
        """Half-way between the values on either side. A value on a boundary is in the upper bucket."""
        below, above = distinct[self.table[1:, _BEFORE]], distinct[self.table[1:, _FIRST]]
        with np.errstate(all="ignore"):
            middles = (below + above) / 2
        return np.where(np.isfinite(middles), middles, above)


class Blocks:
    def __init__(self, column: Column, target: Column, sweeper: Sweeper) -> None:
        self.sweeper, self.class_count = sweeper, len(target.labels or ())
        known = ~column.missing()
        self.distinct, places = ranked(column.values, known)
        keys = places[known] * np.int64(self.class_count) + target.values[known].clip(0)
        entries, of_known = numbered(keys, len(self.distinct) * self.class_count)
        sweeper.foresee(len(entries))
        self.block, self.classes = (part.astype(np.int32) for part in np.divmod(entries, self.class_count))
        self.starts = np.append(np.flatnonzero(np.diff(self.block, prepend=-1)), len(entries)).astype(
            np.int32
        )
        self.entry_of_row = np.full(len(column.values), -1, dtype=np.int32)
        self.entry_of_row[known] = of_known
        self.taught = ~target.missing()
        self.counts = self._counts(slice(None))

    def fit(self, rows: Ints) -> Buckets:
        return self._all(self._counts(rows))

    def without(self, held: Held) -> Iterator[Buckets]:
        """For each fold, the buckets from the one before its lowest value until nothing differs."""
        whole, firsts, opens, right_before = self._whole
        counts, (tally, table) = self.counts.copy(), self._scratch()
        entries = self.entry_of_row.take(held.rows)
        weights = (held.classes >= 0).astype(np.int32)
        for start, end in pairwise(held.starts.tolist()):
            own, weight = entries[start:end], weights[start:end]
            own, weight = own[own >= 0], weight[own >= 0]
            if not len(own) or not len(whole):
                yield Buckets(whole, int(right_before[-1]))
                continue
            bucket = max(0, int(firsts.searchsorted(self.block[own.min()])) - 1)
            np.subtract.at(counts, own, weight)
            first, last = int(firsts[bucket]), int(self.block[own.max()])
            found, stop = self.sweeper(first, last, self.starts, self.classes, counts, opens, tally, table)
            np.add.at(counts, own, weight)
            rejoined = int(firsts.searchsorted(np.int32(stop)))
            if rejoined < len(whole):
                table[found - 1, _LABEL:] = whole[rejoined, _LABEL], 0
            unchanged = right_before[bucket] + right_before[-1] - right_before[rejoined]
            yield Buckets(table[:found].copy(), int(unchanged + table[:found, _RIGHT].sum()))

    @cached_property
    def _whole(self) -> tuple[Ints, Ints, Flags, Ints]:
        """The whole column's buckets, their first blocks as a list and as flags, and a running score."""
        table = self._all(self.counts).table
        opens = np.zeros(len(self.distinct), dtype=bool)
        opens[table[:, _FIRST]] = True
        return table, table[:, _FIRST].copy(), opens, np.append(0, table[:, _RIGHT].cumsum())

    def _counts(self, rows: "Ints | slice") -> Ints:
        entries = self.entry_of_row[rows][self.taught[rows]]
        return np.bincount(entries + 1, minlength=len(self.classes) + 1)[1:].astype(np.int32)

    def _all(self, counts: Ints) -> Buckets:
        tally, table = self._scratch()
        never = np.zeros(0, dtype=bool)
        found, _ = self.sweeper(0, len(self.distinct), self.starts, self.classes, counts, never, tally, table)
        return Buckets(table[:found].copy(), int(table[:found, _RIGHT].sum()))

    def _scratch(self) -> tuple[Ints, Ints]:
        return np.zeros(self.class_count, dtype=np.int32), np.empty((len(self.distinct), 4), dtype=np.int32)
