"""The buttons that download the files of a run, or that bring them up to date."""

import asyncio
from functools import partial
from pathlib import PurePosixPath

from nicegui import ui

from evaldsl.api.downloads import pack_outputs, read_output
from evaldsl.api.recorded_runs import Command
from evaldsl.diagnostics import Message, Text
from evaldsl.ui import widgets
from evaldsl.ui.grade.view import View


def offer_download(view: View, command: Command, kind: str, name: str, *patterns: str) -> None:
    """Add a button that downloads an output, or a zip of several, after bringing it up to date."""
    course, workspace = view.course, view.course.workspace
    if not any(any(course.path.glob(each)) for each in patterns or [name]):
        return

    async def download() -> None:
        with view.alerts:
            if await asyncio.to_thread(course.is_current, command) or await view.run(command):
                pack = partial(pack_outputs, course.path, patterns)
                read = pack if patterns else partial(read_output, course.path / name)
                with view.errors_shown():
                    ui.download.content(await workspace.run(read), PurePosixPath(name).name)

    with ui.element("button").classes("offer").on("click", download):
        ui.icon("download")
        with ui.element():
            ui.label(view.frame.text(Message(f"ui_grade.outputs.{kind}.title"))).classes("title")
            view.say(Message(f"ui_grade.outputs.{kind}.about"), "muted")
            widgets.tagged("code", PurePosixPath(name).name)


def offer_regrading(view: View, reason: Text, is_main: bool = False) -> None:
    with widgets.notice("info"), ui.element().classes("actions spread"):
        view.say(reason)
        view.button(Message("ui_grade.results.update"), lambda: view.run("grade"), "refresh", is_main)
