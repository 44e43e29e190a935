"""A first pass over the whole script, for the facts that a `data` statement needs from later ones."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from evaldsl.language import nodes
from evaldsl.language.nodes import Statement
from evaldsl.language.statement_kinds import kind_of
from evaldsl.splits.strategies import STRATEGIES


class Prescan:
    """Finds the columns that learners must not see, and the targets that rules name."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        numbered = [(position, statement.node) for position, statement in enumerate(statements)]
        self._data = [position for position, node in numbered if isinstance(node, nodes.Data)]
        self._uses = [position for position, node in numbered if kind_of(node).uses_data]
        self._resets = [position for position, node in numbered if isinstance(node, nodes.Reset)]
        self._length = len(statements)
        self._targets = [
            (position, rule.target.text)
            for position, each in enumerate(statements)
            for rule in rules_in([each])
            if rule.target
        ]
        self._statements = statements
        self.has_learner = any(isinstance(node, nodes.LearnerModel) for node, _, _ in statements)
        self.has_test = any(isinstance(node, nodes.Test) for node, _, _ in statements)
        self.has_data = bool(self._data)
        self.hidden_columns = tuple(
            dict.fromkeys(word.text for node, _, _ in statements for word in _hidden_by(node))
        )
        """The columns that `group`, `folds`, a model of predictions or a join key names anywhere."""
        self.unit_columns = tuple(
            word.text
            for node, _, _ in statements
            if isinstance(node, nodes.Data)
            for word in _hidden_by(node)
        )
        """The hidden columns that are groups or join keys."""
        self.has_test_set = any(
            isinstance(node, nodes.Test) and STRATEGIES[node.strategy.head.keyword].argument == "table"
            for node, _, _ in statements
        )

    @cached_property
    def words(self) -> tuple[str, ...]:
        """Every word of the script that may name a column to be read."""
        return tuple(dict.fromkeys(_words_in(self._statements)))

    def rule_targets(self, position: int) -> list[str]:
        """Return the targets (`-> play=yes`) of the rules that apply to the data at this position."""
        end = self._next(self._data, position)
        resets = bisect_left(self._resets, min(self._next(self._uses, position), end))
        start = self._resets[resets - 1] if resets else 0
        return list(dict.fromkeys(target for at, target in self._targets if start <= at < end))

    def _next(self, positions: list[int], after: int) -> int:
        later = bisect_right(positions, after)
        return positions[later] if later < len(positions) else self._length


def rules_in(statements: Iterable[Statement]) -> Iterator[nodes.Rule]:
    """Yield the rules of the statements, including those inside a `model … = rules` block."""
    for node, _, _ in statements:
        if isinstance(node, nodes.Rule):
            yield node
        elif isinstance(node, nodes.RulesModel):
            yield from rules_in(node.rules)


def _words_in(part: object) -> Iterator[str]:
    if isinstance(part, nodes.Word):
        yield part.text
    elif isinstance(part, Mapping):
        yield from _words_in([clause.values for keyword, clause in part.items() if keyword != "ignore"])
    elif isinstance(part, nodes.PrecomputedModel | nodes.LearnerModel):
        yield from _words_in(part.clauses)  # A model is often named after its column.
    elif isinstance(part, tuple | list):
        for each in part:
            yield from _words_in(each)


def _hidden_by(node: nodes.Node) -> Iterator[nodes.Word]:
    if isinstance(node, nodes.Data | nodes.PrecomputedModel):
        for key in ("group", "column", "score", "confidence"):
            yield from node.clauses[key].values if key in node.clauses else ()
    if isinstance(node, nodes.Data):
        yield from (key for join in node.joins for key in join.keys)
    if isinstance(node, nodes.Test) and STRATEGIES[node.strategy.head.keyword].argument == "column":
        yield from node.strategy.values
