"""What an editor offers of a run: the report as a web page, the terminal's advice, and downloads."""

from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from evaldsl.api.results import TABLE_FORMATS, Results
from evaldsl.diagnostics import Message, Text, translate_spans, user_error
from evaldsl.report.document import Bullets, Paragraph, Picture, text_blocks
from evaldsl.report.renderers.formats import FORMATS
from evaldsl.report.renderers.html_page import render_page
from evaldsl.report.renderers.templates import Templates

CHARTS = ".charts"
"""It stands for the charts alone, in each of their formats."""
DOWNLOADS = (*FORMATS, *TABLE_FORMATS, ".json", CHARTS)


class Remark(NamedTuple):
    sentences: tuple[Text, ...]
    is_warning: bool


class Preview(NamedTuple):
    results: Results
    page: str
    remarks: list[Remark]


def preview(results: Results) -> Preview:
    return Preview(results, _page(results), _remarks(results))


def download(results: Results, stem: str, suffix: str) -> tuple[str, bytes]:
    """Return the name and the content of the report in one of `DOWNLOADS`. Several files make a zip."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if suffix != CHARTS:
            results.save(folder / (stem + suffix))
        elif not results.save_figures(folder):
            raise user_error(Message("ui_write.no_charts"))
        first, *others = paths = sorted(folder.iterdir())
        if not others:
            return first.name, first.read_bytes()
        with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
            for path in paths:
                archive.write(path, path.name)
    return f"{stem}-{suffix.lstrip('.')}.zip", packed.getvalue()


def _page(results: Results) -> str:
    """Return the report's page without the second drawing of each chart that a phone would use."""
    document = results.document()
    blocks = (each._replace(adapts=False) if isinstance(each, Picture) else each for each in document.blocks)
    return render_page(document._replace(blocks=tuple(blocks)), _templates())


def _remarks(results: Results) -> list[Remark]:
    """Return the warnings, and then the other sentences that advise on the script."""
    found = []
    for block in text_blocks(results.document(brief=True).blocks):
        if isinstance(block, Paragraph) and block.tone == "warning":
            found.append(Remark(block.sentences, True))
        elif isinstance(block, Paragraph | Bullets):
            found += [Remark((each,), False) for each in block[0] if _has_advice(each, results.language)]
    return sorted(dict.fromkeys(found), key=lambda remark: not remark.is_warning)


def _has_advice(sentence: Text, language: str) -> bool:
    return translate_spans(sentence, language) != translate_spans(sentence, language, with_advice=False)


@cache
def _templates() -> Templates:
    return Templates()
