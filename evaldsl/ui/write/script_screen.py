"""The screen of one script, which connects the editor, its file, the runs and the report."""

import asyncio
import posixpath
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from nicegui import ui
from nicegui.events import GenericEventArguments

from evaldsl.api.completion import Completions, complete
from evaldsl.api.editor_ranges import coloured_ranges, error_range
from evaldsl.api.preview import Preview, Remark
from evaldsl.api.session import Session
from evaldsl.diagnostics import Diagnostic, EvaldslError, Message
from evaldsl.ui import widgets
from evaldsl.ui.frame import PAGES, Frame
from evaldsl.ui.write.data_files import DATA_SUFFIXES, file_button, open_first, script_address
from evaldsl.ui.write.editor import Editor
from evaldsl.ui.write.live_script import LiveScript, Request, State
from evaldsl.ui.write.messages_panel import MessagesPanel
from evaldsl.ui.write.report_pane import ReportPane
from evaldsl.ui.write.script_file import ScriptFile, is_blank

POLL_SECONDS = 0.3
KEPT_SESSIONS = 4


@lru_cache(KEPT_SESSIONS)
def _session(path: Path) -> Session:
    """Share a script's results between tabs, and keep them over a reload."""
    return Session(path, path.name)


class ScriptScreen:
    def __init__(self, frame: Frame, file: ScriptFile, runs_at_once: bool) -> None:
        self._frame, self._file = frame, file
        self._text, self._version = file.saved, 0
        self._first_request: Request | None = "run" if runs_at_once else None
        self._live = LiveScript(frame.workspace, _session(frame.workspace.path(file.name)), self)
        with ui.element().classes("workbench"):
            with ui.element("section").classes("script"):
                self._tools()
                self._notice = ui.element().classes("banner hidden").props("role=alert")
                self._editor = Editor(frame, file.saved, posixpath.basename(file.name)).classes("editor")
                self._messages = MessagesPanel(frame, self._editor.go_to)
            self._report = ReportPane(frame, file.name, self._run, lambda: self._live.stop(), self._update)
        self._editor.on("edit", self._edited).on("complete", self._complete).on("run", self._run)
        self._show_name()
        ui.timer(POLL_SECONDS, self._poll)
        ui.context.client.on_delete(lambda: self._live.close())

    def show_errors(self, text: str, errors: tuple[Diagnostic, ...]) -> None:
        if is_blank(text):
            errors = ()
        placed = [(error, error_range(text, self._live.session.name, error.location)) for error in errors]
        self._messages.show_errors(placed)
        self._editor.set_errors(self._version, [(*place, error) for error, place in placed if place])

    def show_state(self, state: State) -> None:
        self._report.show_state("blank" if is_blank(self._text) else state)

    def show_report(self, report: Preview, unwritten: list[str]) -> None:
        self._report.show(report.results, report.page)
        reminders = [Remark((Message("ui_write.unwritten", files=unwritten),), False)] if unwritten else []
        self._messages.show_remarks([*reminders, *report.remarks])

    def _tools(self) -> None:
        with ui.element().classes("tools"):
            with ui.link(target=PAGES["write"]).classes("back") as back:
                ui.icon("arrow_back")
            back.props["aria-label"] = back.props["title"] = self._frame.text(Message("ui_write.back"))
            self._name = ui.label().classes("name")
            self._saving = ui.label(self._frame.text(Message("ui_write.saved"))).classes("saving")
            file_button(self._frame, Message("ui_write.add_file"), self._file.folder, self._files_added)

    def _show_name(self) -> None:
        self._name.text = self._file.name
        ui.page_title(f"{self._file.name} · evaldsl")
        ui.navigate.history.replace(self._frame.url(script_address(self._file.name)))

    def _announce(self, message: Message) -> ui.element:
        """Show a notice above the editor until it is closed, and return the place for its buttons."""
        with self._notice.clear().classes(remove="hidden"):
            widgets.sentence(self._frame, message)
            actions = ui.element().classes("actions")
            widgets.icon_button(
                self._frame, Message("ui_write.close"), lambda: self._notice.classes("hidden"), "close"
            )
        return actions

    async def _edited(self, event: GenericEventArguments) -> None:
        text, version = self._text, self._version = event.args["text"], event.args["version"]
        if event.args["isLoaded"]:
            self._file.saved = text
            self._announce(Message("ui_write.reloaded"))
        self._save()
        self._report.mark_outdated()
        self._live.edit(text, self._first_request)
        self._first_request = None
        self._editor.set_colours(version, await asyncio.to_thread(list, coloured_ranges(text)))

    def _save(self) -> None:
        name, had_failed = self._file.name, "failed" in self._saving.classes
        try:
            self._file.save(self._text)
        except EvaldslError as error:
            self._saving.classes("failed").set_text(self._frame.text(Message("ui_write.not_saved")))
            with self._announce(Message("ui_write.save_failed", cause=error.faults[0].message)):
                widgets.button(self._frame, Message("ui_write.download_script"), self._editor.download)
            return
        self._editor.confirm_saved(self._version)
        if had_failed:
            self._saving.classes(remove="failed").set_text(self._frame.text(Message("ui_write.saved")))
            self._notice.classes("hidden")
        if self._file.name != name:
            self._continue_in_copy(name)

    def _continue_in_copy(self, original: str) -> None:
        self._live.close()
        self._live = LiveScript(
            self._frame.workspace, _session(self._frame.workspace.path(self._file.name)), self
        )
        self._show_name()
        with self._announce(Message("ui_write.conflict", file=original, copy=self._file.name)):
            ui.link(self._frame.text(Message("ui_write.open_other")), script_address(original), new_tab=True)

    def _poll(self) -> None:
        self._report.show_progress(*self._live.progress)
        self._live.notice_changed_files()
        with suppress(EvaldslError):  # Another program may hold the file for a moment.
            if self._text == self._file.saved and (changed := self._file.changed_text()) is not None:
                self._editor.load(self._version, changed)

    def _run(self) -> None:
        self._live.edit(self._text, "write")

    def _update(self) -> None:
        self._live.edit(self._text, "run")

    async def _complete(self, event: GenericEventArguments) -> None:
        cursor, asked = event.args["cursor"], event.args["asked"]
        found = Completions(cursor, cursor, [])
        with suppress(EvaldslError):
            found = await self._frame.workspace.run(
                complete, self._live.session, self._text, cursor, self._data_files, asked
            )
        self._editor.set_offers(event.args["request"], found)

    def _data_files(self) -> list[str]:
        names = self._frame.workspace.files(*DATA_SUFFIXES)
        return [posixpath.relpath(name, self._file.folder) for name in names]

    async def _files_added(self, names: list[str]) -> None:
        self._live.notice_changed_files(is_certain=True)
        with self._announce(Message("ui_write.added", files=[posixpath.basename(name) for name in names])):
            widgets.button(
                self._frame, Message("ui_write.open_added"), partial(open_first, self._frame, names)
            )
