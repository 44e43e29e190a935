"""Assigns whole groups of rows to folds or to a test set, balancing the parts in size and in class."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints, positions_by_code
from evaldsl.splits.shuffle import shuffled


class Groups(NamedTuple):
    """The group of each row, numbered from 0 with no gaps, and the size of each group."""

    of_row: Ints
    sizes: Ints

    @staticmethod
    def of(codes: Ints) -> "Groups":
        sizes = np.bincount(codes)
        if sizes.all():
            return Groups(codes, sizes)
        return Groups((np.cumsum(sizes > 0) - 1)[codes], sizes[sizes > 0])


class _ClassCounts(NamedTuple):
    """A sparse table of groups by classes, with its entries sorted by group."""

    group: Ints
    label: Ints
    rows: Ints
    share: Floats
    """The entry's share of all the rows of its class."""
    starts: Ints


def assign_to_folds(groups: Groups, classes: Ints, k: int, seed: int) -> Ints:
    """Return the fold of each group.

    The assignment is greedy, as in scikit-learn's `StratifiedGroupKFold`, and takes the largest groups first.
    Small groups are assigned in bundles, so that the loop stays short when there are many.
    """
    count = len(groups.sizes)
    permutation = shuffled(count, seed)
    if k == count:
        return permutation
    # Without jitter in the sizes, all repetitions would find the same folds.
    jitter = 1 + permutation / count
    bundle = _bundles(groups.sizes * jitter, _typical_class(groups, classes), 2 * k)
    weights = np.bincount(bundle, groups.sizes * jitter)
    heaviest_first = np.argsort(-weights, kind="stable")
    return _assign_greedily(_class_counts(bundle[groups.of_row], classes), heaviest_first, k)[bundle]


def _bundles(weights: Floats, strata: Ints, alone: int) -> Ints:
    """Merge small groups into bundles, so that the greedy assignment has fewer items to place.

    Return the bundle of each group. The `alone` largest groups of each stratum are not merged, and the
    smaller the groups after them, the more of them share a bundle.
    """
    order = np.lexsort((-weights, strata))
    strata = strata[order]
    rank = np.arange(len(order)) - np.searchsorted(strata, strata)
    step = np.minimum(rank, np.sqrt(rank * alone).astype(np.int64))
    bundle = np.empty_like(order)
    bundle[order] = np.cumsum((rank == 0) | (np.diff(step, prepend=0) > 0)) - 1
    return bundle


def _assign_greedily(counts: _ClassCounts, order: Ints, k: int) -> Ints:
    """Put each group in the fold where it adds least to the chi-square of the folds' classes and sizes."""
    by_class, by_size = np.zeros((counts.label.max() + 1, k)), np.zeros(k)
    folds, starts = np.empty_like(order), counts.starts.tolist()
    sizes = np.add.reduceat(counts.rows, starts[:-1])
    shares = sizes / sizes.sum()
    for group in order.tolist():
        own = slice(starts[group], starts[group + 1])
        labels = counts.label[own]
        folds[group] = fold = (counts.share[own] @ by_class[labels] + shares[group] * by_size).argmin()
        by_class[labels, fold] += counts.rows[own]
        by_size[fold] += sizes[group]
    return folds


def _class_counts(group_of_row: Ints, classes: Ints) -> _ClassCounts:
    labels = classes + 1
    totals = np.bincount(labels)
    pairs, rows = np.unique(group_of_row.astype(np.int64) * len(totals) + labels, return_counts=True)
    group, label = np.divmod(pairs, len(totals))
    return _ClassCounts(
        group, label, rows, rows / totals[label], np.searchsorted(group, np.arange(group[-1] + 2))
    )


def _typical_class(groups: Groups, classes: Ints) -> Ints:
    """Return the class of which each group holds the largest share, so that rare classes weigh more."""
    counts = _class_counts(groups.of_row, classes)
    largest = counts.share == np.maximum.reduceat(counts.share, counts.starts[:-1])[counts.group]
    typical = np.empty_like(groups.sizes)
    typical[counts.group[largest]] = counts.label[largest]
    return typical


def random_test_groups(groups: Groups, classes: Ints, share: Fraction, seed: int) -> Flags:
    """Flag random groups that hold about this share of each class. Neither part is left empty."""
    order = shuffled(len(groups.sizes), seed)[::-1]
    strata = _typical_class(groups, classes)[order]
    tested = np.zeros(len(order), dtype=bool)
    for positions in positions_by_code(strata):
        members = order[positions]
        sizes = groups.sizes[members]
        tested[members] = _first_fit(sizes, float(share * int(sizes.sum())))
    if tested.all() or not tested.any():
        tested[order[groups.sizes[order].argmin()]] ^= True
    return tested


def _first_fit(sizes: Ints, capacity: float) -> Flags:
    """Take each group that still fits, and then the smallest one left if it brings the total closer."""
    taken = np.zeros(len(sizes), dtype=bool)
    while len(fitting := np.flatnonzero(~taken & (sizes <= capacity))):
        fitting = fitting[np.cumsum(sizes[fitting]) <= capacity]
        taken[fitting] = True
        capacity -= sizes[fitting].sum()
    if len(closer := np.flatnonzero(~taken & (sizes < 2 * capacity))):
        taken[closer[sizes[closer].argmin()]] = True
    return taken


def last_test_groups(groups: Groups, share: Fraction) -> Flags:
    """Flag the groups that end last and hold about this share of the rows. Neither part is left empty."""
    last_rows = np.zeros_like(groups.sizes)
    np.maximum.at(last_rows, groups.of_row, np.arange(len(groups.of_row)))
    order = np.argsort(-last_rows)
    gaps = np.abs(np.cumsum(groups.sizes[order[:-1]]) - float(share * len(groups.of_row)))
    tested: Flags = last_rows >= last_rows[order[gaps.argmin()]]
    return tested
