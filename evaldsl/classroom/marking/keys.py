"""The key to a question on a figure."""

from functools import cached_property

from evaldsl.classroom.marking.figures import CHOICES, Figure
from evaldsl.classroom.marking.rounding import AS_ASKED
from evaldsl.classroom.marking.routes import FEWEST_DIGITS, Route
from evaldsl.classroom.marking.slips import MILD, right_routes, slip_routes
from evaldsl.results.records import Result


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
    def clashes(self) -> set[tuple[str, int]]:
        """The slips that could pass for the key, each with the digits of an answer in which it could."""
        return {
            (route.slip, digits)
            for route in self.slips
            for digits in (FEWEST_DIGITS, AS_ASKED.digits)
            if route.slip and route.slip not in MILD and any(route.overlaps(r, digits) for r in self.right)
        }
