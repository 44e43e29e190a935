"""Results are frozen records whose fields are the JSON keys.

A field made with `unlisted` is only for reports, comparisons and grading. The measures are kept in
one mapping, and appear as attributes and as keys of the JSON.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Any, ClassVar, Literal, NamedTuple

from evaldsl.data.table import Column, Provenance
from evaldsl.diagnostics import Message, WarningRecord
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.evaluation.predictions import Predictions
from evaldsl.formula import Calculation
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.results.learner_calculations import (
    BayesWorking,
    NeighboursWorking,
    OneRWorking,
    Split,
    SplitsWorking,
)
from evaldsl.results.shown_content import Content
from evaldsl.stats.distributions import Side
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.measures.names import ALIASES

ColumnRole = Literal["feature", "target", "hidden"]

MIN_EXTERNAL_ROWS = 100
"""A smaller external test set is too imprecise to give a report's main answer."""


def unlisted(default: Any = None) -> Any:
    return field(default_factory=lambda: default, repr=False, compare=False, metadata={"listed": False})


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
class Result:
    """The base of every kind of result."""

    kind: ClassVar[str]
    name: str | None = None
    line: int = 0
    notices: tuple[WarningRecord, ...] = unlisted(())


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
    costs: tuple[tuple[float, ...], ...] | None = unlisted()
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
        """A sort key for how well the estimate is supported. Tests outrank `given` figures.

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


@dataclass(frozen=True)
class Probabilities:
    """The posterior probabilities that `a` is better, that the two are equivalent, and that `b` is better."""

    a: float
    rope: float
    b: float


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """A significance test of the difference between two models."""

    kind: ClassVar[str] = "comparison"
    data: str | None = None
    part: str | None = None
    """The holdout share or the test table, where the test had several."""
    measure: str
    a: str
    b: str
    method: str
    difference: float | None
    statistic: float | None
    p: float | None
    p_adjusted: float | None
    interval: Interval | None
    better: str | None
    beside: "Comparison | None" = None
    """The classic test, where the design shows one beside the default."""
    probabilities: Probabilities | None = None
    rope: float | None = None
    """The half-width of a Bayesian test's region of practical equivalence."""

    confidence: float = unlisted(0.95)
    values: tuple[float | None, float | None] = unlisted((None, None))
    """The measure of `a` and of `b`."""
    has_positive: bool = unlisted(True)
    """Whether a measure such as F1 is that of a positive class, and not the average over the classes."""
    has_baseline: bool = unlisted(False)
    """Whether the statement compared the other models with `b` only."""
    evidence: tuple[float, ...] = unlisted(())
    """The `evidence` of the weaker of the two estimates."""
    caveat: Message | None = unlisted()
    """A clause that must accompany the verdict."""
    paired: tuple[Estimate, Estimate] | None = unlisted()
    """The estimates of `a` and `b`, if their predictions are for the same instances."""
    agreement: tuple[tuple[int, int], tuple[int, int]] | None = unlisted()
    """McNemar's table. The rows are `a` right and wrong, and the columns are `b` right and wrong."""
    working: Calculation | None = unlisted()
    remarks: Mapping[str, Message] = unlisted({})

    @property
    def is_tested(self) -> bool:
        """Whether a verdict was possible. A remark on `better` says why the data rule one out."""
        return (self.p is not None or self.probabilities is not None) and "better" not in self.remarks

    @property
    def is_equivalent(self) -> bool:
        """Whether a Bayesian test shows the models to be practically equivalent."""
        return bool(self.is_tested and self.probabilities and self.probabilities.rope >= self.confidence)


@dataclass(frozen=True, kw_only=True)
class Ranking(Result):
    """Friedman's ranking of several models over several tables."""

    kind: ClassVar[str] = "ranking"
    method: str
    measure: str
    ranks: Mapping[str, float]
    statistic: float | None
    p: float | None
    critical_difference: float

    confidence: float = unlisted(0.95)
    tables: tuple[str, ...] = unlisted(())
    scores: tuple[tuple[float, ...], ...] = unlisted(())
    """The measure, with a row per table and a column per model in the order of `ranks`."""
    differing: tuple[tuple[str, str], ...] = unlisted(())
    """The pairs shown to differ, the better one first."""
    working: Calculation | None = unlisted()


@dataclass(frozen=True)
class AttributeErrors:
    """The training errors of 1R's rules on one attribute."""

    errors: int
    error: float
    working: Calculation = unlisted()


@dataclass(frozen=True, kw_only=True)
class Description(Result):
    """The size, structure and running costs of a model, from `describe`."""

    kind: ClassVar[str] = "description"
    data: str
    model: str
    size: int | None
    leaves: int | None
    attribute: str | None
    attributes: Mapping[str, AttributeErrors] | None = None
    learn_seconds: float | None
    classify_seconds: float | None
    learn_bytes: int | None
    classify_bytes: int | None

    rows: int = unlisted(0)
    classes: tuple[str, ...] = unlisted(())
    model_summary: ModelSummary = unlisted()
    working: OneRWorking | SplitsWorking | None = unlisted()


@dataclass(frozen=True)
class ColumnSummary:
    """One column of `describe data`."""

    name: str
    type: Literal["numeric", "nominal"]
    role: ColumnRole
    missing: int
    distinct: int
    information_gain: float | None
    """The gain in bits. For a numeric column, it is that of the best single threshold."""
    gain_ratio: float | None
    min: float | None
    max: float | None
    mean: float | None
    sd: float | None
    """The sample standard deviation, which divides by n - 1."""
    split: Split | None = unlisted()


@dataclass(frozen=True, kw_only=True)
class TableSummary(Result):
    """A summary of a table, from `describe data`."""

    kind: ClassVar[str] = "table"
    data: str
    rows: int
    columns: tuple[ColumnSummary, ...]
    class_counts: Mapping[str, int]
    entropy: float
    """The entropy of the class, in bits."""
    working: SplitsWorking = unlisted()


@dataclass(frozen=True, kw_only=True)
class SamplePlan(Result):
    """The number of test rows that a margin needs, from `plan`."""

    kind: ClassVar[str] = "plan"
    rows: int
    margin: float
    error: float
    confidence: float
    working: Calculation = unlisted()


@dataclass(frozen=True)
class Neighbour:
    row: int
    """Its position in the training set, from 1."""
    distance: float


@dataclass(frozen=True)
class PredictedInstance:
    """The last three fields are those of kNN, on a training set small enough to work through by hand."""

    predicted: str
    probabilities: Mapping[str, float] | None
    distances: tuple[float, ...] | None = None
    neighbours: tuple[Neighbour, ...] | None = None
    votes: Mapping[str, int] | None = None


@dataclass(frozen=True, kw_only=True)
class Prediction(Result):
    """The classes predicted for new rows, from `predict`."""

    kind: ClassVar[str] = "prediction"
    model: str
    rows: int
    file: str | None
    class_counts: Mapping[str, int]
    threshold: float | None = None
    """The model's threshold, if the script fixes it or has it chosen."""
    instances: tuple[PredictedInstance, ...] | None = None
    """The first predictions, if they go to no file."""

    columns: tuple[Column, ...] = unlisted(())
    """Those instances as they were read, with any columns that the model does not use."""
    workings: tuple[BayesWorking | NeighboursWorking, ...] = unlisted(())


@dataclass(frozen=True, kw_only=True)
class Requirement(Result):
    """The outcome of a `require` statement."""

    kind: ClassVar[str] = "requirement"
    reference: str
    relation: str
    bound: float | None
    value: float | None
    met: bool
    bound_reference: str | None = unlisted()


@dataclass(frozen=True)
class Passage:
    """A `section`, `note`, `table` or `picture` of the script, as plain text."""

    kind: str
    text: str


@dataclass(frozen=True)
class DataUsed:
    """A table that a statement loaded."""

    name: str
    rows: int
    columns: int
    target: str | None
    positive: str | None
    origins: tuple[Provenance, ...]
    notices: tuple[WarningRecord, ...] = ()


@dataclass(frozen=True)
class ModelUsed:
    """A model, as the script declares it."""

    name: str
    statements: tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    """The output of one statement. Its results are ordered by table, holdout share and model."""

    line: int
    statement: str
    """The statement as it was typed."""
    passage: Passage | None = None
    data: tuple[DataUsed, ...] = ()
    models: tuple[ModelUsed, ...] = ()
    results: tuple[Result, ...] = ()
    notices: tuple[WarningRecord, ...] = ()
    """The warnings that concern the whole statement."""
    keyword: str = ""
    """The statement's first word, if it is one that `show` and `hide` can apply to."""
    asked: frozenset[str] = frozenset()
    """The items that `show` asked for, even if `hide` came later, since they may add keys to the JSON."""
    hidden: frozenset[str] = frozenset()
    requests: tuple[tuple[str, tuple[int, ...]], ...] = ()
    """For a `show` statement, each item that it names, with the positions of the entries that it is for."""
    content: Content = ()
    """The text, tables and pictures that a note, a question, a `table` or a `picture` shows."""


@dataclass(frozen=True)
class Outcome:
    """The output of a whole script."""

    script: str
    script_name: str
    language: str
    title: str | None
    author: str | None
    entries: tuple[Entry, ...]
    libraries: tuple[str, ...] = ()
    """The distributions that external models came from, whose versions the report gives."""

    @property
    def results(self) -> tuple[Result, ...]:
        return tuple(result for entry in self.entries for result in entry.results)
