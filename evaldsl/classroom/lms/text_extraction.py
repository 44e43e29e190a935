"""Extracts the text of one submitted file."""

import re
from pathlib import PurePosixPath

from evaldsl.classroom.lms.download_archive import DownloadedFile
from evaldsl.classroom.lms.readers import notation
from evaldsl.data.io.files import decode
from evaldsl.diagnostics import Message
from evaldsl.runtime import limits
from evaldsl.runtime.process_state import ignore_warnings

_SUFFIXES = {
    "pdf": ".pdf",
    "office": ".docx .odt",
    "notebook": ".ipynb",
    "markdown": ".md",
    "html": ".html .htm",
    "word": ".doc .pages",
    "rtf": ".rtf",
    "archive": ".zip .rar .7z .gz .tgz .tar",
    "picture": ".png .jpg .jpeg .gif .heic .webp .bmp .tif .tiff",
    "other_format": ".xls .xlsx .ods .ppt .pptx",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_BY_MAGIC_BYTES = {b"%PDF": "pdf", b"{\\rtf": "rtf", b"PK\3\4": "office", b"\xd0\xcf\x11\xe0": "word"}
_DOCUMENTS = ("pdf", "office", "notebook")
_READABLE = (*_DOCUMENTS, "markdown", "html", "text")


def is_document(name: str) -> bool:
    return _kind(name) in _DOCUMENTS


def _kind(name: str) -> str:
    return _BY_SUFFIX.get(PurePosixPath(name).suffix.lower(), "text")


def extract_text(file: DownloadedFile) -> str | Message:
    """Return the text of a file, or a message that says why it cannot be read."""
    named = _kind(file.parts[-1])
    if named not in _READABLE:
        return Message(f"lms.problem.{named}")
    most_bytes = limits.DOCUMENT_BYTES if named in _DOCUMENTS else limits.SUBMISSION_BYTES
    raw = file.read(most_bytes + 1)
    if isinstance(raw, Message):
        return raw
    kind = next((kind for start, kind in _BY_MAGIC_BYTES.items() if raw.startswith(start)), named)
    if kind == "word" and "EncryptedPackage".encode("utf-16-le") in raw:
        return Message("lms.problem.encrypted")
    if kind not in _READABLE:
        return Message(f"lms.problem.{kind}")
    if len(raw) > most_bytes:
        return Message("lms.problem.huge", kilobytes=most_bytes // 1000)
    if kind == "text":
        return _decoded(raw)
    try:
        with ignore_warnings():
            text = _formatted_text(kind, raw)
    except Exception:  # The libraries have no one error for a damaged file, and it must not stop the class.
        return Message("lms.problem.damaged")
    if isinstance(text, Message):
        return text
    if len(text) > limits.SUBMISSION_BYTES:
        return Message("lms.problem.much_text", kilobytes=limits.SUBMISSION_BYTES // 1000)
    text = notation.finish(text.encode(errors="replace").decode())
    is_empty = text == notation.UNREAD or (not text and kind in _DOCUMENTS)
    return Message("lms.problem.no_text") if is_empty else text


def _decoded(raw: bytes) -> str | Message:
    text, _ = decode(raw)
    return Message("lms.problem.binary") if re.search("[\0-\x08\x0e-\x19]", text) else text


def _formatted_text(kind: str, raw: bytes) -> str | Message:
    """Each reader is imported on first use, since most classes need few of them."""
    if kind == "pdf":
        from evaldsl.classroom.lms.readers.pdf import pdf_text

        return pdf_text(raw)
    if kind == "office":
        return _office_text(raw)
    if isinstance(source := _decoded(raw), Message):
        return source
    from evaldsl.classroom.lms.readers.notebook import markdown_text, notebook_text
    from evaldsl.classroom.lms.readers.web_page import html_text

    return {"html": html_text, "markdown": markdown_text, "notebook": notebook_text}[kind](source)


def _office_text(raw: bytes) -> str | Message:
    from evaldsl.classroom.lms.readers.office_package import without_pictures

    if isinstance(package := without_pictures(raw), Message):
        return package
    if b"[Content_Types].xml" in raw:
        from evaldsl.classroom.lms.readers.word import word_text

        return word_text(package)
    from evaldsl.classroom.lms.readers.opendocument import opendocument_text

    return opendocument_text(package)
