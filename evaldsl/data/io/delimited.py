"""Reads delimited text: CSV, TSV, space-aligned and pasted tables."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

import numpy as np

from evaldsl.data.cell_normalization import MISSING_AMONG_NUMBERS, means_missing
from evaldsl.data.io import separator_detection
from evaldsl.data.io.cleanup import LONGEST_FOOTER, clean_up
from evaldsl.data.io.csv_dialects import to_standard_csv
from evaldsl.data.io.csv_records import QuotingError, Row, read_records
from evaldsl.data.io.files import lines_of
from evaldsl.data.io.header_detection import HEAD_ROWS, Header, find_header
from evaldsl.data.io.raw_table import RawTable, ReadRequest, check_size, named_in, should_use_polars
from evaldsl.data.nominal import from_rows, label_counts
from evaldsl.data.number_parsing import detect_number_style, has_padded_number
from evaldsl.data.table import Column
from evaldsl.data.target_selection import MANY_CLASSES
from evaldsl.diagnostics import EvaldslError, Location, Message, user_error
from evaldsl.runtime import limits

LONGEST_LINE = 100 * limits.COLUMNS
_FEW_FRACTIONS = 10


class _DelimitedText:
    """The records of a text, which are parsed again from the start whenever they are needed."""

    def __init__(self, content: bytes, request: ReadRequest) -> None:
        self.original, self.request = content, request
        self.head_size = HEAD_ROWS + (request.options.header or 0)
        head = list(islice(lines_of(content), self.head_size))
        if any(len(line) > LONGEST_LINE for line in head):
            raise request.error(Message("data.too_wide", limit=limits.COLUMNS))
        declared = re.fullmatch(r'"?sep=(.)"?[;,\t]*\s*', head[0], re.IGNORECASE) if head else None
        self.skipped = 1 if declared else 0
        chosen = request.options.separator or (declared and declared[1])
        self.separator = chosen or separator_detection.detect(_sample(head, request))
        if chosen and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise user_error(Message("data.bad_separator", separator=chosen))
        self.content = to_standard_csv(content, self.separator)

    def location(self, line: int) -> Location:
        return self.request.location(
            line, next(islice(lines_of(self.original), line - 1, None), "").rstrip("\n")
        )

    def rows(self) -> Iterator[Row]:
        lines = islice(lines_of(self.content), self.skipped, None)
        try:
            yield from read_records(lines, self.separator, first_line=self.skipped + 1)
        except QuotingError as error:
            location = self.location(error.line)
            raise user_error(Message("data.open_quote"), Message("data.close_quote"), location) from None


def read_delimited(content: bytes, request: ReadRequest) -> RawTable:
    text = _DelimitedText(content, request)
    head = list(islice(text.rows(), text.head_size))
    header = find_header(head, request)
    sample = [row for row in head[header.first_row :] if any(map(str.strip, row.cells))]
    names = ["", *header.names] if _has_row_names(header, sample, text) else header.names
    check_size(content.count(b"\n") if len(content) > limits.CELLS else 0, len(names), request.location())
    short: dict[int, Row] = {}
    lines: list[int] = []
    split = (
        _split_with_polars(text, names, sample, header) if should_use_polars(content, len(names)) else None
    )
    rows = _padded_rows(text, header, names, lines, short)
    cells, marks = split or (from_rows(rows, len(names)), frozenset())
    not_rows = _lines_below_table(lines, short, text) if request.options.every_row else None
    columns, kept_rows, cleanup_notes = clean_up(names, cells, text.location(header.line), not_rows)
    if short and len(short_data_rows := np.intersect1d(list(short), kept_rows)):
        raise _wrong_width(short[int(short_data_rows[0])], names, text)

    def location(row: int) -> Location:
        at = int(kept_rows[row])
        line = lines[at] if lines else next(islice(text.rows(), head.index(sample[0]) + at, None)).line
        return text.location(line)

    key = separator_detection.NAME_KEYS.get(text.separator)
    note = Message("data.read.text", separator=Message(key) if key else text.separator)
    usual_mark = None if text.separator in ";\t" and request.lines_before is None else "."
    notes = (note, *header.notes, *cleanup_notes)
    return RawTable(columns, location, notes, usual_mark, marks, header.declared, text.separator)


def _lines_below_table(lines: list[int], short: dict[int, Row], text: _DelimitedText) -> set[int]:
    """Return the indices of the last rows, if their lines are empty or have too few cells."""
    empty = {number for number, line in enumerate(lines_of(text.content), 1) if not line.strip(" \r\n")}
    return set(takewhile(lambda row: row in short or lines[row] in empty, reversed(range(len(lines)))))


def _sample(head: list[str], request: ReadRequest) -> list[str]:
    """Return the lines from the header on, and fewer of them if the table is wide."""
    lines = head[max(0, (request.options.header or 0) - 1) :]
    return lines[: max(5, 200_000 // max(map(len, lines), default=1))]


def _has_row_names(header: Header, sample: list[Row], text: _DelimitedText) -> bool:
    """Detect R's row names, which have no header cell. Unquoted decimal commas can look the same."""
    has_extra_cell = {len(row.cells) for row in sample} == {len(header.names) + 1}
    if not has_extra_cell or not any(row.cells[-1].strip() for row in sample):
        return False
    if len({row.cells[0] for row in sample}) < len(sample):
        return False
    return text.separator.isspace() or (text.location(sample[0].line).text or "").startswith('"')


def _padded_rows(
    text: _DelimitedText, header: Header, names: list[str], lines: list[int], short: dict[int, Row]
) -> Iterator[list[str]]:
    """Yield rows of the header's width. Record their `lines`, and the `short` ones, which may be a footer."""
    width = len(names)
    needed = max((position + 1 for position, name in enumerate(names) if name), default=0)
    last_blank = -1
    for row in islice(text.rows(), header.first_row, None):
        cells = row.cells
        if len(cells) != width:
            if any(map(str.strip, cells[width:])):
                raise _wrong_width(row, names, text)
            if not any(map(str.strip, cells)):
                if last_blank == len(lines) and not text.request.options.every_row:
                    continue
                last_blank = len(lines) + 1
            elif len(cells) < needed:
                short[len(lines)] = row
                if len(short) > LONGEST_FOOTER:
                    raise _wrong_width(next(iter(short.values())), names, text)
            cells = (cells + [""] * width)[:width]
        lines.append(row.line)
        yield cells


def _wrong_width(row: Row, names: list[str], text: _DelimitedText) -> EvaldslError:
    message = Message("data.row_width", count=len(row.cells), width=len(names))
    if len(row.cells) < len(names):
        hint = Message("data.mark_missing")
    elif text.separator == "," and sum(cell.strip("- ").isdigit() for cell in row.cells) > 1:
        hint = Message("data.decimal_commas_split")
    else:
        hint = Message("data.quote_cells")
    return user_error(message, hint, text.location(row.line))


def _split_with_polars(
    text: _DelimitedText, names: list[str], sample: list[Row], header: Header
) -> tuple[list[Column], frozenset[str]] | None:
    """Return the columns and their decimal marks, or None if any row is irregular."""
    separator, options = text.separator, text.request.options
    regular = [row.cells for row in sample if len(row.cells) == len(names)]
    if not regular or len(regular) < len(sample) or separator.strip(" ") == "" or not separator.isascii():
        return None
    from evaldsl.data.io import polars_csv

    has_commas = any("," in "".join(cells) for cells in regular)
    assumed = options.decimal or ("." if separator == "," and not has_commas else None)
    padded = " " in (text.location(sample[0].line).text or "")
    may_be_class = names[-1:] if len({cells[-1] for cells in regular}) <= MANY_CLASSES else []
    as_text = named_in((*options.nominal, *options.codes, *may_be_class), names)
    guesses = [
        None
        if as_typed
        or text.request.verbatim
        or name in header.declared.nominal
        or (mark := _plain_mark(cells, assumed)) is None
        else polars_csv.NumericGuess(mark, padded)
        for name, cells, as_typed in zip(names, zip(*regular, strict=True), as_text, strict=True)
    ]
    missing = {"", "?", *(form(word) for word in MISSING_AMONG_NUMBERS for form in (str.upper, str.lower))}
    columns = polars_csv.split_columns(
        text.content, guesses, missing, separator=separator, skip_lines=sample[0].line - 1
    )
    if not columns or not _polars_read_exactly(columns, text, sample[0].line):
        return None
    marks = {
        guess.mark for guess, column in zip(guesses, columns, strict=True) if guess and column.is_numeric
    }
    return columns, frozenset(marks - {""})


def _plain_mark(cells: tuple[str, ...], assumed: str | None) -> str | None:
    """Return the decimal mark for the rest of the column, if these cells determine it."""
    present = [cell for cell in map(str.strip, dict.fromkeys(cells)) if not means_missing(cell)]
    found = detect_number_style(present) if present else None
    if found is None or found.plain is None or (found.ambiguous and found.plain != assumed):
        return None
    # Codes such as `01` and `1.10` need their text. Fractions with only a few values may be such codes.
    distinct = set(present)
    if len(distinct) <= _FEW_FRACTIONS if found.plain else has_padded_number(distinct):
        return None
    return found.plain or assumed or ""


def _polars_read_exactly(columns: list[Column], text: _DelimitedText, first_line: int) -> bool:
    """Whether polars padded no short row, and met no quote that it reads in its own way."""
    cells = "".join("\0" + "\0".join(column.labels or ()) for column in columns)
    if not len(columns[0].values) or ('"' in cells and re.search('\0 *"', cells)):
        return False
    last = columns[-1]
    if not (last.missing().any() if last.labels is None else "" in last.labels):
        return True
    expected = len(last.values) * (len(columns) - 1)
    expected += sum(line.count(text.separator) for line in islice(lines_of(text.content), first_line - 1))
    for column in columns:
        if column.labels and any(inside := [cell.count(text.separator) for cell in column.labels]):
            expected += int(label_counts(column) @ inside)
    return text.content.count(text.separator.encode()) == expected
