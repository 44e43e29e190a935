"""Helpers that all charts share: choosing the models that fit, and building the `Picture` block."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from math import isfinite
from typing import TYPE_CHECKING, Any, TypeVar

from evaldsl.diagnostics import Message, Text
from evaldsl.report.charts.style import PHONE, WIDE, AxisSpec
from evaldsl.report.document import Capitalised, Picture
from evaldsl.report.grouping import headline_of
from evaldsl.report.labels import estimated_name, measure_style
from evaldsl.results.records import Estimate
from evaldsl.stats.measures import MEASURES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from evaldsl.report.charts.canvas import Canvas

Item = TypeVar("Item")

RECENT_DRAWINGS = 32


@dataclass(frozen=True)
class _Chart:
    content: Hashable
    paint: "Callable[[Canvas], None]" = field(compare=False)


def make_picture(
    paint: "Callable[[Canvas], None]",
    caption: Sequence[Text | None],
    description: Text,
    adapts: bool = False,
    content: Hashable = None,
) -> Picture:
    """Return a picture that calls `paint` when it is rendered. None in the caption is skipped.

    `content` is a value that determines all that `paint` draws. With it a recent drawing is used again, which
    spares a live report the charts that an edit did not change.
    """

    def draw(language: str, is_small: bool) -> str:
        drawing = _drawing if content is None else _recent_drawing
        return drawing(_Chart(content, paint), PHONE if is_small and adapts else WIDE, language)

    def figure(language: str) -> "Figure":
        from evaldsl.report.charts.canvas import draw_figure

        return draw_figure(paint, WIDE, language)

    return Picture(join_sentences(caption), description, draw, adapts=adapts, figure=figure)


def _drawing(chart: _Chart, width: float, language: str) -> str:
    from evaldsl.report.charts.canvas import draw_svg

    return draw_svg(chart.paint, width, language)


_recent_drawing = lru_cache(RECENT_DRAWINGS)(_drawing)


def measure_axis(
    canvas: "Canvas", key: str, name: Message, values: Iterable[float], steps: int = 5
) -> AxisSpec:
    """Return an axis in a measure that covers those of the values that are defined."""
    defined = [value for value in values if isfinite(value)] or [0.0]
    title = Capitalised(name)
    if measure_style(key) == "percent":
        return canvas.axis_spec(title, defined, steps=steps)
    if min(defined) == max(defined):
        least, most = MEASURES[key].range
        defined = [max(defined[0] - 0.05, least), min(defined[0] + 0.05, most)]
    return canvas.axis_spec(title, defined, "plain", steps)


def join_sentences(sentences: Sequence[Text | None]) -> Text:
    present = [sentence for sentence in sentences if sentence is not None]
    return reduce(lambda first, second: Message("pictures.joined", first=first, second=second), present)


def smallest_in_order(items: Sequence[Item], limit: int, key: Callable[[Item], Any]) -> list[Item]:
    """Return the `limit` items with the smallest keys, in their original order."""
    kept = sorted(range(len(items)), key=lambda position: key(items[position]))[:limit]
    return [items[position] for position in sorted(kept)]


def best_estimates(estimates: Sequence[Estimate], limit: int) -> tuple[list[Estimate], Message | None]:
    """Return the `limit` best estimates, and a note for the caption if any are left out."""
    shown = smallest_in_order(estimates, limit, Estimate.rank)
    omitted_note = Message(
        "pictures.best_only",
        count=limit,
        models=len(estimates),
        measure=estimated_name(headline_of(estimates), estimates),
    )
    return shown, omitted_note if len(shown) < len(estimates) else None
