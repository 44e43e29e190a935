"""Turns what the measures compute into the values, bounds, remarks and calculations of an estimate."""

from functools import cache, partial
from math import isfinite, isnan
from typing import Any, NamedTuple

from evaldsl.diagnostics import Message
from evaldsl.formula import Calculation, Input, calculate, evaluate_term
from evaldsl.results.records import UNBOUNDED, Bounds, ClassMeasures, Estimate
from evaldsl.stats.error_intervals import FINAL_MODEL, final_model_low
from evaldsl.stats.measures import BY_FAMILY, BoundSettings, Measure
from evaldsl.stats.prediction_stats import PredictionStats

_LOWERED = final_model_low(Input("loss", ""), Input("rows", ""))


class FinalModel(NamedTuple):
    """What turns the bounds for the tested models into bounds for the model trained on all the rows."""

    training_share: float
    rows: float
    """The number of rows that count as evidence."""
    companion: Estimate | None
    """An estimate whose bounds these must contain."""

    def extend(
        self, measure: Measure, stats: PredictionStats, low: float, high: float
    ) -> tuple[float, float]:
        """Move the optimistic bound towards the perfect value, as the error's lower bound moves towards 0."""
        perfect, unit = measure.perfect_value(stats), measure.largest_loss(stats)
        if not (isfinite(perfect) and unit):
            return low, high
        loss = (perfect - high if measure.higher_is_better else low - perfect) / unit
        loss = unit * evaluate_term(_LOWERED, loss=loss, rows=self.rows, training_share=self.training_share)
        return (
            (low, max(high, perfect - loss)) if measure.higher_is_better else (min(low, perfect + loss), high)
        )


@cache
def _available(has_costs: bool, has_scores: bool) -> dict[str, Measure]:
    return {
        measure.key: measure
        for measure in BY_FAMILY
        if measure.needs == "classes"
        or (has_costs and measure.needs == "costs")
        or (has_scores and measure.uses_scores)
    }


class MeasureResults:
    """The measures of one estimate, apart from the error and the accuracy. Each is computed on request.

    `score_stats` is the input of the measures that use scores. Without `settings`, no bounds are claimed.
    """

    def __init__(
        self,
        stats: PredictionStats,
        score_stats: PredictionStats | None,
        settings: BoundSettings | None,
        final_model: FinalModel | None,
    ) -> None:
        self._final_model = final_model
        self._stats, self._score_stats, self._settings = stats, score_stats, settings
        self.measures = _available(stats.costs is not None, score_stats is not None)
        self.positions = {
            label: position for position, label in enumerate(stats.classes[: stats.class_count])
        }
        self._values: dict[str, float] = {}

    def _input(self, measure: Measure) -> PredictionStats:
        stats = self._score_stats if self._score_stats and measure.uses_scores else self._stats
        measure.prepare(stats)
        return stats

    def value(self, key: str) -> float | None:
        if key not in self._values:
            self._values[key] = self.measures[key].value(self._input(self.measures[key]))
        return None if isnan(self._values[key]) else self._values[key]

    def bounds(self, key: str) -> Bounds:
        measure = self.measures[key]
        if self._settings is None or self.value(key) is None:
            return UNBOUNDED
        return self._bounds(measure, None, *measure.interval(self._input(measure), self._settings))

    def _bounds(self, measure: Measure, position: int | None, low: Any, high: Any) -> Bounds:
        """Complete the measure's own interval, or that of the class at `position`."""
        assert self._settings
        stats = self._input(measure)
        method = basis = measure.interval_method(stats, self._settings, position)
        if self._final_model:
            method, (low, high) = FINAL_MODEL, self._final_model.extend(measure, stats, low, high)
            if (companion := self._final_model.companion) and companion.per_class:
                measures = companion if position is None else companion.per_class[stats.classes[position]]
                other = measures.bounds[measure.key]
                if other.low is not None and other.high is not None:
                    low, high = min(low, other.low), max(high, other.high)
        return Bounds(max(float(low), measure.range[0]), min(float(high), measure.range[1]), method, basis)

    def remark(self, key: str) -> Message | None:
        measure = self.measures[key]
        if self.value(key) is None:
            return measure.undefined_reason(self._input(measure))
        return measure.remark(self._input(measure))

    def of_class(self, label: str) -> ClassMeasures:
        position = self.positions[label]
        values: dict[str, float] = {}
        bounds: dict[str, Bounds] = {}
        for key, measure in self.measures.items():
            if measure.per_class:
                stats, bounds[key] = self._input(measure), UNBOUNDED
                if isfinite(value := measure.class_values(stats)[position]):
                    values[key] = float(value)
                if key in values and self._settings:
                    low, high = stats.cached(
                        (key, self._settings), partial(measure.class_intervals, stats, self._settings)
                    )
                    bounds[key] = self._bounds(measure, position, low[position], high[position])
        return ClassMeasures(int(self._stats.counts.actual[position]), values, bounds)

    def calculation(self) -> Calculation:
        """Return one calculation of the standard measures that have a formula."""
        standard = (measure for measure in self.measures.values() if measure.is_standard)
        formulas = [each for measure in standard if (each := measure.formula(self._stats))]
        inputs = dict(self._stats.formula_inputs)
        if self._stats.appended:  # The measures of the negative class then have cells of their own.
            formulas = [
                each for each in formulas if each.inputs.get("tn", inputs.get("tn")) == inputs.get("tn")
            ]
        for formula in formulas:
            inputs.update(formula.inputs)
        return calculate(*(formula.step for formula in formulas), inputs=inputs)
