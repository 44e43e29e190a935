"""The files that the instructor has chosen for an assignment, and the commands that run on them."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from evaldsl.api.assignments import QUIZ_FILE, AssignmentSession
from evaldsl.api.downloads import read_output
from evaldsl.api.recorded_runs import Command, LastRun, finished_at, read_runs, session_like
from evaldsl.api.reviews import GradedFolder
from evaldsl.data.io.atomic_write import save
from evaldsl.diagnostics import EvaldslError, Message, user_error
from evaldsl.evaluation.thread_executor import ProgressCallback
from evaldsl.ui.workspace import Workspace

CHOICES_FILE = ".evaldsl-ui-grade.json"
CHOICES = ("script", "roster", "submissions", "column")
_OUTPUT_FOLDERS = ("students", "keys", "feedback")
_OUTPUT_FILES = ("review.csv", "keys.csv", "roster-filled.csv", "roster-upload.csv", "moodle-handouts.zip")


class Course:
    """An output folder, which is "" until a script is chosen, and the inputs that go with it.

    A choice is the latest one made, whether on the page or by running a command in the terminal.
    """

    def __init__(self, workspace: Workspace, folder: str | None) -> None:
        self.workspace = workspace
        self.folder = self._latest_folder() if folder is None else folder
        self.path = workspace.path(self.folder)
        try:
            if self.path.is_file():
                raise user_error(Message("data.save.file_in_the_way", file=self.folder))
        except OSError as error:
            raise user_error(Message("data.save.failed", file=self.folder, reason=error.strerror)) from None
        self.reload()

    def reload(self) -> None:
        self.runs = self.workspace.call(read_runs, self.path) if self.folder else {}
        made = list(self._stored()["choices"].get(self.folder, {}).items())
        for command, run in self.runs.items():
            when = finished_at(self.path, command)
            made += [(name, (value, when)) for name, value in self._choices_of(run, command).items()]
        latest = {name: value for name, (value, _) in sorted(made, key=lambda each: each[1][1])}
        self.choices: dict[str, str] = dict.fromkeys(CHOICES, "") | latest

    @property
    def versions(self) -> int | None:
        """Return the number of versions, if a paper exam was dealt."""
        return self.runs["assign"].options.get("versions") if "assign" in self.runs else None

    def choose(self, **choices: str) -> None:
        stored = self._stored()
        own = stored["choices"].setdefault(self.folder, {})
        own |= {name: (value, time.time()) for name, value in choices.items()}
        content = json.dumps(stored | {"folder": self.folder}).encode()
        self.workspace.call(save, self.workspace.path(CHOICES_FILE), content)
        self.reload()

    def moved_to(self, folder: str, script: str) -> "Course":
        """Return the course of another output folder, which takes this one's roster if it has none."""
        other = Course(self.workspace, folder)
        other.choose(script=script, roster=other.choices["roster"] or self.choices["roster"])
        return other

    def folder_for(self, script: str) -> str:
        """Return the output folder last used with a script, or else a new one named after it."""
        folders, path = self.output_folders(), PurePosixPath(script)
        used = {folder: Course(self.workspace, folder).choices["script"] for folder in folders}
        beside = [each for each in self.workspace.files(".eval") if PurePosixPath(each).parent == path.parent]
        # Earlier versions did not record their runs, so such a folder goes with the only script beside it.
        unclaimed = [each for each in folders if not used[each] and PurePosixPath(each).parent == path.parent]
        own = [each for each in folders if used[each] == script] or (unclaimed if len(beside) == 1 else [])
        name = str(path.with_suffix(""))
        free = (name if number == 1 else f"{name}-{number}" for number in range(1, len(folders) + 2))
        return next(iter(own), None) or next(each for each in free if not used.get(each))

    def output_folders(self) -> list[str]:
        """Return the folders that `assign` or `grade` has written, the most recent first."""
        files = [PurePosixPath(each) for each in self.workspace.files("variants.json", "grades.json")]
        files.sort(key=lambda each: -self.workspace.path(str(each)).stat().st_mtime)
        return list(dict.fromkeys(str(each.parent) for each in files))

    def inputs(self, *suffixes: str) -> list[str]:
        """Return the workspace's files with these endings, apart from those that the commands wrote."""
        folders = [PurePosixPath(each) for each in self.output_folders()]
        written = {folder / name for folder in folders for name in (*_OUTPUT_FOLDERS, *_OUTPUT_FILES)}
        paths = map(PurePosixPath, self.workspace.files(*suffixes))
        return [str(path) for path in paths if written.isdisjoint([path, *path.parents])]

    def graded(self) -> GradedFolder:
        return self.workspace.call(GradedFolder, self.path)

    def is_current(self, command: Command, apart_from: str = "") -> bool:
        """Return whether the command's files follow the chosen inputs, and review.csv, as they are now."""
        self.reload()
        run = self.runs.get(command)
        if run is None or not self._choices_of(run, command).items() <= self.choices.items():
            return False
        return set(self.workspace.call(lambda: run.changed)) <= {self.path / apart_from}

    def run(self, command: Command, progress: ProgressCallback) -> None:
        """Grade, or deal in the same way as last time."""
        if command == "assign":
            self.deal(self.versions, progress)
            return
        variants = self.runs["grade"].files.get("variants") if "grade" in self.runs else None
        roster, column = self._chosen_path("roster"), self.choices["column"] or None
        self._session().grade(self._required("submissions"), self.path, roster, variants, column, progress)

    def deal(self, versions: int | None, progress: ProgressCallback) -> None:
        """Write the versions of a paper exam or, with None, the handouts of the roster."""
        self._session().assign(
            self._required("roster") if versions is None else versions, self.path, progress
        )

    def write_quiz(self, variants: int) -> list[Message]:
        return self._session().write_quiz(self.path / QUIZ_FILE, variants)

    def _session(self) -> AssignmentSession:
        return session_like(self.runs, self._required("script"))

    def _chosen_path(self, name: str) -> Path | None:
        return self.workspace.path(self.choices[name]) if self.choices[name] else None

    def _required(self, name: Literal["script", "roster", "submissions"]) -> Path:
        if path := self._chosen_path(name):
            return path
        raise user_error(Message(f"ui_grade.missing.{name}"))

    def _choices_of(self, run: LastRun, command: Command) -> dict[str, str]:
        names = {name: self._name(path) for name, path in run.files.items()}
        given = names | {name: str(value or "") for name, value in run.options.items()}
        own = CHOICES if command == "grade" else names.keys() & {"script", "roster"}
        return {name: given.get(name, "") for name in own}

    def _name(self, path: Path) -> str:
        inside = path.is_relative_to(self.workspace.folder)
        return self.workspace.name(path) if inside else os.fspath(path)

    def _latest_folder(self) -> str:
        return str(self._stored().get("folder") or next(iter(self.output_folders()), ""))

    def _stored(self) -> dict[str, Any]:
        with suppress(EvaldslError, ValueError, KeyError, TypeError, RecursionError):
            stored = json.loads(self.workspace.call(read_output, self.workspace.path(CHOICES_FILE)))
            return {"folder": stored["folder"], "choices": dict(stored["choices"])}
        return {"choices": {}}
