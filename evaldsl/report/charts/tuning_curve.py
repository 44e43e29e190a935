"""The validation curve: test and training performance against the option that a list varies."""

from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from evaldsl.diagnostics import Message, Text
from evaldsl.report.charts.common import make_picture, measure_axis
from evaldsl.report.charts.style import LINE_STYLES, AxisSpec
from evaldsl.report.document import Cell, Number, Picture
from evaldsl.report.grouping import group_pairs, headline_of
from evaldsl.report.labels import estimated_name
from evaldsl.report.text_formatting import format_text, shorten
from evaldsl.results.records import Estimate, TuningPoint

if TYPE_CHECKING:
    from evaldsl.report.charts.canvas import Canvas

MAX_BANDS = 2
TRAINING_DASHES = (3, 2)


def points_by_family(estimates: Sequence[Estimate]) -> dict[str, list[TuningPoint]]:
    key = headline_of(estimates)
    return group_pairs(
        (point.family, point) for each in estimates if each.headline == key for point in each.tuning
    )


def option_cell(value: object) -> Cell:
    """Return an option's value as a script writes it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return "none"
    return Number(value, "plain") if isinstance(value, int | float) else shorten(str(value), 24)


def tuning_charts(estimates: Sequence[Estimate]) -> list[Picture]:
    key = headline_of(estimates)
    measure = estimated_name(key, estimates)
    return [_picture(key, measure, family, points) for family, points in points_by_family(estimates).items()]


def _picture(key: str, measure: Message, family: str, points: Sequence[TuningPoint]) -> Picture:
    """Put the option with most values on the axis. Each setting of the others has a pair of lines."""
    option = max(points[0].options, key=lambda name: len({repr(each.options[name]) for each in points}))
    lines = list(group_pairs((repr({**each.options, option: None}), each) for each in points).values())
    shown = lines[: len(LINE_STYLES)]
    values = {"model": shorten(family), "option": option, "measure": measure}
    caption = [
        Message("score_charts.tuning.caption", **values),
        Message("score_charts.tuning.band") if len(lines) <= MAX_BANDS else None,
        Message("score_charts.tuning.cut", count=len(shown), total=len(lines)) if shown != lines else None,
    ]
    description = Message("score_charts.tuning.description", **values)
    return make_picture(partial(_paint, key, measure, option, shown), caption, description, adapts=True)


def _paint(
    key: str, measure: Message, option: str, lines: Sequence[Sequence[TuningPoint]], canvas: "Canvas"
) -> None:
    def written(value: object) -> str:
        return canvas.fit_label(format_text(option_cell(value), canvas.language), 5)

    values: list[Any] = list(
        {repr(p.options[option]): p.options[option] for line in lines for p in line}.values()
    )
    if all(isinstance(value, int | float) for value in values):
        values.sort()
    places, labels = {repr(value): place for place, value in enumerate(values)}, list(map(written, values))
    step = ceil(len(labels) * (canvas.text_width(*labels) + 8) / (canvas.width - 60))
    across = AxisSpec(option, -0.3, len(values) - 0.7, dict(list(enumerate(labels))[::step]))
    curves = [
        np.array(sorted((places[repr(each.options[option])], *each.test, each.training) for each in line))
        for line in lines
    ]
    first = 1 if len(lines) <= MAX_BANDS else 2
    drawn = np.concatenate(curves)[:, [first, 2, 4 - first, 4]]
    axes = canvas.add_axes(across, measure_axis(canvas, key, measure, drawn.flat), 170)
    legend = []
    for line, curve, style in zip(lines, curves, LINE_STYLES, strict=False):
        x, low, test, high, training = curve.T
        if len(lines) <= MAX_BANDS:
            axes.fill_between(x, low, high, color=style.colour, alpha=0.15, lw=0)
        setting = ", ".join(
            f"{name}={written(value)}" for name, value in line[0].options.items() if name != option
        )
        for part, y, dashes in (("test", test, ()), ("training", training, TRAINING_DASHES)):
            label: Text = Message(f"score_charts.tuning.{part}")
            if setting:
                label = Message("score_charts.tuning.entry", part=label, setting=setting)
            canvas.plot(axes, x, y, style._replace(dashes=dashes), ms=4.5, markevery=step)
            legend.append((canvas.fit_text(label, canvas.width - 40), style._replace(dashes=dashes)))
    canvas.legend(legend)
