"""Remembers how `assign` or `grade` last ran in a folder, to repeat it and to tell when it is out of date."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from evaldsl.classroom.digests import digest_of
from evaldsl.classroom.grading.grades import StudentGrade
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.stored_json import MALFORMED
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.files import read_bytes
from evaldsl.diagnostics import LANGUAGES, EvaldslError, Message, translate, translate_spans
from evaldsl.diagnostics.catalogue import Span
from evaldsl.report.text_formatting import truncate
from evaldsl.runtime import limits

FORMAT = 1
MAX_ANSWER_LENGTH = 2000


class LastRun(NamedTuple):
    """The contents of `.evaldsl-COMMAND-run.json`, whose paths are relative so that folders can be moved."""

    files: dict[str, Path]
    """The arguments that are paths, by name."""
    options: dict[str, Any]
    """The other arguments."""
    digests: dict[Path, str]
    """The digest of each input as the run read it."""
    warnings: dict[str, list[list[Span]]]
    """The warnings in each language."""
    maxima: dict[str, float] = {}
    students: Sequence[Student] = ()
    handed_in: Mapping[str, Sequence[str]] = {}
    """The names of each student's files within their download."""
    alternatives: Mapping[str, Sequence[str]] = {}
    """For each student with a choice of files, the names from which the one that counts can be chosen."""
    reasons: Mapping[str, Mapping[str, list[Span]]] = {}
    """The translations of each reason in review.csv, without the advice on editing that file."""
    downloads: Sequence[tuple[Path, str]] = ()
    """Each download with its digest, in the order in which they were first graded."""
    marked: Mapping[str, Mapping[str, Sequence[str]]] = {}
    """By student and label, the question, answer and key of each automatic mark, which review.csv lacks."""

    @property
    def changed(self) -> list[Path]:
        """Return the inputs that are no longer as the run read them."""
        return [path for path, digest in self.digests.items() if digest_of(path) != digest]

    def with_class(
        self, grades: Sequence[StudentGrade], maxima: Mapping[str, float], earlier: "LastRun | None"
    ) -> "LastRun":
        """Add what `grade` found. A download that was graded before keeps its place in the order."""
        path = self.files["submissions"]
        downloads = {digest: old for old, digest in (earlier.downloads if earlier else ())}
        downloads[self.digests[path]] = path
        submissions = {each.student.id: each.submission for each in grades if each.submission}
        doubts = dict.fromkeys(answer.mark.doubt for each in grades for answer in each.answers.values())
        return self._replace(
            maxima=dict(maxima),
            students=[each.student for each in grades],
            handed_in={key: each.files for key, each in submissions.items() if not each.row},
            alternatives={
                key: [name for name, _ in each.sheets]
                for key, each in submissions.items()
                if len(each.sheets) > (0 if each.doubt else 1)
            },
            reasons={
                translate(doubt, language): {each: translate_spans(doubt, each, False) for each in LANGUAGES}
                for doubt in filter(None, doubts)
                for language in LANGUAGES
            },
            downloads=[(path, digest) for digest, path in downloads.items()],
            marked={
                each.student.id: {
                    label: (answer.question, truncate(answer.text, MAX_ANSWER_LENGTH), answer.key)
                    for label, answer in each.answers.items()
                    if not answer.mark.doubt
                }
                for each in grades
            },
        )

    def with_warnings(self, warnings: Sequence[Message]) -> "LastRun":
        translated = {each: [translate_spans(warning, each) for warning in warnings] for each in LANGUAGES}
        return self._replace(warnings=translated)

    def save(self, folder: Path, command: str) -> None:
        stored = self._asdict() | {
            "format": FORMAT,
            "files": {name: _relative(path, folder) for name, path in self.files.items()},
            "digests": {_relative(path, folder): digest for path, digest in self.digests.items()},
            "downloads": [(_relative(path, folder), digest) for path, digest in self.downloads],
        }
        save(path_of(folder, command), json.dumps(stored).encode())


def start_run(files: Mapping[str, Path | None], options: Mapping[str, Any], read: Iterable[Path]) -> LastRun:
    """Describe a run that is about to read `files`, and the script's own files in `read`."""
    given = {name: Path(os.path.realpath(path)) for name, path in files.items() if path}
    digests = {path: digest_of(path) for path in [*given.values(), *(each.resolve() for each in read)]}
    return LastRun(given, dict(options), digests, {})


def path_of(folder: Path, command: str) -> Path:
    return folder / f".evaldsl-{command}-run.json"


def read_last_run(folder: Path, command: str) -> LastRun | None:
    """Return the last run of a command, or None if none was recorded or the record is damaged."""
    with suppress(EvaldslError, *MALFORMED):
        stored = json.loads(read_bytes(path_of(folder, command), command, limits.ROSTER_BYTES))
        if stored.pop("format") == FORMAT:
            run, students = LastRun(**stored), (Student(*each) for each in stored["students"])
            return run._replace(
                files={name: _absolute(path, folder) for name, path in run.files.items()},
                digests={_absolute(path, folder): digest for path, digest in run.digests.items()},
                students=[each._replace(aliases=tuple(each.aliases)) for each in students],
                downloads=[(_absolute(path, folder), digest) for path, digest in run.downloads],
            )
    return None


def _absolute(stored: str | Path, folder: Path) -> Path:
    return Path(os.path.normpath(folder.resolve() / stored))


def _relative(path: Path, folder: Path) -> str:
    start = folder.resolve()
    return Path(os.path.relpath(path, start) if path.anchor == start.anchor else path).as_posix()
