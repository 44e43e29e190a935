"""Finds the questions whose keys or points have been corrected since the class was dealt."""

import re
from collections.abc import Iterable
from math import isclose
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.grading.choice_keys import Choice
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.variants.handout_checks import HandoutChecks
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.classroom.variants.store import DEFAULTS, StoredVariant, VariantStore, new_variants
from evaldsl.data.io.filenames import fingerprint
from evaldsl.diagnostics import Message

_ASK = re.compile(r'ask ?("[^"]*"|[^\s"]+).*[\s"\']([^\s"\']+) ?points? ?= ?(.*)', re.IGNORECASE)


class WrittenKey(NamedTuple):
    """The points and the key of a question, as the script spells them."""

    points: str
    key: str


class ChangedKeys(NamedTuple):
    """The labels of the questions whose keys differ from those stored for one variant."""

    corrected: set[str]
    """The instructor changed the script or its data."""
    unexplained: set[str]
    """The same script and data now give another value, as they may after an upgrade."""
    ambiguous: set[str]
    """Those of `corrected` whose new value may come from an upgrade as well as from the instructor."""


class Corrections:
    """The differences between a script and the one that was handed out, gathered variant by variant."""

    def __init__(self, assignment: Assignment, store: VariantStore | None, path: Path) -> None:
        self._assignment = assignment
        now = new_variants(assignment)
        self._script = now.script_digest
        self.written = _written_keys(now.asks)
        before = _written_keys(store.asks) if store else self.written
        self._rewritten = {
            label for label, written in self.written.items() if _differs(written, before.get(label))
        }
        self._removed = [label for label in before if label not in self.written]
        self.asked = {*before, *self.written}
        """The labels of the questions that were handed out or are asked now."""
        self.corrected: set[str] = set(self._rewritten)
        self._unexplained: set[str] = set()
        self._ambiguous: set[str] = set()
        self._is_upgraded = store is not None and store.defaults < DEFAULTS
        self._handouts = HandoutChecks(assignment, store, now, path)

    def compare(self, variant: StoredVariant, solved: SolvedVariant) -> ChangedKeys:
        """Return the variant's changed keys, or raise an error if its handout would now show other data."""
        self._handouts.check_shown(variant, solved)
        changed = ChangedKeys(set(self._rewritten), set(), set())
        for label, key in ((each.label, key) for each in solved.questions for key in each.computed_keys):
            if key.reference not in variant.keys:
                changed.corrected.add(label)
            elif isinstance(key, Choice):  # Its options are stored, so only the script can move its letters.
                changed.corrected.update([label] if key.stored != variant.keys[key.reference] else [])
            elif not _agree(key.stored, variant.keys[key.reference]):
                self._handouts.check_changed_key(variant, label)
                if variant.script == self._script:
                    changed.unexplained.add(label)
                else:
                    changed.corrected.add(label)
                    changed.ambiguous.update([label] if self._is_upgraded else [])
        self.corrected |= changed.corrected
        self._unexplained |= changed.unexplained
        self._ambiguous |= changed.ambiguous
        return changed

    def key_digest(self, label: str, solved: SolvedVariant | None) -> str:
        """Identify the key and points under which an answer is marked. The question's wording has no part."""
        questions = (each for each in solved.questions if each.label == label) if solved else ()
        identity: tuple[object, ...] = ()
        for key in (key for question in questions for key in question.computed_keys):
            identity += (_rounded(key.stored), key.asked.within if isinstance(key, Key) else None)
        return fingerprint(repr((self._assignment.maxima[label], identity or self._written_key(label))))[:6]

    def _written_key(self, label: str) -> str:
        written = self.written.get(label)
        return "" if written is None else _without_model_answer(written.key)

    @property
    def warnings(self) -> list[Message]:
        """Name the questions that have changed in any of the variants compared so far."""
        labels = list(self._assignment.maxima)
        changes = {
            "keys": [label for label in labels if label in self.corrected - self._ambiguous],
            "ambiguous": [label for label in labels if label in self._ambiguous],
            "unexplained": [label for label in labels if label in self._unexplained],
            "removed": self._removed,
        }
        return [
            Message(f"regrading.changed.{kind}", labels=found) for kind, found in changes.items() if found
        ]


def _written_keys(asks: Iterable[str]) -> dict[str, WrittenKey]:
    return {found[1].strip('"'): WrittenKey(found[2], found[3]) for found in map(_ASK.match, asks) if found}


def _differs(now: WrittenKey, before: WrittenKey | None) -> bool:
    if before is None or now.points != before.points:
        return True
    return _without_model_answer(now.key) != _without_model_answer(before.key)


def _without_model_answer(key: str) -> str:
    return "manual" if re.match(r"manual\b(?!\.)", key, re.IGNORECASE) else key


def _rounded(value: object) -> object:
    if isinstance(value, list):
        return list(map(_rounded, value))
    return f"{value:.6g}" if isinstance(value, float) else value


def _agree(now: object, then: object) -> bool:
    if isinstance(now, list) and isinstance(then, list):
        return len(now) == len(then) and all(map(_agree, now, then))
    if isinstance(now, float) and isinstance(then, int | float):
        return isclose(now, then, rel_tol=1e-6, abs_tol=1e-12)
    return now == then
