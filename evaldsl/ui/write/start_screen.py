"""The first screen: a place to drop a data file, the folder's scripts and data files, and the examples."""

import asyncio
from functools import partial

from nicegui import ui

from evaldsl.api.examples import Example, copy_missing, examples
from evaldsl.api.scripts import SCRIPT_SUFFIX
from evaldsl.api.starter import Decisions
from evaldsl.diagnostics import EvaldslError, Message, Text, translate
from evaldsl.ui import widgets
from evaldsl.ui.frame import Frame
from evaldsl.ui.write.data_files import (
    DATA_SUFFIXES,
    create_script,
    file_button,
    open_first,
    script_address,
    start_for_table,
)
from evaldsl.ui.write.error_dialog import error_dialog
from evaldsl.ui.write.script_file import blank_script

EXAMPLES_FOLDER = "examples"
MAX_LISTED = 200


def show_start_screen(frame: Frame) -> None:
    workspace = frame.workspace
    with ui.element().classes("start"):
        widgets.tagged("h1", frame.text(Message("ui_write.welcome")))
        ui.label(frame.text(Message("ui_write.promise"))).classes("promise")
        with ui.element().classes("drop-zone"):
            ui.icon("upload_file")
            ui.label(frame.text(Message("ui_write.drop_here"))).classes("invitation")
            ui.label(frame.text(Message("ui_write.formats"))).classes("muted")
            with ui.element().classes("actions"):
                file_button(frame, Message("ui_write.choose_file"), "", partial(open_first, frame))
                stem = frame.text(Message("ui_write.new_stem"))
                new = partial(create_script, frame, "", stem, blank_script(frame.language))
                widgets.button(frame, Message("ui_write.new_script"), new)
        if scripts := workspace.files(SCRIPT_SUFFIX):
            with _section(frame, Message("ui_write.scripts")):
                for name in scripts[:MAX_LISTED]:
                    with ui.link(target=script_address(name)).classes("tile"):
                        _describe("description", name)
        tables = [
            name for name in workspace.files(*DATA_SUFFIXES) if not name.startswith(f"{EXAMPLES_FOLDER}/")
        ]
        if tables:
            with _section(frame, Message("ui_write.tables")):
                for name in tables[:MAX_LISTED]:
                    with _button_tile().on("click", partial(start_for_table, frame, name, Decisions())):
                        _describe("table_chart", name)
        with _section(frame, Message("ui_write.examples")).classes("examples"):
            for example in sorted(examples(), key=lambda each: each.language != frame.language):
                is_foreign = example.language != frame.language
                language = translate(Message("ui.language"), example.language) if is_foreign else None
                with _button_tile().on("click", partial(_open_example, frame, example)):
                    _describe(
                        "school", example.title, " · ".join(filter(None, [example.path.name, language]))
                    )


async def _open_example(frame: Frame, example: Example) -> None:
    workspace = frame.workspace
    try:
        files = await asyncio.to_thread(example.files)  # They are in the package, outside the folder.
        await workspace.run(copy_missing, files, workspace.path(EXAMPLES_FOLDER))
    except EvaldslError as error:
        error_dialog(frame, Message("ui_write.not_saved"), error)
    else:
        ui.navigate.to(script_address(f"{EXAMPLES_FOLDER}/{example.path.name}", runs_at_once=True))


def _section(frame: Frame, title: Text) -> ui.element:
    widgets.tagged("h2", frame.text(title))
    return ui.element().classes("tiles")


def _button_tile() -> ui.element:
    return ui.element("button").classes("tile")


def _describe(icon: str, title: str, detail: str | None = None) -> None:
    ui.icon(icon)
    with ui.element():
        ui.label(title)
        if detail:
            ui.label(detail).classes("muted")
