"""The value of a key that the script states: an expression, or yes or no."""

from collections.abc import Callable, Mapping
from functools import cached_property, reduce
from math import isclose
from typing import Any

import numpy as np

from evaldsl.classroom.grading.asked_value import AskedValue
from evaldsl.engine import plan
from evaldsl.engine.expressions import evaluate_expression
from evaldsl.formula import OPERATIONS, Calculation, Input, Lookup, Operation, Step, Term, calculate

# These give NaN, not an error, where rounding by hand takes an operand out of their domain.
_LOOKUPS: dict[str, Callable[..., Any]] = {
    "min": lambda *operands: reduce(np.minimum, operands),
    "max": lambda *operands: reduce(np.maximum, operands),
    "ln": np.log,
    "log2": np.log2,
}
_KEEP_WHOLE = ("+", "-", "*", "^", "abs", "min", "max")


class StatedValue(AskedValue):
    """An asked value that is in no result, and so has no slips and no follow-through."""

    def __init__(self, value: object, kind: type, within: float | None = None) -> None:
        self.result = self.holder = self.interval = None  # type: ignore[assignment]
        self.value, self.kind, self.within = value, kind, within
        self.keys, self.name, self.side = ("value",), "value", "both"
        self.form = self._form()

    @cached_property
    def solution(self) -> Calculation | None:
        return None


class YesNoValue(StatedValue):
    def __init__(self, is_yes: bool) -> None:
        super().__init__(is_yes or None, bool)  # As in a comparison's `better`, None stands for no.

    @property
    def is_defined(self) -> bool:
        return True


class ExpressionValue(StatedValue):
    def __init__(self, key: plan.ExpressionKey, operands: Mapping[str, AskedValue]) -> None:
        self.expression, self.operands = key.expression, operands
        """The values that the expression refers to, by their references."""
        value = evaluate_expression(key.expression, lambda reference: operands[reference.text].value)
        self._is_integer = value is not None and isclose(value, round(value), rel_tol=1e-12, abs_tol=1e-12)
        # The handout must not reveal that a quotient happens to be whole in this variant.
        is_count = self._is_integer and _is_always_whole(key.expression)
        super().__init__(
            round(value or 0) if self._is_integer else value, int if is_count else float, key.within
        )

    @property
    def is_whole(self) -> bool:
        return self._is_integer

    @property
    def is_rate(self) -> bool:
        return self.form == "number" and abs(self.value) <= 1

    @cached_property
    def calculation(self) -> Calculation:
        """The expression as one step, whose inputs have no symbols."""
        inputs: dict[str, Any] = {}
        step = Step(self.name, "", self._term(self.expression, inputs))
        return calculate(step, inputs=inputs)

    @cached_property
    def working(self) -> Calculation:
        return self._stated() if self.is_whole else self.calculation

    def _term(self, expression: plan.Expression, inputs: dict[str, Any]) -> Term:
        if not isinstance(expression, plan.Call):
            value = expression if isinstance(expression, float) else self.operands[expression.text].value
            inputs[name := f"operand_{len(inputs)}"] = float(value)
            return Input(name, "")
        name, terms = expression.function, [self._term(each, inputs) for each in expression.operands]
        if name == "-" and expression.operands[0] == 0:
            return Operation("negative", terms[1])
        return Operation(name, *terms) if name in OPERATIONS else Lookup(name, _LOOKUPS[name], *terms)


def _is_always_whole(expression: plan.Expression) -> bool:
    if isinstance(expression, plan.Call):
        return expression.function in _KEEP_WHOLE and all(map(_is_always_whole, expression.operands))
    return expression.is_integer() if isinstance(expression, float) else expression.kind is int
