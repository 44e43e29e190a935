"""Reads files with clear errors, and decodes their text."""

import io
import os
import stat
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evaldsl.data.io.confinement import require_inside
from evaldsl.diagnostics import Message, closest_match, user_error
from evaldsl.runtime.process_state import muted_logger

MEGABYTE = 1_000_000


def decode(raw: bytes) -> tuple[str, str]:
    """Return the text and the name of its detected encoding."""
    with suppress(UnicodeDecodeError):
        return raw.decode("utf-8-sig"), "utf-8"
    from bs4 import UnicodeDammit

    with muted_logger("bs4.dammit"):
        guess = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"])
    return guess.unicode_markup or "", guess.original_encoding or "utf-8"


def read_bytes(path: Path, shown: str, limit: int, suffixes: tuple[str, ...] = ("",)) -> bytes:
    """Read a regular file of at most `limit` bytes.

    Errors call it `shown`. If it is absent, the hint names a similar file with one of the `suffixes`.
    """
    require_inside(path, shown)
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise user_error(Message("data.file.folder", file=shown), Message("data.file.name_a_file"))
        if not stat.S_ISREG(status.st_mode):
            raise user_error(Message("data.file.not_regular", file=shown))
        if status.st_size > limit:
            raise user_error(Message("data.file.too_large", file=shown, limit=limit / MEGABYTE))
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise user_error(
            Message("data.file.absent", file=shown), _similar_file_hint(path, suffixes)
        ) from None
    except PermissionError:
        raise user_error(Message("data.file.forbidden", file=shown), Message("data.file.close_it")) from None
    except OSError as error:
        raise user_error(Message("data.file.unreadable", file=shown, reason=error.strerror)) from None


def _similar_file_hint(path: Path, suffixes: tuple[str, ...]) -> Message | None:
    try:
        names = sorted(entry.name for entry in path.parent.iterdir() if entry.name.lower().endswith(suffixes))
    except (OSError, ValueError):
        return None
    same_stem = [name for name in names if Path(name).stem == path.stem]
    nearest = same_stem[0] if same_stem else closest_match(path.name, names)
    return Message("common.did_you_mean", name=nearest) if nearest else None


def as_utf8(raw: bytes) -> tuple[bytes, str]:
    """Return the content as UTF-8 without a byte order mark, and the name of its original encoding."""
    if raw.isascii():
        return raw, "utf-8"
    text, encoding = decode(raw)
    is_same = encoding == "utf-8" and not raw.startswith(BOM_UTF8) and "\ufffd" not in text
    return raw if is_same else text.encode(errors="replace"), encoding


def lines_of(content: bytes) -> Iterator[str]:
    """Iterate over the lines of UTF-8 text, with any kind of line ending."""
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8")


def is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):  # One does not exist yet.
        return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))
