"""`test kfold K` is k-fold cross-validation. Without groups, it gives Weka's folds for the same seed."""

from math import sqrt

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.table import Examples
from evaldsl.diagnostics import Message, user_error
from evaldsl.splits.folds import Folds
from evaldsl.splits.group_assignment import Groups, assign_to_folds
from evaldsl.splits.shuffle import grouped_by_class, shuffled
from evaldsl.splits.strategies.base import Strategy, count_units
from evaldsl.splits.training_order import ShuffledFolds

COMPANION_FOLDS = 10


class KFold(Strategy):
    name = "kfold"
    argument = "count"
    manners = ("stratified", "unstratified")
    resampled = True

    @property
    def is_random(self) -> bool:
        return True

    def count_folds(self, examples: Examples) -> int:
        assert self.folds is not None
        _check(len(examples.target.values), self.folds, examples.groups)
        return self.folds

    def split(self, examples: Examples, repetition: int = 0) -> Folds:
        assert self.folds is not None
        stratified = self.manner != "unstratified"
        return kfold(examples.target.values, self.folds, self.seed + repetition, stratified, examples.groups)

    def companion(self, examples: Examples) -> Strategy | None:
        # The majority learner's bias is up to k / 2n, which passes half a standard error at k = √n.
        units = count_units(len(examples.target.values), examples.groups)
        return _companion_above(0 if self.manner == "unstratified" else sqrt(units), self, examples)

    @staticmethod
    def held_out_share(folds: int, share: float | None) -> float | None:
        """With two folds, a warning already says that each fit sees half of the rows."""
        return 1 / folds if folds > 2 else None


def companion_of_given_folds(strategy: Strategy, examples: Examples) -> Strategy | None:
    """Only tiny given folds get a companion, since larger ones may keep subjects or sites apart."""
    units = count_units(len(examples.target.values), examples.groups)
    return _companion_above(units / 2, strategy, examples)


def _companion_above(most_folds: float, strategy: Strategy, examples: Examples) -> Strategy | None:
    """Many small folds shift the class balance against each test set, as leave-one-out does."""
    has_many = strategy.count_folds(examples) > max(COMPANION_FOLDS, most_folds)
    return KFold(folds=COMPANION_FOLDS, seed=strategy.seed) if has_many else None


def kfold(classes: Ints, k: int, seed: int, stratified: bool = True, groups: "Ints | None" = None) -> Folds:
    """Return k folds that together test every row once. No group is divided."""
    rows = len(classes)
    _check(rows, k, groups)
    if groups is not None:
        units, strata = Groups.of(groups), classes if stratified else np.zeros_like(classes)
        return Folds.from_assignment(assign_to_folds(units, strata, k, seed)[units.of_row])
    order = shuffled(rows, seed)
    starts = np.arange(k + 1) * (rows // k) + np.minimum(np.arange(k + 1), rows % k)
    # Without stratification, Weka cuts the shuffled rows into consecutive blocks.
    tested = _round_robin(grouped_by_class(order, classes), k) if stratified else order
    return Folds(rows, tested, starts, training_order=ShuffledFolds(tested, starts, seed))


def _check(rows: int, k: int, groups: "Ints | None") -> None:
    if k < 2:
        raise user_error(Message("splits.too_few_folds", k=k), Message("splits.usual_folds"))
    if k > (most := count_units(rows, groups)):
        key = "splits.more_folds_than_rows" if groups is None else "splits.more_folds_than_groups"
        raise user_error(Message(key, k=k, most=most), Message("splits.fewer_folds", most=most))


def _round_robin(order: Ints, k: int) -> Ints:
    """Return the rows at positions f, f + k, f + 2k and so on, for each fold f in turn."""
    padded = np.concatenate((order, np.full(-len(order) % k, -1, dtype=order.dtype)))
    by_fold = padded.reshape(-1, k).T.ravel()
    return by_fold[by_fold >= 0]
