"""Scores in sorted order, from which AUC and average precision follow with their influence values."""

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
    start: int
    members_before: int
    order: Ints
    rises: Flags
    is_member: Flags


class _TieBlocks:
    """The blocks of equal scores in a run that hold a member. They are few when the classes are many."""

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

    def by_block(self, by_part: Any) -> Any:
        return np.repeat(by_part[self._parts], np.diff(self.bottom.searchsorted(self._part_edges)))

    def by_prediction(self, by_part: Any) -> Any:
        return np.repeat(by_part[self._parts], np.diff(self._part_edges))

    def expand(self, below: float, within: Floats, above: "Floats | Ints") -> Floats:
        """Return a value for each prediction, from one below the blocks and two for each: in it and above."""
        values, edges = np.empty(2 * len(within) + 1), np.empty(2 * len(within) + 2, dtype=np.intp)
        values[0], values[1::2], values[2::2] = below, within, above
        edges[0], edges[1:-1:2], edges[2::2], edges[-1] = (
            self.run.start,
            self.bottom,
            self.top,
            self._part_edges[-1],
        )
        return np.repeat(values, np.diff(edges))

    def piece(self, of_others: Floats, of_members: Floats) -> tuple[Ints, Floats]:
        has_ties = len(of_members) < len(self.members)
        of_others[self.members] = np.repeat(of_members, self.counts) if has_ties else of_members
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
            members, firsts = (
                np.flatnonzero(run.is_member),
                part_starts(self._starts, start, start + len(order)),
            )
            part = self._starts.searchsorted(start)
            self._members_before_part[part : part + len(firsts)] = before + members.searchsorted(firsts)
            before += len(members)
        self._members_before_part[-1] = before
        self._blocks = for_each_pass(partial(_TieBlocks, starts=self._starts), self._runs)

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

        def outranked(blocks: _TieBlocks) -> Floats:
            """Return the number of others in the part that are below each block. A tie counts half."""
            below: Floats = (blocks.bottom + blocks.top - blocks.counts) * 0.5 - blocks.members_below
            below -= blocks.by_block(self._starts - before)
            return below

        auc = sum(float(np.sum(outranked(blocks) * blocks.counts)) for blocks in self._blocks()) / pairs
        member_scale, other_scale = (
            (_bessel(side.sum()) if corrected else 1.0) / pairs for side in (members, others)
        )

        def influence(blocks: _TieBlocks) -> tuple[Ints, Floats]:
            below, counts = blocks.members_below, blocks.counts
            of_others = blocks.by_prediction(before[1:] - auc * members)
            of_others -= blocks.expand(blocks.run.members_before, below + counts * 0.5, below + counts)
            of_others *= other_scale
            return blocks.piece(of_others, (outranked(blocks) - blocks.by_block(auc * others)) * member_scale)

        return RankStatistic(auc, map(influence, self._blocks()))

    def average_precision(self) -> RankStatistic | None:
        """Return the average precision of a single part, or None if every prediction is a member."""
        members, size = int(self._members_before_part[-1]), int(self._starts[-1])
        if members == size:
            return None

        def precision(blocks: _TieBlocks) -> Floats:
            return (members - blocks.members_below) / (size - blocks.bottom)

        value = sum(float(np.sum(precision(blocks) * blocks.counts)) for blocks in self._blocks()) / members

        def influence() -> Pieces:
            gain = dilution = np.zeros(1)
            for blocks in self._blocks():
                own, weight = precision(blocks), blocks.counts / members / (size - blocks.bottom)
                gain = np.append(gain[-1], weight).cumsum()
                dilution = np.append(dilution[-1], -weight * own).cumsum()
                of_others = blocks.expand(dilution[0], dilution[1:], dilution[1:])
                yield blocks.piece(of_others, (own - value) / members + gain[1:] + dilution[1:])

        return RankStatistic(value, influence())


def _edges(rises: Flags) -> Ints:
    return np.flatnonzero(np.append(rises, True))


def _bessel(count: int) -> float:
    return float(np.sqrt(count / max(count - 1, 1)))
