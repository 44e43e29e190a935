"""A test's strategy and the options that belong to it."""

from fractions import Fraction

from evaldsl import limits
from evaldsl.diagnostics import Message, Notice, refusal
from evaldsl.engine import quantities
from evaldsl.engine.checks.intervals import refuse_clauses
from evaldsl.engine.scope import Scope
from evaldsl.engine.sources import READING
from evaldsl.evaluation.strategies import KINDS, Strategy
from evaldsl.language import nodes

MANNERS = ("stratified", "unstratified", "ordered")
MOST_SIZES = 100


def strategies(scope: Scope, node: nodes.Test) -> tuple[Strategy, ...]:
    """One for each holdout share."""
    name, clauses = node.strategy.head.keyword, node.clauses
    kind = KINDS[name]
    # A plain holdout is unstratified, so saying so is no fault.
    allowed = (*kind.manners, "unstratified") if name == "holdout" else kind.manners
    refuse_clauses(scope, clauses, [manner for manner in MANNERS if manner not in allowed], name)
    refuse_clauses(
        scope, clauses, [*(() if name == "on" else READING), *(() if kind.holds_out else ("curve",))], name
    )
    plain = "stratified" if name == "kfold" else "unstratified"
    manner = next((manner for manner in kind.manners if manner in clauses and manner != plain), None)
    strategy = Strategy(name, manner=manner, seed=scope.seed)
    if "seed" in clauses:
        with scope.noting(clauses["seed"].head.place):
            strategy = strategy._replace(seed=quantities.seed(scope, clauses["seed"].values[0]))
    if "repeat" in clauses:
        with scope.noting(clauses["repeat"].head.place):
            if not strategy.has_chance:
                cause = Message("engine.test.no_chance", strategy=f"{name} ordered" if manner else name)
                raise refusal(cause, Message("engine.remove", option="repeat"))
            strategy = strategy._replace(
                repeats=quantities.whole(scope, clauses["repeat"].values[0], 1, limits.REPEATS)
            )
    if name == "kfold":
        return (strategy._replace(folds=quantities.whole(scope, node.strategy.values[0], 2)),)
    return (
        tuple(strategy._replace(share=share) for share in _shares(scope, node))
        if name == "holdout"
        else (strategy,)
    )


def curve_sizes(scope: Scope, node: nodes.Test) -> int:
    if "curve" in node.clauses:
        with scope.noting(node.clauses["curve"].head.place):
            return quantities.whole(scope, node.clauses["curve"].values[0], 2, MOST_SIZES)
    return 0


def _shares(scope: Scope, node: nodes.Test) -> list[Fraction]:
    of_training = "train" in node.clauses
    shares: list[Fraction] = []
    for word in node.strategy.values:
        for typed in quantities.shares(scope, word, ends=False):
            share = 1 - typed if of_training else typed
            if share > Fraction(1, 2) and not of_training and len(node.strategy.values) == 1:
                message = Message("engine.test.large_test_part", share=float(share), typed=word.typed)
                scope.draft.notices.append(Notice("large-test-part", message))
            if share not in shares:
                shares.append(share)
    if len(shares) > MOST_SIZES:
        raise refusal(Message("engine.test.too_many_shares", limit=MOST_SIZES))
    return shares
