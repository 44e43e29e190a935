"""Reads an answer as a confusion matrix."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from evaldsl.classroom.answers.numbers import read_number
from evaldsl.classroom.answers.readings import Reading, one_of
from evaldsl.classroom.answers.spelling import normalize
from evaldsl.classroom.answers.tokens import kinds_of, numbers_of, tokenize
from evaldsl.diagnostics import Message

Matrix: TypeAlias = tuple[tuple[float, ...], ...]

_CELLS = {
    r"[tv]p|true positives?|verdaderos positivos": (0, 0),
    r"fn|false negatives?|falsos negativos": (0, 1),
    r"fp|false positives?|falsos positivos": (1, 0),
    r"[tv]n|true negatives?|verdaderos negativos": (1, 1),
}
_CELL_NAME = re.compile(rf"\b({'|'.join(_CELLS)})s?\b")
_NOTED_CELL = re.compile(rf"(\d+) ?\({_CELL_NAME.pattern}\)")
_NO_CELL = re.compile(r"\b(?:row|fila) \d ?(?=:)|\b(\d) ?[x*] ?\1\b|^(?:total|n) ?[:=]? ?\d+$", re.MULTILINE)
_ROW_END = re.compile(r"[\n;/]|\. (?=:)|\\\\|[\])}] ?,? ?[\[({]|,(?= +\0_\d+\0 : \d+ \d)")
_WEKA_LABEL = re.compile(r"\| ?[a-z]{1,3} ?= ?(.*)")
_PREDICTED = re.compile(r"\b(?:pred|clasific|classif)")
_ROWS_PREDICTED = re.compile(
    r"\b(?:(?:rows|filas){0}pred|(?:columns|columnas){0}{1}|pred\w* ?[\\/] ?{1})".format(
        r"[ :=]{1,3}(?:(?:are|son|the|las?|clases?) ){0,3}", "(?:actual|real|true)"
    )
)
_MARKER = re.compile("\0_(\\d+)\0")


class _Row(NamedTuple):
    cells: list[float]
    classes: list[int]
    """The classes that the row names."""
    is_predicted: bool = False
    has_words: bool = False
    has_arithmetic: bool = False


def read_matrix(text: str, classes: Sequence[str], positive: str | None = None) -> Reading[Matrix]:
    """Return a square matrix with a row per actual class, in the order of `classes`.

    Labels put rows and columns in that order; with none, they stay as typed. With two classes and a
    `positive` one, `TP = 7, FN = 2, FP = 3, TN = 2` is read too.
    """
    text = re.sub(r"(?i)\\(?=pred|actual|real|true)", r" \\ ", text)  # A table's corner is no LaTeX command.
    text, names = _NO_CELL.sub("", normalize(text).replace("\0", "")), [normalize(name) for name in classes]
    if _CELL_NAME.search(text):
        cells = _named_cells(text)
        if len(cells) != 4 or len(classes) != 2 or positive not in classes:
            return Reading((), Message("answers.no_matrix", size=len(classes)))
        order = (0, 1) if positive == classes[0] else (1, 0)
        return Reading((tuple(tuple(cells[row, column] for column in order) for row in order),))
    lines = _ROW_END.split(_marked(text, names))
    found: list[Matrix] = []
    for commas_separate in (True, False) if "," in text else (False,):
        rows = [row for line in lines if (row := _row(line, names, commas_separate))]
        if _ROWS_PREDICTED.search(text):
            rows = [row._replace(is_predicted=True) for row in rows]
        if matrix := _arranged(rows, names):
            found.append(matrix)
    whole = [matrix for matrix in found if all(cell.is_integer() for row in matrix for cell in row)]
    doubt = Message("answers.comma_two_ways" if found else "answers.no_matrix", size=len(names))
    return one_of(whole or found, doubt)


def _named_cells(text: str) -> dict[tuple[int, int], float]:
    """Pair each name with a number: `TP FN… 7 2…`, `7 TP, 2 FN…`, `7 (TP)…` or `FN = 9 - 7 = 2`."""
    opening, *pieces = _CELL_NAME.split(text)
    places = [cell for name in pieces[::2] for each, cell in _CELLS.items() if re.fullmatch(each, name)]
    values = [number.value for number in numbers_of(tokenize(text, count=True, commas_separate=True))]
    if len(noted := _NOTED_CELL.findall(text)) == len(places):
        values = [float(digits) for digits, _ in noted]
    elif len(values) != len(places) and not opening.rstrip(" ")[-1:].isdigit():
        lines = (piece.strip(" )=:\n").partition("\n")[0].strip(" ,;.") for piece in pieces[1::2])
        readings = (read_number(line, count=True) for line in lines)
        values = [reading.options[0].value for reading in readings if not reading.doubt]
    return dict(zip(places, values, strict=True)) if len(places) == len(values) == 4 else {}


def _marked(text: str, names: list[str]) -> str:
    """Replace class names with markers, since they may hold digits and slashes. Numeric names stay."""
    text = re.sub(r"(?m)^.*<-+ ?classified as.*$", "", text)
    places = {name: at for at, name in enumerate(names) if name and not re.fullmatch(r"-?[\d.]+", name)}

    def weka_label(found: re.Match[str]) -> str:
        name = found[1].strip()
        return f" \0_{names.index(name)}\0" if name in names else ""

    text = _WEKA_LABEL.sub(weka_label, text)
    if not places:
        return text
    words = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    return re.sub(rf"(?<![\w\0])(?:{words})(?!\w)", lambda found: f" \0_{places[found[0]]}\0 ", text)


def _row(line: str, names: list[str], commas_separate: bool) -> _Row | None:
    found = tokenize(_MARKER.sub(" ", line), count=True, commas_separate=commas_separate)
    cells = [number.value for number in numbers_of(found)]
    kinds = kinds_of(found)
    classes = [int(position) for position in _MARKER.findall(line)]
    is_worked = "#" in kinds or any(f"n{sign}n" in kinds for sign in "-+*=o")
    row = _Row(cells, classes, bool(_PREDICTED.search(line)), "w" in kinds, is_worked)
    return row if cells or classes else None


def _without_working(rows: list[_Row], size: int) -> list[_Row]:
    """Drop the sums and the sentences with numbers that lead up to the matrix."""
    spare = sum(bool(row.cells) for row in rows) - size
    for at, (row, following) in enumerate(pairwise(rows)):
        is_sentence = row.has_words and not following.cells
        if at >= spare or not row.cells or not (row.has_arithmetic or is_sentence):
            return rows[at:]
    return rows


def _without_totals(body: list[_Row], size: int) -> list[_Row]:
    """Drop a last column and a last row that hold the sums of the others."""
    if all(len(row.cells) == size + 1 and sum(row.cells[:-1]) == row.cells[-1] for row in body):
        body = [row._replace(cells=row.cells[:-1]) for row in body]
    sums = [sum(column) for column in zip(*(row.cells for row in body[:size]), strict=False)]
    return body[:size] if len(body) == size + 1 and body[-1].cells == sums else body


def _arranged(rows: list[_Row], names: list[str]) -> Matrix | None:
    size = len(names)
    rows = _with_numbers_as_labels(_without_working(rows, size), names)
    if any(row.has_arithmetic for row in rows):
        return None
    body = _without_totals([row for row in rows if row.cells], size)
    if len(body) == 1 and len(body[0].cells) == size * size and not body[0].classes:
        body = [_Row(body[0].cells[start : start + size], []) for start in range(0, size * size, size)]
    if len(body) != size or any(len(row.cells) != size for row in body):
        return None
    if all(row.has_words and not row.classes for row in body):
        return None
    down = [position for row in body for position in row.classes]
    across = [position for row in rows if not row.cells for position in row.classes]
    down, across = down or across or list(range(size)), across or down or list(range(size))
    if sorted(down) != list(range(size)) or sorted(across) != list(range(size)):
        return None
    matrix = [[body[down.index(i)].cells[across.index(j)] for j in range(size)] for i in range(size)]
    if all(row.is_predicted for row in body):
        return tuple(zip(*matrix, strict=True))
    return tuple(map(tuple, matrix))


def _with_numbers_as_labels(rows: list[_Row], names: list[str]) -> list[_Row]:
    """Where the class names are numbers, treat an extra first row or column as the labels."""
    places = {float(name): at for at, name in enumerate(names) if re.fullmatch(r"-?\d+(\.\d+)?", name)}
    size = len(names)
    if len(places) != size or len(rows) < size:
        return rows
    head, body = rows[:-size], rows[-size:]
    if len(head) == 1 and sorted(head[0].cells) == sorted(places):
        head = [_Row([], [places[cell] for cell in head[0].cells])]
    if all(len(row.cells) == size + 1 and row.cells[0] in places for row in body):
        body = [_Row(row.cells[1:], [places[row.cells[0]]], row.is_predicted) for row in body]
    return head + body
