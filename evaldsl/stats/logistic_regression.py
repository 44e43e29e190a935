"""Unpenalised logistic regression on one predictor, by Newton's method, for the calibration measures."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Pieces, blocks

_START_ROWS = 30_000
"""A larger sample starts from the fit to about this many of its rows, which saves most passes over it."""
_MAX_STEPS = 100
_LONGEST_STEP = 30.0
_SAFE_STEP = 1.0
"""A step that changes no row's log-odds by more than this cannot raise the loss."""
_TOLERANCE = 1e-4
"""Convergence is quadratic, so a last step of this size in the log-odds leaves an error of about 1e-8."""


class FittedValue(NamedTuple):
    value: float
    influence: Callable[[], Pieces]
    """Computes each row's influence on the value, a block of rows at a time."""
    model_variance: float = 0.0
    """The variance of the value if the fitted model is right."""


class Regression(NamedTuple):
    """The log-odds of the outcome are an intercept plus a slope times the predictor."""

    predictor: Callable[[slice], Floats]
    """Gives the predictor's values in some rows."""
    extremes: Floats
    """Its least and its greatest value."""
    outcome: Flags
    fits_slope: bool
    """Otherwise the slope is 1."""

    def fit(self) -> FittedValue | None:
        """Return the slope if it is fitted and else the intercept, or None if the fit diverges."""
        start = np.array([0.0, 0.0 if self.fits_slope else 1.0])
        if (stride := len(self.outcome) // _START_ROWS) > 1:
            some = self.predictor(slice(0, len(self.outcome), stride)).copy()
            rough = self._replace(predictor=some.__getitem__, outcome=self.outcome[::stride])._newton(start)
            start = start if rough is None else rough
        if (coefficients := self._newton(start)) is None:
            return None
        wanted = int(self.fits_slope)
        weights = self._linearised(coefficients)[1][wanted]

        def influence() -> Pieces:
            for block, values, fitted in self._fitted(coefficients):
                yield block, _line(weights, values) * (self.outcome[block] - fitted)

        return FittedValue(float(coefficients[wanted]), influence, float(weights[wanted]))

    def _fitted(self, coefficients: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield each block of rows with its predictor and its fitted probabilities."""
        for block in blocks(len(self.outcome)):
            fitted = _line(-coefficients, values := self.predictor(block))
            with np.errstate(over="ignore"):  # This takes a third of the time of SciPy's `expit`.
                np.exp(fitted, out=fitted)
            fitted += 1
            yield block, values, np.reciprocal(fitted, out=fitted)

    def _linearised(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Return the score vector and the inverse of the information matrix, or NaN if it has none."""
        score, moments = np.zeros(2), np.zeros(3)
        for block, values, fitted in self._fitted(coefficients):
            residuals, weights = self.outcome[block] - fitted, fitted * (1 - fitted)
            score[0] += residuals.sum()
            moments[0] += weights.sum()
            if self.fits_slope:
                weights *= values
                score[1] += np.einsum("i,i", residuals, values)
                moments[1:] += weights.sum(), np.einsum("i,i", weights, values)
        free, covariance = slice(1 + self.fits_slope), np.zeros((2, 2))
        information = np.array([moments[:2], moments[1:]])[free, free]
        covariance[free, free] = np.linalg.inv(information) if np.linalg.det(information) > 0 else np.nan
        return score, covariance

    def _loss(self, coefficients: Floats) -> float:
        total = 0.0
        for block in blocks(len(self.outcome)):
            log_odds = _line(coefficients, self.predictor(block))
            total += np.logaddexp(0, np.where(self.outcome[block], -log_odds, log_odds)).sum()
        return total

    def _newton(self, coefficients: Floats) -> "Floats | None":
        for _ in range(_MAX_STEPS):
            score, covariance = self._linearised(coefficients)
            step = covariance @ score
            if not np.isfinite(largest := np.abs(_line(step, self.extremes)).max()):
                return None
            if largest < _TOLERANCE:
                return np.asarray(coefficients + step)
            share = min(1.0, _LONGEST_STEP / largest)
            if share * largest > _SAFE_STEP:
                # A long step can overshoot where the scores are extreme, so it is halved until it helps.
                loss = self._loss(coefficients)
                while share * largest > _SAFE_STEP and self._loss(coefficients + share * step) > loss:
                    share /= 2
            coefficients = coefficients + share * step
        return None


def _line(coefficients: Floats, values: Floats) -> Floats:
    line: Floats = values * coefficients[1]
    line += coefficients[0]
    return line
