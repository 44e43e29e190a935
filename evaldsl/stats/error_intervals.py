"""Confidence intervals for an error rate. Each is a formula, so that its calculation can be shown."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from evaldsl.formula import Input, Lookup, Step, Term, sqrt, total
from evaldsl.stats.distributions import Side, beta_quantile, degrees_step, t_step, tail_step, z_step

RESAMPLED_SHARE = 2 / 3
"""The share of the rows that counts as evidence when fits share training rows, chosen by simulation."""
FINAL_MODEL = "final-model"
MIN_COUNT_FOR_NORMAL = 10
NO_VARIATION = 1e-12

ERRORS, PREDICTIONS = Input("errors", "e"), Input("n", "n")
ROWS = Input("rows", "N")
"""The effective sample size, where it differs from the number of predictions."""
GIVEN_ERROR = Input("error", "p")
ERROR = Step("error", "p", ERRORS / PREDICTIONS)

FOLD_RATES, FOLDS = Input("fold_rates", "p_i"), Input("folds", "k")
TEST_ROWS, TRAINING_ROWS = Input("test_rows", "n_2"), Input("training_rows", "n_1")
FOLD_MEAN = Step("fold_mean", "p̄", total(FOLD_RATES) / FOLDS)
FOLD_VARIANCE = Step("fold_variance", "s²", total((FOLD_RATES - FOLD_MEAN) ** 2) / (FOLDS - 1))
FOLD_SD = Step("fold_sd", "s", sqrt(FOLD_VARIANCE))
STANDARD_ERROR = Step("standard_error", "SE", FOLD_SD / sqrt(FOLDS))
FOLD_STEPS = (FOLD_MEAN, FOLD_VARIANCE, FOLD_SD, STANDARD_ERROR)

TABLE_ROWS = Input("table_rows", "n_T")
TRAINING_SHARE = Step("training_share", "r", TRAINING_ROWS / TABLE_ROWS)

Goals = tuple[Step, ...]


def accuracy_step(error: Term) -> Step:
    return Step("accuracy", "a", 1 - error)


def corrected_standard_error(deviation: Term) -> Step:
    """Return the standard error of Nadeau and Bengio (2003), which allows for shared training rows."""
    return Step("corrected_standard_error", "SE", deviation * sqrt(1 / FOLDS + TEST_ROWS / TRAINING_ROWS))


def _ends(centre: Term, margin: Term, side: Side = "both") -> Goals:
    """Return the steps of the ends. A one-sided bound has only its closed end."""
    return _on_side(centre - margin, centre + margin, side)


def _on_side(low: Term, high: Term, side: Side) -> Goals:
    ends = Step("low", "L", low), Step("high", "U", high)
    return {"both": ends, "lower": ends[:1], "upper": ends[1:]}[side]


def widened(goals: Goals) -> Goals:
    """Make each end, and the p-value, at least as conservative as that of 10-fold cross-validation."""
    conservative = {"low": ("min", min), "high": ("max", max), "p": ("max", max)}

    def widen(step: Step) -> Step:
        other = Input(f"companion_{step.name}", f"{step.symbol}_10")
        return Step(step.name, step.symbol, Lookup(*conservative[step.name], step.term, other))

    return tuple(widen(step) if step.name in conservative else step for step in goals)


def margin_steps(centre: Term, spread: Step, quantile: Step, side: Side = "both") -> Goals:
    """Return the steps of the interval centre ± quantile · spread."""
    margin = Step("margin", "E", quantile * spread)
    steps = (spread, margin, *_ends(centre, margin, side))
    return (centre, *steps) if isinstance(centre, Step) else steps


@cache
def resampled_rows(rows: Term) -> Step:
    """Return the step for `RESAMPLED_SHARE` of the rows."""
    return Step("counted_rows", "m", 2 * rows / 3)


def _binomial_ends(error: Term, rows: Term, side: Side) -> tuple[Term, Term]:
    """Return the exact bounds of Clopper and Pearson (1934)."""
    errors, tail = Step("counted_errors", "x", error * rows), tail_step(side)
    low = Lookup("Beta", beta_quantile, tail, errors, rows - errors + 1)
    return low, Lookup("Beta", beta_quantile, 1 - tail, errors + 1, rows - errors)


@cache
def _binomial(error: Term, rows: Term, side: Side) -> Goals:
    return _on_side(*_binomial_ends(error, rows, side), side)


def final_model_low(tested_low: Term, rows: Term) -> Term:
    """Lower the bound on the tested models' error, so that it holds for the model trained on all the rows.

    Error seldom falls faster than 1/√rows. One more mistake is allowed for too.
    """
    return Lookup("max", max, 0, sqrt(TRAINING_SHARE) * tested_low - 1 / rows)


@cache
def _final_model(error: Term, rows: Term, side: Side) -> Goals:
    low, high = _binomial_ends(error, rows, side)
    return _on_side(final_model_low(Step("tested_low", "L_0", low), rows), high, side)


@cache
def _wald(error: Term, rows: Term, side: Side) -> Goals:
    return margin_steps(error, Step("error_sd", "σ", sqrt(error * (1 - error) / rows)), z_step(side), side)


@cache
def _wilson(error: Term, rows: Term, side: Side) -> Goals:
    z = z_step(side)
    shrink = 1 + z**2 / rows
    centre = Step("centre", "p̃", (error + z**2 / (2 * rows)) / shrink)
    half_width = z * sqrt(error * (1 - error) / rows + z**2 / (4 * rows**2)) / shrink
    if side == "both":
        return _ends(centre, Step("margin", "E", half_width))
    (end,) = _ends(centre, Step("half_width", "h", half_width), side)
    return end, Step("margin", "E", end - error if side == "upper" else error - end)


@cache
def _student(error: Term, rows: Term, side: Side) -> Goals:
    return margin_steps(FOLD_MEAN, STANDARD_ERROR, t_step(degrees_step(FOLDS), side), side)


@cache
def _corrected(error: Term, rows: Term, side: Side) -> Goals:
    return margin_steps(FOLD_MEAN, corrected_standard_error(FOLD_SD), t_step(degrees_step(FOLDS), side), side)


class IntervalMethod(NamedTuple):
    """A way to make an interval.

    `splits` needs the folds' rates and the sizes of their two parts. `training` needs a model that was
    trained on a part of the table.
    """

    needs: Literal["rows", "training", "folds", "splits"]
    steps: Callable[[Term, Term, Side], Goals]
    """Builds the steps from the error, the rows that count and the side."""
    evidence_share: float = 1.0
    """The share of the rows that counts as evidence."""
    is_symmetric: bool = False
    """Whether it is the estimate plus or minus a margin, which relies on the normal approximation."""


INTERVAL_METHODS = {
    "exact": IntervalMethod("rows", _binomial),
    "adjusted": IntervalMethod("rows", _binomial, RESAMPLED_SHARE),
    FINAL_MODEL: IntervalMethod("training", _final_model),
    "wilson": IntervalMethod("rows", _wilson),
    "wald": IntervalMethod("rows", _wald, is_symmetric=True),
    "t": IntervalMethod("folds", _student, is_symmetric=True),
    "corrected-t": IntervalMethod("splits", _corrected, is_symmetric=True),
}


def is_nearly_normal(rate: float, rows: float) -> bool:
    return round(min(rate, 1 - rate) * rows, 9) > MIN_COUNT_FOR_NORMAL


def rows_needed() -> Step:
    wanted = z_step() ** 2 * GIVEN_ERROR * (1 - GIVEN_ERROR) / Input("margin", "E") ** 2
    return Step("rows", "n", Lookup("ceil", np.ceil, Step("unrounded_rows", "n_0", wanted)))
