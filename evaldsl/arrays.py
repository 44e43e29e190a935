"""Type aliases for NumPy arrays, and the blocks in which long arrays are processed."""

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
"""What is worked out for this many blocks is kept between passes. Later ones save memory instead."""


def blocks(length: int) -> list[slice]:
    return [slice(start, min(start + BLOCK, length)) for start in range(0, length, BLOCK)]


def for_each_pass(make: Callable[[Block], Made], every: Sequence[Block]) -> Callable[[], Iterator[Made]]:
    """Return a function that maps `make` over the blocks, and keeps its results for the first ones."""
    kept = list(map(make, every[:KEPT_BLOCKS]))
    return lambda: chain(kept, map(make, every[KEPT_BLOCKS:]))


def assembled(pieces: Pieces, length: int) -> Floats:
    values = np.empty(length)
    for positions, piece in pieces:
        values[positions] = piece
    return values
