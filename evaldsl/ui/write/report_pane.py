"""The report beside the editor, with the state of its run and the buttons that run, stop and download it."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import TypeAlias

from nicegui import ui

from evaldsl.api.downloads import REPORT_FORMATS, pack_report
from evaldsl.api.failures import failures_explained
from evaldsl.api.results import Results
from evaldsl.diagnostics import EvaldslError, Message, user_error
from evaldsl.runtime.jit import COMPILING
from evaldsl.ui.frame import Frame
from evaldsl.ui.write.error_dialog import error_dialog
from evaldsl.ui.write.live_script import State

_Action: TypeAlias = Callable[[], None]


class _ReportFrame(ui.element, component="../static/report_frame.js"):
    pass


class ReportPane(ui.element):
    """Its attribute `data-state` tells the style sheet what to show.

    `update` brings the report up to date, as `run` does, but writes none of the script's files.
    """

    def __init__(self, frame: Frame, name: str, run: _Action, stop: _Action, update: _Action) -> None:
        super().__init__("section")
        self._frame, self._stem = frame, PurePath(name).stem
        self._results: Results | None = None
        self._state: State = "running"
        self._update = update
        self._settled = asyncio.Event()
        """It is set while no check or run of the latest text is under way."""
        with self.classes("report empty"):
            with ui.element().classes("tools"):
                self._status = ui.label().classes("status").props("role=status")
                self._button(Message("ui_write.stop"), "stop").classes("stop").on_click(stop)
                self._button(Message("ui_write.run"), "play_arrow").classes("run").on_click(run)
                self._download = self._button(Message("ui_write.download"), "download")
                with self._download.classes("download"), ui.menu().classes("formats"):
                    for suffix in REPORT_FORMATS:
                        label = frame.text(Message(f"ui_write.format{suffix}"))
                        ui.menu_item(label, partial(self._send, suffix))
            self._progress = ui.linear_progress(show_value=False, size="3px").props("instant-feedback")
            self._progress.props["aria-label"] = frame.text(Message("ui_write.state.running"))
            ui.label(frame.text(Message("ui_write.no_report"))).classes("no-report")
            self._page = _ReportFrame()
            self._page.props["title"] = frame.text(Message("ui_write.report"))
        self.show_state("running")

    def show_state(self, state: State) -> None:
        self._state = state
        self.props["data-state"] = state
        self._status.text = self._frame.text(Message(f"ui_write.state.{state}"))
        self.show_progress(0, 0)
        if state == "running":
            self._settled.clear()
        else:
            self._settled.set()

    def mark_outdated(self) -> None:
        self._settled.clear()

    def show_progress(self, done: int, total: int) -> None:
        if self._state == "running":
            self._progress.props["indeterminate"] = not 0 < done < total
            self._progress.value = done / (total or 1)
            label = "call.compiling" if COMPILING.is_set() else "ui_write.state.running"
            self._status.text = self._frame.text(Message(label))

    def show(self, results: Results, page: str) -> None:
        self._results = results
        self._page.run_method("show", page)
        self.classes(remove="empty")

    def _button(self, label: Message, icon: str) -> ui.button:
        return ui.button(self._frame.text(label), icon=icon, color=None).props("flat no-caps no-wrap")

    async def _current_results(self) -> Results:
        """Return the results of the text in the editor, so that nobody hands in an older report."""
        while not (self._results is not None and self._state == "current" and self._settled.is_set()):
            self._settled.clear()
            self._update()
            await self._settled.wait()
            if self._state in ("errors", "stopped", "blank"):
                raise user_error(Message(f"ui_write.outdated.{self._state}"))
        return self._results

    async def _send(self, suffix: str) -> None:
        self._download.props("loading")
        try:
            results = await self._current_results()
            # It reads no file of the user's, and writes only in a temporary folder.
            with failures_explained():
                name, content = await asyncio.to_thread(pack_report, results, self._stem, suffix)
        except EvaldslError as error:
            error_dialog(self._frame, Message("ui_write.not_downloaded"), error)
        else:
            ui.download.content(content, name)
        finally:
            self._download.props(remove="loading")
