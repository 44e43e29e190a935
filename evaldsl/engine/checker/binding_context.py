"""The tables, classes and misclassification costs to which a statement's models are bound."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats
from evaldsl.data.dataset import Dataset
from evaldsl.data.name_matching import find_class
from evaldsl.data.table import Table
from evaldsl.diagnostics import Message, user_error
from evaldsl.engine.checker.scope import Scope
from evaldsl.language.nodes import Word


class BindingContext(NamedTuple):
    """Models train on `dataset` and classify `table`, which may be an external table."""

    dataset: Dataset
    table: Table
    classes: tuple[str, ...]
    """The dataset's classes come first, and then any that only the external table has."""
    needs_prediction: Flags
    """It flags the rows of `table` that need a prediction."""
    costs: "Floats | None"
    seed: int
    is_external: bool = False
    split_follows_time: bool | None = None
    """Whether a test that splits `dataset` does so in order of time. It is None if nothing is split off."""

    @property
    def tunes_in_time_order(self) -> bool:
        if self.split_follows_time is None:
            return self.dataset.examples.times is not None
        return self.split_follows_time


def context_for(scope: Scope, dataset: Dataset, seed: int) -> BindingContext:
    classes, needs_prediction = dataset.examples.classes, ~dataset.examples.target.missing()
    return BindingContext(
        dataset, dataset.table, classes, needs_prediction, cost_matrix(scope, classes), seed
    )


def cost_matrix(scope: Scope, classes: Sequence[str]) -> "Floats | None":
    """Return the costs with actual classes in the rows, or None if the script declares none."""
    if not scope.costs:
        return None
    costs = 1 - np.eye(len(classes))
    declared: dict[tuple[int, ...], Word] = {}
    for actual, predicted, amount in scope.costs:
        with scope.collect_errors(actual.location):
            cell = tuple(find_class(classes, word.text, word.location) for word in (actual, predicted))
            if cell in declared:
                cause = Message("engine.cost_twice", line=declared[cell].location.line)
                raise user_error(cause, Message("engine.reset_costs"))
            costs[cell], declared[cell] = amount, actual
    return costs
