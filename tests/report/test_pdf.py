import builtins
import io

import pytest
from pypdf import PdfReader

from evaldsl.diagnostics import EvaldslError
from evaldsl.report import rendering
from evaldsl.report.document import Heading, Number, PageBreak, Table, paragraph
from evaldsl.report.pdf import Press
from evaldsl.report.rendering import render, render_pdfs
from evaldsl.report.templating import Templates
from evaldsl.report.working import worked
from tests.report.documents import SIX_FOLDS, document, everywhere, pdf_pages


def test_title_author_bookmarks_contents_and_page_numbers():
    parts = [block for n in range(1, 9) for block in (PageBreak(), Heading(f"Part {n}"))]
    pdf = render(document(paragraph("The answer."), *parts, numbered=True), ".pdf")
    reader, pages = PdfReader(io.BytesIO(pdf)), pdf_pages(pdf)
    assert (reader.metadata.title, reader.metadata.author) == ("A title", "An author")
    assert [mark.title for mark in reader.outline[1]] == [f"Part {n}" for n in range(1, 9)]
    assert [page.split()[-1] for page in pages] == [str(n) for n in range(1, 10)]
    assert "Part8" + "9" in "".join(pages).replace(".", "").replace(" ", "").split("Contents")[1][:60]


def test_a_long_table_repeats_its_header():
    table = Table("Folds", ("Fold", "Errors"), tuple((f"row{n}", Number(n)) for n in range(70)))
    pages = pdf_pages(render(document(table), ".pdf"))
    assert len(pages) == 2
    assert all("Fold Errors" in page for page in pages)
    assert "row69 69" in pages[1]


def test_the_working_is_unfolded_and_can_be_read_back():
    (page,) = pdf_pages(render(document(worked(SIX_FOLDS, "Steps"), language="es"), ".pdf"))
    assert all(text in page for text in ("Steps", "0,7667", "0,03167", "2,5706"))


@pytest.mark.parametrize("text", ["<b>{{ 7*7 }} $x$ |", "Ελληνικά кириллица"])
def test_text_stays_text(text):
    assert pdf_pages(render(everywhere(text), ".pdf"))[0].count(text) >= 8


def test_the_same_bytes_where_fonttools_subsets_the_fonts(monkeypatch):
    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    first = render(document(), ".pdf")
    monkeypatch.setattr("time.time", lambda: 4e9)
    assert render(document(), ".pdf") == first


@pytest.mark.parametrize("name", ["Muñoz", "Иванова"])
def test_fonts_cut_for_a_batch_set_the_same_page(name, monkeypatch):
    monkeypatch.setattr("weasyprint.text.ffi.harfbuzz_subset", None)
    sheet = document(paragraph(name), worked(SIX_FOLDS, "Steps"))
    whole, cut = (Press(Templates(), for_many).pdf(sheet) for for_many in (False, True))
    assert pdf_pages(cut) == pdf_pages(whole)
    assert (cut == whole) == (name == "Иванова")


@pytest.mark.parametrize("jobs", [1, 2])
def test_many_pdfs_come_in_order(jobs, monkeypatch):
    monkeypatch.setattr(rendering, "FEWEST_SHARED", 2)
    monkeypatch.setattr(rendering, "BATCH", 2)
    sheets = [document(paragraph(f"Student {n}.")) for n in range(5)]
    pages = [pdf_pages(pdf)[0] for pdf in render_pdfs(sheets, jobs=jobs)]
    assert pages == [f"A title An author Student {n}. 1" for n in range(5)]


@pytest.mark.parametrize(("system", "advice"), [("linux", "apt"), ("darwin", "brew"), ("win32", "MSYS2")])
def test_a_missing_library_says_what_to_install(system, advice, monkeypatch, capsys):
    real_import = builtins.__import__

    def failing(name, *arguments, **options):
        if name == "weasyprint":
            print("WeasyPrint could not import some external libraries.")
            raise OSError("cannot load library 'libpango-1.0-0'")
        return real_import(name, *arguments, **options)

    render(document(), ".pdf")
    monkeypatch.setattr("sys.platform", system)
    monkeypatch.setattr("builtins.__import__", failing)
    with pytest.raises(EvaldslError, match=advice):
        render(document(), ".pdf")
    assert capsys.readouterr() == ("", "")
