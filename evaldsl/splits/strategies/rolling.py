"""`test rolling K` tests K consecutive blocks of time, each after training on all the earlier rows.

The blocks are those of scikit-learn's `TimeSeriesSplit`, except that no block starts within one time.
"""

from itertools import pairwise

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.table import Examples
from evaldsl.diagnostics import Message, user_error
from evaldsl.runtime import limits
from evaldsl.splits.folds import Folds
from evaldsl.splits.strategies.base import Strategy
from evaldsl.splits.time_order import chronological_order, cut_before_ties

_ROW_BYTES = 60
"""What is set aside for each row in each block, since every block lists its own training rows."""


class Rolling(Strategy):
    name = "rolling"
    argument = "count"
    resampled = True
    even_folds = False

    @property
    def follows_time(self) -> bool:
        return True

    def count_folds(self, examples: Examples) -> int:
        return self.split(examples).size

    def split(self, examples: Examples, repetition: int = 0) -> Folds:
        assert self.folds is not None
        order = chronological_order(examples)
        rows, blocks = len(order), self.folds
        if blocks > (most := min(rows - 1, limits.PREDICTION_BYTES // (_ROW_BYTES * rows))):
            raise user_error(Message("ordering.too_many_blocks", blocks=blocks, most=most))
        even_cuts = rows - np.arange(blocks, 0, -1) * (rows // (blocks + 1))
        cuts = np.array([*(cut_before_ties(examples, order, cut) for cut in even_cuts.tolist()), rows])
        if (np.diff(cuts) == 0).any():
            raise user_error(Message("ordering.few_times", blocks=blocks), Message("ordering.fewer_blocks"))
        training = [
            _training_rows(order[:start], order[start:stop], examples.groups)
            for start, stop in pairwise(cuts)
        ]
        return Folds(rows, order[cuts[0] :], cuts - cuts[0], training)


def _training_rows(earlier: Ints, tested: Ints, groups: "Ints | None") -> Ints:
    """Return the earlier rows, without those of any group that is tested."""
    if groups is not None:
        earlier = earlier[~np.isin(groups[earlier], groups[tested])]
    if not len(earlier):
        raise user_error(Message("ordering.groups_span"), Message("ordering.drop_group"))
    return np.sort(earlier)
