"""The Python side of `static/editor.js`, which is built on the CodeMirror that NiceGUI ships."""

from collections.abc import Iterable

from nicegui import ui
from nicegui.elements import codemirror  # noqa: F401  Importing it makes its JavaScript module available.

from evaldsl.api.completion import Completions
from evaldsl.diagnostics import Diagnostic, Message, translate_spans
from evaldsl.diagnostics.catalogue import Span
from evaldsl.ui.frame import Frame
from evaldsl.ui.write.script_file import is_blank

# These are CodeMirror's own English texts, which serve as its keys.
PHRASES = {
    "Find": "find", "Replace": "replacement", "next": "next", "previous": "previous", "all": "all",
    "match case": "match_case", "regexp": "regexp", "by word": "by_word", "replace": "replace",
    "replace all": "replace_all", "close": "close", "Completions": "completions",
}  # fmt: skip


class Editor(ui.element, component="../static/editor.js"):
    """It emits `edit`, `complete` and `run`. A `version` is that of the edit that is being answered."""

    def __init__(self, frame: Frame, text: str, file_name: str) -> None:
        super().__init__()
        self._frame = frame
        self.props.update(
            text=text,
            isBlank=is_blank(text),
            file=file_name,
            unsaved=frame.text(Message("ui_write.unsaved")),
            rescue=frame.text(Message("ui_write.download_script")),
            label=frame.text(Message("ui_write.script")),
            placeholder=frame.text(Message("ui_write.placeholder")),
            phrases={own: frame.text(Message(f"ui_write.phrase.{key}")) for own, key in PHRASES.items()},
        )

    def confirm_saved(self, version: int) -> None:
        self.run_method("confirmSaved", version)

    def load(self, version: int, text: str) -> None:
        """Replace the text, unless the user has typed since that version."""
        self.run_method("load", version, text)

    def set_colours(self, version: int, ranges: Iterable[tuple[int, int, str]]) -> None:
        self.run_method("setColours", version, list(ranges))

    def set_errors(self, version: int, errors: Iterable[tuple[int, int, Diagnostic]]) -> None:
        marks = [(start, end, self._explanation(error)) for start, end, error in errors]
        self.run_method("setErrors", version, marks)

    def set_offers(self, request: int, found: Completions) -> None:
        options = [
            {
                "label": offer.label,
                "apply": offer.text,
                "detail": self._frame.text(offer.detail or Message(f"ui_write.kind.{offer.kind}")),
            }
            for offer in found.offers
        ]
        self.run_method("setOffers", request, found.start, found.end, options)

    def download(self) -> None:
        self.run_method("download")

    def go_to(self, position: int) -> None:
        self.run_method("goTo", position)

    def _explanation(self, error: Diagnostic) -> list[list[Span]]:
        parts = (Message("ui.fault", cause=each) for each in (error.message, error.hint) if each)
        return [translate_spans(part, self._frame.language) for part in parts]
