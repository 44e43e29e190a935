"""A matplotlib renderer for SVG that sits inside a page.

Matplotlib's own writes a file: a style sheet and ids that would leak into the page, fixed colours, and
an element per tick and marker, each of which WeasyPrint is slow to lay out. This one writes bare
attributes, merges paths that look alike, and leaves the ink to the page.
"""

import math
from html import escape
from typing import Any

from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_hex, to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, Transform

from evaldsl.report.charts import text_metrics
from evaldsl.report.charts.style import FONT_SIZE, TEXT_COLOUR, WIDE, Label

_COMMANDS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
_ANCHORS = {"left": ("start", 0.0), "center": ("middle", 0.5), "right": ("end", 1.0)}
_ASCENT, _DESCENT = 0.76, 0.24


class InlineSvgRenderer(RendererBase):
    """Renders a figure of 72 dots per inch whose top edge is at `top`."""

    def __init__(self, top: float) -> None:
        super().__init__()
        self._top = top
        self._flip = Affine2D().scale(1, -1).translate(0, top)
        self._paths: list[tuple[str, list[str]]] = []
        self._texts: list[str] = []

    def element(self, width: float, height: float) -> str:
        """Return the top left region of the drawing as an `<svg>`, with the text above the paths."""
        scale = min(1.0, WIDE / width)
        paths = (f'<path {properties} d="{"".join(outline)}"/>' for properties, outline in self._paths)
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" '
            f'viewBox="0 0 {_format_length(width)} {_format_length(height)}" '
            f'width="{_format_length(width * scale)}pt" height="{_format_length(height * scale)}pt" '
            'aria-hidden="true">'
            f'<g stroke-linejoin="round">{"".join(paths)}</g>'
            f'<g fill="currentColor" font-family="DejaVu Sans,Verdana,sans-serif" font-size="{FONT_SIZE:g}">'
            f"{''.join(self._texts)}</g></svg>"
        )

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        outline = [
            "Z"
            if code == Path.CLOSEPOLY
            else _COMMANDS[code] + " ".join(map(_format_length, points.tolist()))
            for points, code in path.iter_segments(transform + self._flip, simplify=False)
        ]
        properties = _colour_attributes("fill", rgbFace) + _stroke_attributes(gc)
        if self._paths and self._paths[-1][0] == properties:
            self._paths[-1][1].extend(outline)
        elif outline:
            self._paths.append((properties, outline))

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Text | None = None,
    ) -> None:
        align, size = mtext.get_horizontalalignment() if mtext else "left", prop.get_size_in_points()
        along, turn = _ANCHORS[align][1] * text_metrics.width(s, size), math.radians(angle)
        x, y = x + along * math.cos(turn), self._top - y - along * math.sin(turn)
        self._write(Label(x, y, s, align, size, angle, gc.get_rgb()[3]))

    def draw_label(self, label: Label) -> None:
        """Draw a label without a `Text` artist, which would take most of the time of a tree's chart."""
        drop, turn = _ASCENT / 2 * label.size, math.radians(label.rotation)
        self._write(label._replace(x=label.x + drop * math.sin(turn), y=label.y + drop * math.cos(turn)))

    def _write(self, label: Label) -> None:
        """Write a label whose position is on its baseline."""
        # Text is anchored at its alignment point, so that it stays in place if the font is substituted.
        anchor, share = _ANCHORS[label.align]
        drawn = text_metrics.needs_shaping(label.text)
        if drawn:
            self._draw_shaped(label, share)
        across, down = _format_length(label.x), _format_length(label.y)
        properties = f' text-anchor="{anchor}"' if share else ""
        properties += f' font-size="{label.size:g}"' if label.size != FONT_SIZE else ""
        properties += f' transform="rotate({-label.rotation:g} {across} {down})"' if label.rotation else ""
        # Under letters drawn as paths the text is invisible, but can still be searched and copied.
        opacity = 0 if drawn else label.alpha
        properties += f' fill-opacity="{opacity:g}"' if opacity < 1 else ""
        text = escape(label.text, quote=False)
        self._texts.append(f'<text x="{across}" y="{down}"{properties}>{text}</text>')

    def _draw_shaped(self, label: Label, share: float) -> None:
        letters = TextPath((0, 0), label.text, size=label.size)
        place = Affine2D().translate(-share * letters.get_extents().x1, 0).rotate_deg(label.rotation)
        gc = self.new_gc()
        gc.set_linewidth(0)
        colour = to_rgba(TEXT_COLOUR, label.alpha)
        self.draw_path(gc, letters, place.translate(label.x, self._top - label.y), colour)

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        return text_metrics.width(s, size), (_ASCENT + _DESCENT) * size, _DESCENT * size

    def flipy(self) -> bool:
        return False


def _stroke_attributes(gc: GraphicsContextBase) -> str:
    if not gc.get_linewidth() or not gc.get_rgb()[3]:
        return ""
    dashes: Any = gc.get_dashes()[1]
    properties = f' {_colour_attributes("stroke", gc.get_rgb())} stroke-width="{gc.get_linewidth():g}"'
    properties += ' stroke-linecap="round"' if gc.get_capstyle() == "round" else ""
    return properties + (f' stroke-dasharray="{" ".join(map(_format_length, dashes))}"' if dashes else "")


def _colour_attributes(part: str, colour: Any) -> str:
    if colour is None or not colour[3]:
        return f'{part}="none"'
    code = to_hex(colour)
    opacity = f' {part}-opacity="{colour[3]:g}"' if colour[3] < 1 else ""
    return f'{part}="{"currentColor" if code == TEXT_COLOUR else code}"{opacity}'


def _format_length(length: float) -> str:
    return f"{round(length, 1) + 0.0:g}"
