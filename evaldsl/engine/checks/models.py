"""`rule`, `otherwise` and `model`: declares models. They meet a table later, at each test."""

from collections.abc import Callable, Sequence

from evaldsl import limits
from evaldsl.data.names import match
from evaldsl.diagnostics import Message, closest, folded, refusal, suggestion
from evaldsl.engine import quantities
from evaldsl.engine.checks.options import DECIDE, decides_by_cost, variations
from evaldsl.engine.declarations import Declared, Elsewhere, Options, RuleList, Trainable
from evaldsl.engine.scope import Scope, give_up
from evaldsl.language import nodes
from evaldsl.language.nodes import Statement, Word
from evaldsl.learners.base import Learner
from evaldsl.learners.outside.catalog import LIBRARIES, outside_learner
from evaldsl.learners.vocabulary import NAMES, NEAREST, SPELLINGS, LearnerKind, find_kind

RULES = "rules"
Build = Callable[[Options, int], Learner]


def check_rule(scope: Scope, _: nodes.Rule) -> None:
    statement = scope.draft.statement
    model = scope.models.get(RULES)
    if model is None or not isinstance(model.recipe, RuleList):
        name = scope.declare(Word(RULES, statement.place))
        model = Declared(name, name, statement.place, (), RuleList(()))
    _add(scope, _with_rule(scope, model, statement))


def check_rules_model(scope: Scope, node: nodes.RulesModel) -> None:
    name = scope.declare(node.name)
    if not node.rules:
        raise refusal(Message("engine.model.no_rules", name=name), Message("engine.model.rule_example"))
    model = Declared(name, name, node.name.place, (), RuleList(()))
    for statement in node.rules:
        model = _with_rule(scope, model, statement)
    _add(scope, model)


def check_elsewhere_model(scope: Scope, node: nodes.ElsewhereModel) -> None:
    name = scope.declare(node.name)
    word = {keyword: clause.values[0] for keyword, clause in node.clauses.items()}
    for option in node.options:
        if option.name.keyword != DECIDE:
            cause = Message("engine.model.no_option", option=option.name.text)
            raise refusal(
                cause, Message("common.choices", names=["threshold 0.5", "decide=cost"]), option.name.place
            )
    by_cost = decides_by_cost(node.options)
    if "threshold" in word and ("column" in word or by_cost):
        cause = Message("syntax.exclusive", option="threshold", other="decide=cost" if by_cost else "column")
        raise refusal(cause, Message("syntax.keep_one"), word["threshold"].place)
    threshold = float(quantities.number(scope, word["threshold"])) if "threshold" in word else None
    recipe = Elsewhere(word.get("column"), word.get("score"), threshold)
    _add(scope, Declared(name, name, node.name.place, (scope.draft.statement.text,), recipe, by_cost))


def check_learner_model(scope: Scope, node: nodes.LearnerModel) -> None:
    learner, build, kind = _learner(scope, node.learner)
    word = node.name or node.learner._replace(text=node.learner.text.rpartition(".")[2])
    if node.name is None and folded(word.text) in scope.places:
        cause = Message("engine.name.taken", name=word.text, line=scope.places[folded(word.text)].line)
        raise refusal(cause, Message("engine.model.name_it", learner=node.learner.text), word.place)
    family, by_cost = scope.declare(word), decides_by_cost(node.options)
    ignore = node.clauses["ignore"].values if "ignore" in node.clauses else ()
    for suffix, options, tuned in variations(scope, node.options, kind):
        if kind is None and not scope.surroundings.sealed:
            with scope.noting(node.learner.place):  # Only the library knows which options are sound.
                built = [build({**options, **candidate}, scope.seed) for candidate in tuned or ({},)]
                scope.libraries |= {built[0].library} if built[0].library else set()
        name = scope.declare(word._replace(text=family + suffix)) if suffix else family
        recipe = Trainable(learner, build, options, tuned, ignore, is_outside=kind is None)
        _add(
            scope, Declared(name, family, node.learner.place, (scope.draft.statement.text,), recipe, by_cost)
        )


def chosen_models(scope: Scope, words: Sequence[Word]) -> list[Declared]:
    """The models that the words name, or with no words all that are declared."""
    if not words and not scope.models:
        if {"rule", "if", "otherwise", "model"} & scope.doubtful:
            give_up()
        raise refusal(Message("engine.model.none"), Message("engine.model.example"))
    models = list(scope.models.values())
    names = list(dict.fromkeys(name for model in models for name in (model.name, model.family)))
    chosen: dict[str, Declared] = {}
    for word in words:
        with scope.noting(word.place):
            if (position := match(word.text, names)) is None:
                hint = (
                    Message("engine.model.declare", name=word.text)
                    if find_kind(word.text)
                    else suggestion(word.text, names)
                )
                raise scope.unknown(word, Message("engine.model.unknown", name=word.text), hint)
            chosen |= {model.name: model for model in models if names[position] in (model.name, model.family)}
    return (list(chosen.values()) or give_up()) if words else models


def _add(scope: Scope, model: Declared) -> None:
    if len(scope.models) >= limits.MODELS and model.name not in scope.models:
        raise refusal(Message("engine.model.too_many", limit=limits.MODELS))
    scope.models[model.name] = model


def _with_rule(scope: Scope, model: Declared, statement: Statement) -> Declared:
    rule = statement.node
    assert isinstance(rule, nodes.Rule) and isinstance(model.recipe, RuleList)
    rules = model.recipe.rules
    if len(rules) >= limits.RULES:
        raise refusal(Message("engine.model.too_many_rules", limit=limits.RULES), None, model.place)
    if rule.condition is not None:
        statement = statement._replace(node=rule._replace(condition=_filled(scope, rule.condition)))
    elif earlier := [
        each for each in rules if isinstance(each.node, nodes.Rule) and each.node.condition is None
    ]:
        cause = Message("engine.model.two_defaults", line=earlier[0].line)
        raise refusal(cause, Message("engine.model.new_rules"), statement.place)
    return model._replace(
        statements=(*model.statements, statement.text), recipe=RuleList((*rules, statement))
    )


def _filled(scope: Scope, condition: nodes.Condition) -> nodes.Condition:
    if isinstance(condition, nodes.Logic):
        return condition._replace(parts=tuple(_filled(scope, part) for part in condition.parts))
    is_order = condition.relation not in ("in", "missing")
    # Only a number can stand after `<`, so there a bare name is a variable too.
    words = (
        w._replace(form="placeholder") if is_order and w.text in scope.variables else w
        for w in condition.values
    )
    return condition._replace(values=tuple(quantities.filled(scope, word) for word in words))


def _learner(scope: Scope, word: Word) -> tuple[str, Build, LearnerKind | None]:
    estimators = scope.surroundings.estimators
    if word.text in estimators:
        from evaldsl.learners.outside.learner import callers_learner

        return word.text, lambda options, seed: callers_learner(estimators[word.text], seed, options), None
    if found := find_kind(word.text):
        kind, like_weka = found
        return kind.name, lambda options, _: kind.build(options, like_weka), kind
    if word.text.partition(".")[0] in LIBRARIES:
        return (
            word.text.rpartition(".")[2],
            lambda options, seed: outside_learner(word.text, options, seed),
            None,
        )
    raise refusal(
        Message("engine.model.no_learner", name=word.text), _nearest(word, list(estimators)), word.place
    )


def _nearest(word: Word, estimators: list[str]) -> Message:
    if word.keyword in SPELLINGS:
        return Message("common.did_you_mean", name=SPELLINGS[word.keyword])
    last = word.keyword.rpartition(".")[2]
    if last in NEAREST:
        return Message("engine.model.nearest", learner=NEAREST[last])
    if last in ("column", "score", RULES):
        return Message("engine.model.name_first", keyword=last)
    if meant := closest(last, [*NAMES, *estimators]):
        return Message("common.did_you_mean", name=meant)
    return Message("engine.model.learners", names=NAMES[::2], libraries=[f"{name}.…" for name in LIBRARIES])
