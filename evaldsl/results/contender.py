"""One model's side of a comparison. What several pairs need of it is worked out once."""

from functools import cached_property
from typing import Any

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.results.evidence import Evidence
from evaldsl.results.records import Estimate
from evaldsl.results.score_figures import ranking_by_fold, ranking_figure
from evaldsl.stats.groups import generator, pooled
from evaldsl.stats.matrix import Agreement, Share, Tally
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.scores import Figure, Loss, Ranked

RESAMPLES = 2000
MOST_POOLS = 1000


class Resamples:
    """Draws with replacement of the rows, or of the groups, that every model shares."""

    def __init__(self, unit: Ints, units: int, seed: int) -> None:
        self.unit, self.units = pooled(unit, units, MOST_POOLS, seed)
        draws = generator(seed + 1).integers(self.units, size=(RESAMPLES, self.units), dtype=np.int32)
        self.weights = np.array([np.bincount(each, minlength=self.units) for each in draws], dtype=float)


class Contender:
    def __init__(self, label: str, estimate: Estimate, measure: str) -> None:
        self.label, self.estimate, self.measure = label, estimate, measure
        self.definition = MEASURES[measure].definition
        self.value: float | None = getattr(estimate, measure)
        self._resampled: dict[Resamples, Floats] = {}

    @cached_property
    def evidence(self) -> Evidence:
        assert self.estimate.predictions is not None
        return Evidence(self.estimate.predictions, self.estimate.design)

    @cached_property
    def test_set(self) -> Evidence:
        return self.evidence.each_row_once()

    @cached_property
    def prices(self) -> Floats:
        """By cell of the confusion matrix, such that the measure is their mean over the predictions."""
        if MEASURES[self.measure].needs == "costs":
            costs: Floats = np.array(self.estimate.costs, dtype=float)
            return costs * float(self.estimate.n or 0) if self.measure == "cost" else costs
        right: Floats = np.eye(self.evidence.classes)
        return right if MEASURES[self.measure].more_is_better else 1 - right

    @cached_property
    def paid(self) -> Floats:
        """The price of each prediction."""
        return self._terms(self.evidence)

    @cached_property
    def ranking(self) -> Figure:
        """On the one test set."""
        assert isinstance(self.definition, Ranked)
        figure = ranking_figure(self.definition, self.test_set)
        assert figure is not None
        return figure

    @cached_property
    def by_fold(self) -> Floats:
        """NaN in a fold where the measure is undefined."""
        if self.estimate.predictions is None:
            rates = np.array(self.estimate.fold_rates)
            return 1 - rates if MEASURES[self.measure].more_is_better else rates
        evidence = self.evidence
        if isinstance(self.definition, Ranked):
            return ranking_by_fold(self.definition, evidence)
        return self._measured(self._sums(evidence, evidence.fold, len(evidence.fold_sizes)))

    def resampled(self, resamples: Resamples) -> Floats:
        """The measure on the one test set, and then on each resample of it."""
        if resamples not in self._resampled:
            sums = self._sums(self.test_set, resamples.unit, resamples.units)
            totals = [np.concatenate([[each.sum(axis=0)], resamples.weights @ each]) for each in sums]
            self._resampled[resamples] = self._measured(totals)
        return self._resampled[resamples]

    def units(self, resamples: Resamples) -> int:
        """Those that the spread of the resamples rests on. A ranking's comes from the scarcer class."""
        scarcest = self.test_set.scarcest(self.test_set.predictions.positive)
        return (
            min(resamples.units, scarcest)
            if isinstance(self.definition, Ranked) and scarcest
            else resamples.units
        )

    def _sums(self, evidence: Evidence, part: Ints, parts: int) -> list[Any]:
        if isinstance(self.definition, Share | Agreement):
            return list(evidence.tally_by(part, parts))
        return [np.bincount(part, self._terms(evidence), parts), np.bincount(part, minlength=parts)]

    def _measured(self, sums: list[Any]) -> Floats:
        if isinstance(self.definition, Share | Agreement):
            return np.asarray(self.definition.of(Tally(*sums), self.evidence.predictions.positive))
        means: Floats = sums[0] / sums[1]
        return self.definition.finish(means) if isinstance(self.definition, Loss) else means

    def _terms(self, evidence: Evidence) -> Floats:
        """A value per prediction, whose mean gives the measure: for a ranking, to first order."""
        found = evidence.predictions
        if isinstance(self.definition, Ranked):
            return self.ranking.value + evidence.n * self.ranking.influence
        if isinstance(self.definition, Loss):
            assert found.probabilities is not None
            return self.definition.by_prediction(found.probabilities, evidence.of_actual)
        return self.prices[found.actual, found.predicted]
