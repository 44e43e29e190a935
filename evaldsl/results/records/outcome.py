"""The output of a whole script, with an entry for each statement."""

from dataclasses import dataclass

from evaldsl.data.table import Provenance
from evaldsl.diagnostics import WarningRecord
from evaldsl.results.records.base import Result
from evaldsl.results.shown_content import Content


@dataclass(frozen=True)
class Passage:
    """A `section`, `note`, `table` or `picture` of the script, as plain text."""

    kind: str
    text: str


@dataclass(frozen=True)
class DataUsed:
    """A table that a statement loaded."""

    name: str
    rows: int
    columns: int
    target: str | None
    positive: str | None
    origins: tuple[Provenance, ...]
    notices: tuple[WarningRecord, ...] = ()


@dataclass(frozen=True)
class ModelUsed:
    """A model, as the script declares it."""

    name: str
    statements: tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    """The output of one statement. Its results are ordered by table, holdout share and model."""

    line: int
    statement: str
    """The statement as it was typed."""
    passage: Passage | None = None
    data: tuple[DataUsed, ...] = ()
    models: tuple[ModelUsed, ...] = ()
    results: tuple[Result, ...] = ()
    notices: tuple[WarningRecord, ...] = ()
    """The warnings that concern the whole statement."""
    keyword: str = ""
    """The statement's first word, if it is one that `show` and `hide` can apply to."""
    asked: frozenset[str] = frozenset()
    """The items that `show` asked for, even if `hide` came later, since they may add keys to the JSON."""
    hidden: frozenset[str] = frozenset()
    requests: tuple[tuple[str, tuple[int, ...]], ...] = ()
    """For a `show` statement, each item that it names, with the positions of the entries that it is for."""
    content: Content = ()
    """The text, tables and pictures that a note, a question, a `table` or a `picture` shows."""


@dataclass(frozen=True)
class Outcome:
    """The output of a whole script."""

    script: str
    script_name: str
    language: str
    title: str | None
    author: str | None
    entries: tuple[Entry, ...]
    libraries: tuple[str, ...] = ()
    """The distributions that external models came from, whose versions the report gives."""

    @property
    def results(self) -> tuple[Result, ...]:
        return tuple(result for entry in self.entries for result in entry.results)
