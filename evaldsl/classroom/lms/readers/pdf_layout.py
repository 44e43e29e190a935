"""Puts the lines of a PDF's pages in reading order, with its tables and without its headers and footers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from evaldsl.classroom.lms.readers import notation
from evaldsl.classroom.lms.readers.pdf_columns import column_pairs
from evaldsl.classroom.lms.readers.pdf_lines import STARTS_A_LINE, Box, Glyph, lines_of

A4_HEIGHT = 842
"""Margins are measured against this height, as they do not shrink with the page."""
_RENUMBERED = re.compile(r"^\w{1,2}[.)]\[\w{1,2}[.)]\]", re.MULTILINE)
"""With tracked changes, LibreOffice prints an item's two numbers as `a)[b)]`. Either may be the label."""
_PAGE_NUMBER = r"[-–— ]*(?:p(?:age|[aá]g(?:ina)?)?\.? ?)?{0}(?: ?(?:of|de|/) ?{1})?[-–— ]*"


class Page(NamedTuple):
    box: Box
    glyphs: list[Glyph]
    rules: list[Box]
    """The thin lines."""
    pictures: list[Box]


def pages_text(pages: Sequence[Page]) -> str:
    blocks = [_columns_as_blocks(page) for page in pages]
    laid_out = [_from_the_top([*_lines_and_tables(rest), *columns]) for rest, columns in blocks]
    uses = Counter(
        each for at, lines in enumerate(laid_out, 1) for line in lines for each in _places(line, at)
    )
    texts = []
    for number, ((page, _), lines) in enumerate(zip(blocks, laid_out, strict=True), 1):
        page_number = re.compile(_PAGE_NUMBER.format(number, len(pages)), re.IGNORECASE)
        repeated = {line for line in lines if any(uses[place] > 1 for place in _places(line, number))}
        body = [
            line for line in lines if not _is_in_margin(line, lines, page.box, line in repeated, page_number)
        ]
        texts += _paragraphs(body, page)
    text = _with_tables(texts)
    return f"{notation.UNREAD}\n{text}" if _RENUMBERED.search(text) else text


def _from_the_top(lines: Iterable[Glyph]) -> list[Glyph]:
    return sorted(lines, key=lambda line: -line.baseline)


def _paragraphs(lines: list[Glyph], page: Page) -> list[str]:
    pictures = (Glyph(notation.UNREAD, 0, 0, box.bottom - 3, 0) for box in page.pictures)
    whole = _without_footnotes(list(_unwrapped(_with_whole_rows(lines), page.box)))
    return [line.text for line in _from_the_top([*whole, *pictures])]


def _with_tables(texts: list[str]) -> str:
    groups = groupby(texts, key=lambda text: "\t" in text and "\n" not in text)
    return "\n".join(
        notation.table([row.split("\t") for row in same]) if is_table else "\n".join(same)
        for is_table, same in groups
    )


def _columns_as_blocks(page: Page) -> tuple[Page, list[Glyph]]:
    """Return the page without its text in two columns, and each pair of columns as one line."""
    upright, level = _upright_and_level(page.rules)
    blocks = []
    for left, right in column_pairs(page.glyphs, page.box):
        cells = _cell_of(left[-1], upright, level), _cell_of(right[0], upright, level)
        if cells[0] and cells[1] and cells[0].top == cells[1].top:
            continue  # They are cells of one row.
        texts, used = [], {*left, *right}
        if not used.issubset(page.glyphs):
            continue  # One of them is in an earlier pair.
        top, foot = max(each.baseline for each in used), min(each.baseline for each in used)
        pictures = [box for box in page.pictures if box.bottom < top and box.top > foot]
        gutter = min(each.left for each in right) - 1
        for glyphs, is_right in ((left, False), (right, True)):
            box = Box(min(each.left for each in glyphs), foot, max(each.right for each in glyphs), top)
            own = [each for each in pictures if (each.left > gutter) == is_right]
            column = Page(box, glyphs, page.rules, own)
            texts += _paragraphs(_lines_and_tables(column), column)
        blocks.append(left[0]._replace(text=_with_tables(texts) + "\n", baseline=foot))
        page = page._replace(
            glyphs=[each for each in page.glyphs if each not in used],
            pictures=[each for each in page.pictures if each not in pictures],
        )
    return page, blocks


def _upright_and_level(rules: list[Box]) -> tuple[list[Box], list[Box]]:
    upright = [rule for rule in rules if rule.height > rule.width]
    return upright, [rule for rule in rules if rule.height < rule.width]


def _lines_and_tables(page: Page) -> list[Glyph]:
    """Return the lines from the top. A table with borders counts as one, and follows a label beside it."""
    upright, level = _upright_and_level(page.rules)
    cells: dict[Box | None, list[Glyph]] = {}
    for glyph in page.glyphs:
        cells.setdefault(_cell_of(glyph, upright, level), []).append(glyph)
    outside, tables = cells.pop(None, []), []
    for boxes in _touching(sorted(filter(None, cells), key=lambda box: -box.top)):
        columns = sorted({box.left for box in boxes})
        if len(columns) == 1:  # It is a frame round some paragraphs.
            outside += [glyph for box in boxes for glyph in cells[box]]
            continue
        texts = {
            (box.top, box.left): _cell_text(lines_of(cells[box], _rules_in(box, level)), box) for box in boxes
        }
        rows = (
            [texts.get((top, left), "") for left in columns]
            for top in dict.fromkeys(box.top for box in boxes)
        )
        tables.append(Glyph(notation.table(rows), columns[0], columns[0], boxes[-1].bottom, 10))
    return _from_the_top([*lines_of(outside, level), *tables])


def _cell_of(glyph: Glyph, upright: list[Box], level: list[Box]) -> Box | None:
    x, y = (glyph.left + glyph.right) / 2, glyph.baseline + glyph.size / 4
    sides = [rule.left for rule in upright if rule.bottom < y < rule.top]
    if not sides or not min(sides) < x < max(sides):
        return None
    left, right = max(side for side in sides if side < x), min(side for side in sides if side >= x)
    borders = [rule.top for rule in level if rule.left < left + 3 and rule.right > right - 3]
    if not borders or not min(borders) < y < max(borders):
        return None
    bottom, top = max(each for each in borders if each < y), min(each for each in borders if each >= y)
    return Box(*map(round, (left, bottom, right, top)))


def _touching(boxes: list[Box]) -> Iterator[list[Box]]:
    """Split cells, which are sorted from the top, into tables."""
    starts = [at for at, box in enumerate(boxes) if not at or boxes[at - 1].bottom - box.top > 4]
    return (boxes[start:end] for start, end in pairwise([*starts, len(boxes)]))


def _rules_in(box: Box, rules: list[Box]) -> list[Box]:
    return [
        rule for rule in rules if box.bottom + 2 < rule.top < box.top - 2 and box.left < rule.left < box.right
    ]


def _cell_text(lines: list[Glyph], box: Box) -> str:
    text = "".join(line.text for line in lines[:1])
    for before, line in pairwise(lines):
        is_prose = re.search(r"[^\W\d]{2}|[=±+]", before.text + line.text)
        text += (" " if is_prose and _is_full(before, line, box.right - 5) else "\n") + line.text
    return text


def _is_full(line: Glyph, following: Glyph, margin: float) -> bool:
    """Return whether the first word of the following line would not have fitted."""
    letter = (following.right - following.left) / max(len(following.text), 1)
    return line.right + 1.2 * letter * (len(following.text.partition(" ")[0]) + 1) > margin


def _with_whole_rows(lines: list[Glyph]) -> list[Glyph]:
    """Join the lines of each row in a borderless table whose two columns are the label and the answer."""
    joined: list[Glyph] = []
    header = None
    for line in lines:
        label, _, answer = line.text.partition("\t")
        if header and line.left > header.left + 3 * header.size:
            separator = " " if "\t" in joined[-1].text else "\t"
            joined[-1] = joined[-1]._replace(text=joined[-1].text + separator + line.text)
            continue
        if notation.ANSWER_HEADER.fullmatch(answer.lower()):
            header = line
        elif not re.fullmatch(rf"{notation.LABEL}|\d+", label):
            header = None
        joined.append(line._replace(right=line.left) if header else line)  # No row wraps to the margin.
    return joined


def _without_footnotes(lines: list[Glyph]) -> list[Glyph]:
    """Drop the footnotes. A mark cannot be told from an exponent, so its line counts as partly unread."""
    for at, line in enumerate(lines):
        mark = re.match(r"\^\d+", line.text)
        if mark and line.size < 0.9 * max(each.size for each in lines):
            marked = [each for each in lines[:at] if mark[0] in each.text]
            unread = (each._replace(text=notation.UNREAD, baseline=each.baseline - 1) for each in marked)
            return _from_the_top([*lines[:at], *unread]) if marked else lines
    return lines


def _places(line: Glyph, page_number: int) -> set[tuple[int, str]]:
    """Return the line's height with its text, as it is and without the page's number."""
    masked = re.sub(rf"(?<![\w.,]){page_number}(?![\w.,])", "#", line.text, count=1)
    return {(round(line.baseline), text) for text in (line.text, masked)}


def _is_in_margin(
    line: Glyph, lines: list[Glyph], page: Box, is_repeated: bool, page_number: re.Pattern[str]
) -> bool:
    """Return whether a line is a header, a footer or the page's number."""
    margin = min(line.baseline - page.bottom, page.top - line.baseline) / A4_HEIGHT
    if margin > 0.2 or "\n" in line.text or re.match(rf"{notation.LABEL}\b|[Vv]ariant", line.text):
        return False
    gap = min((abs(each.baseline - line.baseline) for each in lines if each is not line), default=0)
    is_apart, is_last = gap > 2 * line.size, line is lines[-1]
    if (is_last or line is lines[0]) and page_number.fullmatch(line.text):
        return is_apart or margin < 0.08 or line.left > min(each.left for each in lines) + 100
    is_answer = STARTS_A_LINE.match(line.text) or not re.search(r"[^\W\d]{3}|\bp\. \d", line.text)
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
        is_full = _is_full(before, line, margin) and before.right - before.left > (page.right - page.left) / 2
        is_next = before.baseline - line.baseline < 1.7 * line.size and not re.search("[\t\n]", line.text)
        if is_full and is_next and not STARTS_A_LINE.match(line.text):
            current = current._replace(text=f"{current.text} {line.text}")
        else:
            yield current
            current = line
    yield current
