"""Refuses a script whose predictions would not fit in memory. docs/limits.md gives the sum for users."""

from collections.abc import Sequence
from math import ceil

from evaldsl.diagnostics import Message
from evaldsl.engine import plan
from evaldsl.engine.checker.scope import Scope
from evaldsl.evaluation.experiment import Experiment
from evaldsl.runtime import limits

# These are bytes for each prediction, measured on tests of millions.
SHARED = 10
"""Its row, actual class and group, which the models of a test share."""
PREDICTED = 2
SCORE = 8
THRESHOLD_ROW = 900
"""Its line in `show thresholds`, as a record and as JSON."""
WORKING = 120
"""What the measures, comparisons and charts of one test need for a while, beside a copy of its scores."""


def check_memory(scope: Scope, steps: Sequence[plan.Step]) -> None:
    """Report the test at which the limit is passed. The predictions of earlier tests are all still held."""
    held = working = 0.0
    for step in steps:
        if not isinstance(step.action, plan.Test):
            continue
        for experiment in step.action.experiments:
            count, classes = _predictions(experiment), len(experiment.tested.classes)
            each = (PREDICTED + SCORE * classes) * max(1, experiment.curve)
            if "thresholds" in step.entry.asked:
                each += THRESHOLD_ROW
            held += count * (SHARED + each * len(experiment.models))
            working = max(working, count * (WORKING + SCORE * classes))
        if held + working > limits.PREDICTION_BYTES:
            sizes = {"needed": ceil((held + working) / 1e9), "limit": limits.PREDICTION_BYTES // 10**9}
            cause = Message("engine.test.too_many_predictions", **sizes)
            scope.report(step.location, cause, Message("engine.test.fewer_predictions"))
            return


def _predictions(experiment: Experiment) -> float:
    """Return about how many predictions each model makes."""
    strategy = experiment.strategy
    return len(experiment.tested.target.values) * strategy.repeats * strategy.tested_share
