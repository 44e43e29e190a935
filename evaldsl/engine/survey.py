"""What a whole script says that bears on each of its tables."""

from collections.abc import Iterable, Iterator, Sequence

from evaldsl.language import nodes
from evaldsl.language.nodes import Statement


def hidden_columns(statements: Iterable[Statement]) -> tuple[str, ...]:
    """The columns that `group`, `folds`, `column`, `score` or a join key names anywhere."""
    words: list[nodes.Word] = []
    for node, _, _ in statements:
        if isinstance(node, nodes.Data | nodes.ElsewhereModel):
            words += [
                node.clauses[key].values[0] for key in ("group", "column", "score") if key in node.clauses
            ]
        if isinstance(node, nodes.Data):
            words += [key for join in node.joins for key in join.keys]
        if isinstance(node, nodes.Test) and node.strategy.head.keyword == "folds":
            words += node.strategy.values
    return tuple(dict.fromkeys(word.text for word in words))


def rules_in(statements: Iterable[Statement]) -> Iterator[nodes.Rule]:
    for node, _, _ in statements:
        if isinstance(node, nodes.Rule):
            yield node
        elif isinstance(node, nodes.RulesModel):
            yield from rules_in(node.rules)


def rule_targets(statements: Sequence[Statement], position: int) -> list[str]:
    """The targets that rules name (`-> play=yes`), of the rules that the data at this position will meet."""
    later = range(position + 1, len(statements))
    end = next((i for i in later if isinstance(statements[i].node, nodes.Data)), len(statements))
    used = next(
        (i for i in later if isinstance(statements[i].node, nodes.Test | nodes.Describe | nodes.Predict)), end
    )
    start = max((i for i in range(min(used, end)) if isinstance(statements[i].node, nodes.Reset)), default=0)
    return list(dict.fromkeys(rule.target.text for rule in rules_in(statements[start:end]) if rule.target))


def has_data(statements: Iterable[Statement]) -> bool:
    return any(isinstance(statement.node, nodes.Data) for statement in statements)
