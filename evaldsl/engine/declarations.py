"""Models and costs as declared, before they meet a table."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from evaldsl.diagnostics import Place
from evaldsl.language.nodes import Statement, Word
from evaldsl.learners.base import Learner

Options = Mapping[str, object]


class Trainable(NamedTuple):
    learner: str
    """Its plain name, or the class of an outside one."""
    build: Callable[[Options, int], Learner]
    """From options and a seed."""
    options: Options
    """With the defaults of a built-in learner."""
    tuned: tuple[Options, ...] = ()
    """The candidates of `best`, as the options in which they differ."""
    ignore: tuple[Word, ...] = ()
    is_outside: bool = False


class RuleList(NamedTuple):
    rules: tuple[Statement, ...]


class Elsewhere(NamedTuple):
    column: Word | None
    score: Word | None
    threshold: float | None


class Declared(NamedTuple):
    name: str
    family: str
    """The name before a list of options made several models of it."""
    place: Place
    statements: tuple[str, ...]
    recipe: Trainable | RuleList | Elsewhere
    by_cost: bool = False


class Price(NamedTuple):
    actual: Word
    predicted: Word
    amount: float
