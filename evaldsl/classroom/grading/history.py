"""Keeps every download that was graded in a folder, so that a later one is merged with them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evaldsl.classroom.grading.grades import read_grades
from evaldsl.classroom.lms.file_owners import Owner
from evaldsl.classroom.lms.roster_matching import MatchedSubmissions, match_submissions
from evaldsl.classroom.lms.students import Roster, Student, StudentIndex
from evaldsl.classroom.lms.submissions import Submission, TableRow
from evaldsl.classroom.stored_json import stored_json
from evaldsl.data.io.atomic_write import save
from evaldsl.diagnostics import Message, translate

FORMAT = 1
FILE_NAME = "graded-submissions.json"
_RESUBMITTED = re.compile(
    r" - (?:graded - (?:resubmitted|follow)|calificad. - .*(?:reenvi|seguimiento))", re.I
)


class MergedClass(NamedTuple):
    """The class with each student's latest submission, and what they handed in before. Keys are ids."""

    students: list[Student]
    submissions: dict[str, Submission]
    replaced: dict[str, list[Submission]]
    """The submissions that were graded earlier and differ from the latest."""
    resubmitted: set[str]
    """The students whom Moodle's worksheet shows to have handed in again after they were graded."""
    results_only: dict[str, dict[str, Any]]
    """The entries of grades.json for students who were graded before submissions were stored."""
    warnings: list[Message]


class GradingHistory:
    """The contents of graded-submissions.json. A folder without it may still have grades to keep."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._downloads: list[list[Submission]] = []
        self._results_only: list[dict[str, Any]] = []
        self.questions: dict[str, str] = {}
        """Every label that was ever graded, with a digest of its first key if no variants record that."""
        if self._path.exists():
            self._read()
        elif earlier := read_grades(folder / "grades.json"):
            self._results_only = [each for each in earlier if each["submitted"]]
            self.questions = dict.fromkeys(earlier[0]["answers"], "")

    def merge(
        self, download: Sequence[Submission], matched: MatchedSubmissions, roster: Roster | None
    ) -> MergedClass:
        """Add a download, whose matching is `matched`. Its submissions replace those of the same students."""
        retyped: list[str] = []
        if any(each.row for each in download):
            self._forget_renamed_rows(download)
            retyped = self._forget_rows_of(matched, roster)
        elif (latest := self._latest_versions(download)) != download:
            download, matched = latest, match_submissions(latest, roster)
        repeated = {(each.owner, each.text) for each in download}
        earlier = (
            [each for each in old if (each.owner, each.text) not in repeated] for old in self._downloads
        )
        self._downloads = [*filter(None, earlier), [each for each in download if each.owner]]
        students = {student.id: student for student in matched.students}
        merged = MergedClass([], dict(matched.submissions), {}, _resubmitted(roster), {}, [])
        absent = []
        for old in reversed(self._downloads[:-1]):
            before = match_submissions(old, roster)
            absent += [each.submission.files[0] for each in before.unmatched]
            students |= {each.id: each for each in before.students if each.id not in students}
            for key, submission in before.submissions.items():
                if merged.submissions.setdefault(key, submission).text.split() != submission.text.split():
                    merged.replaced.setdefault(key, []).append(submission)
        if self._results_only:
            absent += self._add_results(merged, students, roster is not None)
        is_one_download = roster or len(students) == len(matched.students)
        merged.students.extend(students[key] for key in (students if is_one_download else sorted(students)))
        listed = {"replaced": set(merged.replaced), "results_only": set(merged.results_only)}
        for kind, keys in listed.items():
            if keys:
                names = [students[key].name_or_id for key in students if key in keys]
                merged.warnings.append(Message(f"regrading.merge.{kind}", names=names))
        if retyped:
            merged.warnings.append(Message("paper.answers.changed", names=retyped))
        if absent:
            merged.warnings.append(Message("regrading.merge.absent", names=list(dict.fromkeys(absent))))
        return merged

    def _forget_renamed_rows(self, table: Sequence[Submission]) -> None:
        """Drop the rows that a table has under a corrected name, if it repeats all the rows beside them."""
        now = {each.owner for each in table}
        known = {each.owner for old in self._downloads for each in old}
        newcomers = {each.text for each in table if each.owner not in known}
        for old in self._downloads:
            gone = [each for each in old if each.owner not in now]
            if len(gone) < len(old) and all(each.row and each.text in newcomers for each in gone):
                old[:] = [each for each in old if each.owner in now]

    def _forget_rows_of(self, matched: MatchedSubmissions, roster: Roster | None) -> list[str]:
        """Drop the earlier rows of the students in a table of answers, and name those whose row has changed.

        The instructor types a table, so a changed row is a correction and not a second attempt.
        """
        students, changed = StudentIndex(matched.students), {}
        for old in self._downloads:
            for key, before in match_submissions(
                [each for each in old if each.row], roster
            ).submissions.items():
                if (student := students.by_id(key)) and (now := matched.submissions.get(student.id)):
                    old[:] = [each for each in old if not each.row or each.files[0] not in before.files]
                    if before.text != now.text:
                        changed[student.id] = student.name_or_id
        return list(changed.values())

    def _latest_versions(self, download: Sequence[Submission]) -> Sequence[Submission]:
        """Return the download or, if it holds nothing new, what has replaced its submissions since."""
        stored = [each for old in self._downloads for each in old]
        own = {(each.owner, each.text) for each in download if each.owner}
        if not own <= {(each.owner, each.text) for each in stored}:
            return download
        latest = {_sender(each): each for each in stored}
        newer = {key: each for key, each in latest.items() if (each.owner, each.text) not in own}
        return [newer.get(_sender(each), each) for each in download]

    def _add_results(self, merged: MergedClass, students: dict[str, Student], has_roster: bool) -> list[str]:
        """Keep the results of students whose submission was not stored. Return those not in the roster."""
        index, still_needed, absent = StudentIndex(students.values()), [], []
        for entry in self._results_only:
            student = index.by_id(entry["id"]) or index.by_name(entry["name"])
            if student is None and not has_roster:
                student = students[entry["id"]] = Student(entry["id"], entry["name"], aliases=(entry["id"],))
            if student is None:
                absent.append(entry["name"] or entry["id"])
            elif student.id in merged.submissions:
                continue
            else:
                merged.results_only[student.id] = entry
                merged.submissions[student.id] = Submission(None, (student.id,), "")
            still_needed.append(entry)
        self._results_only = still_needed
        return absent

    def save(self, language: str) -> None:
        downloads = [
            [each._asdict() | {"doubt": each.doubt and translate(each.doubt, language)} for each in download]
            for download in self._downloads
        ]
        stored = {"questions": self.questions, "results_only": self._results_only, "downloads": downloads}
        save(self._path, json.dumps({"format": FORMAT, **stored}).encode())

    def _read(self) -> None:
        messages = "regrading.history.newer", "regrading.history.damaged", "regrading.history.restore"
        with stored_json(self._path, FORMAT, *messages) as stored:
            self.questions, self._results_only = dict(stored["questions"]), list(stored["results_only"])
            self._downloads = [list(map(_submission, download)) for download in stored["downloads"]]


def _sender(submission: Submission) -> tuple[str, str] | None:
    """Identify an owner across downloads, in which they may become late or stop being anonymous."""
    owner = submission.owner
    return (owner.system, owner.number or owner.name) if owner else None


def _submission(stored: dict[str, Any]) -> Submission:
    doubt = stored["doubt"] and Message("sheets.value.plain", value=stored["doubt"])
    row = TableRow(*stored["row"]) if stored.get("row") else None
    return Submission(**stored)._replace(
        owner=Owner(*stored["owner"]),
        files=tuple(stored["files"]),
        text=str(stored["text"]),
        doubt=doubt,
        row=row,
    )


def _resubmitted(roster: Roster | None) -> set[str]:
    if roster is None or roster.system != "moodle":
        return set()
    rows = roster.spreadsheet.rows
    return {each.id for each in roster.students if _RESUBMITTED.search("\n".join(rows[each.row]))}
