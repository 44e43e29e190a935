"""Checks `measure`, and finds the measures that apply to a later statement."""

from evaldsl.diagnostics import Message, user_error
from evaldsl.engine.checker.scope import Scope, abandon_statement
from evaldsl.language import nodes
from evaldsl.language.nodes import Word
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.measures.names import canonical_name, measure_hint


def check_measures(scope: Scope, node: nodes.Measures) -> None:
    keys = []
    for word in node.names:
        with scope.collect_errors(word.location):
            keys.append(measure_key(word))
    scope.measures = tuple(dict.fromkeys(keys))


def measure_key(word: Word) -> str:
    if (key := canonical_name(word.keyword)) not in MEASURES:
        cause = Message("engine.compare.no_measure", measure=word.text)
        raise user_error(cause, measure_hint(word.text, list(MEASURES)), word.location)
    return key


def primary_measure(scope: Scope) -> str:
    return scope.measures[0] if scope.measures else "mean_cost" if scope.costs else "error"


def require_costs(scope: Scope, *keys: str) -> None:
    """Refuse a measure of costs if the script has declared none."""
    for key in keys:
        if MEASURES[key].needs == "costs" and not scope.costs:
            if "cost" in scope.unresolved:
                abandon_statement()
            raise user_error(Message("primary_measure.no_costs", measure=key), Message("engine.cost_example"))


def given_measures(scope: Scope, has_matrix: bool) -> tuple[str, ...]:
    """Return those of the chosen measures that apply to a `given`."""
    needs = ("errors", "classes", "costs") if has_matrix else ("errors",)
    keys = tuple(key for key in scope.measures if MEASURES[key].needs in needs)
    require_costs(scope, *keys)
    return keys
