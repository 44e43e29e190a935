"""Checks `ask`, which sets a question and names its key, and `credit`."""

from fractions import Fraction
from string import ascii_lowercase

from evaldsl.data.dataset import ColumnRoles, Dataset
from evaldsl.data.name_matching import matching_name
from evaldsl.diagnostics import Message, error_location, suggestion, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker import literals, table_sources
from evaldsl.engine.checker.content import show_text
from evaldsl.engine.checker.expressions import is_number
from evaldsl.engine.checker.external_tables import build_test_set, external_read_options
from evaldsl.engine.checker.scope import Scope
from evaldsl.engine.checker.statements.data import current_datasets, dataset_with_target
from evaldsl.engine.checker.value_keys import check_alternatives, check_value_key
from evaldsl.language import nodes

MAX_OPTIONS = 10


def check_ask(scope: Scope, node: nodes.Ask) -> plan.Question:
    scope.step.name = scope.declare(node.name)
    points, text = Fraction(1), ""
    with scope.collect_errors(node.points.location):
        points = literals.number(scope, node.points)
        if points < 0 or node.points.percent:
            raise user_error(Message("engine.ask.points"))
    with scope.collect_errors(node.text.location):
        text = show_text(scope, node.text)
    question, key = plan.Question(text, points, None, scope.credit), node.key
    if key.form == "manual":
        return question._replace(model_answer=literals.text(scope, key.subject) if key.subject else "")
    if key.form in ("value", "either"):
        first, *others = check_alternatives(scope, key.alternatives or (key,))
        return question._replace(key=first, alternatives=tuple(others))
    checks = {"choice": _choice_key, "slips": _slip_choice_key, "rules": _rules_key, "script": _script_key}
    return question._replace(key=checks[key.form](scope, key))


def check_credit(scope: Scope, node: nodes.Credit) -> None:
    shares = {name: float(literals.share(scope, clause.values[0])) for name, clause in node.clauses.items()}
    scope.credit = scope.credit._replace(**shares)


def _choice_key(scope: Scope, key: nodes.AnswerKey) -> plan.AnswerKey:
    if not 2 <= len(key.options) <= MAX_OPTIONS:
        raise user_error(Message("keys.option_count", most=MAX_OPTIONS), None, key.options[-1].location)
    options: dict[str, str] = {}
    for word in key.options:
        written, shown = (" ".join(text.split()) for text in (word.text, literals.text(scope, word)))
        if not shown:
            raise user_error(Message("keys.empty_option"), None, word.location)
        if shown in options.values():
            raise user_error(Message("keys.same_option", text=shown), None, word.location)
        options[written] = shown
    listed = list(options)

    def option(number: nodes.Word) -> str:
        if number.keyword in ascii_lowercase[: len(listed)] and not is_number(scope, number):
            hint = Message("keys.by_number", number=ascii_lowercase.find(number.keyword) + 1)
            raise user_error(Message("engine.number.not_one", word=number.text), hint, number.location)
        return listed[literals.integer(scope, number, 1, len(listed)) - 1]

    return plan.ChoiceKey(options, tuple(frozenset(map(option, numbers)) for numbers in key.right))


def _slip_choice_key(scope: Scope, key: nodes.AnswerKey) -> plan.AnswerKey:
    assert isinstance(key.value, nodes.Reference)
    value_key = check_value_key(scope, key)
    if not isinstance(value_key, plan.ReferenceKey) or value_key.reference.kind in (bool, str):
        cause = Message("keys.no_slips", text=key.value.whole.typed)
        raise user_error(cause, Message("keys.list_options"), key.value.whole.location)
    return plan.SlipChoiceKey(value_key.reference)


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
    if (test := matching_name(word.text, names)) is None:
        hint = suggestion(word.text, names) or Message("engine.reference.name_a_test", name=word.text)
        raise scope.unknown_name(word, Message("engine.ask.no_test", name=word.text), hint)
    return tests[test]
