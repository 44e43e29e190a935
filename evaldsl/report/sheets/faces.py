"""The fonts' measures, and which of them sets each character."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from unicodedata import bidirectional, category

import uharfbuzz

from evaldsl.report.fonts import font_folder

FILES = {
    "serif": "STIXGeneral",
    "bold": "STIXGeneralBol",
    "italic": "STIXGeneralItalic",
    "mono": "DejaVuSansMono",
    "spare": "DejaVuSans",
}
LACKING = "⊠"
"""It stands for a character that cannot be set."""
_SHAPED = re.compile("[\u200c\u200d\u200f\u0e80-\u0eff]")
"""Joiners, and Lao, whose marks stack."""
_UNUSED_TABLES = (b"GSUB", b"GPOS", b"GDEF", b"MATH", b"kern", b"name")


class Face:
    def __init__(self, key: str) -> None:
        self.name = FILES[key]
        self._face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(font_folder() / f"{self.name}.ttf"))
        font, em = uharfbuzz.Font(self._face), self._face.upem
        self.characters = ["\0", *map(chr, self._face.unicodes)]
        """By their codes in a PDF."""
        self.codes = {ord(each): f"{code:04x}" for code, each in enumerate(self.characters)}
        advances = {
            each: font.get_glyph_h_advance(font.get_nominal_glyph(ord(each))) for each in self.characters[1:]
        }
        self.widths = {each: advance / em for each, advance in advances.items() if _is_plain(each, advance)}
        """In ems, of the characters that it can set."""

    def cut(self, characters: list[str]) -> tuple[bytes, list[int]]:
        """A font of these alone, and the glyph of each in it."""
        wanted = uharfbuzz.SubsetInput()
        wanted.unicode_set.update(uharfbuzz.Set(map(ord, characters)))
        wanted.drop_table_tag_set.update(uharfbuzz.Set(map(int.from_bytes, _UNUSED_TABLES)))
        wanted.flags = uharfbuzz.SubsetFlags.NO_HINTING
        face = uharfbuzz.subset(self._face, wanted)
        font = uharfbuzz.Font(face)
        return face.blob.data, [font.get_nominal_glyph(ord(each)) for each in characters]


face = cache(Face)


def _is_plain(character: str, advance: int) -> bool:
    """An accent that takes room of its own reaches its letter only through shaping."""
    is_loose_accent = advance and category(character) == "Mn"
    return not (is_loose_accent or bidirectional(character) in ("R", "AL", "AN") or _SHAPED.match(character))


def stretches(text: str, key: str) -> Iterator[tuple[str, str, float]]:
    """The text in parts, each with the key of a face that has it and its width in ems."""
    try:
        yield key, text, sum(map(face(key).widths.__getitem__, text))
    except KeyError:
        for other, characters in groupby(text, lambda each: _having(each, key)):
            part = "".join(characters)
            yield from stretches(part, other) if other else stretches(LACKING * len(part), "spare")


def _having(character: str, key: str) -> str | None:
    return next((other for other in (key, "spare", "serif") if character in face(other).widths), None)
