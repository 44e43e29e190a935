"""An assignment: a script with questions, which can be solved for any number of variants."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.data.table import Table
from evaldsl.diagnostics import Diagnostic, EvaldslError, Location, Message, check_language
from evaldsl.engine import interpreter
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker import driver
from evaldsl.engine.plan import AnswerKey, ChoiceKey, Plan, Question, RulesKey, ScriptKey, SlipChoiceKey
from evaldsl.engine.script_files import read_script
from evaldsl.engine.table_cache import TableCache
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.evaluation.thread_executor import ThreadExecutor
from evaldsl.language import nodes
from evaldsl.language.nodes import Script, Statement
from evaldsl.language.statement_kinds import kind_of
from evaldsl.results.records import Entry

MAX_CACHED_RESULTS = 64
"""The number of variants whose results are kept for each step."""


class _CachedStep(NamedTuple):
    entry: Entry
    keys: dict[str, Key]
    """The keys of the questions about the step, by label."""


class Assignment:
    """A checked script with questions.

    Solving a variant checks again only the statements that its draws affect, and runs only the steps that
    questions need. A step's results are reused from a recent variant that agrees on the draws it depends on.
    """

    def __init__(self, script: Script, environment: Environment, jobs: int | None = None) -> None:
        self.script, self.environment = script, environment
        self._tables = TableCache()
        self._statements: driver.StatementCache = {}
        self.sample = self._check(environment.sampler)
        """The plan of an arbitrary variant."""
        self.language = self.sample.language
        if not self.sample.questions:
            fault = Diagnostic(
                Message("assign.no_questions"), Message("assign.add_ask"), Location(script.name)
            )
            raise EvaldslError([fault], self.language)
        self._asked = _asked_steps(self.sample)
        self.varies = any(kind_of(statement.node).is_random for statement in script.statements)
        self._workers = ThreadExecutor(1 if self.varies else jobs)  # Small tests gain nothing from threads.
        self._cache: defaultdict[int, dict[str, _CachedStep]] = defaultdict(dict)

    @classmethod
    def read(cls, path: Path, language: str | None = None, jobs: int | None = None) -> "Assignment":
        check_language(language)
        return cls(read_script(path), Environment(path.parent, path, language), jobs)

    def as_versions(self) -> "Assignment":
        """Return the assignment as a paper exam, whose versions shuffle the options even with no `vary`."""
        exam = copy(self)
        exam.varies |= any(isinstance(key, ChoiceKey | SlipChoiceKey) for key in self._keys.values())
        return exam

    @property
    def open_questions(self) -> list[str]:
        """Return the labels of the questions that are answered at length, and not by a value or a letter."""
        return [label for label, key in self._keys.items() if isinstance(key, RulesKey | ScriptKey | None)]

    @property
    def _keys(self) -> dict[str, AnswerKey | None]:
        steps = self.sample.steps
        return {
            each.name: each.action.key for each in steps if each.name and isinstance(each.action, Question)
        }

    @cached_property
    def maxima(self) -> dict[str, float]:
        """Return the points of each question, by label."""
        return {
            step.name: float(step.action.points)
            for step in self.sample.steps
            if step.name and isinstance(step.action, Question)
        }

    @property
    def setup(self) -> list[Statement]:
        """Return the statements that determine the students' values."""
        return [each for each in self.script.statements if not kind_of(each.node).is_wording]

    @property
    def asks(self) -> list[Statement]:
        return [each for each in self.script.statements if isinstance(each.node, nodes.Ask)]

    @cached_property
    def tables(self) -> dict[str, str]:
        """Return the name of each table that was read from a file, by a digest of its cells."""
        return {table_digest(table): table.name for table in self._tables.file_tables()}

    def draws_behind(self, labels: Iterable[str]) -> set[str]:
        """Return the names of the draws that must be made again to change the keys of these questions."""
        draws = [each.draws for each in self.sample.dependencies]
        pairs = zip(self.script.statements, draws, strict=True)
        if any(kind_of(statement.node).is_random and len(own) > 1 for statement, own in pairs):
            return set().union(*draws)  # One draw sets the range of another, so none can be kept.
        positions = {step.name: position for position, step in enumerate(self.sample.steps)}
        # The variables in an expression reach the question without passing through a result.
        steps = (step for label in labels for step in self._asked[label] or [positions[label]])
        return set().union(*(draws[step] for step in steps))

    def solved_variant(self, sampler: VariantSampler) -> SolvedVariant:
        """Compute the questions and keys of the variant that the sampler draws."""
        plan = self._check(sampler) if self.varies else self.sample
        asked = self._asked
        needed = set().union(*asked.values())
        needed = needed.union(*(plan.steps[step].compared_steps for step in needed))
        cache_keys = {
            step: repr([(name, sampler.dealt[name]) for name in sorted(plan.dependencies[step].draws)])
            for step in needed
        }
        cached = {step: found for step in needed if (found := self._cache[step].get(cache_keys[step]))}
        known = {position: step.entry for position, step in enumerate(plan.steps) if position not in needed}
        known |= {step: each.entry for step, each in cached.items()}
        keys = {label: key for each in cached.values() for label, key in each.keys.items()}
        entries = interpreter.run(plan, self._workers, known).entries
        # With no variants, everyone gets the options in the same order.
        dealer = sampler if self.varies else VariantSampler(None, sampler.dealt)
        try:
            variant = SolvedVariant(plan, entries, keys, dealer)
        except EvaldslError as error:
            raise EvaldslError(error.faults, self.language) from None
        sampler.dealt |= dealer.dealt
        for step in needed - cached.keys():
            values = ((each.label, each.value_key) for each in variant.questions)
            keys = {
                label: key for label, key in values if key and not key.is_stated and asked[label][0] == step
            }
            self._store(step, cache_keys[step], _CachedStep(variant.entries[step], keys))
        return variant

    def _check(self, sampler: VariantSampler | None) -> Plan:
        environment = self.environment._replace(sampler=sampler, tables=self._tables)
        return driver.check(self.script, environment, self._statements)

    def _store(self, step: int, cache_key: str, solved: _CachedStep) -> None:
        recent = self._cache[step]
        recent[cache_key] = solved
        results = [*solved.entry.results, *(each for key in solved.keys.values() for each in key.compared)]
        is_large = any(getattr(result, "predictions", None) for result in results)
        if len(recent) > (1 if is_large else MAX_CACHED_RESULTS):
            del recent[next(iter(recent))]


def _asked_steps(plan: Plan) -> dict[str, list[int]]:
    """Return the steps that each question's keys refer to, by the question's label."""
    return {
        step.name: [reference.address.step for reference in step.action.references]
        for step in plan.steps
        if step.name and isinstance(step.action, Question)
    }


def table_digest(table: Table) -> str:
    """Hash the table's cells, in a way that does not depend on line endings or on the machine."""
    digest = hashlib.sha256()
    for column in table.columns:
        digest.update("\0".join([column.name, *(column.labels or ()), "\n"]).encode(errors="replace"))
        values = column.values.astype("<f8")
        values[column.missing()] = float("-inf")
        digest.update(values.tobytes())
    return digest.hexdigest()
