"""`test holdout SHARE` tests on a share of the rows. Without groups, it is Weka's percentage split."""

from fractions import Fraction

import numpy as np

from evaldsl.arrays import Ints, positions_by_code
from evaldsl.data.table import Examples
from evaldsl.diagnostics import Message, user_error
from evaldsl.splits.folds import Folds
from evaldsl.splits.group_assignment import Groups, last_test_groups, random_test_groups
from evaldsl.splits.shuffle import shuffled
from evaldsl.splits.strategies.base import Manner, Strategy, count_units
from evaldsl.splits.time_order import chronological_order, cut_before_ties


class Holdout(Strategy):
    name = "holdout"
    argument = "shares"
    manners = ("unstratified", "stratified", "ordered")

    @property
    def is_random(self) -> bool:
        return self.manner != "ordered"

    def count_folds(self, examples: Examples) -> int:
        assert self.share is not None
        _check(len(examples.target.values), self.share, examples.groups)
        if self.follows_time and examples.times is not None:
            self.split(examples)  # Rows that share a time may leave nothing to train on.
        return 1

    def split(self, examples: Examples, repetition: int = 0) -> Folds:
        assert self.share is not None
        if self.follows_time and examples.times is not None:
            return _latest_rows(examples, self.share)
        seed = self.seed + repetition
        return holdout(examples.target.values, self.share, seed, self.manner, examples.groups)


def holdout(
    classes: Ints, share: Fraction, seed: int, manner: Manner | None = None, groups: "Ints | None" = None
) -> Folds:
    """Return one fold that tests about this share of the rows. No group is divided."""
    rows = len(classes)
    _check(rows, share, groups)
    if groups is not None:
        return Folds.single(rows, _rows_of_test_groups(classes, share, seed, manner, Groups.of(groups)))
    order = np.arange(rows) if manner == "ordered" else shuffled(rows, seed)
    if manner != "stratified":
        training, tested = np.split(order, [_training_size(rows, share)])
        return Folds.single(rows, tested)._replace(training_order=[training].__getitem__)
    tested = _last_of_each_class(order, classes, share)
    if len(tested) in (0, rows):
        cause = Message("splits.small_classes", share=float(share))
        raise user_error(cause, Message("splits.drop_stratified"))
    return Folds.single(rows, tested)


def _latest_rows(examples: Examples, share: Fraction) -> Folds:
    order = chronological_order(examples)
    if examples.groups is not None:
        in_order = holdout(examples.target.values[order], share, 0, "ordered", examples.groups[order])
        return Folds.single(len(order), order[in_order.tested])
    cut = cut_before_ties(examples, order, _training_size(len(order), share))
    return Folds.single(len(order), order[cut:])


def _check(rows: int, share: Fraction, groups: "Ints | None") -> None:
    count_units(rows, groups)
    training = _training_size(rows, share)
    if training >= rows:
        cause = Message("splits.empty_test", share=float(share), rows=rows)
        raise user_error(cause, Message("splits.larger_share"))
    if training <= 0:
        cause = Message("splits.empty_training", share=float(share), rows=rows)
        raise user_error(cause, Message("splits.smaller_share"))


def _training_size(rows: int, share: Fraction) -> int:
    """Half a row is rounded up, as in Weka."""
    return (2 * rows * (1 - share) + 1) // 2


def _rows_of_test_groups(
    classes: Ints, share: Fraction, seed: int, manner: Manner | None, groups: Groups
) -> Ints:
    if manner == "ordered":
        tested = last_test_groups(groups, share)
    else:
        strata = classes if manner == "stratified" else np.zeros_like(classes)
        tested = random_test_groups(groups, strata, share, seed)
    return np.flatnonzero(tested[groups.of_row])


def _last_of_each_class(order: Ints, classes: Ints, share: Fraction) -> Ints:
    tested = np.zeros(len(order), dtype=bool)
    for positions in positions_by_code(classes.take(order) + 1):
        tested[positions[_training_size(len(positions), share) :]] = True
    return order[tested]
