"""Finds the two columns of a page, from the order in which its characters were drawn."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from evaldsl.classroom.lms.readers.pdf_lines import Box, Glyph

LEAST_RISE = 3
"""The second column starts at least this many font sizes above the end of the first."""


def column_pairs(glyphs: list[Glyph], page: Box) -> Iterator[tuple[list[Glyph], ...]]:
    """Yield a left and a right column wherever the text jumps up and across the middle of the page."""
    middle, slack = (page.left + page.right) / 2, 0.05 * page.width
    for at, (last, first) in enumerate(pairwise(glyphs), 1):
        rise = (first.baseline - last.baseline) / first.size
        jumps = rise > LEAST_RISE and last.right < first.left and abs(first.left - middle) < 2 * slack
        if jumps and all(columns := _columns(glyphs, at, min(first.left, middle + slack), middle - slack)):
            yield columns


def _columns(glyphs: list[Glyph], at: int, left_end: float, right_start: float) -> tuple[list[Glyph], ...]:
    last, first = glyphs[at - 1], glyphs[at]
    foot, head = last.baseline - last.size, first.baseline + 2 * first.size
    left = list(
        takewhile(lambda each: each.right < left_end and foot < each.baseline < head, reversed(glyphs[:at]))
    )
    right_start = max([right_start, *(each.right for each in left)])
    right = list(takewhile(lambda each: each.left > right_start, glyphs[at:]))
    for end, (above, below) in enumerate(pairwise(right), 1):
        if below.baseline < foot and above.baseline - below.baseline > 4 * below.size:
            return left[::-1], right[:end]  # The rest is the page's footer.
    return left[::-1], right
