"""The error rate and the accuracy. An estimate takes their bounds from its main interval."""

from typing import Any

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.stats.measures.matrix_base import CellMean
from evaldsl.stats.prediction_stats import PredictionStats


class Error(CellMean):
    key = "error"
    needs = "errors"
    higher_is_better = False
    number_style = "percent"

    def from_error(self, error: Any) -> Any:
        """Return the measure at this error rate, which is all that some forms of `given` state."""
        return error

    def cell_values(self, stats: PredictionStats) -> Floats:
        values: Floats = self.from_error(1 - np.eye(len(stats.classes)))
        return values


class Accuracy(Error):
    key = "accuracy"
    higher_is_better = True

    def from_error(self, error: Any) -> Any:
        return 1 - error


MEASURES = (Error(), Accuracy())
