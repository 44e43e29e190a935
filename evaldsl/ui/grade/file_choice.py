"""Chooses an input among the workspace's files, or uploads it."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import count
from pathlib import PureWindowsPath

from nicegui import ui

from evaldsl.diagnostics import Message, Text
from evaldsl.ui import widgets
from evaldsl.ui.grade.view import View
from evaldsl.ui.widgets import UploadedFiles


def choice(
    view: View, label: Text, options: Sequence[str], value: str, choose: Callable[[str], Awaitable[None]]
) -> ui.select:
    """Add a list of names. The current value is listed even if its file has gone."""
    listed = list(dict.fromkeys(filter(None, [*options, value])))
    select = ui.select(listed, label=view.frame.text(label), value=value or None)
    select.on_value_change(lambda: view.apply(choose, select.value or ""))
    return select.props("outlined dense options-dense").classes("choice")


def upload(view: View, panel: ui.element, receive: Callable[[UploadedFiles], Awaitable[None]]) -> None:
    """Add a button that uploads files, which may also be dropped on the panel."""
    label = Message("ui_grade.upload.button")
    accept_drops = widgets.upload_button(view.frame, label, partial(view.apply, receive))
    accept_drops(panel)


async def store(view: View, files: UploadedFiles, subfolder: str = "") -> list[str]:
    """Save uploaded files, return their names, and say which of them had to take another name."""
    workspace, names = view.course.workspace, []
    for name, content in files:
        names.append(await workspace.run(workspace.add, name, content, subfolder))
        if PureWindowsPath(names[-1]).name != name:
            is_taken = (workspace.path(subfolder) / PureWindowsPath(name).name).exists()
            reason = "taken" if is_taken else "renamed"
            view.alert("warning", [Message(f"ui_grade.upload.{reason}", name=name, saved=names[-1])])
    return names


def new_folder(view: View, stem: str) -> str:
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not view.course.workspace.path(name).exists())
