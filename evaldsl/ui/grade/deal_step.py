"""The second step: deals the variants, and offers the handouts, the solutions and the quiz."""

import asyncio

from nicegui import ui

from evaldsl.api.assignments import QUIZ_FILE, answer_table_names
from evaldsl.api.downloads import read_output
from evaldsl.diagnostics import Message
from evaldsl.ui import widgets
from evaldsl.ui.grade.outputs import offer_download
from evaldsl.ui.grade.view import View

DEFAULT_VERSIONS, DEFAULT_QUIZ_VARIANTS = 4, 50
OUTPUTS = {
    "moodle": ("moodle-handouts.zip",),
    "handouts": ("handouts.zip", "students/*/*"),
    "exam": ("exam.pdf",),
    "exam_solutions": ("solutions.pdf",),
    "keys": ("solutions.zip", "keys/*.html"),
    "key_table": ("keys.csv",),
    "variants": ("variants.json",),
}
"""The name of each download, followed by the patterns of its files if it is a zip made for the occasion."""


async def build(view: View) -> None:
    course = view.course
    if not course.choices["script"]:
        view.needs(Message("ui_grade.needs.script"), "files")
        return
    is_dealt = (course.path / "variants.json").exists()
    if "assign" in course.runs:
        with view.panel(Message("ui_grade.deal.files"), Message("ui_grade.deal.private")):
            if not await asyncio.to_thread(course.is_current, "assign"):
                with widgets.notice("info"):
                    view.say(Message("ui_grade.deal.outdated"))
            view.show_warnings("assign")
            with ui.element().classes("offers"):
                tables = [("answers", (name,)) for name in answer_table_names()]
                for kind, files in [*OUTPUTS.items(), *tables]:
                    offer_download(view, "assign", kind, *files)
    with ui.element().classes("ways"):
        # A folder holds either the variants of a class or the versions of an exam.
        if not course.versions:
            _by_student(view, is_dealt)
        if course.versions or "assign" not in course.runs:
            _on_paper(view)
        _quiz(view)
    view.say(Message(f"ui_grade.deal.{'other_way' if is_dealt else 'optional'}"), "muted")
    view.next_step("grade", is_dealt)


def _by_student(view: View, is_dealt: bool) -> None:
    async def deal() -> None:
        await view.start(lambda course, progress: course.deal(None, progress))

    with view.panel(Message("ui_grade.deal.students.title"), Message("ui_grade.deal.students.about")):
        text = Message(f"ui_grade.deal.students.{'again' if is_dealt else 'button'}")
        with ui.element().classes("actions"):
            view.button(text, deal, "groups", is_main=not is_dealt)


def _on_paper(view: View) -> None:
    async def deal() -> None:
        versions = int(size.value or 0)
        await view.start(lambda course, progress: course.deal(versions, progress))

    with (
        view.panel(Message("ui_grade.deal.paper.title"), Message("ui_grade.deal.paper.about")),
        ui.element().classes("actions"),
    ):
        size = _count(view, Message("ui_grade.deal.paper.label"), view.course.versions or DEFAULT_VERSIONS)
        view.button(Message("ui_grade.deal.paper.button"), deal, "print")


def _quiz(view: View) -> None:
    async def write() -> None:
        course, variants, warnings = view.course, int(size.value or 0), []
        with view.alerts:
            if await view.start(lambda own, _: warnings.extend(own.write_quiz(variants))):
                view.alert("warning", warnings)
                ui.download.content(
                    await course.workspace.run(read_output, course.path / QUIZ_FILE), QUIZ_FILE
                )

    with (
        view.panel(Message("ui_grade.deal.quiz.title"), Message("ui_grade.deal.quiz.about")),
        ui.element().classes("actions"),
    ):
        size = _count(view, Message("ui_grade.deal.quiz.label"), DEFAULT_QUIZ_VARIANTS)
        view.button(Message("ui_grade.deal.quiz.button"), write, "download")


def _count(view: View, label: Message, value: int) -> ui.number:
    return ui.number(view.frame.text(label), value=value, min=1, precision=0).props("outlined dense")
