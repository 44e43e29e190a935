"""The distances and votes of k-nearest neighbours as named steps, with their usual slips."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.formula import Calculation, Input, Step, Term, absolute, calculate, sqrt, total

NEW, STORED = Input("new_values", "x_a"), Input("stored_values", "y_a")
LOWEST, HIGHEST = Input("lowest_values", "min_a"), Input("highest_values", "max_a")
SCALED_NEW = Step("scaled_new", "u_a", (NEW - LOWEST) / (HIGHEST - LOWEST))
SCALED_STORED = Step("scaled_stored", "v_a", (STORED - LOWEST) / (HIGHEST - LOWEST))
MISMATCHES = Input("mismatches", "m")


class ComparedValues(NamedTuple):
    """One new instance beside each training instance. The matrices have a column per numeric attribute."""

    new: Floats
    stored: Floats
    lowest: Floats
    highest: Floats
    mismatches: Ints
    """For each training instance, the number of nominal attributes that differ or are missing."""
    has_nominal: bool
    has_missing: bool

    @staticmethod
    def of(new: Floats, stored: Floats, lowest: Floats, highest: Floats, nominal: Flags) -> "ComparedValues":
        """Replace each missing number by the end of its range that is farther from the other number."""
        has_missing = bool(np.isnan(new).any() or np.isnan(stored).any())
        mismatches = (new != stored)[:, nominal].sum(axis=1)
        new, stored, lowest, highest = (each[..., ~nominal] for each in (new, stored, lowest, highest))
        is_empty = ~np.isfinite(highest)  # An attribute with one value scales every number to 0.
        new, stored = (np.where(is_empty, each * 0, each) for each in (new, stored))
        lowest, highest = np.where(is_empty, 0.0, lowest), np.where(is_empty, 1.0, highest)

        def filled(values: Floats, others: Floats) -> Floats:
            return np.where(
                np.isnan(values), np.where(others - lowest < highest - others, highest, lowest), values
            )

        new = filled(new, stored)
        return ComparedValues(
            new, filled(stored, new), lowest, highest, mismatches, bool(nominal.any()), has_missing
        )


def _summed(inputs: Mapping[str, Floats], of_difference: Callable[[Term], Term]) -> Term:
    """Return the sum over the attributes, for each training instance in the inputs."""
    instances = np.shape(inputs[MISMATCHES.name])
    terms = [total(of_difference(SCALED_NEW - SCALED_STORED), *instances)] if inputs[NEW.name].size else []
    return reduce(add, [*terms, MISMATCHES] if inputs["has_nominal"] or not terms else terms)


def distance_working(values: ComparedValues, row: int | None = None) -> Calculation:
    """Return the steps to the distance from one training instance, or else from each."""
    which = slice(None) if row is None else row
    lists = np.broadcast_arrays(values.new[which], values.stored[which], values.lowest, values.highest)
    inputs = {
        term.name: np.ravel(each) for term, each in zip((NEW, STORED, LOWEST, HIGHEST), lists, strict=True)
    }
    inputs |= {MISMATCHES.name: values.mismatches[which], "has_nominal": np.array(values.has_nominal)}
    squared = Step("squared_distance", "s", _summed(inputs, lambda difference: difference**2))
    return calculate(Step("distance", "d", sqrt(squared)), inputs=inputs)


def votes_working(is_of_class: Flags) -> Calculation:
    return calculate(Step("votes", "V", total(Input("ballots", "b_i"))), inputs={"ballots": is_of_class * 1})


def neighbour_slips(
    steps: Mapping[str, Step], inputs: Mapping[str, Floats]
) -> Iterator[tuple[str, Mapping[str, Term]]]:
    """Yield the name of each slip that these steps allow, with the steps that it replaces."""
    if "distance" in steps:
        yield "squared-distance", {"distance": steps["squared_distance"]}
    if SCALED_NEW.name in steps:
        yield "unscaled-distance", {SCALED_NEW.name: NEW, SCALED_STORED.name: STORED}
        yield "manhattan-distance", {"distance": _summed(inputs, absolute)}
