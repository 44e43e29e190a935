"""Checks an experiment's splits for missing classes and for leakage between training and test rows."""

import re
from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.column_heuristics import is_row_number
from evaldsl.data.dataset import Dataset
from evaldsl.data.table import Column
from evaldsl.diagnostics import WarningRecord, normalize_name
from evaldsl.evaluation.fold_runner import BoundModel
from evaldsl.splits.class_and_leak_checks import check_splits
from evaldsl.splits.folds import Folds
from evaldsl.splits.strategies.base import Strategy

_REPETITION_NAME = r"(cv_?)?(rep|repeat|repetition|repeticion|run|iter|iteration|seed)(_?id)?"


def split_warnings(
    strategy: Strategy, splits: Sequence[Folds], dataset: Dataset, models: Sequence[BoundModel]
) -> list[WarningRecord]:
    if not strategy.holds_out:
        return []
    sources = {model.source for model in models}
    target, groups = dataset.examples.target, dataset.examples.groups
    if strategy.test_set is not None:
        if "trained" not in sources:
            return []
        # The two tables are stacked and checked as one holdout.
        training_rows, tested = len(target.values), strategy.test_set.target
        target = Column(target.name, np.concatenate([target.values, tested.values]), tested.labels)
        splits = [Folds.single(len(target.values), np.arange(training_rows, len(target.values)))]
        return check_splits(splits, target, None, None)
    copies = dataset.copies.ids if "trained" in sources and dataset.copies.is_notable else None
    warnings = check_splits(splits, target, groups, copies)
    if groups is None or "trained" in sources:
        return warnings
    if sources == {"rules"} or _stacks_repetitions(dataset, groups, splits[0]):
        return [each for each in warnings if each.code != "group-leak"]
    return warnings


def _stacks_repetitions(dataset: Dataset, groups: Ints, folds: Folds) -> bool:
    """Whether each group is one case, which was predicted once in each repetition of a cross-validation."""
    classes, sizes = dataset.examples.target.values, np.bincount(groups)
    class_of_group = np.zeros_like(sizes)
    class_of_group[groups] = classes
    if (sizes != sizes[0]).any() or (class_of_group[groups] != classes).any():
        return False
    names = map(normalize_name, dataset.table.names)
    if is_row_number(dataset.group or "") or any(re.fullmatch(_REPETITION_NAME, name) for name in names):
        return True
    fold = folds.fold_numbers().astype(np.int64)
    return len(np.unique(fold * len(sizes) + groups[folds.tested])) == len(fold)
