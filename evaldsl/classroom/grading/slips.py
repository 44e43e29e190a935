"""The right ways to calculate a value, and the known mistakes (slips), which replace a step or an input."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import isfinite
from typing import Any

import numpy as np

from evaldsl.classroom.grading.asked_figure import ENDS, OF_MATRIX, OF_POSITIVE_CLASS, AskedFigure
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


def right_paths(figure: AskedFigure) -> list[SolutionPath]:
    """Return the calculations that count as right, with the key's own first."""
    paths, result = [SolutionPath(figure)], figure.result
    if figure.holder is result and isinstance(result, Estimate) and {"error", "folds"} <= {*result.workings}:
        if other := {"error": "fold_mean", "fold_mean": "error"}.get(figure.name):
            paths.append(SolutionPath(AskedFigure(result, (other,), float, figure.within)))
        elif figure.name == "accuracy":
            inputs = result.workings["folds"].inputs
            paths.append(SolutionPath(figure, swap={"accuracy": accuracy_step(FOLD_MEAN).term}, pin=inputs))
    working = getattr(figure.holder, "working", None)
    if figure.name == "difference" and not figure.solution and working and "differences" in working.inputs:
        # On folds of unequal size, the mean of the folds' differences is not the pooled difference.
        by_fold = replace(figure.holder, difference=working.value("difference"))
        paths.append(SolutionPath(AskedFigure(by_fold, ("difference",), float, figure.within)))
    if figure.name == "statistic" and figure.value < 0 and figure.solution:
        paths.append(SolutionPath(figure, swap={"statistic": absolute(figure.solution.goals[0].term)}))
    return paths


def slip_paths(figure: AskedFigure) -> list[SolutionPath]:
    steps = {step.name: step for step in figure.solution.steps} if figure.solution else {}
    swaps = (
        *_of_spread(steps, figure),
        *_of_tables(steps, figure),
        *_of_pairs(steps, figure),
        *_of_measures(steps),
        *split_slips(steps),
        *bayes_slips(steps),
        *oner_slips(steps),
        *neighbour_slips(steps, figure.working.inputs),
    )
    paths = [SolutionPath(figure, slip, swap) for slip, swap in swaps]
    paths = [*_mirrored(figure), *_of_matrix(figure), *paths, *_reversed(figure), *_by_wald(figure)]
    if "tail" in steps and figure.working.inputs["confidence"] != USUAL_LEVEL:
        paths.append(SolutionPath(figure, "usual-level", pin={"confidence": USUAL_LEVEL}))
    # A p-value of 0 is a guess, whatever slip may give it too.
    least = SMALLEST_P if figure.name in ("p", "p_adjusted") else -np.inf
    return [path for path in paths if all(isfinite(part) and part >= least for part in path.exact.tolist())]


def _operands(step: Step) -> tuple[Term, ...]:
    assert isinstance(step.term, Operation)
    return step.term.operands


def _of_spread(steps: Mapping[str, Step], figure: AskedFigure) -> Swaps:
    variance = steps.get("fold_variance") or steps.get("difference_variance")
    deviation = steps.get("fold_sd") or steps.get("difference_sd")
    if variance:
        yield "variance-over-k", {variance.name: _operands(variance)[0] / FOLDS}
        if figure.name == variance.name:
            yield "deviation-for-variance", {variance.name: sqrt(variance.term)}
    if variance and deviation and "standard_error" in steps:
        yield "no-square-root-of-k", {"standard_error": deviation}
        yield "no-square-root-of-k", {"standard_error": deviation / FOLDS}
        yield "variance-for-deviation", {"standard_error": variance / FOLDS}
    if root := deviation or steps.get("error_sd") or steps.get("standard_error"):
        yield "variance-for-deviation", {root.name: _operands(root)[0]}
    if deviation and "corrected_standard_error" in steps:
        yield "uncorrected-variance", {"corrected_standard_error": deviation / sqrt(FOLDS)}


def _of_tables(steps: Mapping[str, Step], figure: AskedFigure) -> Swaps:
    is_student = "degrees_of_freedom" in steps and FOLDS.name in figure.working.inputs
    if is_student and "tail" in steps:
        yield "z-for-t", {"quantile": Lookup("z", normal_quantile, steps["tail"])}
    if is_student and "p" in steps:
        yield "z-for-t", {"p": 2 * Lookup("Q_z", normal_tail, absolute(steps["statistic"]))}
    if is_student:
        yield "wrong-degrees-of-freedom", {"degrees_of_freedom": FOLDS}
    if "tail" in steps and not isinstance(figure.result, Ranking):
        yield "one-sided", {"tail": tail_step("upper" if figure.side == "both" else "both").term}
    if "tail" in steps and figure.interval:
        yield "no-critical-value", {"quantile": Constant(1)}
    if "p" in steps and isinstance(figure.holder, Comparison):
        yield "one-sided", {"p": steps["p"].term / 2}


def _by_wald(figure: AskedFigure) -> Iterator[SolutionPath]:
    """Yield the slip of using Wald's interval for Wilson's. Their margins alone are too alike."""
    if figure.solution and figure.interval and figure.interval.method == "wilson" and figure.name != "margin":
        part = (figure.name,) if figure.holder is figure.interval else ()
        wald = AskedFigure(figure.result, ("intervals", "wald", *part), figure.kind, figure.within)
        yield SolutionPath(wald, "wald-for-wilson")


def _reversed(figure: AskedFigure) -> Iterator[SolutionPath]:
    """Yield the slip of subtracting the first model from the second."""
    inputs = figure.working.inputs
    if not isinstance(figure.result, Comparison) or figure.name in ("p", "p_adjusted", "margin"):
        return
    pin = {name: -inputs[name] for name in _SIGNED if name in inputs}
    for first, second in _PAIRED:
        if first in inputs:
            pin |= {first: inputs[second], second: inputs[first]}
    if "stated_low" in inputs and "stated_high" in inputs:
        pin |= {"stated_low": -inputs["stated_high"], "stated_high": -inputs["stated_low"]}
    if pin and (figure.name != "statistic" or ("difference" in figure.working.values and figure.value > 0)):
        yield SolutionPath(figure, "reversed-difference", pin=pin)


def _of_pairs(steps: Mapping[str, Step], figure: AskedFigure) -> Swaps:
    if "variance" in steps:
        first, second = _operands(steps["variance"])
        yield "added-deviations", {"standard_error": sqrt(first) + sqrt(second)}
    if "variance" in steps and "variance_a" not in figure.working.inputs and not figure.interval:
        a, b, rows_a, rows_b = (Input(name, "") for name in ("a", "b", "rows_a", "rows_b"))
        pooled = (a * rows_a + b * rows_b) / (rows_a + rows_b)
        yield "pooled-variance", {"variance": pooled * (1 - pooled) * (1 / rows_a + 1 / rows_b)}


def _of_measures(steps: Mapping[str, Step]) -> Swaps:
    for key in steps:
        if key in MEASURES:
            yield from ((slip, {key: term}) for slip, term in MEASURES[key].slips(steps).items())


def _mirrored(figure: AskedFigure) -> Iterator[SolutionPath]:
    """Yield the slip of giving the accuracy for the error, or the reverse."""
    estimate, inputs = figure.result, figure.working.inputs
    if not isinstance(estimate, Estimate) or figure.working.goals[0].name not in _MIRRORED:
        return
    if "bounds" in figure.keys and not {"error", "accuracy"} & {*figure.keys[1:]}:
        return
    wholes: dict[str, Any] = {"errors": estimate.n, "error": 1, "fold_rates": 1}
    if figure.solution is None:
        whole = {"errors": estimate.n, "fold_errors": estimate.fold_sizes}.get(figure.name, 1)
        if isinstance(figure.keys[-1], int) and isinstance(whole, tuple):
            whole = whole[figure.keys[-1]]
        wholes = {name: whole for name in inputs if name != "stated_margin"}
    pin = {name: np.subtract(whole, inputs[name]) for name, whole in wholes.items() if name in inputs}
    # The other end of a one-sided bound is 0 or 1, which would give marks for "at most 1".
    if {"stated_low", "stated_high"} <= {*pin} and figure.side == "both":
        pin["stated_low"], pin["stated_high"] = pin["stated_high"], pin["stated_low"]
    yield SolutionPath(figure, "accuracy-for-error", pin=pin)


def _of_matrix(figure: AskedFigure) -> Iterator[SolutionPath]:
    estimate = figure.result
    if not isinstance(estimate, Estimate) or figure.keys[0] not in OF_MATRIX:
        return
    counts, others = np.array(estimate.confusion), {}
    is_diagonal = figure.keys[0] == "confusion" and len(figure.keys) == 3 and len({*figure.keys[1:]}) == 1
    if figure.name not in _SYMMETRIC and not is_diagonal:
        others["transposed-matrix"] = figure.on_matrix(counts.T)
    if estimate.positive and figure.keys[0] in OF_POSITIVE_CLASS:
        others["other-positive-class"] = figure.on_matrix(counts, other_positive=True)
    yield from (SolutionPath(other, slip) for slip, other in others.items() if other.is_defined)
