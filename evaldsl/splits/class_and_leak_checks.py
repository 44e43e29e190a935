"""Warnings about a split: classes that a part lacks, and groups or duplicate rows on both sides of it."""

from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Flags, Ints
from evaldsl.data.table import MISSING, Column
from evaldsl.diagnostics import Message, WarningRecord
from evaldsl.splits.folds import Folds


def check_splits(
    repetitions: Sequence[Folds], target: Column, groups: "Ints | None", duplicates: "Ints | None"
) -> list[WarningRecord]:
    """Return at most one warning of each kind. Rows that are equal have the same id in `duplicates`."""
    missing = _missing_classes(repetitions, target, groups)
    warnings = [WarningRecord("class-missing", message) for message in missing]
    if groups is not None:
        warnings += _leaking_groups(repetitions, groups)
    if duplicates is not None:
        warnings += _leaking_duplicates(repetitions, duplicates, ~target.missing())
    return warnings


def _missing_classes(repetitions: Sequence[Folds], target: Column, groups: "Ints | None") -> list[Message]:
    labels = target.labels or ()
    # Rows with no class are counted as one more class, which is then dropped.
    classes = np.where(target.values == MISSING, len(labels), target.values)
    totals = np.bincount(classes, minlength=len(labels) + 1)
    k = repetitions[0].size
    leaves_one_out = k == (len(classes) if groups is None else np.count_nonzero(np.bincount(groups)))
    expected = (totals >= k) & (not leaves_one_out)
    untrained, untested = np.zeros((2, len(totals)), dtype=bool)
    for folds in repetitions:
        tested = classes.take(folds.tested)
        if folds.training is None:
            untrained |= _all_in_one_fold(tested, totals, folds)
        else:
            for rows in folds.training:
                untrained |= np.bincount(classes.take(rows), minlength=len(totals)) == 0
        untested |= _absent_from_a_fold(tested, expected, folds)
    rare = ~expected & (not leaves_one_out)
    found = {"untrained": untrained, "untested" if k == 1 else "uneven": untested, "rare": rare}
    messages = []
    for key, flags in found.items():
        if codes := np.flatnonzero((flags & (totals > 0))[:-1]).tolist():
            named = [Message("splits.class_rows", name=labels[c], count=int(totals[c])) for c in codes]
            messages.append(Message(f"splits.{key}", classes=named, count=len(named), k=k))
    return messages


def _all_in_one_fold(tested: Ints, totals: Ints, folds: Folds) -> Flags:
    """Return for each id whether one fold tests all its rows. `tested` holds the ids of the test rows."""
    fold = folds.fold_numbers()
    some_fold = np.zeros(len(totals), dtype=np.int32)
    some_fold[tested] = fold
    together: Flags = np.bincount(tested[some_fold.take(tested) == fold], minlength=len(totals)) == totals
    return together


def _absent_from_a_fold(tested: Ints, expected: Flags, folds: Folds) -> Flags:
    """Return for each expected class whether some fold tests none of its rows."""
    # An expected class has at least a row per fold, so `seen` is no larger than the data.
    line = np.cumsum(expected) * expected
    seen = np.zeros((line.max() + 1, folds.size), dtype=bool)
    seen[line.take(tested), folds.fold_numbers()] = True
    absent: Flags = expected & (seen.sum(axis=1)[line] < folds.size)
    return absent


def _rows_on_both_sides(repetitions: Sequence[Folds], ids: Ints) -> Flags:
    """Flag the rows that are tested while another row with the same id is in training."""
    totals = np.bincount(ids)
    flags = np.zeros(len(ids), dtype=bool)
    if totals.max() == 1:
        return flags
    for folds in repetitions:
        if folds.training is None:
            tested = ids.take(folds.tested)
            flags[folds.tested[~_all_in_one_fold(tested, totals, folds).take(tested)]] = True
        else:
            for fold, rows in enumerate(folds.training):
                flags[folds.test(fold)] |= np.isin(ids.take(folds.test(fold)), ids.take(rows))
    return flags


def _leaking_groups(repetitions: Sequence[Folds], groups: Ints) -> list[WarningRecord]:
    count = int(np.count_nonzero(np.bincount(groups[_rows_on_both_sides(repetitions, groups)])))
    message = Message("splits.group_leak", count=count, groups=int(np.count_nonzero(np.bincount(groups))))
    return [WarningRecord("group-leak", message)] if count else []


def _leaking_duplicates(repetitions: Sequence[Folds], ids: Ints, labelled: Flags) -> list[WarningRecord]:
    count = int(np.count_nonzero(_rows_on_both_sides(repetitions, ids) & labelled))
    if not count:
        return []
    tested = np.zeros_like(labelled)
    for folds in repetitions:
        tested[folds.tested] = True
    rows = int(np.count_nonzero(tested & labelled))
    return [WarningRecord("duplicate-rows", Message("splits.duplicate_rows", count=count, rows=rows))]
