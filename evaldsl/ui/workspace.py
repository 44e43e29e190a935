"""The folder that the web interface works in, and may not leave."""

import asyncio
import os
from collections.abc import Callable
from itertools import count, islice
from pathlib import Path, PureWindowsPath
from typing import ParamSpec, TypeVar

from evaldsl.api.failures import failures_explained
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.confinement import confined_to, is_inside, require_inside
from evaldsl.data.io.filenames import safe_name

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
NAME_SIGNS = " .@-+,&()'"
LISTED_FOLDERS = 500
"""Someone may start the interface in their home folder, which would take too long to search."""


class Workspace:
    """Names that come from a page are relative to `folder`, with forward slashes."""

    def __init__(self, folder: Path, language: str | None = None) -> None:
        self.folder = folder.resolve()
        self.language = language

    def path(self, name: str) -> Path:
        """Return the path of a name, or raise an `EvaldslError` if it is outside the folder."""
        self.call(require_inside, self.folder / name, name)
        return self.folder / name

    def name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def call(
        self, function: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        """Call a function of the API, which can then read and write only inside the folder."""
        with confined_to(self.folder):
            return function(*args, **kwargs)

    async def run(
        self, function: Callable[_Arguments, _Result], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        """Do as `call` does in another thread, so that the pages still respond.

        Whatever goes wrong raises an `EvaldslError`, which a page can show.
        """
        with failures_explained():
            return await asyncio.to_thread(lambda: self.call(function, *args, **kwargs))

    def files(self, *suffixes: str) -> list[str]:
        """Return the names of the files with these endings, those nearest the top first."""
        found, folders = [], [self.folder]
        for parent in islice(folders, LISTED_FOLDERS):
            _, children, names = next(os.walk(parent), (None, [], []))
            visible = (parent / name for name in sorted(children) if not name.startswith("."))
            folders += [folder for folder in visible if not folder.is_symlink()]
            found += [
                self.name(parent / name)
                for name in sorted(names)
                if name.lower().endswith(suffixes)
                and not name.startswith((".", "~$"))
                and is_inside(parent / name, self.folder)
            ]
        return found

    def add(self, name: str, content: bytes, subfolder: str = "") -> str:
        """Save an uploaded file and return its name, which is numbered if a different file already has it."""
        wanted = PureWindowsPath(name)
        stem, dot, suffix = wanted.name.rpartition(".") if wanted.suffix else (wanted.name, "", "")
        for number in count(1):
            ending = ("" if number == 1 else f"-{number}") + (dot and dot + safe_name(suffix))
            path = self.path(subfolder) / (safe_name(stem, NAME_SIGNS) + ending)
            if not os.path.lexists(path):
                self.call(save, path, content)
                break
            if path.is_file() and is_inside(path, self.folder) and path.read_bytes() == content:
                break
        return self.name(path)
