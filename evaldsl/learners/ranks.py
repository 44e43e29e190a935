"""Sorts a numeric column once, so that every fit can work on whole numbers."""

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints


def ranked(values: Floats, among: Flags) -> tuple[Floats, Ints]:
    """The distinct values of these rows, none of them NaN, and each row's place in them; -1 for the rest."""
    rows = None if among.all() else np.flatnonzero(among)
    order, ascending = _sorted(values if rows is None else values.take(rows))
    is_new = np.ones(len(order), dtype=bool)
    np.not_equal(ascending[1:], ascending[:-1], out=is_new[1:])
    places = np.full(len(values), -1, dtype=np.int32)
    places[order if rows is None else rows.take(order)] = is_new.astype(np.int32).cumsum(dtype=np.int32) - 1
    return ascending.compress(is_new), places


def _sorted(values: Floats) -> tuple[Ints, Floats]:
    """NumPy sorts values much faster than it finds their order, so each carries its row in its last bits."""
    row_bits, largest = (1 << len(values).bit_length()) - 1, np.finfo(np.float64).max
    order = values.clip(-largest, largest).view(np.int64)
    order &= ~row_bits
    order |= np.arange(len(values))
    order.view(np.float64).sort()
    order &= row_bits
    ascending = values.take(order)
    if (ascending[1:] < ascending[:-1]).any():
        # Some differed only in those bits. This kind of sort is quick on what is nearly in order.
        mended = ascending.argsort(kind="stable")
        return order.take(mended), ascending.take(mended)
    return order, ascending
