"""Counts of classes, from which a fold's rows can be subtracted."""

import numpy as np

from evaldsl.arrays import Floats, Ints


def class_counts(classes: Ints, size: int) -> Ints:
    """Rows with no class are not counted."""
    return np.bincount(classes + 1, minlength=size + 1)[1:]


def smoothed(counts: Ints) -> Floats:
    """Laplace's estimate of the shares along the last axis: every count starts at 1."""
    shares: Floats = (counts + 1) / (counts.sum(axis=-1, keepdims=True) + counts.shape[-1])
    return shares
