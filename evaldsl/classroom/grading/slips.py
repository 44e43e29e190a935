"""The right ways to calculate a value, and the known mistakes (slips), which replace a step or an input."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import isfinite
from typing import Any

import numpy as np

from evaldsl.classroom.grading.asked_value import ENDS, OF_MATRIX, OF_POSITIVE_CLASS, AskedValue
from evaldsl.classroom.grading.solution_paths import SolutionPath
from evaldsl.diagnostics import Message
from evaldsl.formula import Constant, Input, Lookup, Operation, Step, Term, absolute, sqrt
from evaldsl.results.records import Comparison, Estimate, Ranking
from evaldsl.stats.bayes_formulas import bayes_slips
from evaldsl.stats.distributions import normal_quantile, normal_tail, tail_step
from evaldsl.stats.error_intervals import FOLD_MEAN, FOLDS, accuracy_step
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.neighbour_formulas import neighbour_slips
from evaldsl.stats.oner_formulas import oner_slips
from evaldsl.stats.split_formulas import split_slips

MILD = ("pooled-variance", "rounded-early", "too-few-digits")
"""These slips come so near the key that they are tried last, and never cause a review or a redraw."""
USUAL_LEVEL = 0.95
SMALLEST_P = 1e-12
_MIRRORED = {"error", "accuracy", "errors", "fold_mean", "fold_rates", "fold_errors", *ENDS}
_SYMMETRIC = {key for key, measure in MEASURES.items() if measure.is_symmetric}
_SIGNED = ("differences", "net", "stated_difference", "stated_middle")
_PAIRED = (("a", "b"), ("rows_a", "rows_b"), ("variance_a", "variance_b"), ("only_a", "only_b"))

Swaps = Iterator[tuple[str, Mapping[str, Term]]]


def slip_name(code: str | None) -> Message:
    """Return the short name that documents show in place of a slip's code."""
    return Message(f"slips.name.{code}")


def right_paths(asked: AskedValue) -> list[SolutionPath]:
    """Return the calculations that count as right, with the key's own first."""
    paths, result = [SolutionPath(asked)], asked.result
    if asked.holder is result and isinstance(result, Estimate) and {"error", "folds"} <= {*result.workings}:
        if other := {"error": "fold_mean", "fold_mean": "error"}.get(asked.name):
            paths.append(SolutionPath(AskedValue(result, (other,), float, asked.within)))
        elif asked.name == "accuracy":
            inputs = result.workings["folds"].inputs
            paths.append(SolutionPath(asked, swap={"accuracy": accuracy_step(FOLD_MEAN).term}, pin=inputs))
    working = getattr(asked.holder, "working", None)
    if asked.name == "difference" and not asked.solution and working and "differences" in working.inputs:
        # On folds of unequal size, the mean of the folds' differences is not the pooled difference.
        by_fold = replace(asked.holder, difference=working.value("difference"))
        paths.append(SolutionPath(AskedValue(by_fold, ("difference",), float, asked.within)))
    if asked.name == "statistic" and asked.value < 0 and asked.solution:
        paths.append(SolutionPath(asked, swap={"statistic": absolute(asked.solution.goals[0].term)}))
    return paths


def slip_paths(asked: AskedValue) -> list[SolutionPath]:
    steps = {step.name: step for step in asked.solution.steps} if asked.solution else {}
    swaps = (
        *_of_spread(steps, asked),
        *_of_tables(steps, asked),
        *_of_pairs(steps, asked),
        *_of_measures(steps),
        *split_slips(steps),
        *bayes_slips(steps),
        *oner_slips(steps),
        *neighbour_slips(steps, asked.working.inputs),
    )
    paths = [SolutionPath(asked, slip, swap) for slip, swap in swaps]
    paths = [*_mirrored(asked), *_of_matrix(asked), *paths, *_reversed(asked), *_by_wald(asked)]
    if "tail" in steps and asked.working.inputs["confidence"] != USUAL_LEVEL:
        paths.append(SolutionPath(asked, "usual-level", pin={"confidence": USUAL_LEVEL}))
    # A p-value of 0 is a guess, whatever slip may give it too.
    least = SMALLEST_P if asked.name in ("p", "p_adjusted") else -np.inf
    return [path for path in paths if all(isfinite(part) and part >= least for part in path.exact.tolist())]


def _operands(step: Step) -> tuple[Term, ...]:
    assert isinstance(step.term, Operation)
    return step.term.operands


def _of_spread(steps: Mapping[str, Step], asked: AskedValue) -> Swaps:
    variance = steps.get("fold_variance") or steps.get("difference_variance")
    deviation = steps.get("fold_sd") or steps.get("difference_sd")
    if variance:
        yield "variance-over-k", {variance.name: _operands(variance)[0] / FOLDS}
        if asked.name == variance.name:
            yield "deviation-for-variance", {variance.name: sqrt(variance.term)}
    if variance and deviation and "standard_error" in steps:
        yield "no-square-root-of-k", {"standard_error": deviation}
        yield "no-square-root-of-k", {"standard_error": deviation / FOLDS}
        yield "variance-for-deviation", {"standard_error": variance / FOLDS}
    if root := deviation or steps.get("error_sd") or steps.get("standard_error"):
        yield "variance-for-deviation", {root.name: _operands(root)[0]}
    if deviation and "corrected_standard_error" in steps:
        yield "uncorrected-variance", {"corrected_standard_error": deviation / sqrt(FOLDS)}


def _of_tables(steps: Mapping[str, Step], asked: AskedValue) -> Swaps:
    is_student = "degrees_of_freedom" in steps and FOLDS.name in asked.working.inputs
    if is_student and "tail" in steps:
        yield "z-for-t", {"quantile": Lookup("z", normal_quantile, steps["tail"])}
    if is_student and "p" in steps:
        yield "z-for-t", {"p": 2 * Lookup("Q_z", normal_tail, absolute(steps["statistic"]))}
    if is_student:
        yield "wrong-degrees-of-freedom", {"degrees_of_freedom": FOLDS}
    if "tail" in steps and not isinstance(asked.result, Ranking):
        yield "one-sided", {"tail": tail_step("upper" if asked.side == "both" else "both").term}
    if "tail" in steps and asked.interval:
        yield "no-critical-value", {"quantile": Constant(1)}
    if "p" in steps and isinstance(asked.holder, Comparison):
        yield "one-sided", {"p": steps["p"].term / 2}


def _by_wald(asked: AskedValue) -> Iterator[SolutionPath]:
    """Yield the slip of using Wald's interval for Wilson's. Their margins alone are too alike."""
    if asked.solution and asked.interval and asked.interval.method == "wilson" and asked.name != "margin":
        part = (asked.name,) if asked.holder is asked.interval else ()
        wald = AskedValue(asked.result, ("intervals", "wald", *part), asked.kind, asked.within)
        yield SolutionPath(wald, "wald-for-wilson")


def _reversed(asked: AskedValue) -> Iterator[SolutionPath]:
    """Yield the slip of subtracting the first model from the second."""
    inputs = asked.working.inputs
    if not isinstance(asked.result, Comparison) or asked.name in ("p", "p_adjusted", "margin"):
        return
    pin = {name: -inputs[name] for name in _SIGNED if name in inputs}
    for first, second in _PAIRED:
        if first in inputs:
            pin |= {first: inputs[second], second: inputs[first]}
    if "stated_low" in inputs and "stated_high" in inputs:
        pin |= {"stated_low": -inputs["stated_high"], "stated_high": -inputs["stated_low"]}
    if pin and (asked.name != "statistic" or ("difference" in asked.working.values and asked.value > 0)):
        yield SolutionPath(asked, "reversed-difference", pin=pin)


def _of_pairs(steps: Mapping[str, Step], asked: AskedValue) -> Swaps:
    if "variance" in steps:
        first, second = _operands(steps["variance"])
        yield "added-deviations", {"standard_error": sqrt(first) + sqrt(second)}
    if "variance" in steps and "variance_a" not in asked.working.inputs and not asked.interval:
        a, b, rows_a, rows_b = (Input(name, "") for name in ("a", "b", "rows_a", "rows_b"))
        pooled = (a * rows_a + b * rows_b) / (rows_a + rows_b)
        yield "pooled-variance", {"variance": pooled * (1 - pooled) * (1 / rows_a + 1 / rows_b)}


def _of_measures(steps: Mapping[str, Step]) -> Swaps:
    for key in steps:
        if key in MEASURES:
            yield from ((slip, {key: term}) for slip, term in MEASURES[key].slips(steps).items())


def _mirrored(asked: AskedValue) -> Iterator[SolutionPath]:
    """Yield the slip of giving the accuracy for the error, or the reverse."""
    estimate, inputs = asked.result, asked.working.inputs
    if not isinstance(estimate, Estimate) or asked.working.goals[0].name not in _MIRRORED:
        return
    if "bounds" in asked.keys and not {"error", "accuracy"} & {*asked.keys[1:]}:
        return
    wholes: dict[str, Any] = {"errors": estimate.n, "error": 1, "fold_rates": 1}
    if asked.solution is None:
        whole = {"errors": estimate.n, "fold_errors": estimate.fold_sizes}.get(asked.name, 1)
        if isinstance(asked.keys[-1], int) and isinstance(whole, tuple):
            whole = whole[asked.keys[-1]]
        wholes = {name: whole for name in inputs if name != "stated_margin"}
    pin = {name: np.subtract(whole, inputs[name]) for name, whole in wholes.items() if name in inputs}
    # The other end of a one-sided bound is 0 or 1, which would give marks for "at most 1".
    if {"stated_low", "stated_high"} <= {*pin} and asked.side == "both":
        pin["stated_low"], pin["stated_high"] = pin["stated_high"], pin["stated_low"]
    yield SolutionPath(asked, "accuracy-for-error", pin=pin)


def _of_matrix(asked: AskedValue) -> Iterator[SolutionPath]:
    estimate = asked.result
    if not isinstance(estimate, Estimate) or asked.keys[0] not in OF_MATRIX:
        return
    counts, others = np.array(estimate.confusion), {}
    is_diagonal = asked.keys[0] == "confusion" and len(asked.keys) == 3 and len({*asked.keys[1:]}) == 1
    if asked.name not in _SYMMETRIC and not is_diagonal:
        others["transposed-matrix"] = asked.on_matrix(counts.T)
    if estimate.positive and asked.keys[0] in OF_POSITIVE_CLASS:
        others["other-positive-class"] = asked.on_matrix(counts, other_positive=True)
    yield from (SolutionPath(other, slip) for slip, other in others.items() if other.is_defined)
