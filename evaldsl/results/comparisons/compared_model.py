"""One model's side of a comparison, and the resamples and parts that all the models share."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.results.measure_inputs import prediction_stats
from evaldsl.results.records import Estimate
from evaldsl.stats.grouped_data import pool_units, seeded_generator
from evaldsl.stats.measures import Measure
from evaldsl.stats.prediction_stats import MatrixStats, PredictionStats

RESAMPLES = 2000
MAX_POOLS = 1000


class Resamples:
    """Bootstrap samples of the rows or of the groups, as a weight for each unit in each sample."""

    def __init__(self, unit: Ints, units: int, seed: int) -> None:
        self.unit, self.units = pool_units(unit, units, MAX_POOLS, seed)
        draws = seeded_generator(seed + 1).integers(self.units, size=(RESAMPLES, self.units), dtype=np.int32)
        self.weights = np.array([np.bincount(each, minlength=self.units) for each in draws], dtype=float)


class Partition(NamedTuple):
    """The folds, or the groups, over which a t test is made."""

    part: Ints
    """The part of each prediction."""
    parts: int
    split_sizes: tuple[float, float]
    """The mean number of rows in one part, and in the training set that goes with it."""
    is_by_fold: bool


class ComparedModel:
    """An estimate in a comparison by one measure. What several pairs need of it is computed once."""

    def __init__(self, label: str, estimate: Estimate, measure: Measure) -> None:
        self.label, self.estimate, self.measure = label, estimate, measure
        self.value = estimate.measures.get(measure.key)
        self._resampled: dict[Resamples, Floats] = {}
        self._pseudovalues: Floats | None = None

    @cached_property
    def stats(self) -> PredictionStats:
        estimate = self.estimate
        if estimate.predictions is None:
            return MatrixStats(estimate.classes or (), None, np.array(estimate.confusion), estimate.costs)
        return prediction_stats(estimate.predictions, estimate.design, estimate.costs)

    @cached_property
    def companion(self) -> "ComparedModel | None":
        estimate = self.estimate.companion
        return None if estimate is None else ComparedModel(self.label, estimate, self.measure)

    @cached_property
    def test_set(self) -> PredictionStats:
        """A fixed model's predictions as one test set, with each row weighted as in the estimate."""
        once = self.measure.uses_scores or self.stats.tests_rows_evenly
        return self.stats.each_row_once() if once else self.stats

    @cached_property
    def row_values(self) -> Floats:
        return self.measure.row_values(self.stats)

    @property
    def fold_rates(self) -> Floats:
        rates = np.array(self.estimate.fold_rates)
        return 1 - rates if self.measure.higher_is_better else rates

    def pseudovalues(self, partition: Partition) -> Floats:
        """Return the jackknife pseudovalues of the parts, centred on the estimate's value.

        For a plain mean over equal parts they are the means of the parts. All are NaN if leaving out
        some part makes the measure undefined.
        """
        if self._pseudovalues is None:
            measure, stats = self.measure, self.stats
            if partition.is_by_fold:
                sums = measure.fold_sums(stats)
            else:
                sums = measure.sums(stats, partition.part, partition.parts)
            with np.errstate(invalid="ignore"):
                without = measure.from_sums([each.sum(axis=0) - each for each in sums], stats.positive)
            self._pseudovalues = (self.value or 0) + (partition.parts - 1) * (without.mean() - without)
        return self._pseudovalues

    def resampled(self, resamples: Resamples) -> Floats:
        """Return the measure on the test set, followed by its value on each resample."""
        if resamples not in self._resampled:
            sums = self.measure.sums(self.test_set, resamples.unit, resamples.units)
            totals = [np.concatenate([[each.sum(axis=0)], resamples.weights @ each]) for each in sums]
            self._resampled[resamples] = self.measure.from_sums(totals, self.test_set.positive)
        return self._resampled[resamples]
