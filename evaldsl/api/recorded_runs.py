"""The last runs of `assign` and `grade` in an output folder, from which they can be repeated."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, TypeAlias

from evaldsl.api.assignments import AssignmentSession
from evaldsl.classroom.last_run import LastRun, path_of, read_last_run

__all__ = ["Command", "LastRun", "finished_at", "read_runs", "session_like"]

Command: TypeAlias = Literal["assign", "grade"]
_COMMANDS: tuple[Command, ...] = ("assign", "grade")


def read_runs(folder: Path) -> dict[Command, LastRun]:
    return {command: run for command in _COMMANDS if (run := read_last_run(folder, command))}


def finished_at(folder: Path, command: Command) -> float:
    return path_of(folder, command).stat().st_mtime


def session_like(runs: Mapping[Command, LastRun], script: Path) -> AssignmentSession:
    """Open the script with the options of the last run, which may have been given in the terminal."""
    run = runs.get("grade") or runs.get("assign") or LastRun({}, {}, {}, {})
    language, engine = run.options.get("language"), run.options.get("pdf_engine")
    return AssignmentSession(script, language, None, run.files.get("templates"), engine)
