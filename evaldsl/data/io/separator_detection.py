"""Detects the separator of delimited text."""

import csv
import re
from collections import Counter
from contextlib import suppress

from evaldsl.data.io.csv_records import split_lines
from evaldsl.data.number_parsing import number_readings
from evaldsl.diagnostics.number_format import MARKS

NAME_KEYS = {
    "\t": "data.read.tab", ";": "data.read.semicolon", "|": "data.read.bar", ",": "data.read.comma",
    "  ": "data.read.spaces", " ": "data.read.spaces",
}  # fmt: skip
"""The separators in order of preference. Two spaces mean two or more, for cells that contain spaces."""


def for_language(language: str) -> str:
    """Return the CSV separator that spreadsheets expect: a semicolon where the decimal mark is a comma."""
    decimal_mark, *_ = MARKS[language]
    return ";" if decimal_mark == "," else ","


def usual_decimal_mark(separator: str) -> str:
    """Return the decimal mark of a spreadsheet that saves CSV with this separator."""
    return "," if separator == ";" else "."


def detect_in_header(line: str) -> str:
    """Return the comma, semicolon or tab, whichever occurs most often outside quotes in a header line."""
    return max(",;\t", key=re.sub('"[^"]*"', "", line).count)


def detect(head: list[str]) -> str:
    """Return the separator that gives the most rows of equal width."""
    head = [line for line in head if line.strip() and not line.startswith("#")] or head
    tables = {separator: _rows(head, separator) for separator in NAME_KEYS if _occurs(separator, head)}
    regular = {separator: _regular_rows(rows) for separator, rows in tables.items()}
    if any(_has_decimal_commas(rows, len(head)) for separator, rows in regular.items() if separator != ","):
        regular.pop(",", None)
    for family in ("\t;|,", ("  ", " ")):
        found = [separator for separator in family if 2 * len(regular.get(separator, ())) >= len(head)]
        if found:
            best = max(found, key=lambda separator: len(regular[separator]))
            return " " if best == "\t" and _is_aligned_by_hand(tables, regular) else best
    return max(",;\t|", key=lambda separator: len(regular.get(separator, ())))


def _occurs(separator: str, head: list[str]) -> bool:
    return any(separator in line.replace("\u00a0", " ") for line in head) or separator == " "


def _rows(head: list[str], separator: str) -> list[list[str]]:
    """Return the rows that precede any quoting error."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(split_lines(head, separator))
    return rows


def _regular_rows(rows: list[list[str]]) -> list[list[str]]:
    """Return the rows of the most common width, among those that have several cells."""
    split_rows = [row for row in rows if len(row) > 1 and (any(row[1:]) or len(row) > 2)]
    widths = Counter(map(len, split_rows)).most_common(1)
    return [row for row in split_rows if len(row) == widths[0][0]]


def _has_decimal_commas(rows: list[list[str]], lines: int) -> bool:
    """Whether these rows are most of the table, and the only commas in them are in numbers."""
    cells = [cell.strip() for row in rows[1:] for cell in row if "," in cell]
    are_numbers = all(cell[-1] != "," and number_readings(cell) for cell in cells)
    return 2 * len(rows) >= lines and bool(cells) and are_numbers


def _is_aligned_by_hand(tables: dict[str, list[list[str]]], regular: dict[str, list[list[str]]]) -> bool:
    """Detect runs of tabs used for alignment: tabs give ragged rows, but whitespace gives even ones."""
    has_runs = any("" in row[1:-1] for row in tables["\t"])
    return has_runs and len(regular["\t"]) < len(regular[" "]) == len(tables[" "])
