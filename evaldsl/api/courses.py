"""Describes the inputs of an assignment before it is dealt or graded, and packs its outputs."""

import io
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.documents.questions import title_of
from evaldsl.classroom.lms.rosters import assignment_columns, read_roster
from evaldsl.classroom.lms.students import System
from evaldsl.data.io.files import read_bytes
from evaldsl.diagnostics import Text
from evaldsl.runtime import limits


class ScriptOutline(NamedTuple):
    title: Text
    maxima: dict[str, float]
    varies: bool


class RosterOutline(NamedTuple):
    system: System
    students: int
    columns: list[str]
    """The assignments of a Canvas gradebook."""


def outline_script(path: Path) -> ScriptOutline:
    """Check an assignment's script and its data, and describe it."""
    assignment = Assignment.read(path)
    return ScriptOutline(title_of(assignment.sample), assignment.maxima, assignment.varies)


def outline_roster(path: Path) -> RosterOutline:
    roster = read_roster(path)
    columns = assignment_columns(roster.spreadsheet).values() if roster.system == "canvas" else ()
    return RosterOutline(roster.system, len(roster.students), list(columns))


def read_output(path: Path) -> bytes:
    return read_bytes(path, str(path), limits.DATA_BYTES)


def pack_outputs(folder: Path, patterns: Iterable[str]) -> bytes:
    """Return a zip of the files of an output folder that match the patterns."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(path for pattern in patterns for path in folder.glob(pattern)):
            if path.is_file() and not path.name.startswith("."):
                archive.writestr(path.relative_to(folder).as_posix(), read_output(path))
    return content.getvalue()
