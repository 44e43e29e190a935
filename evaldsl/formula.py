"""A statistic that one can work by hand, as a tree of named steps.

Evaluating it gives the value, printing it gives the worked solution, swapping a step gives a
slip, and pinning a step gives follow-through.
"""

import operator
from collections.abc import Callable, Mapping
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
    "sum": lambda values: np.sum(values, axis=-1 if np.ndim(values) else None),
}


class Term:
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


class Input(Term):
    """A number or a list of numbers that is given. In a symbol, what follows `_` is a subscript."""

    def __init__(self, name: str, symbol: str) -> None:
        self.name, self.symbol = name, symbol


class Step(Input):
    """A named line of the working. Its caption is the catalogue's `steps.NAME`."""

    def __init__(self, name: str, symbol: str, term: Term) -> None:
        super().__init__(name, symbol)
        self.term = term


class Operation(Term):
    def __init__(self, sign: str, *operands: Operand) -> None:
        self.sign = sign
        self.function = OPERATIONS.get(sign, float)
        self.operands = tuple(each if isinstance(each, Term) else Constant(each) for each in operands)


class Lookup(Operation):
    """What a student reads off a printed table, such as a quantile. It is written `sign(operands)`."""

    def __init__(self, sign: str, function: Callable[..., Any], *operands: Operand) -> None:
        super().__init__(sign, *operands)
        self.function = function


def sqrt(term: Term) -> Term:
    return Operation("sqrt", term)


def absolute(term: Term) -> Term:
    return Operation("abs", term)


def total(term: Term) -> Term:
    """The sum over the lists in the term."""
    return Operation("sum", term)


class Working(NamedTuple):
    """A formula worked out on some inputs. An undefined value is NaN."""

    goals: tuple[Step, ...]
    inputs: Mapping[str, Any]
    steps: tuple[Step, ...]
    """In the order in which one works them."""
    values: Mapping[str, Any]
    """Of every input and step, by name."""

    def value(self, name: str) -> float:
        return float(self.values[name])


def work(
    *goals: Step,
    inputs: Mapping[str, Any],
    swap: Mapping[str, Term] | None = None,
    pin: Mapping[str, float] | None = None,
    adjust: Callable[[Step, Any], Any] | None = None,
) -> Working:
    """Work out the goals.

    `swap` gives steps another term, `pin` gives steps or inputs a value, and `adjust` changes each
    step's value before it is used, as rounding does.
    """
    values = {**inputs, **(pin or {})}
    steps: list[Step] = []

    def evaluate(term: Term) -> Any:
        if isinstance(term, Step) and term.name not in values:
            step = Step(term.name, term.symbol, swap[term.name]) if swap and term.name in swap else term
            value = evaluate(step.term)
            values[step.name] = adjust(step, value) if adjust else value
            steps.append(step)
        if isinstance(term, Input):
            return values[term.name]
        if isinstance(term, Operation):
            return term.function(*map(evaluate, term.operands))
        assert isinstance(term, Constant)
        return term.value

    with np.errstate(all="ignore"):
        for goal in goals:
            evaluate(goal)
    return Working(goals, inputs, tuple(steps), values)


def evaluated(term: Term, **inputs: Any) -> Any:
    """The value alone. Inputs may be arrays, to work out many cases at once."""
    return work(Step("", "", term), inputs=inputs).values[""]
