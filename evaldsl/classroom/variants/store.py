"""Reads and writes variants.json, whose keys are the field names of the two records here."""

import json
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.lms.students import Student, StudentIndex, name_key
from evaldsl.classroom.stored_json import stored_json
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.filenames import fingerprint, safe_name
from evaldsl.language.nodes import Statement

FORMAT = 2
DEFAULTS = 2
"""The edition of the default methods. A handout names the method of its key, so its class must keep it."""
FILE_NAME = "variants.json"
Record = TypeVar("Record")


class StoredVariant(NamedTuple):
    """One student's variant. `dealt` holds the values that were drawn for it."""

    id: str
    name: str
    aliases: list[str]
    team: str
    code: str
    dealt: dict[str, Any]
    keys: dict[str, Any]
    """The keys as they were when the variant was drawn, by reference."""
    script: str
    """The digest of the statements and data from which those keys came."""
    shown: dict[str, str]
    """Digests of the data that the handout showed."""


class VariantStore(NamedTuple):
    """The secret that seeds the draws, the script and data as first handed out, and the variants."""

    secret: str
    setup: list[str]
    asks: list[str]
    tables: dict[str, str]
    defaults: int
    variants: list[StoredVariant]

    @property
    def script_digest(self) -> str:
        return _script_digest(self.setup, self.tables)

    @property
    def is_paper(self) -> bool:
        """Whether the variants are the versions of a paper exam, whose letters are also their codes."""
        return any(variant.code == variant.id for variant in self.variants)

    def by_student(self, students: Iterable[Student], by_name: bool = False) -> dict[str, StoredVariant]:
        """Map student ids to variants, matching by id and then by an alias or name that is unclaimed."""
        unclaimed = {variant.id: variant for variant in self.variants}
        index = StudentIndex(
            Student(each.id, each.name, aliases=(*each.aliases, safe_name(each.id))) for each in self.variants
        )
        students = list(students)
        # With no roster, a team's submission bears the team's name, and a number that may be someone's own.
        teams = {name_key(each.team): each for each in self.variants if each.team and by_name}
        assigned = {each.id: teams[name_key(each.name)] for each in students if name_key(each.name) in teams}
        own = (each.id for each in students if each.id in unclaimed and each.id not in assigned)
        assigned |= {key: unclaimed.pop(key) for key in own}
        for student in students:
            if student.id not in assigned:
                found = [index.by_id(alias) for alias in (student.id, *student.aliases)]
                found += [index.by_name(student.name)] if by_name else []
                if known := next((each for each in found if each and each.id in unclaimed), None):
                    assigned[student.id] = unclaimed.pop(known.id)
        return assigned

    def save(self, path: Path) -> None:
        """Write the file with one line for each student."""
        head = json.dumps({"format": FORMAT, **self._asdict(), "variants": []}, ensure_ascii=False, indent=1)
        lines = ",\n".join(f"  {json.dumps(each._asdict(), ensure_ascii=False)}" for each in self.variants)
        save(path, (head.removesuffix("[]\n}") + f"[\n{lines}\n ]\n}}\n").encode())


def new_variants(assignment: Assignment) -> VariantStore:
    setup, asks = _texts(assignment.setup), _texts(assignment.asks)
    return VariantStore(secrets.token_hex(16), setup, asks, assignment.tables, DEFAULTS, [])


def read_variants(path: Path) -> VariantStore:
    messages = "assign.variants.newer", "assign.variants.damaged", "assign.variants.restore"
    with stored_json(path, FORMAT, *messages) as stored:
        if stored["format"] == 1:
            stored = _from_format_1(stored)
        variants = [_from_json(StoredVariant, each) for each in stored["variants"]]
        return _from_json(VariantStore, stored | {"variants": variants})


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    added = {"script": _script_digest(stored["setup"], stored["tables"]), "shown": {}}
    return stored | {"defaults": 1, "variants": [each | added for each in stored["variants"]]}


def _script_digest(setup: list[str], tables: dict[str, str]) -> str:
    return fingerprint(json.dumps([setup, sorted(tables)]))


def _texts(statements: Sequence[Statement]) -> list[str]:
    return [" ".join(statement.text.split()) for statement in statements]


def _from_json(record: type[Record], stored: dict[str, Any]) -> Record:
    """Build a record from a JSON object, or raise TypeError if a field has the wrong type."""
    fields: dict[str, Any] = record.__annotations__
    for name, kind in fields.items():
        if not isinstance(stored[name], getattr(kind, "__origin__", None) or kind):
            raise TypeError(name)
    return record(*(stored[name] for name in fields))
