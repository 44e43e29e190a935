"""Infers each column's type and decimal mark, finds missing values, and merges spelling variants."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evaldsl.data.cell_normalization import (
    ALWAYS_MISSING,
    all_trimmed,
    are_codes,
    means_missing,
    spelling_variants,
)
from evaldsl.data.io.raw_table import RawTable, named_in
from evaldsl.data.io.sources import ReadOptions
from evaldsl.data.nominal import relabelled
from evaldsl.data.number_parsing import (
    EXACT_INTEGER_LIMIT,
    NumberStyle,
    detect_number_style,
    has_padded_number,
    number_readings,
    parse_number,
    parse_numbers,
)
from evaldsl.data.table import Column
from evaldsl.diagnostics import Location, Message, normalize_name, user_error

_SAMPLED_CELLS = 1000


class _ScannedColumn(NamedTuple):
    cells: Column
    words: list[str | None]
    """The trimmed text of each distinct cell, or None if it is missing."""
    numbers: NumberStyle | None


def infer_types(raw: RawTable, options: ReadOptions) -> tuple[list[Column], list[Message]]:
    """Return the typed columns, and notes on the decisions made."""
    names = [column.name for column in raw.columns]
    scans = [
        _scan(column, is_named or column.name in raw.declared.nominal, options.missing)
        for column, is_named in zip(raw.columns, named_in(options.nominal, names), strict=True)
    ]
    marks = raw.marks.union(*(scanned.numbers.marks for scanned in scans if scanned.numbers))
    if len(marks) != 1 and any(scanned.numbers and scanned.numbers.ambiguous for scanned in scans):
        marks = raw.marks.union(*map(_prevailing_marks, scans)) or marks
    columns: list[Column] = []
    notes: list[Message] = []
    for scanned, kept in zip(scans, named_in(options.keep, names), strict=True):
        if scanned.cells.labels is None:
            columns.append(scanned.cells)
        elif scanned.numbers:
            mark = options.decimal or _decimal_mark(scanned, scanned.numbers, marks, raw, options.given_form)
            columns.append(_numeric(scanned, scanned.numbers, mark))
            notes += _number_notes(scanned, scanned.numbers, mark, bool(marks) or raw.separator == ",")
        else:
            words = scanned.words if kept else _merge_variants(scanned, raw, notes)
            columns.append(relabelled(scanned.cells, words))
    if "," in marks or options.decimal == ",":
        notes.insert(0, Message("data.read.decimal_comma"))
    return columns, notes


def mark_missing(column: Column, markers: Sequence[str]) -> Column:
    """Turn the values that the `missing` option lists into missing values."""
    if not markers:
        return column
    numbers = {number for number in map(parse_number, markers) if number is not None}
    if column.labels is None:
        return replace(column, values=np.where(np.isin(column.values, list(numbers)), np.nan, column.values))
    words = set(map(normalize_name, markers))
    kept = [
        None if normalize_name(label) in words or (numbers and parse_number(label) in numbers) else label
        for label in column.labels
    ]
    return relabelled(column, kept)


def _scan(cells: Column, nominal: bool, markers: Sequence[str]) -> _ScannedColumn:
    words = [None if word in ALWAYS_MISSING else word for word in all_trimmed(cells.labels or ())]
    if missing := set(map(normalize_name, markers)):
        words = [None if word is None or normalize_name(word) in missing else word for word in words]
    if nominal or not _starts_with_a_number(words):
        return _ScannedColumn(cells, words, None)
    numerals = [word if word and (word[0].isdigit() or not means_missing(word)) else None for word in words]
    present = list(filter(None, numerals))
    numbers = detect_number_style(present)
    if numbers is None or _are_long_codes(present, numbers):
        return _ScannedColumn(cells, words, None)
    return _ScannedColumn(cells, numerals, numbers)


def _starts_with_a_number(words: list[str | None]) -> bool:
    """An empty column counts as numeric, but one that holds only `NA` does not."""
    first = next((word for word in words if word and not means_missing(word)), None)
    return not any(words) if first is None else number_readings(first) is not None


def _are_long_codes(cells: list[str], numbers: NumberStyle) -> bool:
    longest = max(cells, key=len, default="") if numbers.plain == "" else ""
    return longest.isdigit() and float(longest) >= EXACT_INTEGER_LIMIT


def _prevailing_marks(scanned: _ScannedColumn) -> set[str]:
    """Return the decimal marks that a column proves, ignoring a few stray words and typing errors."""
    readings = [number_readings(word) for word in scanned.words[:_SAMPLED_CELLS] if word]
    if 2 * readings.count(None) >= len(readings):
        return set()
    proofs = Counter(reading.mark for reading in readings if reading and reading.mark)
    return {mark for mark, count in proofs.items() if 4 * count > proofs.total()}


def _decimal_mark(
    scanned: _ScannedColumn,
    numbers: NumberStyle,
    table_marks: frozenset[str],
    raw: RawTable,
    given_form: str | None,
) -> str:
    """Choose the column's own mark, else the table's, else the one that suits the given form or format."""
    if numbers.ambiguous is None:
        return "."
    marks = numbers.marks or table_marks
    if len(marks) == 1:
        return next(iter(marks))
    if not marks and given_form:
        # Counts are whole, and no rate reaches a thousand.
        return "." if ("." in numbers.ambiguous) == (given_form == "scores") else ","
    is_usual = raw.usual_mark is not None and raw.usual_mark in numbers.ambiguous
    if not marks and is_usual and (raw.separator == "," or not _suggests_thousands(scanned)):
        return "."
    point, comma = number_readings(numbers.ambiguous) or (None, None)
    message = Message("data.ambiguous_number", cell=numbers.ambiguous, column=scanned.cells.name)
    hint = Message("data.choose_decimal", point=point, comma=comma)
    raise user_error(message, hint, _first_location(scanned, numbers.ambiguous, raw))


def _suggests_thousands(scanned: _ScannedColumn) -> bool:
    """Nobody types `12.000` and `8.500` for 12 and 8.5, nor `950` among numbers with three decimals."""
    cells = [re.sub(r"[^\d.]", "", word) for word in scanned.words if word]
    are_round = all(cell.endswith("0") for cell in cells if "." in cell)
    return are_round or any(cell.isdigit() and len(cell) > 1 for cell in cells)


def _first_location(scanned: _ScannedColumn, word: str, raw: RawTable) -> Location:
    return raw.location(int((scanned.cells.values == scanned.words.index(word)).argmax()))


def _numeric(scanned: _ScannedColumn, numbers: NumberStyle, mark: str) -> Column:
    lookup = np.full(len(scanned.words), np.nan)
    present = np.fromiter(map(bool, scanned.words), dtype=bool)
    lookup[present] = parse_numbers(list(filter(None, scanned.words)), numbers, mark)
    is_padded = has_padded_number(filter(None, scanned.words))
    typed = relabelled(scanned.cells, scanned.words) if is_padded else None
    return Column(scanned.cells.name, lookup.take(scanned.cells.values), typed=typed)


def _number_notes(scanned: _ScannedColumn, numbers: NumberStyle, mark: str, is_sure: bool) -> list[Message]:
    """Return a note with an example if the way that the numbers were read is not obvious."""
    if numbers.plain is not None and (numbers.ambiguous is None or (numbers.plain == mark and is_sure)):
        return []
    examples = (word for word in scanned.words if word and not word.lstrip("-").isdigit())
    cell = numbers.ambiguous or next(examples, "")
    reading = number_readings(cell)
    if reading is None:
        return []
    return [Message("data.read.number", column=scanned.cells.name, cell=cell, value=reading.under(mark))]


def _merge_variants(scanned: _ScannedColumn, raw: RawTable, notes: list[Message]) -> list[str | None]:
    """Give the first spelling to all the words that differ only in case, accents or dashes."""
    name = scanned.cells.name
    first: dict[str | None, str] = {}
    for spellings in spelling_variants(dict.fromkeys(filter(None, scanned.words))):
        if are_codes(spellings):
            message = Message("data.ambiguous_case", column=name, spellings=spellings)
            raise user_error(
                message, Message("data.keep_case", column=name), _first_location(scanned, spellings[1], raw)
            )
        first |= dict.fromkeys(spellings[1:], spellings[0])
    if first:
        merged = list(dict.fromkeys(first.values()))
        notes.append(Message("data.read.merged", column=name, spellings=list(first), values=merged))
    return [first.get(word, word) for word in scanned.words] if first else scanned.words
