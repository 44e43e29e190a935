"""Renders a document as HTML: a page for a browser or a PDF engine, or a fragment for a notebook."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from markupsafe import Markup

from evaldsl.diagnostics import Message, Text
from evaldsl.report.document import (
    AnswerSpace,
    Beside,
    Block,
    Bullets,
    Code,
    Document,
    Equations,
    Heading,
    Image,
    Matrix,
    Number,
    Paragraph,
    Picture,
    PictureFallback,
    Stack,
    Table,
    Unbroken,
)
from evaldsl.report.renderers import html_inline
from evaldsl.report.renderers.table_layout import words_fit
from evaldsl.report.renderers.templates import Templates
from evaldsl.report.text_formatting import axis_labels, format_text, table_width, warning_label

MIN_CONTENTS_ENTRIES = 8
Target = Literal["browser", "weasyprint", "plutoprint"]
STYLE_SHEETS: dict[Target, tuple[str, ...]] = {
    "browser": ("style.css", "screen.css", "custom.css"),
    "weasyprint": ("style.css", "print.css", "custom.css"),
    "plutoprint": ("style.css", "print.css", "plutoprint.css", "custom.css"),
}
MAX_UNSPLIT_ROWS, MAX_UNSPLIT_LINES, MAX_UNSPLIT_CHARACTERS = 16, 12, 800
"""A longer table, listing or paragraph may continue on the next page."""
PDF_FONT_SLACK = 1.07
"""Tables in a PDF have a slightly larger font than in Word and LaTeX."""


class ContentsEntry(NamedTuple):
    anchor: str
    heading: Heading


def render_page(document: Document, templates: Templates, target: Target = "browser") -> str:
    """Return a whole page. One for a PDF engine comes without its style sheets."""
    style = render_styles(templates, target) if target == "browser" else ""
    return _HtmlWriter(document, templates, target, "e").render("page.html", style)


def render_fragment(document: Document, templates: Templates, prefix: str) -> str:
    return _HtmlWriter(document, templates, "browser", prefix).render(
        "fragment.html", render_styles(templates, "browser")
    )


def render_styles(templates: Templates, target: Target) -> str:
    return "\n".join(templates.fill(name, {}) for name in STYLE_SHEETS[target])


class _HtmlWriter:
    """Renders one document, numbering its headings, tables and pictures as it goes."""

    def __init__(self, document: Document, templates: Templates, target: Target, prefix: str) -> None:
        self.document, self.templates, self.target, self.prefix = document, templates, target, prefix
        self.counts: Counter[str] = Counter()
        self.sections: list[ContentsEntry] = []
        paged, mark_long_words = target != "browser", target == "plutoprint"
        formatters: dict[str, Callable[..., object]] = {
            "text": partial(html_inline.cell, mark_long_words=mark_long_words),
            "plain": format_text,
            "sentences": partial(html_inline.sentences, mark_long_words=mark_long_words),
            "listing": partial(html_inline.listing, mark_long_words=mark_long_words),
            "formula": partial(html_inline.formula, paged=paged),
            "is_long": html_inline.is_long,
        }
        self.context: dict[str, Any] = {
            **{
                name: partial(formatter, language=document.language) for name, formatter in formatters.items()
            },
            "title": document.title,
            "author": document.author,
            "language": document.language,
            "paged": paged,
        }

    def render(self, template: str, style: str) -> str:
        blocks = self.document.blocks
        parts = [self.block(block) for block in blocks]
        if self.target == "plutoprint":
            parts = list(_keep_headings_with_next(blocks, parts, self.document.language))
        if self.document.numbered and len(self.sections) >= MIN_CONTENTS_ENTRIES:
            # The contents follow the answer or the conclusions.
            after = next(at for at, block in enumerate(blocks) if at and isinstance(block, Heading))
            parts.insert(
                after, self.fill("contents.html", name=Message("report.contents"), sections=self.sections)
            )
        return str(self.fill(template, body=Markup("\n".join(parts)), style=Markup(style)))

    def fill(self, template: str, **values: object) -> Markup:
        return Markup(self.templates.fill(template, self.context | values))

    def block(self, block: Block) -> Markup:
        if isinstance(block, PictureFallback):
            return Markup()
        if isinstance(block, Stack):
            return Markup("\n").join(map(self.block, block.blocks))
        return self.fill(f"{type(block).__name__.lower()}.html", block=block, **self.template_values(block))

    def template_values(self, block: Block) -> dict[str, object]:
        """Return the variables that a block's template needs besides the block."""
        language = self.document.language
        match block:
            case Heading():
                anchor = self.anchor("section")
                if block.is_listed:
                    self.sections.append(ContentsEntry(anchor, block))
                return {"anchor": anchor}
            case Paragraph():
                return {"opening": warning_label(block)}
            case Code():
                return {"is_short": _is_short(block, language)}
            case Equations():
                return {"legend": Message("report.working.legend")}
            case Table():
                shape: dict[str, object] = {
                    "is_short": _is_short(block, language),
                    "figures": block.numeric_columns(),
                    "letters": table_width(block, language),
                    "is_crowded": self.context["paged"] and not words_fit(block, language, PDF_FONT_SLACK),
                }
                return {**self.label("table", block.caption), **shape}
            case Matrix():
                rows, columns = axis_labels(block, language)
                letters = len(columns) * (len(format_text(Number(max(map(max, block.values))), language)) + 2)
                shape = {"rows": rows, "columns": columns, "letters": letters, "number": Number}
                return {**self.label("table", block.caption), **shape}
            case Picture():
                has_small = block.adapts and not self.context["paged"]
                small = Markup(block.draw(language, True)) if has_small else None
                drawings = {"drawing": Markup(block.draw(language, False)), "small": small}
                return {**self.label("figure", block.caption), **drawings}
            case Image():
                return {"source": block.data_url()}
            case AnswerSpace():
                return {"number": Number}
            case Beside() | Unbroken():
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


def _keep_headings_with_next(
    blocks: Sequence[Block], parts: Sequence[Markup], language: str
) -> Iterator[Markup]:
    """Wrap each run of headings so that no page ends with it, since PlutoPrint ignores `break-after`.

    A short block goes inside the wrapper. Before a long one, the wrapper reserves room for its first lines.
    There is one result for each part; those that moved into an earlier wrapper are empty.
    """
    waiting: list[Markup] = []
    for block, part in zip(blocks, parts, strict=True):
        is_heading = isinstance(block, Heading) or (isinstance(block, Paragraph) and block.tone == "label")
        if is_heading or (waiting and not part):
            waiting.append(part)
        elif not waiting:
            yield part
        else:
            wrapper = (
                '<div class="together">{}{}</div>'
                if _is_short(block, language)
                else '<div class="together reserve">{}</div>{}'
            )
            yield Markup(wrapper.format("\n".join(waiting), part))
            yield from [Markup()] * len(waiting)
            waiting = []
    yield from waiting


def _is_short(block: Block, language: str) -> bool:
    """Return whether the block is kept on one page."""
    match block:
        case Table():
            return len(block.rows) <= MAX_UNSPLIT_ROWS
        case Code():
            return len(block.lines) <= MAX_UNSPLIT_LINES
        case Paragraph():
            return sum(len(format_text(each, language)) for each in block.sentences) <= MAX_UNSPLIT_CHARACTERS
        case Stack():
            return len(block.blocks) == 1 and _is_short(block.blocks[0], language)
    return not isinstance(block, Bullets | Equations)
