"""The answer key of a question that asks for a value."""

from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from evaldsl.classroom.grading.asked_figure import CHOICES, AskedFigure
from evaldsl.classroom.grading.expression_figure import ExpressionFigure, StatedFigure
from evaldsl.classroom.grading.hand_rounding import AS_ASKED
from evaldsl.classroom.grading.slips import MILD, right_paths, slip_paths
from evaldsl.classroom.grading.solution_paths import FEWEST_DIGITS, SolutionPath
from evaldsl.results.records import Result


class Collision(NamedTuple):
    """A slip whose result cannot be told from the key in an answer of this precision and form."""

    slip: str
    digits: int
    by_margin: bool


class Key:
    def __init__(self, reference: str, figure: AskedFigure, compared: tuple[Result, ...] = ()) -> None:
        self.reference, self.figure = reference, figure
        self.compared = compared
        """The two estimates of a comparison."""
        self.is_numeric = figure.form not in CHOICES and figure.is_defined
        self.is_stated = isinstance(figure, StatedFigure)

    @property
    def result_figures(self) -> list[AskedFigure]:
        """The figures in the results that the key is, or is calculated from."""
        if isinstance(self.figure, ExpressionFigure):
            return list(self.figure.operands.values())
        return [] if self.is_stated else [self.figure]

    @cached_property
    def right(self) -> list[SolutionPath]:
        return right_paths(self.figure) if self.is_numeric else []

    @cached_property
    def slips(self) -> list[SolutionPath]:
        return slip_paths(self.figure) if self.is_numeric and not self.is_stated else []

    @property
    def stored(self) -> Any:
        """The key as variants.json stores it: a list of numbers, a name, or None."""
        return self.right[0].exact.tolist() if self.is_numeric else self.figure.value

    @cached_property
    def collisions(self) -> set[Collision]:
        forms = (False, True) if self.figure.form == "interval" else (False,)
        return {
            Collision(path.slip, digits, by_margin)
            for path, digits, by_margin in product(self.slips, (FEWEST_DIGITS, AS_ASKED.digits), forms)
            if path.slip and path.slip not in MILD
            if any(path.overlaps(right, digits, by_margin) for right in self.right)
        }

    @property
    def needs_margin(self) -> bool:
        """Whether an interval's ends would hide a slip that its margin can show, as with ten folds."""
        if self.figure.form != "interval":
            return False
        hidden = {
            each.slip for each in self.collisions if each.digits == AS_ASKED.digits and not each.by_margin
        }
        return any(path.slip in hidden and not path.is_as_good_as(self.right[0]) for path in self.slips)
