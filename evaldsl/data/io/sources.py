"""The kinds of source that a table can come from, and the options for reading them."""

import glob
import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from evaldsl.data.io.confinement import require_inside
from evaldsl.diagnostics import Location, Message, user_error

BUILT_IN = ("weather.nominal", "weather.numeric")
PASTED = "table"
"""The name of a pasted table."""


DecimalMark: TypeAlias = Literal[",", "."]


class File(NamedTuple):
    path: Path
    shown: str
    """The path as messages and reports show it."""


class BuiltIn(NamedTuple):
    name: str


class Pasted(NamedTuple):
    """A table written in a script. `text` is between the triple quotes, and `location` is where they open."""

    text: str
    location: Location


@dataclass(frozen=True, eq=False)
class Frame:
    """A pandas or polars frame. Frames are not hashable, so this is equal only to itself."""

    frame: Any
    name: str


Source: TypeAlias = File | BuiltIn | Pasted | Frame


class ReadOptions(NamedTuple):
    """The clauses of a statement that affect how its table is read."""

    nominal: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    sheet: str | None = None
    decimal: DecimalMark | None = None
    separator: str | None = None
    header: int | None = None
    """The line or sheet row of the header, or 0 if there is none."""
    codes: tuple[str, ...] = ()
    """The columns that are named as the class or the group, in which `01` and `1` differ."""
    every_row: bool = False
    """Whether empty rows and totals are kept, so that `predict`'s output lines up with its input."""
    given_form: Literal["confusion", "scores"] | None = None
    """The kind of published results that the table holds, if any."""


def find_files(pattern: str, folder: Path) -> list[File]:
    """Return the files that a path or glob names. A missing plain path is reported when it is read."""
    portable = pattern.replace("\\", "/")
    require_inside(folder / _expand_home(portable), pattern)
    for shown in (pattern, portable, *(unicodedata.normalize(form, portable) for form in ("NFC", "NFD"))):
        if os.path.lexists(path := folder / _expand_home(shown)):
            return [File(path, shown)]
    if not any(sign in portable for sign in "*?[") or "\0" in portable:
        return [File(folder / _expand_home(portable), pattern)]
    found = glob.glob(_expand_home(portable), root_dir=folder, recursive=True)  # noqa: PTH207
    files = [File(folder / name, Path(name).as_posix()) for name in sorted(found)]
    # Excel leaves `~$name.xlsx` beside a workbook that is open.
    files = [file for file in files if not file.path.is_dir() and not file.path.name.startswith("~$")]
    for file in files:
        require_inside(file.path, pattern)
    if not files:
        raise user_error(Message("data.file.no_match", pattern=pattern))
    return files


def _expand_home(name: str) -> str:
    return Path.home().as_posix() + name[1:] if name.startswith("~/") else name
