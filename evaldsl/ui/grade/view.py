"""What every step of the page has: the list of steps, the progress of a run, and downloads."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar
from urllib.parse import urlencode

from nicegui import ui

from evaldsl.api.downloads import pack_outputs, read_output
from evaldsl.diagnostics import EvaldslError, Message, Text, format_number
from evaldsl.evaluation.thread_executor import ProgressCallback
from evaldsl.ui import widgets
from evaldsl.ui.frame import PAGES, Frame
from evaldsl.ui.grade.course import Command, Course
from evaldsl.ui.grade.jobs import Job

_Value = TypeVar("_Value")
STEPS = ("files", "deal", "grade", "review", "results")
POLL_SECONDS = 0.25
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
        self.frame, self.course, self.step, self._jobs = frame, course, step, jobs
        self._build: Callable[[View], Awaitable[None]] | None = None
        self._watched: Job | None = None
        self._is_waiting, self._building = False, asyncio.Lock()
        with ui.element().classes(f"grading at-{step}"):
            self._steps = ui.element("nav").classes("steps")
            self._steps.props["aria-label"] = frame.text(Message("ui_grade.steps.title"))
            self.alerts = ui.element().classes("stack alerts")
            self._body = ui.element()
        with ui.dialog().props("persistent") as self._dialog, ui.element().classes("panel running"):
            self._label = ui.label().props("role=status")
            self._bar = ui.linear_progress(show_value=False, size="8px").props("rounded instant-feedback")
            self.button(Message("ui_grade.run.stop"), self._stop, "stop").props("autofocus")
        ui.timer(POLL_SECONDS, self._follow_job)

    async def show(self, build: Callable[["View"], Awaitable[None]]) -> None:
        self._build = build
        await self.refresh()
        job = self._jobs.get(self.course.folder)
        if job and job.task.done() and not job.was_reported:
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
        course = self.course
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
        self._steps.clear()
        with self._steps:
            for number, step in enumerate(STEPS, 1):
                with ui.link(target=self.address(step)) as link:
                    link.props("aria-current=step" if step == self.step else "")
                    mark = ui.icon("check") if done.get(step) else ui.label(str(number))
                    mark.classes("number")
                    link.props["aria-label"] = name = self.frame.text(Message(f"ui_grade.steps.{step}"))
                    ui.label(name).classes("name")
                    if step == "review" and waiting:
                        ui.label(str(waiting)).classes("count")
            if course.folder:
                with ui.element().classes("where"):
                    ui.icon("folder_open")
                    ui.label(course.folder)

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

    def offer_regrading(self, reason: Text, is_main: bool = False) -> None:
        with widgets.notice("info"), ui.element().classes("actions spread"):
            self.say(reason)
            self.button(Message("ui_grade.results.update"), lambda: self.run("grade"), "refresh", is_main)

    async def run(self, command: Command) -> bool:
        """Run a command, show its progress and then its outcome, and return whether it succeeded."""
        return await self.start(lambda course, progress: course.run(command, progress))

    async def start(self, work: Callable[[Course, ProgressCallback], object]) -> bool:
        if self._is_waiting:
            return False
        self._is_waiting = True
        while (earlier := self._jobs.get(self.course.folder)) and not earlier.task.done():
            await asyncio.shield(earlier.task)
        course = Course(self.course.workspace, self.course.folder)  # The run's thread has its own.
        job = self._jobs[course.folder] = Job(course.workspace, partial(work, course))
        await asyncio.shield(job.task)
        self._is_waiting, self._watched = False, None
        if not self._body.is_deleted:
            await self._finish(job)
        return job.has_succeeded and not self._body.is_deleted

    def offer(self, command: Command, kind: str, name: str, *patterns: str) -> None:
        """Add a button that downloads an output, or a zip of several, after bringing it up to date."""
        course, workspace = self.course, self.course.workspace
        if not any(any(course.path.glob(each)) for each in patterns or [name]):
            return

        async def download() -> None:
            with self.alerts:
                if await asyncio.to_thread(course.is_current, command) or await self.run(command):
                    pack = partial(pack_outputs, course.path, patterns)
                    read = pack if patterns else partial(read_output, course.path / name)
                    with self.errors_shown():
                        ui.download.content(await workspace.run(read), PurePosixPath(name).name)

        with ui.element("button").classes("offer").on("click", download):
            ui.icon("download")
            with ui.element():
                ui.label(self.frame.text(Message(f"ui_grade.outputs.{kind}.title"))).classes("title")
                self.say(Message(f"ui_grade.outputs.{kind}.about"), "muted")
                widgets.tagged("code", PurePosixPath(name).name)

    async def _follow_job(self) -> None:
        job = self._jobs.get(self.course.folder)
        if job and not job.task.done():
            self._watched = job
            counts = Message("ui_grade.run.progress", done=job.done, total=job.total)
            stage = counts if job.total else Message("ui_grade.run.starting")
            self._label.text = self.frame.text(
                Message("ui_grade.run.stopping") if job.stop.is_set() else stage
            )
            self._bar.value = job.done / (job.total or 1)
            self._bar.props["indeterminate"] = not job.total
            self._dialog.open()
        elif self._watched and not self._is_waiting:
            job, self._watched = self._watched, None
            await self._finish(job)

    async def _finish(self, job: Job) -> None:
        self._dialog.close()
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

    def _stop(self) -> None:
        if job := self._jobs.get(self.course.folder):
            job.stop.set()
