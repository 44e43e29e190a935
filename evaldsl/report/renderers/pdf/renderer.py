"""Chooses a PDF engine, and renders documents with it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

from evaldsl.diagnostics import Message, user_error
from evaldsl.report.document import Document
from evaldsl.report.renderers import html_page
from evaldsl.report.renderers.pdf import PDF_ENGINES, PdfEngine
from evaldsl.report.renderers.templates import Templates
from evaldsl.runtime.process_state import discard_prints

FOR_REPORTS: tuple[PdfEngine, ...] = ("weasyprint", "plutoprint")
"""WeasyPrint comes first, because it numbers the pages in the contents and breaks pages better."""
FOR_CLASSES: tuple[PdfEngine, ...] = ("plutoprint", "weasyprint")
"""PlutoPrint comes first, because it is many times faster."""
_SYSTEMS = {"win32": "windows", "darwin": "macos"}


class PdfRenderer:
    """Renders documents with the `requested` engine or, if that is None, the first `preferred` that loads."""

    def __init__(
        self,
        templates: Templates,
        requested: PdfEngine | None = None,
        preferred: Sequence[PdfEngine] = FOR_REPORTS,
    ) -> None:
        if requested not in (None, *PDF_ENGINES):
            hint = Message("common.choices", names=PDF_ENGINES)
            raise user_error(Message("rendering.unknown_engine", name=str(requested)), hint)
        self._templates = templates
        for engine in [requested] if requested else preferred:
            with suppress(_EngineUnavailable):
                self._convert = _load(engine, templates)
                self.engine = engine
                return
        raise _installation_advice(requested)

    def render(self, document: Document) -> bytes:
        return self._convert(html_page.render_page(document, self._templates, self.engine))

    @contextmanager
    def in_background(self, cores: int) -> Iterator[Callable[[Document], Future[bytes]]]:
        """Yield a function that starts to render a document, so that the caller can prepare the next."""
        is_parallel = self.engine == "plutoprint" and cores > 1
        pool = ThreadPoolExecutor(1)

        def submit(document: Document) -> Future[bytes]:
            pdf = pool.submit(self._convert, html_page.render_page(document, self._templates, self.engine))
            if not is_parallel:
                pdf.result()
            return pdf

        try:
            yield submit
        finally:
            pool.shutdown(cancel_futures=True)


class _EngineUnavailable(Exception):
    """The engine's package or one of its system libraries is missing."""


def _load(engine: PdfEngine, templates: Templates) -> Callable[[str], bytes]:
    try:
        if engine == "plutoprint":
            from evaldsl.report.renderers.pdf.plutoprint_engine import PlutoPrintEngine

            return PlutoPrintEngine(html_page.render_styles(templates, engine)).convert
        with discard_prints():  # WeasyPrint prints its own advice when Pango is missing.
            from evaldsl.report.renderers.pdf.weasyprint_engine import WeasyPrintEngine
    except (ImportError, OSError):
        raise _EngineUnavailable from None
    return WeasyPrintEngine(html_page.render_styles(templates, engine)).convert


def _installation_advice(requested: PdfEngine | None) -> Exception:
    if requested == "plutoprint":
        return user_error(Message("rendering.no_plutoprint"), Message("rendering.install_plutoprint"))
    system = _SYSTEMS.get(sys.platform, "linux")
    if requested:
        return user_error(Message("rendering.no_pango"), Message(f"rendering.install_pango_{system}"))
    # Every Windows computer can use PlutoPrint's wheel. Other systems lack it only where there is none.
    hint = "install_plutoprint" if system == "windows" else f"install_pango_{system}"
    return user_error(Message("rendering.no_engine"), Message(f"rendering.{hint}"))
