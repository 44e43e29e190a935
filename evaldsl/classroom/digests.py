"""Digests of files and folders, by which a later run tells whether they have changed."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from evaldsl.data.io.confinement import require_inside
from evaldsl.diagnostics import EvaldslError
from evaldsl.runtime import limits


def digest_of(path: Path) -> str:
    """Return a digest of a file, or of a folder's names and files. It is empty if neither can be read."""
    try:
        require_inside(path)
        if not path.is_dir():
            return _file_digest(path)
    except (EvaldslError, OSError):
        return ""
    files = islice(_files_in(path), limits.SUBMISSION_FILES)  # `grade` refuses a folder with more.
    listed = sorted((each.relative_to(path).as_posix(), _file_digest(each)) for each in files)
    return content_digest(json.dumps(listed).encode())


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _files_in(top: Path) -> Iterator[Path]:
    for folder, _, names in os.walk(top):
        yield from (Path(folder, name) for name in names if not name.startswith("."))


def _file_digest(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file() and not path.is_symlink():
            status = path.stat()
            return _cached_digest(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return ""


@lru_cache(maxsize=10_000)
def _cached_digest(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
