"""The cells and headings of measures and their confidence intervals, which several tables share."""

from collections.abc import Sequence
from typing import TypeAlias

from evaldsl.diagnostics import Message
from evaldsl.report.document import Capitalised, Cell, Number, Range
from evaldsl.report.labels import averaged_name, column_heading, measure_style
from evaldsl.results.records import ClassMeasures, Estimate, Interval, Slice

Measured: TypeAlias = Estimate | ClassMeasures | Slice


def confidence_of(estimates: Sequence[Estimate]) -> float | None:
    return next((each.interval.confidence for each in estimates if each.interval), None)


def with_confidence(caption: Message, estimates: Sequence[Estimate]) -> Message:
    level = confidence_of(estimates)
    return Message("report.caption.bounded", caption=caption, confidence=level) if level else caption


def interval_heading(confidence: float | None) -> Message:
    return (
        Message("report.column.interval_at", confidence=confidence)
        if confidence
        else column_heading("interval")
    )


def interval_cell(interval: Interval | None, style: str = "percent") -> Cell:
    return interval_range(interval, style) or Number(None)


def interval_range(interval: Interval | None, style: str = "percent") -> Range | None:
    return Range(interval.low, interval.high, style) if interval else None


def bounds_range(measured: Measured, key: str) -> Range | None:
    bounds = measured.bounds.get(key)
    return Range(bounds.low, bounds.high, measure_style(key)) if bounds and bounds.low is not None else None


def value_cell(measured: Measured, key: str, is_bounded: bool = False) -> Number:
    bounds = bounds_range(measured, key) if is_bounded else None
    return Number(measured.measures.get(key), measure_style(key), bounds)


def value_heading(key: str, has_positive: bool) -> Message:
    return column_heading("error") if key == "error" else Capitalised(averaged_name(key, has_positive))
