"""The measures that rest on scores: how well they rank a class, and how far probabilities miss."""

from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints

Mean = TypeVar("Mean", float, Floats)


class Figure(NamedTuple):
    value: float
    influence: Floats
    """What each prediction adds to the value's error. The sum of their squares is its variance."""


class Ladder:
    """Predictions in order of rising score within each part, where tied ones share a rung."""

    def __init__(self, order: Ints, rises: Flags, starts: Ints, is_member: Flags) -> None:
        self.order, self.rises, self.starts, self.is_member = order, rises, starts, is_member
        self.rung = np.cumsum(rises, dtype=np.int32)
        self.members = np.flatnonzero(is_member)
        # The rest is for the rungs that hold a member, which are few when the classes are many.
        held = self.rung[self.members]
        self.members_below = np.flatnonzero(_rises(held))
        self.counts = np.diff(self.members_below, append=len(held))
        edges, held = np.append(np.flatnonzero(rises), len(rises)), held[self.members_below]
        self.bottom, self.top = edges[held - 1], edges[held]

    @classmethod
    def of(cls, scores: Floats, is_member: Flags) -> "Ladder":
        scores = np.ascontiguousarray(scores)
        order = np.argsort(scores)
        return cls(order, _rises(scores[order]), np.array([0, len(order)]), is_member[order])

    def within(self, part: Ints, starts: Ints) -> "Ladder":
        """The same, part by part. A stable sort of small integers costs far less than a second sort."""
        regrouped = np.argsort(part[self.order], kind="stable")
        rises = _rises(self.rung[regrouped])
        rises[starts[:-1]] = True
        return Ladder(self.order[regrouped], rises, starts, self.is_member[regrouped])

    def is_reversed_by(self, scores: Floats) -> bool:
        ordered = scores[self.order]
        later, earlier = ordered[1:], ordered[:-1]
        return bool((later <= earlier).all()) and np.array_equal(later < earlier, self.rises[1:])

    def auc(self) -> Figure | None:
        """Over the pairs that lie in one part, with DeLong's placements as the influence."""
        before = np.searchsorted(self.members, self.starts)
        members, others = np.diff(before), np.diff(self.starts - before)
        pairs = int(members @ others)
        if not pairs:
            return None
        rungs = np.diff(np.searchsorted(self.bottom, self.starts))
        middle = self.members_below + self.counts / 2
        beaten = (self.bottom + self.top) / 2 - middle - np.repeat((self.starts - before)[:-1], rungs)
        auc = float(np.sum(beaten * self.counts)) / pairs
        influence = np.repeat(before[1:] - auc * members, members + others)
        influence -= self._spread(middle, self.members_below + self.counts)
        influence *= _unbiased(others.sum()) / pairs
        own = (beaten - np.repeat(auc * others, rungs)) * (_unbiased(members.sum()) / pairs)
        return Figure(auc, self._unsorted(influence, own))

    def average_precision(self) -> Figure | None:
        members, rows = len(self.members), len(self.order)
        if not 0 < members < rows:
            return None
        called = rows - self.bottom
        precision = (members - self.members_below) / called
        value = float(np.sum(precision * self.counts)) / members
        weight = self.counts / (called * members)
        dilution = -np.cumsum(weight * precision)
        own = (precision - value) / members + np.cumsum(weight) + dilution
        return Figure(value, self._unsorted(self._spread(dilution, dilution), own))

    def _spread(self, on: Floats, above: Floats) -> Floats:
        """A value for every prediction, from one for each rung with members and one for the gap above it."""
        return np.repeat(np.append(0.0, np.column_stack([on, above])), self._stretches)

    @cached_property
    def _stretches(self) -> Ints:
        return np.diff(np.column_stack([self.bottom, self.top]).ravel(), prepend=0, append=len(self.order))

    def _unsorted(self, of_others: Floats, of_members: Floats) -> Floats:
        of_others[self.members] = np.repeat(of_members, self.counts)
        values = np.empty_like(of_others)
        values[self.order] = of_others
        return values


def _rises(ordered: "Floats | Ints") -> Flags:
    rises = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=rises[1:])
    return rises


def _unbiased(count: int) -> float:
    return float(np.sqrt(count / max(count - 1, 1)))


class Ranked(NamedTuple):
    """A measure of how scores order each class against the rest."""

    is_auc: bool = True
    within_fits: bool = False
    """Whether only rows scored by the same fit are set against each other."""
    weighted: bool = False
    """Whether it is always the mean over the classes, weighted by their rows."""

    def of(self, ladder: Ladder) -> Figure | None:
        return ladder.auc() if self.is_auc else ladder.average_precision()


class Loss(NamedTuple):
    """A mean distance between the probabilities and the actual class."""

    squared: bool
    per_class: bool = True
    """Whether it is divided by the classes. If not, it is halved for two, so that they count once."""
    root: bool = False

    def largest(self, classes: int) -> float:
        return 2 / (classes if self.per_class or classes == 2 else 1)

    def by_prediction(self, probabilities: Floats, of_actual: Floats) -> Floats:
        """`of_actual` is the probability that each prediction gave its actual class."""
        if self.squared:
            rest = np.einsum("ij,ij->i", probabilities, probabilities) - of_actual**2
            losses: Floats = rest + (1 - of_actual) ** 2
        else:
            losses = (np.einsum("ij->i", probabilities) - of_actual) + (1 - of_actual)
        losses *= self.largest(probabilities.shape[1]) / 2
        return losses

    def finish(self, mean: Mean) -> Mean:
        return mean**0.5 if self.root else mean
