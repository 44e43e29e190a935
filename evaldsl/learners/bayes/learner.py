"""The learner, trainer and model of naive Bayes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, TypeAlias

import numpy as np

from evaldsl.arrays import BLOCK, Floats, Ints
from evaldsl.data.table import MISSING, Column, Examples
from evaldsl.diagnostics import Message, Text
from evaldsl.learners import fold_counts
from evaldsl.learners.base import Model, Outputs, Trainer
from evaldsl.learners.bayes.gaussian import FLOOR, Gaussians, NumericSummary
from evaldsl.learners.fold_counts import (
    CountingLearner,
    CountingTrainer,
    HeldOut,
    PerColumn,
    smoothed,
    value_table,
)
from evaldsl.learners.majority import prior_table
from evaldsl.learners.model_summary import ModelSummary, ParameterTable

CEILING = 1e75

Likelihoods: TypeAlias = Callable[[slice], Floats]
"""This gives one column's likelihood for each class, on a slice of the rows to classify."""


class NaiveBayes(CountingLearner):
    """Naive Bayes with Laplace smoothing for nominal columns and Gaussians for numeric ones.

    With `weka_tails`, likelihoods far above the mean round to zero, as they do in Weka.
    """

    def __init__(self, weka_tails: bool = False) -> None:
        self.weka_tails = weka_tails

    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        return BayesTrainer(examples, self.weka_tails)


@np.errstate(all="ignore")
def _summary(target: Column, in_order: bool, column: Column) -> "NumericSummary | Ints":
    if column.is_numeric:
        return NumericSummary(column.values, target, in_order)
    return value_table(column, target)


class BayesTrainer(CountingTrainer):
    def __init__(self, examples: Examples, weka_tails: bool) -> None:
        super().__init__(examples)
        self.weka_tails = weka_tails
        in_order = weka_tails or examples.groups is None  # Weka has no groups, so no result to match.
        self.summaries = PerColumn(examples.features, partial(_summary, examples.target, in_order))

    @np.errstate(all="ignore")
    def fit(self, rows: Ints) -> Model:
        features, target = self.examples.features, self.examples.target
        others = np.delete(np.arange(len(target.values)), rows)
        held = HeldOut.of(target, others, np.array([0, len(others)]))
        estimates = [
            summary.without(held, column.values.take(others))
            if isinstance(summary, NumericSummary)
            else _value_frequencies(summary - value_table(column, target, others))
            for column, summary in zip(features, self.summaries, strict=True)
        ]
        counts = self.counts - held.counts()[:, 0]
        headings = [(column.name, column.labels or ()) for column in features]
        return BayesModel(headings, counts, estimates, self.weka_tails)

    def classify_held_out(self, held: HeldOut) -> Outputs:
        counts = self.counts[:, None] - held.counts()
        columns = (
            self._likelihoods(summary, column.values.take(held.rows), held, counts)
            for column, summary in zip(self.examples.features, self.summaries, strict=True)
        )
        return _posterior(np.repeat(smoothed(counts), np.diff(held.starts), axis=1), columns)

    def _likelihoods(
        self, summary: "NumericSummary | Ints", values: Any, held: HeldOut, counts: Ints
    ) -> Likelihoods:
        if isinstance(summary, NumericSummary):
            gaussians = summary.without(held, values)
            return lambda run: gaussians.likelihoods(values[run], held.fold[run], self.weka_tails)
        pairs = fold_counts.FoldValueCounts.of(summary, held, values)
        if summary[:, 0].any():
            counts = counts - (summary[:, :1] - held.counts(values == MISSING))
        shares = _laplace(pairs.counts, counts.take(pairs.fold, axis=1), pairs.value, summary.shape[1] - 1)
        return lambda run: shares.take(pairs.of_row[run], axis=1)


@dataclass(eq=False)
class BayesModel(Model):
    headings: list[tuple[str, tuple[str, ...]]]
    counts: Ints
    estimates: "list[Gaussians | Floats]"
    weka_tails: bool

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        columns = (
            self._likelihoods(estimate, column.values.take(rows))
            for column, estimate in zip(features, self.estimates, strict=True)
        )
        return _posterior(np.repeat(smoothed(self.counts)[:, None], len(rows), axis=1), columns)

    def _likelihoods(self, estimate: "Gaussians | Floats", values: Any) -> Likelihoods:
        if isinstance(estimate, Gaussians):
            return lambda run: estimate.likelihoods(values[run], None, self.weka_tails)
        return lambda run: estimate.take(values[run] + 1, axis=1)

    def model_summary(self) -> ModelSummary:
        tables = [prior_table(self.counts)]
        per_class = 1
        for (name, labels), estimate in zip(self.headings, self.estimates, strict=True):
            if isinstance(estimate, Gaussians):
                lines, parameters = _gaussian_rows(estimate), 2
            else:
                lines, parameters = zip(labels, estimate.T[1:], strict=True), len(labels)
            rows = tuple((text, tuple(line.ravel().tolist())) for text, line in lines)
            tables.append(ParameterTable(name, rows))
            per_class += parameters
        size = per_class * len(self.counts)
        summary = Message("counting.bayes", size=size, rows=int(self.counts.sum()))
        return ModelSummary(summary, size=size, tables=tuple(tables))


def _gaussian_rows(gaussians: Gaussians) -> Iterable[tuple[Text, Floats]]:
    mean, deviation = gaussians.in_units()
    return (
        (Message("counting.mean"), mean),
        (Message("counting.deviation"), deviation),
        (Message("counting.known_rows"), gaussians.rows),
        (Message("counting.step"), np.broadcast_to(gaussians.step, gaussians.mean.shape)),
    )


def _value_frequencies(table: Ints) -> Floats:
    width = table.shape[1]
    return _laplace(table, table[:, 1:].sum(axis=1, keepdims=True), np.arange(width), width - 1)


def _laplace(counts: Ints, known: Ints, value: Ints, declared: int) -> Floats:
    """Return the smoothed frequency of each value in each class. Value 0 means missing, and gives 1."""
    return np.where(value > 0, (counts + 1) / (known + declared), 1.0)


@np.errstate(all="ignore")
def _posterior(products: Floats, columns: Iterable[Likelihoods]) -> Outputs:
    """Multiply the priors by each column's likelihoods, in Weka's order, since rounding decides ties."""
    length = max(1, BLOCK // len(products))
    runs = [slice(start, start + length) for start in range(0, products.shape[1], length)]
    for likelihoods in columns:
        for run in runs:
            _multiply(products[:, run], likelihoods(run))
    products /= reduce(np.add, products)
    return Outputs.most_probable(np.ascontiguousarray(products.T))


def _multiply(products: Floats, likelihoods: Floats) -> None:
    """Multiply in place, and rescale the rows that approach either end of the floating-point range."""
    products *= likelihoods
    largest = products.max(axis=0)
    if largest.min() < FLOOR:
        products[:, largest < FLOOR] *= CEILING
    if largest.max() > CEILING:
        products[:, largest > CEILING] /= largest[largest > CEILING]
