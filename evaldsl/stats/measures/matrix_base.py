"""Base classes for the measures that a confusion matrix determines."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evaldsl.arrays import Floats, Ints, blocks
from evaldsl.formula import Term, evaluate_term
from evaldsl.stats.confidence_bounds import mean_bounds
from evaldsl.stats.confusion_matrix import ClassCounts
from evaldsl.stats.measures.base import BoundSettings, Measure, RowMean
from evaldsl.stats.prediction_stats import PredictionStats

_COMPLEX_STEP = 1e-20


class CellMean(RowMean):
    """The mean of a fixed value for each cell of the matrix. A subclass defines `cell_values`."""

    def value(self, stats: PredictionStats) -> float:
        return float(np.sum(self.cell_values(stats) * stats.confusion)) / stats.n

    def of_matrices(self, matrices: Floats, stats: PredictionStats) -> Floats:
        return np.asarray(np.sum(self.cell_values(stats) * matrices, axis=(1, 2)) / stats.n)

    def row_values(self, stats: PredictionStats) -> Floats:
        return self.cell_values(stats)[stats.actual, stats.predicted]

    def interval(self, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
        return _cell_mean_bounds(self.cell_values(stats), stats, settings)


class CountsMeasure(Measure):
    """A smooth function of the class counts. A subclass defines `formula` and `from_sums`."""

    def value(self, stats: PredictionStats) -> float:
        formula = self.formula(stats)
        assert formula is not None
        return float(evaluate_term(formula.step, **formula.inputs))

    def of_matrices(self, matrices: Floats, stats: PredictionStats) -> Floats:
        counts = ClassCounts(matrices.diagonal(axis1=1, axis2=2), matrices.sum(axis=2), matrices.sum(axis=1))
        return np.asarray(self.from_sums(counts, stats.positive))

    def sums(self, stats: PredictionStats, part: Ints, parts: int) -> Sequence[Any]:
        return stats.counts_by(part, parts)

    def influence(self, stats: PredictionStats) -> Floats:
        return ((self.cell_values(stats) - self.value(stats)) / stats.n)[stats.actual, stats.predicted]

    def interval(self, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
        return _cell_mean_bounds(self.cell_values(stats), stats, settings)

    def cell_values(self, stats: PredictionStats) -> Floats:
        # One more prediction adds to an actual total and a predicted total, and to the diagonal if correct.
        correct, actual, predicted = (self._gradient(stats, name) for name in ClassCounts._fields)
        values: Floats = self.value(stats) + stats.n * (np.diag(correct) + np.add.outer(actual, predicted))
        return values

    def _gradient(self, stats: PredictionStats, name: str) -> Floats:
        """Differentiate by each class's count with the complex-step method, which is exact to rounding."""
        size = len(stats.classes)
        counts = {key: np.broadcast_to(each, (size, size)) for key, each in stats.counts._asdict().items()}
        counts[name] = counts[name] + np.eye(size) * _COMPLEX_STEP * 1j
        gradient: Floats = np.imag(self.from_sums(ClassCounts(**counts), stats.positive)) / _COMPLEX_STEP
        return gradient


def cell_gradients(term: Term, cells: Mapping[str, Floats]) -> Floats:
    """Return the derivatives of each class's term by its TP, FP, FN and TN, with a row for each of those."""
    shifts = np.eye(len(cells))[:, :, None] * _COMPLEX_STEP * 1j
    shifted = {name: counts + shift for (name, counts), shift in zip(cells.items(), shifts, strict=True)}
    gradients: Floats = np.imag(evaluate_term(term, **shifted)) / _COMPLEX_STEP
    return gradients


def _cell_mean_bounds(values: Floats, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
    mean = float(np.sum(values * stats.confusion)) / stats.n
    residuals, inflation = values - mean, stats.repeats
    if stats.groups:
        spread = stats.spread_of_pieces(
            (at, residuals[stats.actual[at], stats.predicted[at]]) for at in blocks(stats.n)
        )
        inflation = stats.variance_inflation(spread, settings.tail)
    variance = float(np.sum(residuals**2 * stats.confusion)) / stats.n
    rows = stats.n * settings.evidence_share / inflation
    return mean_bounds(mean, variance, rows, (values.min(), values.max()), settings.tail)
