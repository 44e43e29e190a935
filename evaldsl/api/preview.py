"""What an editor offers of a run: the report as a web page, and the terminal's advice."""

from functools import cache
from typing import NamedTuple

from evaldsl.api.results import Results
from evaldsl.diagnostics import Text, translate_spans
from evaldsl.report.document import Bullets, Paragraph, Picture, text_blocks
from evaldsl.report.renderers.html_page import render_page
from evaldsl.report.renderers.templates import Templates


class Remark(NamedTuple):
    sentences: tuple[Text, ...]
    is_warning: bool


class Preview(NamedTuple):
    results: Results
    page: str
    remarks: list[Remark]


def preview(results: Results) -> Preview:
    return Preview(results, _page(results), _remarks(results))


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
