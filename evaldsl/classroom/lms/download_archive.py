"""Lists and reads the files of a download, which is a zip or a folder. Nothing is extracted to disk."""

import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evaldsl.data.io.confinement import require_inside
from evaldsl.diagnostics import Location, Message, user_error
from evaldsl.runtime import limits

_JUNK = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".ipynb_checkpoints", ".git", ".directory"}
_JUNK_PREFIXES = ("._", "~$", ".~lock.")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ValueError)


class DownloadedFile(NamedTuple):
    """One file of a download, with its path split into `parts`."""

    parts: tuple[str, ...]
    size: int
    read: Callable[[int], bytes | Message]
    """Returns at most one byte more than the given limit, or why the file cannot be read."""

    @property
    def name(self) -> str:
        return "/".join(self.parts)


@contextmanager
def open_download(path: Path) -> Iterator[list[DownloadedFile]]:
    """Yield the files sorted by path, without those that operating systems and editors leave behind."""
    require_inside(path)
    if path.is_dir():
        yield _without_junk(_list_folder(path), path)
        return
    hint, location = Message("lms.zip_or_folder"), Location(str(path))
    if not path.is_file():
        raise user_error(Message("lms.no_submissions_path"), hint, location)
    try:
        archive = zipfile.ZipFile(path)
    except _ZIP_ERRORS as error:
        raise user_error(Message("lms.not_a_zip"), hint, location) from error
    with archive:
        yield _without_junk(_list_zip(archive), path)


def _without_junk(files: Iterator[DownloadedFile], path: Path) -> list[DownloadedFile]:
    found = list(islice(files, limits.SUBMISSION_FILES + 1))
    if len(found) > limits.SUBMISSION_FILES:
        cause = Message("lms.too_many_files", limit=limits.SUBMISSION_FILES)
        raise user_error(cause, location=Location(str(path)))
    return sorted((file for file in found if not any(map(_is_junk, file.parts))), key=lambda file: file.parts)


def _is_junk(part: str) -> bool:
    return part.lower() in _JUNK or part.startswith(_JUNK_PREFIXES)


def _path_parts(name: str) -> tuple[str, ...]:
    name = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", ".")) or ("_",)


def _list_folder(top: Path) -> Iterator[DownloadedFile]:
    walk_errors: list[OSError] = []
    for folder, folders, files in os.walk(top, onerror=walk_errors.append):
        links = [name for name in folders if Path(folder, name).is_symlink()]
        yield from (_folder_file(Path(folder, name), top) for name in [*files, *links])
    yield from (_folder_file(Path(error.filename), top) for error in walk_errors)


def _folder_file(path: Path, top: Path) -> DownloadedFile:
    size = 0
    with suppress(OSError):
        size = path.lstat().st_size
    return DownloadedFile(_path_parts(path.relative_to(top).as_posix()), size, partial(_read_file, path))


def _read_file(path: Path, limit: int) -> bytes | Message:
    # A symbolic link could expose one of the instructor's files to a student.
    if path.is_symlink() or not path.is_file():
        return Message("lms.problem.not_a_file")
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError:
        return Message("lms.problem.damaged")


def _list_zip(archive: zipfile.ZipFile) -> Iterator[DownloadedFile]:
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & _UTF8_NAME:
            with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so.
                name = name.encode("cp437").decode()
        if not name.endswith(("/", "\\")):
            yield DownloadedFile(_path_parts(name), info.file_size, partial(_read_member, archive, info))


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, limit: int) -> bytes | Message:
    if info.flag_bits & _ENCRYPTED:
        return Message("lms.problem.encrypted")
    # zipfile bounds what it inflates only for these two methods.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return Message("lms.problem.compression")
    try:
        with archive.open(info) as file:
            return file.read(limit + 1)
    except _ZIP_ERRORS:
        return Message("lms.problem.damaged")
