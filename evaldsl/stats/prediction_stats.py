"""The input of every measure: one model's predictions, with the statistics that measures share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints, Pieces, blocks
from evaldsl.stats.confusion_matrix import ClassCounts, class_counts, confusion_matrix
from evaldsl.stats.grouped_data import design_effect, effective_trials, pool_units, renumber, sum_of_squares

T = TypeVar("T")
MAX_GROUP_CELLS = 1_000_000


class Spread(NamedTuple):
    """The sum of the squares of some residuals, and that of their totals by group."""

    squares: float
    group_squares: float


@dataclass(eq=False)
class PredictionStats:
    """One model's predictions, fold after fold. Each statistic is computed when it is first read."""

    classes: tuple[str, ...]
    positive: int | None
    actual: Ints
    predicted: Ints
    row_ids: Ints
    fold_sizes: Ints
    full_size: int
    """The number of predictions in the whole test. A subset keeps it, so that totals keep their scale."""
    is_repeated: bool = False
    """Whether a row may have been tested more than once."""
    probabilities: "Floats | None" = None
    scores: "Floats | None" = None
    """A column per class that ranks the rows. These are the probabilities if the model gives any."""
    group_ids: "Ints | None" = None
    costs: "Floats | None" = None
    appended: int = 0
    """The number of labels at the end of `classes` that were predicted but are not classes."""
    cache: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return what `compute` gave for this key, so that a measure does costly work only once."""
        if key not in self.cache:
            self.cache[key] = compute()
        result: T = self.cache[key]
        return result

    @property
    def class_count(self) -> int:
        return len(self.classes) - self.appended

    @cached_property
    def n(self) -> int:
        return len(self.actual)

    @cached_property
    def rows(self) -> int:
        """The number of distinct rows tested."""
        return renumber(self.row_ids)[1] if self.is_repeated else self.n

    @property
    def repeats(self) -> float:
        """The mean number of predictions per row."""
        return self.n / self.rows

    @cached_property
    def confusion(self) -> Ints:
        return confusion_matrix(self.actual, self.predicted, len(self.classes))

    @cached_property
    def counts(self) -> ClassCounts:
        return class_counts(self.confusion)

    @cached_property
    def cells(self) -> dict[str, Floats]:
        return self.counts.cells()

    @cached_property
    def formula_inputs(self) -> dict[str, Any]:
        """The totals of the confusion matrix, and the four cells of the positive class if there is one."""
        if self.positive is None:
            return self.counts.totals()
        return self.counts.totals() | {name: counts[self.positive] for name, counts in self.cells.items()}

    @cached_property
    def wrong(self) -> Flags:
        flags: Flags = self.actual != self.predicted
        return flags

    @cached_property
    def fold(self) -> Ints:
        """The fold of each prediction. It has 16 bits where they suffice, since NumPy radix-sorts those."""
        folds = len(self.fold_sizes)
        return np.repeat(np.arange(folds, dtype=np.int16 if folds < 2**15 else np.int32), self.fold_sizes)

    @cached_property
    def groups(self) -> tuple[Ints, int] | None:
        """The group of each prediction, and the number of groups."""
        return None if self.group_ids is None else renumber(self.group_ids)

    @cached_property
    def rows_by_class(self) -> Ints:
        """The number of distinct rows of each class."""
        return self.count_distinct(None, self.actual[self._one_of_each_row()])

    @cached_property
    def units_by_class(self) -> Ints:
        """The number of groups that hold each class, or of distinct rows if there are no groups."""
        return self.count_distinct(self.groups[0], self.actual) if self.groups else self.rows_by_class

    def count_distinct(self, units: "Ints | None", labels: Ints) -> Ints:
        """Return the number of distinct units that have each class as a label. None means all distinct."""
        classes = len(self.classes)
        if units is not None:
            cells = np.sort(units.astype(np.int64) * classes + labels)
            labels = cells[np.diff(cells, prepend=-1) > 0] % classes
        return np.bincount(labels, minlength=classes)

    def minority_units(self, position: int | None) -> int | None:
        """Return the units in this class or those outside it, whichever are fewer."""
        if position is None:
            return None
        units = self.units_by_class
        return int(min(units[position], units.sum() - units[position]))

    @cached_property
    def actual_probability(self) -> Floats:
        """The probability that each prediction gave to the actual class."""
        assert self.probabilities is not None
        width = self.probabilities.shape[1]
        return self.probabilities.take(np.arange(0, self.n * width, width) + self.actual)

    def each_row_once(self) -> "PredictionStats":
        """Return one prediction per row. This suits a fixed model, which repeats itself in every fold."""
        return self._subset(self._one_of_each_row(), is_repeated=False)

    def _one_of_each_row(self) -> "slice | Ints":
        if self.rows == self.n:
            return slice(None)
        index = np.full(int(self.row_ids.max()) + 1, -1)
        for block in blocks(self.n):
            index[self.row_ids[block]] = np.arange(block.start, block.stop)
        last: Ints = index[index >= 0]
        return last

    def of_block(self, block: slice) -> "PredictionStats":
        """Return the predictions in one of `blocks(n)`."""
        return self if block == slice(0, self.n) else self._subset(block, self.is_repeated)

    def of_class(self, position: int) -> "PredictionStats":
        """Return the predictions for the rows of one class."""
        return self._subset(np.flatnonzero(self.actual == position), self.is_repeated)

    def of_fold(self, start: int, stop: int) -> "PredictionStats":
        """Return the predictions of the fold at these positions, as a test of its own."""
        return replace(self._subset(slice(start, stop), is_repeated=False), full_size=stop - start)

    def _subset(self, kept: "slice | Ints", is_repeated: bool) -> "PredictionStats":
        """Return some of the predictions as a single fold."""
        names = ("row_ids", "actual", "predicted", "probabilities", "scores", "group_ids")
        columns = {name: column[kept] for name in names if (column := getattr(self, name)) is not None}
        return replace(
            self, fold_sizes=np.array([len(columns["actual"])]), is_repeated=is_repeated, **columns
        )

    @property
    def tests_rows_evenly(self) -> bool:
        """Whether all rows were tested equally often. Under repeated holdouts they are not."""
        return self.rows == self.n or np.bincount(self.row_ids).max() == self.repeats

    @property
    def splits_groups(self) -> bool:
        """Whether some group lies in several folds, which can happen when a column names the folds."""
        if self.groups is None or self.is_repeated:
            return False
        group, groups = self.groups
        some_fold = np.zeros(groups, dtype=self.fold.dtype)
        some_fold[group] = self.fold
        return bool((some_fold[group] != self.fold).any())

    def counts_by(self, part: Ints, parts: int) -> ClassCounts:
        """Return the class counts of each part, given the part of each prediction."""
        classes = len(self.classes)
        offset = part.astype(np.intp) * classes
        cells = offset + self.actual
        return ClassCounts(
            *(
                np.bincount(each, minlength=parts * classes).reshape(parts, classes).astype(float)
                for each in (cells[~self.wrong], cells, offset + self.predicted)
            )
        )

    def counts_by_group(self, seed: int) -> ClassCounts:
        """Return the class counts of each group. Very many groups are first merged into pools."""
        groups, limit = self.groups, MAX_GROUP_CELLS // len(self.classes)
        assert groups is not None

        def count() -> ClassCounts:
            # Sums over the groups are several times as fast when each class's counts are contiguous.
            return ClassCounts(*map(np.asfortranarray, self.counts_by(*pool_units(*groups, limit, seed))))

        return self.cached(("groups", seed), count)

    def effective_rows(self, tail: float) -> float:
        """Return the effective sample size of the error, which falls if a group's rows err together."""
        if self.groups is None:
            return self.rows
        group, _ = self.groups
        errors, sizes = np.bincount(group, self.wrong), np.bincount(group).astype(float)
        return float(effective_trials(errors, sizes, self.repeats, tail))

    def spread(self, residuals: Floats) -> Spread:
        return self.spread_of_pieces([(slice(None), residuals)])

    def spread_of_pieces(self, residuals: Pieces) -> Spread:
        squares, by_group = 0.0, np.zeros(self.groups[1] if self.groups else 0)
        for positions, piece in residuals:
            squares += sum_of_squares(piece)
            if self.groups:
                np.add.at(by_group, self.groups[0][positions], piece)
        return Spread(squares, sum_of_squares(by_group))

    def variance_inflation(self, spread: Spread, tail: float, position: int | None = None) -> float:
        """Return the factor by which repetitions and groups multiply the variance of a sum of residuals.

        If the residuals come from ranking the class at `position`, only the groups on its smaller side count.
        """
        if self.groups is None:
            return self.repeats
        groups, independent = self.groups[1], spread.squares * self.repeats
        if groups == 1 or independent < 1e-24:
            return self.n / groups
        units = self.minority_units(position) or groups
        return self.repeats * float(design_effect(spread.group_squares, independent, units, tail))


class MatrixStats(PredictionStats):
    """A given confusion matrix. It has no single predictions, so it serves only measures of the matrix."""

    def __init__(
        self, classes: tuple[str, ...], positive: int | None, confusion: Ints, costs: "Floats | None"
    ) -> None:
        self.classes, self.positive, self.confusion, self.costs = classes, positive, confusion, costs
        self.n = self.rows = self.full_size = int(confusion.sum())
        self.cache = {}
