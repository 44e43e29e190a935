"""Finds the fixed threshold by which a model's scores became its predictions, and what others would give."""

import numpy as np

from evaldsl.arrays import Flags, Floats
from evaldsl.evaluation.predictions import Predictions
from evaldsl.learners.base import Learner
from evaldsl.learners.decision_rules import positive_scores
from evaldsl.results.records import ThresholdRow
from evaldsl.stats.curves import counts_by_threshold

ROUNDING = 1e-9


def fixed_threshold(learner: Learner, predictions: Predictions) -> float | None:
    """An implied threshold counts only if the predictions agree with it, since an SVC's may not."""
    threshold = learner.implied_threshold
    if learner.threshold is not None or threshold is None:
        return learner.threshold
    if predictions.probabilities is None or not (scored := scored_predictions(predictions)):
        return None
    scores, is_positive = scored
    disagreeing = scores[is_positive != (scores > threshold)]
    return threshold if (np.abs(disagreeing - threshold) < ROUNDING).all() else None


def threshold_rows(predictions: Predictions) -> tuple[ThresholdRow, ...] | None:
    if not (scored := scored_predictions(predictions)):
        return None
    columns = counts_by_threshold(predictions.actual == predictions.positive, scored[0])
    positives, negatives = int(columns[1][-1]), int(columns[2][-1])
    return tuple(
        ThresholdRow(
            threshold,
            tp,
            fp,
            tn=negatives - fp,
            fn=positives - tp,
            tpr=tp / positives if positives else None,
            fpr=fp / negatives if negatives else None,
            precision=tp / (tp + fp),
        )
        for threshold, tp, fp in zip(*(each.tolist() for each in columns), strict=True)
    )


def scored_predictions(predictions: Predictions | None) -> tuple[Floats, Flags] | None:
    """Return each prediction's score and whether it is positive, for a two-class model with scores."""
    if not predictions or predictions.positive is None:
        return None
    if predictions.probabilities is None and predictions.scores is None:
        return None
    scores = positive_scores(predictions.probabilities, predictions.scores, predictions.positive)
    return scores, predictions.predicted == predictions.positive
