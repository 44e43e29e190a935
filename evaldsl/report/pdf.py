"""Sets documents as PDF with WeasyPrint, in the fonts that matplotlib ships."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from evaldsl.diagnostics import Message, refusal
from evaldsl.report import web
from evaldsl.report.document import Document
from evaldsl.report.templating import Templates

PRINT_STYLES = ("style.css", "print.css", "custom.css")
FONTS = (
    ("Report Serif", "STIXGeneral", ""),
    ("Report Serif", "STIXGeneralBol", "font-weight: bold"),
    ("Report Serif", "STIXGeneralItalic", "font-style: italic"),
    ("Report Mono", "DejaVuSansMono", ""),
    ("DejaVu Sans", "DejaVuSans", ""),
)
EPOCH = "SOURCE_DATE_EPOCH"
SYSTEMS = {"win32": "windows", "darwin": "macos"}


class Press:
    """Loads the fonts and parses the style sheets once, for any number of documents."""

    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self._weasyprint = weasyprint = _weasyprint()
        self._fonts = weasyprint.text.fonts.FontConfiguration()
        # Only these fonts are read from files: a template can reach no file and no network address.
        self._fetcher = weasyprint.urls.URLFetcher(allowed_protocols=("data",))
        self._styles = [
            self._style(_font_faces(), weasyprint.urls.URLFetcher(allowed_protocols=("file",))),
            self._style(web.styles(templates, PRINT_STYLES), self._fetcher),
        ]

    def _style(self, css: str, fetcher: object) -> object:
        return self._weasyprint.CSS(string=css, font_config=self._fonts, url_fetcher=fetcher)

    def pdf(self, document: Document) -> bytes:
        with _undated():
            return bytes(self.lay_out(document).write_pdf())

    def lay_out(self, document: Document) -> Any:
        page = web.page(document, self._templates, paged=True)
        html = self._weasyprint.HTML(string=page, url_fetcher=self._fetcher)
        return html.render(stylesheets=self._styles, font_config=self._fonts)


@contextmanager
def _undated() -> Iterator[None]:
    """Where HarfBuzz cannot subset fonts, fontTools does, and would stamp each with the time."""
    if EPOCH in os.environ:
        yield
        return
    os.environ[EPOCH] = "0"
    try:
        yield
    finally:
        os.environ.pop(EPOCH, None)


def _weasyprint() -> Any:
    try:
        # It prints advice of its own when a library is missing.
        with redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        hint = Message(f"report_faults.install_{SYSTEMS.get(sys.platform, 'linux')}")
        raise refusal(Message("report_faults.no_pango"), hint) from None
    return weasyprint


def _font_faces() -> str:
    """Found without importing matplotlib, which a document with no pictures does not need."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
    return "\n".join(
        f'@font-face {{ font-family: "{family}"; src: url("{folder.as_uri()}/{file}.ttf"); {face} }}'
        for family, file, face in FONTS
    )
