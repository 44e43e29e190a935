"""Rebuilds lines, fractions, exponents and tables from the places of a PDF's characters.

Lengths are in points, and heights are measured from the foot of the page.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median_high
from typing import NamedTuple

from evaldsl.classroom.lms.readers import notation

SPACE, COLUMN_GAP = 0.14, 1.2
"""The gaps that separate words and cells, as shares of the font's size."""
SCRIPT_SIZE = 0.98
"""An exponent or a subscript is smaller than this share of its line's size."""
_ACCENTS = {"´": "\u0301", "˜": "\u0303", "¨": "\u0308", "ˆ": "", "¯": ""}
_STARTS_A_LINE = re.compile(rf"#|(?:{notation.LABEL}|[Vv]ariante?)\b|\(?\w{{1,2}}[.):](?:\s|$)|•")
_PAGE_NUMBER = r"[-–— ]*(?:p(?:age|[aá]g(?:ina)?)?\.? ?)?{0}(?: ?(?:of|de|/) ?{1})?[-–— ]*"


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class Glyph(NamedTuple):
    """A character, or a fraction or root that has been put together."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int = 0
    """Its place in the order in which the page was drawn."""


class Page(NamedTuple):
    box: Box
    glyphs: list[Glyph]
    rules: list[Box]
    """The thin horizontal lines."""
    pictures: list[Box]


def pages_text(pages: Sequence[Page]) -> str:
    laid_out = [_lines(_apply_rules(page.glyphs, page.rules)) for page in pages]
    uses = Counter(
        each for at, lines in enumerate(laid_out, 1) for line in lines for each in _places(line, at)
    )
    texts = []
    for number, (page, lines) in enumerate(zip(pages, laid_out, strict=True), 1):
        page_number = re.compile(_PAGE_NUMBER.format(number, len(pages)), re.IGNORECASE)
        repeated = {line for line in lines if any(uses[place] > 1 for place in _places(line, number))}
        body = [
            line for line in lines if not _is_in_margin(line, lines, page.box, line in repeated, page_number)
        ]
        pictures = (Glyph(notation.UNREAD, 0, 0, box.bottom - 3, 0) for box in page.pictures)
        body = sorted(
            [*_without_footnotes(list(_unwrapped(body, page.box))), *pictures],
            key=lambda line: -line.baseline,
        )
        texts += [line.text for line in body]
    groups = groupby(texts, key=lambda text: "\t" in text)
    return "\n".join(
        notation.table([row.split("\t") for row in same]) if is_table else "\n".join(same)
        for is_table, same in groups
    )


def _apply_rules(glyphs: list[Glyph], rules: list[Box]) -> list[Glyph]:
    """Join what each fraction bar or root holds together, innermost first, and drop struck-out text."""
    for rule in sorted(rules, key=lambda rule: rule.right - rule.left):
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
        gone = set(used)
        glyphs = [each for each in glyphs if each not in gone] + joined
    return glyphs


def _is_just_above(other: Box, rule: Box, size: float) -> bool:
    """Return whether `other` may be the bar of a root, and `rule` that of a fraction under it."""
    return 0.5 * size < other.top - rule.top < 2 * size and -0.4 * size < other.left - rule.left <= 0.1 * size


def _nearest_row(glyphs: list[Glyph], height: float, reach: float) -> list[Glyph]:
    rows = sorted(_rows(glyphs), key=lambda row: abs(_main(row).baseline - height))
    return next((row for row in rows[:1] if abs(_main(row).baseline - height) < reach * _main(row).size), [])


def _fills(rule: Box, glyphs: list[Glyph]) -> bool:
    """Return whether a rule is as long as the text. A table's border is longer."""
    width = max(each.right for each in glyphs) - min(each.left for each in glyphs)
    return abs(rule.right - rule.left - width) < 0.6 * glyphs[0].size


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


def _lines(glyphs: list[Glyph]) -> list[Glyph]:
    rows = _rows(glyphs)
    for at in reversed(range(1, len(rows))):
        _lift_label(rows, at)
    return list(map(_join, filter(None, rows)))


def _lift_label(rows: list[list[Glyph]], at: int) -> None:
    """Move a label that is centred on a matrix or a cell to the first line of that, which is drawn next."""
    if not rows[at] or not _STARTS_A_LINE.match(_join(rows[at]).text):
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


def _without_footnotes(lines: list[Glyph]) -> list[Glyph]:
    """Drop the footnotes. A mark cannot be told from an exponent, so its line counts as partly unread."""
    for at, line in enumerate(lines):
        mark = re.match(r"\^\d+", line.text)
        if mark and line.size < 0.9 * max(each.size for each in lines):
            marked = [each for each in lines[:at] if mark[0] in each.text]
            unread = (each._replace(text=notation.UNREAD, baseline=each.baseline - 1) for each in marked)
            return sorted([*lines[:at], *unread], key=lambda each: -each.baseline) if marked else lines
    return lines


def _join(row: list[Glyph]) -> Glyph:
    main = _main(row)
    # The letters of a ligature share one place, and the sort keeps their order.
    row = sorted(row, key=lambda each: each.left)
    runs: list[tuple[notation.Position, str]] = []
    right = row[0].left
    for glyph in row:
        gap, shift = (glyph.left - right) / main.size, (glyph.baseline - main.baseline) / main.size
        position: notation.Position = "base"
        least_shift = 0.07 if glyph.size < 0.85 * main.size else 0.25
        if glyph.size < SCRIPT_SIZE * main.size and abs(shift) > least_shift and "/" not in glyph.text[1:]:
            position = "raised" if shift > 0 else "lowered"
        if gap > SPACE and not (runs and position != "base" and gap < 0.4):
            runs.append(("base", "\t" if gap > COLUMN_GAP else " "))
        runs.append((position, glyph.text))
        right = max(right, glyph.right)
    # TeX draws an accent as a glyph of its own, just before or after the letter.
    text = re.sub(
        r"([´˜¨ˆ¯])([^\W\d])|(ı)(´)",
        lambda found: (found[2] or "i").replace("ı", "i") + _ACCENTS[found[1] or found[4]],
        notation.join_runs(runs),
    )
    return Glyph(unicodedata.normalize("NFC", text), row[0].left, right, main.baseline, main.size)


def _places(line: Glyph, page_number: int) -> set[tuple[int, str]]:
    """Return the line's height with its text, as it is and without the page's number."""
    masked = re.sub(rf"(?<![\w.,]){page_number}(?![\w.,])", "#", line.text, count=1)
    return {(round(line.baseline), text) for text in (line.text, masked)}


def _is_in_margin(
    line: Glyph, lines: list[Glyph], page: Box, is_repeated: bool, page_number: re.Pattern[str]
) -> bool:
    """Return whether a line is a header, a footer or the page's number."""
    margin = min(line.baseline - page.bottom, page.top - line.baseline) / (page.top - page.bottom)
    if margin > 0.2 or re.match(rf"{notation.LABEL}\b|[Vv]ariant", line.text):
        return False
    gap = min((abs(each.baseline - line.baseline) for each in lines if each is not line), default=0)
    is_apart, is_last = gap > 2 * line.size, line is lines[-1]
    if (is_last or line is lines[0]) and page_number.fullmatch(line.text):
        return is_apart or margin < 0.08 or line.left > min(each.left for each in lines) + 100
    is_answer = _STARTS_A_LINE.match(line.text) or not re.search(r"[^\W\d]{3}", line.text)
    is_footer = is_last and gap > 4 * line.size and line.baseline < (page.top + page.bottom) / 2
    is_header = line is lines[0] and gap > 2.5 * line.size and margin < 0.06
    return not is_answer and margin < 0.085 and (is_repeated or is_footer or is_header)


def _unwrapped(lines: list[Glyph], page: Box) -> Iterator[Glyph]:
    """Join a line to the one before if its first word did not fit there."""
    if not lines:
        return
    margin = max(page.right - (min(line.left for line in lines) - page.left), *(line.right for line in lines))
    current = lines[0]
    for before, line in pairwise(lines):
        word = (len(line.text.partition(" ")[0]) + 1) * (line.right - line.left) / max(len(line.text), 1)
        is_full = (
            before.right + 1.2 * word > margin and before.right - before.left > (page.right - page.left) / 2
        )
        is_next = before.baseline - line.baseline < 1.7 * line.size and "\t" not in line.text
        if is_full and is_next and not _STARTS_A_LINE.match(line.text):
            current = current._replace(text=f"{current.text} {line.text}")
        else:
            yield current
            current = line
    yield current
