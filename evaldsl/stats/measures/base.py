"""The protocol that every measure follows, and its form for a mean over the predictions."""

from collections.abc import Mapping, Sequence
from itertools import compress
from math import isinf
from typing import Any, Literal, NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints, blocks, for_each_pass
from evaldsl.diagnostics import Message
from evaldsl.formula import Step, Term
from evaldsl.stats.confidence_bounds import mean_bounds
from evaldsl.stats.prediction_stats import PredictionStats, Spread

Needs = Literal["errors", "classes", "costs", "scores", "probabilities"]
Averaging = Literal["positive", "macro", "weighted"] | None


class BoundSettings(NamedTuple):
    """What the confidence bounds of all the measures of an estimate share."""

    tail: float
    """The probability outside each bound."""
    evidence_share: float = 1.0
    """The share of the rows that counts as evidence. It is under 1 if the fits share training rows."""
    seed: int = 1


class Formula(NamedTuple):
    """The step whose result is a measure, with the inputs that it reads."""

    step: Step
    inputs: Mapping[str, Any]


class Measure:
    """A measure of a classifier's performance.

    A subclass sets `key` and defines `value`, `influence` and `interval`. Every comparison then works,
    to first order. Its name is the catalogue's `measures.KEY`.
    """

    key: str
    needs: Needs = "classes"
    higher_is_better = True
    has_direction = True
    """Whether one end of the range is the better one, so that models can be compared by it."""
    range = (0.0, 1.0)
    averaging: Averaging = None
    """How the values of the classes combine. `positive` falls back on `macro` if no class is positive."""
    per_class = False
    """Whether results list its value and interval for each class."""

    is_row_mean = False
    """Whether it is a plain mean over the predictions, so that a fold of one row has a value."""
    is_total = False
    """Whether it grows with the number of predictions."""
    is_auc = False
    """Whether DeLong's test applies."""
    is_symmetric = False
    """Whether transposing the confusion matrix leaves it unchanged."""
    rows_of_class: Literal["positive", "negative"] | None = None
    """The class, of two, on whose rows it is the accuracy or the error, so that McNemar's test applies."""

    number_style = "3"
    is_standard = True
    """Whether a report shows it without being asked. The JSON has every measure."""
    shows_class_bounds = False

    @property
    def uses_scores(self) -> bool:
        return self.needs in ("scores", "probabilities")

    @property
    def is_unbounded(self) -> bool:
        return isinf(self.range[1])

    @property
    def is_of_positive_cells(self) -> bool:
        """Whether it comes from TP, FP, FN and TN, and so depends on which class is positive."""
        return self.needs == "classes" and self.averaging == "positive"

    def prepare(self, stats: PredictionStats) -> None:
        """Do work that the measures of a family can share. It is called before several of them are read."""

    def value(self, stats: PredictionStats) -> float:
        """Return the measure, or NaN if it is undefined."""
        raise NotImplementedError

    def loss(self, value: Any) -> Any:
        """Return a number that is smaller for a better value."""
        return -value if self.higher_is_better else value

    def influence(self, stats: PredictionStats) -> Floats:
        """Return the derivative of the value with respect to the weight of each prediction.

        The influence values sum to zero, and the sum of their squares estimates the variance.
        """
        raise NotImplementedError

    def corrected_influence(self, stats: PredictionStats) -> Floats:
        """Return the influence values with any small-sample corrections of the measure's own variance."""
        return self.influence(stats)

    def interval(self, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
        """Return two-sided confidence bounds for a defined value. The caller clips them to `range`."""
        raise NotImplementedError

    def interval_method(self, stats: PredictionStats, settings: BoundSettings, position: int | None) -> str:
        """Return the name of the method of `interval`, or of the interval of the class at `position`."""
        return "beta"

    def perfect_value(self, stats: PredictionStats) -> float:
        """Return the value of a model that makes no mistakes. It is infinite if there is no such limit."""
        return self.range[1] if self.higher_is_better else self.range[0]

    def largest_loss(self, stats: PredictionStats) -> float:
        """Return what one mistake can cost. Intervals and tests use it to allow for one more row."""
        return 1.0

    def supporting_rows(self, first: PredictionStats, second: PredictionStats) -> Ints:
        """Return the number of distinct rows on which two models' values rest.

        With `averaging` there is a number for each class, and otherwise only one.
        """
        if self.averaging is None:
            return np.array([first.rows])
        return first.rows - first.rows_by_class if self.rows_of_class == "negative" else first.rows_by_class

    def class_values(self, stats: PredictionStats) -> Floats:
        """Return the value of each class against the rest. Needed with `averaging` or `per_class`."""
        raise NotImplementedError

    def class_intervals(self, stats: PredictionStats, settings: BoundSettings) -> tuple[Floats, Floats]:
        """Return the lower and the upper bounds of `class_values`. Needed with `per_class`."""
        raise NotImplementedError

    def formula(self, stats: PredictionStats, position: int | None = None) -> Formula | None:
        """Return the calculation by hand of the value, or of the value of the class at `position`."""
        return None

    def slips(self, steps: Mapping[str, Step]) -> Mapping[str, Term]:
        """Return students' usual mistakes by name, each as a term that replaces the measure's step."""
        return {}

    def undefined_reason(self, stats: PredictionStats) -> Message:
        return Message(f"stats.undefined.{self.key}")

    def single_class(self, stats: PredictionStats) -> int | None:
        """Return the position of the class whose value the measure is, if it is not an average."""
        return stats.positive if self.averaging == "positive" else None

    def remark(self, stats: PredictionStats) -> Message | None:
        """Return a note on a defined value, such as which classes its average leaves out."""
        if self.averaging is None or self.single_class(stats) is not None:
            return None
        omitted = list(compress(stats.classes[: stats.class_count], np.isnan(self.class_values(stats))))
        return Message("stats.left_out", classes=omitted, count=len(omitted)) if omitted else None

    def row_values(self, stats: PredictionStats) -> Floats:
        """Return a value for each prediction, whose mean gives the measure at least to first order."""
        return self.value(stats) + stats.n * self.corrected_influence(stats)

    def cell_values(self, stats: PredictionStats) -> Floats:
        """Return `row_values` by cell of the confusion matrix. Needed unless the measure uses scores."""
        raise NotImplementedError

    def of_matrices(self, matrices: Floats, stats: PredictionStats) -> Floats:
        """Return the value for each of several confusion matrices of these rows. Scores have none."""
        raise NotImplementedError

    def sums(self, stats: PredictionStats, part: Ints, parts: int) -> Sequence[Any]:
        """Return arrays with a row for each part, which resampling adds up and passes to `from_sums`."""
        return np.bincount(part, self.row_values(stats), parts), np.bincount(part, minlength=parts)

    def fold_sums(self, stats: PredictionStats) -> Sequence[Any]:
        return self.sums(stats, stats.fold, len(stats.fold_sizes))

    def from_sums(self, sums: Sequence[Any], positive: int | None) -> Any:
        """Return the measure for each row of `sums`."""
        return sums[0] / sums[1]

    def informative_units(self, stats: PredictionStats, unit: Ints, units: int) -> int:
        """Return how many of the resampled rows or groups bear on the value. For a rare class, few do."""
        return min(units, stats.minority_units(stats.positive) or units)


class RowMean(Measure):
    """The mean of a value for each prediction. A subclass defines `row_values` and `row_range`."""

    is_row_mean = True

    def row_range(self, stats: PredictionStats) -> tuple[float, float]:
        """Return the least and the greatest value that a prediction can have."""
        raise NotImplementedError

    def value(self, stats: PredictionStats) -> float:
        return self._moments(stats)[0]

    def influence(self, stats: PredictionStats) -> Floats:
        values = self.row_values(stats)
        influence: Floats = (values - values.mean()) / stats.n
        return influence

    def interval(self, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
        mean, spread = self._moments(stats)
        rows = stats.n * settings.evidence_share / stats.variance_inflation(spread, settings.tail)
        return mean_bounds(mean, spread.squares / stats.n, rows, self.row_range(stats), settings.tail)

    def informative_units(self, stats: PredictionStats, unit: Ints, units: int) -> int:
        return units

    def _moments(self, stats: PredictionStats) -> tuple[float, Spread]:
        if self not in stats.cache:
            pieces = for_each_pass(lambda at: (at, self.row_values(stats.of_block(at))), blocks(stats.n))
            mean = sum(float(values.sum()) for _, values in pieces()) / stats.n
            residuals = ((at, values - mean) for at, values in pieces())
            stats.cache[self] = mean, stats.spread_of_pieces(residuals)
        moments: tuple[float, Spread] = stats.cache[self]
        return moments
