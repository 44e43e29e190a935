"""The results of `compare`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from evaldsl.diagnostics import Message
from evaldsl.formula import Calculation
from evaldsl.results.records.base import Result, unlisted
from evaldsl.results.records.estimate import Estimate, Interval


@dataclass(frozen=True)
class Probabilities:
    """The posterior probabilities that `a` is better, that the two are equivalent, and that `b` is better."""

    a: float
    rope: float
    b: float


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """A significance test of the difference between two models."""

    kind: ClassVar[str] = "comparison"
    data: str | None = None
    part: str | None = None
    """The holdout share or the test table, where the test had several."""
    measure: str
    a: str
    b: str
    method: str
    difference: float | None
    statistic: float | None
    p: float | None
    p_adjusted: float | None
    interval: Interval | None
    better: str | None
    beside: "Comparison | None" = None
    """The classic test, where the design shows one beside the default."""
    probabilities: Probabilities | None = None
    rope: float | None = None
    """The half-width of a Bayesian test's region of practical equivalence."""

    confidence: float = unlisted(0.95)
    values: tuple[float | None, float | None] = unlisted((None, None))
    """The measure of `a` and of `b`."""
    has_positive: bool = unlisted(True)
    """Whether a measure such as F1 is that of a positive class, and not the average over the classes."""
    has_baseline: bool = unlisted(False)
    """Whether the statement compared the other models with `b` only."""
    evidence: tuple[float, ...] = unlisted(())
    """The `evidence` of the weaker of the two estimates."""
    caveat: Message | None = unlisted()
    """A clause that must accompany the verdict."""
    paired: tuple[Estimate, Estimate] | None = unlisted()
    """The estimates of `a` and `b`, if their predictions are for the same instances."""
    agreement: tuple[tuple[int, int], tuple[int, int]] | None = unlisted()
    """McNemar's table. The rows are `a` right and wrong, and the columns are `b` right and wrong."""
    working: Calculation | None = unlisted()
    remarks: Mapping[str, Message] = unlisted({})

    @property
    def is_tested(self) -> bool:
        """Whether a verdict was possible. A remark on `better` says why the data rule one out."""
        return (self.p is not None or self.probabilities is not None) and "better" not in self.remarks

    @property
    def is_equivalent(self) -> bool:
        """Whether a Bayesian test shows the models to be practically equivalent."""
        return bool(self.is_tested and self.probabilities and self.probabilities.rope >= self.confidence)


@dataclass(frozen=True, kw_only=True)
class Ranking(Result):
    """Friedman's ranking of several models over several tables."""

    kind: ClassVar[str] = "ranking"
    method: str
    measure: str
    ranks: Mapping[str, float]
    statistic: float | None
    p: float | None
    critical_difference: float

    confidence: float = unlisted(0.95)
    has_positive: bool = unlisted(True)
    """Whether a measure such as F1 is that of a positive class on any of the tables."""
    tables: tuple[str, ...] = unlisted(())
    scores: tuple[tuple[float, ...], ...] = unlisted(())
    """The measure, with a row per table and a column per model in the order of `ranks`."""
    differing: tuple[tuple[str, str], ...] = unlisted(())
    """The pairs shown to differ, the better one first."""
    working: Calculation | None = unlisted()
