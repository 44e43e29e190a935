"""Keeps results while a script is edited, so that an edit computes only what it affects.

A result's key covers its statement, the files that the statement reads, and the keys of the steps that the
checker recorded as its dependencies. It does not cover line numbers, so statements may move.
"""

import hashlib
import os
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from evaldsl.diagnostics import WarningRecord
from evaldsl.engine.checker.prescan import Prescan
from evaldsl.engine.plan import DescribeModels, Plan, Step, Test
from evaldsl.engine.table_cache import file_version
from evaldsl.language.nodes import Statement
from evaldsl.language.statement_kinds import StatementKind, kind_of
from evaldsl.results.records import Estimate, Result

RECENT_PLANS = 3
"""The results of this many versions of the script are kept, so that undoing an edit costs nothing."""
Computed: TypeAlias = tuple[tuple[Result, ...], tuple[WarningRecord, ...]]
"""The results of a step, and the warnings that running it added."""


class StepKeys(NamedTuple):
    step: str
    estimates: dict[tuple[int, str], str]
    """For a test, a key for each experiment's position and model's name, which ignores the other models."""


class ResultCache:
    def __init__(self) -> None:
        self.steps: dict[tuple[str, frozenset[str]], Computed] = {}
        """By the step's key and the items of `show` that were computed with it."""
        self.estimates: dict[str, Estimate] = {}
        self._recent: deque[set[str]] = deque(maxlen=RECENT_PLANS)

    def forget_old(self, latest: Sequence[StepKeys]) -> None:
        """Drop the results that neither the latest plan nor the few before it use."""
        used = {key for each in latest for key in (each.step, *each.estimates.values())}
        if used not in self._recent:
            self._recent.append(used)
        kept = used.union(*self._recent)
        self.steps = {key: computed for key, computed in self.steps.items() if key[0] in kept}
        self.estimates = {key: estimate for key, estimate in self.estimates.items() if key in kept}


class Reuse(NamedTuple):
    """A cache, and the keys in it of one plan's steps."""

    cache: ResultCache
    keys: Sequence[StepKeys]


def step_keys(statements: Sequence[Statement], plan: Plan) -> list[StepKeys]:
    """Return the keys of a plan that has just been checked."""
    prescan = Prescan(statements)  # It looks ahead, so the dependencies do not cover it.
    hidden = prescan.hidden_columns, prescan.unit_columns
    kinds = [kind_of(statement.node) for statement in statements]
    keys: list[StepKeys] = []
    random_steps: list[str] = []
    settings: list[frozenset[int]] = []  # For each step, those behind it that declare no model.
    for step, kind, (direct, _) in zip(plan.steps, kinds, plan.dependencies, strict=True):
        own = (
            hidden,
            step.entry.statement,
            [(used.name, used.target) for used in step.entry.data],
            _contents(step) if "data" in kind.keywords else _versions(step),
            random_steps if kind.is_random else (),  # All the draws come from one generator.
        )
        key = _digest(own, [keys[each].step for each in sorted(direct)])
        others = frozenset(each for each in direct if not _declares_model(kinds[each]))
        settings.append(others.union(*(settings[each] for each in direct)))
        setting = _digest(own, [keys[each].step for each in sorted(settings[-1])])
        if isinstance(step.action, DescribeModels):  # The other models do not matter to it.
            key = _digest(setting, [(model.name, model.statements) for model in step.action.declared])
        keys.append(StepKeys(key, dict(_estimate_keys(step, setting))))
        random_steps += [key] if kind.is_random else []
    return keys


def _estimate_keys(step: Step, setting: str) -> Iterator[tuple[tuple[int, str], str]]:
    if isinstance(test := step.action, Test):
        for position, experiment in enumerate(test.experiments):
            shared = setting, position, experiment.design, experiment.companion is None
            for model in test.models:
                yield (position, model.name), _digest(shared, model.name, model.statements)


def _contents(step: Step) -> list[tuple[str, str | None]]:
    return [(origin.name, origin.sha256) for used in step.entry.data for origin in used.origins]


def _versions(step: Step) -> list[object]:
    """Identify the files that the step reads. One that may still be changing never gets the same key."""
    return [(path, file_version(path) or os.urandom(16)) for path in step.inputs]


def _declares_model(kind: StatementKind) -> bool:
    return not {"model", "rule"}.isdisjoint(kind.keywords)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
