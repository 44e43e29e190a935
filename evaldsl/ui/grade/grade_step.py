"""The third step: chooses the submissions and grades them."""

import asyncio
from pathlib import PurePosixPath

from nicegui import ui

from evaldsl.api.assignments import ANSWER_TABLE_SUFFIXES
from evaldsl.diagnostics import Message
from evaldsl.ui import widgets
from evaldsl.ui.grade.course import Course
from evaldsl.ui.grade.file_choice import choice, new_folder, store, upload
from evaldsl.ui.grade.files_step import roster_panel
from evaldsl.ui.grade.view import View
from evaldsl.ui.widgets import UploadedFiles

WHOLE_DOWNLOADS = (".zip", *ANSWER_TABLE_SUFFIXES)


async def build(view: View) -> None:
    course = view.course

    async def choose(name: str) -> None:
        course.choose(submissions=name)

    async def receive(files: UploadedFiles) -> None:
        if len(files) == 1 and files[0][0].lower().endswith(WHOLE_DOWNLOADS):
            await choose((await store(view, files))[0])
        else:
            folder = new_folder(view, view.frame.text(Message("ui_grade.grade.folder_name")))
            await store(view, files, folder)
            await choose(folder)

    if not course.choices["script"]:
        view.needs(Message("ui_grade.needs.script"), "files")
        return
    about = Message(f"ui_grade.grade.{'about_paper' if course.versions else 'about'}")
    with (
        view.panel(Message("ui_grade.grade.title"), about) as panel,
        ui.element().classes("actions"),
    ):
        choice(
            view, Message("ui_grade.grade.label"), _downloads(course), course.choices["submissions"], choose
        )
        upload(view, panel, receive)
    await roster_panel(view, Message(f"ui_grade.grade.{'paper_roster' if course.versions else 'roster'}"))
    is_current = await asyncio.to_thread(course.is_current, "grade")
    if is_current:
        students = course.workspace.call(course.graded().grades)
        waiting = sum(each["points"] is None for each in students)
        with widgets.notice("success"):
            handed = sum(each["submitted"] for each in students)
            view.say(Message("summary.counts", students=len(students), handed=handed), "strong")
            view.say(Message("ui_grade.waiting", count=waiting) if waiting else Message("summary.settled"))
        view.show_warnings("grade")
        view.next_step("review" if waiting else "results")
        return
    if "grade" not in course.runs and (course.path / "grades.json").exists():
        with widgets.notice("info"):
            view.say(Message("ui_grade.grade.not_recorded"))
    with ui.element().classes("actions end"):
        start = view.button(Message("ui_grade.grade.button"), lambda: view.run("grade"), "fact_check", True)
        start.set_enabled(bool(course.choices["submissions"]))


def _downloads(course: Course) -> list[str]:
    """Return the zips, tables and folders, other than output folders and single students' folders."""
    parents = {parent for name in course.inputs("") for parent in PurePosixPath(name).parents}
    folders = {str(each) for each in parents if "_assignsubmission_" not in str(each)}
    zips, tables = course.inputs(".zip"), course.inputs(*ANSWER_TABLE_SUFFIXES)
    others = [*zips, *sorted(folders - {".", *course.output_folders()})]
    return [*tables, *others] if course.versions else [*others, *tables]
