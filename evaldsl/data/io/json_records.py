"""Reads JSON Lines, and a JSON array of flat objects. Each object is a row, and its keys name the columns."""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from types import NoneType
from typing import Any

import numpy as np

from evaldsl.data.cell_normalization import trimmed
from evaldsl.data.io.cleanup import named_columns
from evaldsl.data.io.raw_table import RawTable, ReadRequest, check_size
from evaldsl.data.nominal import relabelled
from evaldsl.data.number_parsing import EXACT_INTEGER_LIMIT, number_to_text
from evaldsl.data.table import Column
from evaldsl.diagnostics import EvaldslError, Message

_SPACE = re.compile(r"\s*")


def starts_as_json(content: bytes) -> bool:
    return re.match(rb'\s*(\[\s*(\{|\]\s*\Z)|\{\s*["}])', content) is not None


def read_json(content: bytes, request: ReadRequest) -> RawTable:
    text = content.decode()
    cells = _Cells(_records(text, request))
    if not cells.keys:
        raise request.error(Message("data.empty"))
    starts, names = cells.starts, list(map(trimmed, cells.keys))
    check_size(len(starts), len(names), request.location())
    columns = []
    for key, values, as_typed in zip(cells.keys, cells.columns(), request.as_typed(names), strict=True):
        kinds = set(map(type, values))
        if kinds & {list, dict}:
            row = next(row for row, value in enumerate(values) if isinstance(value, list | dict))
            cause, hint = Message("data.nested", column=key), Message("tool_output.json_layout")
            raise request.error(cause, hint, _line(text, starts[row]))
        is_numeric = not as_typed and _are_exact_numbers(values, kinds)
        columns.append(Column("", np.array(values, np.float64)) if is_numeric else _labels(values, kinds))
    return RawTable(
        named_columns(names, columns, request.location()),
        lambda row: request.location(_line(text, starts[row])),
        (Message("tool_output.read.json"),),
    )


class _Cells:
    """The values of all the objects in one list, which takes far less memory than the objects do."""

    def __init__(self, records: Iterable[tuple[int, dict[str, Any]]]) -> None:
        self.keys: dict[str, int] = defaultdict(count().__next__)
        self.starts = array("q")
        self._values: list[Any] = []
        self._columns: list[int] = []
        self._widths: list[int] = []
        for start, record in records:
            self.starts.append(start)
            self._widths.append(len(record))
            self._columns += map(self.keys.__getitem__, record)
            self._values += record.values()

    def columns(self) -> Iterator[list[Any]]:
        """Yield the values of each key, with None for an object that lacks it."""
        values = np.fromiter(self._values, object, len(self._values))
        columns = np.array(self._columns, np.min_scalar_type(len(self.keys)))
        rows = np.repeat(np.arange(len(self.starts), dtype=np.int32), self._widths)
        for cells in np.split(np.argsort(columns, kind="stable"), np.cumsum(np.bincount(columns))[:-1]):
            column = np.full(len(self.starts), None)
            column[rows[cells]] = values[cells]
            yield column.tolist()


def _records(text: str, request: ReadRequest) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with the position at which it starts."""

    def error(key: str, position: int) -> EvaldslError:
        hint = Message("tool_output.json_layout")
        return request.error(Message(f"tool_output.{key}"), hint, _line(text, position))

    decode = json.JSONDecoder().raw_decode
    position, end = len(text) - len(text.lstrip()), len(text.rstrip())
    between = _SPACE
    if text[position] == "[":
        if text[end - 1] != "]":
            raise error("bad_json", end - 1)
        position, end = len(text) - len(text[position + 1 :].lstrip()), end - 1
        between = re.compile(r"\s*(,\s*|(?=\]\s*\Z))")
    while position < end:
        try:
            record, stop = decode(text, position)
        except (ValueError, RecursionError):
            raise error("bad_json", position) from None
        if not isinstance(record, dict):
            raise error("not_an_object", position)
        yield position, record
        if (gap := between.match(text, stop)) is None:
            raise error("bad_json", stop)
        position = gap.end()


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _are_exact_numbers(values: list[Any], kinds: set[type]) -> bool:
    if not kinds <= {int, float, NoneType}:
        return False
    return int not in kinds or all(abs(each) < EXACT_INTEGER_LIMIT for each in values if type(each) is int)


def _labels(values: list[Any], kinds: set[type]) -> Column:
    """Spell each distinct value once, unless there are equal values with two spellings, as 1 and true."""
    if float in kinds or {int, bool} <= kinds:
        values = list(map(_cell, values))
    positions: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(positions.__getitem__, values), np.int32, len(values))
    return relabelled(Column("", codes), list(map(_cell, positions)))


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # An escape may give half of a surrogate pair.
    if value is None or value != value:
        return ""
    return number_to_text(value) if isinstance(value, float) else json.dumps(value)
