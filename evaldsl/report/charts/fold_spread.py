"""A chart of the primary measure in each fold, around its mean."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.diagnostics import Message
from evaldsl.report.charts.common import best_estimates, make_picture, measure_axis
from evaldsl.report.charts.forest_plot import row_axes
from evaldsl.report.charts.style import LINE_STYLES, REFERENCE_LINE, TEXT_COLOUR, AxisSpec, row_styles
from evaldsl.report.document import Picture
from evaldsl.report.grouping import headline_of
from evaldsl.report.labels import estimated_name, measure_style, measure_value, model_label
from evaldsl.results.measure_inputs import fold_values
from evaldsl.results.records import Estimate
from evaldsl.stats.measures import MEASURES

if TYPE_CHECKING:
    from evaldsl.report.charts.canvas import Canvas

MAX_NUMBERED_FOLDS = 20
MAX_MODELS = 20
MAX_DOTS_PER_MODEL = 200
MAX_DOTS = 2000


def fold_charts(estimates: Sequence[Estimate]) -> list[Picture]:
    """Return the chart, unless all folds have the same value or no fold has more than two rows."""
    key = headline_of(estimates)
    folded = [
        each for each in estimates if len(each.fold_rates or ()) > 1 and max(each.fold_sizes or (3,)) > 2
    ]
    best, omitted_note = best_estimates(folded, MAX_MODELS)
    by_model = [(each, values) for each in best if np.isfinite(values := fold_values(each, key)).any()]
    rates = [values[np.isfinite(values)] for _, values in by_model]
    if not rates or len(everything := np.unique(np.concatenate(rates))) < 2:
        return []
    (first, by_fold), measure = by_model[0], estimated_name(key, best)
    part = "repetition" if first.design.folds == 1 else "fold"
    count, limit = len(by_fold), min(MAX_DOTS_PER_MODEL, MAX_DOTS // len(rates))
    low, high = measure_value(key, everything[0]), measure_value(key, everything[-1])
    description = Message(
        f"pictures.folds.{part}.description", measure=measure, count=count, low=low, high=high
    )
    ends = _axis_values(
        np.concatenate(rates), max(first.fold_sizes or (0,)) if MEASURES[key].needs == "errors" else 0
    )
    gaps = Message("primary_measure.undefined_folds") if any(len(own) < count for own in rates) else None
    if len(rates) == 1 and count <= MAX_NUMBERED_FOLDS:
        paint = partial(_paint_numbered, key, measure, by_fold, ends, Message(f"pictures.folds.{part}.axis"))
        caption = [Message(f"pictures.folds.{part}.numbered", measure=measure), gaps]
    else:
        thinned = Message("pictures.folds.thinned", count=limit, folds=count) if count > limit else None
        paint = partial(
            _paint_strips, key, measure, [model_label(each) for each, _ in by_model], rates, ends, limit
        )
        caption = [Message(f"pictures.folds.{part}.strips", measure=measure), gaps, thinned, omitted_note]
    return [make_picture(paint, caption, description, adapts=True)]


def even_sample(rates: Floats, limit: int) -> Floats:
    """Return at most `limit` evenly spaced values in sorted order, including both extremes."""
    places: Ints = np.linspace(0, len(rates) - 1, min(limit, len(rates))).round().astype(int)
    return np.sort(rates)[places]


def _axis_values(values: Floats, fold_size: int) -> list[float]:
    """Return the values that the axis must cover.

    With a `fold_size` they include one error on either side of the mean, so that folds of unequal size
    do not seem far apart.
    """
    margins = np.clip(values.mean() + np.array([-1, 1]) / fold_size, 0, 1).tolist() if fold_size else []
    return [float(values.min()), float(values.max()), *margins]


def _paint_numbered(
    key: str, measure: Message, rates: Floats, ends: list[float], title: Message, canvas: "Canvas"
) -> None:
    numbers, mean = np.arange(1, len(rates) + 1), float(np.nanmean(rates))
    label = canvas.fit_text(Message("pictures.folds.mean", mean=canvas.number(mean, measure_style(key))))
    across = AxisSpec(
        title, 0.5, len(rates) + 0.5, {number: str(number) for number in numbers.tolist()}, False
    )
    axes = canvas.add_axes(
        across, measure_axis(canvas, key, measure, ends, steps=4), 80, canvas.text_width(label) + 7
    )
    canvas.plot(axes, (across.low, across.high), (mean, mean), REFERENCE_LINE)
    numbers, rates = numbers[np.isfinite(rates)], rates[np.isfinite(rates)]
    canvas.segments(axes, (numbers, numbers), (mean, rates), LINE_STYLES[0].colour, lw=1)
    canvas.plot(axes, numbers, rates, LINE_STYLES[0], ls="")
    canvas.text(canvas.width - 1, canvas.to_points(axes, 0, mean)[1], label, "right")


def _paint_strips(
    key: str,
    measure: Message,
    names: Sequence[str],
    rates: Sequence[Floats],
    ends: list[float],
    limit: int,
    canvas: "Canvas",
) -> None:
    scale = measure_axis(canvas, key, measure, ends, steps=7)
    means = [float(own.mean()) for own in rates]
    labels = [canvas.fit_label(name) for name in names]
    few = len(rates[0]) <= MAX_NUMBERED_FOLDS
    dot, row_height = 4.2 if few else 3.0, 22 if len(rates) > len(LINE_STYLES) else 28 if few else 38
    axes = row_axes(
        canvas, scale, labels, [canvas.number(mean, measure_style(key)) for mean in means], row_height
    )
    dot_width = dot * (scale.high - scale.low) / axes.bbox.width
    for row, (own, style) in enumerate(zip(rates, row_styles(len(rates)), strict=True)):
        dots = even_sample(own, limit)
        canvas.dots(
            axes, dots, row + _swarm_offsets(dots // dot_width, (dot + 0.4) / row_height), style.colour, dot
        )
    rows = np.arange(len(rates))
    canvas.segments(axes, (means, means), (rows - 0.42, rows + 0.42), TEXT_COLOUR, lw=1.2)


def _swarm_offsets(columns: Floats, step: float) -> Floats:
    """Return offsets that spread each column's dots around their row, closer together if need be."""
    _, firsts, own, counts = np.unique(columns, return_index=True, return_inverse=True, return_counts=True)
    places = np.arange(len(columns)) - firsts[own] - (counts[own] - 1) / 2
    return np.asarray(places * min(step, 0.72 / max(counts.max() - 1, 1)))
