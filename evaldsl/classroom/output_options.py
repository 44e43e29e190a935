"""How `assign` and `grade` render their documents and report their progress."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, TypeVar

from evaldsl.diagnostics import Message, user_error
from evaldsl.evaluation.thread_executor import available_cores
from evaldsl.report.document import Document
from evaldsl.report.renderers.pdf import PdfEngine
from evaldsl.report.renderers.pdf.renderer import FOR_CLASSES, PdfRenderer
from evaldsl.report.renderers.templates import Templates
from evaldsl.runtime.cancellation import raise_if_cancelled

Item = TypeVar("Item")


class OutputOptions(NamedTuple):
    """How documents are rendered. `progress` is called with the numbers of students done and in all."""

    templates: Path | None = None
    jobs: int | None = None
    progress: Callable[[int, int], None] | None = None
    pdf_engine: PdfEngine | None = None

    def checked(self) -> "OutputOptions":
        if self.templates is not None and not self.templates.is_dir():
            raise user_error(Message("call.no_templates", folder=str(self.templates)))
        if self.jobs is not None and self.jobs < 1:
            raise user_error(Message("call.jobs"))
        return self

    def pdf_queue(self) -> AbstractContextManager[Callable[[Document], Future[bytes]]]:
        """Open a queue that renders PDFs while the caller goes on to the next student."""
        renderer = PdfRenderer(Templates(self.templates), self.pdf_engine, FOR_CLASSES)
        return renderer.in_background(self.jobs or available_cores())

    def with_progress(self, items: Iterable[Item], total: int) -> Iterator[Item]:
        for done, item in enumerate(items, 1):
            raise_if_cancelled()
            if self.progress:
                self.progress(done, total)
            yield item
