"""Checks and runs a script as it is edited. Runs take turns, so an older report never replaces a newer."""

import asyncio
from pathlib import Path
from threading import Event
from typing import Literal, NamedTuple, Protocol, TypeAlias

from evaldsl.api.preview import Preview, preview
from evaldsl.api.session import CheckedScript, Session
from evaldsl.diagnostics import Diagnostic, EvaldslError
from evaldsl.engine.table_cache import file_stamp, file_version
from evaldsl.runtime.cancellation import Cancelled
from evaldsl.ui.workspace import Workspace

State: TypeAlias = Literal["running", "current", "errors", "waiting", "stopped", "blank"]
Request: TypeAlias = Literal["run", "write"]
"""A run that was asked for starts even if it is slow, and edits do not cancel it."""


class ScriptView(Protocol):
    def show_errors(self, text: str, errors: tuple[Diagnostic, ...]) -> None: ...
    def show_state(self, state: State) -> None: ...
    def show_report(self, report: Preview, unwritten: list[str]) -> None: ...


class _Job(NamedTuple):
    checked: CheckedScript
    request: Request | None


class LiveScript:
    def __init__(self, workspace: Workspace, session: Session, view: ScriptView) -> None:
        self._workspace, self.session, self._view = workspace, session, view
        self.progress = 0, 0
        """The finished tasks and all the tasks of the test that is running."""
        self._text, self._is_edited = "", False
        self._request: Request | None = None
        self._checked: CheckedScript | None = None
        self._versions: dict[Path, object] = {}
        self._next: _Job | None = None
        self._running: _Job | None = None
        self._cancel = Event()
        self._check_due, self._run_due = asyncio.Event(), asyncio.Event()
        self._tasks = [asyncio.create_task(self._check_edits()), asyncio.create_task(self._run_jobs())]

    def edit(self, text: str, request: Request | None = None) -> None:
        self._text, self._is_edited, self._request = text, True, request or self._request
        self._next = None
        if self._running and not self._running.request:
            self._cancel.set()
        self._check_due.set()

    def stop(self) -> None:
        self._next = self._request = None
        self._cancel.set()
        self._view.show_state("stopped")

    def notice_changed_files(self, is_certain: bool = False) -> None:
        """Check the script again if a file that it reads may have changed."""
        if self._checked and (is_certain or _versions(self._checked) != self._versions):
            self._check_due.set()

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _check_edits(self) -> None:
        while await self._check_due.wait():
            self._check_due.clear()
            text, before = self._text, self._checked
            try:
                checked = await self._workspace.run(self.session.check, text)
            except EvaldslError as error:
                self._fail(text, error.faults)
                continue
            if text != self._text:
                continue
            self._checked, self._versions = checked, _versions(checked)
            if (
                not self._is_edited
                and before
                and (before.keys, before.errors) == (checked.keys, checked.errors)
            ):
                continue
            self._next = _Job(checked, self._request)
            self._is_edited, self._request = False, None
            self._view.show_errors(text, checked.errors)
            self._run_due.set()

    async def _run_jobs(self) -> None:
        while await self._run_due.wait():
            self._run_due.clear()
            job, self._next = self._next, None
            if job is None:
                continue
            if job.checked.errors:
                self._view.show_state("errors")
            elif not job.request and self.session.is_slow(job.checked):
                self._view.show_state("waiting")
            else:
                await self._run(job)

    async def _run(self, job: _Job) -> None:
        checked, write = job.checked, job.request == "write"
        self._running, self._cancel, self.progress = job, Event(), (0, 0)
        self._view.show_state("running")
        try:
            report = await self._workspace.run(
                lambda: preview(self.session.run(checked, write, self._cancel, self._note_progress))
            )
        except Cancelled:
            pass
        except asyncio.CancelledError:  # The server is stopping, and would wait for the run's thread.
            self._cancel.set()
            raise
        except EvaldslError as error:
            self._fail(checked.text, error.faults)
        else:
            self._view.show_report(report, [] if write else checked.writes)
            if not self._cancel.is_set() and checked.text == self._text:
                self._view.show_state("current")
        finally:
            self._running = None

    def _note_progress(self, done: int, total: int) -> None:
        self.progress = done, total

    def _fail(self, text: str, errors: tuple[Diagnostic, ...]) -> None:
        if text == self._text:
            self._view.show_errors(text, errors)
            self._view.show_state("errors")


def _versions(checked: CheckedScript) -> dict[Path, object]:
    """A new file gets its version later. That causes one more check, in case it was still changing."""
    return {
        path: (file_stamp(path), file_version(path)) for step in checked.plan.steps for path in step.inputs
    }
