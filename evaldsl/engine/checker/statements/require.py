"""Checks `require`, which compares two expressions over the results."""

from evaldsl.diagnostics import Message, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker.expressions import check_expression
from evaldsl.engine.checker.scope import Scope, abandon_statement
from evaldsl.language import nodes
from evaldsl.results.records import Comparison
from evaldsl.stats.measures import MEASURES

# Apart from the measures, these keys hold fractions.
_FRACTIONS = {"low", "high", "margin", "p", "p_adjusted", "difference", "standard_error"}
_FRACTIONS |= {"fold_mean", "fold_rates", "fold_sd"}
_UNBOUNDED = {key for key, measure in MEASURES.items() if measure.is_unbounded}


def check_require(scope: Scope, node: nodes.Require) -> plan.Require:
    bound = None
    with scope.collect_errors(scope.step.statement.location):  # Both sides are checked, even if one fails.
        bound = check_expression(scope, node.bound)
    value = check_expression(scope, node.value)
    if bound is None:
        abandon_statement()
    for reference, number, typed in ((value, bound, node.bound), (bound, value, node.value)):
        if isinstance(reference, plan.Reference) and isinstance(number, float):
            assert isinstance(typed, nodes.Reference)
            word = typed.whole
            if number > 1 and not word.percent and _is_fraction(scope, reference):
                cause = Message("engine.reference.is_fraction", text=reference.text, word=word.text)
                raise user_error(cause, Message("engine.number.percent", word=word.text), word.location)
    if not [*plan.references_in(value), *plan.references_in(bound)]:
        cause = Message("engine.reference.not_one", text=node.texts[0])
        raise user_error(cause, Message("engine.reference.example"))
    value_text, bound_text = (" ".join(text.split()) for text in node.texts)
    return plan.Require(
        value, node.relation, bound, value_text, None if isinstance(bound, float) else bound_text
    )


def _is_fraction(scope: Scope, reference: plan.Reference) -> bool:
    """Tell whether the value is at most 1, so that a bound such as 75 was surely meant as 75%."""
    names = [key for key in reference.keys if isinstance(key, str)]
    if "probabilities" in names:
        return True
    if reference.stored:
        measured = reference.stored.get("measure")
    else:
        schema = scope.results[reference.address.step].schemas[reference.address.result]
        measured = schema.path[0] if schema.record is Comparison else None
    if _UNBOUNDED & {*names, measured} and not names[-1].startswith("p"):
        return False
    return names[-1] in _FRACTIONS or (names[-1] in MEASURES and MEASURES[names[-1]].range[1] == 1)
