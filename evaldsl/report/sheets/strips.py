"""A document's blocks as strips across the page, between which a page may end."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evaldsl.report.document import (
    Block,
    Code,
    Document,
    Equation,
    Equations,
    Heading,
    Matrix,
    Number,
    Paragraph,
)
from evaldsl.report.notation import Row
from evaldsl.report.sheets.boxes import ABOVE, BELOW, Box, Piece, Style, lettered, lines, patch, stacked
from evaldsl.report.sheets.formulas import AXIS, formula
from evaldsl.report.wording import Run, axis_labels, prose, runs, words

MILLIMETRE = 72 / 25.4
WIDTH, CAPTION_WIDTH, HANG = 166 * MILLIMETRE, 46 * MILLIMETRE, 4 * MILLIMETRE
LEADING = 1.32
LINES_KEPT_TOGETHER = 12
TEXT, BOLD, CODE = Style(), Style("bold"), Style("mono").times(0.72)
EM, SMALL = TEXT.size, TEXT.times(0.92)
PANELS = {"good": ("009e73", "e8f6f2"), "bad": ("d55e00", "fbefe6")}
"""By tone, the colours of the edge and of the ground."""
COLOURS = {"keyword": "0a6aa8", "string": "1a7a4c", "number": "b04f00", "comment": "6b6b6b"}
SHADE = (0, 114, 178)


class Strip(NamedTuple):
    box: Box
    before: float = 0
    after: float = 0
    """Of the space after one strip and that before the next, the larger is left."""
    clings: bool = False
    """Whether it stays on the page of the next."""


def strips(document: Document) -> Iterator[Strip]:
    title, author, language, blocks, _ = document
    yield from _prose(runs(title or "", language), BOLD.times(2), 0, 0)
    yield from _prose(runs(author, language), TEXT.times(1.15), 0.3 * EM, 0) if author else ()
    yield Strip(Box(WIDTH, 0.75, 0, patch(0, 0, WIDTH, 0.75)), 0.7 * EM, 1.6 * EM)
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        *rest, last = _block(block, language)
        yield from (*rest, last._replace(clings=_introduces(before, block, after)))


def _introduces(before: Block | None, block: Block, after: Block | None) -> bool:
    """A heading leads to its question, that to its verdict, and any words to what is set out below them."""
    if isinstance(block, Heading) or isinstance(after, Heading):
        return isinstance(block, Heading)
    is_detail = not isinstance(after, Paragraph) or after.tone == "aside"
    return isinstance(before, Heading) or (isinstance(block, Paragraph) and is_detail)


def _block(block: Block, language: str) -> list[Strip]:
    match block:
        case Paragraph(sentences, "good" | "bad" as tone):
            found = lines(_styled(prose(sentences, language), TEXT), WIDTH - 1.6 * EM)
            return _spaced(_panel(_leaded(found, TEXT), 0.9 * EM, 0.3 * EM, *PANELS[tone]), 0.55 * EM)
        case Paragraph(sentences, "lead"):
            return _prose(prose(sentences, language), TEXT.times(1.2), 0, 1.2 * EM)
        case Paragraph(sentences, "plain" | "aside" as tone):
            return _prose(prose(sentences, language), SMALL if tone == "aside" else TEXT, 0.5 * EM, 0.5 * EM)
        case Heading(text, level):
            style = BOLD.times(1.35 if level == 1 else 1.1)
            return _prose(runs(text, language), style, 1.4 * style.size, 0.35 * style.size)
        case Code():
            found = [line for pieces in _listing(block, language) for line in lines(pieces, WIDTH - 1.2 * EM)]
            return _spaced(_panel(_leaded(found, CODE), 0.6 * EM, 0.45 * EM, None, "f4f4f4"), 0.6 * EM)
        case Equations(title, steps, (), ()):
            name = _leaded(lines(_styled(runs(title, language), BOLD), WIDTH), BOLD) if title else []
            return _spaced([*name, *(_step(step, language) for step in steps)], 0.7 * EM, together=3)
        case Matrix():
            return _spaced(_matrix(block, language), EM)
    raise TypeError(f"a sheet holds no such {type(block).__name__}")


def _spaced(boxes: Sequence[Box], space: float, together: int = LINES_KEPT_TOGETHER) -> list[Strip]:
    """A page does not end within a few lines, nor leave the first or the last of many alone."""
    last = len(boxes) - 1
    return [
        Strip(
            box,
            space * (at == 0),
            space * (at == last),
            at < last and (last < together or at in (0, last - 1)),
        )
        for at, box in enumerate(boxes)
    ]


def _prose(text: Iterable[Run], style: Style, before: float, after: float) -> list[Strip]:
    found = _spaced(_leaded(lines(_styled(text, style), WIDTH), style), after, together=3)
    return [found[0]._replace(before=before), *found[1:]]


def _styled(text: Iterable[Run], style: Style) -> list[Piece]:
    code = Style("mono", style.size).times(0.84)
    return [(part, code if is_code else style) for part, is_code in text]


def _leaded(boxes: Iterable[Box], style: Style) -> list[Box]:
    spare = (LEADING - ABOVE - BELOW) / 2
    return [
        Box(box.width, (ABOVE + spare) * style.size, (BELOW + spare) * style.size, box.ink) for box in boxes
    ]


def _panel(boxes: list[Box], indent: float, padding: float, edge: str | None, ground: str) -> list[Box]:
    panel = []
    for at, box in enumerate(boxes):
        above, below = box.above + padding * (at == 0), box.below + padding * (at == len(boxes) - 1)
        height = above + below + 0.5 * bool(at)  # Grounds that only touched would show a seam.
        ink = patch(0, -below, WIDTH, height, ground) + (patch(0, -below, 2.25, height, edge) if edge else "")
        panel.append(Box(WIDTH, above, below, ink + box.at(indent)))
    return panel


def _listing(code: Code, language: str) -> Iterator[list[Piece]]:
    for line in (words(each, language) for each in code.lines):
        if code.is_script:
            from evaldsl.language.highlighting import pieces

            yield [
                (part, CODE._replace(colour=COLOURS.get(kind, CODE.colour))) for kind, part in pieces(line)
            ]
        else:
            yield [(line, CODE)]


def _step(equation: Equation, language: str) -> Box:
    sides = Row(tuple(part for side in equation.sides for part in (" =\u00a0", side))[1:])
    math = stacked(lines(formula(sides, language, TEXT), WIDTH - CAPTION_WIDTH, HANG), 0.4 * EM, HANG)
    named = lines(_styled(runs(equation.caption, language), TEXT.times(0.88)), CAPTION_WIDTH - EM)
    caption = stacked(named, 0.15 * EM).middled(AXIS * EM)
    above, below = max(math.above, caption.above), max(math.below, caption.below)
    return Box(WIDTH, above + 0.35 * EM, below + 0.35 * EM, caption.ink + math.at(CAPTION_WIDTH))


def _matrix(matrix: Matrix, language: str) -> list[Box]:
    labels, columns = axis_labels(matrix, language)
    axis, strong = SMALL._replace(face="italic"), SMALL._replace(face="bold")
    rows = [[lettered(words(matrix.row_axis, language), axis), *(lettered(name, SMALL) for name in columns)]]
    for row, (label, values) in enumerate(zip(labels, matrix.values, strict=True)):
        counts = (words(Number(value), language) for value in values)
        cells = (lettered(count, strong if at == row else SMALL) for at, count in enumerate(counts))
        rows.append([lettered(label, SMALL), *cells])
    first, *others = (max(cell.width for cell in column) + 1.4 * EM for column in zip(*rows, strict=True))
    each = max(*others, 3 * EM)
    width, above, below = first + each * len(others), 1.2 * EM, 0.65 * EM
    across = lettered(words(matrix.column_axis, language), axis)
    inks = [across.at((first + width - across.width) / 2) + patch(0, above - 0.9, width, 0.9)]
    for row, (name, *cells_of_row) in enumerate(rows, -1):
        inks.append(name.at(0.7 * EM))
        for at, cell in enumerate(cells_of_row):
            if row >= 0 and (shade := matrix.shade(row, at)):
                tint = bytes(round(255 - shade * (255 - part)) for part in SHADE).hex()
                inks[-1] += patch(first + each * at, -below, each, above + below, tint)
            inks[-1] += cell.at(first + each * (at + 0.5) - cell.width / 2)
    inks[1] += patch(0, -below, width, 0.45)
    inks[-1] += patch(0, -below, width, 0.9)
    caption = lettered(words(matrix.caption, language), SMALL)._replace(below=below)
    boxes = (box.fitted(WIDTH) for box in (caption, *(Box(width, above, below, ink) for ink in inks)))
    return [box._replace(ink=box.at((WIDTH - box.width) / 2)) for box in boxes]
