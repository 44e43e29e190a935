"""Cross-validation by subtraction: a table is counted once, and each fold's counts are taken away.

Count tables have a row per class, since NumPy is fastest along the long axis of rows, values or folds.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from threading import Lock
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from evaldsl.arrays import BLOCK, Flags, Floats, Ints
from evaldsl.data.table import Column, Examples
from evaldsl.learners.array_tools import batches
from evaldsl.learners.base import Learner, Outputs, Trainer
from evaldsl.splits.folds import Folds

LARGE_FOLD = 1_000
CELLS_AT_ONCE = 1 << 20
"""Several repetitions are counted together, as long as their folds train on about this many cells in all."""

Summary = TypeVar("Summary")


class HeldOut(NamedTuple):
    """The test rows of some folds, each of which trains on all the other rows."""

    rows: Ints
    classes: Ints
    fold: Ints
    """The fold of each row, counted from 0."""
    starts: Ints
    class_count: int

    @staticmethod
    def of(target: Column, rows: Ints, starts: Ints) -> "HeldOut":
        fold = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        rows = rows.astype(np.intp, copy=False)
        return HeldOut(rows, target.values.take(rows), fold, starts, len(target.labels or ()))

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def counts(self, among: "Flags | slice" = slice(None)) -> Ints:
        """Count the rows of each class in each fold."""
        return count_table(self.classes[among], self.class_count, self.fold[among], self.size)


class PerColumn(Generic[Summary]):
    """Computes a value for each column on first use. Concurrent threads divide the columns between them."""

    def __init__(self, columns: Sequence[Column], make: Callable[[Column], Summary]) -> None:
        self._columns, self._make = columns, make
        self._locks = [Lock() for _ in columns]
        self._values: dict[int, Summary] = {}

    def __iter__(self) -> Iterator[Summary]:
        for wait, position in product((False, True), range(len(self._columns))):
            if position not in self._values and self._locks[position].acquire(wait):
                try:
                    if position not in self._values:
                        self._values[position] = self._make(self._columns[position])
                finally:
                    self._locks[position].release()
        return map(self._values.__getitem__, range(len(self._columns)))


class CountingLearner(Learner):
    """A learner whose trainer is a `CountingTrainer`."""

    refits_per_row = False

    def folds_at_once(self, examples: Examples) -> int:
        return max(1, CELLS_AT_ONCE // (1 + len(examples.target.values) * (1 + len(examples.features))))


class CountingTrainer(Trainer):
    """A trainer that classifies many folds at once without a fit for each, so leave-one-out is cheap."""

    def __init__(self, examples: Examples) -> None:
        super().__init__(examples)
        self.counts = class_counts(examples.target.values, len(examples.classes))

    @abstractmethod
    def classify_held_out(self, held: HeldOut) -> Outputs: ...

    def cross_predict(self, folds: Folds, which: range) -> Outputs:
        starts = folds.starts[which.start : which.stop + 1]
        sizes, most = np.diff(starts), BLOCK // len(self.counts)
        tested, starts = folds.tested[starts[0] : starts[-1]], starts - starts[0]
        predicted, probabilities = np.empty(len(tested), np.int32), np.empty((len(tested), len(self.counts)))
        # A large fold is faster alone, so it counts as a whole batch.
        for first, last in batches(np.where(sizes < LARGE_FOLD, sizes, most), most):
            span: slice | Ints = slice(starts[first], starts[last])
            if sizes[first] >= LARGE_FOLD:  # Its cells are read much faster in the order of the table.
                span = starts[first] + np.argsort(tested[span])
            held = HeldOut.of(self.examples.target, tested[span], starts[first : last + 1] - starts[first])
            outputs = self.classify_held_out(held)
            predicted[span], probabilities[span] = outputs.predicted, outputs.probabilities
        return Outputs(predicted, probabilities)


class FoldValueCounts(NamedTuple):
    """Training counts for (fold, nominal value) pairs, including every pair that occurs in the test rows."""

    fold: Ints
    value: Ints
    """The value, as a column index into `value_table`."""
    counts: Ints
    """The number of the fold's training rows of each class that have the value."""
    of_row: Ints

    @staticmethod
    def of(table: Ints, held: HeldOut, values: Ints) -> "FoldValueCounts":
        """`table` is the whole column's `value_table`, and `values` are those of the held rows."""
        width = table.shape[1]
        keys = held.fold * width + (values + 1) if held.size > 1 else np.add(values, 1, dtype=np.intp)
        if held.size * width <= 2 * len(keys):
            pairs, of_row = np.arange(held.size * width), keys
        elif (np.diff(held.starts) == 1).all():
            pairs, of_row = keys, held.fold
        else:
            pairs, of_row = np.unique(keys, return_inverse=True)
        fold, value = np.divmod(pairs, width)
        counts = table.take(value, axis=1) - count_table(held.classes, len(table), of_row, len(pairs))
        return FoldValueCounts(fold, value, counts, of_row)


def class_counts(classes: Ints, class_count: int) -> Ints:
    """Count the rows of each class. Unlabelled rows are skipped, here and in the tables below."""
    return np.bincount(classes + 1, minlength=class_count + 1)[1:]


def count_table(classes: Ints, class_count: int, codes: Ints, width: int) -> Ints:
    cells = np.add(classes, 1, dtype=np.intp)
    cells *= width
    cells += codes
    return np.bincount(cells, minlength=(class_count + 1) * width).reshape(class_count + 1, width)[1:]


def value_table(column: Column, target: Column, rows: "Ints | slice" = slice(None)) -> Ints:
    """Count the rows of each class with each nominal value. Column 0 counts missing values."""
    width = len(column.labels or ()) + 1
    return count_table(target.values[rows], len(target.labels or ()), column.values[rows] + 1, width)


def smoothed(counts: Ints) -> Floats:
    """Return the class frequencies with Laplace smoothing, which adds 1 to every count."""
    shares: Floats = (counts + 1) / (counts.sum(axis=0) + len(counts))
    return shares
