"""Measures of whether the probabilities of the positive class, of two, match its observed frequency."""

from math import inf, nan
from typing import Any

import numpy as np
from scipy import special

from evaldsl.arrays import BLOCK, Flags, Floats, assembled, blocks, kept_blocks
from evaldsl.diagnostics import Message
from evaldsl.stats.confidence_bounds import mean_bounds
from evaldsl.stats.distributions import normal_quantile
from evaldsl.stats.logistic_regression import FittedValue, Regression
from evaldsl.stats.measures.base import BoundSettings, Measure
from evaldsl.stats.measures.losses import LEAST_PROBABILITY
from evaldsl.stats.prediction_stats import PredictionStats

_LARGEST_LOGIT = -float(special.logit(LEAST_PROBABILITY))


class CalibrationMeasure(Measure):
    """A subclass defines `fit`. The best value lies inside the range, so models are not compared by it."""

    needs = "probabilities"
    range = (-inf, inf)
    is_standard = has_direction = False
    ideal = 1.0

    def loss(self, value: Any) -> Any:
        return abs(value - self.ideal)

    def fit(self, stats: PredictionStats, is_positive: Flags, scores: Floats) -> FittedValue | None:
        raise NotImplementedError

    def _fitted(self, stats: PredictionStats) -> FittedValue | None:
        if stats.probabilities is None or stats.positive is None:
            return None
        scores = stats.probabilities[:, stats.positive]
        is_positive = stats.cached("is_positive", lambda: stats.actual == stats.positive)
        return stats.cached(self, lambda: self.fit(stats, is_positive, scores))

    def value(self, stats: PredictionStats) -> float:
        return fit.value if (fit := self._fitted(stats)) else nan

    def influence(self, stats: PredictionStats) -> Floats:
        return assembled(fit.influence(), stats.n) if (fit := self._fitted(stats)) else np.full(stats.n, nan)

    def interval(self, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
        """Return Wald's interval with the sandwich variance, or with the model's own if that is larger."""
        fit = self._fitted(stats)
        assert fit is not None
        spread = stats.spread_of_pieces(fit.influence())
        variance = max(spread.squares, fit.model_variance) * stats.variance_inflation(spread, settings.tail)
        margin = float(normal_quantile(settings.tail) * np.sqrt(variance / settings.evidence_share))
        return fit.value - margin, fit.value + margin

    def interval_method(self, stats: PredictionStats, settings: BoundSettings, position: int | None) -> str:
        return "wald"

    def undefined_reason(self, stats: PredictionStats) -> Message:
        if stats.probabilities is None:
            return Message("stats.undefined.not_probabilities")
        if stats.positive is None:
            return Message("stats.undefined.not_two_classes")
        if stats.counts.actual[stats.positive] in (0, stats.n):
            return Message("stats.undefined.one_class")
        return Message(f"stats.undefined.{self.key}")


class CalibrationSlope(CalibrationMeasure):
    """The slope of a logistic regression of the class on the logit of the score (Cox, 1958)."""

    key = "calibration_slope"

    def fit(self, stats: PredictionStats, is_positive: Flags, scores: Floats) -> FittedValue | None:
        if not (regression := _regression(stats, is_positive, scores)) or _are_apart(regression):
            return None
        # Centring keeps the information matrix well conditioned when the scores are close together.
        logits = regression.predictor
        centre = logits(slice(0, stats.n, 1 + stats.n // BLOCK)).mean()
        return Regression(
            lambda rows: logits(rows) - centre, regression.extremes - centre, is_positive, fits_slope=True
        ).fit()


class CalibrationIntercept(CalibrationMeasure):
    """The intercept of that regression with the slope fixed at 1, or calibration-in-the-large."""

    key = "calibration_intercept"
    ideal = 0.0

    def fit(self, stats: PredictionStats, is_positive: Flags, scores: Floats) -> FittedValue | None:
        regression = _regression(stats, is_positive, scores)
        return regression and regression.fit()


class ObservedExpected(CalibrationMeasure):
    """The number of positive rows divided by the sum of the scores."""

    key = "observed_expected"
    range = (0.0, inf)

    def fit(self, stats: PredictionStats, is_positive: Flags, scores: Floats) -> FittedValue | None:
        if (expected := float(scores.sum())) < LEAST_PROBABILITY:
            return None
        ratio = int(np.count_nonzero(is_positive)) / expected
        return FittedValue(
            ratio,
            lambda: ((at, (is_positive[at] - ratio * scores[at]) / expected) for at in blocks(len(scores))),
        )

    def interval(self, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
        """Scale the bounds of the observed share, which hold when few rows are positive."""
        fit = self._fitted(stats)
        assert fit is not None and stats.probabilities is not None and stats.positive is not None
        expected = float(stats.probabilities[:, stats.positive].mean())
        spread = stats.spread_of_pieces(fit.influence())
        rows = stats.n * settings.evidence_share / stats.variance_inflation(spread, settings.tail)
        variance = spread.squares * stats.n * expected**2
        low, high = mean_bounds(self.value(stats) * expected, variance, rows, (0.0, 1.0), settings.tail)
        return low / expected, high / expected

    def interval_method(self, stats: PredictionStats, settings: BoundSettings, position: int | None) -> str:
        return "beta"


def _regression(stats: PredictionStats, is_positive: Flags, scores: Floats) -> Regression | None:
    """Return the regression on the logits, or None if there is one class or every logit is clipped."""
    kept_rows = kept_blocks(len(blocks(stats.n))) * BLOCK
    kept = stats.cached("logits", lambda: _clipped_logits(scores[:kept_rows]))

    def logits(rows: slice) -> Floats:
        return kept[rows] if rows.stop <= len(kept) else _clipped_logits(scores[rows])

    has_both = 0 < np.count_nonzero(is_positive) < stats.n
    if not (has_both and any(np.abs(logits(block)).min() < _LARGEST_LOGIT for block in blocks(stats.n))):
        return None
    extremes = _clipped_logits(np.array([scores.min(), scores.max()]))
    return Regression(logits, extremes, is_positive, fits_slope=False)


@np.errstate(divide="ignore")
def _clipped_logits(scores: Floats) -> Floats:
    logits = 1 - scores
    np.log(np.divide(scores, logits, out=logits), out=logits)  # SciPy's `logit` takes four times as long.
    return logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT, out=logits)


def _are_apart(regression: Regression) -> bool:
    """Return whether the logits separate the classes, or are all equal."""
    least, greatest = np.full(2, inf), np.full(2, -inf)
    for block in blocks(len(regression.outcome)):
        classes, logits = regression.outcome[block].astype(np.intp), regression.predictor(block)
        np.minimum.at(least, classes, logits)
        np.maximum.at(greatest, classes, logits)
        if (least < greatest[::-1]).all():
            return False
    return True


MEASURES = (CalibrationSlope(), CalibrationIntercept(), ObservedExpected())
