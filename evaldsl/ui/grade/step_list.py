"""The links to the page's steps, which show those that are done."""

from collections.abc import Callable
from contextlib import suppress

from nicegui import ui

from evaldsl.diagnostics import EvaldslError, Message
from evaldsl.ui.frame import Frame
from evaldsl.ui.grade.course import Course

STEPS = ("files", "deal", "grade", "review", "results")


def list_steps(
    frame: Frame, course: Course, current: str, address: Callable[[str], str], waiting: int | None
) -> None:
    if waiting is None and "grade" in course.runs:
        with suppress(EvaldslError):
            listed = course.workspace.call(course.graded().reviews).values()
            waiting = sum(review.is_open for reviews in listed for review in reviews)
    done = {
        "files": bool(course.choices["script"]),
        "deal": (course.path / "variants.json").exists(),
        "grade": "grade" in course.runs,
        "review": waiting == 0,
    }
    for number, step in enumerate(STEPS, 1):
        with ui.link(target=address(step)) as link:
            link.props("aria-current=step" if step == current else "")
            mark = ui.icon("check") if done.get(step) else ui.label(str(number))
            mark.classes("number")
            link.props["aria-label"] = name = frame.text(Message(f"ui_grade.steps.{step}"))
            ui.label(name).classes("name")
            if step == "review" and waiting:
                ui.label(str(waiting)).classes("count")
    if course.folder:
        with ui.element().classes("where"):
            ui.icon("folder_open")
            ui.label(course.folder)
