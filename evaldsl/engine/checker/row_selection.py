"""Checks `rows A to B` and `where CONDITION`, which choose the rows of a table."""

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.table import Table
from evaldsl.diagnostics import EvaldslError, Message, user_error
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.scope import Scope
from evaldsl.language import nodes
from evaldsl.learners.conditions import ConditionEvaluator


def selected_rows(scope: Scope, node: nodes.Data, table: Table) -> "Ints | None":
    """Return the rows that the statement keeps, or None if it keeps them all."""
    if "rows" not in node.clauses and node.where is None:
        return None
    rows = np.arange(len(table))
    if "rows" in node.clauses:
        first_word, last_word = node.clauses["rows"].values
        first = literals.integer(scope, first_word)
        last = literals.integer(scope, last_word, first)
        if last > len(table):
            cause = Message("row_selection.past_the_end", table=table.name, rows=len(table))
            raise user_error(cause, None, last_word.location)
        rows = rows[first - 1 : last]
    if node.where is not None:
        evaluator = ConditionEvaluator(table)
        rows = rows[evaluator.rows(literals.substitute_variables(scope, node.where))[rows]]
        if evaluator.faults:
            raise EvaldslError(evaluator.faults)
        if not len(rows):
            raise user_error(Message("row_selection.none", table=table.name))
    return None if len(rows) == len(table) else rows
