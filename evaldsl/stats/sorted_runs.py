"""Sorts numbers and their positions, several times as fast as `argsort` and in 8 bytes for each.

Each number becomes an integer key whose last bits are replaced by its position, so a plain `sort` gives the
order. The few numbers that differ only in those bits are put in order afterwards.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import BLOCK, Flags, Floats, Ints, blocks

_ALL_BUT_SIGN = np.iinfo(np.int64).max


class SortedRun(NamedTuple):
    """A stretch of the sorted values. Equal values of one part are never divided between two runs."""

    start: int
    order: Ints
    """The position of each value before sorting."""
    values: Floats
    rises: Flags
    """Flags the first of each set of equal values within a part."""


def sorted_runs(values: Floats, starts: "Ints | None" = None) -> Iterator[SortedRun]:
    """Yield the values in ascending order, a cache-sized run at a time. None may be NaN.

    `starts` divides them into parts that are sorted separately, and ends with their number.
    """
    starts = np.array([0, len(values)]) if starts is None else starts
    position_bits = (1 << len(values).bit_length()) - 1
    keys = _keys(values, position_bits)
    for start, stop in pairwise(starts.tolist()):
        keys[start:stop].sort()
    start = 0
    while start < len(keys):
        last = min(start + BLOCK, len(keys)) - 1
        rest_of_part = keys[last : starts[starts.searchsorted(last, "right")]]
        stop = last + int(rest_of_part.searchsorted(keys[last] | position_bits, "right"))
        yield _run(values, keys[start:stop], position_bits, start, part_starts(starts, start, stop))
        start = stop


def part_starts(starts: Ints, start: int, stop: int) -> Ints:
    """Return the places within a run where a part starts."""
    return starts[starts.searchsorted(start) : starts.searchsorted(stop)] - start


def _keys(values: Floats, position_bits: int) -> Ints:
    """Return integers that are ordered like the values, with each one's position in its last bits."""
    keys = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # Adding zero turns -0.0 into 0.0.
    for block in blocks(len(keys)):
        some = keys[block]
        some ^= (some >> 63) & _ALL_BUT_SIGN
        some &= ~position_bits
        some |= np.arange(block.start, block.stop)
    return keys


def _run(values: Floats, keys: Ints, position_bits: int, start: int, firsts: Ints) -> SortedRun:
    """Turn sorted keys into positions in place, and order the values that differ only in the lost bits."""
    rises = changes(keys & ~position_bits)
    rises[firsts] = True
    keys &= position_bits
    ordered = values[keys]
    if (differs := changes(ordered) & ~rises).any():
        key_number = rises.cumsum()
        is_unsettled = np.zeros(key_number[-1] + 1, dtype=bool)
        is_unsettled[key_number[differs]] = True
        places = np.flatnonzero(is_unsettled.take(key_number))
        settled = places[np.lexsort((ordered[places], key_number[places]))]
        keys[places], ordered[places] = keys[settled], ordered[settled]
        rises |= changes(ordered)
    return SortedRun(start, keys, ordered, rises)


def changes(values: "Floats | Ints") -> Flags:
    """Flag the first value, and each that differs from the one before it."""
    flags = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=flags[1:])
    return flags
