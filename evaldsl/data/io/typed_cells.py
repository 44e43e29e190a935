"""Splits a table that is only to be printed into its cells, which stay exactly as they were typed."""

import csv
import re
from textwrap import dedent

from evaldsl.data.io import separator_detection
from evaldsl.data.io.csv_records import split_lines
from evaldsl.diagnostics import Message, user_error

_MARKDOWN_RULE = re.compile(r"[\s|:]*-{3}[\s|:-]*")


def typed_cells(text: str) -> list[list[str]]:
    """Return rows of equal width. A header that lacks one cell is taken to have an empty corner."""
    lines = [
        line for line in dedent(text).splitlines() if line.strip() and not _MARKDOWN_RULE.fullmatch(line)
    ]
    if not lines:
        raise user_error(Message("content.empty_table"))
    if all(line.strip().startswith("|") for line in lines):
        lines, separator = [line.strip()[1:].removesuffix("|") for line in lines], "|"
    else:
        separator = separator_detection.detect([line.replace("#", "_") for line in lines])
    try:
        header, *rows = ([cell.strip() for cell in row] for row in split_lines(lines, separator))
    except csv.Error:
        raise user_error(Message("data.open_quote"), Message("data.close_quote")) from None
    if rows and separator.isspace() and max(map(len, rows)) == len(header) + 1:
        header.insert(0, "")
    for row in rows:
        if any(row[len(header) :]):
            cause = Message("content.long_row", first=row[0], count=len(row), width=len(header))
            raise user_error(cause, Message("data.quote_cells"))
    return [header, *((row + [""] * len(header))[: len(header)] for row in rows)]
