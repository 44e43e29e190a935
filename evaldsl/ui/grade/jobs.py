"""Runs `assign` and `grade` apart from any page, so that a reload or a closed tab does not stop them."""

import asyncio
from collections.abc import Callable
from threading import Event

from evaldsl.diagnostics import EvaldslError
from evaldsl.evaluation.thread_executor import ProgressCallback
from evaldsl.runtime.cancellation import Cancelled, cancelled_by
from evaldsl.ui.workspace import Workspace


class Job:
    """One run. Once `task` is done, it has succeeded unless it has an `error` or `was_stopped`."""

    def __init__(self, workspace: Workspace, work: Callable[[ProgressCallback], object]) -> None:
        self.stop = Event()
        self.done = self.total = 0
        self.error: EvaldslError | None = None
        self.was_stopped = self.was_reported = False
        self.task = asyncio.create_task(self._run(workspace, work))

    @property
    def has_succeeded(self) -> bool:
        return self.task.done() and not self.error and not self.was_stopped

    async def _run(self, workspace: Workspace, work: Callable[[ProgressCallback], object]) -> None:
        try:
            with cancelled_by(self.stop):
                await workspace.run(work, self._advance)
        except Cancelled:
            self.was_stopped = True
        except EvaldslError as error:
            self.error = error

    def _advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total
