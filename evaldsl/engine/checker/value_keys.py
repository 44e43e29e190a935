"""Checks a key that is a value: a reference to a result, an expression, or yes or no."""

from collections.abc import Sequence
from typing import get_args, get_origin

from evaldsl.diagnostics import Location, Message, normalize_name, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.expressions import check_expression, is_number, resolve_operand
from evaldsl.engine.checker.scope import Scope
from evaldsl.language import nodes
from evaldsl.results.comparisons.swapping import SWAPPED
from evaldsl.results.records import Bounds, Interval

_MACHINE_DEPENDENT = ("learn_seconds", "classify_seconds", "learn_bytes", "classify_bytes")
_YES_OR_NO = {
    "yes": True,
    "true": True,
    "si": True,
    "verdadero": True,
    "no": False,
    "false": False,
    "falso": False,
}


def check_alternatives(scope: Scope, keys: Sequence[nodes.AnswerKey]) -> list[plan.ValueKey]:
    """Check the keys that `or` joins. They must take the same form of answer, which the handout states."""
    checked = [check_value_key(scope, key) for key in keys]
    for key, each in zip(keys[1:], checked[1:], strict=True):
        if _answer_kind(each) != _answer_kind(checked[0]):
            assert key.value is not None
            raise user_error(Message("keys.mixed_forms"), None, _location(key.value))
    return checked


def check_value_key(scope: Scope, key: nodes.AnswerKey) -> plan.ValueKey:
    node = key.value
    assert node is not None
    within = None if key.amount is None else float(literals.number(scope, key.amount))
    if key.amount and within is not None and within < 0:
        raise user_error(Message("engine.ask.within"), None, key.amount.location)
    if isinstance(node, nodes.Reference) and not is_number(scope, node.whole):
        if (answer := _YES_OR_NO.get(normalize_name(node.whole.text))) is not None:
            return plan.YesNoKey(answer)
        reference = _resolve_value(scope, node)
        _check_askable(scope, reference, _location(node))
        return plan.ReferenceKey(reference, within)
    expression = check_expression(scope, node)
    for reference in plan.references_in(expression):
        _check_askable(scope, reference, _location(node))
    return plan.ExpressionKey(_written(node), expression, within)


def _answer_kind(key: plan.ValueKey) -> object:
    if not isinstance(key, plan.ReferenceKey):
        return bool if isinstance(key, plan.YesNoKey) else float
    return {int: float, Bounds: Interval}.get(key.reference.kind, key.reference.kind)


def _location(node: nodes.Expression) -> Location:
    return node.function.location if isinstance(node, nodes.Call) else node.whole.location


def _written(node: nodes.Expression, is_operand: bool = False) -> str:
    """Write an expression in one standard way, by which variants.json names its value."""
    if isinstance(node, nodes.Reference):
        return node.whole.typed
    name = node.function.keyword
    if name.isalnum():
        return f"{name}({', '.join(map(_written, node.operands))})"
    text = f" {name} ".join(_written(each, is_operand=True) for each in node.operands)
    return f"({text})" if is_operand else text


def _resolve_value(scope: Scope, node: nodes.Reference) -> plan.Reference:
    """Resolve the key. A comparison's `significant` is a yes or a no, according to its `better`."""
    if len(node.parts) < 2 or node.parts[-1].keyword != "significant":
        return resolve_operand(scope, node)
    better = node.parts[-1]._replace(text="better")
    return resolve_operand(scope, node._replace(parts=(*node.parts[:-1], better)))._replace(kind=bool)


def _check_askable(scope: Scope, reference: plan.Reference, location: Location) -> None:
    if reference.stored:
        raise user_error(Message("expressions.stored.not_key"), None, location)
    if reference.keys[-1] in _MACHINE_DEPENDENT:
        cause = Message("assign.of_machine", text=reference.text)
        raise user_error(cause, Message("assign.ask_other"), location)
    if not _is_answerable(reference.kind):
        cause = Message("engine.ask.not_value", text=reference.text)
        raise user_error(cause, Message("engine.reference.example"), location)
    statement = scope.script.statements[reference.address.step].node
    is_interval = reference.keys[0] == "interval" or reference.keys[:2] == (SWAPPED, "interval")
    if is_interval and "method" not in getattr(statement, "clauses", ()):
        if isinstance(statement, nodes.Test | nodes.Given):
            raise user_error(Message("engine.ask.no_method"), Message("engine.ask.add_method"), location)
        if isinstance(scope.actions.get(reference.address.step), plan.ComparePairs):
            raise user_error(Message("engine.ask.no_method"), Message("assign.add_method"), location)


def _is_answerable(kind: object) -> bool:
    """Tell whether a student can type a value of this type as an answer."""
    if get_origin(kind) is tuple:
        return get_args(kind)[0] in (int, float) or get_origin(get_args(kind)[0]) is tuple
    return kind in (int, float, str, bool, Interval, Bounds)
