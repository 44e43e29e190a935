"""Draws a wide decision tree as an indented outline with a row for each node."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from evaldsl.diagnostics import Message, Text
from evaldsl.report.charts.tree_nodes import LEAF_STYLE, NAME_WIDTH, VisibleNode, count_leaves

if TYPE_CHECKING:
    from evaldsl.report.charts.canvas import Canvas

ROW_HEIGHT = 12.0
INDENT = 12.0
FAINT_ALPHA = 0.7
Box = tuple[float, float, float, float]


class OutlineRow(NamedTuple):
    depth: int
    content: VisibleNode | Message


def outline_rows(visible: VisibleNode) -> Iterator[OutlineRow]:
    yield OutlineRow(visible.depth, visible)
    for child in visible.children:
        yield from outline_rows(child)
    if visible.children and visible.hidden_branches:
        yield OutlineRow(
            visible.depth + 1, Message("pictures.tree.more_branches", count=visible.hidden_branches)
        )


def paint_outline(rows: Sequence[OutlineRow], part: range, canvas: "Canvas") -> None:
    """Draw the rows in `part`, with the lines that connect them to earlier and later pages."""
    canvas.height = ROW_HEIGHT * len(part)
    if len(part) == len(rows):
        canvas.width = 0
    strokes, last_at_depth = [], {0: 0}
    leaf_boxes: list[Box] = []
    for place, (depth, content) in enumerate(rows):
        x, y = 1 + INDENT * depth, ROW_HEIGHT * (place - part.start + 0.5)
        if depth:
            parent = last_at_depth[depth - 1]
            sibling = last_at_depth.get(depth, 0)
            start = ROW_HEIGHT * (max(parent + 1, sibling + 0.5) - part.start)
            if y > 0 and start < canvas.height:
                corner = [(x - 9, max(start, 0)), (x - 9, min(y, canvas.height))]
                strokes.append([*corner, (x - 3, y)] if place in part else corner)
        last_at_depth[depth] = place
        if place in part:
            leaf_boxes += _paint_row(content, x, y, canvas)
    canvas.boxes(leaf_boxes, **LEAF_STYLE)
    canvas.lines(strokes, alpha=0.5, lw=0.6)


def _paint_row(content: VisibleNode | Message, x: float, y: float, canvas: "Canvas") -> list[Box]:
    """Write the row. Return the box of a leaf, since drawing all the boxes at once is much faster."""
    if isinstance(content, Message):
        _write(content, x, y, canvas, FAINT_ALPHA)
        return []
    test, node = content.test, content.node
    if test is None:
        _write(Message("pictures.tree.root", rows=round(node.weight)), x, y, canvas)
        return []
    condition = f"{canvas.fit_text(test.attribute, NAME_WIDTH)} {content.branch_label(canvas)}"
    x = _write(condition, x, y, canvas) + 8
    if not node.branches:
        end = _write(content.label(canvas), x, y, canvas)
        _write(content.weight_label(canvas), end + 7, y, canvas, FAINT_ALPHA)
        return [(x - 3, y - 5.2, end - x + 6, 10.4)]
    if not content.children:
        closed = Message("pictures.tree.closed", count=count_leaves(node), rows=round(node.weight))
        _write(closed, x - 3, y, canvas, FAINT_ALPHA)
    return []


def _write(text: Text, x: float, y: float, canvas: "Canvas", alpha: float = 1) -> float:
    """Draw the text, widen the canvas to hold it, and return where it ends."""
    words = canvas.fit_text(text)
    canvas.text(x, y, words, alpha=alpha)
    end = x + canvas.text_width(words)
    canvas.width = max(canvas.width, end + 6)
    return end
