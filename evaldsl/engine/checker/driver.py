"""Checks the statements of a script in order, and assembles the plan."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from evaldsl.diagnostics import Diagnostic, EvaldslError, Location, Message, WarningRecord, normalize_name
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker.prediction_memory import check_memory
from evaldsl.engine.checker.scope import CurrentData, DeclaredResults, Scope, StepBuilder
from evaldsl.engine.checker.statements import (
    ask,
    compare,
    data,
    describe,
    display,
    given_and_plan,
    measures,
    model,
    predict,
    require,
    settings,
    test,
    vary,
)
from evaldsl.engine.checker.tracking import Trace
from evaldsl.engine.plan import Action, Plan, Step
from evaldsl.language import nodes
from evaldsl.language.nodes import Script, Statement, Word
from evaldsl.language.statement_kinds import kind_of
from evaldsl.results.records import Entry
from evaldsl.runtime import limits
from evaldsl.runtime.cancellation import raise_if_cancelled

CHECKS: dict[type, Callable[[Scope, Any], Action | None]] = {
    nodes.Setting: settings.check_setting,
    nodes.Reset: settings.check_reset,
    nodes.Measures: measures.check_measures,
    nodes.Cost: settings.check_cost,
    nodes.Data: data.check_data,
    nodes.Rule: model.check_rule,
    nodes.RulesModel: model.check_rules_model,
    nodes.LearnerModel: model.check_learner_model,
    nodes.PrecomputedModel: model.check_precomputed_model,
    nodes.Test: test.check_test,
    nodes.Given: given_and_plan.check_given,
    nodes.Plan: given_and_plan.check_plan,
    nodes.Compare: compare.check_compare,
    nodes.Describe: describe.check_describe,
    nodes.Predict: predict.check_predict,
    nodes.Require: require.check_require,
    nodes.Display: display.check_display,
    nodes.Vary: vary.check_vary,
    nodes.VarySample: vary.check_vary_sample,
    nodes.VarySeed: vary.check_vary_seed,
    nodes.Ask: ask.check_ask,
    nodes.Credit: ask.check_credit,
}


class _Checked(NamedTuple):
    step: Step
    builder: StepBuilder
    trace: Trace


StatementCache: TypeAlias = dict[int, _Checked]


class ScriptError(EvaldslError):
    """The errors of a script that failed its check."""

    inputs: tuple[Path, ...] = ()
    """The files that the script names, whether or not they could be read."""


def check(script: Script, environment: Environment, cache: StatementCache | None = None) -> Plan:
    """Return the script's plan, or raise a `ScriptError` with all its errors.

    To check many variants of one script, pass the same `cache`, empty at first, and environments that differ
    only in their sampler. Statements that the draws do not affect are then checked once, and all the
    variants use the tables as they were first read.
    """
    plan, errors = check_leniently(script, environment, cache)
    if errors:
        error = ScriptError(errors, plan.language)
        error.inputs = plan.inputs
        raise error
    return plan


def check_leniently(
    script: Script, environment: Environment, cache: StatementCache | None = None
) -> tuple[Plan, list[Diagnostic]]:
    """Return a plan in which each statement with an error has no action, and the errors."""
    script = script._replace(statements=(*_implied_statements(script, environment), *script.statements))
    scope = Scope(script, environment, environment.language or settings.language_of(script))
    if not cache:
        scope.tables.discard_stale()
    steps, builders = _check_statements(scope, cache)
    inputs = [environment.script] if environment.script else []
    inputs += [path for builder in builders for path in builder.inputs]
    predict.check_outputs(scope, inputs, [output for builder in builders for output in builder.outputs])
    if not scope.errors and not environment.restricted and not any(step.action for step in steps):
        with scope.collect_errors(Location(script.name)):
            test.check_models_alone(scope)
        scope.report(Location(script.name), Message("engine.idle"), Message("engine.add_test"))
    _warn_of_unused(steps, script.statements)
    _show_models_once(steps)
    if not scope.errors:
        display.apply_displays(steps, script.statements)
    check_memory(scope, steps)
    plan = Plan(
        script=script.text,
        script_name=script.name,
        language=scope.language,
        title=scope.texts.get("title"),
        author=scope.texts.get("author"),
        steps=tuple(steps),
        dependencies=tuple(scope.state.dependencies),
        inputs=tuple(dict.fromkeys(inputs)),
        libraries=tuple(sorted({library for builder in builders for library in builder.libraries})),
        variables=dict(scope.variables),
        samples=tuple(builder.sample for builder in builders if builder.sample is not None),
        given_tables=dict(scope.given_tables),
    )
    return plan, _in_script_order(_distinct(scope.errors), script.name)


def _check_statements(scope: Scope, cache: StatementCache | None) -> tuple[list[Step], list[StepBuilder]]:
    steps, builders = [], []
    for position, statement in enumerate(scope.script.statements):
        raise_if_cancelled()
        checked = cache.get(position) if cache else None
        if checked and _is_reusable(checked, scope):
            scope.state.commit(checked.trace)
            if checked.builder.redraw:
                with scope.collect_errors(statement.location):
                    checked.builder.redraw(scope)
        else:
            checked = _check_statement(scope, statement)
            scope.state.commit(checked.trace)
            if cache is not None and not scope.errors:
                cache.setdefault(position, checked)
        steps.append(checked.step)
        builders.append(checked.builder)
        if len(scope.errors) > limits.FAULTS and len(_distinct(scope.errors)) > limits.FAULTS:
            break
    return steps, builders


def _is_reusable(checked: _Checked, scope: Scope) -> bool:
    """Tell whether checking the statement again would read the same values, and so give the same step."""
    if scope.errors or (checked.trace.draws and not checked.builder.redraw):
        return False
    for (namespace, key), before in checked.trace.reads.items():
        now = scope.state.values[namespace].get(key)
        if now is before:
            continue
        # The schema of a result seldom varies with its values, so references to it stay valid.
        if not (isinstance(now, DeclaredResults) and now.scores is None and now == before):
            return False
    return True


def _check_statement(scope: Scope, statement: Statement) -> _Checked:
    node, action = statement.node, None
    builder = scope.step = StepBuilder(statement)
    trace = scope.state.trace = Trace()
    if isinstance(node, nodes.InvalidStatement):
        _recover_from_syntax_error(scope, node)
    else:
        try:
            action = scope.actions[scope.position] = CHECKS[type(node)](scope, node)
        except EvaldslError as error:
            scope.errors += error.at(statement.location).faults
            scope.unresolved |= {kind_of(node).keywords[0], *_declared_names(node)}
    scope.state.trace = Trace()
    notices = tuple({repr(notice): notice for notice in builder.notices}.values())
    entry = Entry(
        statement.line,
        statement.text,
        builder.passage,
        tuple(builder.data),
        tuple(builder.models),
        (),
        notices,
        content=builder.content,
    )
    step = Step(statement.location, entry, action, builder.name, tuple(builder.inputs))
    return _Checked(step, builder, trace)


def _recover_from_syntax_error(scope: Scope, node: nodes.InvalidStatement) -> None:
    scope.unresolved |= {node.keyword, *node.words}
    if node.keyword == "data":
        scope.current = CurrentData()
    elif node.keyword == "test":
        with scope.collect_errors(scope.step.statement.location):
            test.check_models_alone(scope)


def _warn_of_unused(steps: list[Step], statements: Sequence[Statement]) -> None:
    """Warn of each statement that comes too late to have an effect, as in `test kfold 10; seed 2`."""
    kinds = [kind_of(statement.node) for statement in statements[: len(steps)]]
    last_use = max((i for i, kind in enumerate(kinds) if kind.uses_configuration), default=len(steps))
    last_action = max((i for i, step in enumerate(steps) if step.action), default=len(steps))
    for i, (step, kind) in enumerate(zip(steps, kinds, strict=True)):
        # The confidence level also applies to `compare` and `plan`.
        if kind.configures and i > (last_action if "confidence" in kind.keywords else last_use):
            message = Message("engine.unused", statement=step.entry.statement)
            notices = (*step.entry.notices, WarningRecord("unused-statement", message))
            steps[i] = step._replace(entry=replace(step.entry, notices=notices))


def _show_models_once(steps: list[Step]) -> None:
    """Keep a model's declaration only where the model is first used, and wherever it has changed."""
    shown: dict[str, str] = {}
    for i, step in enumerate(steps):
        new = []
        for used in step.entry.models:
            if shown.get(used.name) != (text := normalize_name(repr(used))):
                shown[used.name] = text
                new.append(used)
        if len(new) < len(step.entry.models):
            steps[i] = step._replace(entry=replace(step.entry, models=tuple(new)))


def _declared_names(node: Any) -> list[str]:
    """Return the names that a statement would have declared if it had no error."""
    alias = getattr(node, "clauses", {}).get("as")
    words = [getattr(node, "name", None), getattr(node, "learner", None), *(alias.values if alias else ())]
    return [word.text.rpartition(".")[2] for word in words if isinstance(word, Word)]


def _implied_statements(script: Script, environment: Environment) -> Iterator[Statement]:
    """Yield statements that declare the caller's frame and estimators, where the script does not."""
    location = Location(script.name)
    all_nodes = [statement.node for statement in script.statements]
    if environment.starts_with_data:
        first = next((n for n in all_nodes if isinstance(n, nodes.Data) or kind_of(n).uses_data), None)
        if not isinstance(first, nodes.Data):
            yield Statement(nodes.Data((), (), {}), location, data.DEFAULT_FRAME)
    named = {node.learner.text for node in all_nodes if isinstance(node, nodes.LearnerModel)}
    for name in environment.declared:
        if name not in named:
            yield Statement(nodes.LearnerModel(None, Word(name, location), (), {}), location, f"model {name}")


def _distinct(errors: list[Diagnostic]) -> list[Diagnostic]:
    """Drop repeated errors, which arise because a model is bound again for each test."""
    return list({(repr(error.message), error.location): error for error in errors}.values())


def _in_script_order(errors: list[Diagnostic], script_name: str) -> list[Diagnostic]:
    def position(error: Diagnostic) -> tuple[int, int]:
        if error.location is None or error.location.file != script_name:
            return 0, 0
        return error.location.line or 0, error.location.column or 0

    errors = sorted(errors, key=position)
    if len(errors) <= limits.FAULTS:
        return errors
    return [*errors[: limits.FAULTS], Diagnostic(Message("engine.more_faults"))]
