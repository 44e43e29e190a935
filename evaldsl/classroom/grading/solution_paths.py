"""A right or mistaken way to calculate a value, and whether an answer could have come from it."""

from collections.abc import Mapping
from enum import IntEnum
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.classroom.answers.tokens import WrittenNumber
from evaldsl.classroom.grading import hand_rounding
from evaldsl.classroom.grading.asked_value import ENDS, AskedValue
from evaldsl.classroom.grading.hand_rounding import AS_ASKED, Rounding, last_place, to_digits
from evaldsl.formula import Calculation, Term, calculate

FEWEST_DIGITS = 2
HALF_OF_SECOND_DECIMAL = 0.005
FURTHEST_BY_ROUNDING = 0.12
"""The largest relative change in a value that is attributed to rounding."""
ROUNDING_OF_RATES = 0.003
"""The most by which a few rates, each rounded as asked, move an end of an interval."""
EPSILON = 1e-11
AnswerParts: TypeAlias = Mapping[int, WrittenNumber]
"""An answer's numbers, by the part of the value that each stands for."""


class Fit(IntEnum):
    NONE = 0
    LOOSE = 1
    """The answer is within the range that rounding can produce."""
    CLOSE = 2
    """The answer is exactly what one of the usual ways of rounding gives."""


class SolutionPath:
    """The calculation of an asked value. `swap` replaces formulas of steps, and `pin` fixes their values."""

    def __init__(
        self,
        asked: AskedValue,
        slip: str | None = None,
        swap: Mapping[str, Term] | None = None,
        pin: Mapping[str, Any] | None = None,
    ) -> None:
        self.asked, self.slip, self.swap, self.pin = asked, slip, swap or {}, pin or {}
        self._shown: dict[int, tuple[Floats, Floats]] = {}

    def carrying(self, pin: Mapping[str, Any]) -> "SolutionPath":
        return SolutionPath(self.asked, self.slip, self.swap, {**self.pin, **pin})

    @cached_property
    def working(self) -> Calculation:
        goals, inputs, _, _ = self.asked.working
        return calculate(*goals, inputs=inputs, swap=self.swap, pin=self.pin)

    @cached_property
    def exact(self) -> Floats:
        goals, _, _, values = self.working
        return np.array([values[goal.name] for goal in goals], dtype=float).ravel()

    @cached_property
    def band(self) -> tuple[Floats, Floats]:
        """The lowest and highest value that rounding can give each part."""
        if (within := self.asked.within) is not None:
            return self.exact - within, self.exact + within
        return np.fmin.reduce(self._as_asked), np.fmax.reduce(self._as_asked)

    def clip(self, values: Floats) -> Floats:
        """Clip the ends of an interval to the possible range of the value."""
        is_end = [goal.name in ENDS for goal in self.working.goals]
        return np.where(is_end, values.clip(*self.asked.limits), values) if any(is_end) else values

    def fit(self, typed: AnswerParts, digits: int = FEWEST_DIGITS) -> Fit:
        if self.slip and self._is_out_of_reach(typed):
            return Fit.NONE
        return min(self._fit(part, number, digits) for part, number in typed.items())

    def is_exactly(self, typed: AnswerParts) -> bool:
        """Return whether the answer gives every part of this path's result to the digits asked for."""
        return len(typed) == len(self.exact) and all(
            (not self.asked.is_rounded or number.digits is None or number.digits >= AS_ASKED.digits)
            and self._gap(part, number) <= self._half_unit(part, number, AS_ASKED.digits)
            for part, number in typed.items()
        )

    def fits_rounded_early(self, typed: AnswerParts) -> bool:
        """Return whether the answer comes from rounding the steps to two digits.

        Rounding that changes the value a great deal does not count, because any guess might match it.
        """
        margin = self.working.values.get("margin", 0) if self.asked.interval else 0
        for part, number in typed.items():
            if self._gap(part, number) > FURTHEST_BY_ROUNDING * max(abs(self.exact[part]), margin):
                return False
        return any(
            all(self._is_among(outcomes, part, number, 1) for part, number in typed.items())
            for outcomes in map(self._by_hand, hand_rounding.TOO_EARLY)
        )

    def is_as_good_as(self, other: "SolutionPath") -> bool:
        """Return whether the two paths differ by no more than rounding, in every part."""
        return self._passes_for(other) or other._passes_for(self)

    def _passes_for(self, other: "SolutionPath") -> bool:
        """Return whether this path's result, rounded as asked, is within the other's rounding band."""
        exact, (low, high) = self.clip(self.exact), map(other.clip, other.band)
        half = last_place(exact, AS_ASKED.digits) / 2 + EPSILON if self.asked.is_rounded else EPSILON
        return bool(((low - half <= exact) & (exact <= high + half)).all())

    def overlaps(self, other: "SolutionPath", digits: int, by_margin: bool) -> bool:
        """Return whether an answer with this many digits could have come from either path.

        An interval is written as its two ends or, with `by_margin`, as centre and margin.
        """
        (low, high), (other_low, other_high) = (each._shown_band(digits) for each in (self, other))
        shared = (low <= other_high + EPSILON) & (other_low <= high + EPSILON)
        if self.asked.form == "interval":
            shared = shared[2:] if by_margin else shared[:2]
        return bool(shared.all())

    def _is_out_of_reach(self, typed: AnswerParts) -> bool:
        """Rule out a slip in an interval cheaply: rounding moves no part by much of the margin."""
        if not (self.asked.form in ("interval", "bound") and self.asked.is_rate and self.asked.is_rounded):
            return False
        reach = FURTHEST_BY_ROUNDING * abs(self.working.values.get("margin", np.inf)) + ROUNDING_OF_RATES
        return any(self._gap(part, number) > reach + 2 * number.half_unit for part, number in typed.items())

    def _gap(self, part: int, number: WrittenNumber) -> float:
        return min(abs(number.value - exact[part]) for exact in self._unclipped_and_clipped)

    @cached_property
    def _unclipped_and_clipped(self) -> tuple[list[float], list[float]]:
        return self.exact.tolist(), self.clip(self.exact).tolist()

    @cached_property
    def _as_asked(self) -> Floats:
        return self._by_hand(AS_ASKED)

    def _by_hand(self, rounding: Rounding) -> Floats:
        goals, inputs, _, _ = self.asked.working
        return hand_rounding.by_hand(goals, {**inputs, **self.pin}, self.swap, rounding)

    def _shown_band(self, digits: int) -> tuple[Floats, Floats]:
        if digits not in self._shown:
            low, high = map(self.clip, self.band)
            if self.asked.is_rounded:
                low, high = to_digits(low, digits, 1 - 1e-9), to_digits(high, digits)
            self._shown[digits] = low, high
        return self._shown[digits]

    def _fit(self, part: int, number: WrittenNumber, digits: int) -> Fit:
        value, exact = number.value, self.exact[part]
        half = self._half_unit(part, number, digits)
        if self._gap(part, number) <= half:
            return Fit.CLOSE
        bands = (self.band, map(self.clip, self.band))
        if any(low[part] - half <= value <= high[part] + half for low, high in bands):
            usual = self._as_asked[: hand_rounding.USUAL_HABITS]
            return Fit.CLOSE if self._is_among(usual, part, number, digits) else Fit.LOOSE
        may_truncate = self.asked.is_rounded and (number.digits or 0) >= AS_ASKED.digits
        is_truncated = may_truncate and value * exact > 0 and 0 < abs(exact) - abs(value) < 2 * half
        return Fit.LOOSE if is_truncated else Fit.NONE

    def _is_among(self, outcomes: Floats, part: int, number: WrittenNumber, digits: int) -> bool:
        half = self._half_unit(part, number, digits)
        return any(
            (abs(each[:, part] - number.value) <= half).any() for each in (outcomes, self.clip(outcomes))
        )

    def _half_unit(self, part: int, number: WrittenNumber, digits: int) -> float:
        """Return the tolerance of a typed number. `0.2` is read as `0.20` when two digits are required."""
        if not self.asked.is_rounded:
            return EPSILON
        is_tiny_p = self.asked.name in ("p", "p_adjusted") and number.value == 0 and not self.slip
        coarsest = 0.0005 if is_tiny_p else float(last_place(self.exact[part], digits)) / 2
        if digits <= FEWEST_DIGITS and self._allows_two_decimals(part, number):
            coarsest = max(coarsest, HALF_OF_SECOND_DECIMAL)
        return min(number.half_unit, coarsest) + EPSILON

    def _allows_two_decimals(self, part: int, typed: WrittenNumber) -> bool:
        """Return whether two decimals are enough, even where they leave one significant digit.

        A spread needs its digits for the next step, and `0.00` says nothing unless it ends an interval.
        """
        if self.asked.name.endswith(("variance", "_sd", "standard_error")):
            return False
        if self.slip and (typed.digits or 0) >= FEWEST_DIGITS:
            return False  # `0.10` has its two digits, so it does not stand for a slip's 0.096.
        return typed.value != 0 or (self.asked.form == "interval" and part < len(ENDS))
