"""`test bootstrap N` trains on N samples drawn with replacement, and tests each on the rows that it lacks.

See Efron (1983), "Estimating the error rate of a prediction rule", JASA 78.
"""

from dataclasses import replace
from itertools import count
from typing import Self

import numpy as np

from evaldsl.data.table import Examples
from evaldsl.diagnostics import Message, user_error
from evaldsl.runtime import limits
from evaldsl.splits.folds import Folds
from evaldsl.splits.java_random import integers_below
from evaldsl.splits.strategies.base import Strategy, count_units
from evaldsl.splits.strategies.resubstitution import Resubstitution

_SEED_STRIDE = 0x9E3779B97F4A7C15
"""Java's generator gives related streams for consecutive seeds, so seeds are spread out first."""


class Bootstrap(Strategy):
    name = "bootstrap"
    argument = "count"
    resampled = True
    even_folds = False
    resubstitution_weight = 0.368

    @property
    def is_random(self) -> bool:
        return True

    @property
    def tested_share(self) -> float:
        """A sample leaves out 37% of the rows. The rest of this share allows for its own list of rows."""
        return 0.4

    def with_count(self, count: int) -> Self:
        """Each sample is one repetition, so `repeat` multiplies their number."""
        if count * self.repeats > limits.REPEATS:
            raise user_error(Message("splits.too_many_samples", most=limits.REPEATS))
        return replace(self, repeats=count * self.repeats)

    def count_folds(self, examples: Examples) -> int:
        count_units(len(examples.target.values), examples.groups)
        return 1

    def split(self, examples: Examples, repetition: int = 0) -> Folds:
        """Sample whole groups if there are groups. A sample that leaves nothing out is drawn again."""
        rows = np.arange(len(examples.target.values), dtype=np.int32)
        unit_of_row = rows if examples.groups is None else np.unique(examples.groups, return_inverse=True)[1]
        units = count_units(len(rows), examples.groups)
        seeds = count((self.seed + repetition) * _SEED_STRIDE, _SEED_STRIDE // 3)
        samples = (integers_below(np.full(units, units), seed) for seed in seeds)
        counts = (np.bincount(sample, minlength=units)[unit_of_row] for sample in samples)
        copies = next(each for each in counts if not each.all())
        return Folds.single(len(rows), rows[copies == 0], np.repeat(rows, copies))

    def companion(self, examples: Examples) -> Strategy:
        return Resubstitution()
