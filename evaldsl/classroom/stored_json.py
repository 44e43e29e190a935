"""Reads the JSON files that `assign` and `grade` keep, each of which states its format."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evaldsl.data.io.files import read_bytes
from evaldsl.diagnostics import Location, Message, user_error
from evaldsl.runtime import limits

MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
"""What the code that takes a file apart raises if the file is not JSON, or has another structure."""


@contextmanager
def stored_json(
    path: Path, latest_format: int, newer: str, damaged: str, hint: str
) -> Iterator[dict[str, Any]]:
    """Yield the file's contents, and raise an error if it is too new or the block finds it malformed.

    The last three arguments are the catalogue keys of the two errors, and of the hint on a damaged file.
    """
    location = Location(str(path))
    try:
        stored = json.loads(read_bytes(path, str(path), limits.DATA_BYTES))
        if stored["format"] > latest_format:
            raise user_error(Message(newer), Message("assign.variants.upgrade"), location)
        yield stored
    except MALFORMED:
        raise user_error(Message(damaged), Message(hint), location) from None
