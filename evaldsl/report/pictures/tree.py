"""The decision tree: from the top down if it fits the page, else as an outline with a row per node."""

from dataclasses import dataclass, field
from functools import partial
from heapq import heappop, heappush
from typing import TYPE_CHECKING

from evaldsl.diagnostics import Message, Text
from evaldsl.learners.portrait import Node, Test
from evaldsl.report.picture import Picture
from evaldsl.report.pictures.framing import framed, lowest
from evaldsl.report.pictures.look import BLUE, INK, SMALL_LETTER, WIDE

if TYPE_CHECKING:
    from evaldsl.report.pictures.sheet import Sheet

MOST_ROWS = 44
MOST_BRANCHES = 12
DEEPEST = 12
WIDEST = 1.15 * WIDE
"""A tree this wide is scaled down to the page, and can still be read."""
TALLEST = 560.0
LEVEL = 52.0
ROW = 13.0
INDENT = 13.0
NAME_ROOM = 130.0
LEAF = {"facecolor": BLUE, "alpha": 0.2}
FORK = {"facecolor": "none", "edgecolor": INK, "lw": 0.7}


@dataclass
class Shown:
    """A node, with the part of what lies under it that there is room for."""

    test: Test | None
    node: Node
    depth: int = 0
    children: "list[Shown]" = field(default_factory=list)

    @property
    def left_out(self) -> int:
        return len(self.node.branches) - len(self.children)

    def walk(self) -> "list[Shown]":
        return [self, *(below for child in self.children for below in child.walk())]


def decision_tree(model: str, tree: Node) -> Picture:
    root = cut_to_size(tree)
    nodes, leaves = root.walk(), count_leaves(tree)
    whole = not any(shown.left_out for shown in nodes)
    drawn = sum(not shown.node.branches for shown in nodes)
    caption = [
        Message("pictures.tree.caption", model=model),
        None if whole else Message("pictures.tree.cut", count=drawn, leaves=leaves),
    ]
    description = Message("pictures.tree.stump", label=tree.label)
    if tree.branches:
        description = Message(
            "pictures.tree.description", count=leaves, attribute=tree.branches[0][0].attribute
        )
    return framed(partial(_paint, root, whole), caption, description)


def cut_to_size(tree: Node) -> Shown:
    """Opens the nodes that the most training rows reach, while the page has room."""
    root, rows = Shown(None, tree), 1
    waiting = [(0.0, 0, root)]
    while waiting:
        parent = heappop(waiting)[2]
        branches = parent.node.branches
        most = MOST_BRANCHES if len(branches) > MOST_ROWS // 2 else len(branches)
        needed = most + (most < len(branches))
        if rows + needed > MOST_ROWS or parent.depth == DEEPEST:
            continue
        for test, node in lowest(branches, most, lambda branch: -branch[1].weight):
            parent.children.append(Shown(test, node, parent.depth + 1))
            heappush(waiting, (-node.weight, rows + len(parent.children), parent.children[-1]))
        rows += needed
    return root


def count_leaves(tree: Node) -> int:
    leaves, waiting = 0, [tree]
    while waiting:
        node = waiting.pop()
        leaves += not node.branches
        waiting.extend(child for _, child in node.branches)
    return leaves


def _paint(root: Shown, whole: bool, sheet: "Sheet") -> None:
    height = LEVEL * max(shown.depth for shown in root.walk()) + 28
    if whole and height <= TALLEST and (width := _breadth(root, sheet)) <= WIDEST:
        _paint_from_top(root, 0, sheet)
        sheet.width, sheet.height = width, height
    else:
        sheet.width = 0
        _paint_outline(root, sheet)


def _breadth(shown: Shown, sheet: "Sheet") -> float:
    own = max(_box_width(shown, sheet), sheet.span(_outcome(shown.test, sheet), size=SMALL_LETTER)) + 6
    return max(own, sum(_breadth(child, sheet) for child in shown.children))


def _paint_from_top(shown: Shown, left: float, sheet: "Sheet") -> float:
    """Returns where the node's middle is."""
    breadths, width = [_breadth(child, sheet) for child in shown.children], _box_width(shown, sheet)
    breadth, top = _breadth(shown, sheet), 1 + LEVEL * shown.depth
    start = left + (breadth - sum(breadths)) / 2
    places = [
        _paint_from_top(child, start + sum(breadths[:at]), sheet) for at, child in enumerate(shown.children)
    ]
    outcome = _outcome(shown.test, sheet)
    margin = max(width, sheet.span(outcome, size=SMALL_LETTER)) / 2 + 3
    x = (places[0] + places[-1]) / 2 if places else left
    x = min(max(x, left + margin), left + breadth - margin)
    sheet.text(x, top - 10, outcome, "center", size=SMALL_LETTER)
    sheet.text(x, top + 8, _title(shown, sheet), "center")
    if places:
        fork = top + 26
        stems = [[(place, fork), (place, fork + 9)] for place in places]
        stems += [[(place, top + LEVEL - 4.5), (place, top + LEVEL)] for place in places]
        bar = [(min(x, places[0]), fork), (max(x, places[-1]), fork)]
        sheet.lines([[(x, top + 16), (x, fork)], bar, *stems], alpha=0.6)
        sheet.boxes([(x - width / 2, top, width, 16)], **FORK)
    else:
        sheet.boxes([(x - width / 2, top, width, 26)], **LEAF)
        sheet.text(x, top + 19, _weights(shown.node, sheet), "center", size=SMALL_LETTER)
    return x


def _paint_outline(shown: Shown, sheet: "Sheet") -> None:
    x, y = 1 + INDENT * shown.depth, sheet.height + ROW / 2
    _paint_row(shown, x, y, sheet)
    rows = []
    for child in shown.children:
        rows.append(sheet.height + ROW / 2)
        _paint_outline(child, sheet)
    if shown.children and shown.left_out:
        rows.append(sheet.height + ROW / 2)
        _write(
            Message("pictures.tree.more_branches", count=shown.left_out),
            x + INDENT,
            rows[-1],
            sheet,
            alpha=0.7,
        )
        sheet.height += ROW
    if rows:
        twigs = [[(x + 3, row), (x + INDENT - 3, row)] for row in rows]
        sheet.lines([[(x + 3, y + ROW / 2), (x + 3, rows[-1])], *twigs], alpha=0.5, lw=0.6)


def _paint_row(shown: Shown, x: float, y: float, sheet: "Sheet") -> None:
    sheet.height += ROW
    if shown.test is None:
        _write(Message("pictures.tree.root", rows=round(shown.node.weight, 1)), x, y, sheet)
        return
    x = (
        _write(f"{sheet.words(shown.test.attribute, NAME_ROOM)} {_outcome(shown.test, sheet)}", x, y, sheet)
        + 8
    )
    if not shown.node.branches:
        end = _write(_title(shown, sheet), x, y, sheet)
        sheet.boxes([(x - 3, y - 5.5, end - x + 6, 11)], **LEAF)
        _write(_weights(shown.node, sheet), end + 7, y, sheet, alpha=0.7)
    elif not shown.children:
        _write(Message("pictures.tree.closed", count=count_leaves(shown.node)), x - 3, y, sheet, alpha=0.7)


def _write(text: Text, x: float, y: float, sheet: "Sheet", alpha: float = 1) -> float:
    """Widens the sheet to hold it, and returns where it ends."""
    words = sheet.words(text)
    sheet.text(x, y, words, alpha=alpha)
    end = x + sheet.span(words)
    sheet.width = max(sheet.width, end + 6)
    return end


def _box_width(shown: Shown, sheet: "Sheet") -> float:
    beneath = 0 if shown.children else sheet.span(_weights(shown.node, sheet), size=SMALL_LETTER)
    return max(sheet.span(_title(shown, sheet)), beneath) + 9


def _title(shown: Shown, sheet: "Sheet") -> str:
    node = shown.node
    return sheet.words(node.branches[0][0].attribute if node.branches else node.label, NAME_ROOM)


def _outcome(test: Test | None, sheet: "Sheet") -> str:
    if test is None:
        return ""
    if test.value is None:
        return sheet.words(Message("pictures.tree.missing"))
    value = (
        sheet.words(test.value, NAME_ROOM)
        if isinstance(test.value, str)
        else sheet.number(test.value, "plain")
    )
    return f"{test.relation} {value}"


def _weights(node: Node, sheet: "Sheet") -> str:
    """As Weka writes them: the rows, and after a stroke the errors, if there are any."""
    weight, errors = (sheet.number(round(figure, 2), "plain") for figure in (node.weight, node.errors))
    return f"({weight})" if errors == "0" else f"({weight}/{errors})"
