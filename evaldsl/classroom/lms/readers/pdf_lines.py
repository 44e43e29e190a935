"""Rebuilds lines, fractions, roots and exponents from the places of a PDF's characters.

Lengths are in points, and heights are measured from the foot of the page.
"""

import re
import unicodedata
from statistics import median_high
from typing import NamedTuple

from evaldsl.classroom.lms.readers import notation

SPACE, COLUMN_GAP = 0.14, 1.2
"""The gaps that separate words and cells, as shares of the font's size."""
SCRIPT_SIZE = 0.98
"""An exponent or a subscript is smaller than this share of its line's size."""
_ACCENTS = {"´": "\u0301", "˜": "\u0303", "¨": "\u0308", "ˆ": "", "¯": ""}
STARTS_A_LINE = re.compile(rf"#|(?:{notation.LABEL}|[Vv]ariante?)\b|\(?(?:\d\d?\.)?\w{{1,2}}[.):](?:\s|$)|•")


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom


class Glyph(NamedTuple):
    """A character, or a fraction or root that has been put together."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int = 0
    """Its place in the order in which the page was drawn."""


def _apply_rules(glyphs: list[Glyph], rules: list[Box]) -> list[Glyph]:
    """Join what each fraction bar or root holds together, innermost first, and drop struck-out text."""
    for rule in sorted(rules, key=lambda rule: rule.width):
        height = (rule.top + rule.bottom) / 2
        near = [each for each in glyphs if abs(each.baseline - height) < 2.5 * each.size]
        within = [each for each in near if rule.left < (each.left + each.right) / 2 < rule.right]
        above = _nearest_row([each for each in within if each.baseline > height], height, 0.9)
        below = _nearest_row([each for each in within if each.baseline < height], height, 1.6)
        struck = [each for each in within if 0.15 < (height - each.baseline) / each.size < 0.42]
        signs = [each for each in near if each.text == "√" and abs(each.right - rule.left) < 0.3 * each.size]
        radicand_row = _nearest_row([each for each in within if each.baseline < height], height, 2.2)
        if (
            signs
            and radicand_row
            and not any(_is_just_above(other, rule, radicand_row[0].size) for other in rules)
        ):
            below = radicand_row
            sign = min(signs, key=lambda each: abs(each.baseline - height))
            radicand = _join(below)
            used, joined = (
                [sign, *below],
                [radicand._replace(text=notation.root(radicand.text), left=sign.left)],
            )
        elif struck and _fills(rule, struck):
            used, joined = struck, []
        elif (
            above
            and below
            and _fills(rule, above + below)
            and _centred(rule, above)
            and _centred(rule, below)
        ):
            size = max(each.size for each in near if each in above + below or abs(each.baseline - height) < 5)
            text = notation.fraction(_join(above).text, _join(below).text)
            used, joined = (
                above + below,
                [Glyph(text, rule.left, rule.right, height - 0.27 * size, size, above[0].order)],
            )
        else:
            continue
        if joined and not signs and _cuts_a_word(used, near):
            continue
        gone = set(used)
        glyphs = [each for each in glyphs if each not in gone] + joined
    return glyphs


def _cuts_a_word(used: list[Glyph], near: list[Glyph]) -> bool:
    return any(
        abs(one.baseline - other.baseline) < 0.01
        and max(one.left - other.right, other.left - one.right) < 0.1 * one.size
        for other in set(near).difference(used)
        for one in used
    )


def _is_just_above(other: Box, rule: Box, size: float) -> bool:
    """Return whether `other` may be the bar of a root, and `rule` that of a fraction under it."""
    return 0.5 * size < other.top - rule.top < 2 * size and -0.4 * size < other.left - rule.left <= 0.1 * size


def _nearest_row(glyphs: list[Glyph], height: float, reach: float) -> list[Glyph]:
    rows = sorted(_rows(glyphs), key=lambda row: abs(_main(row).baseline - height))
    return next((row for row in rows[:1] if abs(_main(row).baseline - height) < reach * _main(row).size), [])


def _fills(rule: Box, glyphs: list[Glyph]) -> bool:
    """Return whether a rule is as long as the text. A table's border is longer."""
    width = max(each.right for each in glyphs) - min(each.left for each in glyphs)
    return abs(rule.width - width) < 0.6 * glyphs[0].size


def _centred(rule: Box, glyphs: list[Glyph]) -> bool:
    ends = max(each.right for each in glyphs) + min(each.left for each in glyphs)
    return abs(rule.right + rule.left - ends) < 0.5 * glyphs[0].size


def _main(row: list[Glyph]) -> Glyph:
    """Return a glyph that has the row's usual size and baseline."""
    largest = max(each.size for each in row if each.text.isalnum() or len(each.text) > 1 or each is row[0])
    usual = [each for each in row if each.size > SCRIPT_SIZE * largest]
    return row[0]._replace(baseline=median_high(each.baseline for each in usual), size=largest)


def _rows(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """Group glyphs by line, from the top. Exponents, subscripts and tall brackets join the nearest line."""
    levels: list[list[Glyph]] = []
    for glyph in sorted(glyphs, key=lambda each: -round(each.baseline, 1)):
        if not levels or levels[-1][0].baseline - glyph.baseline > 0.12 * glyph.size:
            levels.append([])
        levels[-1].append(glyph)
    rows: list[tuple[Glyph, list[Glyph]]] = []
    for level in sorted(
        levels, key=lambda level: -sum(each.size**3 for each in level if each.text.isalnum())
    ):
        own = _main(level)
        main, row = min(rows, key=lambda each: abs(each[0].baseline - own.baseline), default=(own, []))
        if row and abs(main.baseline - own.baseline) < 0.62 * max(main.size, own.size):
            row += level
        else:
            rows.append((own, level))
    return [row for _, row in sorted(rows, key=lambda each: -each[0].baseline)]


def lines_of(glyphs: list[Glyph], rules: list[Box]) -> list[Glyph]:
    """Return each line as one glyph, from the top."""
    rows = _rows(_apply_rules(glyphs, [rule for rule in rules if rule.width > rule.height]))
    for at in reversed(range(1, len(rows))):
        _lift_label(rows, at)
    return list(map(_join, filter(None, rows)))


def _lift_label(rows: list[list[Glyph]], at: int) -> None:
    """Move a label that is centred on a matrix or a cell to the first line of that, which is drawn next."""
    if not rows[at] or not STARTS_A_LINE.match(_join(rows[at]).text):
        return
    label, top = min(rows[at], key=lambda each: each.left), at
    later = (each.order for each in (rows[at + 1] if at + 1 < len(rows) else ()))
    last = min(later, default=label.order + 500)
    while top and rows[top - 1] and all(label.order < each.order < last for each in rows[top - 1]):
        if _main(rows[top - 1]).baseline - _main(rows[top]).baseline > 1.7 * label.size:
            break
        top -= 1
    if top < at:
        first, main = min(each.order for each in rows[top]), _main(rows[top])
        rows[top] += [each._replace(baseline=main.baseline) for each in rows[at] if each.order < first]
        rows[at] = [each for each in rows[at] if each.order > first]


def _join(row: list[Glyph]) -> Glyph:
    main = _main(row)
    # The letters of a ligature share one place, and the sort keeps their order.
    row = sorted(row, key=lambda each: each.left)
    runs: list[tuple[notation.Position, str]] = []
    right, base = row[0].left, main if row[0].text.isdigit() and row[0].size < 0.85 * main.size else row[0]
    for glyph in row:
        gap, shift = (glyph.left - right) / main.size, (glyph.baseline - base.baseline) / main.size
        position: notation.Position = "base"
        least_shift = 0.07 if glyph.size < 0.85 * main.size else 0.25
        if glyph.size < SCRIPT_SIZE * main.size and abs(shift) > least_shift and "/" not in glyph.text[1:]:
            position = "raised" if shift > 0 else "lowered"
        if gap > SPACE and not (runs and position != "base" and gap < 0.4):
            runs.append(("base", "\t" if gap > COLUMN_GAP else " "))
        runs.append((position, glyph.text))
        right, base = max(right, glyph.right), glyph if position == "base" else base
    # TeX draws an accent as a glyph of its own, just before or after the letter.
    text = re.sub(
        r"([´˜¨ˆ¯])([^\W\d])|(ı)(´)",
        lambda found: (found[2] or "i").replace("ı", "i") + _ACCENTS[found[1] or found[4]],
        notation.join_runs(runs),
    )
    text = re.sub(r"^(\d\d\.)(?=[^\W\d])", r"\1 ", text)  # A list's indent may be too small for two digits.
    return Glyph(unicodedata.normalize("NFC", text), row[0].left, right, main.baseline, main.size)
