"""Measures of how well the scores rank each class above the rest: AUC and average precision."""

from collections.abc import Sequence
from functools import cached_property
from math import nan
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints, Pieces
from evaldsl.diagnostics import Message
from evaldsl.stats.confidence_bounds import auc_bounds, is_auc_normal, mean_bounds
from evaldsl.stats.measures.base import Averaging, BoundSettings, Measure
from evaldsl.stats.prediction_stats import PredictionStats, Spread
from evaldsl.stats.ranked_scores import RankedScores, RankStatistic

MIN_UNITS_FOR_SPREAD = 5
"""A class with fewer rows or groups than this cannot show by itself how much its value could vary."""


class _Evidence(NamedTuple):
    """What the bounds of a value are made from."""

    value: float
    variance: float
    members: float
    """The effective number of rows in the classes counted."""
    minority: float
    """That number, or the number of rows outside the largest such class if it is smaller."""


class RankingMeasure(Measure):
    """A subclass defines `statistic` and `bounds` for one class against the rest."""

    needs = "scores"
    averaging: Averaging = "positive"
    within_folds = False
    """Whether only rows that the same fit scored are ranked against each other."""

    def statistic(self, ranked: RankedScores, corrected: bool) -> RankStatistic | None:
        raise NotImplementedError

    def bounds(self, evidence: _Evidence, tail: float) -> tuple[float, float]:
        raise NotImplementedError

    def prepare(self, stats: PredictionStats) -> None:
        if self not in stats.cache:
            averages = [
                _ClassAverage(measure, stats, measure.per_class, only_spread=True) for measure in MEASURES
            ]
            _add_classes(averages, stats)
            stats.cache.update({average.measure: average for average in averages})

    def _average(self, stats: PredictionStats, every_class: bool = False) -> "_ClassAverage":
        average: _ClassAverage | None = stats.cache.get(self)
        if average is None or (every_class and not average.every_class):
            average = stats.cache[self] = self._new_average(stats, every_class)
        return average

    def _new_average(
        self, stats: PredictionStats, every_class: bool = False, corrected: bool = True
    ) -> "_ClassAverage":
        average = _ClassAverage(self, stats, every_class)
        _add_classes([average], stats, corrected)
        return average

    def value(self, stats: PredictionStats) -> float:
        return self._average(stats).value

    def class_values(self, stats: PredictionStats) -> Floats:
        return self._average(stats, every_class=self.single_class(stats) is not None).class_values

    def influence(self, stats: PredictionStats) -> Floats:
        average = self._new_average(stats, corrected=False)
        return average.influence(stats, of_weights=self.averaging == "weighted")

    def corrected_influence(self, stats: PredictionStats) -> Floats:
        if (average := self._average(stats)).only_spread:
            average = self._new_average(stats)
        # The variance of a very small class is unknown, so its distance from the mean is used instead.
        has_many = len(average.members) > 2
        return average.influence(stats, has_many and stats.units_by_class < MIN_UNITS_FOR_SPREAD)

    def interval(self, stats: PredictionStats, settings: BoundSettings) -> tuple[float, float]:
        return self.bounds(self._evidence(stats, settings, None), settings.tail)

    def class_intervals(self, stats: PredictionStats, settings: BoundSettings) -> tuple[Floats, Floats]:
        ends = np.full((len(stats.classes), 2), nan)
        for position in self._average(stats, every_class=True).class_spreads:
            ends[position] = self.bounds(self._evidence(stats, settings, position), settings.tail)
        return ends[:, 0], ends[:, 1]

    def _evidence(self, stats: PredictionStats, settings: BoundSettings, position: int | None) -> _Evidence:
        """Return the evidence for the measure, or for its value on the class at `position`."""
        average = self._average(stats, every_class=position is not None)
        if position is None:
            value, members = average.value, average.members
            spread = average.spread or stats.spread(self.corrected_influence(stats))
            average.spread = spread
        else:
            value, members = average.class_values[position], {position: int(stats.counts.actual[position])}
            spread = average.class_spreads[position]
        single = next(iter(members)) if len(members) == 1 or stats.class_count == 2 else None
        share = settings.evidence_share / stats.variance_inflation(spread, settings.tail, single)
        rows, outside = sum(members.values()), stats.n - max(members.values())
        return _Evidence(value, spread.squares / share, rows * share, min(rows, outside) * share)

    def supporting_rows(self, first: PredictionStats, second: PredictionStats) -> Ints:
        rows: Ints = np.minimum(first.rows_by_class, first.rows - first.rows_by_class)
        return rows

    def undefined_reason(self, stats: PredictionStats) -> Message:
        if np.count_nonzero(stats.counts.actual) == 1:
            return Message("stats.undefined.one_class")
        if stats.positive is not None and not stats.counts.actual[stats.positive]:
            return Message("stats.undefined.recall", name=stats.classes[stats.positive])
        return Message("stats.undefined.no_pairs")


class PooledAuc(RankingMeasure):
    """Weka's AUC, which ranks the scores of all folds together and weights the classes by size."""

    key = "pooled_auc"
    averaging: Averaging = "weighted"
    is_auc = True

    def statistic(self, ranked: RankedScores, corrected: bool) -> RankStatistic | None:
        return ranked.auc(corrected)

    def bounds(self, evidence: _Evidence, tail: float) -> tuple[float, float]:
        return auc_bounds(evidence.value, evidence.variance, evidence.minority, tail)

    def interval_method(self, stats: PredictionStats, settings: BoundSettings, position: int | None) -> str:
        value, variance, _, minority = self._evidence(stats, settings, position)
        return "delong" if is_auc_normal(value, variance, minority) else "beta"


class Auc(PooledAuc):
    """The share of (member, non-member) pairs in the same fold that the scores put in order."""

    key = "auc"
    averaging: Averaging = "positive"
    within_folds = per_class = True

    def fold_sums(self, stats: PredictionStats) -> Sequence[Any]:
        """Return the folds' deviations from the mean AUC, weighted by their pairs."""
        sums, rows = super().fold_sums(stats)
        pairs = rows**2 - np.sum(stats.counts_by(stats.fold, len(rows)).actual ** 2, axis=1)
        # Both rows of a pair count it, hence the 2.
        deviations = (sums - rows * sums.sum() / rows.sum()) / (2 * rows.sum()) * pairs.sum()
        return deviations * (pairs > 0), pairs


class AveragePrecision(RankingMeasure):
    key = "average_precision"

    def statistic(self, ranked: RankedScores, corrected: bool) -> RankStatistic | None:
        return ranked.average_precision()

    def bounds(self, evidence: _Evidence, tail: float) -> tuple[float, float]:
        value, variance, rows, _ = evidence
        return mean_bounds(value, variance * rows, rows, self.range, tail)


class _ClassAverage:
    """Accumulates a measure class by class, so that at most one array of influence values is kept."""

    def __init__(
        self,
        measure: RankingMeasure,
        stats: PredictionStats,
        every_class: bool = False,
        only_spread: bool = False,
    ) -> None:
        """With `every_class`, it also finds the values of the classes that the average does not count.

        With `only_spread`, it keeps only the `Spread` of the influence values, which is all that an interval
        needs, unless it has to add up those of several classes.
        """
        self.measure, self.every_class, self.only_spread = measure, every_class, only_spread
        self.by_fold = measure.within_folds and len(stats.fold_sizes) > 1
        present, single = np.flatnonzero(stats.counts.actual).tolist(), measure.single_class(stats)
        self._counted = {each for each in present if single in (None, each)}
        self.pending = set(present if every_class else self._counted)
        """The classes that are still to be added."""
        self.members: dict[int, int] = {}
        """The number of predictions in each class that the average counts."""
        self.class_values = np.full(len(stats.classes), nan)
        self.class_spreads: dict[int, Spread] = {}
        self.spread: Spread | None = None
        """The spread of the corrected influence on the average, once it is known."""
        self._weights, self._influence = np.zeros(len(stats.classes)), np.zeros(0)

    def add(self, positions: set[int], statistic: RankStatistic | None, stats: PredictionStats) -> None:
        """Add the classes at these positions, which all have this statistic."""
        positions, self.pending = positions & self.pending, self.pending - positions
        if statistic is None:
            return
        counted, influence = sorted(positions & self._counted), statistic.influence
        for position in counted:
            members = self.members[position] = int(stats.counts.actual[position])
            self._weights[position] = members if self.measure.averaging == "weighted" else 1
        is_whole = len(counted) == len(self._counted)
        if counted and not (is_whole and self.only_spread):
            self._influence = self._influence if len(self._influence) else np.zeros(stats.n)
            influence, self.only_spread = self._accumulated(influence, self._weights[counted].sum()), False
        spread = stats.spread_of_pieces(influence)
        if is_whole:
            self.spread = spread
        for position in positions:
            self.class_values[position], self.class_spreads[position] = statistic.value, spread

    def _accumulated(self, influence: Pieces, weight: float) -> Pieces:
        for positions, piece in influence:
            self._influence[positions] += weight * piece
            yield positions, piece

    @cached_property
    def value(self) -> float:
        if not self.members:
            return nan
        return float(np.average(np.nan_to_num(self.class_values), weights=self._weights))

    def influence(self, stats: PredictionStats, of_weights: Any) -> Floats:
        """Return the influence on the average. `of_weights` flags the classes whose weight varies too."""
        if not self.members:
            return np.full(stats.n, nan)
        influence = self._influence
        if np.any(of_weights):
            gaps = of_weights * self._weights * (np.nan_to_num(self.class_values) - self.value)
            influence = influence + (gaps / np.maximum(stats.counts.actual, 1))[stats.actual]
        return influence / float(self._weights.sum())


def _add_classes(averages: Sequence[_ClassAverage], stats: PredictionStats, corrected: bool = True) -> None:
    """Add each class to the averages. Those that rank the same rows against each other share one sort."""
    if len(stats.fold_sizes) == stats.n:  # A fold of one row has no pairs.
        averages = [average for average in averages if not average.by_fold]
    for position in sorted(range(len(stats.classes)), key=lambda each: each != stats.positive):
        for by_fold in (True, False):
            if wanted := [each for each in averages if each.by_fold == by_fold and position in each.pending]:
                _add_class(wanted, stats, position, corrected)


def _add_class(averages: list[_ClassAverage], stats: PredictionStats, position: int, corrected: bool) -> None:
    assert stats.scores is not None
    starts = np.append(0, stats.fold_sizes.cumsum()) if averages[0].by_fold else None
    ranked = RankedScores(stats.scores[:, position], stats.actual == position, starts)
    # If the other of two columns reverses the order of this one, both classes have the same AUC.
    same_auc, other = {position}, 1 - position
    wants_other = any(each.measure.is_auc and other in each.pending for each in averages)
    if stats.class_count == 2 and wants_other and ranked.is_reversed_by(stats.scores[:, other]):
        same_auc.add(other)
    for average in averages:
        measure = average.measure
        average.add(same_auc if measure.is_auc else {position}, measure.statistic(ranked, corrected), stats)


MEASURES = (Auc(), AveragePrecision(), PooledAuc())
