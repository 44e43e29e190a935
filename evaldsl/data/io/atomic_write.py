"""Writes files atomically, through temporary files beside them."""

import errno
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from evaldsl.data.io.confinement import require_inside
from evaldsl.diagnostics import Message, user_error


def save(path: Path, content: bytes) -> None:
    save_all({path: content})


def save_all(files: Mapping[Path, bytes]) -> None:
    """Move the files into place, in order, only when all of them have been written."""
    with ExitStack() as cleanup:
        written = {}
        for path, content in files.items():
            with _as_user_error(str(path)):
                written[path] = _write_temporary(_destination(path), content, cleanup)
        for path, temporary in written.items():
            with _as_user_error(str(path)):
                temporary.replace(os.path.realpath(path))


def _destination(path: Path) -> Path:
    require_inside(path)
    if path.is_dir():
        raise user_error(Message("data.file.folder", file=str(path)), Message("data.file.name_a_file"))
    if path.exists() and not path.is_file():
        raise user_error(Message("data.file.not_regular", file=str(path)))
    return Path(os.path.realpath(path))


@contextmanager
def _as_user_error(file: str) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise user_error(Message("data.save.forbidden", file=file), Message("data.file.close_it")) from None
    except (FileExistsError, NotADirectoryError):
        raise user_error(Message("data.save.file_in_the_way", file=file)) from None
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise user_error(Message("data.save.disk_full", file=file)) from None
        reason = getattr(error, "strerror", error)
        raise user_error(Message("data.save.failed", file=file, reason=reason)) from None


def _write_temporary(path: Path, content: bytes, cleanup: ExitStack) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError
    temporary = path.with_name(f".evaldsl-{os.urandom(6).hex()}.tmp")
    cleanup.callback(temporary.unlink, missing_ok=True)
    with temporary.open("xb") as stream:
        stream.write(content)
    with suppress(OSError):
        temporary.chmod(stat.S_IMODE(path.stat().st_mode))
    return temporary
