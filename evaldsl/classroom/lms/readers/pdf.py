"""Reads a PDF with PDFium, in a process of its own that is ended if a file hangs or crashes it."""

import atexit
import ctypes
import math
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

from evaldsl.classroom.lms.readers.pdf_layout import Page, pages_text
from evaldsl.classroom.lms.readers.pdf_lines import Box, Glyph
from evaldsl.diagnostics import Message
from evaldsl.runtime import limits

IDLE_SECONDS = 5
_TEX_SIGNS = dict(zip("\0\1\2\3\x10\x11\x12\x13\x14\x15pqrsPX", "()[]()()[]√√√√∑∑", strict=True))
"""The tall signs of TeX's extension font, which has no Unicode map and hangs them from the baseline."""
_ONE_AT_A_TIME = threading.Lock()


def pdf_text(raw: bytes) -> str | Message:
    with _ONE_AT_A_TIME:
        reading = _process().submit(_read, raw, limits.PDF_PAGES, limits.SUBMISSION_BYTES)
        try:
            text: str | Message = reading.result(limits.PDF_SECONDS)
        except BaseException as error:
            _process().shutdown(kill_workers=True)
            _process.cache_clear()
            if isinstance(error, TimeoutError):
                return Message("lms.problem.slow", seconds=limits.PDF_SECONDS)
            raise
    return text


@cache
def _process() -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    atexit.register(_process.cache_clear)  # Released any later, the executor would print an error.
    return ProcessPoolExecutor(max_workers=1, timeout=IDLE_SECONDS)


def _read(raw: bytes, most_pages: int, most_characters: int) -> str | Message:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(raw) as document:
            if len(document) > most_pages:
                return Message("lms.problem.pages", pages=most_pages)
            pages = []
            for page in document:
                characters = page.get_textpage()
                if (most_characters := most_characters - characters.count_chars()) < 0:
                    return Message("lms.problem.much_text", kilobytes=limits.SUBMISSION_BYTES // 1000)
                pages.append(_page(page, list(_glyphs(characters))))
                page.close()
    except pypdfium2.PdfiumError as error:
        is_encrypted = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        return Message("lms.problem.encrypted" if is_encrypted else "lms.problem.damaged")
    return pages_text(pages) if any(page.glyphs for page in pages) else Message("lms.problem.no_text")


def _glyphs(characters: Any) -> Iterator[Glyph]:
    from pypdfium2 import raw as pdfium

    x, y, matrix, high = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX(), ""
    font = ctypes.create_string_buffer(200)
    for at in range(characters.count_chars()):
        text = high + chr(min(pdfium.FPDFText_GetUnicode(characters, at), 0x10FFFF))
        if high := text if "\ud800" <= text <= "\udbff" and len(text) == 1 else "":
            continue  # Mathematical italics come as two UTF-16 units.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if text.isspace():
            continue
        pdfium.FPDFText_GetCharOrigin(characters, at, x, y)
        pdfium.FPDFText_GetMatrix(characters, at, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(characters, at)) * math.hypot(matrix.c, matrix.d)
        baseline = y.value
        if text in _TEX_SIGNS:
            pdfium.FPDFText_GetFontInfo(characters, at, font, len(font), None)
            if b"CMEX" in font.value or b"MathExtension" in font.value:
                _, bottom, _, top = characters.get_charbox(at)
                text, baseline = _TEX_SIGNS[text], (top + bottom) / 2 - size / 4
        if text < " ":
            text = "-" if pdfium.FPDFText_IsHyphen(characters, at) else "\ufffd"
        if size > 0:
            yield Glyph(text, x.value, characters.get_charbox(at, loose=True)[2], baseline, size, at)


def _page(page: Any, glyphs: list[Glyph]) -> Page:
    from pypdfium2 import raw as pdfium

    rules, pictures = [], []
    for drawn in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE]):
        box, form = Box(*drawn.get_bounds()), drawn.container
        while form is not None:
            box, form = Box(*form.get_matrix().on_rect(*box)), form.container
        is_path = drawn.type == pdfium.FPDF_PAGEOBJ_PATH
        if is_path and min(box.width, box.height) < 2.5 < max(box.width, box.height):
            rules.append(box)
        elif not is_path or pdfium.FPDFPath_CountSegments(drawn) > 20:  # A long path may be handwriting.
            pictures.append(box)
    for at in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, at)
        if pdfium.FPDFAnnot_GetSubtype(annotation) != pdfium.FPDF_ANNOT_LINK:
            place = pdfium.FS_RECTF()
            pdfium.FPDFAnnot_GetRect(annotation, place)
            pictures.append(Box(place.left, place.bottom, place.right, place.top))
        pdfium.FPDFPage_CloseAnnot(annotation)
    return Page(Box(*page.get_bbox()), glyphs, rules, pictures)
