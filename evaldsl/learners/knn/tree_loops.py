"""The loops that grow and search the k-d tree. They are only ever run compiled."""

from typing import Any

import numpy as np

from evaldsl.compiled import kernel

ABSENT = -np.inf
"""A point's missing value, which so sorts first."""
DEEPEST = 96
SAMPLE = 32
START, STOP, COLUMN, LEFT = range(4)
"""A node's links. A leaf has no left child; the right child follows the left."""
NODE_COST, CODE_COST, CELL_COST = 15, 1, 2
"""In rough nanoseconds."""
_PAIRS, _NIBBLES, _BYTES, _ONES = (np.uint64(0x0101010101010101 * byte) for byte in (0x55, 0x33, 0x0F, 1))


@kernel
def grow(cells: Any, nominal: Any, width: Any, leaf: int) -> Any:
    """The points in the tree's order, and each node's links and box.

    A box has three intervals of the column that the node splits: what the nodes above have already
    established, and the values of either child.
    """
    order = np.arange(len(cells))
    links = np.zeros((2 * len(cells) + 1, 4), dtype=np.int32)
    boxes = np.empty((len(links), 6))
    parents, depths = np.zeros(len(links), dtype=np.int32), np.zeros(len(links), dtype=np.int32)
    links[0, STOP] = len(cells)
    node, nodes = 0, 1
    while node < nodes:
        start, stop = links[node, START], links[node, STOP]
        if stop - start > leaf and depths[node] < DEEPEST:
            column, cut = _best_cut(cells, order, start, stop, nominal, width)
            middle = _partition(cells, order, start, stop, column, cut, boxes[node]) if column >= 0 else stop
            if start < middle < stop:
                links[node, COLUMN], links[node, LEFT] = column, nodes
                _inherit(links, boxes, parents, node)
                links[nodes, START], links[nodes, STOP] = start, middle
                links[nodes + 1, START], links[nodes + 1, STOP] = middle, stop
                parents[nodes] = parents[nodes + 1] = node
                depths[nodes] = depths[nodes + 1] = depths[node] + 1
                nodes += 2
        node += 1
    return order, links[:nodes], boxes[:nodes]


@kernel
def _best_cut(cells: Any, order: Any, start: int, stop: int, nominal: Any, width: Any) -> tuple[int, float]:
    """The column and highest left value that part a sample of the points most evenly and widely."""
    size = min(SAMPLE, stop - start)
    sample = np.empty(size)
    best, best_cut, best_gain = -1, 0.0, -1.0
    for column in range(len(nominal)):
        for count in range(size):
            value = cells[order[start + count * (stop - start) // size], column]
            place = count
            while place > 0 and sample[place - 1] > value:
                sample[place] = sample[place - 1]
                place -= 1
            sample[place] = value
        for left in range(1, size):
            if sample[left - 1] < sample[left]:
                if nominal[column]:
                    gap = 1.0
                elif sample[left - 1] == ABSENT:
                    gap = 0.5
                else:
                    lower = sample[left // 2] if sample[left // 2] != ABSENT else sample[left - 1]
                    gap = (sample[(left + size) // 2] - lower) / width[column] / 2
                gain = gap * left * (size - left)
                if gain > best_gain:
                    best, best_cut, best_gain = column, sample[left - 1], gain
    return best, best_cut


@kernel
def _partition(cells: Any, order: Any, start: int, stop: int, column: int, cut: float, box: Any) -> int:
    box[2], box[3], box[4], box[5] = np.inf, -np.inf, np.inf, -np.inf
    middle = start
    for place in range(start, stop):
        value = cells[order[place], column]
        side = 2 if value <= cut else 4
        box[side], box[side + 1] = min(box[side], value), max(box[side + 1], value)
        if value <= cut:
            order[middle], order[place] = order[place], order[middle]
            middle += 1
    return middle


@kernel
def _inherit(links: Any, boxes: Any, parents: Any, node: int) -> None:
    boxes[node, 0], boxes[node, 1] = -np.inf, np.inf
    child = node
    while child > 0:
        parent = parents[child]
        if links[parent, COLUMN] == links[node, COLUMN]:
            side = 2 if links[parent, LEFT] == child else 4
            boxes[node, 0], boxes[node, 1] = boxes[parent, side], boxes[parent, side + 1]
            return
        child = parent


@kernel
def _least_term(value: float, first: float, last: float, is_nominal: bool, low: float, width: float) -> float:
    """The least squared difference between a query's value and any in an interval."""
    if is_nominal:
        return 0.0 if first <= value <= last else 1.0
    to_missing = 1.0 if np.isnan(value) else max(value, 1 - value)
    if last == ABSENT:
        return to_missing * to_missing
    below = -np.inf if first == ABSENT else (first - low) / width
    above = np.inf if last == np.inf else (last - low) / width
    gap = max(0.5, below, 1 - above) if np.isnan(value) else max(0.0, below - value, value - above)
    gap = min(gap, to_missing)
    return gap * gap


@kernel
def _differing(first: Any, second: Any, top_bits: Any) -> Any:
    """How many of the packed fields differ. The compiler turns the count of bits into one instruction."""
    bits = first ^ second
    bits = (((bits & ~top_bits) + ~top_bits) | bits) & top_bits
    bits -= (bits >> np.uint64(1)) & _PAIRS
    bits = (bits & _NIBBLES) + ((bits >> np.uint64(2)) & _NIBBLES)
    return np.int64((((bits + (bits >> np.uint64(4))) & _BYTES) * _ONES) >> np.uint64(56))


@kernel
def _replace_greatest(heap: Any, value: float) -> None:
    place = 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= value:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = value


@kernel
def search(
    links: Any, boxes: Any, cells: Any, words: Any, order: Any, owner: Any, nominal: Any, top_bits: Any,
    values: Any, lows: Any, widths: Any, asked_words: Any, folds: Any,
    k: int, start: int, found: Any, sums: Any, ends: Any,
) -> tuple[int, int]:  # fmt: skip
    """List in `found` the points about as near to each query as its k-th, from `start` until room runs out.

    Gives the first query not searched and the cost. `ends` says where each query's points end.
    """
    nearest = np.empty(k)
    waiting, waiting_bounds = np.empty(DEEPEST + 2, dtype=np.int64), np.empty(DEEPEST + 2)
    query, count, cost = start, 0, 0
    while query < len(values) and count + len(cells) <= len(found):
        value, low, width, word = values[query], lows[query], widths[query], asked_words[query]
        nearest[:] = np.inf
        reach, most_differing, first = np.inf, 64, count
        waiting[0], waiting_bounds[0], top = 0, 0.0, 1
        for column in range(len(nominal)):
            waiting_bounds[0] += _least_term(
                value[column], -np.inf, np.inf, nominal[column], low[column], width[column]
            )
        while top:
            top -= 1
            node, bound = waiting[top], waiting_bounds[top]
            while bound <= reach and links[node, LEFT]:
                cost += NODE_COST
                column = links[node, COLUMN]
                ours, scale = value[column], (nominal[column], low[column], width[column])
                bound -= _least_term(ours, boxes[node, 0], boxes[node, 1], *scale)
                left = bound + _least_term(ours, boxes[node, 2], boxes[node, 3], *scale)
                right = bound + _least_term(ours, boxes[node, 4], boxes[node, 5], *scale)
                waiting[top], waiting_bounds[top] = links[node, LEFT] + (left <= right), max(left, right)
                top += max(left, right) <= reach
                node, bound = links[node, LEFT] + (left > right), min(left, right)
            if bound > reach:
                continue
            cost += CODE_COST * (links[node, STOP] - links[node, START])
            for point in range(np.uint64(links[node, START]), np.uint64(links[node, STOP])):
                differing = _differing(word, words[point], top_bits)
                if differing > most_differing:
                    continue
                cost += CELL_COST * cells.shape[1]
                total = float(differing)
                for column in range(cells.shape[1]):
                    cell = cells[point, column]
                    gap = value[column] - (cell - low[column]) / width[column]
                    if nominal[column] or not abs(gap) < np.inf:
                        total += _least_term(
                            value[column], cell, cell, nominal[column], low[column], width[column]
                        )
                    else:
                        total += gap * gap
                if total <= reach and owner[order[point]] != folds[query]:
                    found[count], sums[count] = point, total
                    count += 1
                    if total < nearest[0]:
                        _replace_greatest(nearest, total)
                        # These sums are not in attribute order, so they may be off in the last bits.
                        reach = nearest[0] * (1 + 1e-11)
                        most_differing = int(min(reach, 64.0))
        last, count = count, first
        for place in range(first, last):
            if sums[place] <= reach:
                found[count] = found[place]
                count += 1
        ends[query] = count
        query += 1
    return query, cost
