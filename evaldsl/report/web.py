"""A document as HTML: a page for a browser, a fragment for a notebook, or what a PDF is set from."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

from evaldsl.diagnostics import Message, Text
from evaldsl.report import markup
from evaldsl.report.document import (
    Beside,
    Block,
    Document,
    Equations,
    Heading,
    Matrix,
    Number,
    Paragraph,
    Stack,
    Table,
    Undrawn,
)
from evaldsl.report.picture import Picture
from evaldsl.report.templating import Templates
from evaldsl.report.wording import axis_labels, letters_across, opening, words

FEWEST_IN_CONTENTS = 8
SCREEN_STYLES = ("style.css", "screen.css", "custom.css")


class Section(NamedTuple):
    anchor: str
    heading: Heading


def page(document: Document, templates: Templates, paged: bool = False) -> str:
    """A whole page. One that is `paged` is for printing, and comes without its style sheets."""
    style = "" if paged else styles(templates, SCREEN_STYLES)
    return _Writer(document, templates, paged, "e").whole("page.html", style)


def fragment(document: Document, templates: Templates, prefix: str) -> str:
    return _Writer(document, templates, False, prefix).whole(
        "fragment.html", styles(templates, SCREEN_STYLES)
    )


def styles(templates: Templates, names: Iterable[str]) -> str:
    return "\n".join(map(templates.fill, names))


class _Writer:
    def __init__(self, document: Document, templates: Templates, paged: bool, prefix: str) -> None:
        self.document, self.templates, self.prefix = document, templates, prefix
        self.counts: Counter[str] = Counter()
        self.sections: list[Section] = []
        worders: dict[str, Callable[..., object]] = {
            "text": markup.cell,
            "plain": words,
            "sentences": markup.sentences,
            "listing": markup.listing,
            "formula": partial(markup.formula, paged=paged),
            "is_long": markup.is_long,
        }
        self.context: dict[str, Any] = {
            **{name: partial(worder, language=document.language) for name, worder in worders.items()},
            "title": document.title,
            "author": document.author,
            "language": document.language,
            "paged": paged,
        }

    def whole(self, template: str, style: str) -> str:
        blocks = self.document.blocks
        parts = [self.block(block) for block in blocks]
        if self.document.numbered and len(self.sections) >= FEWEST_IN_CONTENTS:
            # The contents follow the answer or the conclusions.
            after = next(at for at, block in enumerate(blocks) if at and isinstance(block, Heading))
            parts.insert(
                after, self.fill("contents.html", name=Message("report.contents"), sections=self.sections)
            )
        return self.templates.fill(
            template, **self.context, body=Markup("\n").join(parts), style=Markup(style)
        )

    def fill(self, template: str, **values: object) -> Markup:
        return Markup(self.templates.fill(template, **self.context, **values))

    def block(self, block: Block) -> Markup:
        if isinstance(block, Undrawn):
            return Markup()
        if isinstance(block, Stack):
            return Markup("\n").join(map(self.block, block.blocks))
        return self.fill(f"{type(block).__name__.lower()}.html", block=block, **self.extras(block))

    def extras(self, block: Block) -> dict[str, object]:
        """What a block's template needs beside the block."""
        language = self.document.language
        match block:
            case Heading():
                anchor = self.anchor("section")
                self.sections += [Section(anchor, block)] * block.is_listed
                return {"anchor": anchor}
            case Paragraph():
                return {"opening": opening(block)}
            case Equations():
                return {"legend": Message("report.working.legend")}
            case Table():
                shape: dict[str, object] = {
                    "figures": block.figure_columns(),
                    "letters": letters_across(block, language),
                }
                return {**self.label("table", block.caption), **shape}
            case Matrix():
                rows, columns = axis_labels(block, language)
                letters = len(columns) * (len(words(Number(max(map(max, block.values))), language)) + 2)
                shape = {"rows": rows, "columns": columns, "letters": letters, "number": Number}
                return {**self.label("table", block.caption), **shape}
            case Picture():
                has_small = block.adapts and not self.context["paged"]
                small = Markup(block.draw(language, True)) if has_small else None
                drawings = {"drawing": Markup(block.draw(language, False)), "small": small}
                return {**self.label("figure", block.caption), **drawings}
            case Beside():
                return {"parts": [self.block(part) for part in block.blocks]}
        return {}

    def anchor(self, kind: str) -> str:
        self.counts[kind] += 1
        return f"{self.prefix}-{kind}-{self.counts[kind]}"

    def label(self, kind: str, caption: Text | None) -> dict[str, object]:
        if caption is None:
            return {"anchor": None, "label": None}
        anchor = self.anchor(kind)
        label = Message(f"report.{kind}_number", number=self.counts[kind])
        return {"anchor": anchor, "label": label if self.document.numbered else None}
