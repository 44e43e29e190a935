"""Matches each submission to its student, or to every member of its team."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from evaldsl.classroom.lms.file_owners import Owner
from evaldsl.classroom.lms.students import Roster, Student, StudentIndex, id_key, name_key
from evaldsl.classroom.lms.submissions import Submission
from evaldsl.data.io.filenames import safe_name
from evaldsl.diagnostics import Location, Message, user_error

_ANONYMOUS_NAME = re.compile(r"participante?(?: ?\d+)?|")


class UnmatchedSubmission(NamedTuple):
    """A submission that belongs to nobody in the class."""

    submission: Submission
    reason: Message


class MatchedSubmissions(NamedTuple):
    """The class and its submissions."""

    students: tuple[Student, ...]
    submissions: dict[str, Submission]
    """They are keyed by student id. Team members share one, and a student who submitted nothing has none."""
    unmatched: list[UnmatchedSubmission]
    warnings: list[Message]


def match_submissions(submissions: Sequence[Submission], roster: Roster | None = None) -> MatchedSubmissions:
    """Match submissions to the roster. Without one, the class consists of those who submitted something."""
    if roster is None:
        return _match_without_roster(submissions)
    systems = {submission.owner.system for submission in submissions if submission.owner}
    if systems | {roster.system} == {"moodle", "canvas"}:
        raise user_error(
            Message("lms.other_system"), Message("lms.same_assignment"), Location(roster.spreadsheet.file)
        )
    resolver = _OwnerResolver(roster)
    matched = MatchedSubmissions(roster.students, {}, [], [])
    for submission in submissions:
        owner = submission.owner
        students = resolver.students(owner) if owner else []
        if not students:
            matched.unmatched.append(_unmatched(submission))
        for student in students:
            if roster.system == "canvas" and owner and owner.number and not _has_name(student, owner):
                matched.warnings.append(Message("lms.maybe_team", team=owner.name, name=student.name))
            earlier = matched.submissions.get(student.id)
            matched.submissions[student.id] = _merge(earlier, submission) if earlier else submission
    return matched


def _match_without_roster(submissions: Sequence[Submission]) -> MatchedSubmissions:
    students, by_id = [], {}
    uses = Counter(s.owner.number or s.owner.name for s in submissions if s.owner)
    for submission in submissions:
        if owner := submission.owner:
            key = owner.number or owner.name
            if uses[key] > 1:
                key += f" {owner.name} late" if owner.late else f" {owner.name}"
            students.append(Student(key, owner.name, number=owner.number, aliases=(key,)))
            by_id[key] = submission
    unmatched = [_unmatched(submission) for submission in submissions if not submission.owner]
    return MatchedSubmissions(tuple(students), by_id, unmatched, [])


def _unmatched(submission: Submission) -> UnmatchedSubmission:
    reason = "nobodys"
    if owner := submission.owner:
        reason = "anonymous" if owner.system == "canvas" and not owner.number else "not_enrolled"
    return UnmatchedSubmission(submission, Message(f"lms.{reason}", file=submission.files[0]))


def _merge(first: Submission, second: Submission) -> Submission:
    """Combine two submissions of one student. If their texts differ, the result needs review."""
    text, doubt = first.text, first.doubt or second.doubt
    if first.text.split() != second.text.split():
        text += f"\n{second.text}"
        doubt = doubt or Message("lms.several_files", files=(first.files[0], second.files[0]))
    return first._replace(files=first.files + second.files, text=text, doubt=doubt)


class _OwnerResolver:
    """Finds the students of a roster to whom a file's owner refers."""

    def __init__(self, roster: Roster) -> None:
        self.system = roster.system
        self.index = StudentIndex(roster.students)
        self.by_number = {student.number: student for student in roster.students if student.number}
        self.by_file_name = StudentIndex(
            Student(student.id, aliases=(safe_name(student.id),)) for student in roster.students
        )
        self.teams: dict[str, list[Student]] = {}
        self.similar_teams: dict[str, set[str]] = {}
        for student in roster.students:
            if student.team:
                self.teams.setdefault(id_key(student.team), []).append(student)
                self.similar_teams.setdefault(name_key(student.team), set()).add(id_key(student.team))

    def students(self, owner: Owner) -> list[Student]:
        # A team's number is its group id, which may well equal someone's participant number.
        if owner.system != "plain" and (team := self._team(owner.name)):
            return team
        student = self._student(owner)
        return [student] if student else self._team(owner.name)

    def _team(self, name: str) -> list[Student]:
        alike = self.similar_teams.get(name_key(name), set())
        return self.teams.get(next(iter(alike)) if len(alike) == 1 else id_key(name), [])

    def _student(self, owner: Owner) -> Student | None:
        if owner.system == "plain":
            named = self.index.by_id(owner.name) or self.by_file_name.by_id(owner.name)
            return self.index.by_id(named.id) if named else self.index.by_name(owner.name)
        if self.system == "plain":
            # A plain list has none of the system's numbers, unless its ids are Canvas's.
            listed = self.index.by_id(owner.number) if owner.system == "canvas" and owner.number else None
            return listed if listed and _has_name(listed, owner) else self.index.by_name(owner.name)
        student = self.by_number.get(owner.number)
        is_same = student and (owner.system == "canvas" or _names_are_compatible(owner, student))
        return student if is_same else None


def _has_name(student: Student, owner: Owner) -> bool:
    """Compare names by their letters alone, because Canvas joins the words with the surnames first."""
    return not student.name or sorted(name_key(student.name)) == sorted(name_key(owner.name))


def _names_are_compatible(owner: Owner, student: Student) -> bool:
    """Return False if the names share no word, so the number must be a group's or another assignment's."""
    name, listed = id_key(owner.name), id_key(student.name)
    if _ANONYMOUS_NAME.fullmatch(name) or (student.team and name.startswith(id_key(student.team))):
        return True
    if _ANONYMOUS_NAME.fullmatch(listed) or "?" in listed:
        return not student.team
    shared_words = set(re.findall(r"\w+", name)) & set(re.findall(r"\w+", listed))
    return bool(shared_words) or name_key(name) == name_key(listed)
