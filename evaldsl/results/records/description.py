"""The results of `describe`, for a model and for a data set."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

from evaldsl.formula import Calculation
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.results.learner_calculations import (
    OneRWorking,
    Split,
    SplitsWorking,
)
from evaldsl.results.records.base import Result, unlisted

ColumnRole = Literal["feature", "target", "hidden"]


@dataclass(frozen=True)
class AttributeErrors:
    """The training errors of 1R's rules on one attribute."""

    errors: int
    error: float
    working: Calculation = unlisted()
    min_bucket: int | None = unlisted()
    """The minimum bucket size, if the attribute is numeric."""


@dataclass(frozen=True, kw_only=True)
class Description(Result):
    """The size, structure and running costs of a model, from `describe`."""

    kind: ClassVar[str] = "description"
    data: str
    model: str
    size: int | None
    leaves: int | None
    attribute: str | None
    attributes: Mapping[str, AttributeErrors] | None = None
    learn_seconds: float | None
    classify_seconds: float | None
    learn_bytes: int | None
    classify_bytes: int | None

    rows: int = unlisted(0)
    classes: tuple[str, ...] = unlisted(())
    model_summary: ModelSummary = unlisted()
    working: OneRWorking | SplitsWorking | None = unlisted()


@dataclass(frozen=True)
class ColumnSummary:
    """One column of `describe data`."""

    name: str
    type: Literal["numeric", "nominal"]
    role: ColumnRole
    missing: int
    distinct: int
    information_gain: float | None
    """The gain in bits. For a numeric column, it is that of the best single threshold."""
    gain_ratio: float | None
    min: float | None
    max: float | None
    mean: float | None
    sd: float | None
    """The sample standard deviation, which divides by n - 1."""
    split: Split | None = unlisted()


@dataclass(frozen=True, kw_only=True)
class TableSummary(Result):
    """A summary of a table, from `describe data`."""

    kind: ClassVar[str] = "table"
    data: str
    rows: int
    columns: tuple[ColumnSummary, ...]
    class_counts: Mapping[str, int]
    entropy: float
    """The entropy of the class, in bits."""
    working: SplitsWorking = unlisted()
