"""Type aliases for NumPy arrays, and the array operations that several layers share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float64]"
Ints: TypeAlias = "NDArray[np.signedinteger[Any]]"
Flags: TypeAlias = "NDArray[np.bool_]"
Pieces: TypeAlias = Iterable[tuple["slice | Ints", Floats]]
"""A long array that is never held whole, as pairs of some positions and the values there."""
Block = TypeVar("Block")
Made = TypeVar("Made")

BLOCK = 1 << 16
"""This many values are processed at once: enough to hide Python's overhead, but cache-sized."""
KEPT_BLOCKS = 16
"""The results of this many blocks are kept between passes. The rest are computed again, to save memory."""


def blocks(length: int) -> list[slice]:
    return [slice(start, min(start + BLOCK, length)) for start in range(0, length, BLOCK)]


def kept_blocks(count: int) -> int:
    """Return how many of this many blocks to keep. A small share would cost memory and save little time."""
    return KEPT_BLOCKS if count <= 4 * KEPT_BLOCKS else 0


def for_each_pass(make: Callable[[Block], Made], every: Sequence[Block]) -> Callable[[], Iterator[Made]]:
    """Return a function that makes one pass: it yields `make(block)` for every block."""
    kept = list(map(make, every[: kept_blocks(len(every))]))
    return lambda: chain(kept, map(make, every[len(kept) :]))


def assembled(pieces: Pieces, length: int) -> Floats:
    values = np.empty(length)
    for positions, piece in pieces:
        values[positions] = piece
    return values


def concatenated_ranges(starts: "Ints | int", sizes: Ints) -> Ints:
    """Return `range(start, start + size)` for each start and size, end to end."""
    shifts: Ints = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return shifts + np.arange(len(shifts))


def stable_argsort(codes: Ints) -> Ints:
    """Sort non-negative codes in their narrowest type, for which NumPy has a much faster radix sort."""
    return np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")


def positions_by_code(codes: Ints) -> list[Ints]:
    """Return the ascending positions of each code, from 0 to the largest."""
    return np.split(stable_argsort(codes), np.cumsum(np.bincount(codes))[:-1])
