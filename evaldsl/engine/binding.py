"""Binds declared models and costs to a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats
from evaldsl.data.dataset import Dataset
from evaldsl.data.matching import align
from evaldsl.data.names import find_column, match_labels
from evaldsl.data.numbers import spelled
from evaldsl.data.table import MISSING, Column, Examples, Table
from evaldsl.diagnostics import Message, Notice, folded, refusal, suggestion
from evaldsl.engine import survey
from evaldsl.engine.declarations import Declared, Elsewhere, RuleList, Trainable
from evaldsl.engine.scope import Scope, at, give_up
from evaldsl.evaluation.bench import Contender
from evaldsl.evaluation.design import Design, Source
from evaldsl.evaluation.trials import Entrant
from evaldsl.evaluation.tuning import Tuned
from evaldsl.language.nodes import Word
from evaldsl.learners import elsewhere
from evaldsl.learners.base import Learner, Outputs
from evaldsl.learners.conditions import Judge
from evaldsl.learners.deciding import ByCost
from evaldsl.learners.majority import Majority
from evaldsl.learners.portrait import Portrait
from evaldsl.learners.recorded import Recorded
from evaldsl.learners.rules import cover, ends_in_majority
from evaldsl.results.records import ModelUsed


class Stage(NamedTuple):
    """Where models are to work."""

    dataset: Dataset
    """What they train on."""
    table: Table
    """What they classify: the dataset's own table, or another."""
    classes: tuple[str, ...]
    """The dataset's, and then any that only the other table has."""
    judged: Flags
    """The rows that need an answer."""
    costs: "Floats | None"
    seed: int
    is_other: bool = False


def own_stage(scope: Scope, dataset: Dataset, seed: int) -> Stage:
    classes, judged = dataset.examples.classes, ~dataset.examples.target.missing()
    return Stage(dataset, dataset.table, classes, judged, cost_matrix(scope, classes), seed)


def source_of(model: Declared) -> Source:
    if isinstance(model.recipe, RuleList) and not ends_in_majority(list(survey.rules_in(model.recipe.rules))):
        return "rules"
    return "elsewhere" if isinstance(model.recipe, Elsewhere) else "trained"


def entrants(scope: Scope, models: Sequence[Declared], stage: Stage, design: Design) -> tuple[Entrant, ...]:
    """Every model's faults are noted, and any of them ends the statement."""
    bound = []
    for model in models:
        with scope.noting(model.place):
            bound.append(
                Entrant(model.name, _contender(scope, model, stage), design._replace(source=source_of(model)))
            )
        if not isinstance(model.recipe, RuleList):
            _introduce(scope, model)
    return tuple(bound) if len(bound) == len(models) else give_up()


def cost_matrix(scope: Scope, classes: Sequence[str]) -> "Floats | None":
    """Rows are actual."""
    if not scope.prices:
        return None
    costs = 1 - np.eye(len(classes))
    priced: dict[tuple[int, ...], Word] = {}
    for actual, predicted, amount in scope.prices:
        with scope.noting(actual.place):
            cell = _class_named(actual, classes), _class_named(predicted, classes)
            if cell in priced:
                raise refusal(
                    Message("engine.cost_twice", line=priced[cell].place.line), Message("engine.reset_costs")
                )
            costs[cell], priced[cell] = amount, actual
    return costs


def _introduce(scope: Scope, model: Declared, implied: tuple[str, ...] = ()) -> None:
    """The report shows a model where it is first used, and again if it has changed."""
    used = ModelUsed(model.name, (*model.statements, *implied))
    if scope.shown.get(model.name) != folded(repr(used)):
        scope.shown[model.name] = folded(repr(used))
        scope.draft.models.append(used)


def _class_named(word: Word, classes: Sequence[str]) -> int:
    [position] = match_labels([word.text], classes)
    if position is None:
        raise refusal(Message("data.no_class", label=word.text), suggestion(word.text, classes), word.place)
    return position


def _contender(scope: Scope, model: Declared, stage: Stage) -> Contender:
    recipe, examples = model.recipe, stage.dataset.examples
    costs = None if stage.costs is None else stage.costs[: len(examples.classes), : len(examples.classes)]
    if model.by_cost and costs is None:
        if "cost" in scope.doubtful:
            give_up()
        raise refusal(Message("engine.model.no_costs", name=model.name), Message("engine.cost_example"))
    if isinstance(recipe, Trainable):
        learner, examples = _trainable(scope, model.name, recipe, stage, costs if model.by_cost else None)
    else:
        examples = examples._replace(features=())
        learner = (
            _rules(scope, model, recipe, stage)
            if isinstance(recipe, RuleList)
            else _elsewhere(model, recipe, stage)
        )
        learner = ByCost(learner, costs) if model.by_cost and costs is not None else learner
    if not stage.is_other:
        return Contender(learner, examples, model.place)
    with at(scope.draft.statement.place):
        features, notices = align(examples.features, stage.table)
    if any(column.own is not None for column in examples.features):
        from evaldsl.learners.outside.serving import served_from

        features, notices = served_from(stage.table, examples.features, features), ()
    scope.draft.notices += notices
    return Contender(learner, examples, model.place, features)


def _column_names(words: Sequence[Word], table: Table) -> set[str]:
    names = set()
    for word in words:
        with at(word.place):
            names.add(find_column(table, word.text).name)
    return names


def _trainable(
    scope: Scope, name: str, recipe: Trainable, stage: Stage, costs: "Floats | None"
) -> tuple[Learner, Examples]:
    examples, ignored = stage.dataset.examples, _column_names(recipe.ignore, stage.dataset.table)
    examples = examples._replace(features=tuple(c for c in examples.features if c.name not in ignored))
    learners = [recipe.build({**recipe.options, **each}, stage.seed) for each in recipe.tuned or ({},)]
    if recipe.is_outside:
        from evaldsl.learners.outside.serving import serve

        examples, notices = serve(name, learners, stage.dataset, ignored, stage.table)
        scope.draft.notices += notices
    if costs is not None:
        learners = [ByCost(learner, costs) for learner in learners]
    return Tuned(learners, recipe.tuned, stage.seed, costs) if recipe.tuned else learners[0], examples


def _rules(scope: Scope, model: Declared, recipe: RuleList, stage: Stage) -> Learner:
    rules, dataset = list(survey.rules_in(recipe.rules)), stage.dataset
    for word in (rule.target for rule in rules if rule.target):
        with at(word.place):
            if find_column(dataset.table, word.text).name != dataset.examples.target.name:
                cause = Message(
                    "engine.model.other_target", column=word.text, target=dataset.examples.target.name
                )
                raise refusal(cause, Message("engine.model.one_target"))
    judge = Judge(stage.table, stage.is_other, None if dataset.table is stage.table else dataset.table)
    coverage = cover(rules, judge, stage.classes)
    for name, word in coverage.columns_read.items():
        _refuse_target(name, word, dataset)
    fallback = Majority() if ends_in_majority(rules) else None
    uncovered = np.flatnonzero((coverage.predicted == MISSING) & stage.judged)
    if len(uncovered) and not fallback:
        if {"rule", "if", "otherwise"} & scope.doubtful:
            give_up()
        row = int(uncovered[0])
        cells = [_cell(find_column(stage.table, name), row) for name in coverage.columns_read]
        cause = Message(
            "rules.uncovered", count=len(uncovered), table=stage.table.name, row=row + 1, cells=cells
        )
        raise refusal(cause, Message("rules.add_otherwise"))
    for statement in (recipe.rules[position] for position in coverage.unused):
        message = Message("rules.unused", rule=statement.text, table=stage.table.name)
        scope.draft.notices.append(Notice("unused-rule", message, "model", statement.line))
    implied = () if coverage.implied is None else (f"otherwise {stage.classes[coverage.implied]}",)
    _introduce(scope, model, implied)
    portrait = Portrait(Message("rules.portrait", count=len(rules)), size=len(rules))
    return Recorded(Outputs(coverage.predicted), portrait, fallback)


def _cell(column: Column, row: int) -> str:
    value = column.values[row]
    shown = (
        "?"
        if column.missing()[row]
        else spelled(float(value))
        if column.labels is None
        else column.labels[value]
    )
    return f"{column.name}={shown}"


def _elsewhere(model: Declared, recipe: Elsewhere, stage: Stage) -> Learner:
    dataset, predicted = stage.dataset, None
    if recipe.column:
        with at(recipe.column.place):
            predicted = elsewhere.predicted_classes(_read(recipe.column, stage), stage.classes, stage.judged)
            outputs = Outputs(predicted)
    if recipe.score:
        with at(recipe.score.place):
            column = _read(recipe.score, stage)
            if dataset.positive is None or len(stage.classes) != 2:
                raise refusal(
                    Message("rules.score_needs_two", count=len(stage.classes)), Message("rules.use_labels")
                )
            if dataset.positive_guessed:
                hint = Message("common.choices", names=[f"positive {label}" for label in stage.classes])
                raise refusal(
                    Message("rules.score_needs_positive", column=column.name),
                    Message("rules.in_data", hint=hint),
                )
            outputs = elsewhere.scored(column, dataset.positive, stage.judged, predicted, recipe.threshold)
    if model.by_cost and outputs.probabilities is None:
        raise refusal(Message("rules.no_probabilities"), Message("rules.drop_decide"))
    return Recorded(outputs, Portrait(Message("rules.elsewhere")))


def _read(word: Word, stage: Stage) -> Column:
    column = find_column(stage.table, word.text)
    _refuse_target(column.name, word, stage.dataset)
    return column


def _refuse_target(name: str, word: Word, dataset: Dataset) -> None:
    if match_labels([name], [dataset.examples.target.name]) == [0]:
        hint = Message("engine.model.other_column" if dataset.target_named else "data.target.name_it")
        raise refusal(Message("engine.model.reads_target", column=name), hint, word.place)
