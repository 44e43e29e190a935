"""The learning curve: the primary measure against the number of training rows."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evaldsl.diagnostics import Message
from evaldsl.report.charts.common import make_picture, measure_axis
from evaldsl.report.charts.style import LineStyle
from evaldsl.report.document import Picture
from evaldsl.report.grouping import headline_of
from evaldsl.report.labels import estimated_name, model_label
from evaldsl.results.records import Estimate

if TYPE_CHECKING:
    from evaldsl.report.charts.canvas import Canvas

MAX_MARKERS = 15
MAX_BANDS = 3


def learning_curves(
    models: Sequence[tuple[Estimate, LineStyle]], omitted_note: Message | None
) -> list[Picture]:
    key = headline_of([estimate for estimate, _ in models])
    models = [(estimate, style) for estimate, style in models if estimate.headline == key]
    points = [point for estimate, _ in models for point in estimate.curve or ()]
    if not points:
        return []
    sizes, measure = [point.rows for point in points], estimated_name(key, (each for each, _ in models))
    description = Message("pictures.learning.description", measure=measure, low=min(sizes), high=max(sizes))
    band = Message("pictures.learning.band") if len(models) <= MAX_BANDS else None
    caption = [Message("pictures.learning.caption", measure=measure), band, omitted_note]
    return [make_picture(partial(_paint, key, measure, models), caption, description, adapts=True)]


def _paint(
    key: str, measure: Message, models: Sequence[tuple[Estimate, LineStyle]], canvas: "Canvas"
) -> None:
    curves = [
        np.array([(point.rows, *point.headline) for point in estimate.curve or ()]) for estimate, _ in models
    ]
    points = np.concatenate(curves)
    across = canvas.axis_spec(Message("pictures.learning.rows"), [0, points[:, 0].max()], "", steps=8)
    axes = canvas.add_axes(across, measure_axis(canvas, key, measure, points[:, 1:].flat), 150)
    for curve, (_, style) in zip(curves, models, strict=True):
        rows, low, middle, high = curve.T
        if len(models) <= MAX_BANDS:
            axes.fill_between(rows, low, high, color=style.colour, alpha=0.15, lw=0)
        canvas.plot(axes, rows, middle, style, markevery=1 + (len(rows) - 1) // MAX_MARKERS, ms=4.5)
    canvas.legend([(canvas.fit_label(model_label(estimate)), style) for estimate, style in models])
