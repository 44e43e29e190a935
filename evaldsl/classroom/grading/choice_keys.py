"""The key of a multiple-choice question: its options as one variant shows them, and which are right."""

from collections.abc import Sequence
from functools import cached_property
from string import ascii_lowercase

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.classroom.grading.hand_rounding import AS_ASKED
from evaldsl.classroom.grading.keys import Collision, Key
from evaldsl.classroom.grading.slips import MILD
from evaldsl.classroom.grading.solution_paths import FEWEST_DIGITS, SolutionPath

DISTRACTORS = 3
PREFERRED_SLIPS = (
    "transposed-matrix",
    "z-for-t",
    "no-square-root-of-k",
    "variance-over-k",
    "one-sided",
    "variance-for-deviation",
    "no-critical-value",
)
"""These make the first distractors, in this order. The others follow as marking tries them."""


class Choice:
    """Options that the script lists. `right` holds each set of positions that is a right answer."""

    def __init__(self, label: str, options: Sequence[str], right: Sequence[frozenset[int]]) -> None:
        self.reference, self.options, self.right = f"choice {label}", options, right
        self.letters = tuple(ascii_lowercase[: len(options)])

    @property
    def has_several_right(self) -> bool:
        return any(len(positions) > 1 for positions in self.right)

    @property
    def stored(self) -> list[str]:
        """The right answers as variants.json stores them, such as `["ac"]`."""
        return sorted("".join(self.letters[at] for at in sorted(positions)) for positions in self.right)

    @property
    def collisions(self) -> set[Collision]:
        return set()

    def slip(self, position: int) -> str | None:
        """Return the slip that leads to a wrong option."""
        return None


class SlipChoice(Choice):
    """Options that are numbers: the key and its distractors. `options` holds no text."""

    def __init__(self, label: str, key: Key, values: Sequence[Floats]) -> None:
        right = [frozenset({at}) for at, each in enumerate(values) if _path_to(each, key.right)]
        super().__init__(label, [""] * len(values), right)
        self.key, self.values = key, values

    @cached_property
    def collisions(self) -> set[Collision]:
        """The preferred slips whose options would look like the key or like one another."""
        paths = _candidates(self.key)[:DISTRACTORS]
        return {
            Collision(path.slip or "", digits, by_margin=False)
            for at, path in enumerate(paths)
            for digits in (FEWEST_DIGITS, AS_ASKED.digits)
            if _looks_like(path, [*self.key.right, *paths[:at]], digits)
        }

    def slip(self, position: int) -> str | None:
        path = _path_to(self.values[position], _candidates(self.key))
        return path.slip if path else None


def distinct_slips(key: Key) -> list[SolutionPath]:
    """Return the slips whose results can be told from the key and from one another, the preferred first."""
    chosen: list[SolutionPath] = []
    for path in _candidates(key):
        if not _looks_like(path, [*key.right, *chosen], AS_ASKED.digits):
            chosen.append(path)
    return chosen


def _candidates(key: Key) -> list[SolutionPath]:
    """Return the slips in order of preference. A second way to make the same slip comes last."""
    paths = [path for path in key.slips if path.slip not in MILD]
    slips = [path.slip for path in paths]
    ranks = [*PREFERRED_SLIPS, *slips]
    order = sorted(range(len(paths)), key=lambda at: (slips[at] in slips[:at], ranks.index(slips[at])))
    return [paths[at] for at in order]


def _looks_like(path: SolutionPath, others: Sequence[SolutionPath], digits: int) -> bool:
    return any(path.overlaps(other, digits, by_margin=False) for other in others)


def _path_to(values: Floats, paths: Sequence[SolutionPath]) -> SolutionPath | None:
    alike = (path for path in paths if path.exact.shape == values.shape)
    return next((path for path in alike if np.allclose(path.clip(path.exact), values, 1e-6, 1e-12)), None)
