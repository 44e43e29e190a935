"""What every step of the page has: its layout, its alerts and its building blocks."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar
from urllib.parse import urlencode

from nicegui import ui

from evaldsl.api.recorded_runs import Command
from evaldsl.diagnostics import EvaldslError, Message, Text, format_number
from evaldsl.evaluation.thread_executor import ProgressCallback
from evaldsl.ui import widgets
from evaldsl.ui.frame import PAGES, Frame
from evaldsl.ui.grade.course import Course
from evaldsl.ui.grade.jobs import Job
from evaldsl.ui.grade.run_dialog import RunDialog
from evaldsl.ui.grade.step_list import list_steps

_Value = TypeVar("_Value")
MAX_WARNINGS = 20
HINTS = {
    "assign.other_folder": Message("ui_grade.hints.other_folder"),
    "assign.variants.name_it": Message("ui_grade.hints.deal_first"),
    "assign.use_roster": Message("ui_grade.hints.deal_instead"),
    "lms.name_column": Message("ui_grade.hints.column"),
    "regrading.wait": Message("ui_grade.hints.wait"),
    "regrading.move_away": Message("ui_grade.hints.move_away"),
    "regrading.review.give_roster": Message("ui_grade.missing.roster"),
}
"""The page's wording of the hints that name an option of a command."""


class View:
    """One tab's view of a step. `jobs`, which all tabs share, holds the last run in each output folder."""

    def __init__(self, frame: Frame, course: Course, jobs: dict[str, Job], step: str) -> None:
        self.frame, self.course, self.step = frame, course, step
        self._build: Callable[[View], Awaitable[None]] | None = None
        self._building = asyncio.Lock()
        with ui.element().classes(f"grading at-{step}"):
            self._steps = ui.element("nav").classes("steps")
            self._steps.props["aria-label"] = frame.text(Message("ui_grade.steps.title"))
            self.alerts = ui.element().classes("stack alerts")
            self._body = ui.element()
        self._dialog = RunDialog(frame, jobs, lambda: self.course.folder, self._finish)

    async def show(self, build: Callable[["View"], Awaitable[None]]) -> None:
        self._build = build
        await self.refresh()
        if (job := self._dialog.job) and job.task.done() and not job.was_reported:
            self._report(job)

    async def refresh(self) -> None:
        """Build the step again. The old one stays in sight until the new one is complete."""
        async with self._building:
            self.course.reload()
            self.show_steps()
            with self._body, ui.element().classes("stack hidden") as fresh, self.errors_shown():
                if self._build:
                    await self._build(self)
            for old in list(self._body)[:-1]:
                old.delete()
            fresh.classes(remove="hidden")

    @property
    def is_building(self) -> bool:
        return self._building.locked()

    def show_steps(self, waiting: int | None = None) -> None:
        """List the steps. `waiting` is the number of open reviews, if the caller has just counted them."""
        with self._steps.clear():
            list_steps(self.frame, self.course, self.step, self.address, waiting)

    def address(self, step: str, **query: str) -> str:
        return f"{PAGES['grade']}?{urlencode({'folder': self.course.folder, 'step': step, **query})}"

    def set_address(self, **query: str) -> None:
        """Put the folder and the step in the address bar, so that a reload comes back to them."""
        ui.navigate.history.replace(self.frame.url(self.address(self.step, **query)))

    def go(self, step: str) -> None:
        ui.navigate.to(self.address(step))

    def button(
        self, text: Text, action: Callable[[], object], icon: str | None = None, is_main: bool = False
    ) -> ui.button:
        return widgets.button(self.frame, text, action, icon, is_main)

    def say(self, text: Text, classes: str = "") -> None:
        widgets.sentence(self.frame, text, classes)

    def number(self, value: float | None) -> str:
        return "" if value is None else format_number(round(value, 4), "plain", self.frame.language)

    def next_step(self, step: str, is_main: bool = True) -> None:
        name = Message(f"ui_grade.steps.{step}")
        with ui.element().classes("actions end"):
            added = self.button(
                Message("ui_grade.steps.next", step=name), partial(self.go, step), None, is_main
            )
            added.props("icon-right=arrow_forward")

    @contextmanager
    def panel(self, title: Text, about: Text | None = None) -> Iterator[ui.element]:
        with ui.element("section").classes("panel") as panel:
            widgets.tagged("h2", self.frame.text(title))
            if about:
                self.say(about, "muted")
            yield panel

    @contextmanager
    def errors_shown(self) -> Iterator[None]:
        """Show an error of the block in the place that is being built."""
        try:
            yield
        except EvaldslError as error:
            widgets.show_error(self.frame, error, HINTS)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Clear the alerts at the top of the page, and show an error of the block there."""
        with self.alerts.clear(), self.errors_shown():
            yield

    async def apply(self, change: Callable[[_Value], Awaitable[None]], value: _Value) -> None:
        """Act on what the instructor has chosen or uploaded, and build the step again."""
        with self.attempt():
            await change(value)
        await self.refresh()

    def alert(self, tone: widgets.Tone, sentences: Sequence[Text]) -> None:
        if sentences:
            with self.alerts, widgets.notice(tone):
                for each in sentences:
                    self.say(each)

    def show_warnings(self, command: Command) -> None:
        if warnings := self.course.runs[command].warnings.get(self.frame.language):
            with widgets.notice("warning"):
                for spans in warnings[:MAX_WARNINGS]:
                    widgets.sentence(self.frame, spans)
                if len(warnings) > MAX_WARNINGS:
                    self.say(Message("common.more", count=len(warnings) - MAX_WARNINGS))

    def needs(self, text: Text, step: str) -> None:
        """Say that an earlier step comes first, and offer the way to it."""
        with ui.element().classes("panel empty"):
            self.say(text)
            name = Message(f"ui_grade.steps.{step}")
            self.button(Message("ui_grade.steps.go", step=name), partial(self.go, step), is_main=True)

    async def run(self, command: Command) -> bool:
        """Run a command, show its progress and then its outcome, and return whether it succeeded."""
        return await self.start(lambda course, progress: course.run(command, progress))

    async def start(self, work: Callable[[Course, ProgressCallback], object]) -> bool:
        workspace, folder = self.course.workspace, self.course.folder
        # The run's thread has a course of its own.
        return await self._dialog.run(lambda progress: work(Course(workspace, folder), progress))

    async def _finish(self, job: Job) -> None:
        self.alerts.clear()
        self._report(job)
        await self.refresh()

    def _report(self, job: Job) -> None:
        job.was_reported = True
        if job.was_stopped:
            self.alert("info", [Message("ui_grade.run.stopped")])
        elif job.error:
            with self.alerts:
                widgets.show_error(self.frame, job.error, HINTS)
                ui.run_javascript("scrollTo(0, 0)")
