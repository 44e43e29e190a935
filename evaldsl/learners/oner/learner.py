"""The learner, trainer and model of OneR."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message
from evaldsl.learners import fold_counts
from evaldsl.learners.base import Model, Outputs, Trainer
from evaldsl.learners.fold_counts import (
    CountingLearner,
    CountingTrainer,
    FoldValueCounts,
    HeldOut,
    PerColumn,
    value_table,
)
from evaldsl.learners.majority import MajorityTrainer
from evaldsl.learners.model_summary import AttributeTest, LearnedRule, ModelSummary
from evaldsl.learners.oner.buckets import SortedColumn

UNUSABLE = -1
"""This is the score of a numeric column that has no value in the training rows."""
FULL_SWEEPS = 20
"""Beyond this many fits, folds may be so small that each changes only a few buckets."""


class OneR(CountingLearner):
    """Learns a rule for each value or range of the one column that classifies best (Holte, 1993)."""

    def __init__(self, min_bucket: int = 6) -> None:
        self.min_bucket = min_bucket

    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        if not examples.features:
            return MajorityTrainer(examples)
        return OneRTrainer(examples, self.min_bucket, sweeps=min(fits, FULL_SWEEPS))


class ColumnRules(NamedTuple):
    """The rules on one column, with the number of training rows that they get right."""

    right: int
    if_missing: int
    labels: Ints
    """The class of each nominal value, or of each range. One that no training row took has class 0."""
    boundaries: "Floats | None" = None

    def predict(self, values: Any) -> Ints:
        if self.boundaries is None:
            by_code: Ints = np.append(self.labels, self.if_missing)[values]
            return by_code
        return np.where(
            np.isnan(values), self.if_missing, self.labels[self.boundaries.searchsorted(values, "right")]
        )


class _FoldScores(NamedTuple):
    """A column's correct training rows in each fold, and its predictions for the held-out rows."""

    right: Ints
    predict: Callable[[], Ints]


class _NominalColumn:
    def __init__(self, column: Column, target: Column) -> None:
        self.column, self.target = column, target
        self.table = value_table(column, target)
        self.right = self.table.max(axis=0)

    def fit(self, rows: Ints) -> ColumnRules:
        table = value_table(self.column, self.target, rows)
        labels = table.argmax(axis=0)
        return ColumnRules(int(table.max(axis=0).sum()), int(labels[0]), labels[1:])

    def score_folds(self, held: HeldOut) -> _FoldScores:
        pairs = FoldValueCounts.of(self.table, held, self.column.values.take(held.rows))
        lost = np.bincount(pairs.fold, self.right[pairs.value] - pairs.counts.max(axis=0), held.size)
        return _FoldScores(
            self.right.sum() - lost.astype(np.int64), lambda: pairs.counts.argmax(axis=0)[pairs.of_row]
        )


class _NumericColumn:
    """A numeric column. If every training row lacks its value, their majority class is always predicted."""

    def __init__(self, column: Column, target: Column, min_bucket: int, sweeps: int) -> None:
        self.column, self.target = column, target
        self.sorted = SortedColumn(column, target, min_bucket, sweeps)
        self.missing = self._missing(slice(None))

    def fit(self, rows: Ints) -> ColumnRules:
        labels, boundaries, right = self.sorted.fit(rows)
        missing = self._missing(rows)
        labels = labels if right else missing.argmax(axis=0, keepdims=True)
        return ColumnRules(int(_score(right, missing)), int(missing.argmax()), labels, boundaries)

    def score_folds(self, held: HeldOut) -> _FoldScores:
        is_missing = np.isnan(self.column.values.take(held.rows))
        missing = self.missing[:, None] - held.counts(is_missing)
        rights = self.sorted.rights_without(held)

        def predict() -> Ints:
            labels: Ints = missing.argmax(axis=0)[held.fold]
            has_buckets = rights[held.fold[~is_missing]] > 0
            labels[~is_missing] = np.where(has_buckets, self.sorted.labels_without(held), labels[~is_missing])
            return labels

        return _FoldScores(_score(rights, missing), predict)

    def _missing(self, rows: "Ints | slice") -> Ints:
        classes = self.target.values[rows][np.isnan(self.column.values[rows])]
        return fold_counts.class_counts(classes, self.sorted.class_count)


def _score(in_buckets: "Ints | int", missing: Ints) -> Ints:
    return np.where(in_buckets > 0, in_buckets + missing.max(axis=0), UNUSABLE)


class OneRTrainer(CountingTrainer):
    def __init__(self, examples: Examples, min_bucket: int, sweeps: int) -> None:
        super().__init__(examples)

        def prepared(column: Column) -> _NumericColumn | _NominalColumn:
            if column.is_numeric:
                return _NumericColumn(column, examples.target, min_bucket, sweeps)
            return _NominalColumn(column, examples.target)

        self.columns, self.min_bucket = PerColumn(examples.features, prepared), min_bucket

    def fit(self, rows: Ints) -> Model:
        candidates = [column.fit(rows) for column in self.columns]
        position = int(np.argmax([each.right for each in candidates]))
        labelled = self.examples.target.take(rows).values >= 0
        return OneRModel(self.examples, position, candidates, rows[labelled], self.min_bucket)

    def classify_held_out(self, held: HeldOut) -> Outputs:
        best = np.full(held.size, UNUSABLE - 1)
        best_scores: dict[int, _FoldScores] = {}
        winner = np.zeros(held.size, dtype=np.intp)
        for position, column in enumerate(self.columns):
            scores = column.score_folds(held)
            if (better := scores.right > best).any():
                best[better], winner[better], best_scores[position] = scores.right[better], position, scores
        predicted = np.empty(len(held.rows), dtype=np.int32)
        for position in np.unique(winner).tolist():
            wins = (winner == position)[held.fold]
            predicted[wins] = best_scores[position].predict()[wins]
        return _one_hot(predicted, held.class_count)


class OneRModel(Model):
    """The rules at `position` among the candidates, of which there is one for each column."""

    def __init__(
        self,
        examples: Examples,
        position: int,
        candidates: Sequence[ColumnRules],
        labelled: Ints,
        min_bucket: int,
    ) -> None:
        self.min_bucket = min_bucket
        column = examples.features[position]
        self.classes, self.name, self.values = examples.classes, column.name, column.labels or ()
        self.position, self.candidates, self.column_rules = position, candidates, candidates[position]
        self.rows, self.saw_missing = len(labelled), bool(column.take(labelled).missing().any())

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        values = features[self.position].values.take(rows)
        return _one_hot(self.column_rules.predict(values), len(self.classes))

    def model_summary(self) -> ModelSummary:
        if self.column_rules.right == UNUSABLE:
            label = self.classes[self.column_rules.if_missing]
            return ModelSummary(
                Message("counting.no_column", label=label), size=1, rules=(LearnedRule((), label),)
            )
        rules = tuple(LearnedRule(tests, self.classes[label]) for tests, label in self._rules())
        summary = Message(
            "counting.oner", count=len(rules), column=self.name, right=self.column_rules.right, rows=self.rows
        )
        return ModelSummary(summary, size=len(rules), attribute=self.name, rules=rules)

    def _rules(self) -> Iterator[tuple[tuple[AttributeTest, ...], int]]:
        test, (_, if_missing, labels, boundaries) = partial(AttributeTest, self.name), self.column_rules
        # First, since a single range has no test and would seem to cover these rows too.
        if self.saw_missing:
            yield (test("missing"),), if_missing
        if boundaries is None:
            for value, label in zip(self.values, labels, strict=True):
                yield (test("=", value),), label
        else:
            changes = np.flatnonzero(np.diff(labels))
            cuts = boundaries[changes].tolist()
            lower = [(), *((test("≥", cut),) for cut in cuts)]
            upper = [*((test("<", cut),) for cut in cuts), ()]
            for low, high, label in zip(lower, upper, labels[np.append(changes, -1)], strict=True):
                yield low + high, label


def _one_hot(predicted: Ints, class_count: int) -> Outputs:
    probabilities = np.zeros((len(predicted), class_count))
    probabilities[np.arange(len(predicted)), predicted] = 1
    return Outputs(predicted, probabilities)
