"""The options that ask for an interval, which `test` and `given` share."""

from collections.abc import Sequence

from evaldsl.diagnostics import Message, refusal, suggestion
from evaldsl.engine import quantities
from evaldsl.engine.scope import Scope, Slot
from evaldsl.evaluation.design import Design
from evaldsl.language.nodes import Clauses, Word
from evaldsl.results.error_rates import Asked, methods_for
from evaldsl.results.records import Estimate
from evaldsl.stats.intervals import METHODS
from evaldsl.stats.measures import MEASURES


def level(scope: Scope, clauses: Clauses) -> float:
    if "confidence" in clauses:
        with scope.noting(clauses["confidence"].head.place):
            return quantities.confidence(scope, clauses["confidence"].values[0])
    return scope.confidence


def asked(scope: Scope, clauses: Clauses, designs: Sequence[Design], seed: int) -> Asked:
    """A method must apply to each design that has an interval at all."""
    method = None
    if "method" in clauses:
        [word] = clauses["method"].values
        with scope.noting(word.place):
            method = _method(word, designs)
    side = next((side for side in ("upper", "lower") if side in clauses), "both")
    return Asked(level(scope, clauses), method, side, seed)


def estimate_slot(
    design: Design, path: tuple[str, ...], classes: Sequence[str] = (), priced: bool = False
) -> Slot:
    known = {
        "intervals": methods_for(design),
        "bounds": list(MEASURES),
        "per_class": classes,
        "confusion": classes,
    }
    return Slot(Estimate, path, known, design, priced)


def refuse_clauses(scope: Scope, clauses: Clauses, keywords: Sequence[str], statement: str) -> None:
    for head in (clauses[keyword].head for keyword in keywords if keyword in clauses):
        cause = Message("engine.not_for", option=head.keyword, statement=statement)
        scope.fault(head.place, cause, Message("engine.remove", option=head.keyword))


def _method(word: Word, designs: Sequence[Design]) -> str:
    if word.keyword not in METHODS:
        raise refusal(Message("engine.no_method", method=word.text), suggestion(word.text, METHODS))
    for design in designs:
        if (apply := methods_for(design)) and word.keyword not in apply:
            key = (
                "engine.method_needs_rows" if design.strategy == "fold_rates" else "engine.method_needs_folds"
            )
            raise refusal(Message(key, method=word.keyword), Message("common.choices", names=apply))
    return word.keyword
