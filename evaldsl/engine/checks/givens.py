"""`given` and `plan`: figures from a book or a paper."""

from fractions import Fraction

import numpy as np

from evaldsl.data.dataset import choose_positive
from evaldsl.data.figures import confusion_in, scores_in
from evaldsl.data.table import Table
from evaldsl.diagnostics import Message, refusal
from evaldsl.engine import plan, quantities, sources
from evaldsl.engine.checks import intervals
from evaldsl.engine.scope import Scope, Slot, at, give_up
from evaldsl.engine.stage import cost_matrix
from evaldsl.evaluation.design import Design
from evaldsl.language import nodes
from evaldsl.results.error_rates import Asked
from evaldsl.results.records import SamplePlan

WORST_CASE_ERROR = 0.5


def check_given(scope: Scope, node: nodes.Given) -> plan.Action | None:
    if node.form != "confusion":
        intervals.refuse_clauses(scope, node.clauses, ("positive",), "given")
    if node.form == "scores":
        intervals.refuse_clauses(scope, node.clauses, ("confidence", "method", "upper", "lower"), "given")
        with at(node.values[0].place):
            scores = scores_in(_table(scope, node), "accuracy" if node.of_accuracy else "error")
        scope.promise(node.name, scores=scores)
        return None
    design = Design(node.form)
    asked = intervals.asked(scope, node.clauses, [design], scope.seed)
    if node.form == "confusion":
        matrix = _matrix(scope, node, asked)
        scope.promise(
            node.name, [intervals.estimate_slot(design, (), matrix.classes, matrix.costs is not None)]
        )
        return matrix
    intervals.refuse_clauses(scope, node.clauses, sources.READING, "given")
    action = {"counts": _counts, "rate": _rate, "fold_rates": _folds}[node.form](scope, node, asked)
    design = design._replace(folds=len(action.rates)) if isinstance(action, plan.GivenFolds) else design
    scope.promise(node.name, [intervals.estimate_slot(design, ())])
    return action


def check_plan(scope: Scope, node: nodes.Plan) -> plan.SampleSize:
    word = {keyword: clause.values[0] for keyword, clause in node.clauses.items()}
    scope.promise(word.get("as"), [Slot(SamplePlan)])
    confidence = intervals.level(scope, node.clauses)
    if "margin" not in word:
        raise refusal(Message("engine.given.no_margin"), Message("engine.given.plan_example"))
    error = float(quantities.share(scope, word["error"], ends=False)) if "error" in word else WORST_CASE_ERROR
    return plan.SampleSize(float(quantities.share(scope, word["margin"], ends=False)), error, confidence)


def _as_error(rate: Fraction, node: nodes.Given) -> float:
    return float(1 - rate if node.of_accuracy else rate)


def _counts(scope: Scope, node: nodes.Given, asked: Asked) -> plan.Action:
    count, rows = quantities.whole(scope, node.values[0], 0), quantities.whole(scope, node.values[1])
    if count > rows:
        cause = Message("engine.given.count_past_rows", number=count, rows=rows)
        raise refusal(cause, Message("engine.given.count_first"), node.values[0].place)
    return plan.GivenCounts(rows - count if node.of_accuracy else count, rows, asked)


def _rate(scope: Scope, node: nodes.Given, asked: Asked) -> plan.Action:
    rate, rows = quantities.share(scope, node.values[0]), quantities.whole(scope, node.values[1])
    return plan.GivenRate(_as_error(rate, node), rows, asked)


def _folds(scope: Scope, node: nodes.Given, asked: Asked) -> plan.Action:
    rates, faults = [], len(scope.faults)
    for word in node.values:
        with scope.noting(word.place):
            rates += quantities.shares(scope, word)
    if len(scope.faults) > faults or not rates:
        give_up()
    if len(rates) < 2:
        raise refusal(Message("stats.one_fold"), Message("stats.one_fold_hint"), node.values[0].place)
    return plan.GivenFolds(tuple(_as_error(rate, node) for rate in rates), asked)


def _table(scope: Scope, node: nodes.Given) -> Table:
    [word] = node.values
    options = sources.read_options(scope, node.clauses)._replace(figures=node.form)
    table = sources.read(scope, sources.one_source(scope, word), options, word)
    if word.form != "table":
        scope.draft.data.append(sources.used_unlabelled(table))
    return table


def _matrix(scope: Scope, node: nodes.Given, asked: Asked) -> plan.GivenMatrix:
    with at(node.values[0].place):
        classes, counts = confusion_in(_table(scope, node))
    named = node.clauses["positive"].values[0] if "positive" in node.clauses else None
    with at((named or node.name).place):
        positive, _ = choose_positive(classes, np.sum(counts, axis=1), named.text if named else None)
    return plan.GivenMatrix(counts, classes, positive, cost_matrix(scope, classes), asked)
