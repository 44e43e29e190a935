"""What a formula comes to when it is worked by hand, rounding along the way.

People differ in what they round: nothing, each named step, each operation, or some of each. All these
habits are worked at once, one to a row.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import count
from random import Random
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.formula import Input, Lookup, Operation, Step, Term, work

HABITS = 128
USUAL_HABITS = 5
"""The first rows: no rounding; then each step, and each operation, with halves going up and going down."""
_PLACES = 64
_REGROUPED = dict.fromkeys(["standard_error", "corrected_standard_error", "error_sd", "centre"], 0.004) | {
    "chance_agreement": 0.002
}
"""Books group the operations of these steps differently, which moves a rounded result by up to this share."""


class Rounding(NamedTuple):
    digits: int
    significant: bool = True
    """Otherwise the digits are decimals."""
    regrouped: bool = False


AS_ASKED = Rounding(3, regrouped=True)
TOO_EARLY = (Rounding(2), Rounding(2, significant=False))


class _Habits(NamedTuple):
    steps: Any
    """By place in the formula and habit, whether a named step there is rounded."""
    operations: Any
    halves: Floats
    drift: Floats


def last_place(value: Any, digits: int) -> Any:
    """The unit of the last of these significant digits."""
    return 10.0 ** (np.floor(np.log10(np.maximum(np.abs(value), 1e-290))) + 1 - digits)


def to_digits(value: Any, digits: int, halves: Any = 1 + 1e-9) -> Any:
    unit = last_place(value, digits)
    return np.rint(value / unit * halves) * unit


def by_hand(
    goals: Sequence[Step], values: Mapping[str, Any], swap: Mapping[str, Term], rounding: Rounding
) -> Floats:
    """The goals' values side by side, with a row for each habit."""
    habits, places = _habits(), count()
    steps: dict[str, Step] = {}

    def rounded(term: Term, masks: Any) -> Term:
        return Lookup("", partial(_round, masks[next(places) % _PLACES], rounding), term)

    def inner(term: Term) -> Term:
        if isinstance(term, Operation):
            return Lookup(term.sign, _by_row(term), *map(operand, term.operands))
        return named(term) if isinstance(term, Step) and term.name not in values else term

    def operand(term: Term) -> Term:
        is_loose = isinstance(term, Operation) or (isinstance(term, Input) and term.name in values)
        return rounded(inner(term), habits.operations) if is_loose else inner(term)

    def named(step: Step) -> Step:
        if step.name not in steps:
            term = inner(swap.get(step.name, step.term))
            if rounding.regrouped and step.name in _REGROUPED:
                term = Lookup("", partial(np.multiply, 1 + _REGROUPED[step.name] * habits.drift), term)
            is_level = step.name == "tail"
            steps[step.name] = Step(step.name, step.symbol, term if is_level else rounded(term, habits.steps))
        return steps[step.name]

    worked = work(*map(named, goals), inputs=values).values
    return np.hstack([worked[goal.name] + np.zeros((HABITS, 1)) for goal in goals])


def _round(mask: Any, rounding: Rounding, value: Any) -> Any:
    """What no habit changes stays a plain number, and counts are never rounded."""
    value = np.asarray(value, dtype=float)
    unit = last_place(value, rounding.digits) if rounding.significant else 10.0**-rounding.digits
    units = value / unit
    if value.ndim < 2 and ((abs(units - np.rint(units)) < 1e-9) | (value % 1 == 0)).all():
        return value
    return np.where(mask, np.rint(units * _habits().halves) * unit, value)


def _by_row(operation: Operation) -> Callable[..., Any]:
    function = operation.function

    def apply(*operands: Any) -> Any:
        operands = tuple(np.asarray(each, dtype=float) for each in operands)
        if all(each.ndim < 2 for each in operands):
            return np.asarray(function(*operands), dtype=float)
        if isinstance(operation, Lookup):
            return np.vectorize(function, otypes=[float])(*operands)
        return function(*operands).reshape(HABITS, -1)

    return apply


@cache
def _habits() -> _Habits:
    random = Random(0).random  # Its sequence is the same in every version of Python.
    shares = [(0.0, 0.0), (1, 0), (1, 0), (1, 1), (1, 1)]
    shares += [(random(), random() * (row % 2)) for row in range(HABITS - USUAL_HABITS)]
    steps, operations = (
        np.array([[[random() < share[kind]] for share in shares] for _ in range(_PLACES)]) for kind in (0, 1)
    )
    rows = np.arange(HABITS).reshape(-1, 1)
    halves = np.where(rows < USUAL_HABITS, rows % 2, rows // 2 % 2) * 2e-9 + 1 - 1e-9
    return _Habits(steps, operations, halves, np.where(rows < USUAL_HABITS, 0.0, rows % 3 - 1.0))
