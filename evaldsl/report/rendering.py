"""A document in each format. Each format loads its own libraries only when it is asked for."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from evaldsl.report.document import Document

if TYPE_CHECKING:
    from evaldsl.report.pdf import Press

FORMATS = (".html", ".pdf", ".md")
FEWEST_SHARED = 24
"""With fewer PDFs than this, starting other processes costs more than it saves."""
BATCH = 8


def render(document: Document, suffix: str, templates: Path | None = None) -> bytes:
    """The file's bytes. `templates` is a folder whose files replace the shipped ones of the same name."""
    if suffix == ".md":
        from evaldsl.report.markdown import markdown

        return markdown(document).encode()
    if suffix == ".pdf":
        return _press(templates).pdf(document)
    from evaldsl.report import templating, web

    return web.page(document, templating.Templates(templates)).encode()


def render_pdfs(
    documents: Sequence[Document], templates: Path | None = None, jobs: int | None = None
) -> Iterator[bytes]:
    """Many PDFs, in order, on `jobs` cores or else on all."""
    if jobs == 1 or len(documents) < FEWEST_SHARED:
        return map(_press(templates, len(documents) >= FEWEST_SHARED).pdf, documents)
    from uuid import uuid4

    from joblib import Parallel, delayed

    run = uuid4().hex
    batches = (documents[start : start + BATCH] for start in range(0, len(documents), BATCH))
    pool = Parallel(n_jobs=jobs or -1, batch_size=1, return_as="generator")
    return (pdf for pdfs in pool(delayed(_pdfs)(batch, templates, run) for batch in batches) for pdf in pdfs)


def _pdfs(documents: Sequence[Document], templates: Path | None, run: str) -> list[bytes]:
    return list(map(_press_of_run(templates, run).pdf, documents))


@lru_cache(maxsize=1)
def _press_of_run(templates: Path | None, run: str) -> "Press":
    """A worker outlives a run, and the templates may have changed by the next."""
    return _press(templates, for_many=True)


def _press(templates: Path | None, for_many: bool = False) -> "Press":
    from evaldsl.report.pdf import Press
    from evaldsl.report.templating import Templates

    return Press(Templates(templates), for_many)


def fragment(document: Document) -> str:
    """HTML for a notebook's cell. Its styles reach nothing outside it, and its ids are its own."""
    from uuid import uuid4

    from evaldsl.report import templating, web

    return web.fragment(document, templating.Templates(), f"e{uuid4().hex[:8]}")


def plain_text(document: Document) -> str:
    from io import StringIO

    from evaldsl.report.terminal import show

    text = StringIO()
    show(document, text)
    return text.getvalue()
