"""A forest plot of the models' primary measure and its confidence intervals."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from evaldsl.diagnostics import Message
from evaldsl.report.charts.common import best_estimates, make_picture, measure_axis
from evaldsl.report.charts.forest_plot import MAX_ROWS, draw_intervals, row_axes
from evaldsl.report.charts.style import row_styles
from evaldsl.report.document import Picture
from evaldsl.report.grouping import headline_of
from evaldsl.report.labels import estimated_name, measure_style, measure_value, model_label
from evaldsl.results.records import Estimate
from evaldsl.stats.measures import MEASURES

if TYPE_CHECKING:
    from evaldsl.report.charts.canvas import Canvas


def interval_charts(estimates: Sequence[Estimate]) -> list[Picture]:
    key = headline_of(estimates)
    shown, omitted_note = best_estimates([each for each in estimates if key in each.measures], MAX_ROWS)
    intervals = [estimate.interval for estimate in shown if estimate.interval]
    if len(shown) < 2 or not intervals:
        return []
    is_one_sided = intervals[0].side != "both" and MEASURES[key].needs == "errors"
    kind, measure = "one_sided" if is_one_sided else "caption", estimated_name(key, shown)
    caption = [
        Message(f"pictures.intervals.{kind}", measure=measure, confidence=intervals[0].confidence),
        Message("pictures.intervals.lone") if len(intervals) < len(shown) else None,
        omitted_note,
    ]
    values = [estimate.measures[key] for estimate in shown]
    low, high = measure_value(key, min(values)), measure_value(key, max(values))
    description = Message(
        "pictures.intervals.description", measure=measure, count=len(shown), low=low, high=high
    )
    names, rows = tuple(map(model_label, shown)), tuple(estimate.with_bounds(key) for estimate in shown)
    content = key, measure, names, rows
    return [make_picture(partial(_paint, *content), caption, description, adapts=True, content=content)]


def _paint(
    key: str,
    measure: Message,
    names: Sequence[str],
    rows: Sequence[tuple[float, float, float]],
    canvas: "Canvas",
) -> None:
    scale = measure_axis(canvas, key, measure, [end for row in rows for end in row], steps=7)
    labels = [canvas.fit_label(name) for name in names]
    values = [canvas.number(value, measure_style(key)) for _, value, _ in rows]
    draw_intervals(canvas, row_axes(canvas, scale, labels, values), rows, row_styles(len(rows)))
