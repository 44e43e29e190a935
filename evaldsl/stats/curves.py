"""The points of the curves drawn from scores. Equal scores make one point."""

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints

CALIBRATION_BINS = 10


def roc(is_positive: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates, from (0, 0) to (1, 1). With one class there are no points."""
    hits, false_alarms = _called_positive(is_positive, scores)
    if not (hits[-1] and false_alarms[-1]):
        return np.empty(0), np.empty(0)
    return np.append(0.0, false_alarms / false_alarms[-1]), np.append(0.0, hits / hits[-1])


def precision_recall(is_positive: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """Recall, rising from 0, and the precision that holds up to each. With no positives, no points."""
    hits, false_alarms = _called_positive(is_positive, scores)
    if not hits[-1]:
        return np.empty(0), np.empty(0)
    precision = hits / (hits + false_alarms)
    return np.append(0.0, hits / hits[-1]), np.append(precision[0], precision)


def calibration(is_positive: Flags, probabilities: Floats) -> tuple[Floats, Floats, Ints]:
    """Mean probability, share of positives and rows, in each bin of equal width that holds a row."""
    bins = np.searchsorted(np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], probabilities)
    counts = np.bincount(bins)
    used = counts > 0
    predicted, observed = (
        np.bincount(bins, each)[used] / counts[used] for each in (probabilities, is_positive)
    )
    return predicted, observed, counts[used]


def _called_positive(is_positive: Flags, scores: Floats) -> tuple[Ints, Ints]:
    """The positives and the negatives at or above each distinct score, from the highest down."""
    thresholds, counts = np.unique(scores, return_counts=True)
    positives = np.sort(scores[is_positive])
    hits = (len(positives) - np.searchsorted(positives, thresholds))[::-1]
    return hits, np.cumsum(counts[::-1]) - hits
