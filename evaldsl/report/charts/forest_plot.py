"""The layout of a forest plot: a labelled row for each item, its value on the right, and one shared axis."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evaldsl.diagnostics import Text
from evaldsl.report.charts.style import AxisSpec, LineStyle

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from evaldsl.report.charts.canvas import Canvas

MAX_ROWS = 30


def row_axes(
    canvas: "Canvas",
    scale: AxisSpec,
    labels: Sequence[str],
    values: Sequence[Text],
    row_height: float | None = None,
) -> "Axes":
    """Add axes with a row for each label. Row 0 is at the top."""
    row_height = row_height or (19 if len(labels) <= 8 else 14)
    written = [canvas.fit_text(value) for value in values]
    down = AxisSpec("", len(labels) - 0.4, -0.6, dict(enumerate(labels)), has_grid=False, pad=3)
    axes = canvas.add_axes(
        scale, down, row_height * (len(labels) + 0.2), right=canvas.text_width(*written) + 14, top=2
    )
    for row, words in enumerate(written):
        canvas.text(canvas.width - 1, canvas.to_points(axes, 0, row)[1], words, "right")
    return axes


def draw_intervals(
    canvas: "Canvas", axes: "Axes", rows: Sequence[tuple[float, float, float]], styles: Sequence[LineStyle]
) -> None:
    """Draw a point with its interval for each (low, value, high) row."""
    for style in dict.fromkeys(styles):
        places = [place for place, own in enumerate(styles) if own == style]
        low, middle, high = zip(*(rows[place] for place in places), strict=True)
        canvas.segments(axes, (low, high), (places, places), style.colour)
        canvas.plot(axes, middle, places, style, ls="")
