"""Keeps reading and writing inside one folder, as the web interface requires."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from evaldsl.diagnostics import Message, user_error

_FOLDER: ContextVar[Path | None] = ContextVar("confining_folder", default=None)


@contextmanager
def confined_to(folder: Path) -> Iterator[None]:
    """Refuse every path outside the folder that this thread reads or writes in the block."""
    token = _FOLDER.set(folder.resolve())
    try:
        yield
    finally:
        _FOLDER.reset(token)


def require_inside(path: Path, shown: str | None = None) -> None:
    """Raise an error if this thread is confined to a folder and the path, or a link in it, leads outside."""
    folder = _FOLDER.get()
    if folder is not None and not is_inside(path, folder):
        raise user_error(Message("data.file.outside", file=shown or str(path)), Message("data.file.copy_it"))


def is_inside(path: Path, folder: Path) -> bool:
    # The text is checked first, since Windows would connect to a server to resolve `\\server\share`.
    with suppress(OSError, ValueError):
        return all(Path(form(path)).is_relative_to(folder) for form in (os.path.abspath, os.path.realpath))
    return False
