"""Applies the models that need no training to a table: rule lists, and predictions made elsewhere."""

from collections.abc import Sequence

import numpy as np

from evaldsl.data.dataset import Dataset
from evaldsl.data.names import find_column, match_labels
from evaldsl.data.numbers import spelled
from evaldsl.data.table import MISSING, Column
from evaldsl.diagnostics import Message, Notice, refusal
from evaldsl.engine import survey
from evaldsl.engine.declarations import Declared, Elsewhere, RuleList
from evaldsl.engine.scope import Scope, at, give_up
from evaldsl.engine.stage import Stage
from evaldsl.language.nodes import Rule, Word
from evaldsl.learners import elsewhere
from evaldsl.learners.base import Learner, Outputs
from evaldsl.learners.conditions import Judge
from evaldsl.learners.majority import Majority
from evaldsl.learners.portrait import Portrait
from evaldsl.learners.recorded import Recorded
from evaldsl.learners.rules import cover, ends_in_majority


def rule_learner(scope: Scope, model: Declared, recipe: RuleList, stage: Stage) -> Learner:
    rules, dataset = list(survey.rules_in(recipe.rules)), stage.dataset
    _refuse_other_targets(rules, dataset)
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
    scope.introduce(model, implied)
    portrait = Portrait(Message("rules.portrait", count=len(rules)), size=len(rules))
    return Recorded(Outputs(coverage.predicted), portrait, fallback)


def _refuse_other_targets(rules: Sequence[Rule], dataset: Dataset) -> None:
    for word in (rule.target for rule in rules if rule.target):
        with at(word.place):
            if find_column(dataset.table, word.text).name != dataset.examples.target.name:
                cause = Message(
                    "engine.model.other_target", column=word.text, target=dataset.examples.target.name
                )
                raise refusal(cause, Message("engine.model.one_target"))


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


def elsewhere_learner(model: Declared, recipe: Elsewhere, stage: Stage) -> Learner:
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
