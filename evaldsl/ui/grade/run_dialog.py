"""The dialog that shows the progress of an output folder's run, whichever tab started it."""

import asyncio
from collections.abc import Awaitable, Callable

from nicegui import ui

from evaldsl.diagnostics import Message
from evaldsl.evaluation.thread_executor import ProgressCallback
from evaldsl.ui import widgets
from evaldsl.ui.frame import Frame
from evaldsl.ui.grade.jobs import Job

POLL_SECONDS = 0.25


class RunDialog:
    """`folder` returns the tab's output folder, and `on_finish` is awaited when a run there ends."""

    def __init__(
        self,
        frame: Frame,
        jobs: dict[str, Job],
        folder: Callable[[], str],
        on_finish: Callable[[Job], Awaitable[None]],
    ) -> None:
        self._frame, self._jobs, self._folder, self._on_finish = frame, jobs, folder, on_finish
        self._watched: Job | None = None
        self._is_waiting = False
        with ui.dialog().props("persistent") as self._dialog, ui.element().classes("panel running"):
            self._label = ui.label().props("role=status")
            self._bar = ui.linear_progress(show_value=False, size="8px").props("rounded instant-feedback")
            widgets.button(frame, Message("ui_grade.run.stop"), self._stop, "stop").props("autofocus")
        ui.timer(POLL_SECONDS, self._follow_job)

    @property
    def job(self) -> Job | None:
        return self._jobs.get(self._folder())

    async def run(self, work: Callable[[ProgressCallback], object]) -> bool:
        """Run the work after any earlier run, and return whether it succeeded with the tab still open."""
        if self._is_waiting:
            return False
        self._is_waiting = True
        while (earlier := self.job) and not earlier.task.done():
            await asyncio.shield(earlier.task)
        job = self._jobs[self._folder()] = Job(self._frame.workspace, work)
        await asyncio.shield(job.task)
        self._is_waiting = False
        if not self._dialog.is_deleted:
            await self._finish(job)
        return job.has_succeeded and not self._dialog.is_deleted

    async def _follow_job(self) -> None:
        if (job := self.job) and not job.task.done():
            self._watched = job
            counts = Message("ui_grade.run.progress", done=job.done, total=job.total)
            stage = counts if job.total else Message("ui_grade.run.starting")
            self._label.text = self._frame.text(
                Message("ui_grade.run.stopping") if job.stop.is_set() else stage
            )
            self._bar.value = job.done / (job.total or 1)
            self._bar.props["indeterminate"] = not job.total
            self._dialog.open()
        elif self._watched and not self._is_waiting:
            await self._finish(self._watched)

    async def _finish(self, job: Job) -> None:
        self._watched = None
        self._dialog.close()
        await self._on_finish(job)

    def _stop(self) -> None:
        if job := self.job:
            job.stop.set()
