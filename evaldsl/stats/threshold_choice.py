"""Chooses a two-class model's threshold from among its observed scores."""

from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.stats.curves import counts_by_threshold
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.prediction_stats import PredictionStats

LEVEL_MEASURES = ("recall", "specificity", "precision")
"""The measures for which a threshold can be asked to reach a level."""
TOLERANCE = 1e-12


class ThresholdGoal(NamedTuple):
    """A level that a measure must reach or, with no level, its best value."""

    measure: str
    level: float | None = None


class ThresholdChoice(NamedTuple):
    threshold: float
    is_reached: bool
    """Whether it meets the goal. Otherwise it is the score that comes nearest."""


def choose_threshold(scores: Floats, stats: PredictionStats, goal: ThresholdGoal) -> ThresholdChoice:
    """Choose among `scores`, the positive class's for each prediction. Ties go to the highest score.

    A level of specificity or precision is the exception: the lowest score that reaches it finds most.
    """
    thresholds, matrices = _confusion_matrices(scores, stats)
    measure = MEASURES[goal.measure]
    with np.errstate(divide="ignore", invalid="ignore"):
        losses = measure.loss(measure.of_matrices(matrices, stats))
    losses = np.where(np.isnan(losses), np.inf, losses)
    least = float(losses.min())
    wanted = least if goal.level is None else measure.loss(goal.level)
    limit = max(least, wanted)
    [allowed] = np.nonzero(losses <= limit + TOLERANCE * max(1, abs(limit)))
    position = allowed[0] if goal.level is None or goal.measure == "recall" else allowed[-1]
    if least == np.inf:  # The rows lack a class, so they give no reason to prefer any score.
        return ThresholdChoice(float(thresholds[0]), False)
    return ThresholdChoice(float(thresholds[position]), least <= wanted + TOLERANCE)


def _confusion_matrices(scores: Floats, stats: PredictionStats) -> tuple[Floats, Floats]:
    """Return the distinct scores from the highest, and the confusion matrix with each as the threshold."""
    positive = stats.positive
    assert positive is not None
    thresholds, true_positives, false_positives = counts_by_threshold(stats.actual == positive, scores)
    matrices = np.empty((len(thresholds), 2, 2))
    for actual, flagged in ((positive, true_positives), (1 - positive, false_positives)):
        matrices[:, actual, positive], matrices[:, actual, 1 - positive] = flagged, flagged[-1] - flagged
    return thresholds, matrices
