"""Measures of one class against the rest that are not binomial proportions, and averages by class size."""

from collections.abc import Mapping
from functools import cached_property
from math import inf

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.diagnostics import Message
from evaldsl.formula import Input, Step, Term, total
from evaldsl.stats.confidence_bounds import macro_average_bounds
from evaldsl.stats.confusion_matrix import ACTUAL_TOTALS, FN, FP, TN, TOTAL, TP
from evaldsl.stats.measures.base import Averaging, BoundSettings, Formula
from evaldsl.stats.measures.matrix_base import CountsMeasure, cell_gradients
from evaldsl.stats.measures.ratios import F1, Precision, Ratio, Recall
from evaldsl.stats.prediction_stats import PredictionStats


class FirstOrder(Ratio):
    """Gives a ratio the interval of a mean of its influence values, since no binomial one applies."""

    per_class = is_standard = is_symmetric = False

    def interval(self, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
        return CountsMeasure.interval(self, stats, settings)

    def interval_method(self, stats: PredictionStats, settings: BoundSettings, position: int | None) -> str:
        return CountsMeasure.interval_method(self, stats, settings, position)

    def slips(self, steps: Mapping[str, Step]) -> Mapping[str, Term]:
        return {}

    def cell_values(self, stats: PredictionStats) -> Floats:
        """Differentiate class by class, which is much quicker than the general way if classes are many."""
        position, term = self.single_class(stats), self.step.term
        counted = stats.counts.actual > 0 if position is None else np.arange(len(stats.classes)) == position
        if self.averaging == "weighted":
            term = term * (TP + FN) / (TP + FP + FN + TN)
        else:
            term = term / int(counted.sum())
        counted = counted & np.isfinite(self.class_values(stats))
        tp, fp, fn, tn = np.where(counted, cell_gradients(term, stats.cells), 0)
        # A prediction is a true negative of every class but its actual and its predicted one.
        gradient = np.add.outer(fn - tn, fp - tn)
        np.fill_diagonal(gradient, tp - tn)
        values: Floats = self.value(stats) + stats.n * (gradient + tn.sum())
        return values


class F2(FirstOrder):
    """The F measure that gives recall twice the importance of precision."""

    key, symbol = "f2", "F_2"
    successes, trials = TP, TP + FP + FN
    step = Step(key, symbol, 5 * TP / (5 * TP + 4 * FN + FP))


class Lift(FirstOrder, Precision):
    """The precision divided by the share of the rows that are in the class."""

    key, symbol = "lift", "lift"
    step = Step(key, symbol, (TP / (TP + FP)) / ((TP + FN) / (TP + FP + FN + TN)))
    range = (0.0, inf)
    is_symmetric = True

    def interval(self, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
        """Widen an average's bounds to those that follow from the precision of each class.

        To first order, a precision of 0 is certain, although a rare class weighs the most in the average.
        """
        ends = super().interval(stats, settings)
        if self.single_class(stats) is not None:
            return ends
        tested = stats.counts.actual > 0
        weights = stats.n / stats.counts.actual[tested]
        low, high = (each[tested] for each in self.class_intervals(stats, settings))
        values = np.nan_to_num(self.class_values(stats))[tested]
        least, most = macro_average_bounds(values, weights * np.nan_to_num(low), weights * np.fmin(high, 1))
        return min(ends[0], least), max(ends[1], most)

    def perfect_value(self, stats: PredictionStats) -> float:
        actual, position = stats.counts.actual, self.single_class(stats)
        return float(np.mean(stats.n / (actual[actual > 0] if position is None else actual[position])))

    def largest_loss(self, stats: PredictionStats) -> float:
        return self.perfect_value(stats)

    def undefined_reason(self, stats: PredictionStats) -> Message:
        is_absent = stats.positive is not None and not stats.counts.actual[stats.positive]
        return (Recall() if is_absent else Precision()).undefined_reason(stats)


class Weighted(FirstOrder):
    """The average of a ratio with each class weighted by its rows, as in the last row of Weka's table."""

    averaging: Averaging = "weighted"

    @cached_property
    def macro_step(self) -> Step:
        values = Input(f"class_{self.key}", f"{self.symbol.partition('_')[0]}_i")
        return Step(self.key, self.symbol, total(ACTUAL_TOTALS * values) / TOTAL)

    def formula(self, stats: PredictionStats, position: int | None = None) -> Formula:
        values = {f"class_{self.key}": np.nan_to_num(self.class_values(stats))}
        return Formula(self.macro_step, stats.formula_inputs | values)


class WeightedPrecision(Weighted, Precision):
    key, symbol = "weighted_precision", "P_w"


class WeightedRecall(Weighted):
    key, symbol = "weighted_recall", "R_w"
    successes, trials = Recall.successes, Recall.trials


class WeightedF1(Weighted, F1):
    key, symbol = "weighted_f1", "F_w"


MEASURES = (F2(), Lift(), WeightedPrecision(), WeightedRecall(), WeightedF1())
