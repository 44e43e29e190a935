"""Compares a script with what was handed out: refuses changes to a handout, and finds corrected keys."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import isclose
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.assignment import Assignment, table_digest
from evaldsl.classroom.grading.choice_keys import Choice
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.lms.filenames import fingerprint
from evaldsl.classroom.variants.options import OPTIONS
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.classroom.variants.store import StoredVariant, VariantStore, new_variants
from evaldsl.diagnostics import EvaldslError, Location, Message, user_error
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.results.shown_content import ShownTable

_ASK = re.compile(r'ask ?("[^"]*"|[^\s"]+).*[\s"\']([^\s"\']+) ?points? ?= ?(.*)', re.IGNORECASE)
_NAME = r"""(?:"[^"]*"|'[^']*'|[^\s,]+)"""
_POSITIVE = re.compile(rf" positive {_NAME}", re.IGNORECASE)
_READING = re.compile(
    rf" (?:duplicates|group|ignore|keep|missing|nominal) {_NAME}(?: ?, ?{_NAME})*", re.IGNORECASE
)
"""The options of `data` that a table may need now, though it did not when the class was dealt."""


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


def shown_digests(solved: SolvedVariant) -> dict[str, str]:
    """Return a digest of each thing that a handout shows besides text and dealt values, by its name."""
    samples = enumerate(solved.plan.samples, 1)
    digests = {f"sample {number}": table_digest(table)[:16] for number, table in samples}
    return digests | _content_digests(solved)


def _content_digests(solved: SolvedVariant) -> dict[str, str]:
    """Return the digests of the tables and pictures, by names such as `table 2` and `given cv`."""
    digests, counts = {}, Counter[str]()
    for part in (part for step in solved.plan.steps for part in step.entry.content):
        if isinstance(part, ShownTable) and part.given:
            digests[f"given {part.given}"] = part.digest
        elif not isinstance(part, str):
            kind = "table" if isinstance(part, ShownTable) else "picture"
            counts[kind] += 1
            digests[f"{kind} {counts[kind]}"] = part.digest
    return digests


class Corrections:
    """The differences between a script and the one that was handed out, gathered variant by variant."""

    def __init__(self, assignment: Assignment, store: VariantStore | None, path: Path) -> None:
        self._assignment, self._path = assignment, path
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
        self._keys_must_hold = False
        """Whether a changed key is the only sign that a student's table has changed."""
        if store and store.script_digest != self._script:
            self._check_samples(store, now)
        if store and _starting("vary", store.setup) != _starting("vary", now.setup):
            self._check_draws(store.variants)

    def compare(self, variant: StoredVariant, solved: SolvedVariant) -> ChangedKeys:
        """Return the variant's changed keys, or raise an error if its handout would now show other data."""
        now = shown_digests(solved) if variant.shown else {}
        for name, digest in variant.shown.items():
            # A table or a picture may move or be renamed, but it must still be shown.
            is_content = name.startswith(("given ", "table ", "picture "))
            if digest not in (now.values() if is_content else [now.get(name, digest)]):
                raise self._refusal(Message("regrading.changed.shown", name=name))
        changed = ChangedKeys(set(self._rewritten), set())
        for label, key in ((each.label, key) for each in solved.questions for key in each.computed_keys):
            if key.reference not in variant.keys:
                changed.corrected.add(label)
            elif isinstance(key, Choice):  # Its options are stored, so only the script can move its letters.
                changed.corrected.update([label] if key.stored != variant.keys[key.reference] else [])
            elif not _agree(key.stored, variant.keys[key.reference]):
                if self._keys_must_hold and not variant.shown:
                    cause = Message("regrading.changed.reading", label=label)
                    hint = Message("regrading.changed.as_dealt")
                    raise user_error(cause, hint, Location(self._assignment.script.name))
                (changed.unexplained if variant.script == self._script else changed.corrected).add(label)
        self.corrected |= changed.corrected
        self._unexplained |= changed.unexplained
        return changed

    def key_digest(self, label: str, solved: SolvedVariant | None) -> str:
        """Identify the key and points under which an answer is marked. The question's wording has no part."""
        questions = (each for each in solved.questions if each.label == label) if solved else ()
        identity: tuple[object, ...] = ()
        for key in (key for question in questions for key in question.computed_keys):
            identity += (_rounded(key.stored), key.figure.within if isinstance(key, Key) else None)
        return fingerprint(repr((self._assignment.maxima[label], identity or self._written_key(label))))[:6]

    def _written_key(self, label: str) -> str:
        written = self.written.get(label)
        return "" if written is None else _without_model_answer(written.key)

    @property
    def warnings(self) -> list[Message]:
        """Name the questions that have changed in any of the variants compared so far."""
        labels = list(self._assignment.maxima)
        changes = {
            "keys": [label for label in labels if label in self.corrected],
            "unexplained": [label for label in labels if label in self._unexplained],
            "removed": self._removed,
        }
        return [
            Message(f"regrading.changed.{kind}", labels=found) for kind, found in changes.items() if found
        ]

    def _check_draws(self, variants: Iterable[StoredVariant]) -> None:
        for variant in variants:
            sampler = _StrictSampler(variant, self._hint)
            self._assignment.solved_variant(sampler)
            if unused := sorted(
                name for name in variant.dealt.keys() - sampler.used if not name.startswith(OPTIONS)
            ):
                raise self._refusal(Message("regrading.changed.unused", name=unused[0]))

    def _check_samples(self, store: VariantStore, now: VariantStore) -> None:
        """Format 1 has no digests of the students' tables, so either their source or the keys must hold."""
        if not self._assignment.sample.samples or all(variant.shown for variant in store.variants):
            return
        is_replaced = any(
            name in store.tables.values() for key, name in now.tables.items() if key not in store.tables
        )
        if not is_replaced and _has_same_data(store.setup, now.setup):
            return
        before, after = (
            [_READING.sub("", text) if _starting("data", [text]) else text for text in each.setup]
            for each in (store, now)
        )
        self._keys_must_hold = before == after
        # An option such as `missing` changes the digest of a table whose file is the same.
        has_new_options = not _has_same_data(store.setup, now.setup) and _has_same_data(before, after)
        if not (self._keys_must_hold or has_new_options):
            raise self._refusal(Message("regrading.changed.shown", name="sample"))

    @property
    def _hint(self) -> Message:
        return Message("regrading.changed.restore", file=str(self._path))

    def _refusal(self, cause: Message) -> EvaldslError:
        return user_error(cause, self._hint, Location(self._assignment.script.name))


class _StrictSampler(VariantSampler):
    """Replays a variant, and refuses a `vary` statement that could not have drawn its values."""

    def __init__(self, variant: StoredVariant, hint: Message) -> None:
        super().__init__(None, variant.dealt)
        self._hint = hint
        self.used: set[str] = set()

    def _use(self, name: str) -> None:
        self.used.add(name)
        if name not in self.dealt:
            raise user_error(Message("regrading.changed.new_draw"), self._hint)

    def values(
        self, name: str, length: int, low: Fraction, step: Fraction, steps: int
    ) -> tuple[Fraction, ...]:
        self._use(name)
        values = super().values(name, length, low, step, steps)
        if len(values) != length or any((v - low) % step or not 0 <= v - low <= step * steps for v in values):
            raise user_error(Message("regrading.changed.values", name=name), self._hint)
        return values

    def rows(self, name: str, wanted: int, among: Sequence[int]) -> list[int]:
        self._use(name)
        return super().rows(name, wanted, among)

    def seed(self, name: str) -> int:
        self._use(name)
        return super().seed(name)


def _written_keys(asks: Iterable[str]) -> dict[str, WrittenKey]:
    return {found[1].strip('"'): WrittenKey(found[2], found[3]) for found in map(_ASK.match, asks) if found}


def _differs(now: WrittenKey, before: WrittenKey | None) -> bool:
    if before is None or now.points != before.points:
        return True
    return _without_model_answer(now.key) != _without_model_answer(before.key)


def _without_model_answer(key: str) -> str:
    return "manual" if re.match(r"manual\b(?!\.)", key, re.IGNORECASE) else key


def _has_same_data(dealt: Iterable[str], now: Iterable[str]) -> bool:
    before, after = ([_POSITIVE.sub("", text) for text in _starting("data", each)] for each in (dealt, now))
    return after[: len(before)] == before


def _starting(keyword: str, statements: Iterable[str]) -> list[str]:
    return [text for text in statements if text.lower().startswith(keyword)]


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
