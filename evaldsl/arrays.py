"""Type aliases for NumPy arrays, and the blocks in which long arrays are processed."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float64]"
Ints: TypeAlias = "NDArray[np.signedinteger[Any]]"
Flags: TypeAlias = "NDArray[np.bool_]"
Pieces: TypeAlias = Iterable[tuple["slice | Ints", Floats]]
"""A long array that is never held whole, as pairs of some positions and the values there."""

BLOCK = 1 << 16
"""This many values are processed at once: enough to hide Python's overhead, but cache-sized."""
KEPT_BLOCKS = 16
"""What is worked out for this many blocks is kept between passes. Later ones save memory instead."""


def blocks(length: int) -> Iterator[slice]:
    return (slice(start, min(start + BLOCK, length)) for start in range(0, length, BLOCK))


def assembled(pieces: Pieces, length: int) -> Floats:
    values = np.empty(length)
    for positions, piece in pieces:
        values[positions] = piece
    return values
