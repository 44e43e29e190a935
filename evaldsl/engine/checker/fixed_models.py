"""Binds the models that need no training: rule lists, and columns of precomputed predictions."""

from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.dataset import Dataset
from evaldsl.data.name_matching import find_column, match_labels
from evaldsl.data.nominal import cell_text
from evaldsl.data.table import MISSING, Column
from evaldsl.diagnostics import Message, WarningRecord, error_location, user_error
from evaldsl.engine.checker import prescan
from evaldsl.engine.checker.binding_context import BindingContext
from evaldsl.engine.checker.scope import Scope, abandon_statement
from evaldsl.engine.declarations import ModelDeclaration, PrecomputedSpec, RuleListSpec
from evaldsl.language.nodes import Rule, Word
from evaldsl.learners import prediction_columns
from evaldsl.learners.base import Outputs
from evaldsl.learners.conditions import ConditionEvaluator
from evaldsl.learners.majority import Majority
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.learners.precomputed import Precomputed
from evaldsl.learners.rules import apply_rules, ends_in_majority
from evaldsl.stats.threshold_choice import ThresholdGoal


def rule_learner(
    scope: Scope, model: ModelDeclaration, spec: RuleListSpec, context: BindingContext
) -> Precomputed:
    """Apply the rules to the table now, so that a row that no rule covers is an error of the check."""
    statements, dataset = spec.rules, context.dataset
    rules = list(prescan.rules_in(statements))
    _check_rule_targets(rules, dataset)
    evaluator = ConditionEvaluator(
        context.table, context.is_external, None if dataset.table is context.table else dataset.table
    )
    coverage = apply_rules(rules, evaluator, context.classes)
    for name, word in coverage.columns_read.items():
        _reject_target(name, word, dataset)
    fallback = Majority() if ends_in_majority(rules) else None
    uncovered = np.flatnonzero((coverage.predicted == MISSING) & context.needs_prediction)
    if len(uncovered) and not fallback:
        if {"rule", "if", "otherwise"} & scope.unresolved:
            abandon_statement()
        row = int(uncovered[0])
        cells = [
            f"{name}={cell_text(find_column(context.table, name), row)}" for name in coverage.columns_read
        ]
        cause = Message(
            "rules.uncovered", count=len(uncovered), table=context.table.name, row=row + 1, cells=cells
        )
        raise user_error(cause, Message("rules.add_otherwise"))
    for statement in (statements[position] for position in coverage.unused):
        message = Message("rules.unused", rule=statement.text, table=context.table.name)
        scope.step.notices.append(WarningRecord("unused-rule", message, statement.line))
    implied = () if coverage.implied is None else (f"otherwise {context.classes[coverage.implied]}",)
    scope.record_model(model, implied)
    model_summary = ModelSummary(Message("rules.portrait", count=len(rules)), size=len(rules))
    return Precomputed(Outputs(coverage.predicted), model_summary, fallback)


def _check_rule_targets(rules: Sequence[Rule], dataset: Dataset) -> None:
    for word in (rule.target for rule in rules if rule.target):
        with error_location(word.location):
            if find_column(dataset.table, word.text).name != dataset.examples.target.name:
                cause = Message(
                    "engine.model.other_target", column=word.text, target=dataset.examples.target.name
                )
                raise user_error(cause, Message("engine.model.one_target"))


def precomputed_learner(
    scope: Scope, model: ModelDeclaration, spec: PrecomputedSpec, context: BindingContext
) -> Precomputed:
    predicted, labels, count = None, context.classes, len(context.classes)
    # A threshold that is chosen later replaces the default, and allows scores outside [0, 1] too.
    threshold = (
        prediction_columns.DEFAULT_THRESHOLD
        if isinstance(model.threshold, ThresholdGoal)
        else model.threshold
    )
    if spec.column:
        with error_location(spec.column.location):
            column = prediction_columns.predicted_classes(
                _prediction_column(spec.column, context), context.classes, context.needs_prediction
            )
        predicted, labels = column.values, column.labels or ()
        outputs = Outputs(predicted)
        if rows := int(np.count_nonzero(predicted >= count)):
            message = Message(
                "predictions.not_a_class", column=column.name, labels=labels[count:][:5], count=rows
            )
            scope.step.notices.append(WarningRecord("unknown-label", message, data=context.table.name))
    if spec.confidence:
        with error_location(spec.confidence.location):
            column = _prediction_column(spec.confidence, context)
            outputs = prediction_columns.outputs_from_confidence(
                column, count, context.needs_prediction, outputs.predicted
            )
    elif len(spec.scores) > 1:
        columns = [_prediction_column(word, context) for word in spec.scores]
        with error_location(spec.scores[0].location):
            by_class = prediction_columns.columns_by_class(
                columns, context.classes, labels[count:], context.table.declared.class_of
            )
            labels = tuple(dict.fromkeys([*labels, *by_class]))
            outputs = prediction_columns.outputs_from_probabilities(
                by_class, labels, context.needs_prediction, predicted
            )
    elif spec.scores:
        with error_location(spec.scores[0].location):
            outputs = _scored(_prediction_column(spec.scores[0], context), predicted, threshold, context)
    if model.by_cost and outputs.probabilities is None:
        raise user_error(Message("rules.no_probabilities"), Message("rules.drop_decide"))
    if threshold is not None and len(labels) > count:
        cause = Message("thresholds.other_labels", labels=labels[count:][:5])
        raise user_error(cause, Message("engine.remove", option="threshold"))
    if len(spec.scores) != 1 or spec.column:
        threshold = None  # It has not been applied, so binding wraps the learner in it.
    elif threshold is None:
        threshold = prediction_columns.DEFAULT_THRESHOLD
    implied = None if spec.column else prediction_columns.DEFAULT_THRESHOLD
    return Precomputed(
        outputs, ModelSummary(Message("rules.elsewhere")), None, labels[count:], threshold, implied
    )


def _scored(
    column: Column, predicted: "Ints | None", threshold: float | None, context: BindingContext
) -> Outputs:
    dataset, evaluated = context.dataset, context.needs_prediction
    if dataset.positive is None or len(context.classes) != 2:
        cause = Message("rules.score_needs_two", count=len(context.classes))
        raise user_error(cause, one_class_hint(context.classes) or Message("predictions.many_classes"))
    if predicted is not None:
        prediction_columns.reject_confidence(column, dataset.positive, evaluated, predicted)
    if dataset.positive_guessed:
        hint = Message("common.choices", names=[f"positive {label}" for label in context.classes])
        cause = Message("rules.score_needs_positive", column=column.name)
        raise user_error(cause, Message("rules.in_data", hint=hint))
    return prediction_columns.outputs_from_scores(column, dataset.positive, evaluated, predicted, threshold)


def one_class_hint(classes: Sequence[str]) -> Message | None:
    """Return the hint for data with a single class, which is more likely at fault than the script."""
    return Message("predictions.one_class", label=classes[0]) if len(classes) == 1 else None


def _prediction_column(word: Word, context: BindingContext) -> Column:
    with error_location(word.location):
        column = find_column(context.table, word.text)
    _reject_target(column.name, word, context.dataset)
    return column


def _reject_target(name: str, word: Word, dataset: Dataset) -> None:
    if match_labels([name], [dataset.examples.target.name]) == [0]:
        hint = Message("engine.model.other_column" if dataset.target_named else "data.target.name_it")
        raise user_error(Message("engine.model.reads_target", column=name), hint, word.location)
