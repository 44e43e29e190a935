"""The records of a learner's calculations by hand, which `show working` prints."""

from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.table import Column
from evaldsl.formula import Calculation
from evaldsl.learners.model_summary import AttributeTest, LearnedRule
from evaldsl.stats.bayes_formulas import BayesCounts
from evaldsl.stats.neighbour_formulas import ComparedValues


class CountedRule(NamedTuple):
    rule: LearnedRule
    rows: int
    errors: int


class OneRWorking(NamedTuple):
    """The rules that 1R made for each attribute."""

    rules: dict[str, list[CountedRule]]
    chosen: str | None
    min_buckets: dict[str, int]
    """The minimum bucket size of each numeric attribute."""


class Split(NamedTuple):
    """The split of the instances on one attribute. A numeric attribute with no usable cut has no tests."""

    attribute: str
    tests: tuple[AttributeTest, ...]
    counts: Ints
    """The instances of each test (rows) and class (columns)."""
    working: Calculation | None
    corrected: tuple[float, float] | None = None
    """The gain and the gain ratio after C4.5's charge for choosing a cut, if the attribute is numeric."""
    is_allowed: bool = True


class SplitsWorking(NamedTuple):
    """The candidates for a first split. Only a tree has an average gain, and chooses one."""

    classes: tuple[str, ...]
    entropy: Calculation
    splits: tuple[Split, ...]
    average_gain: float | None = None
    chosen: str | None = None


class Normals(NamedTuple):
    """The normal distribution of one numeric attribute in each class."""

    precision: float
    means: Floats
    deviations: Floats
    """Weka's estimates, from values rounded to the precision."""
    sample_means: Floats
    sample_deviations: Floats
    """The estimates of textbooks, from the values as they are."""

    def rounded(self, value: float) -> float:
        return float(np.rint(value / self.precision) * self.precision)

    @np.errstate(all="ignore")
    def sample_densities(self, value: float) -> Floats:
        scores = (value - self.sample_means) / self.sample_deviations
        densities: Floats = np.exp(-(scores**2) / 2) / (self.sample_deviations * np.sqrt(2 * np.pi))
        return densities


class BayesWorking(NamedTuple):
    """Naive Bayes' factors for one instance."""

    counts: BayesCounts
    nominal: tuple[AttributeTest, ...]
    numeric: tuple[AttributeTest, ...]
    """The instance's values, in the order of the columns of `counts`."""
    missing: tuple[str, ...]
    normals: tuple[Normals, ...]


class NeighboursWorking(NamedTuple):
    """The training instances that vote for one instance, nearest first."""

    k: int
    rows: Ints
    distances: Floats
    features: tuple[Column, ...]
    target: Column
    """The whole training set, of which `rows` are positions."""
    compared: ComparedValues | None
    """It is None if the training set is too large to work through by hand."""

    @property
    def labels(self) -> list[str]:
        return [(self.target.labels or ())[code] for code in self.target.values[self.rows]]
