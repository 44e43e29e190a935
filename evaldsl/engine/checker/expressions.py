"""Resolves the numbers, variables, references and functions in an expression."""

from evaldsl.diagnostics import EvaldslError, Message, error_location, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.references import resolve
from evaldsl.engine.checker.scope import Scope
from evaldsl.engine.expressions import FUNCTIONS, OPERATORS
from evaldsl.language import nodes
from evaldsl.language.number_literals import parse_fraction
from evaldsl.results.references import keys_of


def check_expression(scope: Scope, node: nodes.Expression) -> plan.Expression:
    with error_location(node.function.location if isinstance(node, nodes.Call) else node.whole.location):
        return _call(scope, node) if isinstance(node, nodes.Call) else _operand(scope, node)


def _call(scope: Scope, node: nodes.Call) -> plan.Call:
    operands, name = tuple(check_expression(scope, each) for each in node.operands), node.function.keyword
    function = OPERATORS.get(name) or FUNCTIONS.get(name)
    if function is None:
        # The nearest name would often have another meaning, as `log2` has for `log`.
        hint = Message("common.choices", names=list(FUNCTIONS))
        if any(sign in name for sign in "+-−/"):
            hint = Message("expressions.spaces")
        raise user_error(Message("expressions.unknown_function", name=node.function.text), hint)
    if not function.fewest <= len(operands) <= function.most:
        raise user_error(Message("expressions.operands", name=name, count=function.fewest))
    return plan.Call(name, operands)


def is_number(scope: Scope, word: nodes.Word) -> bool:
    """Tell whether an operand is a number or a variable, and so not a reference."""
    is_variable = word.form == "placeholder" or word.text in scope.variables
    return is_variable or word.percent or parse_fraction(word.text) is not None


def resolve_operand(scope: Scope, node: nodes.Reference) -> plan.Reference:
    """Resolve a reference. If it fails and holds an operator, the hint is to put spaces around that."""
    try:
        return resolve(scope, node)
    except EvaldslError as error:
        if node.whole.form == "bare" and any(sign in part.text for part in node.parts[-2:] for sign in "+-/"):
            raise EvaldslError(
                each._replace(hint=Message("expressions.spaces")) for each in error.faults
            ) from None
        raise


def _operand(scope: Scope, node: nodes.Reference) -> float | plan.Reference:
    word = node.whole
    if is_number(scope, word):
        return float(literals.number(scope, word))
    reference = resolve_operand(scope, node)
    if reference.kind not in (int, float):
        hint = None
        if hasattr(reference.kind, "__dataclass_fields__") and "high" in keys_of(reference.kind):
            hint = Message("common.choices", names=[f"{reference.text}.low", f"{reference.text}.high"])
        raise user_error(Message("engine.reference.not_number", text=reference.text), hint)
    return reference
