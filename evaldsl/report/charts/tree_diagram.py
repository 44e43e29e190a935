"""Draws a decision tree from the top down if it fits the page, and otherwise as an outline."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from math import ceil
from typing import TYPE_CHECKING

from evaldsl.diagnostics import Message
from evaldsl.learners.model_summary import TreeNode
from evaldsl.report.charts.common import make_picture
from evaldsl.report.charts.style import SMALL_FONT_SIZE, TEXT_COLOUR, WIDE
from evaldsl.report.charts.tree_nodes import LEAF_STYLE, VisibleNode, count_leaves, visible_tree
from evaldsl.report.charts.tree_outline import OutlineRow, outline_rows, paint_outline
from evaldsl.report.document import Picture

if TYPE_CHECKING:
    from evaldsl.report.charts.canvas import Canvas

MAX_WHOLE_TREE_NODES = 144
"""The drawing of a larger tree is cut to one page."""
ROWS_PER_PAGE = 48
MAX_BRANCHES = 12
MAX_WIDTH = 1.15 * WIDE
"""A tree of this width is still legible when it is scaled down to the page."""
MAX_LEVELS = 10
LEVEL_HEIGHT = 52.0


def decision_tree(model: str, tree: TreeNode) -> list[Picture]:
    root, leaves = visible_tree(tree, MAX_WHOLE_TREE_NODES, MAX_WHOLE_TREE_NODES), count_leaves(tree)
    caption = [Message("pictures.tree.caption", model=model)]
    if not _is_whole(root):
        root = visible_tree(tree, ROWS_PER_PAGE, MAX_BRANCHES)
        caption.append(Message("pictures.tree.cut", count=leaves))
    description = Message("pictures.tree.stump", label=tree.label)
    if tree.branches:
        attribute = tree.branches[0][0].attribute
        description = Message("pictures.tree.description", count=leaves, attribute=attribute)
    rows = list(outline_rows(root))
    pages = ceil(len(rows) / ROWS_PER_PAGE)
    # A deep tree is too costly to compare. Its id is not reused while a drawing holds the tree's rows.
    identity = id(tree)
    if pages == 1:
        return [make_picture(partial(_paint, root, rows), caption, description, content=identity)]
    return [
        make_picture(
            partial(paint_outline, rows, range(*ends)),
            [
                caption[0] if page == 1 else Message("pictures.tree.continued", model=model),
                Message("pictures.tree.part", part=page, parts=pages),
            ],
            description,
            content=(identity, page),
        )
        for page, ends in enumerate(pairwise(len(rows) * page // pages for page in range(pages + 1)), 1)
    ]


def _is_whole(root: VisibleNode) -> bool:
    return not any(visible.hidden_branches for visible in root.walk())


def _paint(root: VisibleNode, rows: Sequence[OutlineRow], canvas: "Canvas") -> None:
    levels = max(row.depth for row in rows)
    if _is_whole(root) and levels <= MAX_LEVELS and (width := _subtree_width(root, canvas)) <= MAX_WIDTH:
        _paint_from_top(root, 0, canvas)
        canvas.width, canvas.height = width, LEVEL_HEIGHT * levels + 30
    else:
        paint_outline(rows, range(len(rows)), canvas)


def _paint_from_top(visible: VisibleNode, left: float, canvas: "Canvas") -> float:
    """Draw the subtree, and return the horizontal position of its root."""
    width = _subtree_width(visible, canvas)
    widths = [_subtree_width(child, canvas) for child in visible.children]
    start = left + (width - sum(widths)) / 2
    below = [
        _paint_from_top(child, start + sum(widths[:at]), canvas) for at, child in enumerate(visible.children)
    ]
    margin = _node_width(visible, canvas) / 2
    x = (below[0] + below[-1]) / 2 if below else left
    x = min(max(x, left + margin), left + width - margin)
    _paint_node(visible, x, below, canvas)
    return x


def _paint_node(visible: VisibleNode, x: float, below: Sequence[float], canvas: "Canvas") -> None:
    top, width = 1 + LEVEL_HEIGHT * visible.depth, _box_width(visible, canvas)
    canvas.text(x, top - 10.5, visible.branch_label(canvas), "center", size=SMALL_FONT_SIZE)
    canvas.text(x, top + 8, visible.label(canvas), "center")
    if not below:
        canvas.boxes([(x - width / 2, top, width, 26)], **LEAF_STYLE)
        canvas.text(x, top + 19, visible.weight_label(canvas), "center", size=SMALL_FONT_SIZE)
        return
    fork = top + 26
    stems = [
        [(place, y), (place, y + run)]
        for place in below
        for y, run in ((fork, 9), (top + LEVEL_HEIGHT, -4.5))
    ]
    bar = [(min(x, below[0]), fork), (max(x, below[-1]), fork)]
    canvas.lines([[(x, top + 16), (x, fork)], bar, *stems], alpha=0.6)
    canvas.boxes([(x - width / 2, top, width, 16)], facecolor="none", edgecolor=TEXT_COLOUR, lw=0.7)


def _subtree_width(visible: VisibleNode, canvas: "Canvas") -> float:
    return max(_node_width(visible, canvas), sum(_subtree_width(child, canvas) for child in visible.children))


def _node_width(visible: VisibleNode, canvas: "Canvas") -> float:
    branch_width = canvas.text_width(visible.branch_label(canvas), size=SMALL_FONT_SIZE)
    return max(_box_width(visible, canvas), branch_width) + 8


def _box_width(visible: VisibleNode, canvas: "Canvas") -> float:
    weights = "" if visible.node.branches else visible.weight_label(canvas)
    return max(canvas.text_width(visible.label(canvas)), canvas.text_width(weights, size=SMALL_FONT_SIZE)) + 9
