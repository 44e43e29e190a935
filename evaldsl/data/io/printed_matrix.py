"""Finds a confusion matrix as Weka, R, pandas or NumPy print it, or as people lay it out.

The result is an ordinary table. Its corner cell says which axis is which, if the headings do.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat, takewhile
from typing import NamedTuple

from evaldsl.data.cell_normalization import all_trimmed
from evaldsl.data.io.cleanup import clean_up
from evaldsl.data.io.csv_records import QuotingError, Row, read_records
from evaldsl.data.io.raw_table import RawTable, ReadRequest, check_size
from evaldsl.data.io.separator_detection import NAME_KEYS
from evaldsl.data.matrix_axes import (
    OPPOSITE,
    TOTALS,
    axes_named,
    axis_of_heading,
    rows_axis,
    rows_axis_in_caption,
    strip_axis_name,
)
from evaldsl.data.name_matching import match_labels
from evaldsl.data.nominal import from_rows
from evaldsl.data.number_parsing import number_readings
from evaldsl.diagnostics import Message, error_location, normalize_name

_ARRAY = r"\[\s*(\[[^][]*\](?:[\s,]*+\[[^][]*\])*)[\s,]*\]"
_R_INDEX = r"\[(,\d+|\d+,)\]"
_OUTPUT_PREFIX = r"(?m)^(##|#>)"
"""knitr and reprex put this before each line of R's output."""
_ERROR_MARGIN = "-err.-"
"""mlr adds a row and a column with this name."""
_ERROR_COLUMN = "class.error"
"""R's randomForest adds a column with this name."""
_HEADER_LINES = 200


class _Line(NamedTuple):
    """The cells of a line that are not empty."""

    number: int
    cells: list[str]
    counts: int
    """The number of cells at the end that are numbers."""


def matrix_in_text(content: bytes, request: ReadRequest) -> RawTable | None:
    """Return the matrix, or None if the text is not laid out in any known way."""
    text = re.sub(_R_INDEX, "", content.decode().replace("\N{NO-BREAK SPACE}", " "))
    if all(re.match(_OUTPUT_PREFIX, line) for line in text.splitlines() if line.strip()):
        text = re.sub(_OUTPUT_PREFIX, "", text)
    lines = re.split(r"\r\n?|\n", text)
    if rows := _from_weka(lines, request) or _from_array(text):
        return _as_table(rows, request)
    for separator in [request.options.separator] if request.options.separator else NAME_KEYS:
        try:
            grid = list(read_records((line + "\n" for line in lines), separator))
        except QuotingError:
            continue
        if table := matrix_in_grid(grid, request, lines):
            return table
    return None


def matrix_in_grid(grid: Sequence[Row], request: ReadRequest, text: Sequence[str] = ()) -> RawTable | None:
    """Return the matrix among these cells, or None. `text` holds the lines that they were split from."""
    lines = []
    for number, cells in grid:
        if filled := [cell for cell in all_trimmed(cells) if not re.fullmatch(r"[-=+:|\s]{3,}|\|?", cell)]:
            lines.append(_Line(number, filled, len(list(takewhile(number_readings, reversed(filled))))))
    wanted = request.options.header
    if not wanted and (rows := _without_row_names(lines)):
        return _as_table(rows, request)
    for at, line in enumerate(lines[:_HEADER_LINES]):
        is_inside_counts = at > 0 and min(line.counts, lines[at - 1].counts) > 1
        is_candidate = line.number == wanted or (wanted is None and not is_inside_counts)
        if is_candidate and (rows := _below_header(lines, at, text, request)):
            return _as_table(rows, request)
    return None


def _as_table(rows: list[Row], request: ReadRequest) -> RawTable:
    header, *body = rows
    check_size(len(body), len(header.cells), request.location())
    for line, cells in body:
        if len(cells) != len(header.cells):
            cause = Message("tool_output.uneven_matrix", found=len(cells) - 1, width=len(header.cells) - 1)
            raise request.error(cause, Message("published_results.matrix_layout"), line)
    split = from_rows((row.cells for row in body), len(header.cells))
    columns, kept, notes = clean_up(header.cells, split, request.location(header.line))
    read = (Message("tool_output.read.matrix"), *notes)
    return RawTable(columns, lambda row: request.location(body[kept[row]].line), read)


def _from_weka(lines: list[str], request: ReadRequest) -> list[Row]:
    headers = [number for number, line in enumerate(lines, 1) if re.search(r"<-+ ?classified as", line)]
    if request.options.header in headers:
        headers = [request.options.header]
    if not headers:
        return []
    if len(headers) > 1:
        hint = Message("tool_output.choose_header", lines=headers)
        raise request.error(Message("tool_output.several_matrices"), hint, headers[1])
    rows = []
    for number, line in enumerate(lines[headers[0] :], headers[0] + 1):
        if found := re.fullmatch(r"([\d\s]+)\|\s*[a-z]+ = (.+)", line):
            rows.append(Row(number, [found[2].strip(), *found[1].split()]))
        elif rows and line.strip():
            break
    return [Row(headers[0], ["actual", *(row.cells[0] for row in rows)]), *rows] if rows else []


def _from_array(text: str) -> list[Row]:
    """Read nested brackets, as NumPy and Python print them."""
    arrays = list(re.finditer(_ARRAY, text))
    if len(arrays) != 1:
        return []
    rows = []
    for found in re.compile(r"\[([^][]*)\]").finditer(text, *arrays[0].span(1)):
        cells = [cell.removesuffix(".") for cell in found[1].replace(",", " ").split()]
        rows.append(Row(text.count("\n", 0, found.start()) + 1, cells))
    return _named(rows, [], rows_axis_in_caption(text))


def _without_row_names(lines: list[_Line]) -> list[Row]:
    """Read a square of numbers, which may have the classes above it."""
    size = len(lines[-1].cells) if lines else 0
    above, square = lines[:-size], lines[-size:]
    is_square = len(square) == size > 1 and all(line.counts == len(line.cells) == size for line in square)
    if not is_square or len(above) > 1 or (above and len(above[0].cells) != size):
        return []
    classes = above[0].cells if above else []
    if re.search("confusi|matri[xz]", normalize_name(title := " ".join(classes))) or axes_named(title):
        return []
    return _named([Row(line.number, line.cells) for line in square], classes, None)


def _named(rows: list[Row], classes: list[str], down: str | None) -> list[Row]:
    """Name the rows and columns. The classes are 0, 1, 2… by default, which is scikit-learn's order."""
    classes = classes or list(map(str, range(len(rows))))
    header = Row(rows[0].line, [_corner(down or "actual"), *classes])
    return [header, *(Row(row.line, [name, *row.cells]) for name, row in zip(classes, rows, strict=True))]


def _corner(down: str) -> str:
    return f"{down}/{OPPOSITE[down]}"


def _below_header(lines: list[_Line], at: int, text: Sequence[str], request: ReadRequest) -> list[Row]:
    """Return the table if this line names the classes of the counts below it."""
    header, (body, beside) = lines[at], _body(lines[at + 1 :])
    above = " ".join(lines[at - 1].cells) if at else ""
    for width, side, labels in _possible_layouts(body, header):
        corner, columns = _split_header(header.cells, labels, width)
        if beside and corner and not axis_of_heading(above):  # pandas names the columns in the corner.
            top, left, is_printed = corner, beside, True
        else:
            is_printed = _has_heading_line(text, header.number, corner)
            top, left = above, beside or side or (corner if is_printed or axis_of_heading(above) else "")
        counts = [line.cells[-width:] for line in body]
        if labels[-1] == columns[-1] == _ERROR_MARGIN:
            labels, columns, counts = labels[:-1], columns[:-1], [row[:-1] for row in counts[:-1]]
        if columns[-1] == _ERROR_COLUMN:
            columns, counts = columns[:-1], [row[:-1] for row in counts]
        if is_printed and not _have_same_classes(labels, columns):
            labels, columns, counts = _padded(labels, columns, counts)
        if _have_same_classes(labels, columns):
            notes = (" ".join(line.cells) for line in lines if not line.counts and line is not header)
            stated = filter(None, map(rows_axis_in_caption, notes))
            with error_location(request.location(header.number)):
                down = rows_axis(top, left, corner) or next(stated, None)
            names = [_corner(down) if down else "" if corner in columns else corner, *columns]
            numbers = chain((line.number for line in body), repeat(header.number))
            rows = zip(numbers, labels, counts, strict=False)
            return [Row(header.number, names), *(Row(line, [label, *cells]) for line, label, cells in rows)]
    return []


def _body(lines: list[_Line]) -> tuple[list[_Line], str]:
    """Return the rows of counts at the start, and a heading of the rows that has a line to itself."""
    body: list[_Line] = []
    heading = ""
    for line in lines:
        words = " ".join(line.cells)
        fewest_counts = min(2, body[0].counts) if body else 1
        if len(line.cells) > 1 and line.counts >= fewest_counts and " : " not in words:
            body.append(line)
        elif not heading and (axis_of_heading(words) or (not body and len(line.cells) == 1)):
            heading = words
        else:
            # A row with a mistake in it must not pass for the text that follows the matrix.
            is_adjacent = body and line.number == body[-1].number + 1
            return [] if is_adjacent and any(map(number_readings, line.cells[1:2])) else body, heading
    return body, heading


def _possible_layouts(body: list[_Line], header: _Line) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the number of counts in a row, the heading beside the rows, and the rows' names.

    There are several readings, because a class may end in a number or start with a word such as `real`.
    """
    most = min((min(line.counts, len(line.cells) - 1) for line in body), default=0)
    for width in (most, most - 1):
        if 0 < width <= len(header.cells):
            labels = [" ".join(line.cells[:-width]) for line in body]
            yield width, "", labels
            yield width, *_split_side_heading(labels)


def _split_side_heading(labels: list[str]) -> tuple[str, list[str]]:
    """Take a heading such as `Actual` from the one row that it stands beside."""
    headed = {}
    for row, words in enumerate(map(str.split, labels)):
        if ends := [end for end in range(1, len(words)) if axis_of_heading(" ".join(words[:end]))]:
            headed[row] = " ".join(words[: ends[-1]]), " ".join(words[ends[-1] :])
    if len(headed) != 1 or len(labels) < 2:
        return "", labels
    [(row, (heading, label))] = headed.items()
    return heading, [*labels[:row], label, *labels[row + 1 :]]


def _split_header(cells: list[str], labels: list[str], width: int) -> tuple[str, list[str]]:
    """Return the corner and the columns' names. Names with spaces are told apart by the rows' names."""
    line = " " + " ".join(cells)
    if len(labels) == width and line.endswith(in_order := " " + " ".join(labels)):
        return line.removesuffix(in_order).strip(), labels
    names: list[str] = []
    longest_first = sorted(labels, key=len, reverse=True)
    while name := next((each for each in longest_first if line.endswith(" " + each)), None):
        line, names = line.removesuffix(" " + name), [name, *names]
        longest_first.remove(name)
    if len(labels) == len(names) == width:
        return line.strip(), names
    pairs = list(map(" ".join, zip(cells[-2 * width :: 2], cells[1 - 2 * width :: 2], strict=False)))
    if len(cells) >= 2 * width and strip_axis_name(pairs)[1]:
        return " ".join(cells[: -2 * width]), pairs
    return " ".join(cells[:-width]), cells[-width:]


def _has_heading_line(text: Sequence[str], header: int, corner: str) -> bool:
    """Detect R's layout, in which the line above the header is indented past the corner, even if blank."""
    if not corner or header < 2 or not text:
        return False
    above, line = text[header - 2], text[header - 1]
    return len(above) - len(above.lstrip(" ")) >= len(line) - len(line.lstrip(" ")) + len(corner)


def _classes(names: list[str]) -> list[str]:
    return names[:-1] if len(names) > 1 and normalize_name(names[-1]) in TOTALS else names


def _have_same_classes(labels: list[str], columns: list[str]) -> bool:
    """Compare the names as they are, since `ALL` may be a class, and then without totals or axis names."""
    plain = [strip_axis_name(_classes(names))[0] for names in (labels, columns)]
    return any(
        len(down) == len(across) > 1 and None not in match_labels(down, across)
        for down, across in ((labels, columns), plain)
    )


def _padded(
    labels: list[str], columns: list[str], counts: list[list[str]]
) -> tuple[list[str], list[str], list[list[str]]]:
    """Add zeros for the classes that a cross-tabulation leaves out of one axis because they never occur."""
    down, across = _classes(labels), _classes(columns)
    if not (set(down) < set(across) or set(across) < set(down)):
        return labels, columns, counts
    classes = list(dict.fromkeys(down + across))
    rows = [dict(zip(across, row, strict=False)) for row in counts[: len(down)]]
    rows += [{}] * (len(classes) - len(down))
    return classes, classes, [[row.get(name, "0") for name in classes] for row in rows]
