"""Students and rosters, and the lookup of a student by id or name."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from evaldsl.classroom.lms.spreadsheets import Spreadsheet
from evaldsl.diagnostics import normalize_name

MAX_NAME_WORDS = 12
USER_HEADER = r"user ?name|login|(?:nombre de )?usuario"
EMAIL_HEADER = r"e-?mail(?: address)?|(?:direccion de )?correo(?: electronico)?|direccion e-?mail"

System: TypeAlias = Literal["moodle", "canvas", "plain"]
Status: TypeAlias = Literal["submitted", "draft", "nothing", "reopened", "unknown"]


class Student(NamedTuple):
    """One student of a roster."""

    id: str
    """The id is unique in the class, and the same in every assignment where the roster allows it."""
    name: str = ""
    team: str = ""
    status: Status = "unknown"
    number: str = ""
    """Moodle's participant number, which holds for one assignment only, or Canvas's user id."""
    aliases: tuple[str, ...] = ()
    """Every id in the roster, so that the student is still recognised after, say, blind marking ends."""
    row: int = 0
    """The index of the student's row in the roster."""
    locked: bool = False
    """Whether the grade cannot be changed or the student is excused."""

    @property
    def name_or_id(self) -> str:
        return self.name or self.id


class Roster(NamedTuple):
    """The students of a class, and the spreadsheet into which their grades are written."""

    system: System
    students: tuple[Student, ...]
    spreadsheet: Spreadsheet
    maximum: float | None = None
    grade_column: int | None = None
    """It is None in a plain list, and in a gradebook whose assignment could not be determined."""
    comment_column: int | None = None
    decimal_mark: str = "."
    has_teams: bool = False
    """Whether Moodle takes one submission for each group, even if no group has been formed yet."""
    answer_columns: range = range(0)
    """The columns of a Moodle worksheet that hold the students' online text."""


class StudentIndex:
    """Finds a student by id, alias or name. An ambiguous lookup returns None."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._exact: dict[str, Student] = {}
        self._ids: dict[str, set[Student]] = defaultdict(set)
        self._names: dict[str, set[Student]] = defaultdict(set)
        self._rotated_names: dict[str, set[Student]] = defaultdict(set)
        for student in students:
            self._exact[student.id] = student
            for alias in (student.id, *student.aliases):
                self._ids[id_key(alias)].add(student)
            self._names[name_key(student.name)].add(student)
            words = student.name.replace(",", " ").split()[:MAX_NAME_WORDS]
            for start in range(1, len(words)):
                self._rotated_names[name_key("".join(words[start:] + words[:start]))].add(student)

    def by_id(self, text: str) -> Student | None:
        return self._exact.get(text) or _only(self._ids.get(id_key(text)))

    def by_name(self, text: str) -> Student | None:
        """Find a student by full name, with the surnames first or last."""
        key = name_key(text)
        return _only(self._names.get(key) or self._rotated_names.get(key)) if key else None


def id_key(text: str) -> str:
    """Remove what a spreadsheet or a file name may lose from an id: case, accents and leading zeros."""
    key = " ".join(normalize_name(text).removeprefix("'").replace("_", " ").split())
    return (key.lstrip("0") or "0") if key.isdigit() else key


def name_key(name: str) -> str:
    """Normalize a name like an id, and remove the spaces and punctuation that downloads drop or change."""
    return "".join(filter(str.isalnum, id_key(name)))


def _only(students: set[Student] | None) -> Student | None:
    return next(iter(students)) if students and len(students) == 1 else None
