"""Turns a calculation into equations that show each step's formula, substituted numbers and result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from evaldsl.diagnostics import Message, Text
from evaldsl.diagnostics.catalogue import catalogue_section
from evaldsl.formula import Calculation, Constant, Input, Lookup, Operation, Step, Term, evaluate_term
from evaldsl.report.document import Capitalised, Equation, Equations
from evaldsl.report.math_notation import (
    Fenced,
    Fraction,
    ListedNumber,
    Math,
    Power,
    Root,
    Row,
    Symbol,
    to_plain_text,
    with_shared_decimals,
)

SIGNS = {"+": " + ", "-": " − ", "*": " · "}
MAX_SUM_LENGTH = 68
"""A sum or list with more characters than this shows only its first items and its last."""
MAX_ITEMS, FIRST_ITEMS = 12, 3
ROUNDING_ERROR = 1e-14
MAY_BE_TINY = (
    "p",
    "companion_p",
    "own_densities",
    "other_densities",
    "own_product",
    "other_product",
    "posterior",
)
SUM, PRODUCT, QUOTIENT, ATOM = range(4)

SERIES = {"sum": ("Σ ", "+", SUM), "product": ("Π ", "*", PRODUCT)}
"""The symbol of each operation over a list, the sign between its items, and their precedence."""

Expression = tuple[Math, int]
"""Notation, with the precedence of its outermost operator."""


def build_equations(working: Calculation, title: Text | None = None, upto: str | None = None) -> Equations:
    """Return a block with every step, or with only the steps that the step `upto` depends on."""
    steps = working.steps if upto is None else _steps_leading_to(upto, working)
    values = {name: _zero_if_negligible(name, value) for name, value in working.values.items()}
    return Equations(title, tuple(_equation(step, values) for step in steps), legend=_legend(steps))


def numeric_equation(caption: Text, working: Calculation) -> Equation:
    """Return the one step of a calculation whose inputs have no symbols, in numbers only."""
    (goal,), values = working.goals, working.values
    result = _zero_if_negligible(goal.name, values[goal.name])
    return Equation(caption, (_expression(goal.term, values)[0], _value(result)[0]))


def step_values(working: Calculation) -> Iterator[tuple[Step, float]]:
    """Yield each step that has a scalar value, with that value."""
    values = ((step, working.values[step.name]) for step in working.steps)
    return (
        (step, float(_zero_if_negligible(step.name, value))) for step, value in values if not np.ndim(value)
    )


def _legend(steps: Sequence[Step]) -> tuple[tuple[Symbol, Text], ...]:
    """Return the symbol and meaning of each input that the catalogue explains."""
    derived, explained = {step.name for step in steps}, catalogue_section("report", "en")["symbols"]
    leaves = (leaf for step in steps for leaf in _inputs(step.term))
    names = {leaf.symbol: leaf.name for leaf in leaves if leaf.name in explained and leaf.name not in derived}
    return tuple((Symbol(symbol), Message(f"report.symbols.{name}")) for symbol, name in names.items())


def _zero_if_negligible(name: str, value: Any) -> Any:
    """Replace floating-point residue with zero. Only a probability can really be so small."""
    return value if name in MAY_BE_TINY else np.where(np.abs(value) < ROUNDING_ERROR, 0.0, value)


def _steps_leading_to(goal: str, working: Calculation) -> list[Step]:
    needed = {goal}
    for step in reversed(working.steps):
        if step.name in needed:
            needed.update(leaf.name for leaf in _inputs(step.term))
    return [step for step in working.steps if step.name in needed]


def _inputs(term: Term) -> Iterator[Input]:
    if isinstance(term, Input):
        yield term
    elif isinstance(term, Operation):
        for operand in term.operands:
            yield from _inputs(operand)


def _equation(step: Step, values: Mapping[str, Any]) -> Equation:
    sides = [Symbol(step.symbol), _expression(step.term, None)[0]]
    if not np.ndim(values[step.name]):
        sides.append(_expression(step.term, values)[0])
    sides.append(_value(values[step.name])[0])
    distinct = [side for before, side in zip([None, *sides], sides, strict=False) if side != before]
    return Equation(Capitalised(Message(f"steps.{step.name}")), tuple(distinct))


def _expression(term: Term, values: Mapping[str, Any] | None) -> Expression:
    """Return the term in symbols or, if `values` is given, in numbers."""
    if isinstance(term, Constant):
        return _value(term.value)
    if isinstance(term, Input):
        return (Symbol(term.symbol), ATOM) if values is None else _value(values[term.name])
    if isinstance(term, Lookup):
        items = tuple(_argument(each, values) for each in term.operands)
        return Fenced(items, "⌈⌉") if term.sign == "ceil" else Fenced(items, name=Symbol(term.sign)), ATOM
    assert isinstance(term, Operation)
    if term.sign in SERIES:
        return _series(term.sign, term.operands[0], values)
    return _operation(term.sign, *(_expression(operand, values) for operand in term.operands))


def _operation(sign: str, first: Expression, second: Expression = (0, ATOM)) -> Expression:
    match sign:
        case "sqrt":
            return Root(first[0]), QUOTIENT
        case "abs":
            return Fenced((first[0],), "||"), ATOM
        case "negative":
            return Row(("−", _parenthesised(first, PRODUCT))), SUM
        case "/":
            return Fraction(first[0], second[0]), QUOTIENT
        case "^":
            return Power(_parenthesised(first, ATOM), second[0]), QUOTIENT
        case "*":
            return Row(
                (_parenthesised(first, PRODUCT), SIGNS[sign], _parenthesised(second, PRODUCT))
            ), PRODUCT
    return Row((first[0], SIGNS[sign], _parenthesised(second, PRODUCT))), SUM


def _parenthesised(expression: Expression, min_precedence: int) -> Math:
    math, precedence = expression
    return math if precedence >= min_precedence else Fenced((math,))


def _argument(term: Term, values: Mapping[str, Any] | None) -> Math:
    """Return an argument of a table look-up, evaluated to a single number if `values` is given."""
    if values is None:
        return _expression(term, None)[0]
    return _value(evaluate_term(term, **values))[0]


def _series(operation: str, term: Term, values: Mapping[str, Any] | None) -> Expression:
    symbol, sign, precedence = SERIES[operation]
    if values is None:
        return Row((symbol, _parenthesised(_expression(term, None), PRODUCT))), PRODUCT
    lists = {leaf.name: _listed(values[leaf.name]) for leaf in _inputs(term) if np.ndim(values[leaf.name])}

    def one_term(position: int) -> Math:
        return _parenthesised(
            _expression(term, {**values, **{name: items[position] for name, items in lists.items()}}), PRODUCT
        )

    terms = _elided(one_term, max(map(len, lists.values()), default=1))
    parts = tuple(part for each in terms for part in (SIGNS[sign], each))
    return (Row(parts[1:]), precedence) if parts else (0.0, ATOM)


def _listed(values: Any) -> list[float]:
    """Return the numbers of a list, with the same decimals for those that `_elided` may show."""
    items = np.ravel(values).tolist()
    if len(items) <= MAX_ITEMS:
        return with_shared_decimals(items)
    *first, last = with_shared_decimals([*items[:FIRST_ITEMS], items[-1]])
    return [*first, *items[FIRST_ITEMS:-1], last]


def _elided(item: Callable[[int], Math], length: int) -> list[Math]:
    """Return all the items if they fit a line, and otherwise the first ones and the last."""
    if length <= MAX_ITEMS and (_fits_line(whole := [item(at) for at in range(length)]) or length <= 2):
        return whole
    shown: list[Math] = [item(0), "…", item(length - 1)]
    for position in range(1, min(FIRST_ITEMS, length - 2)):
        if not _fits_line(longer := [*shown[:-2], item(position), *shown[-2:]]):
            break
        shown = longer
    return shown


def _fits_line(items: list[Math]) -> bool:
    return sum(len(to_plain_text(item, "en")) + len(SIGNS["+"]) for item in items) <= MAX_SUM_LENGTH


def _value(value: Any) -> Expression:
    if np.ndim(value):
        items = _listed(value)
        return Fenced(tuple(_elided(items.__getitem__, len(items)))), ATOM
    return value if isinstance(value, ListedNumber) else float(value), SUM if value < 0 else ATOM
