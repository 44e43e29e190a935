"""The elements that both pages use. Text always reaches the page as text, never as markup."""

import os
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, TypeAlias

from nicegui import events, ui

from evaldsl.diagnostics import EvaldslError, Message, Text, translate_spans
from evaldsl.diagnostics.catalogue import Span
from evaldsl.ui.frame import Frame

Tone: TypeAlias = Literal["error", "warning", "success", "info"]
UploadedFiles: TypeAlias = list[tuple[str, bytes]]
_ICONS = {"error": "error", "warning": "warning", "success": "check_circle", "info": "info"}


def tagged(tag: str, text: str, classes: str = "") -> ui.label:
    """Add an HTML element, such as a heading, that holds plain text."""
    label = ui.label(text).classes(classes)
    label.tag = tag
    return label


def sentence(frame: Frame, text: Text | Iterable[Span], classes: str = "") -> ui.element:
    """Add a paragraph with its code marked, in which paths start at the workspace's folder."""
    spans = translate_spans(text, frame.language) if isinstance(text, Message | str) else text
    with ui.element("p").classes(f"sentence {classes}") as paragraph:
        for words, is_code in spans:
            tagged("code" if is_code else "span", _relative(frame, words))
    return paragraph


@contextmanager
def notice(tone: Tone) -> Iterator[None]:
    """Add a coloured box round the elements of the block."""
    with ui.element().classes(f"notice {tone}").props(f"role={'alert' if tone == 'error' else 'status'}"):
        ui.icon(_ICONS[tone])
        with ui.element():
            yield


def show_error(frame: Frame, error: EvaldslError, hints: Mapping[str, Message] = {}) -> None:
    """Add each fault with its place and hint. `hints` replaces, by key, those that name command options."""
    with notice("error"):
        for fault in error.faults:
            if fault.location:
                ui.label(_relative(frame, str(fault.location))).classes("place")
            sentence(frame, Message("ui.fault", cause=fault.message))
            if fault.location and (excerpt := fault.location.excerpt()):
                tagged("pre", "\n".join(excerpt))
            if fault.hint:
                sentence(frame, Message("ui.fault", cause=hints.get(fault.hint.key, fault.hint)), "hint")


def button(
    frame: Frame, text: Text, action: Callable[[], Any] | None, icon: str | None = None, is_main: bool = False
) -> ui.button:
    added = ui.button(frame.text(text), on_click=action, icon=icon, color="primary" if is_main else None)
    return added.props(f"no-caps {'unelevated' if is_main else 'flat'}").classes("" if is_main else "plain")


def icon_button(frame: Frame, label: Text, action: Callable[[], Any], icon: str) -> None:
    added = ui.button(icon=icon, color=None, on_click=action).props("flat round dense")
    added.props["aria-label"] = added.props["title"] = frame.text(label)


def upload_button(
    frame: Frame, text: Text, receive: Callable[[UploadedFiles], Awaitable[None]]
) -> Callable[[ui.element], None]:
    """Add a button that uploads files. Return a function that lets an element take dropped files too."""

    async def read(event: events.MultiUploadEventArguments) -> None:
        files = [(file.name, await file.read()) for file in event.files]
        uploader.reset()
        await receive(files)

    def accept_drops(element: ui.element) -> None:
        mark = "event.preventDefault(); event.currentTarget.classList.toggle('dropping', {})"
        add = f"runMethod({uploader.id}, 'addFiles', [event.dataTransfer.files])"
        element.on("dragover", js_handler=f"event => {{ {mark.format('true')}; }}")
        element.on("dragleave", js_handler=f"event => {{ {mark.format('false')}; }}")
        element.on("drop", js_handler=f"event => {{ {mark.format('false')}; {add}; }}")

    uploader = ui.upload(multiple=True, auto_upload=True, on_multi_upload=read).style("display: none")
    pick = f"() => runMethod({uploader.id}, 'pickFiles', [])"
    opener = button(frame, text, None, "upload").on("click", js_handler=pick)
    uploader.on("start", lambda: opener.props("loading"), [])
    uploader.on("finish", lambda: opener.props(remove="loading"), [])
    return accept_drops


def _relative(frame: Frame, text: str) -> str:
    return text.replace(f"{frame.workspace.folder}{os.sep}", "")
