"""Runs `assign` and `grade` apart from any page, so that a reload or a closed tab does not stop them."""

import asyncio
from collections.abc import Callable
from threading import Event

from evaldsl.diagnostics import EvaldslError, Message, user_error
from evaldsl.diagnostics.errors import is_panic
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
        self.task = asyncio.create_task(workspace.run(self._run, work))

    @property
    def has_succeeded(self) -> bool:
        return self.task.done() and not self.error and not self.was_stopped

    def _run(self, work: Callable[[ProgressCallback], object]) -> None:
        try:
            with cancelled_by(self.stop):
                work(self._advance)
        except Cancelled:
            self.was_stopped = True
        except EvaldslError as error:
            self.error = error
        except BaseException as error:
            if not (isinstance(error, Exception) or is_panic(error)):
                raise
            self.error = user_error(Message("call.internal", reason=repr(error)), Message("call.report_it"))

    def _advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total
