"""Describes the inputs of an assignment before it is dealt or graded."""

from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.documents.questions import title_of
from evaldsl.classroom.lms.rosters import assignment_columns, read_roster
from evaldsl.classroom.lms.students import System
from evaldsl.diagnostics import Text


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
