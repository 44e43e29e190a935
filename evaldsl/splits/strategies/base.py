"""The interface of a test strategy, and the properties that the rest of the program reads from it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, Literal, Self

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message, user_error
from evaldsl.splits.folds import Folds

Manner = Literal["stratified", "unstratified", "ordered"]


@dataclass(frozen=True, eq=False)
class Strategy(ABC):
    """A way to split a table. The class declares its properties, and an instance holds a test's settings."""

    name: ClassVar[str]
    """Its keyword in scripts. Reports name it by the entry `report.design.NAME`, or `NAME_MANNER`."""
    argument: ClassVar[Literal["count", "shares", "column", "table"] | None] = None
    """What follows the keyword."""
    manners: ClassVar[tuple[Manner, ...]] = ()
    """The options that change how rows are drawn. The first is the default."""
    holds_out: ClassVar[bool] = True
    """Whether the test rows are kept out of training."""
    trains_models: ClassVar[bool] = True
    """Whether it accepts models that must be trained."""
    resampled: ClassVar[bool] = False
    """Whether it fits a model several times even without `repeat`."""
    leaves_one_out: ClassVar[bool] = False
    """Whether each fold tests a single row or group."""
    even_folds: ClassVar[bool] = True
    """Whether folds are as equal in size as Weka's, so that their error rates may be averaged."""
    predefined: ClassVar[bool] = False
    """Whether the data names the folds, so that predictions made elsewhere count as out-of-fold."""
    resubstitution_weight: ClassVar[float] = 0
    """The weight of the resubstitution error in `error_632`. If it has one, that test is its companion."""

    folds: int | None = None
    share: Fraction | None = None
    """The share of the rows that is tested."""
    manner: Manner | None = None
    """The manner that the test asks for, or None for the default."""
    repeats: int = 1
    seed: int = 1
    """The seed of the first repetition. Each later one adds 1, as in Weka's Experimenter."""
    column: Column | None = None
    """The column that the argument names, once the test is bound to a table."""
    test_set: Examples | None = None
    """The external test set that the argument names, once it has been read."""

    @abstractmethod
    def split(self, examples: Examples, repetition: int = 0) -> Folds:
        """Return the folds of one repetition."""

    def count_folds(self, examples: Examples) -> int:
        """Return the number of folds in a repetition. Raise an error if the table cannot be split."""
        return 1

    @property
    def is_random(self) -> bool:
        """Whether another seed gives another split. Only a random strategy can be repeated."""
        return False

    @property
    def tested_share(self) -> float:
        """The share of the rows that one repetition tests, or a little more."""
        return float(self.share or 1)

    @property
    def follows_time(self) -> bool:
        """Whether it trains on earlier rows and tests on later ones."""
        return self.manner == "ordered"

    def with_count(self, count: int) -> Self:
        """Return the strategy with its `count` argument set, which by default is the number of folds."""
        return replace(self, folds=count)

    def companion(self, examples: Examples) -> "Strategy | None":
        """Return a second strategy to run, usually a more stable one that the defaults must agree with."""
        return None

    @staticmethod
    def held_out_share(folds: int, share: float | None) -> float | None:
        """Return the share of the rows that each fit does not see, if the report should point it out."""
        return share


def count_units(rows: int, groups: "Ints | None") -> int:
    """Return the number of groups, or of rows if there are no groups. A split needs at least two."""
    count = rows if groups is None else int(np.count_nonzero(np.bincount(groups)))
    if count >= 2:
        return count
    if groups is None:
        raise user_error(Message("splits.one_row"), Message("splits.more_rows"))
    raise user_error(Message("splits.one_group"), Message("splits.other_group"))
