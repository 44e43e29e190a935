"""Shows and serves the files that a student handed in, none of which may run as part of the page."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote, urlencode

from fastapi import Response
from nicegui import ui

from evaldsl.api.reviews import GradedFolder
from evaldsl.data.io.files import decode
from evaldsl.diagnostics import EvaldslError, Message
from evaldsl.report.text_formatting import truncate
from evaldsl.ui import widgets
from evaldsl.ui.grade.view import View
from evaldsl.ui.workspace import Workspace

ROUTE = "/grade/original"
MAX_FILES, MAX_TEXT_LENGTH = 20, 50_000
PDF, OTHER = "application/pdf", "application/octet-stream"
_MEDIA_TYPES = {
    rb"\x89PNG\r\n\x1a\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"(?s)RIFF....WEBP": "image/webp",
    rb"%PDF-": PDF,
}
"""The types that cannot hold a script for the page, by their first bytes. A file's name proves nothing."""


def media_type(content: bytes) -> str:
    return next((kind for start, kind in _MEDIA_TYPES.items() if re.match(start, content)), OTHER)


def serve(workspace: Workspace, folder: str, student: str, position: int) -> Response:
    try:
        graded = workspace.call(GradedFolder, workspace.path(folder))
        content = workspace.call(graded.original, student, position)
    except (EvaldslError, LookupError):
        return Response(status_code=404)
    kind, name = media_type(content), PurePosixPath(graded.run.handed_in[student][position]).name
    disposition = "attachment" if kind == OTHER else "inline"
    # Browsers do not start their PDF viewer, which has an origin of its own, in a sandbox.
    policy = "script-src 'none'; frame-ancestors 'self'" if kind == PDF else "sandbox; default-src 'none'"
    headers = {
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(name, safe='', errors='replace')}",
        "Content-Security-Policy": policy,
    }
    return Response(content, media_type=kind, headers=headers)


def show(view: View, graded: GradedFolder, student: str, with_text: bool) -> None:
    """Add the student's files. Photos and PDFs are open from the start, and text is if `with_text`."""
    for position, path in enumerate(graded.run.handed_in.get(student, ())[:MAX_FILES]):
        with view.errors_shown():
            content = view.course.workspace.call(graded.original, student, position)
            query = urlencode({"folder": view.course.folder, "student": student, "position": position})
            _show_file(view, PurePosixPath(path).name, content, f"{ROUTE}?{query}", with_text)


def _show_file(view: View, name: str, content: bytes, address: str, with_text: bool) -> None:
    kind = media_type(content)
    text = decode(content[: 4 * MAX_TEXT_LENGTH])[0] if kind == OTHER else ""
    is_text = kind == OTHER and "\0" not in text
    with ui.element("details").classes("panel original").props("open" if kind != OTHER or with_text else ""):
        with ui.element("summary"):
            widgets.tagged("span", name)
            action = Message(f"ui_grade.original.{'download' if kind == OTHER else 'open'}")
            ui.link(view.frame.text(action), address, new_tab=kind != OTHER)
        if is_text:
            widgets.tagged("pre", truncate(text, MAX_TEXT_LENGTH))
        elif kind == OTHER:
            view.say(Message("ui_grade.original.not_shown"), "muted")
        else:
            shown = ui.element("iframe" if kind == PDF else "img")
            shown.props["src"] = view.frame.url(address) + ("#navpanes=0&view=FitH" if kind == PDF else "")
            shown.props["title" if kind == PDF else "alt"] = name
