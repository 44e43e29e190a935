"""A forest plot of the primary measure in each subgroup of a column."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evaldsl.diagnostics import Message, Text
from evaldsl.report.charts.common import make_picture, measure_axis, smallest_in_order
from evaldsl.report.charts.forest_plot import MAX_ROWS, row_axes
from evaldsl.report.charts.selection import with_styles
from evaldsl.report.charts.style import REFERENCE_LINE, LineStyle
from evaldsl.report.document import Picture
from evaldsl.report.grouping import estimates_by_case, headline_of
from evaldsl.report.labels import estimated_name, measure_style, model_label
from evaldsl.report.text_formatting import shorten
from evaldsl.results.estimates.slices import compared_key
from evaldsl.results.records import Estimate, Slice
from evaldsl.stats.measures import MEASURES

if TYPE_CHECKING:
    from evaldsl.report.charts.canvas import Canvas

MAX_INTERVALS = 60


def slices_of(estimate: Estimate, column: str) -> dict[str, Slice]:
    return dict((estimate.slices or {})[column])


def slice_label(label: str, subgroup: Slice) -> Text:
    if subgroup.from_ is None:
        return subgroup.title or shorten(label)
    return Message("slices.quartile", label=label, low=subgroup.from_, high=subgroup.to)


def worst_slices(estimates: Sequence[Estimate], column: str, limit: int) -> tuple[list[str], Message | None]:
    """Return the labels of the `limit` worst subgroups, and a note if any are left out."""
    measure = MEASURES[compared_key(headline_of(estimates))]
    by_model = [slices_of(each, column) for each in estimates]

    def gain(label: str) -> float:
        values = [each[label].measures.get(measure.key) for each in by_model]
        return -max((measure.loss(value) for value in values if value is not None), default=-np.inf)

    labels = smallest_in_order(list(by_model[0]), max(limit, 1), gain)
    note = Message("slices.worst_only", count=len(labels), total=len(by_model[0]))
    return labels, note if len(labels) < len(by_model[0]) else None


def subgroup_charts(estimates: Sequence[Estimate], column: str | None = None) -> list[Picture]:
    """Return the chart of the column, or one for each column that the estimates are divided by."""
    return [
        picture
        for some in estimates_by_case(estimates).values()
        for name in some[0].slices or ()
        if column in (None, name)
        for picture in _chart(some, name)
    ]


def _chart(estimates: Sequence[Estimate], column: str) -> list[Picture]:
    key = compared_key(headline_of(estimates))
    defined = [
        each for each in estimates if any(key in one.measures for one in slices_of(each, column).values())
    ]
    if not defined or len(slices_of(defined[0], column)) < 2:
        return []
    series, models_note = with_styles(defined, estimates)
    shown = [estimate for estimate, _ in series]
    labels, slices_note = worst_slices(shown, column, min(MAX_ROWS, MAX_INTERVALS // len(shown)))
    subject = Message("slices.chart", measure=estimated_name(key, shown), column=shorten(column))
    levels = [each.interval.confidence for each in shown if each.interval]
    caption = [
        subject,
        Message("slices.bars", confidence=levels[0]) if levels else None,
        Message("slices.overall", count=len(shown)),
        slices_note,
        models_note,
    ]
    paint = partial(_paint, key, column, labels, series)
    return [make_picture(paint, caption, subject, adapts=True)]


def _paint(
    key: str,
    column: str,
    labels: Sequence[str],
    series: Sequence[tuple[Estimate, LineStyle]],
    canvas: "Canvas",
) -> None:
    slices = [slices_of(estimate, column) for estimate, _ in series]
    ends = np.array([[each[label].with_bounds(key) for label in labels] for each in slices])
    overall = [estimate.with_bounds(key)[1] for estimate, _ in series]
    measure = estimated_name(key, (estimate for estimate, _ in series))
    scale = measure_axis(canvas, key, measure, [*ends.ravel().tolist(), *overall], steps=7)
    ends = ends.clip(scale.low, scale.high)  # An infinite bound runs to the edge.
    names = [canvas.fit_text(slice_label(each, slices[0][each])) for each in labels]
    if canvas.text_width(*names) > canvas.width / 3:  # A quartile drops its limits, which must not be cut.
        names = [canvas.fit_label(slices[0][each].title or each) for each in labels]
    is_single = len(series) == 1
    values = [canvas.number(slices[0][each].with_bounds(key)[1], measure_style(key)) for each in labels]
    axes = row_axes(
        canvas, scale, names, values if is_single else [], None if is_single else 8 * len(series) + 8
    )
    for position, (_, style) in enumerate(series):
        places = np.arange(len(labels)) + (position - (len(series) - 1) / 2) / (len(series) + 1)
        low, value, high = ends[position].T
        canvas.plot(axes, [overall[position]] * 2, [-1, len(labels)], REFERENCE_LINE, color=style.colour)
        canvas.segments(axes, (low, high), (places, places), style.colour)
        canvas.plot(axes, value, places, style, ls="")
    if not is_single:
        canvas.legend(
            [(canvas.fit_label(model_label(each)), style._replace(dashes=())) for each, style in series]
        )
