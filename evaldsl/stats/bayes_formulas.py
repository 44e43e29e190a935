"""Naive Bayes' probability of one class for one instance as named steps, with its usual slips."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.formula import Calculation, Constant, Input, Lookup, Step, Term, calculate, product, total
from evaldsl.stats.distributions import normal_tail

ROWS, CLASSES, VALUES = Input("labelled_rows", "n"), Input("class_count", "K"), Input("value_counts", "V_a")
SIDES = {"own": "c", "other": "o"}
"""The class in question, and the other classes, each with the subscript of its symbols."""


class BayesCounts(NamedTuple):
    """What naive Bayes multiplies for one instance. Each matrix has a row per class."""

    class_rows: Ints
    matching: Ints
    """For each nominal attribute, the training instances that have the instance's value."""
    known: Ints
    """For each nominal attribute, the training instances that have any value."""
    value_counts: Ints
    densities: Floats
    """For each numeric attribute, the density at the instance's value."""


def _input(side: str, name: str, symbol: str) -> Input:
    return Input(f"{side}_{name}", symbol + SIDES[side])


def _prior(side: str, is_smoothed: bool = True) -> Term:
    rows = _input(side, "rows", "n_")
    return (rows + 1) / (ROWS + CLASSES) if is_smoothed else rows / ROWS


def _likelihoods(side: str, is_smoothed: bool = True) -> Term:
    matching, known = _input(side, "matching", "n_a"), _input(side, "known", "m_a")
    return (matching + 1) / (known + VALUES) if is_smoothed else matching / known


def _product_step(side: str, counts: BayesCounts) -> Step:
    subscript = SIDES[side]
    term: Term = Step(f"{side}_prior", f"π_{subscript}", _prior(side))
    if counts.matching.size:
        term *= product(Step(f"{side}_likelihoods", f"L_a{subscript}", _likelihoods(side)))
    if counts.densities.size:
        term *= product(_input(side, "densities", "f_a"))
    return Step(f"{side}_product", f"q_{subscript}", term)


def bayes_working(counts: BayesCounts, position: int, is_smoothed: bool = True) -> Calculation:
    """Return the steps to the probability of the class at this position."""
    classes = len(counts.class_rows)
    inputs = {"labelled_rows": counts.class_rows.sum(), "class_count": classes}
    inputs["value_counts"] = counts.value_counts
    others = 1 - position if classes == 2 else np.delete(np.arange(classes), position)
    for side, which in (("own", position), ("other", others)):
        inputs[f"{side}_rows"] = counts.class_rows[which]
        inputs |= {
            f"{side}_{name}": getattr(counts, name)[which] for name in ("matching", "known", "densities")
        }
    own, other = (_product_step(side, counts) for side in SIDES)
    goal = Step("posterior", "P", own / (own + (other if classes == 2 else total(other))))
    return calculate(goal, inputs=inputs, swap=None if is_smoothed else _unsmoothed())


def density_working(value: float, precision: float, mean: float, deviation: float) -> Calculation:
    """Return the steps to Weka's density: the area over one step of the precision, divided by the step."""
    width, offset = Input("value_precision", "δ"), Input("rounded_value", "x") - Input("class_mean", "μ")
    lower = Step("lower_score", "z_1", (offset - width / 2) / Input("class_deviation", "σ"))
    upper = Step("upper_score", "z_2", (offset + width / 2) / Input("class_deviation", "σ"))
    area = Lookup("Q_z", normal_tail, lower) - Lookup("Q_z", normal_tail, upper)
    inputs = {"rounded_value": value, "value_precision": precision}
    inputs |= {"class_mean": mean, "class_deviation": deviation}
    return calculate(Step("density", "f", area / width), inputs=inputs)


def _unsmoothed(likelihoods: bool = True) -> dict[str, Term]:
    """Return the terms without smoothing in the priors and, unless told not to, in the likelihoods."""
    swap = {f"{side}_prior": _prior(side, is_smoothed=False) for side in SIDES}
    return swap | {f"{side}_likelihoods": _likelihoods(side, not likelihoods) for side in SIDES}


def bayes_slips(steps: Mapping[str, Step]) -> Iterator[tuple[str, Mapping[str, Term]]]:
    """Yield the name of each slip that these steps allow, with the steps that it replaces."""
    if "posterior" in steps:
        yield "not-normalised", {"posterior": steps["own_product"]}
        yield "no-smoothing", _unsmoothed()
        yield "no-prior", {f"{side}_prior": Constant(1) for side in SIDES}
        yield "unsmoothed-prior", _unsmoothed(likelihoods=False)
