"""The page's routes."""

from functools import partial

from fastapi import Response
from nicegui import app, ui

from evaldsl.diagnostics import EvaldslError
from evaldsl.ui import widgets
from evaldsl.ui.frame import PAGES, Frame
from evaldsl.ui.grade import deal_step, files_step, grade_step, originals, results_step
from evaldsl.ui.grade.course import Course
from evaldsl.ui.grade.jobs import Job
from evaldsl.ui.grade.review_step import ReviewStep
from evaldsl.ui.grade.step_list import STEPS
from evaldsl.ui.grade.view import View
from evaldsl.ui.workspace import Workspace

BUILD_SECONDS = 120
"""Building a step may read a large table or download."""


def register(workspace: Workspace) -> None:
    jobs: dict[str, Job] = {}

    @app.on_shutdown
    def stop_jobs() -> None:
        for job in jobs.values():
            job.stop.set()

    @app.get(originals.ROUTE)
    def original(folder: str, student: str, position: int) -> Response:
        return originals.serve(workspace, folder, student, position)

    @ui.page(PAGES["grade"], response_timeout=BUILD_SECONDS)
    async def page(folder: str | None = None, step: str = "", question: str = "", student: str = "") -> None:
        frame = Frame(workspace, "grade")
        try:
            course = Course(workspace, folder)
        except EvaldslError as error:
            widgets.show_error(frame, error)
            course = Course(workspace, "")
        view = View(frame, course, jobs, step if step in STEPS else _usual_step(course))
        if folder is None or step != view.step:
            view.set_address()
        if view.step == "review":
            await view.show(ReviewStep(view, question, student).build)
            return
        steps = {"files": files_step, "deal": deal_step, "grade": grade_step, "results": results_step}
        await view.show(steps[view.step].build)
        if view.step == "results":
            ui.timer(0, partial(results_step.apply_decisions, view), once=True)


def _usual_step(course: Course) -> str:
    return "review" if "grade" in course.runs else "grade" if "assign" in course.runs else "files"
