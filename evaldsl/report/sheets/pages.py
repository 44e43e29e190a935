"""Deals strips onto A4 pages."""

from collections.abc import Iterable, Iterator

from evaldsl.report.sheets.boxes import Style, lettered
from evaldsl.report.sheets.strips import MILLIMETRE, WIDTH, Strip

PAPER = 210 * MILLIMETRE, 297 * MILLIMETRE
LEFT, TOP, BOTTOM = (PAPER[0] - WIDTH) / 2, PAPER[1] - 20 * MILLIMETRE, 22 * MILLIMETRE


def pages(strips: Iterable[Strip]) -> list[str]:
    """The ink of each, with its number at the foot."""
    inks: list[list[str]] = [[]]
    y = TOP
    for chain in _chains(strips):
        whole = sum(gap + strip.box.above + strip.box.below for gap, strip in chain)
        for at, (gap, (box, *_)) in enumerate(chain):
            needed = whole if at == 0 and whole < (TOP - BOTTOM) / 2 else gap + box.above + box.below
            if y - needed < BOTTOM:
                inks.append([])
                y, gap = TOP, 0
            inks[-1].append(box.at(LEFT, y - gap - box.above))
            y -= gap + box.above + box.below
    for number, page in enumerate(inks, 1):
        foot = lettered(str(number), Style(size=9.5))
        page.append(foot.at((PAPER[0] - foot.width) / 2, BOTTOM / 2))
    return list(map("".join, inks))


def _chains(strips: Iterable[Strip]) -> Iterator[list[tuple[float, Strip]]]:
    """Strips that cling together, each with the gap above it."""
    chain: list[tuple[float, Strip]] = []
    after = 0.0
    for strip in strips:
        chain.append((max(after, strip.before), strip))
        after = strip.after
        if not strip.clings:
            yield chain
            chain = []
    yield chain
