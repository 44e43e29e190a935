"""Renders a document in the requested format, importing only the libraries that the format needs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from evaldsl.report.document import Document, Image, Picture, drawn_blocks
from evaldsl.report.renderers.pdf import PdfEngine

FORMATS = (".html", ".pdf", ".docx", ".tex", ".md")
CHART_FORMATS = (".pdf", ".svg", ".png")


def report_files(
    document: Document,
    path: Path,
    templates: Path | None = None,
    pdf_engine: PdfEngine | None = None,
    chart_folder: Path | None = None,
) -> dict[Path, bytes]:
    """Return the files of a report, the report itself last. Markdown links the charts in `chart_folder`."""
    suffix = path.suffix.lower()
    if suffix == ".tex":
        from evaldsl.report.renderers.latex import file_name_prefix, render_latex
        from evaldsl.report.renderers.templates import Templates

        charts = {file_name_prefix(path.stem) + name: pdf for name, pdf in chart_files(document, [".pdf"])}
        images = _image_names(document, file_name_prefix(path.stem))
        source = render_latex(document, Templates(templates), list(charts), images)
        beside = charts | {name: image.content for image, name in images.items()}
        return {path.with_name(name): content for name, content in beside.items()} | {path: source.encode()}
    if suffix == ".md":
        from evaldsl.report.renderers.markdown import render_markdown

        drawn = [chart_folder / f"{name}.svg" for name in _pictures(document)] if chart_folder else []
        images = _image_names(document, f"{path.stem}-")
        image_links = {image: quote(os.fsencode(name)) for image, name in images.items()}
        text = render_markdown(document, [_link(file, path.parent) for file in drawn], image_links)
        return {path.with_name(name): image.content for image, name in images.items()} | {path: text.encode()}
    return {path: render(document, suffix, templates, pdf_engine)}


def chart_files(document: Document, suffixes: Sequence[str] = CHART_FORMATS) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each chart's file in each format."""
    for name, picture in _pictures(document).items():
        from evaldsl.report.charts.image_files import image_file

        assert picture.figure
        figure = picture.figure(document.language)
        yield from ((name + suffix, image_file(figure, suffix)) for suffix in suffixes)


def _pictures(document: Document) -> dict[str, Picture]:
    """Name the pictures by the numbers that they have in the report."""
    pictures = (block for block in drawn_blocks(document.blocks) if isinstance(block, Picture))
    return {f"figure-{number}": picture for number, picture in enumerate(pictures, start=1)}


def _image_names(document: Document, prefix: str) -> dict[Image, str]:
    """Name the copies of a script's pictures that are saved beside a report."""
    images = dict.fromkeys(block for block in drawn_blocks(document.blocks) if isinstance(block, Image))
    return {image: f"{prefix}picture-{number}{image.suffix}" for number, image in enumerate(images, start=1)}


def _link(file: Path, start: Path) -> str:
    file, start = Path(os.path.realpath(file)), Path(os.path.realpath(start))
    if file.drive != start.drive:
        return file.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(file, start)).as_posix()))


def render(
    document: Document, suffix: str, templates: Path | None = None, pdf_engine: PdfEngine | None = None
) -> bytes:
    """Return a Word, PDF or HTML file. Files in the folder `templates` replace the built-in ones."""
    if suffix == ".docx":
        from evaldsl.report.renderers.word import render_word

        return render_word(document)
    from evaldsl.report.renderers.html_page import render_page
    from evaldsl.report.renderers.templates import Templates

    if suffix == ".pdf":
        from evaldsl.report.renderers.pdf.renderer import PdfRenderer

        return PdfRenderer(Templates(templates), pdf_engine).render(document)
    return render_page(document, Templates(templates)).encode()


def fragment(document: Document) -> str:
    """Return HTML for a notebook cell, with scoped styles and unique ids."""
    from uuid import uuid4

    from evaldsl.report.renderers.html_page import render_fragment
    from evaldsl.report.renderers.templates import Templates

    return render_fragment(document, Templates(), f"e{uuid4().hex[:8]}")


def plain_text(document: Document) -> str:
    from io import StringIO

    from evaldsl.report.renderers.terminal import print_document

    text = StringIO()
    print_document(document, text, is_terminal=False)  # Jupyter sets FORCE_COLOR.
    return text.getvalue()
