"""A chart of the primary measure and its spread against the share of rows held out."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evaldsl.diagnostics import Message
from evaldsl.report.charts.common import make_picture, measure_axis, smallest_in_order
from evaldsl.report.charts.fold_spread import even_sample
from evaldsl.report.charts.style import LINE_STYLES, AxisSpec
from evaldsl.report.document import Picture
from evaldsl.report.grouping import group_pairs, headline_of
from evaldsl.report.labels import estimated_name, model_label
from evaldsl.results.measure_inputs import fold_values
from evaldsl.results.records import Estimate
from evaldsl.stats.measures import MEASURES

if TYPE_CHECKING:
    from evaldsl.report.charts.canvas import Canvas

MAX_DOTS = 30
MAX_LABELS = 10


def holdout_share_charts(estimates: Sequence[Estimate]) -> list[Picture]:
    key = headline_of(estimates)
    measure = estimated_name(key, estimates)
    by_share = sorted(estimates, key=lambda estimate: estimate.design.share or 0)
    by_model = group_pairs((estimate.model, estimate) for estimate in by_share)
    series = smallest_in_order(
        list(by_model.values()),
        len(LINE_STYLES),
        lambda own: sum(
            MEASURES[key].loss(each.measures[key]) if key in each.measures else np.inf for each in own
        ),
    )
    shares = [estimate.design.share or 0 for estimate in series[0]]
    repeats = estimates[0].design.repeats
    caption = [
        Message("pictures.shares.caption", measure=measure),
        Message("pictures.shares.dots") if repeats > 1 else None,
        Message("pictures.folds.thinned", count=MAX_DOTS, folds=repeats) if repeats > MAX_DOTS else None,
        Message("pictures.best_only", count=len(series), models=len(by_model), measure=measure)
        if len(by_model) > len(series)
        else None,
    ]
    description = Message("pictures.shares.description", measure=measure, low=shares[0], high=shares[-1])
    return [make_picture(partial(_paint, key, measure, shares, series), caption, description, adapts=True)]


def _paint(
    key: str,
    measure: Message,
    shares: Sequence[float],
    series: Sequence[Sequence[Estimate]],
    canvas: "Canvas",
) -> None:
    labelled = list(enumerate(shares))[:: 1 + (len(shares) - 1) // MAX_LABELS]
    ticks = {float(place): canvas.number(share, "level") for place, share in labelled}
    across = AxisSpec(Message("pictures.shares.axis"), -0.5, len(shares) - 0.5, ticks, has_grid=False)
    ends = [
        end for own in series for each in own for end in (*each.with_bounds(key), *fold_values(each, key))
    ]
    axes = canvas.add_axes(across, measure_axis(canvas, key, measure, ends), 150)
    gap = min(0.17, 0.75 / len(series))
    beside = min(gap / 2.5, 6 * len(shares) / axes.bbox.width)
    legend = []
    for position, (own, style) in enumerate(zip(series, LINE_STYLES, strict=False)):
        places = np.arange(len(shares)) + gap * (position - (len(series) - 1) / 2)
        low, middle, high = np.transpose([estimate.with_bounds(key) for estimate in own])
        for place, estimate in zip(places, own, strict=True):
            if np.isfinite(values := fold_values(estimate, key)).sum() > 1:
                dots = even_sample(values[np.isfinite(values)], MAX_DOTS)
                canvas.dots(axes, place + beside, dots, style.colour, 2.2)
        canvas.segments(axes, (places, places), (low, high), style.colour)
        canvas.plot(axes, places, middle, style, ls="")
        legend.append((canvas.fit_label(model_label(own[0])), style._replace(dashes=())))
    canvas.legend(legend)
