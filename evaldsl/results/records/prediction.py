"""The result of `predict`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from evaldsl.data.table import Column
from evaldsl.results.learner_calculations import (
    BayesWorking,
    NeighboursWorking,
)
from evaldsl.results.records.base import Result, unlisted


@dataclass(frozen=True)
class Neighbour:
    row: int
    """Its position in the training set, from 1."""
    distance: float


@dataclass(frozen=True)
class PredictedInstance:
    """The last three fields are those of kNN, on a training set small enough to work through by hand."""

    predicted: str
    probabilities: Mapping[str, float] | None
    distances: tuple[float, ...] | None = None
    neighbours: tuple[Neighbour, ...] | None = None
    votes: Mapping[str, int] | None = None


@dataclass(frozen=True, kw_only=True)
class Prediction(Result):
    """The classes predicted for new rows, from `predict`."""

    kind: ClassVar[str] = "prediction"
    model: str
    rows: int
    file: str | None
    class_counts: Mapping[str, int]
    threshold: float | None = None
    """The model's threshold, if the script fixes it or has it chosen."""
    instances: tuple[PredictedInstance, ...] | None = None
    """The first predictions, if they go to no file."""

    columns: tuple[Column, ...] = unlisted(())
    """Those instances as they were read, with any columns that the model does not use."""
    workings: tuple[BayesWorking | NeighboursWorking, ...] = unlisted(())
