"""Things drawn, with their size in points, and how they are put together into lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

from evaldsl.report.notation import ITALICS
from evaldsl.report.sheets.faces import face, stretches

ABOVE, BELOW = 0.72, 0.22
"""How far letters reach from the baseline, in ems."""
_UNSEEN = re.compile("[\u00ad\u200b\u200e\u2060-\u2064\ufe00-\ufe0f\ufeff]")
"""Such as a soft hyphen, which a font would draw."""
_TALL = "A-Zbdfhkltβδθλ"
_HIGH_ACCENT = re.compile(f"(?<=[{_TALL}{_TALL.translate(ITALICS)}])([\u0300-\u030c])")
"""A font puts an accent at the height of a small letter."""
_WORD = re.compile(r"[^ ]* +|[^ ]+")


class Style(NamedTuple):
    face: str = "serif"
    size: float = 10.5
    colour: str = "111111"

    def times(self, share: float) -> "Style":
        return Style(self.face, round(self.size * share, 2), self.colour)


class Box(NamedTuple):
    """Its ink is PDF operators, which draw from the left end of its baseline, with y upwards."""

    width: float
    above: float
    below: float
    ink: str = ""

    def at(self, x: float, y: float = 0) -> str:
        return f"q 1 0 0 1 {x:.2f} {y:.2f} cm {self.ink}Q\n" if x or y else self.ink

    def raised(self, y: float) -> "Box":
        return Box(self.width, self.above + y, self.below - y, self.at(0, y))

    def scaled(self, across: float, up: float) -> "Box":
        ink = f"q {across:.4f} 0 0 {up:.4f} 0 0 cm {self.ink}Q\n"
        return Box(self.width * across, self.above * up, self.below * up, ink)

    def fitted(self, room: float) -> "Box":
        return self if self.width <= room else self.scaled(room / self.width, room / self.width)

    def middled(self, y: float) -> "Box":
        """Moved up or down until its middle is at this height."""
        return self.raised(y - (self.above - self.below) / 2)


Piece: TypeAlias = tuple[str, Style] | Box


@lru_cache
def _painting(colour: str) -> str:
    return " ".join(f"{part / 255:.3f}" for part in bytes.fromhex(colour))


def patch(x: float, y: float, width: float, height: float, colour: str = Style().colour) -> str:
    return f"{_painting(colour)} rg {x:.2f} {y:.2f} {width:.2f} {height:.2f} re f\n"


@lru_cache(maxsize=4096)
def lettered(text: str, style: Style) -> Box:
    key, size, colour = style
    text = normalize("NFC", _UNSEEN.sub("", text))
    width, shown = 0.0, []
    for place, stretch in enumerate(_HIGH_ACCENT.split(text)):
        for own, part, ems in stretches(stretch, key) if stretch else ():
            letters = f"/{own} {size} Tf <{part.translate(face(own).codes)}> Tj "
            shown.append(f"{0.22 * size:.2f} Ts {letters}0 Ts " if place % 2 else letters)
            width += size * ems
    return Box(width, ABOVE * size, BELOW * size, f"BT {_painting(colour)} rg {''.join(shown)}ET\n")


def codes_in(ink: str) -> dict[str, list[int]]:
    """The characters that the ink shows, by face."""
    shown: dict[str, list[str]] = {}
    for key, codes in re.findall(r"/(\w+) \S+ Tf <(\w+)>", ink):
        shown.setdefault(key, []).append(codes)
    texts = {key: bytes.fromhex("".join(parts)).decode("utf-16-be") for key, parts in shown.items()}
    return {key: sorted(map(ord, set(text))) for key, text in texts.items()}


def abreast(pieces: Iterable[Piece]) -> Box:
    boxes = [piece if isinstance(piece, Box) else lettered(*piece) for piece in _merged(pieces)]
    if len(boxes) == 1:
        return boxes[0]
    x, above, below, inks = 0.0, 0.0, 0.0, []
    for box in boxes:
        inks.append(box.at(x))
        x, above, below = x + box.width, max(above, box.above), max(below, box.below)
    return Box(x, above, below, "".join(inks))


def stacked(boxes: Sequence[Box], gap: float = 0, hang: float = 0) -> Box:
    """On the first one's baseline. The others are indented by `hang`."""
    whole = boxes[0]
    for box in boxes[1:]:
        down = whole.below + gap + box.above
        width = max(whole.width, hang + box.width)
        whole = Box(width, whole.above, down + box.below, whole.ink + box.at(hang, -down))
    return whole


def lines(pieces: Sequence[Piece], room: float, hang: float = 0) -> list[Box]:
    """Broken at spaces, and within a word only if it is longer than a line."""
    if (whole := abreast(pieces)).width <= room:
        return [whole]
    found: list[list[Piece]] = [[]]
    left = room
    for word, width, space in _words(pieces, room - hang):
        if width > left + 0.01 and found[-1]:
            found.append([])
            left = room - hang
        found[-1] += word
        left -= width + space
    return list(map(abreast, found))


def _words(pieces: Sequence[Piece], room: float) -> Iterator[tuple[list[Piece], float, float]]:
    """Each with its width, and that of the space after it."""
    words: list[list[Piece]] = [[]]
    for piece in _merged(pieces):
        if isinstance(piece, Box):
            words[-1].append(piece.fitted(room))
            continue
        for text in _WORD.findall(piece[0]):
            words[-1].append((text, piece[1]))
            words += [[]] * text.endswith(" ")
    for word in filter(None, words):
        width, space = sum(map(_width, word)), _space_after(word[-1])
        if width - space <= room:
            yield word, width - space, space
        else:
            yield from (([part], _width(part), 0) for piece in word for part in _parted(piece))


def _width(piece: Piece) -> float:
    return (piece if isinstance(piece, Box) else lettered(*piece)).width


def _space_after(piece: Piece) -> float:
    if isinstance(piece, Box):
        return 0
    return (len(piece[0]) - len(piece[0].rstrip(" "))) * lettered(" ", piece[1]).width


def _parted(piece: Piece) -> list[Piece]:
    return [piece] if isinstance(piece, Box) else [(each, piece[1]) for each in normalize("NFC", piece[0])]


def _merged(pieces: Iterable[Piece]) -> list[Piece]:
    """With neighbours of one style as one text."""
    merged: list[Piece] = []
    for piece in pieces:
        last = merged[-1] if merged else None
        if last and not isinstance(piece, Box) and not isinstance(last, Box) and last[1] == piece[1]:
            merged[-1] = last[0] + piece[0], piece[1]
        else:
            merged.append(piece)
    return merged
