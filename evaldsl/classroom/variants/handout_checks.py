"""Refuses a change to the script or its data that would change what a student was handed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

from evaldsl.classroom.assignment import Assignment, table_digest
from evaldsl.classroom.variants.options import OPTIONS
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.classroom.variants.store import StoredVariant, VariantStore
from evaldsl.diagnostics import EvaldslError, Location, Message, user_error
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.results.shown_content import ShownTable

_NAME = r"""(?:"[^"]*"|'[^']*'|[^\s,]+)"""
_POSITIVE = re.compile(rf" positive {_NAME}", re.IGNORECASE)
_READING = re.compile(
    rf" (?:duplicates|group|ignore|keep|missing|nominal) {_NAME}(?: ?, ?{_NAME})*", re.IGNORECASE
)
"""The options of `data` that a table may need now, though it did not when the class was dealt."""
_AS_DEALT = re.compile(rf" (?:duplicates allowed|(?:keep|nominal) {_NAME}(?: ?, ?{_NAME})*)", re.IGNORECASE)
"""Those that restore the earlier reading, so that a key which still differs was changed by the upgrade."""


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


class HandoutChecks:
    """Compares the script, which `now` describes, with the `store` that was read from `path`."""

    def __init__(
        self, assignment: Assignment, store: VariantStore | None, now: VariantStore, path: Path
    ) -> None:
        self._assignment = assignment
        self._hint = Message("regrading.changed.restore", file=str(path))
        self._keys_must_hold = False
        """Whether a changed key is the only sign that a student's table has changed."""
        if store and store.script_digest != now.script_digest:
            self._check_samples(store, now)
        if store and _starting("vary", store.setup) != _starting("vary", now.setup):
            self._check_draws(store.variants)

    def check_shown(self, variant: StoredVariant, solved: SolvedVariant) -> None:
        """Raise an error if the variant's handout would now show other data."""
        now = shown_digests(solved) if variant.shown else {}
        for name, digest in variant.shown.items():
            # A table or a picture may move or be renamed, but it must still be shown.
            is_content = name.startswith(("given ", "table ", "picture "))
            if digest not in (now.values() if is_content else [now.get(name, digest)]):
                raise self._refusal(Message("regrading.changed.shown", name=name))

    def check_changed_key(self, variant: StoredVariant, label: str) -> None:
        """Raise an error if a change in this key can only mean that the student's table has changed."""
        if self._keys_must_hold and not variant.shown:
            cause = Message("regrading.changed.reading", label=label)
            hint = Message("regrading.changed.as_dealt")
            raise user_error(cause, hint, Location(self._assignment.script.name))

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
        if not is_replaced and _has_same_data(*(_without(_AS_DEALT, each.setup) for each in (store, now))):
            return
        before, after = (_without(_READING, each.setup) for each in (store, now))
        self._keys_must_hold = before == after
        # An option such as `missing` changes the digest of a table whose file is the same.
        has_new_options = not _has_same_data(store.setup, now.setup) and _has_same_data(before, after)
        if not (self._keys_must_hold or has_new_options):
            raise self._refusal(Message("regrading.changed.shown", name="sample"))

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


def _without(options: re.Pattern[str], statements: Iterable[str]) -> list[str]:
    return [options.sub("", text) if _starting("data", [text]) else text for text in statements]


def _has_same_data(dealt: Iterable[str], now: Iterable[str]) -> bool:
    before, after = ([_POSITIVE.sub("", text) for text in _starting("data", each)] for each in (dealt, now))
    return after[: len(before)] == before


def _starting(keyword: str, statements: Iterable[str]) -> list[str]:
    return [text for text in statements if text.lower().startswith(keyword)]
