"""Receives the files that the user drops or chooses, and starts a script for a table."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import urlencode

from nicegui import ui

from evaldsl.api.scripts import SCRIPT_SUFFIX
from evaldsl.api.starter import AmbiguousFile, Decisions, start_script
from evaldsl.data.io.sources import File
from evaldsl.diagnostics import EvaldslError, Message
from evaldsl.engine.script_files import TABLE_SUFFIXES
from evaldsl.engine.starter_script import quoted
from evaldsl.ui import widgets
from evaldsl.ui.frame import PAGES, Frame
from evaldsl.ui.write.error_dialog import error_dialog
from evaldsl.ui.write.script_file import blank_script

DATA_SUFFIXES = (*TABLE_SUFFIXES, ".jsonl", ".ods", ".xls")
MAX_CHOICES = 60


class _DropOverlay(ui.element, component="../static/drop_overlay.js"):
    pass


def script_address(name: str, runs_at_once: bool = False) -> str:
    return f"{PAGES['write']}?{urlencode({'script': name} | ({'run': 1} if runs_at_once else {}))}"


def file_button(
    frame: Frame, label: Message, subfolder: str, received: Callable[[list[str]], Awaitable[None]]
) -> None:
    """Add a button that saves the files chosen or dropped on the page, and passes on their names."""
    workspace = frame.workspace

    async def save(files: widgets.UploadedFiles) -> None:
        try:
            names = [await workspace.run(workspace.add, name, content, subfolder) for name, content in files]
        except EvaldslError as error:
            error_dialog(frame, Message("ui_write.not_added"), error)
        else:
            await received(names)

    accept_drops = widgets.upload_button(frame, label, save)
    with ui.context.client.content, _DropOverlay().classes("drop-overlay") as overlay:
        ui.label(frame.text(Message("ui_write.drop_now")))
    accept_drops(overlay)


async def open_first(frame: Frame, names: list[str]) -> None:
    """Open the script among the files or, if there is none, start one for the first table."""
    if scripts := [name for name in names if name.lower().endswith(SCRIPT_SUFFIX)]:
        ui.navigate.to(script_address(scripts[0]))
    else:
        await start_for_table(frame, names[0], Decisions())


async def start_for_table(frame: Frame, name: str, decisions: Decisions) -> None:
    """Open a first script for the table, after asking whatever the file leaves open."""
    workspace, stem = frame.workspace, PurePosixPath(name).stem
    waiting = ui.notification(frame.text(Message("ui_write.reading", file=name)), spinner=True, timeout=None)
    try:
        path = workspace.path(name)
        starter = await workspace.run(start_script, File(path, name), path.parent, frame.language, decisions)
    except AmbiguousFile as error:
        cause = EvaldslError(fault._replace(hint=None) for fault in error.faults)
        dialog, actions = error_dialog(frame, error.question, cause)
        with actions:
            for label, choice in error.choices[:MAX_CHOICES]:
                widgets.button(frame, label, dialog.close).on_click(
                    partial(start_for_table, frame, name, choice)
                )
    except EvaldslError as error:
        _, actions = error_dialog(frame, Message("ui_write.unreadable", file=name), error)
        text = blank_script(frame.language) + f"data {quoted(PurePosixPath(name).name)}\ndescribe data\n"
        with actions:
            widgets.button(
                frame, Message("ui_write.start_anyway"), partial(create_script, frame, name, stem, text)
            )
    else:
        create_script(frame, name, starter.name, starter.text)
    finally:
        waiting.dismiss()


def create_script(frame: Frame, beside: str, stem: str, text: str) -> None:
    """Save a new script in the folder of the file `beside`, and open it."""
    try:
        name = frame.workspace.add(
            stem + SCRIPT_SUFFIX, text.encode(), PurePosixPath(beside).parent.as_posix()
        )
    except EvaldslError as error:
        error_dialog(frame, Message("ui_write.not_saved"), error)
    else:
        ui.navigate.to(script_address(name, runs_at_once=True))
