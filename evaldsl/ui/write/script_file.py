"""Saves a script at each edit, without overwriting what another tab or editor has saved."""

from pathlib import PurePosixPath

from evaldsl.api.scripts import SCRIPT_SUFFIX
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.files import decode, read_bytes
from evaldsl.diagnostics import LANGUAGES, Message, user_error
from evaldsl.ui.workspace import Workspace

MAX_BYTES = 800_000
"""The page sends the whole script in one message, which may not reach a megabyte."""


def blank_script(language: str) -> str:
    """Return the start of a new script, which makes its report use the language of the page."""
    return "" if language == LANGUAGES[0] else f"language {language}\n"


def is_blank(text: str) -> bool:
    return any(text.split() == blank_script(language).split() for language in LANGUAGES)


class ScriptFile:
    """One tab's view of a script. Its texts have `\\n` between lines, whatever the file has."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        if not name.lower().endswith(SCRIPT_SUFFIX):
            raise user_error(Message("ui_write.not_a_script", file=name))
        self._workspace, self.name = workspace, name
        self._newline = "\n"
        self.saved = self._read()
        """The file's text when this tab last read or wrote it."""

    @property
    def folder(self) -> str:
        return PurePosixPath(self.name).parent.as_posix()

    def changed_text(self) -> str | None:
        """Return the file's text if something else has changed it."""
        text = self._read() if self._workspace.path(self.name).exists() else self.saved
        return None if text == self.saved else text

    def save(self, text: str) -> None:
        """Save the text. If something else has changed the file, go on in a numbered copy of it."""
        if text == self.saved:
            return
        is_conflict = self.changed_text() not in (None, text)
        content = text.replace("\n", self._newline).encode(errors="replace")
        if is_conflict:
            self.name = self._workspace.add(self.name, content, self.folder)
        else:
            self._workspace.call(save, self._workspace.path(self.name), content)
        self.saved = text

    def _read(self) -> str:
        text, _ = decode(
            self._workspace.call(read_bytes, self._workspace.path(self.name), self.name, MAX_BYTES)
        )
        self._newline = "\r\n" if "\r\n" in text else "\n"
        return text.replace("\r\n", "\n").replace("\r", "\n")
