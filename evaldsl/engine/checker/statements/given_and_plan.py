"""Checks `given` and `plan`, which work from stated values and need no data."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Literal

from evaldsl.data.dataset import choose_positive
from evaldsl.data.published_results import as_confusion_matrix, as_score_table
from evaldsl.data.table import Table
from evaldsl.diagnostics import Message, Text, error_location, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker import literals, table_sources
from evaldsl.engine.checker.binding_context import cost_matrix
from evaldsl.engine.checker.content import declare_given_table
from evaldsl.engine.checker.interval_options import (
    confidence_level,
    estimate_schema,
    interval_options,
    reject_clauses,
)
from evaldsl.engine.checker.matrix_substitution import fill_matrix
from evaldsl.engine.checker.scope import ResultSchema, Scope, abandon_statement
from evaldsl.engine.checker.statements.measures import given_measures
from evaldsl.engine.checker.stored_results import read_results
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.language import nodes
from evaldsl.results.estimates import builder
from evaldsl.results.estimates.error_rate import IntervalOptions
from evaldsl.results.records import SamplePlan
from evaldsl.results.sample_size import plan_rows

WORST_CASE_ERROR = 0.5
MAX_FOLDS_ACROSS = 10
"""The rates of more folds than this are printed in a column instead of a row."""


def check_given(scope: Scope, node: nodes.Given) -> plan.Compute | None:
    if node.form == "results":
        reject_clauses(scope, node.clauses, list(node.clauses), "given")
        scope.declare_results(node.name, stored=read_results(scope, node.values[0]))
        return None
    rate_name = Message("content.given.accuracy" if node.of_accuracy else "content.given.error")
    rows_name = Message("content.given.rows")
    if node.form != "confusion":
        reject_clauses(scope, node.clauses, ["positive"], "given")
    if node.form == "scores":
        reject_clauses(scope, node.clauses, ["confidence", "method", "upper", "lower"], "given")
        with error_location(node.values[0].location):
            scores = as_score_table(
                _table(scope, node, "scores"), "accuracy" if node.of_accuracy else "error"
            )
        scope.declare_results(node.name, scores=scores)
        rows = ([name, *row] for name, row in zip(scores.tables, scores.values.tolist(), strict=True))
        header: tuple[Text, ...] = (Message("content.given.data_set"), *scores.models)
        declare_given_table(scope, node.name, [header, *rows], rate_name)
        return None
    design = EvaluationDesign(node.form)
    interval = interval_options(scope, node.clauses, [design], scope.seed)
    if node.form == "confusion":
        return _confusion_matrix(scope, node, design, interval)
    reject_clauses(scope, node.clauses, table_sources.READ_CLAUSES, "given")
    if node.form == "counts":
        count, size = _counts(scope, node)
        compute = partial(builder.from_counts, size - count if node.of_accuracy else count, size, interval)
        count_name = Message("content.given.correct" if node.of_accuracy else "content.given.errors")
        declare_given_table(scope, node.name, [(rows_name, count_name), (size, count)])
    elif node.form == "rate":
        rate, size = literals.share(scope, node.values[0]), literals.integer(scope, node.values[1])
        compute = partial(builder.from_rate, _as_error(rate, node), size, interval)
        declare_given_table(scope, node.name, [(rows_name, rate_name), (size, float(rate))])
    else:
        rates = _fold_rates(scope, node)
        design = design._replace(folds=len(rates))
        compute = partial(builder.from_fold_rates, [_as_error(rate, node) for rate in rates], interval)
        across: list[Sequence[Text | float]] = [
            (Message("content.given.fold"), *map(str, range(1, len(rates) + 1))),
            (rate_name, *map(float, rates)),
        ]
        is_long = len(rates) > MAX_FOLDS_ACROSS
        declare_given_table(scope, node.name, zip(*across, strict=True) if is_long else across)
    measures = given_measures(scope, has_matrix=False)
    scope.declare_results(node.name, [estimate_schema(design, (), measures)])
    return plan.Compute(lambda: builder.headed_by(compute(), measures))


def check_plan(scope: Scope, node: nodes.Plan) -> plan.Compute:
    word = {keyword: clause.values[0] for keyword, clause in node.clauses.items()}
    scope.declare_results(word.get("as"), [ResultSchema(SamplePlan)])
    confidence = confidence_level(scope, node.clauses)
    if "margin" not in word:
        raise user_error(Message("engine.given.no_margin"), Message("engine.given.plan_example"))
    error = float(literals.share(scope, word["error"], ends=False)) if "error" in word else WORST_CASE_ERROR
    margin = float(literals.share(scope, word["margin"], ends=False))
    return plan.Compute(partial(plan_rows, margin, error, confidence))


def _as_error(rate: Fraction, node: nodes.Given) -> float:
    return float(1 - rate if node.of_accuracy else rate)


def _counts(scope: Scope, node: nodes.Given) -> tuple[int, int]:
    """Return the count as it is stated, of errors or of correct predictions, and the number of rows."""
    count, rows = literals.integer(scope, node.values[0], 0), literals.integer(scope, node.values[1])
    if count > rows:
        cause = Message("engine.given.count_past_rows", number=count, rows=rows)
        raise user_error(cause, Message("engine.given.count_first"), node.values[0].location)
    return count, rows


def _fold_rates(scope: Scope, node: nodes.Given) -> list[Fraction]:
    rates = []
    with scope.abandon_after_errors():
        for word in node.values:
            with scope.collect_errors(word.location):
                rates += literals.shares(scope, word)
    if not rates:
        abandon_statement()
    if len(rates) < 2:
        raise user_error(Message("stats.one_fold"), Message("stats.one_fold_hint"), node.values[0].location)
    return rates


def _table(scope: Scope, node: nodes.Given, given_form: Literal["confusion", "scores"]) -> Table:
    [word] = node.values
    options = table_sources.read_options(scope, node.clauses)._replace(given_form=given_form)
    if given_form == "confusion" and (filled := fill_matrix(scope, word, options)) is not None:
        return filled
    table = table_sources.read(scope, table_sources.one_source(scope, word), options, word)
    if word.form != "table":
        scope.step.data.append(table_sources.unlabelled_data_used(table))
    return table


def _confusion_matrix(
    scope: Scope, node: nodes.Given, design: EvaluationDesign, interval: IntervalOptions
) -> plan.Compute:
    with error_location(node.values[0].location):
        classes, counts = as_confusion_matrix(_table(scope, node, "confusion"))
    named = literals.clause_word(node.clauses, "positive")
    with error_location((named or node.name).location):
        positive, _ = choose_positive(classes, counts.sum(axis=1), named.text if named else None)
    rows = ([name, *row] for name, row in zip(classes, counts.tolist(), strict=True))
    header: tuple[Text, ...] = (Message("content.given.corner"), *classes)
    declare_given_table(scope, node.name, [header, *rows], Message("content.given.matrix"), is_matrix=True)
    costs = cost_matrix(scope, classes)
    measures = given_measures(scope, has_matrix=True)
    scope.declare_results(node.name, [estimate_schema(design, (), measures, classes, costs is not None)])
    compute = partial(builder.from_confusion, counts, classes, positive, costs, interval)
    return plan.Compute(lambda: builder.headed_by(compute(), measures))
