"""Converts a model's predictions to the plain arrays that the statistics take."""

from itertools import pairwise

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.evaluation.predictions import Predictions
from evaldsl.results.records import Estimate
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.measures.error import Error
from evaldsl.stats.prediction_stats import PredictionStats


def prediction_stats(
    predictions: Predictions, design: EvaluationDesign, costs: "Floats | None" = None
) -> PredictionStats:
    return predictions.stats(design.repeats > 1, costs)


def mean_split_sizes(predictions: Predictions) -> tuple[float, float]:
    """Return the mean number of test rows and of training rows in a fold."""
    return float(np.diff(predictions.starts).mean()), float(predictions.train_sizes.mean())


def fold_values(estimate: Estimate, key: str) -> Floats:
    """Return the measure in each fold, or NaN where it is undefined."""
    measure = MEASURES[key]
    if isinstance(measure, Error):
        return np.asarray(measure.from_error(np.array(estimate.fold_rates or ())))
    if estimate.predictions is None or estimate.fold_rates is None or key not in estimate.measures:
        return np.empty(0)
    stats = prediction_stats(estimate.predictions, estimate.design, estimate.costs)
    edges = pairwise(estimate.predictions.starts.tolist())
    return np.array([measure.value(stats.of_fold(start, stop)) for start, stop in edges])
