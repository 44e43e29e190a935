"""Models, costs and credit as the script declares them, before they are bound to a table."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from evaldsl.diagnostics import Location
from evaldsl.language.nodes import Statement, Word
from evaldsl.learners.base import Learner
from evaldsl.stats.threshold_choice import ThresholdGoal

Options = Mapping[str, object]


class LearnerSpec(NamedTuple):
    """A learner to train. `build` takes options and a seed."""

    learner: str
    """The name of a built-in learner, or the class name of a library's estimator."""
    build: Callable[[Options, int], Learner]
    options: Options
    """For a built-in learner these include the defaults."""
    tuned: tuple[Options, ...] = ()
    """Each candidate of `best` is given by the options in which it differs from the others."""
    ignore: tuple[Word, ...] = ()
    is_library: bool = False
    only: tuple[Word, ...] = ()
    listed: Options = {}
    """The options in which it differs from the other models that one statement declares."""
    weka_flags: str | None = None
    """The flags of a learner that runs in Weka, or None for any other."""


class RuleListSpec(NamedTuple):
    """The first `size` statements of `shared`, which longer lists may extend so as not to copy it."""

    shared: list[Statement]
    size: int = 0

    @property
    def rules(self) -> list[Statement]:
        return self.shared[: self.size]

    def followed_by(self, rule: Statement) -> "RuleListSpec":
        shared = self.shared if len(self.shared) == self.size else self.rules
        shared.append(rule)
        return RuleListSpec(shared, self.size + 1)


class PrecomputedSpec(NamedTuple):
    column: Word | None
    scores: tuple[Word, ...]
    """One column of scores for the positive class, or a column of probabilities for each class."""
    confidence: Word | None


class ModelDeclaration(NamedTuple):
    name: str
    family: str
    """The name that the statement gives. A list of option values declares several models of one family."""
    location: Location
    texts: tuple[str, ...]
    """The statements that declare it, apart from rules."""
    spec: LearnerSpec | RuleListSpec | PrecomputedSpec
    by_cost: bool = False
    threshold: float | ThresholdGoal | None = None
    """A fixed threshold, or the goal of one that is chosen in training."""

    @property
    def statements(self) -> tuple[str, ...]:
        rules = self.spec.rules if isinstance(self.spec, RuleListSpec) else ()
        return (*self.texts, *(rule.text for rule in rules))


class Credit(NamedTuple):
    """The shares of a question's points that follow-through and a known slip earn."""

    follows: float = 1.0
    slip: float = 0.5


class CostDeclaration(NamedTuple):
    actual: Word
    predicted: Word
    amount: float
