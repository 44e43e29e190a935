"""A forest plot of the differences between pairs of models, with their confidence intervals."""

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from evaldsl.diagnostics import Message
from evaldsl.report.charts.common import make_picture, smallest_in_order
from evaldsl.report.charts.forest_plot import MAX_ROWS, draw_intervals, row_axes
from evaldsl.report.charts.style import LINE_STYLES, REFERENCE_LINE, LineStyle
from evaldsl.report.document import Picture
from evaldsl.report.grouping import comparisons_by_case
from evaldsl.report.labels import compared_name
from evaldsl.results.records import Comparison

if TYPE_CHECKING:
    from evaldsl.report.charts.canvas import Canvas

IN_PERCENTAGE_POINTS = ("error", "accuracy")
DECIDED, UNDECIDED = LineStyle(LINE_STYLES[0].colour, "D"), LineStyle(LINE_STYLES[-1].colour, "o")


class Difference(NamedTuple):
    """What the chart shows of a comparison."""

    a: str
    b: str
    case: str
    interval: tuple[float, float, float]
    p_adjusted: float | None
    is_decided: bool


def difference_charts(comparisons: Sequence[Comparison]) -> list[Picture]:
    """Return the chart if at least two differences have a finite confidence interval."""
    cases = comparisons_by_case(comparisons)
    rows = [
        (each, case, (each.interval.low, each.difference, each.interval.high))
        for case, some in cases.items()
        for each in some
        if each.interval
        and not each.probabilities
        and each.difference is not None
        and math.isfinite(each.interval.high - each.interval.low)
    ]
    if len(rows) < 2:
        return []
    shown = smallest_in_order(rows, MAX_ROWS, lambda row: 1 if row[0].p is None else row[0].p)
    first = shown[0][0]
    measure = compared_name(first)
    hidden_branches = len(comparisons) - len(rows)
    caption = [
        Message("pictures.differences.caption", measure=measure, confidence=first.confidence),
        Message("pictures.differences.holm") if len(comparisons) > len(cases) else None,
        Message("pictures.differences.cut", count=len(shown), pairs=len(rows))
        if len(shown) < len(rows)
        else None,
        Message("pictures.differences.left_out", count=hidden_branches) if hidden_branches else None,
    ]
    differences = tuple(
        Difference(each.a, each.b, case, interval, each.p_adjusted, each.better is not None)
        for each, case, interval in shown
    )
    decided = sum(each.is_decided for each in differences)
    description = Message("pictures.differences.description", count=len(shown), decided=decided)
    content = differences, measure, first.measure in IN_PERCENTAGE_POINTS
    return [make_picture(partial(_paint, *content), caption, description, adapts=True, content=content)]


def _paint(rows: Sequence[Difference], measure: Message, in_points: bool, canvas: "Canvas") -> None:
    intervals = [_scaled(row.interval, 100 if in_points else 1) for row in rows]
    title = Message("pictures.differences." + ("axis_points" if in_points else "axis"), measure=measure)
    scale = canvas.axis_spec(
        title, [0, *(end for interval in intervals for end in interval)], "plain", steps=6
    )
    labels = [_label(row, canvas) for row in rows]
    p_values = [Message("pictures.differences.p", p=row.p_adjusted) for row in rows]
    axes = row_axes(canvas, scale, labels, p_values)
    canvas.plot(axes, (0, 0), axes.get_ylim(), REFERENCE_LINE)
    styles = [DECIDED if row.is_decided else UNDECIDED for row in rows]
    draw_intervals(canvas, axes, intervals, styles)
    keys = {"decided": DECIDED, "undecided": UNDECIDED}
    canvas.legend(
        [
            (canvas.fit_text(Message(f"pictures.differences.{key}")), style)
            for key, style in keys.items()
            if style in styles
        ]
    )


def _scaled(interval: tuple[float, float, float], unit: float) -> tuple[float, float, float]:
    low, middle, high = interval
    return low * unit, middle * unit, high * unit


def _label(row: Difference, canvas: "Canvas") -> str:
    max_width = canvas.width / (7.5 if row.case else 5)
    pair = f"{canvas.fit_text(row.a, max_width)} − {canvas.fit_text(row.b, max_width)}"
    return f"{canvas.fit_text(row.case, max_width)}: {pair}" if row.case else pair
