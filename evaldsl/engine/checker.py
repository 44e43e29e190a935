"""Checks a script into a plan, and collects every fault before any work starts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from evaldsl import limits
from evaldsl.diagnostics import EvaldslError, Fault, Message, Notice, Place
from evaldsl.engine.checks.data import CALLERS_DATA
from evaldsl.engine.checks.settings import language_of
from evaldsl.engine.checks.testing import check_models_alone
from evaldsl.engine.plan import Action, Plan, Step
from evaldsl.engine.scope import Current, Draft, Scope
from evaldsl.engine.surroundings import Surroundings
from evaldsl.engine.survey import USES_DATA
from evaldsl.language import nodes
from evaldsl.language.nodes import Script, Statement, Word
from evaldsl.results.records import Entry

# For each kind of statement: its keyword, and its check in `checks/`, which is loaded when first needed.
CHECKS: dict[type, tuple[str, str]] = {
    nodes.Setting: ("setting", "settings:check_setting"),
    nodes.Reset: ("reset", "settings:check_reset"),
    nodes.Cost: ("cost", "settings:check_cost"),
    nodes.Data: ("data", "data:check_data"),
    nodes.Rule: ("rule", "models:check_rule"),
    nodes.RulesModel: ("model", "models:check_rules_model"),
    nodes.LearnerModel: ("model", "models:check_learner_model"),
    nodes.ElsewhereModel: ("model", "models:check_elsewhere_model"),
    nodes.Test: ("test", "testing:check_test"),
    nodes.Given: ("given", "givens:check_given"),
    nodes.Plan: ("plan", "givens:check_plan"),
    nodes.Compare: ("compare", "comparing:check_compare"),
    nodes.Describe: ("describe", "using:check_describe"),
    nodes.Predict: ("predict", "using:check_predict"),
    nodes.Require: ("require", "references:check_require"),
    nodes.Vary: ("vary", "assignments:check_vary"),
    nodes.VarySample: ("vary", "assignments:check_vary_sample"),
    nodes.VarySeed: ("vary", "assignments:check_vary_seed"),
    nodes.Ask: ("ask", "assignments:check_ask"),
}
_PREPARING = ("seed", "confidence", "cost", "rule", "model")
_USERS = USES_DATA | nodes.Given | nodes.Ask


class ScriptError(EvaldslError):
    inputs: tuple[Path, ...] = ()
    """The files that the script names, sound or not."""


def check(script: Script, surroundings: Surroundings) -> Plan:
    plan, faults = check_leniently(script, surroundings)
    if faults:
        error = ScriptError(faults, plan.language)
        error.inputs = plan.inputs
        raise error
    return plan


def check_leniently(script: Script, surroundings: Surroundings) -> tuple[Plan, list[Fault]]:
    """The faults, and a plan in which a faulty statement has no action."""
    script = script._replace(statements=(*_implied(script, surroundings), *script.statements))
    scope = Scope(script, surroundings, surroundings.language or language_of(script))
    for statement in script.statements:
        scope.steps.append(_step(scope, statement))
        if len(scope.faults) > limits.FAULTS and len(_distinct(scope.faults)) > limits.FAULTS:
            break
    if scope.outputs:
        _check("using:check_outputs")(scope)
    if not scope.faults and not surroundings.sealed and not any(step.action for step in scope.steps):
        with scope.noting(Place(script.name)):
            check_models_alone(scope)
        scope.fault(Place(script.name), Message("engine.idle"), Message("engine.add_test"))
    plan = Plan(
        script=script.text,
        script_name=script.name,
        language=scope.language,
        title=scope.texts.get("title"),
        author=scope.texts.get("author"),
        steps=tuple(_with_unused_marked(scope.steps, script.statements)),
        inputs=tuple(dict.fromkeys(scope.inputs)),
        libraries=tuple(sorted(scope.libraries)),
        variables=scope.variables,
        samples=tuple(scope.samples),
    )
    return plan, _in_order(_distinct(scope.faults), script.name)


def _step(scope: Scope, statement: Statement) -> Step:
    node, action = statement.node, None
    draft = scope.draft = Draft(statement)
    if isinstance(node, nodes.Broken):
        scope.doubtful |= {node.keyword, *node.words}
        if node.keyword == "data":
            scope.current = Current()
        elif node.keyword == "test":
            with scope.noting(statement.place):
                check_models_alone(scope)
    else:
        keyword, check_statement = CHECKS[type(node)]
        try:
            action = _check(check_statement)(scope, node)
        except EvaldslError as error:
            scope.faults += error.at(statement.place).faults
            scope.doubtful |= {keyword, *_names_in(node)}
    notices = tuple({repr(notice): notice for notice in draft.notices}.values())
    entry = Entry(
        statement.line, statement.text, draft.passage, tuple(draft.data), tuple(draft.models), (), notices
    )
    return Step(statement.place, entry, action, draft.name)


def _with_unused_marked(steps: Sequence[Step], statements: Sequence[Statement]) -> Iterator[Step]:
    """`test kfold 10; seed 2` does not do what its author thinks."""
    nodes_of = [statement.node for statement in statements[: len(steps)]]
    last_use = max((at for at, node in enumerate(nodes_of) if isinstance(node, _USERS)), default=len(steps))
    last_level = max((at for at, step in enumerate(steps) if step.action), default=len(steps))
    for at, (step, node) in enumerate(zip(steps, nodes_of, strict=True)):
        keyword = node.name if isinstance(node, nodes.Setting) else CHECKS.get(type(node), ("",))[0]
        if at > (last_level if keyword == "confidence" else last_use) and keyword in _PREPARING:
            notice = Notice(
                "unused-statement", Message("engine.unused", statement=step.entry.statement), "model"
            )
            step = step._replace(entry=replace(step.entry, notices=(*step.entry.notices, notice)))
        yield step


@cache
def _check(name: str) -> Callable[..., Action | None]:
    module, function = name.split(":")
    found: Callable[..., Action | None] = getattr(import_module(f"evaldsl.engine.checks.{module}"), function)
    return found


def _names_in(node: Any) -> list[str]:
    """What a statement would have declared."""
    alias = getattr(node, "clauses", {}).get("as")
    words = [getattr(node, "name", None), getattr(node, "learner", None), *(alias.values if alias else ())]
    return [word.text.rpartition(".")[2] for word in words if isinstance(word, Word)]


def _implied(script: Script, surroundings: Surroundings) -> Iterator[Statement]:
    """The caller's frame and estimators, as if the script began by naming them."""
    place = Place(script.name)
    statements = [statement.node for statement in script.statements]
    first_use = next(
        (n for n in statements if isinstance(n, nodes.Data | USES_DATA)),
        None,
    )
    if surroundings.starts_with_data and not isinstance(first_use, nodes.Data):
        yield Statement(nodes.Data((), (), {}), place, CALLERS_DATA)
    named = {node.learner.text for node in statements if isinstance(node, nodes.LearnerModel)}
    for name in surroundings.declared:
        if name not in named:
            yield Statement(nodes.LearnerModel(None, Word(name, place), (), {}), place, f"model {name}")


def _distinct(faults: list[Fault]) -> list[Fault]:
    """A model is checked at each test, but its fault is told once."""
    return list({(repr(fault.message), fault.place): fault for fault in faults}.values())


def _in_order(faults: list[Fault], script_name: str) -> list[Fault]:
    def position(fault: Fault) -> tuple[int, int]:
        place = fault.place
        return (place.line or 0, place.column or 0) if place and place.file == script_name else (0, 0)

    faults = sorted(faults, key=position)
    return (
        faults
        if len(faults) <= limits.FAULTS
        else [*faults[: limits.FAULTS], Fault(Message("engine.more_faults"))]
    )
