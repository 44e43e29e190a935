"""Confusion matrices, whose rows are the actual classes, and the counts that measures take from them."""

from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints, blocks
from evaldsl.formula import Input

TP, FP, FN, TN = (Input(name, name.upper()) for name in ("tp", "fp", "fn", "tn"))
TOTAL, CORRECT = Input("n", "n"), Input("correct", "n_c")
ACTUAL_TOTALS, PREDICTED_TOTALS = Input("actual_totals", "r_i"), Input("predicted_totals", "c_i")


class ClassCounts(NamedTuple):
    """The diagonal and the margins of a confusion matrix.

    The last axis is the class. An axis before it holds folds, groups or resamples.
    """

    correct: Floats
    actual: Floats
    predicted: Floats

    def cells(self) -> dict[str, Floats]:
        """Return the inputs `TP`, `FP`, `FN` and `TN` of each class against the rest."""
        fp = self.predicted - self.correct
        others = self.actual.sum(axis=-1, keepdims=True) - self.actual
        return {"tp": self.correct, "fp": fp, "fn": self.actual - self.correct, "tn": others - fp}

    def negative_cells(self) -> dict[str, Floats]:
        """Return the cells of two classes such that an appended label is never a true negative."""
        cells, other = self.cells(), [1, 0, *range(2, self.actual.shape[-1])]
        return {name: cells[mirror][..., other] for name, mirror in zip(cells, reversed(cells), strict=True)}

    def totals(self) -> dict[str, Any]:
        """Return the inputs `TOTAL`, `CORRECT`, `ACTUAL_TOTALS` and `PREDICTED_TOTALS`."""
        return {
            "n": self.actual.sum(axis=-1),
            "correct": self.correct.sum(axis=-1),
            "actual_totals": self.actual,
            "predicted_totals": self.predicted,
        }


def class_counts(matrix: Ints) -> ClassCounts:
    counts = matrix.astype(float)
    return ClassCounts(counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0))


def confusion_matrix(actual: Ints, predicted: Ints, classes: int) -> Ints:
    counts = np.zeros(classes**2, dtype=np.intp)
    for block in blocks(len(actual)):
        np.add.at(counts, actual[block].astype(np.intp) * classes + predicted[block], 1)
    return counts.reshape(classes, classes)
