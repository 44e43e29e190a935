"""Scores in sorted order, from which AUC and average precision follow with their influence values.

The members are the predictions for rows of one class, and the others are the rest. Only predictions of the
same part, such as a fold, are ranked against each other. The sorted scores are read a run at a time, so that
the intermediate arrays stay small however many predictions there are.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints, Pieces, for_each_pass
from evaldsl.stats.sorted_runs import changes, part_starts, sorted_runs


class RankStatistic(NamedTuple):
    """A value, and the influence of each prediction on it, which can be read once."""

    value: float
    influence: Pieces


class _Run(NamedTuple):
    """A `SortedRun` without its values, and with the members that come before it and in it."""

    start: int
    members_before: int
    order: Ints
    rises: Flags
    is_member: Flags


class _Ties:
    """The ties of one run, where a tie is all the predictions of a part that have some member's score.

    Each tie has `counts` members, has `members_below` before it, and spans the sorted positions from `bottom`
    up to `top`. Scores that no member has are left out, which saves most of the work if the classes are many.
    """

    def __init__(self, run: _Run, starts: Ints) -> None:
        self.run, self.members = run, np.flatnonzero(run.is_member)
        ranks = np.cumsum(run.rises, dtype=np.int32).take(self.members)
        firsts = _edges(changes(ranks))
        self.counts = np.diff(firsts)
        self.members_below = firsts[:-1] + run.members_before
        edges, ranks = _edges(run.rises) + run.start, ranks.take(firsts[:-1])
        self.bottom, self.top = edges.take(ranks - 1), edges.take(ranks)
        stop = run.start + len(run.order)
        self._parts = slice(starts.searchsorted(run.start, "right") - 1, starts.searchsorted(stop))
        self._part_edges = np.append(starts[self._parts].clip(run.start), stop)

    def by_tie(self, by_part: Any) -> Any:
        """Give each tie the value of its part."""
        return np.repeat(by_part[self._parts], np.diff(self.bottom.searchsorted(self._part_edges)))

    def by_prediction(self, by_part: Any) -> Any:
        """Give each prediction of the run the value of its part."""
        return np.repeat(by_part[self._parts], np.diff(self._part_edges))

    def expand(self, below: float, within: Floats, above: "Floats | Ints") -> Floats:
        """Give each prediction its value: `below` the first tie, `within` a tie, or just `above` one."""
        values, edges = np.empty(2 * len(within) + 1), np.empty(2 * len(within) + 2, dtype=np.intp)
        values[0], values[1::2], values[2::2] = below, within, above
        edges[0], edges[-1] = self.run.start, self._part_edges[-1]
        edges[1:-1:2], edges[2::2] = self.bottom, self.top
        return np.repeat(values, np.diff(edges))

    def piece(self, of_others: Floats, of_members: Floats) -> tuple[Ints, Floats]:
        """Write each tie's value over those of its members, and add the positions before sorting."""
        share_scores = len(of_members) < len(self.members)
        of_others[self.members] = np.repeat(of_members, self.counts) if share_scores else of_members
        return self.run.order, of_others


class RankedScores:
    """Predictions sorted by rising score within each part, for one class (the members) against the rest."""

    def __init__(self, scores: Floats, is_member: Flags, starts: "Ints | None" = None) -> None:
        """`starts` has the position where each part starts, followed by the number of predictions."""
        self._starts = np.array([0, len(scores)]) if starts is None else starts
        self._runs: list[_Run] = []
        self._members_before_part = np.zeros(len(self._starts), dtype=np.intp)
        before = 0
        for start, order, _, rises in sorted_runs(scores, self._starts):
            self._runs.append(run := _Run(start, before, order, rises, is_member.take(order)))
            members = np.flatnonzero(run.is_member)
            firsts = part_starts(self._starts, start, start + len(order))
            part = self._starts.searchsorted(start)
            self._members_before_part[part : part + len(firsts)] = before + members.searchsorted(firsts)
            before += len(members)
        self._members_before_part[-1] = before
        self._ties = for_each_pass(partial(_Ties, starts=self._starts), self._runs)

    def is_reversed_by(self, scores: Floats) -> bool:
        """Return whether other scores have the opposite order and the same ties."""
        last = np.inf
        for run in self._runs:
            ordered = np.append(last, scores[run.order])
            later, earlier, last = ordered[1:], ordered[:-1], ordered[-1]
            differs = (later > earlier) | ((later < earlier) != run.rises)
            differs[part_starts(self._starts, run.start, run.start + len(run.order))] = False
            if differs.any():
                return False
        return True

    def auc(self, corrected: bool = True) -> RankStatistic | None:
        """Return the AUC over the pairs that lie in one part, or None if there are none.

        The influence values are the placements of DeLong et al. (1988). If `corrected`, they include
        Bessel's correction, as his variance does.
        """
        before = self._members_before_part
        members = np.diff(before)
        others = np.diff(self._starts) - members
        if not (pairs := int(members @ others)):
            return None

        def outranked(ties: _Ties) -> Floats:
            """Return the number of others in the part that are below each tie. Those in it count half."""
            below: Floats = (ties.bottom + ties.top - ties.counts) * 0.5 - ties.members_below
            below -= ties.by_tie(self._starts - before)
            return below

        auc = sum(float(np.sum(outranked(ties) * ties.counts)) for ties in self._ties()) / pairs
        member_scale, other_scale = (
            (_bessel(side.sum()) if corrected else 1.0) / pairs for side in (members, others)
        )

        def influence(ties: _Ties) -> tuple[Ints, Floats]:
            below, counts = ties.members_below, ties.counts
            of_others = ties.by_prediction(before[1:] - auc * members)
            of_others -= ties.expand(ties.run.members_before, below + counts * 0.5, below + counts)
            of_others *= other_scale
            return ties.piece(of_others, (outranked(ties) - ties.by_tie(auc * others)) * member_scale)

        return RankStatistic(auc, map(influence, self._ties()))

    def average_precision(self) -> RankStatistic | None:
        """Return the average precision of a single part, or None if every prediction is a member."""
        members, size = int(self._members_before_part[-1]), int(self._starts[-1])
        if members == size:
            return None

        def precision(ties: _Ties) -> Floats:
            return (members - ties.members_below) / (size - ties.bottom)

        value = sum(float(np.sum(precision(ties) * ties.counts)) for ties in self._ties()) / members

        def influence() -> Pieces:
            # A prediction dilutes the precision at every score up to its own, and a member also adds to it.
            gain = dilution = np.zeros(1)
            for ties in self._ties():
                own, weight = precision(ties), ties.counts / members / (size - ties.bottom)
                gain = np.append(gain[-1], weight).cumsum()
                dilution = np.append(dilution[-1], -weight * own).cumsum()
                of_others = ties.expand(dilution[0], dilution[1:], dilution[1:])
                yield ties.piece(of_others, (own - value) / members + gain[1:] + dilution[1:])

        return RankStatistic(value, influence())


def _edges(rises: Flags) -> Ints:
    """Return the flagged positions, followed by the length."""
    return np.flatnonzero(np.append(rises, True))


def _bessel(count: int) -> float:
    return float(np.sqrt(count / max(count - 1, 1)))
