"""Checks `ask`, which sets a question and names its key, and `credit`."""

from fractions import Fraction
from typing import get_args, get_origin

from evaldsl.data.dataset import ColumnRoles, Dataset
from evaldsl.data.name_matching import match_name
from evaldsl.diagnostics import Message, suggestion, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker import literals, table_sources
from evaldsl.engine.checker.content import show_text
from evaldsl.engine.checker.external_tables import build_test_set, external_read_options
from evaldsl.engine.checker.references import resolve
from evaldsl.engine.checker.scope import Scope, error_location
from evaldsl.engine.checker.statements.data import current_datasets, dataset_with_target
from evaldsl.language import nodes
from evaldsl.results.comparisons.swapping import SWAPPED
from evaldsl.results.records import Bounds, Interval

_MACHINE_DEPENDENT = ("learn_seconds", "classify_seconds", "learn_bytes", "classify_bytes")


def check_ask(scope: Scope, node: nodes.Ask) -> plan.Question:
    scope.step.name = scope.declare(node.name)
    points, text = Fraction(1), ""
    with scope.collect_errors(node.points.location):
        points = literals.number(scope, node.points)
        if points < 0 or node.points.percent:
            raise user_error(Message("engine.ask.points"))
    with scope.collect_errors(node.text.location):
        text = show_text(scope, node.text)
    check_key = {"figure": _figure_key, "rules": _rules_key, "script": _script_key}.get(node.key.form)
    return plan.Question(text, points, check_key(scope, node.key) if check_key else None, scope.credit)


def check_credit(scope: Scope, node: nodes.Credit) -> None:
    shares = {name: float(literals.share(scope, clause.values[0])) for name, clause in node.clauses.items()}
    scope.credit = scope.credit._replace(**shares)


def _figure_key(scope: Scope, key: nodes.AnswerKey) -> plan.AnswerKey:
    assert key.reference is not None
    reference, location = _resolve_figure(scope, key.reference), key.reference.whole.location
    if reference.keys[-1] in _MACHINE_DEPENDENT:
        cause = Message("assign.of_machine", text=reference.text)
        raise user_error(cause, Message("assign.ask_other"), location)
    if not _is_answerable(reference.kind):
        cause = Message("engine.ask.not_figure", text=reference.text)
        raise user_error(cause, Message("engine.reference.example"), location)
    statement = scope.script.statements[reference.address.step].node
    is_interval = reference.keys[0] == "interval" or reference.keys[:2] == (SWAPPED, "interval")
    if is_interval and "method" not in getattr(statement, "clauses", ()):
        if isinstance(statement, nodes.Test | nodes.Given):
            raise user_error(Message("engine.ask.no_method"), Message("engine.ask.add_method"), location)
        if isinstance(scope.actions.get(reference.address.step), plan.ComparePairs):
            raise user_error(Message("engine.ask.no_method"), Message("assign.add_method"), location)
    within = None if key.amount is None else float(literals.number(scope, key.amount))
    if key.amount and within is not None and within < 0:
        raise user_error(Message("engine.ask.within"), None, key.amount.location)
    return plan.FigureKey(reference, within)


def _resolve_figure(scope: Scope, node: nodes.Reference) -> plan.Reference:
    """Resolve the key. A comparison's `significant` is a yes or a no, according to its `better`."""
    if len(node.parts) < 2 or node.parts[-1].keyword != "significant":
        reference = resolve(scope, node)
    else:
        better = node.parts[-1]._replace(text="better")
        reference = resolve(scope, node._replace(parts=(*node.parts[:-1], better)))._replace(kind=bool)
    if reference.stored:
        raise user_error(Message("expressions.stored.not_key"), None, node.whole.location)
    return reference


def _is_answerable(kind: object) -> bool:
    """Tell whether a student can type a value of this type as an answer."""
    if get_origin(kind) is tuple:
        return get_args(kind)[0] in (int, float) or get_origin(get_args(kind)[0]) is tuple
    return kind in (int, float, str, bool, Interval, Bounds)


def _rules_key(scope: Scope, key: nodes.AnswerKey) -> plan.AnswerKey:
    assert key.subject is not None and key.amount is not None
    training: Dataset | None = current_datasets(scope)[0] if scope.current else None
    options = external_read_options(scope, key.clauses, training)
    table = table_sources.read(scope, table_sources.one_source(scope, key.subject), options, key.subject)
    with error_location(key.subject.location):
        if training:
            hidden = build_test_set(scope, training, table)
        else:
            hidden = dataset_with_target(scope, table, ColumnRoles())
    return plan.RulesKey(hidden, literals.share(scope, key.amount), training)


def _script_key(scope: Scope, key: nodes.AnswerKey) -> plan.AnswerKey:
    assert key.subject is not None
    tests = {}
    for name, declared in scope.named_results.items():
        node = scope.script.statements[declared.step].node
        if isinstance(node, nodes.Test) and isinstance(action := scope.actions.get(declared.step), plan.Test):
            tests[name] = plan.ScriptKey(action, node)
    word, names = key.subject, list(tests)
    if (position := match_name(word.text, names)) is None:
        hint = suggestion(word.text, names) or Message("engine.reference.name_a_test", name=word.text)
        raise scope.unknown_name(word, Message("engine.ask.no_test", name=word.text), hint)
    return tests[names[position]]
