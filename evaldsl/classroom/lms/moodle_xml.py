"""Writes a bank of cloze and essay questions as Moodle XML. All input is plain text, and is escaped here."""

import html
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element, SubElement, indent, tostring

_NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_EMOTICON_START = re.compile(r"\((?=(?:[nyh ]|no|yes|heart)\))|[:;](?=-?[()]|-[DPO/|])|[8B](?=-[)o])")
_WORD_JOINER = "\u2060"
_BRACE_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "{}"}
_GAP_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "{}~#\\%=*"}


class GapOption(NamedTuple):
    """One answer that a gap recognises: a number or the text of a choice."""

    value: float | str
    credit: float = 1.0
    """The share of the gap's weight that it earns."""
    tolerance: float = 0.0
    feedback: str = ""


class Gap(NamedTuple):
    """An answer field. Text options are shown in order; numeric ones are tried by decreasing credit."""

    options: Sequence[GapOption]
    weight: int = 1
    as_buttons: bool = False
    """Whether text options are radio buttons, one to a line, and not a drop-down list."""


class ClozeTable(NamedTuple):
    """A table in a question. The first row is its header."""

    rows: Sequence[Sequence[str | Gap]]


class ClozeImage(NamedTuple):
    """A picture that the bank holds as a file, whose name must need no escaping."""

    file_name: str
    content: bytes
    description: str
    width: float
    """The width in points."""


class ClozeHeading(NamedTuple):
    text: str
    level: int
    """The level in HTML. Moodle's own page uses the first three."""


Passage: TypeAlias = str | ClozeHeading | ClozeTable | ClozeImage
Part: TypeAlias = Passage | Sequence[str | Gap]


class Cloze(NamedTuple):
    """A question with embedded answer fields."""

    name: str
    body: Sequence[Part]
    feedback: Sequence[Passage] = ()
    """The worked solution, which every student sees afterwards."""


class Essay(NamedTuple):
    """A question that is marked by hand. Only the marker sees its model answer."""

    name: str
    body: Sequence[Part]
    points: float
    model_answer: str


def question_bank(categories: Mapping[str, Iterable[Cloze | Essay]]) -> bytes:
    quiz = Element("quiz")
    for category, questions in categories.items():
        # Moodle splits a category path at `/`, and reads `//` as a literal slash.
        path = "$course$/top/" + html.escape(category.strip("/ "), quote=False).replace("/", "//")
        _add_text(SubElement(quiz, "question", type="category"), "category", path)
        for question in questions:
            _add_question(quiz, question)
    indent(quiz)
    document: bytes = tostring(quiz, encoding="UTF-8", xml_declaration=True)
    return document + b"\n"


def _add_question(quiz: Element, question: Cloze | Essay) -> None:
    element = SubElement(quiz, "question", type="cloze" if isinstance(question, Cloze) else "essay")
    _add_text(element, "name", html.escape(question.name, quote=False))
    _add_blocks(element, "questiontext", question.body)
    if isinstance(question, Cloze):
        _add_blocks(element, "generalfeedback", question.feedback)
    else:
        SubElement(element, "defaultgrade").text = _decimal(question.points)
        SubElement(element, "responseformat").text = "editor"
        _add_blocks(element, "graderinfo", [question.model_answer])


def _add_blocks(parent: Element, tag: str, blocks: Sequence[Part]) -> None:
    field = _add_text(parent, tag, "".join(map(_block_html, blocks)), format="html")
    files = {each.file_name: each.content for each in blocks if isinstance(each, ClozeImage)}
    for name, content in files.items():
        SubElement(field, "file", name=name, path="/", encoding="base64").text = b64encode(content).decode()


def _add_text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    field = SubElement(parent, tag, attributes)
    SubElement(field, "text").text = _NOT_XML.sub("\ufffd", text)
    return field


def _block_html(block: Part) -> str:
    if isinstance(block, ClozeHeading):
        return f"<h{block.level}>{_inline_html(block.text)}</h{block.level}>"
    if isinstance(block, ClozeImage):
        description = html.escape(block.description).translate(_BRACE_ENTITIES)
        source, pixels = f"@@PLUGINFILE@@/{block.file_name}", round(block.width * 96 / 72)
        return f'<p><img src="{source}" alt="{description}" width="{pixels}" class="img-fluid"></p>'
    if not isinstance(block, ClozeTable):
        return f"<p>{''.join(map(_inline_html, [block] if isinstance(block, str) else block))}</p>"
    rows = []
    for position, row in enumerate(block.rows):
        tag = "td" if position else "th"
        rows.append("<tr>" + "".join(f"<{tag}>{_inline_html(cell)}</{tag}>" for cell in row) + "</tr>")
    return f'<table class="table table-bordered w-auto">{"".join(rows)}</table>'


def _inline_html(part: str | Gap) -> str:
    if isinstance(part, str):
        return _as_html(part).translate(_BRACE_ENTITIES)
    is_choice = isinstance(part.options[0].value, str)
    if not any(option.credit == 1 for option in part.options) or (is_choice and len(part.options) < 2):
        raise ValueError("Moodle needs an option with full credit, and two options to choose from")
    options = part.options if is_choice else sorted(part.options, key=lambda option: -option.credit)
    kind = "MULTICHOICE_V" if part.as_buttons else "MULTICHOICE" if is_choice else "NUMERICAL"
    return f"{{{part.weight}:{kind}:{'~'.join(dict.fromkeys(map(_option_code, options)))}}}"


def _option_code(option: GapOption) -> str:
    credit = "=" if option.credit == 1 else f"%{round(option.credit * 100)}%"
    if isinstance(option.value, str):
        value = _escape_for_gap(option.value)
    else:
        value = f"{_decimal(option.value)}:{_decimal(option.tolerance)}"
    return credit + value + (f"#{_escape_for_gap(option.feedback)}" if option.feedback else "")


def _as_html(text: str) -> str:
    """Escape text. A gap takes no `−` that a student copies, and `(n)` must not be an emoticon."""
    escaped = "<br>".join(html.escape(text.replace("−", "-"), quote=False).splitlines())
    return _EMOTICON_START.sub(rf"\g<0>{_WORD_JOINER}", escaped)


def _escape_for_gap(text: str) -> str:
    """Escape twice, because Moodle decodes a gap's entities once and shows the result as HTML."""
    return html.escape(_as_html(text), quote=False).translate(_GAP_ENTITIES)


def _decimal(number: float) -> str:
    return f"{Decimal(f'{number:.12g}'):f}"
