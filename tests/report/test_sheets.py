"""Sheets that are set without WeasyPrint, read back with pypdf and fontTools."""

import io
import unicodedata
from collections import Counter

import pytest
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.ttLib import TTFont
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader
from pypdf.generic import ContentStream

from evaldsl.diagnostics import Message
from evaldsl.report.document import Code, Equation, Equations, Heading, Matrix, paragraph
from evaldsl.report.fonts import font_folder
from evaldsl.report.notation import Fenced, Fraction, Power, Root, Row, Symbol
from evaldsl.report.rendering import render
from evaldsl.report.sheets.writing import set_sheet
from evaldsl.report.working import worked
from tests.report.documents import SIX_FOLDS, document, pdf_pages

LEFT, RIGHT, FOOT, HEAD = (millimetres * 72 / 25.4 for millimetres in (22, 188, 22, 277))
STEPS = worked(SIX_FOLDS, "Steps")._replace(legend=())


def sheet(text, language="en"):
    """With this text in every place of a sheet that can hold a user's."""
    return document(
        Heading(text),
        paragraph(text),
        paragraph(Message("feedback.answer", answer=text), tone="bad"),
        Code((text,)),
        Code((text,), is_script=True),
        STEPS._replace(title=text),
        Matrix("Solution", "Actual", "Predicted", (text[:20], "b"), ((1, 2), (3, 4))),
        title=text,
        language=language,
    )


def sheet_pdf(document):
    pdf, is_whole = set_sheet(document)
    assert is_whole
    return pdf


def letters(pdf):
    return "".join(page.replace(" ", "").removesuffix(str(at)) for at, page in enumerate(pdf_pages(pdf), 1))


def placed(pdf):
    """The left end, right end and baseline of each stretch of text but the page's number."""
    reader = PdfReader(io.BytesIO(pdf))
    for page in reader.pages:
        found, states = [], [(1, 1, 0, 0)]
        for operands, operator in ContentStream(page.get_contents(), reader).operations:
            across, up, x, y = states[-1]
            if operator in (b"q", b"Q"):
                states.append(states[-1]) if operator == b"q" else states.pop()
            elif operator == b"cm":
                a, _, _, d, e, f = map(float, operands)
                states[-1] = across * a, up * d, x + across * e, y + up * f
            elif operator == b"BT":
                end = x
            elif operator == b"Tf":
                listed, size = (
                    page["/Resources"]["/Font"][operands[0]]["/DescendantFonts"][0]["/W"],
                    operands[1],
                )
                widths = dict(zip(listed[::2], listed[1::2], strict=True))
            elif operator == b"Tj":
                raw = operands[0].original_bytes
                codes = [int.from_bytes(raw[at : at + 2]) for at in range(0, len(raw), 2)]
                while codes and codes[-1] == min(widths):  # Spaces.
                    codes.pop()
                start, end = end, end + across * size * sum(widths[code][0] for code in codes) / 1000
                found += [(start, end, y)] * bool(codes)
        yield from found[:-1]


def assert_within_the_margins(pdf):
    for start, end, y in placed(pdf):
        assert LEFT - 0.5 <= start <= end <= RIGHT + 0.5 and FOOT <= y <= HEAD


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("text", ["Íñigo Muñoz", "<b>{{ 7*7 }} ) Tj \\ >> % $x$", "Ελληνικά кириллица ✓"])
def test_a_sheet_has_the_letters_that_weasyprint_sets(text, language):
    ours, theirs = sheet_pdf(sheet(text, language)), render(sheet(text, language), ".pdf")
    assert Counter(letters(ours)) == Counter(letters(theirs))
    assert " ".join(pdf_pages(ours)).count(text) >= 6
    reader = PdfReader(io.BytesIO(ours), strict=True)
    assert (reader.metadata.title, reader.metadata.author) == (text, "An author")
    assert reader.root_object["/Lang"] == language


def test_each_code_draws_its_own_letter_and_no_other_letter_is_embedded():
    def outline(font, name):
        pen = DecomposingRecordingPen(font.getGlyphSet())
        font.getGlyphSet()[name].draw(pen)
        return pen.value

    (page,) = PdfReader(io.BytesIO(sheet_pdf(sheet("Añß Ж ✓")))).pages
    seen = set()
    for font in (each.get_object() for each in page["/Resources"]["/Font"].values()):
        inner = font["/DescendantFonts"][0]
        cut = TTFont(io.BytesIO(inner["/FontDescriptor"]["/FontFile2"].get_data()))
        whole = TTFont(font_folder() / f"{font['/BaseFont'].partition('+')[2]}.ttf")
        glyphs, widths = inner["/CIDToGIDMap"].get_data(), dict(zip(*[iter(inner["/W"])] * 2, strict=True))
        entries = font["/ToUnicode"].get_data().decode().partition("beginbfchar")[2].splitlines()
        for code, text in (entry[1:-1].split("> <") for entry in entries if entry.startswith("<")):
            code, letter = int(code, 16), bytes.fromhex(text).decode("utf-16-be")
            name = whole.getBestCmap()[ord(letter)]
            glyph = cut.getGlyphName(int.from_bytes(glyphs[2 * code : 2 * code + 2]))
            assert outline(cut, glyph) == outline(whole, name)
            assert widths[code] == [round(1000 * whole["hmtx"][name][0] / whole["head"].unitsPerEm)]
            seen.add(letter)
        assert ord("Q") not in cut.getBestCmap()
    assert seen >= set("ñßЖ✓5")


@given(st.lists(st.text("aWi.ñЖ✓ ", max_size=150), min_size=1, max_size=12).map(" ".join))
@settings(max_examples=30)
def test_no_text_is_lost_or_leaves_the_page(text):
    pdf = sheet_pdf(sheet(text))
    assert_within_the_margins(pdf)
    plain = sheet_pdf(document(paragraph(text), Code((text,)), paragraph(text, tone="good")))
    assert letters(plain) == "AtitleAnauthor" + text.replace(" ", "") * 3


def test_a_line_breaks_at_a_space():
    lines = PdfReader(io.BytesIO(sheet_pdf(document(paragraph("classifier " * 60))))).pages[0].extract_text()
    assert Counter(lines.split())["classifier"] == 60 and len(lines.splitlines()) > 6


def test_what_is_too_wide_to_break_is_shrunk():
    tall = Fenced((Fraction(Row((123456.0, " + ") * 30), Root(Power(Symbol("p_i"), 3.0))),))
    names = tuple(f"class {number}" for number in range(45))
    matrix = Matrix("Solution", "Actual", "Predicted", names, ((1234,) * 45,) * 45)
    pdf = sheet_pdf(document(Equations(None, (Equation("Wide " * 9, (Symbol("x"), tall)),)), matrix))
    assert_within_the_margins(pdf)
    assert (letters(pdf).count("123,456"), letters(pdf).count("1,234")) == (30, 45**2)


@pytest.mark.parametrize("lines", range(50, 72, 2))
def test_pages_are_numbered_and_none_ends_on_a_heading(lines):
    listing = Code(tuple(f"line{number}" for number in range(lines)))
    pdf = sheet_pdf(
        document(listing, Heading("Heading", 2), paragraph("Question"), *[STEPS, paragraph("Solution")] * 3)
    )
    pages = [page.split() for page in pdf_pages(pdf)]
    assert [page[-1] for page in pages] == [str(number + 1) for number in range(len(pages))]
    assert not {"Heading", "Question", "Steps", "Solution"} & {page[-2] for page in pages[:-1]}
    assert_within_the_margins(pdf)


def test_a_fraction_has_its_top_above_its_bottom():
    pdf = sheet_pdf(document(Equations(None, (Equation("", (Fraction(1.0, 23456.0),)),))))
    *_, (left, right, top), (start, end, bottom) = placed(pdf)
    assert top > bottom + 10 and left + right == pytest.approx(start + end, abs=0.05)


@pytest.mark.parametrize(("math", "operator"), [(Fraction(1.0, 2.0), b"re"), (Root(2.0), b"S")])
def test_a_fraction_has_a_bar_and_a_root_its_sign(math, operator):
    def drawn(side):
        reader = PdfReader(io.BytesIO(sheet_pdf(document(Equations(None, (Equation("", (side,)),))))))
        return Counter(name for _, name in ContentStream(reader.pages[0].get_contents(), reader).operations)

    assert drawn(math)[operator] > drawn(2.0)[operator]


def test_a_matrix_has_a_row_for_each_actual_class():
    matrix = Matrix("Solution", "Actual", "Predicted", ("a", "b"), ((1, 2), (3, 4)))
    assert letters(sheet_pdf(document(matrix))).endswith("PredictedActualaba12b34")


@pytest.mark.parametrize("block", [paragraph, lambda text: Code((text,))])
def test_what_is_unseen_is_not_drawn_and_an_accent_takes_no_room(block):
    assert sheet_pdf(document(block("\ufeff0.2\u00ad5\u200b"))) == sheet_pdf(document(block("0.25")))
    bare, barred = (max(end for _, end, _ in placed(sheet_pdf(document(block(x * 40))))) for x in ("x", "x̄"))
    assert barred == pytest.approx(bare, abs=0.1)


def test_the_bytes_owe_nothing_to_other_sheets_or_to_how_an_accent_is_typed():
    first = sheet_pdf(document(paragraph("Íñigo")))
    sheet_pdf(sheet("Somebody else"))
    assert sheet_pdf(document(paragraph(unicodedata.normalize("NFD", "Íñigo")))) == first


@pytest.mark.parametrize("text", ["שלום", "مرحبا", "決定木", "हिन्दी", "\u200d"])
def test_what_needs_a_full_engine_is_marked_as_lacking(text):
    pdf, is_whole = set_sheet(document(paragraph(f"a {text} b")))
    assert not is_whole and letters(pdf).endswith(f"a{'⊠' * len(text)}b")
