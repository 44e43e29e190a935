"""Where a statement's models are to work: the tables, their classes and the costs of mistakes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats
from evaldsl.data.dataset import Dataset
from evaldsl.data.names import find_class
from evaldsl.data.table import Table
from evaldsl.diagnostics import Message, refusal
from evaldsl.engine.scope import Scope
from evaldsl.language.nodes import Word


class Stage(NamedTuple):
    """Where models are to work."""

    dataset: Dataset
    """What they train on."""
    table: Table
    """What they classify: the dataset's own table, or another."""
    classes: tuple[str, ...]
    """The dataset's, and then any that only the other table has."""
    judged: Flags
    """The rows that need an answer."""
    costs: "Floats | None"
    seed: int
    is_other: bool = False


def own_stage(scope: Scope, dataset: Dataset, seed: int) -> Stage:
    classes, judged = dataset.examples.classes, ~dataset.examples.target.missing()
    return Stage(dataset, dataset.table, classes, judged, cost_matrix(scope, classes), seed)


def cost_matrix(scope: Scope, classes: Sequence[str]) -> "Floats | None":
    """Rows are actual."""
    if not scope.prices:
        return None
    costs = 1 - np.eye(len(classes))
    priced: dict[tuple[int, ...], Word] = {}
    for actual, predicted, amount in scope.prices:
        with scope.noting(actual.place):
            cell = tuple(find_class(classes, word.text, word.place) for word in (actual, predicted))
            if cell in priced:
                raise refusal(
                    Message("engine.cost_twice", line=priced[cell].place.line), Message("engine.reset_costs")
                )
            costs[cell], priced[cell] = amount, actual
    return costs
