"""Arithmetic expressions over the results of a script."""

import math
import operator
from collections.abc import Callable
from typing import NamedTuple

from evaldsl.engine import plan


class Function(NamedTuple):
    """A function or an operator, with the fewest and the most operands that it takes."""

    apply: Callable[..., float]
    fewest: int = 1
    most: float = 1


OPERATORS = {
    "+": Function(operator.add, 2, 2),
    "-": Function(operator.sub, 2, 2),
    "*": Function(operator.mul, 2, 2),
    "/": Function(operator.truediv, 2, 2),
    "^": Function(math.pow, 2, 2),
}
FUNCTIONS = {
    "sqrt": Function(math.sqrt),
    "abs": Function(abs),
    "min": Function(min, 2, math.inf),
    "max": Function(max, 2, math.inf),
    "ln": Function(math.log),
    "log2": Function(math.log2),
}


def evaluate_expression(
    expression: plan.Expression, value_of: Callable[[plan.Reference], object]
) -> float | None:
    """Return the value of an expression, or None if any part of it is undefined."""
    if isinstance(expression, plan.Call):
        operands = [evaluate_expression(each, value_of) for each in expression.operands]
        function = OPERATORS.get(expression.function) or FUNCTIONS[expression.function]
        try:
            value: object = None if None in operands else function.apply(*operands)
        except (ArithmeticError, ValueError):
            return None
    else:
        value = value_of(expression) if isinstance(expression, plan.Reference) else expression
    return value if isinstance(value, int | float) and math.isfinite(value) else None
