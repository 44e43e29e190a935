"""Renders a document as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from evaldsl.diagnostics import Message, Text
from evaldsl.diagnostics.catalogue import Span
from evaldsl.report.document import (
    Block,
    Bullets,
    Cell,
    Code,
    Document,
    Equations,
    Heading,
    Image,
    Matrix,
    Paragraph,
    Picture,
    Table,
    drawn_blocks,
    text_blocks,
)
from evaldsl.report.text_formatting import (
    cell_spans,
    equation_notes,
    format_text,
    matrix_to_table,
    sentence_spans,
    warning_label,
)

# An interval's brackets stay bare: some readers take `\[` for the start of a formula.
_SPECIAL = re.compile(r"[\\`*_<>|$#&~{}@]|\[(?![\d−—])|\](?=[(\[:])|:(?=\S)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?=\s|$))")


def render_markdown(
    document: Document, chart_links: Sequence[str] = (), image_links: Mapping[Image, str] = {}
) -> str:
    """Return the text. It has charts only if `chart_links` gives the URL of each, in order."""
    language = document.language
    parts = [f"# {_cell(document.title, language)}"] if document.title else []
    parts += [_prose([document.author], language)] if document.author else []
    links = enumerate(chart_links, start=1)
    for block in (drawn_blocks if chart_links else text_blocks)(document.blocks):
        if isinstance(block, Image):
            parts.append(_image(block.name, image_links[block], language))
        elif isinstance(block, Picture):
            parts += _picture(block, *next(links), language)
        else:
            parts += _block(block, language)
    return "\n\n".join(parts) + "\n"


def _block(block: Block, language: str) -> Iterator[str]:
    match block:
        case Heading(text, level):
            yield f"{'#' * (level + 1)} {_cell(text, language)}"
        case Paragraph(sentences, tone):
            words = _prose(sentences, language)
            mark = warning_label(block)
            if mark:
                yield f"> **{_cell(mark, language)}** {words}"
            else:
                yield f"**{words}**" if tone in ("lead", "label") else words
        case Bullets(items):
            yield "\n".join(f"- {_prose([item], language)}" for item in items)
        case Matrix():
            yield from _table(matrix_to_table(block, language), language)
        case Table():
            yield from _table(block, language)
        case Code():
            yield _listing(block, language)
        case Equations():
            yield from _equations(block, language)


def _image(text: Text, link: str, language: str) -> str:
    description = re.sub(r"[\\`*_<>&\[\]]", r"\\\g<0>", format_text(text, language))
    return f"![{description}]({link})"


def _picture(picture: Picture, number: int, link: str, language: str) -> Iterator[str]:
    yield _image(picture.description, link, language)
    label = Message("report.figure_number", number=number)
    yield f"**{_cell(label, language)}** {_cell(picture.caption, language)}"


def _table(table: Table, language: str) -> Iterator[str]:
    if table.caption:
        yield f"**{_cell(table.caption, language)}**"
    lines = [
        _row(table.header, language),
        "|" + "".join("--:|" if right else "---|" for right in table.numeric_columns()),
    ]
    lines += [_row(row, language, at in table.strong) for at, row in enumerate(table.rows)]
    yield "\n".join(lines)
    if table.notes:
        yield _prose(table.notes, language)


def _row(cells: Iterable[Cell], language: str, is_strong: bool = False) -> str:
    texts = (_spans_to_markdown(cell_spans(cell, language), in_table=True).strip() for cell in cells)
    return "| " + " | ".join(f"**{text}**" if is_strong and text else text for text in texts) + " |"


def _listing(code: Code, language: str) -> str:
    text = "\n".join(format_text(line, language) for line in code.lines)
    fence = _fence(text, 3)
    return f"{fence}{'evaldsl' if code.is_script else 'text'}\n{text}\n{fence}"


def _equations(block: Equations, language: str) -> Iterator[str]:
    if block.title:
        yield f"**{_cell(block.title, language)}**"
    yield "\n".join(
        f"- {_cell(line.caption, language)}: {_code(line.linear(language))}" for line in block.lines
    )
    if notes := equation_notes(block, language):
        yield _prose(notes, language)


def _cell(cell: Cell, language: str) -> str:
    return _spans_to_markdown(cell_spans(cell, language)).strip()


def _prose(sentences: Iterable[Text], language: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _spans_to_markdown(sentence_spans(sentences, language)).strip())


def _spans_to_markdown(pieces: Iterable[Span], in_table: bool = False) -> str:
    return "".join(
        _code(text.replace("|", "\\|") if in_table else text) if is_code else _SPECIAL.sub(r"\\\g<0>", text)
        for text, is_code in pieces
    )


def _code(text: str) -> str:
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _fence(text: str, least: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
