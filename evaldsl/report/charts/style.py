"""The sizes, colours and line styles that all charts share. Lengths are in points."""

from typing import NamedTuple

from evaldsl.diagnostics import Text

WIDE = 468.0
PHONE = 264.0
FONT_SIZE = 8.0
SMALL_FONT_SIZE = 7.0
LINE_HEIGHT = 12.0

TEXT_COLOUR = "#000000"
"""The SVG backend replaces this with the colour of the page's text."""
BLUE = "#2f80d0"


class AxisSpec(NamedTuple):
    """An axis: its title, its limits, and its tick labels by position."""

    title: Text
    low: float
    high: float
    ticks: dict[float, str]
    has_grid: bool = True
    pad: float = 0.5
    """The gap between the axis and its tick labels."""


class Label(NamedTuple):
    """A line of text, vertically centred on `y` and then rotated about its position."""

    x: float
    y: float
    text: str
    align: str
    size: float
    rotation: float
    alpha: float


class LineStyle(NamedTuple):
    """How one model is drawn. The marker and the dashes distinguish models without colour."""

    colour: str
    marker: str = ""
    dashes: tuple[float, ...] = ()


# These are Okabe and Ito's hues, at a lightness that is visible on light and dark backgrounds.
LINE_STYLES = (
    LineStyle(BLUE, "o"),
    LineStyle("#d9620f", "s", (4, 1.5)),
    LineStyle("#12987a", "^", (1, 1.2)),
    LineStyle("#c0609f", "D", (5, 1.3, 1, 1.3)),
    LineStyle("#ab8700", "v", (8, 2)),
    LineStyle("#7b8794", "X", (3, 1.2, 1, 1.2, 1, 1.2)),
)
REFERENCE_LINE = LineStyle(TEXT_COLOUR, dashes=(4, 4))
"""The style of a line that marks chance, zero or a mean."""


def row_styles(count: int) -> tuple[LineStyle, ...]:
    """Return a style for each labelled row. If there are too many rows, all get the same one."""
    return LINE_STYLES[:count] if count <= len(LINE_STYLES) else LINE_STYLES[:1] * count
