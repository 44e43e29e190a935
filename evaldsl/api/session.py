"""Checks and runs a script again and again while it is edited, computing only what each edit affects."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple

from evaldsl.api.results import Results
from evaldsl.data.io.sources import ReadOptions
from evaldsl.data.table import Table
from evaldsl.diagnostics import Diagnostic, EvaldslError, error_language
from evaldsl.engine import interpreter
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker import driver
from evaldsl.engine.checker.statements.test import count_fits
from evaldsl.engine.plan import Plan, Predict, Step, Test
from evaldsl.engine.result_cache import ResultCache, Reuse, StepKeys, step_keys
from evaldsl.engine.table_cache import TableCache
from evaldsl.evaluation.experiment import Experiment
from evaldsl.evaluation.fold_runner import BoundModel
from evaldsl.evaluation.thread_executor import POLL_SECONDS, ProgressCallback, ThreadExecutor
from evaldsl.language.grammar import tokenize
from evaldsl.language.parser import parse
from evaldsl.results.records import Outcome
from evaldsl.runtime.cancellation import cancelled_by, raise_if_cancelled

SLOW_SECONDS = 3.0
ONE_THREAD_SECONDS = 0.5
"""In less work than this, several threads would mostly wait for the GIL."""
# These are the rough costs of one fit, in seconds: for each cell of the table, and whatever the table's size.
CELL_COST, OWN_FIT_COST, LIBRARY_FIT_COST = 8e-8, 1e-4, 0.04


class CheckedScript(NamedTuple):
    """One version of the script. It can be run if it has no errors."""

    text: str
    plan: Plan
    errors: tuple[Diagnostic, ...]
    keys: list[StepKeys]

    @property
    def writes(self) -> list[str]:
        """Return the names of the files that the script writes."""
        return [step.writes for step in self.plan.steps if step.writes]


class Session:
    """The tables and results of one script. Checks take turns, as do runs, but one of each may overlap."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        """`path` is where the script is saved, and `name` is what errors and reports call it."""
        self.name = name or str(path)
        self._tables = TableCache()
        self._environment = Environment(path.parent, path, tables=self._tables)
        self._results = ResultCache()
        self._checking, self._running = Lock(), Lock()
        self._slowness = 1.0
        """How many times longer than expected the latest run took, if it was slow."""

    def check(self, text: str) -> CheckedScript:
        """Return the script with its errors. A table is read again only if its file has changed."""
        script = parse(text, self.name)
        with self._checking:
            plan, errors = driver.check_leniently(script, self._environment)
        return CheckedScript(text, plan, tuple(errors), [] if errors else step_keys(script.statements, plan))

    def first_table(self, statement: str) -> Table | None:
        """Return the first file of a `data` statement as it is read without options, if it can be read."""
        name = next((token[1:-1] for token in tokenize(statement) if token.type == "STRING"), None)
        with self._checking, suppress(EvaldslError):
            if name:
                return self._tables.read(self._tables.find(name, self._environment.folder)[0], ReadOptions())
        return None

    def is_slow(self, checked: CheckedScript) -> bool:
        """Tell whether the work that earlier runs have not done is likely to take more than a few seconds."""
        return self._expected_seconds(checked) * self._slowness > SLOW_SECONDS

    def run(
        self,
        checked: CheckedScript,
        write: bool = False,
        cancel: Event | None = None,
        progress: ProgressCallback | None = None,
    ) -> Results:
        """Run the script. Unless `write` is true, `predict` reports its labels and writes no file."""
        if checked.errors:
            raise EvaldslError(checked.errors, checked.plan.language)
        plan = checked.plan
        if not write:
            plan = plan._replace(steps=tuple(map(_without_writing, plan.steps)))
        with cancelled_by(cancel), error_language(plan.language):
            while not self._running.acquire(timeout=POLL_SECONDS):
                raise_if_cancelled()
            try:
                return Results(plan, self._timed_run(checked._replace(plan=plan), progress))
            finally:
                self._running.release()

    def _timed_run(self, checked: CheckedScript, progress: ProgressCallback | None) -> Outcome:
        expected, start, modules = self._expected_seconds(checked), time.monotonic(), len(sys.modules)
        self._results.forget_old(checked.keys)
        try:
            reuse = Reuse(self._results, checked.keys)
            executor = ThreadExecutor(1 if expected < ONE_THREAD_SECONDS else None, progress)
            outcome = interpreter.run(checked.plan, executor, reuse=reuse)
        finally:
            taken = time.monotonic() - start
            # A run that imported a library says little about the next one.
            if expected and taken > SLOW_SECONDS and len(sys.modules) == modules:
                self._slowness = taken / expected
        if expected and taken <= SLOW_SECONDS:
            self._slowness = 1.0
        return outcome

    def _expected_seconds(self, checked: CheckedScript) -> float:
        return sum(
            _training_seconds(experiment, model)
            for step, keys in interpreter.pending_steps(checked.plan, Reuse(self._results, checked.keys))
            if isinstance(step.action, Test)
            for number, experiment in enumerate(step.action.experiments)
            for model in experiment.models
            if keys.estimates[number, model.name] not in self._results.estimates
        )


def _training_seconds(experiment: Experiment, model: BoundModel) -> float:
    cells = len(model.examples.target.values) * len(model.examples.features)
    one_fit = cells * CELL_COST + (LIBRARY_FIT_COST if model.learner.library else OWN_FIT_COST)
    return count_fits(experiment, model) * one_fit


def _without_writing(step: Step) -> Step:
    if isinstance(step.action, Predict):
        return step._replace(action=step.action._replace(path=None, file=None))
    return step
