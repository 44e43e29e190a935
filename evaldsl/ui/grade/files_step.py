"""The first step: the script with its data, the roster, and the output folder."""

import os
from functools import partial
from pathlib import Path, PurePosixPath

from nicegui import ui

from evaldsl.api.outlines import outline_roster, outline_script
from evaldsl.diagnostics import Message
from evaldsl.ui import widgets
from evaldsl.ui.frame import PAGES
from evaldsl.ui.grade.file_choice import choice, store, upload
from evaldsl.ui.grade.view import View
from evaldsl.ui.widgets import UploadedFiles

TABLES = (".csv", ".xlsx")
ROSTER_KINDS = {each: Message(f"ui_grade.files.roster.{each}") for each in ("moodle", "canvas", "plain")}


async def build(view: View) -> None:
    course = view.course
    if not course.choices["script"]:
        widgets.tagged("h1", view.frame.text(Message("ui_grade.files.welcome")))
        view.say(Message("ui_grade.files.overview"), "muted")
    is_valid = await _script_panel(view)
    await roster_panel(view, Message("ui_grade.files.roster.about"))
    if course.folder:
        with view.panel(Message("ui_grade.files.folder.title"), Message("ui_grade.files.folder.about")):
            label, folders = Message("ui_grade.files.folder.label"), course.output_folders()
            select = choice(view, label, folders, course.folder, partial(_move, view))
            select.props("use-input hide-selected fill-input new-value-mode=add-unique input-debounce=0")
    if is_valid:
        view.next_step("deal")


async def _script_panel(view: View) -> bool:
    """Return whether a script without errors is chosen."""
    course, script = view.course, view.course.choices["script"]
    with view.panel(Message("ui_grade.files.script.title"), Message("ui_grade.files.script.about")) as panel:
        with ui.element().classes("actions"):
            label = Message("ui_grade.files.script.label")
            choice(view, label, course.inputs(".eval"), script, partial(_choose_script, view))
            upload(view, panel, partial(_receive_script, view))
        if not script:
            ui.link(view.frame.text(Message("ui_grade.files.script.write")), PAGES["write"])
        if script:
            with view.errors_shown():
                outline = await course.workspace.run(outline_script, course.workspace.path(script))
                facts = {"count": len(outline.maxima), "points": sum(outline.maxima.values())}
                with widgets.notice("success"):
                    view.say(outline.title, "strong")
                    view.say(Message("ui_grade.files.script.outline", **facts))
                    view.say(Message(f"ui_grade.files.script.{'varies' if outline.varies else 'same'}"))
                return True
    return False


async def roster_panel(view: View, about: Message) -> None:
    course, roster = view.course, view.course.choices["roster"]

    async def choose(name: str) -> None:
        course.choose(roster=name, column="")

    async def choose_column(name: str) -> None:
        course.choose(column=name)

    async def receive(files: UploadedFiles) -> None:
        await choose((await store(view, files))[0])

    with view.panel(Message("ui_grade.files.roster.title"), about) as panel:
        with ui.element().classes("actions"):
            label = Message("ui_grade.files.roster.label")
            choice(view, label, course.inputs(*TABLES), roster, choose).props("clearable")
            upload(view, panel, receive)
        if roster:
            with view.errors_shown():
                outline = await course.workspace.run(outline_roster, course.workspace.path(roster))
                kind = ROSTER_KINDS[outline.system]
                with widgets.notice("success"):
                    view.say(Message("ui_grade.files.roster.outline", kind=kind, count=outline.students))
                if len(outline.columns) > 1:
                    label = Message("ui_grade.files.roster.column")
                    choice(view, label, outline.columns, course.choices["column"], choose_column)


async def _choose_script(view: View, script: str) -> None:
    _open(view, view.course.folder_for(script), script)


async def _receive_script(view: View, files: UploadedFiles) -> None:
    """Store a script and its data. Data that comes alone goes beside the chosen script."""
    has_script = any(name.lower().endswith(".eval") for name, _ in files)
    beside = "" if has_script else str(PurePosixPath(view.course.choices["script"]).parent)
    names = await store(view, files, beside)
    renamed = {name for name, _ in files} - {PurePosixPath(name).name for name in names}
    if any(not name.lower().endswith(".eval") for name in renamed):
        view.alert("warning", [Message("ui_grade.upload.data_renamed")])
    elif renamed:
        view.alert("info", [Message("ui_grade.upload.script_renamed")])
    if script := next((name for name in names if name.lower().endswith(".eval")), None):
        await _choose_script(view, script)
    elif not view.course.choices["script"]:
        view.alert("info", [Message("ui_grade.files.script.none_uploaded")])


async def _move(view: View, folder: str) -> None:
    workspace = view.course.workspace
    path = workspace.path(folder.strip())
    _open(view, workspace.name(Path(os.path.normpath(path))), view.course.choices["script"])


def _open(view: View, folder: str, script: str) -> None:
    view.course = view.course.moved_to(folder, script)
    view.set_address()
