"""One tree from start to finish: room is set aside, the kernels run, and what they leave is kept."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.learners.tree.coding import ROW_BITS, Coded
from evaldsl.learners.tree.gains import new_slate
from evaldsl.learners.tree.growing import grow, new_offers
from evaldsl.learners.tree.predicting import predict
from evaldsl.learners.tree.pruning import Caution, prune
from evaldsl.learners.tree.room import (
    ROOT,
    Nodes,
    OutOfNodes,
    OutOfPlaces,
    OutOfTallies,
    Tallies,
    new_room,
    new_tallies,
)
from evaldsl.learners.tree.running import Runner

Made = TypeVar("Made")

RUNNER = Runner(grow, prune, predict)


class Built(NamedTuple):
    nodes: Nodes
    """Those that pruning cut off are still among them, out of the root's reach."""
    tallies: Tallies


class Allowance:
    """Room per row. How much a table needs shows only in use, so it doubles when it falls short."""

    def __init__(self) -> None:
        self._per_row: dict[type[Exception], float] = {OutOfPlaces: 4.0, OutOfNodes: 1.0, OutOfTallies: 4.0}

    def within(self, rows: int, attempt: Callable[[int, int, int], Made]) -> Made:
        """Call `attempt` with numbers of places, nodes and tallies, until they are enough."""
        while True:
            granted = dict(self._per_row)
            try:
                return attempt(*(int(share * (rows + 16)) for share in granted.values()))
            except (OutOfPlaces, OutOfNodes, OutOfTallies) as lack:
                self._per_row[type(lack)] = 2 * granted[type(lack)]


def build(table: Coded, trains: Flags, min_leaf: float, caution: Caution, allowance: Allowance) -> Built:
    rows = np.flatnonzero(trains & (table.labels >= 0))
    keys = table.labels[rows].astype(np.int64) << ROW_BITS | rows
    lists, branches = 1 + int(table.lists.max(initial=0)), int(table.branches.max(initial=0))

    def grown(places: int, nodes: int, kept: int) -> Built:
        room, tallies = new_room(keys, places, lists, branches, nodes), new_tallies(table.classes, 0)
        slate, offers = new_slate(table, branches), new_offers(table, int(trains.sum()))
        RUNNER.run(grow, table, trains, min_leaf, room, tallies, slate, offers)
        return Built(room.nodes[: room.used[0]], tallies)

    def pruned(places: int, nodes: int, kept: int) -> Built:
        room, tallies = new_room(keys, places, 1, branches, nodes, full), new_tallies(table.classes, kept)
        RUNNER.run(prune, table.codes, table.rows, caution, room, tallies)
        return Built(room.nodes[: room.used[0]], tallies)

    full = allowance.within(len(rows), grown).nodes
    return allowance.within(len(rows), pruned)


def probabilities_of(tree: Built, codes: Ints, table_rows: int, rows: Ints) -> Floats:
    """For some rows of a coded table. A tree that has seen no class finds all equally likely."""
    classes = len(tree.tallies.totals)
    if tree.nodes[ROOT]["weight"] == 0:
        return np.ones((len(rows), classes)) / classes
    keys = np.arange(len(rows), dtype=np.int64) << ROW_BITS | rows
    branches = int(tree.nodes["branches"].max())

    def predicted(places: int, nodes: int, kept: int) -> Floats:
        room = new_room(keys, places, 1, branches, nodes, tree.nodes)
        probabilities = np.zeros((len(rows), classes))
        RUNNER.run(predict, codes, table_rows, room, tree.tallies, probabilities.ravel())
        return probabilities

    return Allowance().within(len(rows), predicted)
