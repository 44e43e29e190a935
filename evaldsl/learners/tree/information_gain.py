"""The entropy terms and the comparison of scores that nominal and numeric splits share.

Every entropy is computed multiplied by its total weight, which makes it a sum of terms w·log2(w).
"""

from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.learners.tree.nodes import EPSILON

NO_SPLIT = -np.inf


class Splits(NamedTuple):
    """The best split on each attribute (a row) at each node (a column)."""

    gains: Floats
    branch_terms: Floats
    """The sum of the terms of the branches' weights."""
    known: Floats
    """The weight of the cases that have a value."""
    below: Ints
    above: Ints
    """The ranks on either side of a cut, which are 0 for a nominal attribute."""

    def fill(self, where: "Ints | tuple[Ints, ...]", found: "Splits") -> None:
        for everywhere, values in zip(self, found, strict=True):
            everywhere[where] = values

    def ratios(self, weight: Floats) -> Floats:
        """Return the gain ratios at nodes of these weights. The missing values count as a branch."""
        information = entropy_terms(weight) - self.branch_terms - entropy_terms(weight - self.known)
        ratios = np.zeros(information.shape)
        return np.divide(self.gains * weight, information, out=ratios, where=information >= EPSILON)


def entropy_terms(weights: Floats) -> Floats:
    """Return w·log2(w) for each weight, or 0 for one below `EPSILON`."""
    result = weights.copy()
    result[weights < EPSILON] = 1.0
    np.log2(result, out=result)
    result *= weights
    return result


def best_in_runs(scores: "Floats | Ints", starts: Ints, margins: "Floats | Ints") -> Ints:
    """Return the position of the best score in each run.

    As in Weka, the scores are read in order, and one replaces the best so far, at first 0, only if it is
    higher by more than the run's margin. If none does, the position is the start of the run.
    """
    ends = np.append(starts[1:], len(scores))
    highest = np.maximum.reduceat(scores, starts)
    has_best = highest > margins
    floors = np.where(has_best, highest - 2 * margins, highest + 1)
    near = (scores >= floors.repeat(ends - starts)).nonzero()[0]
    best = starts.copy()
    best[has_best] = near[near.searchsorted(starts[has_best])]
    # The first score within two margins of the highest wins if it is within one. Otherwise the order decides.
    for run in (has_best & (scores[best] <= np.maximum(highest - margins, margins))).nonzero()[0]:
        best[run] = starts[run] + _best_in_order(scores[starts[run] : ends[run]], margins[run])
    return best


def _best_in_order(scores: "Floats | Ints", margin: float) -> int:
    records = np.maximum.accumulate(scores)
    # A score that leaps over all before it is taken in any case, so the reading can start there.
    leaps = (np.diff(records, prepend=0) > margin).nonzero()[0]
    best = leaps[-1] if len(leaps) else records.searchsorted(margin, "right")
    while (later := records.searchsorted(records[best] + margin, "right")) < len(records):
        best = later
    return int(best)
