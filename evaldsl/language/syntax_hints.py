"""Hints for common mistakes. They are tried only on a statement that failed to parse."""

import re

from evaldsl.diagnostics import Message
from evaldsl.language.intended_statements import intended_statement

_LONGEST_TRIED = 500
# Each pattern matches the start of a statement in lower case with single spaces, and names a hint.
_MISTAKES = (
    (r"(//|%|--|/\*)", "comment"),
    (r"(else|default|si ?no)\b|(if|rule) .* else\b", "otherwise"),
    (
        r"(target|positive|group|time|duplicates|where|ignore|only|keep|nominal|missing|sheet|join)\b",
        "data_option",
    ),
    (r"(discreti[sz](e|ar)|imput(e|ar)|replacemissingvalues)\b", "filter"),
    (r"data .* (discretize ?=|discretize$|discretise |discretizar )", "filter"),
    (r"(repeat|method|with|curve|kfold|holdout|loo)\b", "test_option"),
    (r"si\b", "english"),
    (r"test (cv|cross|k-fold|\d)", "kfold"),
    (r"test (train|use training)", "resubstitution"),
    (r"given (\d|(folds|error|accuracy|confusion) )", "given"),
    (r"model .*\bthreshold (for|best|by|[a-z]\w+ [\d.]+ ?%?$)", "threshold"),
    (r"require .*[<>≤≥].* (and|or) .*[<>≤≥]", "one_requirement"),
    (r"require [^<>≤≥]*=[^<>≤≥]*$", "relation"),
    (r"model .*= ?\d+(, ?\d+){2}", "list"),
    (r"model \w+ \w+$", "one_word"),
    (r"(if|rule) .*(∧|∨|¬|&&|\|\|| & | y | o )", "logic"),
    (r"(if|rule) .*= ?\?", "missing"),
    (r"(if|rule) (.* (and|or) )?\(?[\d.]+ ?(<=?|≤) ?[^\W\d]\w* ?(<=?|≤)", "range"),
    (r"(if|rule) .*=<", "order"),
    (r"(if|rule) .*(= [<>]|= \S*[\w][<>]=?\w)", "quote"),
    (r"(if|rule) (.*= ?\w+ (?!(and|or|then)\b)\w|[^\W\d]\w* (?!(in|is|not)\b)[^\W\d])", "quote"),
)


def hint_for_mistake(statement: str) -> Message | None:
    plain = " ".join(statement[:_LONGEST_TRIED].split())
    hints = (Message(f"syntax.slip.{key}") for pattern, key in _MISTAKES if re.match(pattern, plain.lower()))
    return intended_statement(plain) or next(hints, None)
