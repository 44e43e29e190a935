"""The value that a question asks for, and the steps that lead to it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias, get_args, get_origin

import numpy as np

from evaldsl.formula import Calculation, Input, Lookup, Operation, Step, calculate
from evaldsl.results.comparisons.swapping import SWAPPED, swapped
from evaldsl.results.estimates.builder import from_confusion
from evaldsl.results.estimates.error_rate import IntervalOptions
from evaldsl.results.prediction_calculations import calculation_of
from evaldsl.results.records import (
    Bounds,
    ClassMeasures,
    ColumnSummary,
    Comparison,
    Estimate,
    Interval,
    Prediction,
    Result,
    TableSummary,
)
from evaldsl.results.references import Keys, look_up
from evaldsl.stats.error_intervals import FOLD_MEAN, accuracy_step
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.prediction_stats import MatrixStats

AnswerForm: TypeAlias = Literal[
    "number",
    "count",
    "numbers",
    "counts",
    "interval",
    "bound",
    "matrix",
    "yes_no",
    "winner",
    "word",
    "letter",
    "letters",
]
CHOICES = ("yes_no", "winner", "word")
ENDS = ("low", "high")
OF_MATRIX = {"confusion", "per_class"} | {
    key for key, measure in MEASURES.items() if measure.needs in ("classes", "costs")
}
OF_POSITIVE_CLASS = {key for key, measure in MEASURES.items() if measure.is_of_positive_cells}
_NOT_RATES = {"distance", "distances", "fold_variance", "statistic", "ranks", "critical_difference"} | {
    key for key, measure in MEASURES.items() if measure.is_unbounded
}
_STEP_OF_KEY: dict[str | int, str] = {
    "probabilities": "posterior",
    "distances": "distance",
    "votes": "votes",
    "errors": "attribute_errors",
    "error": "attribute_error",
}
"""The step that gives each key of a predicted instance, or of an attribute of 1R."""


class AskedValue:
    """A value in a result, found by `keys`. A numeric value has a step for each of its parts.

    The parts of an interval are its low end, high end, centre and margin. A list or a matrix is one step.
    """

    def __init__(self, result: Result, keys: Keys, kind: Any, within: float | None = None) -> None:
        if keys[0] == SWAPPED:
            result, keys = swapped(result), keys[1:]
        self.result, self.keys, self.kind, self.within = result, keys, kind, within
        self.value = look_up(result, keys)
        self.holder = look_up(result, keys[:-1])
        self.name = next(key for key in reversed(keys) if isinstance(key, str))
        if keys[0] in ("instances", "attributes") and len(keys) > 2:
            self.name = _STEP_OF_KEY.get(keys[2], self.name)
        self.interval = next((e for e in (self.value, self.holder) if isinstance(e, Interval)), None)
        self.side = self.interval.side if self.interval else "both"
        self.form = self._form()

    @property
    def is_defined(self) -> bool:
        if isinstance(self.value, Bounds):
            return None not in (self.value.low, self.value.high)
        return self.value is not None or self.name == "better"

    @property
    def is_whole(self) -> bool:
        return self.form in ("count", "counts", "matrix")

    @property
    def is_rounded(self) -> bool:
        """Whether an answer is judged by its digits, and not exactly or by a stated tolerance."""
        return not self.is_whole and self.within is None

    @property
    def is_rate(self) -> bool:
        """Whether the value cannot exceed 1, so that a larger answer must be a percentage."""
        if isinstance(self.result, TableSummary):
            return self.name == "gain_ratio"
        return not self.is_whole and not _NOT_RATES & {*self.keys, getattr(self.result, "measure", "")}

    @property
    def is_binomial(self) -> bool:
        """Whether it is an exact interval on the rows tested, with no allowance for groups."""
        result, interval = self.result, self.interval
        if not isinstance(result, Estimate) or not interval or interval.method not in ("exact", "adjusted"):
            return False
        return not result.groups

    @property
    def limits(self) -> tuple[float, float]:
        """The range to which the ends of an interval may be clipped."""
        if not self.interval or not self.is_rate:
            return -np.inf, np.inf
        return (0.0 if isinstance(self.result, Estimate) else -1.0), 1.0

    @property
    def names(self) -> Sequence[str]:
        """The classes of a matrix, or the models of a verdict."""
        if isinstance(self.holder, Comparison):
            return (self.holder.a, self.holder.b) if self.form == "winner" else ()
        return self.holder.classes if self.form == "matrix" else ()

    @cached_property
    def working(self) -> Calculation:
        """A calculation whose goals are the parts. Where no formula gives them, they are its inputs."""
        return self.solution or self._stated()

    @cached_property
    def solution(self) -> Calculation | None:
        """The steps by which a student calculates the value, or None if it cannot be done by hand."""
        for working in self._workings() if self.is_defined else ():
            if goals := self._goals(working):
                return calculate(*goals, inputs=working.inputs)
        return None

    def on_matrix(self, counts: Any, other_positive: bool = False) -> "AskedValue":
        """Return the same asked value, calculated from another confusion matrix."""
        estimate = self.result
        assert isinstance(estimate, Estimate) and estimate.classes
        positive = None if estimate.positive is None else estimate.classes.index(estimate.positive)
        positive = 1 - positive if other_positive and positive is not None else positive
        restated = from_confusion(counts, estimate.classes, positive, estimate.costs, IntervalOptions())
        return AskedValue(restated, self.keys, self.kind, self.within)

    def _form(self) -> AnswerForm:
        if self.kind in (Interval, Bounds):
            return "interval" if self.side == "both" else "bound"
        if get_origin(self.kind) is tuple:
            item = get_args(self.kind)[0]
            return "counts" if item is int else "numbers" if item is float else "matrix"
        if self.kind is str:
            return "winner" if self.name == "better" else "word"
        return "yes_no" if self.kind is bool else "count" if self.kind is int else "number"

    def _part_names(self) -> tuple[str, ...]:
        if self.form in ("interval", "bound"):
            return {"both": (*ENDS, "middle", "margin"), "lower": ("low",), "upper": ("high",)}[self.side]
        return (self.name,)

    def _workings(self) -> Iterable[Calculation]:
        holder = self.interval or self.holder
        if isinstance(holder, ClassMeasures) and self.name in MEASURES:
            assert isinstance(self.result, Estimate) and self.result.classes
            position = self.result.classes.index(str(self.keys[1]))
            stats = MatrixStats(self.result.classes, None, np.array(self.result.confusion), None)
            formula = MEASURES[self.name].formula(stats, position)
            return [calculate(formula.step, inputs=formula.inputs)] if formula else []
        if isinstance(holder, TableSummary):
            return [holder.working.entropy]
        if isinstance(holder, ColumnSummary):
            return [holder.split.working] if holder.split and holder.split.working else []
        if isinstance(self.result, Prediction):
            return list(filter(None, [calculation_of(self.result, self.keys)]))
        if not isinstance(holder, Estimate):
            return [working] if isinstance(working := getattr(holder, "working", None), Calculation) else []
        if self.name in ("error", "accuracy") and "error" not in holder.workings:
            return [calculate(accuracy_step(FOLD_MEAN), inputs=holder.workings["folds"].inputs)]
        measure = MEASURES.get(self.name)
        if measure and not measure.is_standard and holder.classes:
            positive = None if holder.positive is None else holder.classes.index(holder.positive)
            formula = measure.formula(MatrixStats(holder.classes, positive, np.array(holder.confusion), None))
            return [calculate(formula.step, inputs=formula.inputs)] if formula else []
        return holder.workings.values()

    def _goals(self, working: Calculation) -> list[Step]:
        steps = {step.name: step for step in working.steps}
        if self.form in CHOICES:
            return [steps["p"]] if self.name == "better" and "p" in steps else []
        if self.interval and any(isinstance(steps[end].term, Lookup) for end in ENDS if end in steps):
            return []  # Such an end needs a computer, so the slips of a calculation by hand do not apply.
        if "low" in steps and isinstance(term := steps["low"].term, Operation):
            steps["middle"] = Step("middle", "", term.operands[0])
        names = self._part_names()
        if self.name not in steps and self.name in ("error", "p_adjusted"):
            names = ("fold_mean" if self.name == "error" else "p",)
        if not all(name in steps for name in names):
            return []
        is_same = self.interval or np.allclose(working.values[names[0]], self.value, 1e-9, 1e-12)
        return [steps[name] for name in names] if is_same else []

    def _stated(self) -> Calculation:
        values = {self.name: np.ravel(self.value).astype(float) if np.ndim(self.value) else self.value}
        if self.form in ("interval", "bound"):
            low, high = self.value.low, self.value.high
            values = {"low": low, "high": high, "middle": (low + high) / 2, "margin": (high - low) / 2}
        goals = (Step(name, "", Input(f"stated_{name}", "")) for name in self._part_names())
        return calculate(*goals, inputs={f"stated_{name}": value for name, value in values.items()})
