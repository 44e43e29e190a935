"""Checks `rule`, `otherwise` and `model`. A declared model is bound to a table only when it is used."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from evaldsl.data.name_matching import matching_name
from evaldsl.diagnostics import Message, closest_match, misspelt_term, normalize_name, suggestion, user_error
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.model_options import DECIDE, decides_by_cost, expand_options
from evaldsl.engine.checker.scope import Scope, abandon_statement
from evaldsl.engine.checker.threshold_option import threshold_option
from evaldsl.engine.checker.weka_flags import read_flags
from evaldsl.engine.declarations import LearnerSpec, ModelDeclaration, Options, PrecomputedSpec, RuleListSpec
from evaldsl.language import nodes
from evaldsl.language.nodes import Statement, Word
from evaldsl.learners import registry
from evaldsl.learners.base import Learner
from evaldsl.learners.filtered import split_options
from evaldsl.learners.sklearn_adapter import LIBRARIES
from evaldsl.learners.sklearn_adapter.registry import library_learner
from evaldsl.learners.weka_adapter.registry import CLASSIFIERS, find_classifier
from evaldsl.runtime import limits

RULES = "rules"
Build = Callable[[Options, int], Learner]


class _Found(NamedTuple):
    name: str
    build: Build
    builtin: registry.BuiltinLearner | None
    """The typed options, which a library's estimator does not have."""
    options: tuple[nodes.Option, ...]
    weka_flags: str | None = None


def check_rule(scope: Scope, _: nodes.Rule) -> None:
    statement = scope.step.statement
    model = scope.models.get(RULES)
    if model is None or not isinstance(model.spec, RuleListSpec):
        name = scope.declare(Word(RULES, statement.location))
        model = ModelDeclaration(name, name, statement.location, (), RuleListSpec([]))
    _add(scope, _with_rule(scope, model, statement))


def check_rules_model(scope: Scope, node: nodes.RulesModel) -> None:
    name = scope.declare(node.name)
    if not node.rules:
        raise user_error(Message("engine.model.no_rules", name=name), Message("engine.model.rule_example"))
    model = ModelDeclaration(name, name, node.name.location, (), RuleListSpec([]))
    for statement in node.rules:
        model = _with_rule(scope, model, statement)
    _add(scope, model)


def check_precomputed_model(scope: Scope, node: nodes.PrecomputedModel) -> None:
    name = scope.declare(node.name)
    word = {keyword: clause.values[0] for keyword, clause in node.clauses.items()}
    for option in node.options:
        if option.name.keyword != DECIDE:
            cause = Message("engine.model.no_option", option=option.name.text)
            raise user_error(
                cause, Message("common.choices", names=["threshold 0.5", "decide=cost"]), option.name.location
            )
    by_cost = decides_by_cost(node.options)
    threshold = threshold_option(scope, node.clauses, by_cost)
    scores = literals.clause_words(node.clauses, "score")
    if "confidence" in word and scores:
        cause = Message("syntax.exclusive", option="confidence", other="score")
        raise user_error(cause, Message("predictions.confidence_example"), word["confidence"].location)
    spec = PrecomputedSpec(word.get("column"), scores, word.get("confidence"))
    statements = (scope.step.statement.text,)
    _add(scope, ModelDeclaration(name, name, node.name.location, statements, spec, by_cost, threshold))


def check_learner_model(scope: Scope, node: nodes.LearnerModel) -> None:
    learner, build, builtin, given, flags = _find_learner(scope, node)
    word = node.name or node.learner._replace(text=node.learner.text.rpartition(".")[2])
    if node.name is None and (earlier := scope.declared_at.get(normalize_name(word.text))):
        cause = Message("engine.name.taken", name=word.text, line=earlier.line)
        raise user_error(cause, Message("engine.model.name_it", learner=node.learner.text), word.location)
    family, by_cost = scope.declare(word), decides_by_cost(node.options)
    threshold = threshold_option(scope, node.clauses, by_cost)
    ignore, only = (literals.clause_words(node.clauses, key) for key in ("ignore", "only"))
    statements = (scope.step.statement.text,)
    for suffix, options, listed, tuned in expand_options(scope, given, builtin):
        if (builtin is None or flags is not None) and not scope.environment.restricted:
            with scope.collect_errors(node.learner.location):  # The library validates the options.
                built = [build(split_options({**options, **each})[1], scope.seed) for each in tuned or ({},)]
                scope.step.libraries |= {built[0].library} if built[0].library else set()
        name = scope.declare(word._replace(text=family + suffix)) if suffix else family
        spec = LearnerSpec(
            learner,
            build,
            options,
            tuned,
            ignore,
            is_library=builtin is None,
            only=only,
            listed=listed,
            weka_flags=flags,
        )
        _add(
            scope, ModelDeclaration(name, family, node.learner.location, statements, spec, by_cost, threshold)
        )


def chosen_models(scope: Scope, words: Sequence[Word]) -> list[ModelDeclaration]:
    """Return the models that the words name, or all declared models if there are no words."""
    if not words and not scope.models:
        if {"rule", "if", "otherwise", "model"} & scope.unresolved:
            abandon_statement()
        raise user_error(Message("engine.model.none"), Message("engine.model.example"))
    models = list(scope.models.values())
    names = list(dict.fromkeys(name for model in models for name in (model.name, model.family)))
    chosen: dict[str, ModelDeclaration] = {}
    for word in words:
        with scope.collect_errors(word.location):
            if (name := matching_name(word.text, names)) is None:
                hint = (
                    Message("engine.model.declare", name=word.text)
                    if registry.find_builtin(word.text) or find_classifier(word.text)
                    else suggestion(word.text, names)
                )
                raise scope.unknown_name(word, Message("engine.model.unknown", name=word.text), hint)
            chosen |= {model.name: model for model in models if name in (model.name, model.family)}
    return (list(chosen.values()) or abandon_statement()) if words else models


def _add(scope: Scope, model: ModelDeclaration) -> None:
    if len(scope.models) >= limits.MODELS and model.name not in scope.models:
        raise user_error(Message("engine.model.too_many", limit=limits.MODELS))
    scope.models = {**scope.models, model.name: model}


def _with_rule(scope: Scope, model: ModelDeclaration, statement: Statement) -> ModelDeclaration:
    rule = statement.node
    assert isinstance(rule, nodes.Rule) and isinstance(model.spec, RuleListSpec)
    if model.spec.size >= limits.RULES:
        raise user_error(Message("engine.model.too_many_rules", limit=limits.RULES), None, model.location)
    if rule.condition is not None:
        statement = statement._replace(
            node=rule._replace(condition=literals.substitute_variables(scope, rule.condition))
        )
    elif earlier := [
        each for each in model.spec.rules if isinstance(each.node, nodes.Rule) and each.node.condition is None
    ]:
        cause = Message("engine.model.two_defaults", line=earlier[0].line)
        raise user_error(cause, Message("engine.model.new_rules"), statement.location)
    return model._replace(spec=model.spec.followed_by(statement))


def _find_learner(scope: Scope, node: nodes.LearnerModel) -> _Found:
    word, estimators = node.learner, scope.environment.estimators
    is_foreign = word.text in estimators or word.text.partition(".")[0] in LIBRARIES
    if is_foreign and node.flags:
        cause = Message("weka.not_weka", name=word.text)
        raise user_error(cause, Message("weka.named_options"), node.flags.location)
    if word.text in estimators:
        from evaldsl.learners.sklearn_adapter.learner import estimator_learner

        own = estimators[word.text]
        return _Found(
            word.text, lambda options, seed: estimator_learner(own, seed, options), None, node.options
        )
    if is_foreign:
        return _Found(word.text.rpartition(".")[2], partial(library_learner, word.text), None, node.options)
    name = find_classifier(word.text)
    native, like_weka = registry.find_builtin(word.text) or registry.find_builtin(name or "") or (None, True)
    if name := native.weka_name if native else name:
        builtin, given, flags = read_flags(scope, node, native, name)
        return _Found(
            builtin.name, lambda options, _: builtin.build(options, like_weka), builtin, given, flags
        )
    cause = Message("engine.model.no_learner", name=word.text)
    raise user_error(cause, _learner_hint(word, list(estimators)), word.location)


def _learner_hint(word: Word, estimators: list[str]) -> Message:
    if word.keyword in registry.OTHER_SPELLINGS:
        return Message("common.did_you_mean", name=registry.OTHER_SPELLINGS[word.keyword])
    last = word.keyword.rpartition(".")[2]
    if last in registry.WEKA_SUBSTITUTES:
        return Message("engine.model.nearest", learner=registry.WEKA_SUBSTITUTES[last])
    if last in ("column", "score", RULES):
        return Message("engine.model.name_first", keyword=last)
    if meant := closest_match(last, [*registry.LEARNER_NAMES, *estimators]):
        return Message("common.did_you_mean", name=meant)
    if meant := misspelt_term(last, list(CLASSIFIERS)):
        return Message("common.did_you_mean", name=meant)
    return Message(
        "engine.model.learners",
        names=registry.LEARNER_NAMES[::2],
        libraries=[f"{name}.…" for name in LIBRARIES],
    )
