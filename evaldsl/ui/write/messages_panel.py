"""The list under the editor: the script's errors or, if it has none, the warnings and advice of its run."""

from collections.abc import Callable, Sequence
from functools import partial

from nicegui import ui

from evaldsl.api.preview import Remark
from evaldsl.diagnostics import Diagnostic, Message
from evaldsl.report.text_formatting import sentence_spans
from evaldsl.ui import widgets
from evaldsl.ui.frame import Frame

PlacedError = tuple[Diagnostic, tuple[int, int] | None]
"""An error, with its range if it is in the script."""


class MessagesPanel(ui.element):
    def __init__(self, frame: Frame, go_to: Callable[[int], None]) -> None:
        super().__init__("section")
        self._frame, self._go_to = frame, go_to
        self._errors: Sequence[PlacedError] = []
        self._remarks: Sequence[Remark] = []
        self.classes("messages").props("aria-live=polite tabindex=0")
        self.props["aria-label"] = frame.text(Message("ui_write.messages"))
        self._draw()

    def show_errors(self, errors: Sequence[PlacedError]) -> None:
        if errors != self._errors:
            self._errors = errors
            self._draw()

    def show_remarks(self, remarks: Sequence[Remark]) -> None:
        if remarks != self._remarks:
            self._remarks = remarks
            self._draw()

    def _draw(self) -> None:
        with self.clear():
            for error, place in self._errors:
                self._error(error, place)
            for remark in () if self._errors else self._remarks:
                with ui.element().classes("message warning" if remark.is_warning else "message advice"):
                    ui.icon("warning" if remark.is_warning else "lightbulb")
                    spans = sentence_spans(remark.sentences, self._frame.language, with_advice=True)
                    widgets.sentence(self._frame, spans)
            if not (self._errors or self._remarks):
                with ui.element().classes("message advice"):
                    ui.icon("keyboard")
                    widgets.sentence(self._frame, Message("ui_write.keys"))

    def _error(self, error: Diagnostic, place: tuple[int, int] | None) -> None:
        with ui.element("button" if place else "div").classes("message error") as row:
            ui.icon("error")
            with ui.element():
                if not place and error.location and error.location.line:  # It is in a data file.
                    widgets.sentence(self._frame, str(error.location), "muted")
                widgets.sentence(self._frame, Message("ui.fault", cause=error.message))
                if error.hint:
                    widgets.sentence(self._frame, Message("ui.fault", cause=error.hint), "muted")
            if place and error.location:
                ui.label(self._frame.text(Message("ui_write.line", line=error.location.line))).classes("line")
                row.on("click", partial(self._go_to, place[0]))
