"""The key to a question on a figure."""

from functools import cached_property
from itertools import product
from typing import NamedTuple

from evaldsl.classroom.marking.figures import CHOICES, Figure
from evaldsl.classroom.marking.rounding import AS_ASKED
from evaldsl.classroom.marking.routes import FEWEST_DIGITS, Route
from evaldsl.classroom.marking.slips import MILD, right_routes, slip_routes
from evaldsl.results.records import Result


class Clash(NamedTuple):
    """A slip that could pass for the key, and the kind of answer in which it could."""

    slip: str
    digits: int
    by_margin: bool


class Key:
    def __init__(self, reference: str, figure: Figure, compared: tuple[Result, ...] = ()) -> None:
        self.reference, self.figure = reference, figure
        self.compared = compared
        """The two estimates of a comparison."""
        self.is_numeric = figure.form not in CHOICES and figure.is_defined

    @cached_property
    def right(self) -> list[Route]:
        return right_routes(self.figure) if self.is_numeric else []

    @cached_property
    def slips(self) -> list[Route]:
        return slip_routes(self.figure) if self.is_numeric else []

    @property
    def stored(self) -> list[float] | str | None:
        """As variants.json keeps it."""
        value: list[float] | str | None = (
            self.right[0].exact.tolist() if self.is_numeric else self.figure.value
        )
        return value

    @cached_property
    def clashes(self) -> set[Clash]:
        forms = (False, True) if self.figure.form == "interval" else (False,)
        return {
            Clash(route.slip, digits, by_margin)
            for route, digits, by_margin in product(self.slips, (FEWEST_DIGITS, AS_ASKED.digits), forms)
            if route.slip and route.slip not in MILD
            if any(route.overlaps(right, digits, by_margin) for right in self.right)
        }

    @property
    def needs_margin(self) -> bool:
        """Whether an interval's ends would hide a slip that its margin can show, as with ten folds."""
        if self.figure.form != "interval":
            return False
        hidden = {each.slip for each in self.clashes if each.digits == AS_ASKED.digits and not each.by_margin}
        return any(route.slip in hidden and not route.is_as_good_as(self.right[0]) for route in self.slips)
