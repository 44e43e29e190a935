"""The splits that a Python caller gives as `cv`. No script can name this strategy."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from evaldsl.arrays import Ints
from evaldsl.data.table import Examples
from evaldsl.splits.folds import Folds, repetitions_from_indices
from evaldsl.splits.strategies.base import Strategy
from evaldsl.splits.strategies.holdout import Holdout
from evaldsl.splits.strategies.kfold import companion_of_given_folds


@dataclass(frozen=True, eq=False)
class Splitter(Strategy):
    name = "splitter"
    resampled = True
    even_folds = False

    repetitions: Sequence[Folds] = ()

    def count_folds(self, examples: Examples) -> int:
        return self.repetitions[0].size

    def split(self, examples: Examples, repetition: int = 0) -> Folds:
        return self.repetitions[repetition]

    def companion(self, examples: Examples) -> Strategy | None:
        return companion_of_given_folds(self, examples) if self.repetitions[0].training is None else None


class _SingleSplits(Splitter):
    """Splits of one fold each, which are reported as holdouts."""

    name = Holdout.name


def from_indices(rows: int, pairs: Sequence[tuple[Ints, Ints]]) -> Splitter:
    """Return the strategy for pairs of training and test rows.

    They are cross-validations if they form repetitions with equally many folds, and otherwise holdouts.
    """
    repetitions = repetitions_from_indices(rows, pairs)
    if {each.size for each in repetitions} == {repetitions[0].size} != {1}:
        return Splitter(repeats=len(repetitions), repetitions=repetitions)
    repetitions = [repetitions_from_indices(rows, [pair])[0] for pair in pairs]
    share = Fraction(sum(len(test) for _, test in pairs), rows * len(pairs))
    return _SingleSplits(share=share, repeats=len(pairs), repetitions=repetitions)
