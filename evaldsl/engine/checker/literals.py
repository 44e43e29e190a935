"""Reads a statement's words as numbers and text, and substitutes the variables of `vary`."""

import re
from fractions import Fraction
from textwrap import dedent

from evaldsl.data.name_matching import matching_name
from evaldsl.diagnostics import Message, format_number, suggestion, translate, user_error
from evaldsl.engine.checker.scope import Scope
from evaldsl.language.nodes import BooleanOperation, Clauses, Condition, Word
from evaldsl.language.number_literals import is_out_of_range, parse_fraction, parse_integer

LARGEST_COUNT = 10**12
LARGEST_SEED = 2**62
PLACEHOLDER = re.compile(r"(?<!\{)\{(\w+)\}(?!\})")


def clause_words(clauses: Clauses, keyword: str) -> tuple[Word, ...]:
    return clauses[keyword].values if keyword in clauses else ()


def clause_texts(clauses: Clauses, keyword: str) -> tuple[str, ...]:
    return tuple(word.text for word in clause_words(clauses, keyword))


def clause_word(clauses: Clauses, keyword: str) -> Word | None:
    return clauses[keyword].values[0] if keyword in clauses else None


def values(scope: Scope, word: Word) -> tuple[Fraction, ...]:
    """Return the word's number, ignoring any percent sign, or all the values of the variable it names."""
    if word.form != "placeholder" and (typed := parse_fraction(word.text)) is not None:
        return (typed,)
    if is_out_of_range(word.text):
        cause = Message("engine.number.out_of_range", word=word.text)
        raise user_error(cause, Message("engine.number.range"), word.location)
    names = list(scope.variables)
    if (name := matching_name(word.text, names)) is not None:
        return scope.variables[name]
    if word.form == "placeholder":
        cause = Message("engine.vary.unknown", name=word.text)
        raise scope.unknown_name(word, cause, suggestion(word.text, names))
    hint = suggestion(word.text, names) if names else Message("engine.number.example")
    raise scope.unknown_name(word, Message("engine.number.not_one", word=word.text), hint)


def number(scope: Scope, word: Word) -> Fraction:
    first, *others = values(scope, word)
    if others:
        cause = Message("engine.vary.is_list", name=word.text, count=len(others) + 1)
        raise user_error(cause, None, word.location)
    return first / 100 if word.percent else first


def integer(scope: Scope, word: Word, least: int = 1, most: int = LARGEST_COUNT) -> int:
    value = number(scope, word)
    is_decimal = parse_fraction(word.text) is not None and parse_integer(word.text) is None
    if value.denominator != 1 or word.percent or is_decimal:
        cause = Message("engine.number.not_whole", word=word.typed)
        raise user_error(cause, Message("engine.number.digits"), word.location)
    if not least <= value <= most:
        key = "engine.number.too_small" if value < least else "engine.number.too_large"
        raise user_error(Message(key, value=str(value), least=least, most=most), None, word.location)
    return int(value)


def seed(scope: Scope, word: Word) -> int:
    return integer(scope, word, -LARGEST_SEED, LARGEST_SEED)


def shares(scope: Scope, word: Word, ends: bool = True) -> list[Fraction]:
    """Return proportions between 0 and 1. `ends` tells whether 0 and 1 themselves are allowed."""
    found = [value / 100 if word.percent else value for value in values(scope, word)]
    for value in found:
        if not (0 <= value <= 1 if ends else 0 < value < 1):
            is_percentage = 1 <= value <= 100 and not word.percent and "/" not in word.text
            hint = Message("engine.number.percent", word=word.text) if is_percentage else None
            key = "engine.number.not_share" if ends else "engine.number.not_inner_share"
            raise user_error(Message(key, word=word.typed), hint, word.location)
    return found


def share(scope: Scope, word: Word, ends: bool = True) -> Fraction:
    number(scope, word)
    return shares(scope, word, ends)[0]


def confidence(scope: Scope, word: Word) -> float:
    value = number(scope, word)
    level = float(value / 100 if value >= 50 and not word.percent else value)
    if not 0.5 <= level <= 1 - 1e-9:
        cause = Message("engine.number.level", word=word.typed)
        raise user_error(cause, Message("engine.number.level_example"), word.location)
    return level


def substituted(scope: Scope, word: Word) -> Word:
    """Replace a `{NAME}` word by its value, written as in a script. Return any other word unchanged."""
    if word.form != "placeholder":
        return word
    value = number(scope, word._replace(percent=False))
    return word._replace(text=str(value) if value.denominator == 1 else repr(float(value)), form="bare")


def table_text(scope: Scope, word: Word) -> str:
    """Return the text of a pasted table, with each `{NAME}` replaced by its value."""

    def replacement(found: re.Match[str]) -> str:
        return substituted(scope, word._replace(text=found[1], form="placeholder")).text

    return PLACEHOLDER.sub(replacement, word.text) if scope.variables else word.text


def text(scope: Scope, word: Word) -> str:
    """Return text with each `{NAME}` formatted for the reader. With no variables, braces stay as text."""

    def replacement(found: re.Match[str]) -> str:
        drawn = values(scope, word._replace(text=found[1], form="placeholder"))
        numbers = [format_number(float(value), "plain", scope.language) for value in drawn]
        if len(numbers) == 1:
            return numbers[0]
        return translate(Message("common.between_numbers"), scope.language).join(numbers)

    plain = unindented(word)
    return PLACEHOLDER.sub(replacement, plain) if scope.variables else plain


def unindented(word: Word) -> str:
    return dedent(word.text).strip() if word.form == "table" else word.text


def substitute_variables(scope: Scope, condition: Condition) -> Condition:
    """Replace the variables in a condition by their values."""
    if isinstance(condition, BooleanOperation):
        return condition._replace(parts=tuple(substitute_variables(scope, part) for part in condition.parts))
    is_order = condition.relation not in ("in", "missing")
    # Only a number can stand after `<`, so there a bare name is a variable too.
    words = (
        w._replace(form="placeholder") if is_order and w.text in scope.variables else w
        for w in condition.values
    )
    return condition._replace(values=tuple(substituted(scope, word) for word in words))
