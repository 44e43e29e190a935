"""The results of `plan` and `require`."""

from dataclasses import dataclass
from typing import ClassVar

from evaldsl.formula import Calculation
from evaldsl.results.records.base import Result, unlisted


@dataclass(frozen=True, kw_only=True)
class SamplePlan(Result):
    """The number of test rows that a margin needs, from `plan`."""

    kind: ClassVar[str] = "plan"
    rows: int
    margin: float
    error: float
    confidence: float
    working: Calculation = unlisted()


@dataclass(frozen=True, kw_only=True)
class Requirement(Result):
    """The outcome of a `require` statement."""

    kind: ClassVar[str] = "requirement"
    reference: str
    relation: str
    bound: float | None
    value: float | None
    met: bool
    bound_reference: str | None = unlisted()
