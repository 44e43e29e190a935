"""The answer key of a question that asks for a value."""

from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from evaldsl.classroom.grading.asked_value import CHOICES, AskedValue
from evaldsl.classroom.grading.hand_rounding import AS_ASKED
from evaldsl.classroom.grading.slips import MILD, right_paths, slip_paths
from evaldsl.classroom.grading.solution_paths import FEWEST_DIGITS, SolutionPath
from evaldsl.classroom.grading.stated_values import ExpressionValue, StatedValue
from evaldsl.results.records import Result


class Collision(NamedTuple):
    """A slip whose result cannot be told from the key in an answer of this precision and form."""

    slip: str
    digits: int
    by_margin: bool


class Key:
    def __init__(self, reference: str, asked: AskedValue, compared: tuple[Result, ...] = ()) -> None:
        self.reference, self.asked = reference, asked
        self.compared = compared
        """The two estimates of a comparison."""
        self.is_numeric = asked.form not in CHOICES and asked.is_defined
        self.is_stated = isinstance(asked, StatedValue)

    @property
    def result_values(self) -> list[AskedValue]:
        """The values in the results that the key is, or is calculated from."""
        if isinstance(self.asked, ExpressionValue):
            return list(self.asked.operands.values())
        return [] if self.is_stated else [self.asked]

    @cached_property
    def right(self) -> list[SolutionPath]:
        return right_paths(self.asked) if self.is_numeric else []

    @cached_property
    def slips(self) -> list[SolutionPath]:
        return slip_paths(self.asked) if self.is_numeric and not self.is_stated else []

    @property
    def stored(self) -> Any:
        """The key as variants.json stores it: a list of numbers, a name, or None."""
        return self.right[0].exact.tolist() if self.is_numeric else self.asked.value

    @cached_property
    def collisions(self) -> set[Collision]:
        forms = (False, True) if self.asked.form == "interval" else (False,)
        return {
            Collision(path.slip, digits, by_margin)
            for path, digits, by_margin in product(self.slips, (FEWEST_DIGITS, AS_ASKED.digits), forms)
            if path.slip and path.slip not in MILD
            if any(path.overlaps(right, digits, by_margin) for right in self.right)
        }

    @property
    def needs_margin(self) -> bool:
        """Whether an interval's ends would hide a slip that its margin can show, as with ten folds."""
        if self.asked.form != "interval":
            return False
        hidden = {
            each.slip for each in self.collisions if each.digits == AS_ASKED.digits and not each.by_margin
        }
        return any(path.slip in hidden and not path.is_as_good_as(self.right[0]) for path in self.slips)
