"""Turns a message key and its values into a sentence.

The key `data.short_row` is the entry `short_row` of `locales/LANGUAGE/data.toml`. An entry is a
sentence with `{name}` or `{name:style}` placeholders, or a table of `one` and `other`, chosen by
the value `count`. Backticks in an entry mark code; those in a value are plain text. Advice on how
to change the script goes between `[[` and `]]`, and is left out of documents.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, reduce
from itertools import pairwise
from numbers import Real
from operator import getitem
from pathlib import Path
from string import Formatter
from typing import Any, TypeAlias

from evaldsl.diagnostics.conjunctions import spanish_conjunction
from evaldsl.diagnostics.number_format import format_number, shared_style

LOCALES = Path(__file__).parent.parent / "locales"
LANGUAGES = ("en", "es")
LONGEST_LIST = 16
_ADVICE = re.compile(r" ?\[\[.*?\]\]")
_SPECIAL_IN_SHELL = re.compile(r"[\s&()',;]")
Span: TypeAlias = tuple[str, bool]
"""A piece of text, and whether it is code."""
_Field: TypeAlias = tuple[str, str | None, str | None, str | None]
_Sentence: TypeAlias = list[tuple[list[_Field], bool]]


class Message:
    """A catalogue key with the values of its placeholders: strings, numbers, messages or lists of them."""

    __slots__ = ("key", "values")

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.key, self.values) == (other.key, other.values)

    def __hash__(self) -> int:
        # The other values, such as lists, may not be hashable.
        scalars = frozenset(
            value for value in self.values.values() if isinstance(value, str | Real | Message)
        )
        return hash((self.key, scalars))

    def __repr__(self) -> str:
        return f"Message({self.key!r}, **{self.values!r})"


Text: TypeAlias = Message | str
"""A plain string is the user's own text, which is never translated or read as markup."""


def translate(text: Text, language: str) -> str:
    """Return the sentence as plain text, with code between backticks."""
    return "".join(f"`{words}`" if is_code else words for words, is_code in translate_spans(text, language))


def translate_spans(text: Text, language: str, with_advice: bool = True) -> list[Span]:
    """Return the sentence in pieces, each with a flag that says whether it is code."""
    if isinstance(text, str):
        return [(text, False)]
    entry = _parsed_entry(text.key, language, with_advice)
    if isinstance(entry, dict):
        entry = entry["one" if text.values["count"] == 1 else "other"]
    spans: list[Span] = []
    for fields, is_code in entry:
        pieces: list[Span] = []
        for literal, name, style, _ in fields:
            if literal:
                pieces.append((literal, False))
            if name is not None:
                pieces += _value_spans(text.values[name], style or "", language, with_advice)
        spans += [("".join(words for words, _ in pieces), True)] if is_code else pieces
    if language == "es":
        for position, ((words, is_code), (following, _)) in enumerate(pairwise(spans)):
            if not is_code:
                spans[position] = (spanish_conjunction(words, following), False)
    return spans


@cache
def catalogue_section(name: str, language: str) -> dict[str, Any]:
    """Return the entries of one TOML file of the catalogue."""
    return tomllib.loads((LOCALES / language / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _parsed_entry(key: str, language: str, with_advice: bool) -> _Sentence | dict[str, _Sentence]:
    name, *path = key.split(".")
    entry: Any = reduce(getitem, path, catalogue_section(name, language))
    if isinstance(entry, dict):
        return {form: _parse(sentence, with_advice) for form, sentence in entry.items()}
    return _parse(entry, with_advice)


def _parse(sentence: str, with_advice: bool) -> _Sentence:
    """Split the sentence at its backticks, and parse the placeholders of each part."""
    sentence = sentence.replace("[[", "").replace("]]", "") if with_advice else _ADVICE.sub("", sentence)
    parts = enumerate(sentence.split("`"))
    return [(list(Formatter().parse(part)), position % 2 == 1) for position, part in parts]


def _value_spans(value: object, style: str, language: str, with_advice: bool) -> list[Span]:
    if isinstance(value, Message):
        (words, is_code), *rest = translate_spans(value, language, with_advice) or [("", False)]
        is_capital = style == "capital" and not is_code
        first = 2 if words.startswith("¿") else 1
        return [(words[:first].upper() + words[first:] if is_capital else words, is_code), *rest]
    if value is None or isinstance(value, int):
        return [(format_number(value, style, language), False)]
    if isinstance(value, float | Real):
        return [(format_number(float(value), style, language), False)]
    if isinstance(value, list | tuple):
        return _list_spans(value, style, language, with_advice)
    if style == "argument" and _SPECIAL_IN_SHELL.search(str(value)):
        return [(f'"{value}"', False)]  # Double quotes work in the shells of every system.
    return [(str(value), style == "code")]


def _list_spans(items: Sequence[object], style: str, language: str, with_advice: bool) -> list[Span]:
    """Write `a, b and c` in the items' style. A style that starts with `or` gives `a, b or c`."""
    words = catalogue_section("common", language)
    last_link = words["or"] if style.startswith("or") else words["and"]
    style = style.removeprefix("or").strip()
    fractions = [item for item in items if isinstance(item, float)]
    link = words["between_numbers"] if fractions else ", "
    style = shared_style(fractions, style)
    if len(items) > LONGEST_LIST:
        shown = LONGEST_LIST - 2
        items = [*items[:shown], Message("common.more", count=len(items) - shown)]
    spans: list[Span] = []
    for position, item in enumerate(items):
        if position:
            spans.append((last_link if position == len(items) - 1 else link, False))
        spans += _value_spans(item, style, language, with_advice)
    return spans
