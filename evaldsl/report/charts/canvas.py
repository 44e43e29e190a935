"""The matplotlib figure that charts are drawn on. Positions are in points from the top left corner."""

from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from math import ceil
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import Affine2D

from evaldsl.diagnostics import Text, format_number
from evaldsl.report import text_formatting
from evaldsl.report.charts import text_metrics
from evaldsl.report.charts.style import (
    FONT_SIZE,
    LINE_HEIGHT,
    REFERENCE_LINE,
    TEXT_COLOUR,
    WIDE,
    AxisSpec,
    Label,
    LineStyle,
)
from evaldsl.report.charts.svg_backend import InlineSvgRenderer
from evaldsl.runtime.process_state import matplotlib_settings

# The figure is larger than any chart, and the SVG is cropped to what was drawn.
FIGURE_SIZE = 1440.0
FIGURE_DPI = 200
FIGURE_MARGIN = 4.0
BELOW_AXES = 31.0
SQUARE_SIDE = 210.0
MIN_AXIS_RANGE = 1e-5
RC_PARAMS: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "axes.edgecolor": (0, 0, 0, 0.55),
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": TEXT_COLOUR,
    "grid.alpha": 0.13,
    "grid.linewidth": 0.5,
    "lines.solid_capstyle": "butt",
    "lines.markeredgewidth": 0,
    "lines.markersize": 5.5,
    "xtick.bottom": False,
    "ytick.left": False,
}


def draw_svg(paint: "Callable[[Canvas], None]", width: float, language: str) -> str:
    """Return what `paint` draws as an `<svg>` element, ignoring the user's matplotlib settings."""
    with matplotlib_settings(RC_PARAMS):
        canvas = Canvas(width, language, _svg_figure())
        paint(canvas)
        renderer = InlineSvgRenderer(FIGURE_SIZE)
        canvas.figure.draw(renderer)
        for label in canvas.labels:
            renderer.draw_label(label)
    return renderer.element(canvas.width, canvas.height)


def draw_figure(paint: "Callable[[Canvas], None]", width: float, language: str) -> Figure:
    """Return what `paint` draws as a figure of its own size, which can be changed and saved as any other."""
    with matplotlib_settings(RC_PARAMS):
        canvas = Canvas(width, language, ChartFigure.blank())
        paint(canvas)
        canvas.finish()
    return canvas.figure


class ChartFigure(Figure):
    """A figure that a notebook can show even if pyplot was never imported."""

    @staticmethod
    def blank() -> "ChartFigure":
        return ChartFigure(figsize=(FIGURE_SIZE / 72, FIGURE_SIZE / 72), dpi=72, frameon=False)

    def erase(self) -> None:
        """Remove what was drawn, but keep the axes, hidden. Making them takes half of a chart's time."""
        for artist in list(self.artists):
            artist.remove()
        for axes in self.axes:
            axes.set_visible(False)
            for artist in (*axes.lines, *axes.collections):
                artist.remove()

    def _repr_png_(self) -> bytes:
        stream = BytesIO()
        self.savefig(stream, format="png")
        return stream.getvalue()


_svg_figure = cache(ChartFigure.blank)
"""Every SVG is drawn on this figure, one at a time, since `matplotlib_settings` holds a lock."""


class Canvas:
    """A drawing surface with at most one pair of axes. The SVG shows the region of `width` and `height`."""

    def __init__(self, width: float, language: str, figure: ChartFigure) -> None:
        self.width = width
        self.height = 0.0
        self.language = language
        self.figure = figure
        self.labels: list[Label] = []
        figure.erase()
        self._to_fractions = Affine2D().scale(1 / FIGURE_SIZE, -1 / FIGURE_SIZE).translate(0, 1)
        self._points = self._to_fractions + self.figure.transFigure

    def finish(self) -> None:
        """Add the labels to the figure, and shrink it to what was drawn. Nothing can be drawn after this."""
        anchoring: dict[str, Any] = {"va": "center_baseline", "rotation_mode": "anchor"}
        for x, y, text, align, size, rotation, alpha in self.labels:
            self.figure.text(
                x,
                y,
                text,
                ha=align,
                size=size,
                rotation=rotation,
                alpha=alpha,
                transform=self._points,
                **anchoring,
            )
        width, height = self.width + 2 * FIGURE_MARGIN, self.height + 2 * FIGURE_MARGIN
        to_points = self._to_fractions.inverted()
        self._to_fractions.clear().translate(FIGURE_MARGIN, FIGURE_MARGIN)
        self._to_fractions.scale(1 / width, -1 / height).translate(0, 1)
        for axes in self.figure.axes:
            axes.set_position(axes.get_position().transformed(to_points + self._to_fractions))
        self.figure.set(dpi=FIGURE_DPI, size_inches=(width / 72, height / 72), frameon=True)

    def fit_text(self, text: Text, max_width: float = WIDE, size: float = FONT_SIZE) -> str:
        """Return the text in the canvas's language, shortened to fit `max_width`."""
        return text_metrics.fit_to_width(
            text_metrics.normalise(text_formatting.format_text(text, self.language)), max_width, size
        )

    def fit_label(self, name: Text, parts: int = 3) -> str:
        """Shorten a name to one of so many equal parts of the canvas's width."""
        return self.fit_text(name, self.width / parts)

    def number(self, value: float, style: str = "") -> str:
        return format_number(value, style, self.language)

    def text_width(self, *labels: str, size: float = FONT_SIZE) -> float:
        """Return the width of the widest label."""
        return max((text_metrics.width(label, size) for label in labels), default=0.0)

    def axis_spec(
        self,
        title: Text,
        values: Sequence[float],
        style: Literal["level", "plain", ""] = "level",
        steps: int = 5,
    ) -> AxisSpec:
        """Return an axis with round limits. The style is `level` for rates, and empty for counts."""
        low, high = min(values), max(values)
        if high - low < MIN_AXIS_RANGE:
            low, high = (max(low - 0.05, 0), min(high + 0.05, 1)) if style == "level" else (low - 1, high + 1)
        places = MaxNLocator(
            steps if self.width == WIDE else min(steps, 4), steps=[1, 2, 5, 10], integer=not style
        ).tick_values(low, high)
        ticks = [round(float(place), 12) for place in places]
        return AxisSpec(title, ticks[0], ticks[-1], {tick: self.number(tick, style) for tick in ticks})

    def add_axes(self, x: AxisSpec, y: AxisSpec, height: float, right: float = 0, top: float = 6) -> Axes:
        """Add axes across the canvas, with room for the labels on the left and a margin of `right`."""
        left = self.text_width(*y.ticks.values()) + (21 if y.title else 9)
        across = self.width - left - max(right, self.text_width(*x.ticks.values()) / 2 + 2)
        axes = self.figure.axes[0] if self.figure.axes else self.figure.add_axes((0, 0, 1, 1))
        axes.set(
            visible=True,
            position=(
                left / FIGURE_SIZE,
                1 - (top + height) / FIGURE_SIZE,
                across / FIGURE_SIZE,
                height / FIGURE_SIZE,
            ),
            xlim=(x.low, x.high),
            ylim=(y.low, y.high),
        )
        axes.patch.set_visible(False)
        axes.set_axisbelow(True)
        axes.spines["left"].set_visible(y.has_grid and x.has_grid)
        for axis, scale in ((axes.xaxis, x), (axes.yaxis, y)):
            _set_ticks(axis, scale)
        self.text(left + across / 2, top + height + 23, self.fit_text(x.title, self.width), "center")
        self.text(6, top + height / 2, self.fit_text(y.title, height + 2 * top), "center", rotation=90)
        self.height = top + height + BELOW_AXES
        return axes

    def add_square_axes(self, x: AxisSpec, y: AxisSpec) -> Axes:
        """Add square axes on the left, which leaves room for a legend beside them on a page."""
        left = self.text_width(*y.ticks.values()) + 21
        return self.add_axes(x, y, SQUARE_SIDE, right=self.width - left - SQUARE_SIDE)

    def to_points(self, axes: Axes, x: float, y: float) -> tuple[float, float]:
        """Convert data coordinates to a position on the canvas."""
        across, up = axes.transData.transform((x, y))
        return float(across), FIGURE_SIZE - float(up)

    def text(
        self,
        x: float,
        y: float,
        label: str,
        align: str = "left",
        size: float = FONT_SIZE,
        rotation: float = 0,
        alpha: float = 1,
    ) -> None:
        """Draw a label, vertically centred on `y`."""
        if label:
            self.labels.append(Label(x, y, label, align, size, rotation, alpha))

    def lines(self, strokes: Sequence[Sequence[tuple[float, float]]], **properties: Any) -> None:
        points = [point for stroke in strokes for point in (*stroke, (np.nan, np.nan))]
        x, y = np.reshape(points, (-1, 2)).T
        properties = {"color": TEXT_COLOUR, "lw": 0.7, **properties}
        self.figure.add_artist(Line2D(x, y, transform=self._points, **properties))

    def boxes(self, boxes: Sequence[tuple[float, float, float, float]], **properties: Any) -> None:
        """Draw rectangles, each given as (left, top, width, height)."""
        corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h in boxes]
        outline = Path.make_compound_path_from_polys(np.reshape(corners, (-1, 4, 2)))
        self.figure.add_artist(PathPatch(outline, transform=self._points, **({"lw": 0} | properties)))

    def legend(self, entries: Sequence[tuple[str, LineStyle]]) -> None:
        """Draw a legend below the chart, in columns of equal width."""
        column = self.text_width(*(label for label, _ in entries)) + 38
        rows = ceil(len(entries) / max(1, (self.width + 12) // column))
        columns = ceil(len(entries) / rows)
        left = max(0, (self.width - columns * column + 12) / 2)
        for place, (label, style) in enumerate(entries):
            x, y = (left + column * (place % columns), self.height + LINE_HEIGHT * (place // columns + 0.5))
            self._legend_entry(x, y, label, style)
        self.height += LINE_HEIGHT * rows + 2

    def legend_beside(self, axes: Axes, entries: Sequence[tuple[Text, LineStyle]]) -> None:
        """Draw a legend to the right of square axes or, on a phone, below them."""
        if self.width < WIDE:
            self.legend([(self.fit_text(label), style) for label, style in entries])
            return
        x, spacing = axes.bbox.x1 + 16, 1.25 * LINE_HEIGHT
        labels = [self.fit_text(label, self.width - x - 28) for label, _ in entries]
        for place, (label, (_, style)) in enumerate(zip(labels, entries, strict=True)):
            self._legend_entry(x, SQUARE_SIDE / 2 + spacing * (place + 1 - len(labels) / 2), label, style)
        self.width = x + 28 + self.text_width(*labels)

    def _legend_entry(self, x: float, y: float, label: str, style: LineStyle) -> None:
        self.lines([[(x, y), (x + 11, y), (x + 22, y)]], **_line_properties(style), markevery=[1])
        self.text(x + 26, y, label)

    def plot(self, axes: Axes, x: Any, y: Any, style: LineStyle, **properties: Any) -> None:
        axes.add_artist(Line2D(x, y, **(_line_properties(style) | properties)))

    def segments(self, axes: Axes, x: Any, y: Any, colour: str, **properties: Any) -> None:
        """Draw line segments. Each of `x` and `y` is a pair of starts and ends."""
        ends = np.broadcast_arrays(*x, *y, np.nan)
        across, up = (np.column_stack((*pair, ends[4])).ravel() for pair in (ends[:2], ends[2:4]))
        self.plot(axes, across, up, LineStyle(colour), **properties)

    def dots(self, axes: Axes, x: Any, y: Any, colour: str, size: float) -> None:
        """Draw dots as very short strokes with round caps, which take a quarter of the work of circles."""
        tenth = (axes.get_xlim()[1] - axes.get_xlim()[0]) / axes.bbox.width / 8
        self.segments(
            axes, (x, x + tenth), (y, y), colour, lw=size, alpha=0.8, solid_capstyle="round", snap=False
        )


def _line_properties(style: LineStyle) -> dict[str, Any]:
    properties = {"lw": 0.7, "alpha": 0.6} if style == REFERENCE_LINE else {"lw": 1.4}
    return properties | {
        "color": style.colour,
        "marker": style.marker,
        "ls": (0, style.dashes) if style.dashes else "-",
    }


def _set_ticks(axis: Axis, scale: AxisSpec) -> None:
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(list(scale.ticks), list(scale.ticks.values()))
    axis.set_label_coords(0, 0)  # Spares a search for the place of a label that is not used.
    axis.set_tick_params(pad=scale.pad, gridOn=scale.has_grid)
