"""Matches the names that users type with columns and labels, tolerating case, accents and spaces."""

import unicodedata
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, count

from evaldsl.data.io.sources import PASTED
from evaldsl.data.number_parsing import EXACT_INTEGER_LIMIT, parse_number
from evaldsl.data.table import Column, Table
from evaldsl.diagnostics import Location, Message, normalize_name, suggestion, user_error

_SPANISH_BOOLEANS = {"verdadero": "true", "falso": "false"}
_BOOLEAN_VALUES = {"true": 1.0, "false": 0.0}


def _caseless_key(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())


def _loose_key(name: str) -> str:
    return " ".join(normalize_name(name).split())


def _value_key(label: str) -> Hashable:
    """Give equal keys to `1` and `1.0`, and to `TRUE` as English and Spanish Excel write it."""
    number = parse_number(label)
    if number is not None and abs(number) < EXACT_INTEGER_LIMIT:
        return number
    return _SPANISH_BOOLEANS.get(_loose_key(label), _loose_key(label))


def _boolean_key(label: str) -> Hashable:
    value = _value_key(label)
    return _BOOLEAN_VALUES.get(value, value) if isinstance(value, str) else value


_KeyFunction = Callable[[str], Hashable]
_NAME_KEYS: tuple[_KeyFunction, ...] = (str, _caseless_key, _loose_key)
_LABEL_KEYS = (*_NAME_KEYS, _value_key, _boolean_key)


def _positions(
    words: Sequence[str], choices: Sequence[str], key_functions: Sequence[_KeyFunction]
) -> list[int | None]:
    """Return each word's unique match, under the first key function that finds one."""
    found: list[int | None] = [None] * len(words)
    for key_of in key_functions:
        if None not in found:
            break
        only: dict[Hashable, int | None] = {}
        for position, key in enumerate(map(key_of, choices)):
            only[key] = None if key in only else position
        found = [only.get(key_of(word)) if at is None else at for word, at in zip(words, found, strict=True)]
    return found


def match_name(name: str, choices: Sequence[str]) -> int | None:
    """Return the index of the exact name, else of the only one that differs in case, accents or spaces."""
    return choices.index(name) if name in choices else match_names([name], choices)[0]


def matching_name(name: str, choices: Sequence[str]) -> str | None:
    """Return the choice that `match_name` finds."""
    position = match_name(name, choices)
    return None if position is None else choices[position]


def match_names(names: Sequence[str], choices: Sequence[str]) -> list[int | None]:
    return _positions(names, choices, _NAME_KEYS)


def match_labels(words: Sequence[str], labels: Sequence[str]) -> list[int | None]:
    """Match as `match_names` does, and also match `1` with `1.0` and with `true`."""
    return _positions(words, labels, _LABEL_KEYS)


def find_column(table: Table, name: str) -> Column:
    position = match_name(name, table.names)
    if position is None:
        key = "data.no_pasted_column" if table.name == PASTED else "data.no_column"
        hint = Message("data.in_index") if name in table.index else suggestion(name, table.names)
        raise user_error(Message(key, name=name, table=table.name), hint)
    return table.columns[position]


def find_label(column: Column, word: str) -> int:
    labels = column.labels or ()
    [position] = match_labels([word], labels)
    if position is None:
        raise user_error(Message("data.no_label", label=word, column=column.name), suggestion(word, labels))
    return position


def find_class(classes: Sequence[str], word: str, location: Location | None = None) -> int:
    [position] = match_labels([word], classes)
    if position is None:
        raise user_error(Message("data.no_class", label=word), suggestion(word, classes), location)
    return position


def unused_name(name: str, taken: Sequence[str]) -> str:
    """Return the name, with a number appended if it would match one that is taken."""
    like = set(map(_loose_key, taken))
    candidates = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(candidate for candidate in candidates if _loose_key(candidate) not in like)
