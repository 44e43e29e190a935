"""Mathematics as text and boxes, between which a line may break."""

from evaldsl.report.notation import (
    ITALICS,
    Fenced,
    Fraction,
    Math,
    Power,
    Root,
    Row,
    Symbol,
    comma,
    is_tall,
    is_variable,
    linear,
)
from evaldsl.report.sheets.boxes import Box, Piece, Style, abreast, lettered, patch

AXIS = 0.25
"""The height of a minus sign and of a fraction's bar, in ems."""
RULE, CLEARANCE, SIDE = 0.5, 1.6, 1.3
SMALL = 0.7


def formula(math: Math, language: str, style: Style) -> list[Piece]:
    def pieces(part: Math) -> list[Piece]:
        return formula(part, language, style)

    match math:
        case str():
            return [(math, style)]
        case Row(parts):
            return [piece for part in parts for piece in pieces(part)]
        case Symbol():
            base, _, subscript = linear(math, language).partition("_")
            lowered = (
                [lettered(subscript, style.times(SMALL)).raised(-0.18 * style.size)] if subscript else []
            )
            return [(base.translate(ITALICS) if is_variable(base) else base, style), *lowered]
        case Fraction(top, bottom):
            return [_fraction(abreast(pieces(top)), abreast(pieces(bottom)), AXIS * style.size)]
        case Root(body):
            return [_root(abreast(pieces(body)))]
        case Power(base, 2):
            return [*pieces(base), ("²", style)]
        case Power(base, exponent):
            raised = abreast(formula(exponent, language, style.times(SMALL))).raised(0.38 * style.size)
            return [*pieces(base), raised]
        case Fenced(items, marks, name):
            left, right = marks[0], marks[1]
            inside = pieces(Row(tuple(part for item in items for part in (comma(language), item))[1:]))
            if not is_tall(math):
                return [*pieces(name or ""), (left, style), *inside, (right, style)]
            held = abreast(inside)
            return [*pieces(name or ""), _spanning(left, held, style), *inside, _spanning(right, held, style)]
    return [(linear(math, language), style)]


def _fraction(top: Box, bottom: Box, axis: float) -> Box:
    width = max(top.width, bottom.width) + 4 * SIDE
    up, down = axis + CLEARANCE + top.below, axis - CLEARANCE - bottom.above
    ink = top.at((width - top.width) / 2, up) + bottom.at((width - bottom.width) / 2, down)
    bar = patch(SIDE, axis - RULE / 2, width - 2 * SIDE, RULE)
    return Box(width, up + top.above, bottom.below - down, ink + bar)


def _root(body: Box) -> Box:
    """A thick tick, a long stroke and a bar."""
    top, foot, left = body.above + CLEARANCE, 1 - body.below, 8.0
    width = left + body.width + SIDE
    tick = f"2 {foot + 5:.2f} m 4 {foot:.2f} l "
    outline = f"0.7 {foot + 4.2:.2f} m 2 {foot + 5:.2f} l {tick}7 {top:.2f} l {width:.2f} {top:.2f} l "
    ink = f"1 j 0.9 w {tick}S {RULE} w {outline}S\n{body.at(left)}"
    return Box(width + SIDE, top + RULE, body.below, ink)


def _spanning(mark: str, held: Box, style: Style) -> Box:
    box = lettered(mark, style)
    stretch = (held.above + held.below) / (box.above + box.below)
    return box.scaled(1.2, stretch).middled((held.above - held.below) / 2)
