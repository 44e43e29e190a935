"""A train/test split of a table, held as row indices."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Ints, stable_argsort


class Folds(NamedTuple):
    """The training and test rows of one repetition of a strategy.

    A holdout has one fold. No row is tested twice within a repetition.
    """

    rows: int
    """The number of rows in the table that the models train on."""
    tested: Ints
    """The test rows of all the folds, concatenated in the order in which they are tested."""
    starts: Ints
    """The position in `tested` where each fold starts, followed by the position where the last one ends."""
    training: Sequence[Ints] | None = None
    """The training rows of each fold in ascending order. A row may be repeated.

    None means that each fold trains on the complement of its test rows. Leave-one-out then needs only O(n)
    memory, and learners may predict all the folds at once.
    """
    training_order: Callable[[int], Ints] | None = None
    """Gives a fold's training rows in Weka's order, if Weka has this split and shuffles them."""

    @staticmethod
    def single(rows: int, tested: Ints, training: "Ints | None" = None) -> "Folds":
        """Return a split with one fold."""
        return Folds(rows, tested, np.array([0, len(tested)]), None if training is None else [training])

    @staticmethod
    def from_assignment(fold_of_row: Ints) -> "Folds":
        """Return the cross-validation in which each row is tested in the fold that is given for it."""
        starts = np.concatenate(([0], np.cumsum(np.bincount(fold_of_row))))
        return Folds(len(fold_of_row), stable_argsort(fold_of_row), starts)

    @staticmethod
    def chained(splits: "Sequence[Folds]") -> "Folds":
        """Return the folds of several repetitions as one split, in which rows are tested again.

        Each fold must train on the complement of its test rows.
        """
        sizes = np.concatenate([[0], *(np.diff(split.starts) for split in splits)])
        return Folds(splits[0].rows, np.concatenate([split.tested for split in splits]), sizes.cumsum())

    @property
    def size(self) -> int:
        """The number of folds."""
        return len(self.starts) - 1

    def fold_numbers(self) -> Ints:
        """Return the fold of each row in `tested`."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.starts))

    def test(self, fold: int) -> Ints:
        return self.tested[self.starts[fold] : self.starts[fold + 1]]

    def train(self, fold: int) -> Ints:
        if self.training is not None:
            return self.training[fold]
        trains = np.ones(self.rows, dtype=bool)
        trains[self.test(fold)] = False
        return np.flatnonzero(trains)


def repetitions_from_indices(rows: int, pairs: Iterable[tuple[Ints, Ints]]) -> list[Folds]:
    """Convert pairs of training and test indices, such as a scikit-learn splitter yields, to repetitions.

    A fold that tests a row again starts a new repetition. Training rows are stored only where they are not
    the complement of the test rows.
    """
    repetitions: list[list[tuple[Ints | None, Ints]]] = []
    tested = np.zeros(rows, dtype=bool)
    for train, test in pairs:
        if not repetitions or tested[test].any():
            repetitions.append([])
            tested[:] = False
        tested[test] = True
        uses = np.bincount(np.concatenate((train, test)), minlength=rows)
        repetitions[-1].append((None if (uses == 1).all() else np.sort(train), test))
    return [_repetition(rows, folds) for folds in repetitions]


def _repetition(rows: int, pairs: "Sequence[tuple[Ints | None, Ints]]") -> Folds:
    tests = [test for _, test in pairs]
    folds = Folds(rows, np.concatenate(tests), np.cumsum([0, *map(len, tests)]))
    if all(train is None for train, _ in pairs):
        return folds
    training = [folds.train(fold) if train is None else train for fold, (train, _) in enumerate(pairs)]
    return folds._replace(training=training)
