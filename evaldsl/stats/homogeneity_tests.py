"""Tests of whether several subgroups share one value of a measure."""

from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.stats.distributions import chi_square_tail, normal_quantile
from evaldsl.stats.grouped_data import seeded_generator

CHI_SQUARE, PERMUTATION, COCHRAN_Q = "chi-square", "permutation", "cochran-q"
MIN_EXPECTED = 5
"""With a smaller expected count in some cell, the chi-square distribution is a poor approximation."""
PERMUTATIONS = 9_999


class Homogeneity(NamedTuple):
    method: str
    statistic: float
    p: float


def error_counts_test(errors: Floats, rows: Ints, evidence_share: float, seed: int) -> Homogeneity:
    """Return Pearson's test of equal error rates. A row that was tested several times adds its mean error.

    If an expected count is small, the p-value comes from permuting the errors among the rows.
    """
    rate = errors.sum() / rows.sum()
    if not 0 < rate < 1:
        return Homogeneity(CHI_SQUARE, 0.0, 1.0)
    statistic = evidence_share * float(_pearson(errors, rows))
    if rows.min() * min(rate, 1 - rate) >= MIN_EXPECTED:
        return Homogeneity(CHI_SQUARE, statistic, float(chi_square_tail(statistic, len(rows) - 1)))
    total = int(np.clip(round(errors.sum()), 1, rows.sum() - 1))
    dealt = seeded_generator(seed).multivariate_hypergeometric(rows, total, PERMUTATIONS)
    as_large = np.count_nonzero(_pearson(dealt, rows) >= statistic - 1e-9)
    return Homogeneity(PERMUTATION, statistic, (int(as_large) + 1) / (PERMUTATIONS + 1))


def _pearson(errors: "Floats | Ints", rows: Ints) -> Floats:
    rate = errors.sum(axis=-1, keepdims=True) / rows.sum()
    statistic: Floats = np.sum((errors - rate * rows) ** 2 / (rows * rate * (1 - rate)), axis=-1)
    return statistic


def cochran_q_test(values: Floats, low: Floats, high: Floats, tail: float) -> Homogeneity:
    """Return Cochran's Q, with standard errors recovered from the values' confidence bounds.

    Each value uses its bound on the side of the common value. Unlike a variance estimated from a few
    rows, that never shrinks to zero.
    """
    below, above = (np.maximum(gap / normal_quantile(tail), 1e-12) for gap in (values - low, high - values))
    # Q is quadratic between two neighbouring values, so its minimum is the weighted mean of one such piece.
    weights = np.where(values <= values[:, None], above, below) ** -2.0
    weights = weights[weights.any(axis=1)]
    gaps = values - (np.sum(weights * values, axis=1) / weights.sum(axis=1))[:, None]
    statistic = float(min(np.sum((gaps / np.where(gaps < 0, above, below)) ** 2, axis=1), default=0))
    return Homogeneity(COCHRAN_Q, statistic, float(chi_square_tail(statistic, len(values) - 1)))
