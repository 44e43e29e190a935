"""A histogram."""

from collections.abc import Sequence
from functools import partial
from math import ceil
from typing import TYPE_CHECKING

from evaldsl.diagnostics import Message, Text
from evaldsl.report.picture import Picture
from evaldsl.report.pictures.framing import framed
from evaldsl.report.pictures.look import BLUE, SMALL_LETTER, Scale

if TYPE_CHECKING:
    from evaldsl.report.pictures.sheet import Sheet

LABEL_ROOM = 70.0


def bar_chart(caption: Text, x_label: Text, y_label: Text, bars: Sequence[tuple[Text, int]]) -> Picture:
    """Each bar is its label and its count."""
    counts = [Message("pictures.bars.bar", label=label, number=count) for label, count in bars]
    return framed(
        partial(_paint, x_label, y_label, bars), [caption], Message("pictures.bars.description", bars=counts)
    )


def _paint(x_label: Text, y_label: Text, bars: Sequence[tuple[Text, int]], sheet: "Sheet") -> None:
    labels = [sheet.words(label, LABEL_ROOM) for label, _ in bars]
    every = max(1, ceil((sheet.span(*labels) + 3) * len(bars) / (sheet.width - 60)))
    across = Scale(
        x_label, -0.5, max(len(bars), 1) - 0.5, dict(list(enumerate(labels))[::every]), ruled=False
    )
    axes = sheet.axes(across, sheet.scale(y_label, [0, 1, *(count for _, count in bars)], "", 4), 120, top=14)
    boxes = []
    for place, (_, count) in enumerate(bars):
        (left, top), (right, bottom) = (
            sheet.place(axes, place - 0.44, count),
            sheet.place(axes, place + 0.44, 0),
        )
        boxes.append((left, top, right - left, bottom - top))
        if count and sheet.span(sheet.number(count), size=SMALL_LETTER) < right - left:
            sheet.text((left + right) / 2, top - 6, sheet.number(count), "center", size=SMALL_LETTER)
    sheet.boxes(boxes, facecolor=BLUE)
