"""Checks a model's option `threshold`, and that a test leaves rows on which to choose one."""

from collections.abc import Sequence

from evaldsl.diagnostics import Location, Message, error_location, user_error
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.scope import Scope
from evaldsl.engine.checker.statements.measures import measure_key
from evaldsl.engine.declarations import ModelDeclaration
from evaldsl.language.nodes import Clauses
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.threshold_choice import LEVEL_MEASURES, ThresholdGoal


def threshold_option(scope: Scope, clauses: Clauses, by_cost: bool) -> float | ThresholdGoal | None:
    if "threshold" not in clauses:
        return None
    head, (first, *rest) = clauses["threshold"]
    if by_cost or ("column" in clauses and "confidence" not in clauses):
        cause = Message("syntax.exclusive", option="threshold", other="decide=cost" if by_cost else "column")
        raise user_error(cause, Message("syntax.keep_one"), first.location)
    if not rest:
        if first.keyword == "best":
            raise user_error(Message("thresholds.best_by_what"), Message("thresholds.example"), head.location)
        return float(literals.number(scope, first))
    word = rest[0]
    key = measure_key(word)
    if first.keyword == "best":
        if MEASURES[key].uses_scores:
            cause = Message("thresholds.unaffected", measure=key)
            raise user_error(cause, Message("thresholds.example"), word.location)
        return ThresholdGoal(key)
    if key not in LEVEL_MEASURES:
        hint = Message("common.choices", names=[*LEVEL_MEASURES, "threshold best by …"])
        raise user_error(Message("thresholds.no_level", measure=key), hint, word.location)
    with error_location(rest[1].location):
        return ThresholdGoal(key, float(literals.share(scope, rest[1])))


def reject_chosen_thresholds(models: Sequence[ModelDeclaration], location: Location) -> None:
    """Refuse a test without held-out rows if a model's threshold would be chosen on the tested ones."""
    for model in models:
        if isinstance(model.threshold, ThresholdGoal):
            cause = Message("thresholds.same_rows", model=model.name)
            raise user_error(cause, Message("thresholds.hold_out"), location)
