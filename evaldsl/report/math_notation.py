"""A tree of mathematical notation, and its conversion to one line of plain text."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from evaldsl.diagnostics import Message, format_number, translate
from evaldsl.diagnostics.number_format import shared_style

MAX_WITH_DECIMALS = 1000
TRANSLATED_SYMBOLS = (
    *("TP", "TN", "R", "R_i", "R_w", "S", "S_i", "FPR", "FNR", "NPV", "BA", "MCC"),
    *("SE", "L", "L_0", "U", "CD", "GR", "SI"),
)
"""These symbols differ between languages."""
ITALICS = {
    ord(first) + offset: start + offset
    for first, start, letters in (("A", 0x1D434, 26), ("a", 0x1D44E, 26), ("α", 0x1D6FC, 25))
    for offset in range(letters)
} | {ord("h"): ord("ℎ")}


class Symbol(NamedTuple):
    """A variable or a function name. The text after `_` is a subscript."""

    text: str


class Row(NamedTuple):
    """A horizontal sequence of parts, in which a string is an operator."""

    parts: "tuple[Math, ...]"


class Fraction(NamedTuple):
    top: "Math"
    bottom: "Math"


class Root(NamedTuple):
    body: "Math"


class Power(NamedTuple):
    base: "Math"
    exponent: "Math"


class Fenced(NamedTuple):
    """A list in brackets, optionally preceded by a function's name."""

    items: "tuple[Math, ...]"
    marks: str = "()"
    name: Symbol | None = None


class ListedNumber(float):
    """A number that is written with the decimals of the others in its list, as in 0.20 + 0.23."""

    style: str


Math: TypeAlias = float | str | Symbol | Row | Fraction | Root | Power | Fenced


def with_shared_decimals(values: Iterable[float]) -> list[float]:
    numbers = [ListedNumber(value) for value in values]
    style = shared_style([round(n, 4) if abs(n) >= 1 else float(f"{n:.4g}") for n in numbers], "plain")
    if style == "plain":
        return list(map(float, numbers))
    for number in numbers:
        number.style = style
    return [*numbers]


def format_operand(value: float, language: str) -> str:
    """Format with four decimals from 1 up, as in statistical tables, and else four significant digits."""
    if isinstance(value, ListedNumber):
        return format_number(float(value), value.style, language)
    if 1 <= abs(value) < MAX_WITH_DECIMALS:
        return format_number(round(value, 4), "plain", language)
    return format_number(value, "", language)


def argument_separator(language: str) -> str:
    return translate(Message("common.between_numbers"), language)


def is_variable(base: str) -> bool:
    """Return whether the symbol is a single letter, which is set in italics, unlike TP."""
    return sum(map(str.isalpha, base)) == 1


def is_tall(math: object) -> bool:
    """Return whether the notation contains a fraction."""
    return isinstance(math, Fraction) or (isinstance(math, tuple) and any(map(is_tall, math)))


def to_plain_text(math: Math, language: str) -> str:
    match math:
        case str():
            return math
        case Symbol(text):
            return (
                translate(Message(f"report.initials.{text}"), language)
                if text in TRANSLATED_SYMBOLS
                else text
            )
        case Row(parts):
            return "".join(to_plain_text(part, language) for part in parts)
        case Fraction(top, bottom):
            return f"{_parenthesised(top, language)} / {_parenthesised(bottom, language)}"
        case Root(body):
            return "√" + _parenthesised(body, language)
        case Power(base, exponent):
            return to_plain_text(base, language) + (
                "²" if exponent == 2 else "^" + _parenthesised(exponent, language)
            )
        case Fenced(items, marks, name):
            inside = argument_separator(language).join(to_plain_text(item, language) for item in items)
            return (name.text if name else "") + marks[0] + inside + marks[1]
    return format_operand(math, language)


def _parenthesised(math: Math, language: str) -> str:
    text = to_plain_text(math, language)
    return f"({text})" if isinstance(math, Row | Fraction) else text
