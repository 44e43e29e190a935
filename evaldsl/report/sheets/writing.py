"""A sheet's PDF file. It holds only the letters that it shows, and the same sheet gives the same bytes."""

import io
import zlib
from hashlib import sha256
from typing import Any, NamedTuple

import pydyf

from evaldsl.report.document import Document
from evaldsl.report.sheets.boxes import codes_in
from evaldsl.report.sheets.faces import LACKING, face
from evaldsl.report.sheets.pages import PAPER, pages
from evaldsl.report.sheets.strips import strips
from evaldsl.report.wording import words

_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}endcmap CMapName currentdict /CMap defineresource pop end end"""
_LONGEST_MAPPING = 100


class Sheet(NamedTuple):
    pdf: bytes
    is_whole: bool
    """False if it has marks in place of characters that only WeasyPrint can set."""


def set_sheet(document: Document) -> Sheet:
    inks = pages(strips(document))
    pdf, file, shown = pydyf.PDF(), io.BytesIO(), codes_in("".join(inks))
    fonts = {key: _font(pdf, key, codes) for key, codes in shown.items()}
    shared = {
        "Type": "/Page",
        "Parent": pdf.pages.reference,
        "MediaBox": pydyf.Array([0, 0, *PAPER]),
        "Resources": pydyf.Dictionary({"Font": pydyf.Dictionary(fonts)}),
    }
    for ink in inks:
        pdf.add_page(pydyf.Dictionary({**shared, "Contents": _stream(pdf, ink.encode())}))
    texts = {"Title": document.title or "evaldsl", "Author": document.author, "Creator": "evaldsl"}
    pdf.info.update(
        {key: pydyf.String(words(text, document.language)) for key, text in texts.items() if text}
    )
    pdf.catalog["Lang"] = pydyf.String(document.language)
    pdf.write(file)
    lacks = any(face("spare").characters[code] == LACKING for code in shown.get("spare", ()))
    return Sheet(file.getvalue(), not lacks)


def _font(pdf: Any, key: str, codes: list[int]) -> bytes:
    whole = face(key)
    characters = [whole.characters[code] for code in codes]
    program, glyphs = whole.cut(characters)
    # The name of a font that is cut starts with six capitals of its own.
    name = f"/{''.join(chr(65 + byte % 26) for byte in sha256(program).digest()[:6])}+{whole.name}"
    descriptor = {
        "Type": "/FontDescriptor",
        "FontName": name,
        "FontFile2": _stream(pdf, program, Length1=len(program)),
        "FontBBox": "[-1000 -500 2000 1200]",
        **{"Flags": 4, "ItalicAngle": 0, "Ascent": 780, "Descent": -220, "CapHeight": 660, "StemV": 80},
    }
    by_code = bytearray(2 * codes[-1] + 2)
    for code, glyph in zip(codes, glyphs, strict=True):
        by_code[2 * code : 2 * code + 2] = glyph.to_bytes(2)
    pairs = list(zip(codes, characters, strict=True))
    widths = " ".join(f"{code} [{1000 * whole.widths[each]:.0f}]" for code, each in pairs)
    descendant = {
        "Type": "/Font",
        "Subtype": "/CIDFontType2",
        "BaseFont": name,
        "CIDSystemInfo": "<< /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>",
        "CIDToGIDMap": _stream(pdf, bytes(by_code)),
        "FontDescriptor": _added(pdf, pydyf.Dictionary(descriptor)),
        "W": f"[{widths}]",
    }
    font = {
        "Type": "/Font",
        "Subtype": "/Type0",
        "BaseFont": name,
        "Encoding": "/Identity-H",
        "DescendantFonts": pydyf.Array([_added(pdf, pydyf.Dictionary(descendant))]),
        "ToUnicode": _stream(pdf, _to_unicode(pairs).encode()),
    }
    return _added(pdf, pydyf.Dictionary(font))


def _to_unicode(pairs: list[tuple[int, str]]) -> str:
    """What lets the text be searched and copied."""
    entries = [f"<{code:04x}> <{each.encode('utf-16-be').hex()}>\n" for code, each in pairs]
    parts = (entries[at : at + _LONGEST_MAPPING] for at in range(0, len(entries), _LONGEST_MAPPING))
    return _TO_UNICODE.format(
        "".join(f"{len(part)} beginbfchar\n{''.join(part)}endbfchar\n" for part in parts)
    )


def _stream(pdf: Any, content: bytes, **extra: object) -> bytes:
    """pydyf's own compression is the slowest, and gains little over the quickest."""
    return _added(pdf, pydyf.Stream([zlib.compress(content, 1)], {"Filter": "/FlateDecode", **extra}))


def _added(pdf: Any, part: Any) -> bytes:
    pdf.add_object(part)
    return bytes(part.reference)
