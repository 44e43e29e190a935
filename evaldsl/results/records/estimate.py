"""The result of `test` and `given`, and the records inside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Any, ClassVar, NamedTuple

import numpy as np

from evaldsl.data.table import Column
from evaldsl.diagnostics import Message
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.evaluation.predictions import Predictions
from evaldsl.formula import Calculation
from evaldsl.results.records.base import Result, unlisted
from evaldsl.stats.distributions import Side
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.measures.names import ALIASES

MIN_EXTERNAL_ROWS = 100
"""A smaller external test set is too imprecise to give a report's main answer."""


def _then_measures(*needs: str) -> dict[str, Any]:
    """Return the metadata of a field that the JSON follows with the measures that have these needs."""
    return {"then": [key for key, measure in MEASURES.items() if measure.needs in needs]}


class _HasMeasures:
    """Makes each measure an attribute, such as `estimate.auc`. It is None if undefined or not applicable."""

    measures: Mapping[str, float]
    bounds: "Mapping[str, Bounds]"

    def __getattr__(self, key: str) -> float | None:
        if (key := ALIASES.get(key, key)) not in MEASURES:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {key!r}")
        return self.measures.get(key)

    def with_bounds(self, key: str) -> tuple[float, float, float]:
        """Return (low, value, high). A missing bound is the value, which is NaN if it is undefined."""
        value, bounds = self.measures.get(key, nan), self.bounds.get(key, UNBOUNDED)
        if bounds.low is None or bounds.high is None:
            return value, value, value
        return bounds.low, value, bounds.high

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *MEASURES]


@dataclass(frozen=True)
class Bounds:
    """The confidence bounds of a measure, at the level of the main interval."""

    low: float | None
    high: float | None
    method: str | None = None
    basis: str | None = unlisted()
    """The measure's own method, which `final-model` starts from."""


UNBOUNDED = Bounds(None, None)


@dataclass(frozen=True)
class Interval:
    """A confidence interval, or a one-sided bound."""

    method: str
    confidence: float
    """The level as a fraction, such as 0.95."""
    low: float
    high: float
    margin: float
    """The half-width before clipping. For a one-sided bound, it is the distance from the estimate."""
    side: Side = "both"
    working: Calculation | None = unlisted()
    """Its steps `margin`, `low` and `high` give the values before clipping."""


@dataclass(frozen=True)
class ClassMeasures(_HasMeasures):
    """The measures of one class against all the others."""

    rows: int = field(metadata={"then": [key for key, measure in MEASURES.items() if measure.per_class]})
    measures: Mapping[str, float] = field(metadata={"listed": False})
    bounds: Mapping[str, Bounds]


@dataclass(frozen=True, kw_only=True)
class Slice(_HasMeasures):
    """A model's performance on the rows of one subgroup."""

    from_: float | None = None
    """The lower end of a quartile. Its key is `from`, which Python reserves."""
    to: float | None = None
    rows: int = 0
    n: int = 0
    errors: int = field(default=0, metadata={"then": list(MEASURES)})
    measures: Mapping[str, float] = field(default_factory=dict, metadata={"listed": False})
    interval: Interval | None = None
    bounds: Mapping[str, Bounds] = field(default_factory=dict)
    remarks: Mapping[str, Message] = unlisted({})
    title: Message | None = unlisted()
    """What a report calls the subgroup, if its label is not a value of the column."""

    def __getattr__(self, key: str) -> float | None:
        return self.from_ if key == "from" else super().__getattr__(key)


@dataclass(frozen=True)
class SliceTest:
    """A test of whether a measure is the same in all the subgroups of a column."""

    measure: str
    method: str
    statistic: float | None = None
    p: float | None = None
    remark: Message | None = unlisted()
    """Why there is no p-value, or which subgroups the test leaves out."""


@dataclass(frozen=True)
class CurvePoint:
    """One training size of a learning curve."""

    rows: int
    """The mean number of training rows."""
    error: float
    low: float
    high: float
    headline: tuple[float, float, float] = unlisted()
    """The lower bound, the value and the upper bound of the measure that heads the report."""


@dataclass(frozen=True, slots=True)
class ThresholdRow:
    """The outcome of predicting the positive class from one score upwards."""

    threshold: float
    tp: int
    fp: int
    tn: int
    fn: int
    tpr: float | None
    fpr: float | None
    precision: float


class TuningPoint(NamedTuple):
    """One setting of the options that a list varies, with its values of the measure that heads the report."""

    family: str
    options: Mapping[str, object]
    test: tuple[float, float, float]
    """The lower bound, the value and the upper bound."""
    training: float


@dataclass(frozen=True, kw_only=True)
class Estimate(Result, _HasMeasures):
    """A model's performance, from a `test` or a `given` statement."""

    kind: ClassVar[str] = "estimate"
    data: str | None = None
    model: str | None = None
    rows: int | None = None
    n: int | None = None
    errors: int | None = field(default=None, metadata=_then_measures("errors"))
    measures: Mapping[str, float] = field(metadata={"listed": False})
    """The value of each measure that is defined, by key."""
    interval: Interval | None = None
    intervals: Mapping[str, Interval] = field(default_factory=dict)

    classes: tuple[str, ...] | None = None
    positive: str | None = None
    confusion: tuple[tuple[int, ...], ...] | None = field(default=None, metadata=_then_measures("classes"))
    per_class: Mapping[str, ClassMeasures] | None = field(default=None, metadata=_then_measures("costs"))
    bounds: Mapping[str, Bounds] = field(
        default_factory=dict, metadata=_then_measures("scores", "probabilities")
    )

    fold_errors: tuple[int, ...] | None = None
    fold_sizes: tuple[int, ...] | None = None
    fold_rates: tuple[float, ...] | None = None
    fold_mean: float | None = None
    fold_variance: float | None = None
    fold_sd: float | None = None
    standard_error: float | None = None
    error_632: float | None = None
    """Efron's .632 estimate, under the bootstrap."""
    curve: tuple[CurvePoint, ...] | None = None
    chosen: tuple[Mapping[str, float | bool | str], ...] | None = None
    """The tuned options of each fold, with its threshold if that is chosen."""
    threshold: float | None = None
    """The score from which the model predicts the positive class, if that is fixed."""
    thresholds: tuple[ThresholdRow, ...] | None = None
    """A row for each distinct score, from the highest, if `show` asks for them."""
    slices: Mapping[str, Mapping[str, Slice]] | None = None
    """The subgroups, by column and then by value."""
    slice_tests: Mapping[str, SliceTest] | None = None

    primary: str = unlisted("error")
    """The key of the measure that heads the report. By default it is the mean cost if there are costs."""
    further: tuple[str, ...] = unlisted(("accuracy",))
    """The keys of the further columns of the results table."""
    design: EvaluationDesign = unlisted()
    predictions: Predictions | None = unlisted()
    tuning: tuple[TuningPoint, ...] = unlisted(())
    shown_columns: tuple[Column, ...] = unlisted(())
    """The columns by which a reader recognises a misclassified instance, if `show` asks for those."""
    companion: "Estimate | None" = unlisted()
    """Under leave-one-out, the estimate of 10-fold cross-validation."""
    costs: np.ndarray | None = unlisted()
    """The declared costs, with a row per actual class."""
    groups: int | None = unlisted()
    """The number of groups tested, if the rows come in groups."""
    workings: Mapping[str, Calculation] = unlisted({})
    """The calculations `error`, `folds` and `matrix`. A step that gives a JSON key has that name."""
    remarks: Mapping[str, Message] = unlisted({})
    """A note on some keys, such as why a value is undefined or which classes an average leaves out."""

    @property
    def error(self) -> float:
        return self.measures["error"]

    @property
    def evidence(self) -> tuple[float, ...]:
        """A sort key for how well the estimate is supported. Tests outrank `given` values.

        An external test set of a fair size outranks a split of the training data. On the same rows, more
        folds train on more of them. Past ten that gains little, and leave-one-out is less steady.
        """
        design = self.design
        folds = min(design.folds, 10) if design.trained else 10
        is_steady = not (design.trained and design.kind.leaves_one_out)
        is_tested = design.source != "given"
        rows = self.rows or 0
        is_external = design.trained and design.strategy == "on" and rows >= MIN_EXTERNAL_ROWS
        return self.interval is not None, is_tested, is_external, rows, folds, is_steady, self.n or 0

    @property
    def headline(self) -> str:
        """The key of the primary measure, or of the error if that measure is undefined."""
        return self.primary if self.primary in self.measures else "error"

    def rank(self) -> tuple[bool, float]:
        """Return a sort key that puts the best model first, and those without the primary measure last."""
        return self.headline != self.primary, MEASURES[self.headline].loss(self.measures[self.headline])
