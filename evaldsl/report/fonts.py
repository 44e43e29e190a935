"""The PDF's fonts, which are those that matplotlib ships."""

import io
from base64 import b64encode
from importlib.util import find_spec
from pathlib import Path
from string import printable

from evaldsl.report.notation import ITALICS

FACES = (
    ("Report Serif", "STIXGeneral.ttf", ""),
    ("Report Serif", "STIXGeneralBol.ttf", "font-weight: bold"),
    ("Report Serif", "STIXGeneralItalic.ttf", "font-style: italic"),
    ("Report Mono", "DejaVuSansMono.ttf", ""),
    ("DejaVu Sans", "DejaVuSans.ttf", ""),
)
_LETTERS = printable + "αδκνρσχΔΣΦ"
_SIGNS = "−–—‘’“”•…≤≥≠≈√∞→↓⌈⌉\u0302\u0304\u202f\u2009"
COMMON = frozenset(_LETTERS + _LETTERS.translate(ITALICS) + "".join(map(chr, range(0xA0, 0x100))) + _SIGNS)
"""The characters of nearly every sheet in English or Spanish."""


def font_folder() -> Path:
    spec = find_spec("matplotlib")  # Not imported, since a document with no pictures does not need it.
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"


def font_faces(cut: bool) -> str:
    """Their CSS. Without HarfBuzz, subsetting is slow, so a batch of PDFs cuts them once to `COMMON`."""
    address = _cut if cut else Path.as_uri
    return "\n".join(
        f'@font-face {{ font-family: "{family}"; src: url("{address(font_folder() / file)}"); {face} }}'
        for family, file, face in FACES
    )


def _cut(file: Path) -> str:
    from fontTools import subset

    options = subset.Options(hinting=False, notdef_outline=True, layout_features=["kern", "mark", "ccmp"])
    options.drop_tables += ["FFTM", "MATH"]
    subsetter, stream = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(text="".join(COMMON))
    with subset.load_font(file, options) as font:
        subsetter.subset(font)
        subset.save_font(font, stream, options)
    return f"data:font/ttf;base64,{b64encode(stream.getvalue()).decode()}"
