"""Reads one sheet of an Excel or OpenDocument workbook."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

import polars as pl
from fastexcel import ExcelReader, ExcelSheet, FastExcelError, read_excel

from evaldsl.data.io.cleanup import clean_up
from evaldsl.data.io.csv_records import Row
from evaldsl.data.io.excel_number_formats import zero_padded
from evaldsl.data.io.header_detection import HEAD_ROWS, find_header
from evaldsl.data.io.polars_csv import to_text_column
from evaldsl.data.io.printed_matrix import matrix_in_grid
from evaldsl.data.io.raw_table import RawTable, ReadRequest
from evaldsl.data.name_matching import match_name
from evaldsl.diagnostics import Message, suggestion, user_error
from evaldsl.diagnostics.errors import is_panic

_DAY_ZERO = "1899-12-31 "
_THREE_DECIMALS = r"^-?[1-9]\d{0,2}\.\d{3}$"


class _Sheet(NamedTuple):
    """Two reads of a sheet. As text, numbers are rounded to nine decimals; as numbers, words are lost."""

    texts: pl.DataFrame
    numbers: ExcelSheet


def read_workbook(content: bytes, request: ReadRequest) -> RawTable:
    try:
        book = read_excel(content)
        sheet = _chosen_sheet(book, content, request)
        name = sheet.numbers.name
        cells = _exact_cells(book, sheet, zero_padded(content, book.sheet_names.index(name)), request)
    except BaseException as error:
        if not (isinstance(error, FastExcelError) or is_panic(error)):
            raise
        raise request.error(
            Message("data.damaged", format="Excel"), Message("data.sheet.save_again")
        ) from None
    top = cells.head(HEAD_ROWS + (request.options.header or 0)).fill_null("").rows()
    head = [Row(line, list(row)) for line, row in enumerate(top, 1)]
    notes = [Message("data.read.sheet", sheet=name)]
    if request.options.sheet is None and (others := [other for other in book.sheet_names if other != name]):
        notes.append(Message("data.read.other_sheets", sheets=others))
    if request.options.given_form == "confusion" and (matrix := matrix_in_grid(head, request)):
        return matrix._replace(notes=(*notes, *matrix.notes))
    header = find_header(head, request)
    columns = [to_text_column(series) for series in cells.slice(header.first_row).get_columns()]
    not_rows = () if request.options.every_row else None
    columns, kept_rows, cleanup_notes = clean_up(
        header.names, columns, request.location(header.line), not_rows
    )
    return RawTable(
        columns,
        lambda row: request.location(header.first_row + int(kept_rows[row]) + 1),
        (*notes, *header.notes, *cleanup_notes),
        declared=header.declared,
    )


def _load(book: ExcelReader, name: str, kind: Literal["string", "float", "boolean"]) -> ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)


def _read_twice(book: ExcelReader, content: bytes, name: str) -> _Sheet:
    with ThreadPoolExecutor(1) as pool:  # A reader serves one thread at a time.
        numbers = pool.submit(lambda: _load(read_excel(content), name, "float"))
        return _Sheet(_load(book, name, "string").to_polars(), numbers.result())


def _chosen_sheet(book: ExcelReader, content: bytes, request: ReadRequest) -> _Sheet:
    """Return the named sheet, or else the first visible one that has more than a column of notes."""
    wanted, names = request.options.sheet, book.sheet_names
    if wanted is None:
        first = None
        for name in names:
            sheet = _read_twice(book, content, name)
            if sheet.numbers.visible != "visible" or not sheet.numbers.width:
                continue
            first = first or sheet
            if sum(series.count() > 1 for series in sheet.texts.get_columns()) > 1:
                return sheet
        if first is None:
            raise request.error(Message("data.empty"))
        return first
    position = match_name(wanted, names)
    if position is None and wanted in map(str, range(1, len(names) + 1)):
        position = int(wanted) - 1
    if position is None:
        raise user_error(
            Message("data.sheet.absent", sheet=wanted, file=request.file), suggestion(wanted, names)
        )
    return _read_twice(book, content, names[position])


def _exact_cells(
    book: ExcelReader, reads: _Sheet, digits: dict[int, int], request: ReadRequest
) -> pl.DataFrame:
    """Combine the two reads into the text of each cell."""
    texts, sheet = reads
    columns = []
    for text, number, where in zip(texts, sheet.to_polars(), sheet.selected_columns, strict=True):
        was_rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        exact = number.cast(pl.String).zip_with(was_rounded, text) if was_rounded.any() else text
        cells = exact.alias(text.name)
        columns.append(_as_shown(cells, digits.get(where.absolute_index)))
    if request.options.decimal == "," or any(column.str.contains(r"\d,\d").any() for column in columns):
        # Beside text with decimal commas, the number 1.125 gets a fourth decimal so as not to pass for 1125.
        stored = _load(book, sheet.name, "boolean").to_polars().get_columns()
        columns = [
            (column + "0").zip_with(
                (column.str.contains(_THREE_DECIMALS) & flags.is_not_null()).fill_null(False), column
            )
            for column, flags in zip(columns, stored, strict=True)
        ]
    return pl.DataFrame(columns)


def _as_shown(cells: pl.Series, digits: int | None) -> pl.Series:
    """Format cells as Excel shows them: times without a date, dates without a time, and padded codes."""
    if digits:
        cells = cells.str.zfill(digits).zip_with(cells.str.contains(r"^\d+$").fill_null(False), cells)
    if cells.str.starts_with(_DAY_ZERO).any():
        cells = cells.str.replace(rf"^{_DAY_ZERO}(\d\d:\d\d)(?::00$)?", "$1")
    return cells.str.strip_suffix(" 00:00:00")
