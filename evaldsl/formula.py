"""Formulas that can be calculated by hand, as expression trees with named steps.

Evaluating a formula gives its value and printing it gives the worked solution. Grading replaces a
step's term to model a slip, and fixes a step's value to follow through a student's earlier answer.
"""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Operand: TypeAlias = "Term | float"

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": np.true_divide,
    "^": operator.pow,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "negative": operator.neg,
    "product": partial(np.multiply.reduce, axis=-1),
    "sum": partial(np.add.reduce, axis=-1),
}


class _State(NamedTuple):
    """The values and steps evaluated so far, and the replacement terms of some steps."""

    values: dict[str, Any]
    steps: "list[Step]"
    swap: "Mapping[str, Term]"


class Term:
    """A node of an expression tree. Arithmetic on terms builds larger terms."""

    def _value(self, state: _State) -> Any:
        raise NotImplementedError

    def __add__(self, other: Operand) -> "Term":
        return Operation("+", self, other)

    def __radd__(self, other: float) -> "Term":
        return Operation("+", other, self)

    def __sub__(self, other: Operand) -> "Term":
        return Operation("-", self, other)

    def __rsub__(self, other: float) -> "Term":
        return Operation("-", other, self)

    def __mul__(self, other: Operand) -> "Term":
        return Operation("*", self, other)

    def __rmul__(self, other: float) -> "Term":
        return Operation("*", other, self)

    def __truediv__(self, other: Operand) -> "Term":
        return Operation("/", self, other)

    def __rtruediv__(self, other: float) -> "Term":
        return Operation("/", other, self)

    def __pow__(self, other: float) -> "Term":
        return Operation("^", self, other)


class Constant(Term):
    def __init__(self, value: float) -> None:
        self.value = value

    def _value(self, state: _State) -> Any:
        return self.value


class Input(Term):
    """A given number or list of numbers. In its symbol, what follows `_` is a subscript."""

    def __init__(self, name: str, symbol: str) -> None:
        self.name, self.symbol = name, symbol

    def _value(self, state: _State) -> Any:
        return state.values[self.name]


class Step(Input):
    """A named line of a calculation. Its caption is the catalogue's `steps.NAME`."""

    def __init__(self, name: str, symbol: str, term: Term) -> None:
        super().__init__(name, symbol)
        self.term = term

    def _value(self, state: _State) -> Any:
        name, (values, steps, swap) = self.name, state
        if name not in values:
            step = Step(name, self.symbol, swap[name]) if name in swap else self
            values[name] = step.term._value(state)
            steps.append(step)
        return values[name]


class Operation(Term):
    def __init__(self, sign: str, *operands: Operand) -> None:
        self.sign = sign
        self.function = OPERATIONS.get(sign, float)
        self.operands = tuple([each if isinstance(each, Term) else Constant(each) for each in operands])

    def _value(self, state: _State) -> Any:
        operands = self.operands
        if len(operands) == 2:  # This is the common case, and grading a class evaluates it a million times.
            return self.function(operands[0]._value(state), operands[1]._value(state))
        return self.function(*[each._value(state) for each in operands])


class Lookup(Operation):
    """A function that a student looks up, such as a quantile. It is written `sign(operands)`."""

    def __init__(self, sign: str, function: Callable[..., Any], *operands: Operand) -> None:
        super().__init__(sign, *operands)
        self.function = function


def sqrt(term: Term) -> Term:
    return Operation("sqrt", term)


def absolute(term: Term) -> Term:
    return Operation("abs", term)


def total(term: Term, parts: int | None = None) -> Term:
    """Return the sum over the lists in the term or, with `parts`, a list of the sums of their equal parts."""
    operation = Operation("sum", term)
    if parts is not None:
        operation.function = partial(_sums_of_parts, parts)
    return operation


def _sums_of_parts(parts: int, values: Any) -> Any:
    return values.reshape(*values.shape[:-1], parts, -1).sum(axis=-1)


def product(term: Term) -> Term:
    """Return the product over the lists in the term."""
    return Operation("product", term)


class Calculation(NamedTuple):
    """A formula evaluated on some inputs. An undefined value is NaN."""

    goals: tuple[Step, ...]
    inputs: Mapping[str, Any]
    steps: tuple[Step, ...]
    """The steps in the order of evaluation."""
    values: Mapping[str, Any]
    """The value of every input and step, by name."""

    def value(self, name: str) -> float:
        return float(self.values[name])


@np.errstate(all="ignore")
def calculate(
    *goals: Step,
    inputs: Mapping[str, Any],
    swap: Mapping[str, Term] | None = None,
    pin: Mapping[str, float] | None = None,
) -> Calculation:
    """Evaluate the goals. `swap` gives steps another term, and `pin` fixes the value of steps or inputs."""
    state = _State({**inputs, **(pin or {})}, [], swap or {})
    for goal in goals:
        goal._value(state)
    return Calculation(goals, inputs, tuple(state.steps), state.values)


@np.errstate(all="ignore")
def evaluate_term(term: Term, **inputs: Any) -> Any:
    """Return only the value. The inputs may be arrays, to evaluate many cases at once."""
    return term._value(_State(inputs, [], {}))
