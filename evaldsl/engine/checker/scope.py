"""The state of the checker at one point of a script: declared names, settings and the current data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, NoReturn

from evaldsl.data.dataset import ColumnRoles, Dataset
from evaldsl.data.io.sources import ReadOptions
from evaldsl.data.published_results import ScoreTable
from evaldsl.data.table import Table
from evaldsl.diagnostics import (
    Diagnostic,
    EvaldslError,
    Location,
    Message,
    WarningRecord,
    normalize_name,
    user_error,
)
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker.prescan import Prescan
from evaldsl.engine.checker.tracking import TrackedAttribute, TrackedDict, TrackedState
from evaldsl.engine.declarations import CostDeclaration, Credit, ModelDeclaration
from evaldsl.engine.plan import Action
from evaldsl.engine.table_cache import TableCache
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.language.nodes import Script, Statement, Word
from evaldsl.results.records import DataUsed, Estimate, ModelUsed, Passage
from evaldsl.results.shown_content import Content, ShownTable

# These keywords can stand where a declared name does, so they cannot be declared.
RESERVED = ("as", "by", "confidence", "data", "manual", "method", "script")


class CurrentData(NamedTuple):
    """The tables of the latest `data` statement. There are none if it had an error."""

    datasets: tuple[Dataset, ...] = ()
    roles: ColumnRoles = ColumnRoles()
    options: ReadOptions = ReadOptions()


class ResultSchema(NamedTuple):
    """What is known of a result before it is computed, which is enough to resolve references to it."""

    record: type
    path: tuple[str, ...] = ()
    """The names, such as the table and the model, that distinguish it from its statement's other results."""
    known: Mapping[str, Sequence[str]] = {}
    """The keys that each of its mapping fields will have."""
    design: EvaluationDesign | None = None
    has_costs: bool = False
    measures: tuple[str, ...] = ()
    """The measures that a `measure` statement chose for it."""


class DeclaredResults(NamedTuple):
    """The results that one step will produce."""

    step: int
    schemas: tuple[ResultSchema, ...] = ()
    scores: ScoreTable | None = None
    """The table of `given … = errors`, which can be compared but produces no result itself."""
    stored: tuple[Mapping[str, Any], ...] = ()
    """The JSON results of an earlier run, for `given … = results`."""

    @property
    def tested_models(self) -> list[str]:
        """Return the names of the models of a `test`, or none for any other statement."""
        return list({each.path[-1]: None for each in self.schemas if each.record is Estimate and each.path})


@dataclass
class StepBuilder:
    """Collects what the check of one statement contributes to the plan, apart from its action."""

    statement: Statement
    name: str | None = None
    passage: Passage | None = None
    content: Content = ()
    sample: Table | None = None
    data: list[DataUsed] = field(default_factory=list)
    models: list[ModelUsed] = field(default_factory=list)
    notices: list[WarningRecord] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)
    outputs: list[tuple[Path, Word]] = field(default_factory=list)
    libraries: set[str] = field(default_factory=set)
    redraw: "Callable[[Scope], None] | None" = None
    """Repeats the draw of `vary` for another variant, so that the rest of its check can be reused."""


class Scope:
    """Whatever one statement passes on to another is a tracked attribute or a tracked dictionary.

    That is how dependencies are recorded. A tracked value is replaced, and never changed in place.
    """

    seed = TrackedAttribute(1)
    seed_stated = TrackedAttribute(False)
    confidence = TrackedAttribute(0.95)
    measures = TrackedAttribute[tuple[str, ...]](())
    credit = TrackedAttribute(Credit())
    current = TrackedAttribute[CurrentData | None](None)
    models = TrackedAttribute[Mapping[str, ModelDeclaration]]({})
    costs = TrackedAttribute[tuple[CostDeclaration, ...]](())

    def __init__(self, script: Script, environment: Environment, language: str) -> None:
        self.script, self.environment, self.language = script, environment, language
        self._sampler = environment.sampler or VariantSampler(Random(1))
        self.tables = environment.tables or TableCache()
        self.step: StepBuilder
        self.errors: list[Diagnostic] = list(script.faults)
        self.unresolved: set[str] = set()
        """The names and keywords of statements with errors. Errors that only follow from those are hidden."""

        self.state = TrackedState()
        self.texts = TrackedDict[str, str](self.state, "texts")
        self.variables = TrackedDict[str, tuple[Fraction, ...]](self.state, "variables")
        self.declared_at = TrackedDict[str, Location](self.state, "declared_at")
        self.actions = TrackedDict[int, Action](self.state, "actions")
        self.results = TrackedDict[int, DeclaredResults](self.state, "results")
        self.named_results = TrackedDict[str, DeclaredResults](self.state, "named_results")
        self.given_tables = TrackedDict[str, ShownTable](self.state, "given_tables")

    @cached_property
    def prescan(self) -> Prescan:
        return Prescan(self.script.statements)

    @property
    def position(self) -> int:
        """Return the index of the statement that is being checked."""
        return len(self.state.dependencies)

    def report(self, location: Location, message: Message, hint: Message | None = None) -> None:
        """Record an error and go on checking the statement."""
        self.errors.append(Diagnostic(message, hint, location))

    @contextmanager
    def collect_errors(self, location: Location) -> Iterator[None]:
        """Record any error that the block raises, and go on after the block."""
        try:
            yield
        except EvaldslError as error:
            self.errors += error.at(location).faults

    @contextmanager
    def abandon_after_errors(self) -> Iterator[None]:
        """Abandon the statement at the end of the block if any error was recorded within it."""
        before = len(self.errors)
        yield
        if len(self.errors) > before:
            abandon_statement()

    def declare(self, word: Word, reserved: Sequence[str] = RESERVED) -> str:
        """Declare a name and return it. An invalid or duplicate name is reported."""
        name, key = word.text, normalize_name(word.text)
        if word.form == "argument":  # No script refers to it, so it may be any text.
            return name
        earlier = self.declared_at.get(key)
        if "." in name:
            hint = Message("engine.name.undot", name=name.replace(".", "_"))
            self.report(word.location, Message("engine.name.dotted", name=name), hint)
        elif word.keyword in reserved:
            cause = Message("engine.name.reserved", name=name)
            self.report(word.location, cause, Message("engine.name.rename"))
        elif earlier:
            cause = Message("engine.name.taken", name=name, line=earlier.line)
            self.report(word.location, cause, Message("engine.name.rename"))
        self.declared_at[key] = earlier or word.location
        return name

    def declare_results(
        self,
        name: Word | None,
        schemas: Sequence[ResultSchema] = (),
        scores: ScoreTable | None = None,
        stored: tuple[Mapping[str, Any], ...] = (),
    ) -> None:
        """Declare the results of the current statement, so that later statements can refer to them."""
        declared = self.results[self.position] = DeclaredResults(
            self.position, tuple(schemas), scores, stored
        )
        if name:
            self.step.name = self.declare(name)
            self.named_results[name.text] = declared

    def latest_results(self) -> Iterator[DeclaredResults]:
        """Yield the declared results, latest first. A statement depends only on those that it consumes."""
        return (self.results[step] for step in reversed(list(self.results)))

    def record_model(self, model: ModelDeclaration, implied: tuple[str, ...] = ()) -> None:
        """Record that the statement uses a model, whose declaration the report may then show."""
        self.step.models.append(ModelUsed(model.name, (*model.statements, *implied)))

    def sampler_for(self, name: str) -> VariantSampler:
        """Return the sampler, and record that the current statement makes the draw with this name."""
        self.state.trace.draws.add(name)
        return self._sampler

    def unknown_name(self, word: Word, cause: Message, hint: Message | None) -> EvaldslError:
        """Return the error for an unknown name. It is empty if a statement with an error may declare it."""
        if any(word.text == name or word.text.startswith(f"{name}_") for name in self.unresolved):
            return EvaldslError([])
        return user_error(cause, hint, word.location)


def abandon_statement() -> NoReturn:
    """Stop checking the current statement, because of an error that has already been reported."""
    raise EvaldslError([])
