"""Sets documents as PDF with WeasyPrint."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from html import unescape
from typing import Any
from weakref import finalize

from evaldsl.diagnostics import EvaldslError, Message, refusal
from evaldsl.report import web
from evaldsl.report.document import Document
from evaldsl.report.fonts import COMMON, font_faces
from evaldsl.report.templating import Templates

PRINT_STYLES = ("style.css", "print.css", "custom.css")
EPOCH = "SOURCE_DATE_EPOCH"
SYSTEMS = {"win32": "windows", "darwin": "macos"}


class Press:
    """Loads the fonts and parses the style sheets once, for any number of documents."""

    def __init__(self, templates: Templates, for_many: bool = False) -> None:
        self._templates, self._weasyprint = templates, _weasyprint()
        self._cuts_fonts = for_many and not self._weasyprint.text.ffi.harfbuzz_subset
        # Only the fonts are read from files: a template can reach no file and no network address.
        self._fetcher = self._weasyprint.urls.URLFetcher(allowed_protocols=("data",))
        self._settings: dict[bool, dict[str, Any]] = {}

    def pdf(self, document: Document) -> bytes:
        with _undated():
            pages, is_cut = self.laid_out(document)
            return bytes(pages.write_pdf(full_fonts=is_cut))

    def laid_out(self, document: Document) -> tuple[Any, bool]:
        """Its pages, and whether their fonts are cut already."""
        page = web.page(document, self._templates, paged=True)
        cut = self._cuts_fonts and COMMON.issuperset(unescape(page))
        if cut not in self._settings:
            self._settings[cut] = self._styled(cut)
        return self._weasyprint.HTML(string=page, url_fetcher=self._fetcher).render(
            **self._settings[cut]
        ), cut

    def _styled(self, cut: bool) -> dict[str, Any]:
        fonts = self._weasyprint.text.fonts.FontConfiguration()
        # It keeps its fonts in a temporary folder until collected, which may be never.
        finalize(self, fonts.__del__)
        sheets = (
            (font_faces(cut), self._weasyprint.urls.URLFetcher(allowed_protocols=("file", "data"))),
            (web.styles(self._templates, PRINT_STYLES), self._fetcher),
        )
        parsed = [self._weasyprint.CSS(string=css, font_config=fonts, url_fetcher=by) for css, by in sheets]
        return {"stylesheets": parsed, "font_config": fonts}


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


def has_pango() -> bool:
    try:
        return bool(_weasyprint())
    except EvaldslError:
        return False


def _weasyprint() -> Any:
    try:
        # It prints advice of its own when a library is missing.
        with redirect_stdout(io.StringIO()):
            import weasyprint
    except OSError:
        hint = Message(f"report_faults.install_{SYSTEMS.get(sys.platform, 'linux')}")
        raise refusal(Message("report_faults.no_pango"), hint) from None
    return weasyprint
