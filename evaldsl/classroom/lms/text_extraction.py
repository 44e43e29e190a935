"""Extracts the text of one submitted file."""

import re
from pathlib import PurePosixPath

from evaldsl.classroom.lms.download_archive import DownloadedFile
from evaldsl.data.io.files import decode
from evaldsl.diagnostics import Message
from evaldsl.runtime import limits
from evaldsl.runtime.process_state import ignore_warnings

MAX_TAGS = 10_000
_UNREADABLE_FORMATS = {
    "pdf": ".pdf",
    "word": ".doc .docx .odt .pages",
    "rtf": ".rtf",
    "archive": ".zip .rar .7z .gz .tgz .tar",
    "picture": ".png .jpg .jpeg .gif .heic .webp",
    "other_format": ".xls .xlsx .ods .ppt .pptx .ipynb",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _UNREADABLE_FORMATS.items() for suffix in suffixes.split()}
_BY_MAGIC_BYTES = {b"%PDF": "pdf", b"{\\rtf": "rtf", b"PK\3\4": "archive", b"\xd0\xcf\x11\xe0": "word"}
_HEADINGS = {f"h{level}" for level in range(1, 7)}
_BLOCK_TAGS = {"p", "div", "br", "li", "tr", "pre", "table", "ul", "ol", "blockquote", "hr", *_HEADINGS}
_TEXT_BEFORE_TAG = {"td": "\t", "th": "\t", "sup": "^"} | dict.fromkeys(_BLOCK_TAGS, "\n")


def extract_text(file: DownloadedFile) -> str | Message:
    """Return the text of a plain text or HTML file, or a message that says why it cannot be read."""
    suffix = PurePosixPath(file.parts[-1]).suffix.lower()
    if suffix in _BY_SUFFIX:
        return Message(f"lms.problem.{_BY_SUFFIX[suffix]}")
    raw = file.read(limits.SUBMISSION_BYTES)
    if isinstance(raw, Message):
        return raw
    if kind := next((kind for start, kind in _BY_MAGIC_BYTES.items() if raw.startswith(start)), None):
        return Message(f"lms.problem.{kind}")
    if len(raw) > limits.SUBMISSION_BYTES:
        return Message("lms.problem.huge", kilobytes=limits.SUBMISSION_BYTES // 1000)
    text, _ = decode(raw)
    if re.search("[\0-\x08\x0e-\x19]", text):
        return Message("lms.problem.binary")
    return _html_text(text) if suffix in (".html", ".htm") else text


def _html_text(page: str) -> str | Message:
    from bs4 import BeautifulSoup, ParserRejectedMarkup
    from bs4.element import NavigableString, Tag

    if page.count("<") > MAX_TAGS:
        return Message("lms.problem.other_format")
    # Python's parser takes quadratic time over tags that never close; such a `<` is text anyway.
    page = re.sub(r"<(?![^<>]*+>)", "&lt;", page)
    try:
        with ignore_warnings():
            soup = BeautifulSoup(page, "html.parser")
    except ParserRejectedMarkup:
        return Message("lms.problem.damaged")
    pieces = []
    for node in (soup.body or soup).descendants:
        if getattr(node.previous_sibling, "name", None) in _BLOCK_TAGS:
            pieces.append("\n")
        if isinstance(node, Tag):
            if node.name == "img":
                return Message("lms.problem.has_picture")
            pieces.append(_TEXT_BEFORE_TAG.get(node.name, ""))
        elif type(node) is NavigableString:
            pieces.append(str(node))
    lines = (line.replace("\xa0", " ").strip() for line in "".join(pieces).splitlines())
    return "\n".join(filter(None, lines))
