"""Reads an answer as a confusion matrix."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from evaldsl.classroom.answers.readings import Reading, one_of
from evaldsl.classroom.answers.spelling import normalize
from evaldsl.classroom.answers.tokens import kinds_of, numbers_of, tokenize
from evaldsl.diagnostics import Message

Matrix: TypeAlias = tuple[tuple[float, ...], ...]

_CELL_NAMES = {"tp": (0, 0), "vp": (0, 0), "fn": (0, 1), "fp": (1, 0), "tn": (1, 1), "vn": (1, 1)}
_NAMED_CELL = re.compile(rf"\b({'|'.join(_CELL_NAMES)}) ?[=:]? ?(\d+(?:[.,]\d{{3}})*)")
_ROW_END = re.compile(r"[\n;/]|\\\\|[\])] ?,? ?[\[(]")
_WEKA_LABEL = re.compile(r"\| ?[a-z]{1,3} ?= ?(.*)")
_PREDICTED = re.compile(r"\b(?:pred|clasific|classif)")
_ROWS_PREDICTED = re.compile(r"\b(?:rows|filas)[ :=]{1,3}(?:(?:are|son|the|las?|clases?) ){0,3}pred")
_MARKER = re.compile("\0_(\\d+)\0")


class _Row(NamedTuple):
    cells: list[float]
    classes: list[int]
    """The classes that the row names."""
    is_predicted: bool = False
    has_words: bool = False


def read_matrix(text: str, classes: Sequence[str], positive: str | None = None) -> Reading[Matrix]:
    """Return a square matrix with a row per actual class, in the order of `classes`.

    Labels put rows and columns in that order; with none, they stay as typed. With two classes and a
    `positive` one, `TP = 7, FN = 2, FP = 3, TN = 2` is read too.
    """
    text, names = normalize(text).replace("\0", ""), [normalize(name) for name in classes]
    if named := _NAMED_CELL.findall(text):
        return _from_names(named, classes, positive)
    lines = _ROW_END.split(_marked(text, names))
    found: list[Matrix] = []
    for commas_separate in (True, False):
        rows = [row for line in lines if (row := _row(line, names, commas_separate))]
        if _ROWS_PREDICTED.search(text):
            rows = [row._replace(is_predicted=True) for row in rows]
        if matrix := _arranged(rows, names):
            found.append(matrix)
    whole = [matrix for matrix in found if all(cell.is_integer() for row in matrix for cell in row)]
    doubt = Message("answers.comma_two_ways" if found else "answers.no_matrix", size=len(names))
    return one_of(whole or found, doubt)


def _from_names(
    named: list[tuple[str, str]], classes: Sequence[str], positive: str | None
) -> Reading[Matrix]:
    cells = {_CELL_NAMES[name]: float(re.sub("[.,]", "", digits)) for name, digits in named}
    if len(classes) != 2 or len(cells) != 4 or len(named) != 4 or positive not in classes:
        return Reading((), Message("answers.no_matrix", size=len(classes)))
    order = (0, 1) if positive == classes[0] else (1, 0)
    return Reading((tuple(tuple(cells[row, column] for column in order) for row in order),))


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
    if re.search(r"#|n[-+*=o]n", kinds):
        cells = [0.0] * (len(names) ** 2 + 1)  # No matrix fits this row, so the answer goes to review.
    return _Row(cells, classes, bool(_PREDICTED.search(line)), "w" in kinds) if cells or classes else None


def _arranged(rows: list[_Row], names: list[str]) -> Matrix | None:
    size = len(names)
    rows = _with_numbers_as_labels(rows, names)
    body = [row for row in rows if row.cells]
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
