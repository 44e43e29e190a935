"""The block that holds a drawing."""

from collections.abc import Callable
from typing import NamedTuple

from evaldsl.diagnostics import Text

LARGEST_SHADED = 12
"""Classes. A larger confusion matrix is drawn as a heat map."""
LARGEST_WHOLE_TREE = 144
"""Nodes. A larger tree would not be read whole, so its drawing is cut to one page."""


class Picture(NamedTuple):
    caption: Text
    description: Text
    """What it shows, for those who cannot see it."""
    draw: Callable[[str, bool], str]
    """From the language, and whether it is for a phone, to an `<svg>`. Only this imports matplotlib."""
    wide: bool = True
    """Whether it needs the page's whole width; three that do not can stand side by side."""
    adapts: bool = False
    """Whether it can be drawn again at a phone's width. The others scroll there."""
