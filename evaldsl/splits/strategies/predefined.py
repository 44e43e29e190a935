"""`test folds COL` cross-validates on the folds that a column names."""

import re

import numpy as np

from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message, normalize_name, user_error
from evaldsl.splits.folds import Folds
from evaldsl.splits.group_assignment import Groups
from evaldsl.splits.strategies.base import Strategy
from evaldsl.splits.strategies.kfold import KFold, companion_of_given_folds


class PredefinedFolds(Strategy):
    name = "folds"
    argument = "column"
    resampled = True
    even_folds = False
    predefined = True
    held_out_share = staticmethod(KFold.held_out_share)
    companion = companion_of_given_folds

    def count_folds(self, examples: Examples) -> int:
        return self.split(examples).size

    def split(self, examples: Examples, repetition: int = 0) -> Folds:
        assert self.column is not None
        return predefined_folds(self.column)


def predefined_folds(column: Column) -> Folds:
    """Return a fold for each value of the column, in natural order: `fold2` comes before `fold10`."""
    if len(blanks := np.flatnonzero(column.missing())):
        cause = Message("splits.no_fold", column=column.name, count=len(blanks), row=int(blanks[0]) + 1)
        raise user_error(cause, Message("splits.fill_folds"))
    if column.labels is None:
        codes = np.searchsorted(np.unique(column.values), column.values)
    else:
        keys = [_natural_key(label) for label in column.labels]
        codes = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[column.values]
    folds = Folds.from_assignment(Groups.of(codes).of_row)
    if folds.size < 2:
        raise user_error(Message("splits.one_fold", column=column.name), Message("splits.name_two_folds"))
    return folds


def _natural_key(label: str) -> list[str | tuple[int, str]]:
    """Runs of digits sort by length and then as text, since `int` rejects very long numbers."""
    pieces = re.split(r"([0-9]+)", normalize_name(label))
    return [
        (len(piece.lstrip("0")), piece.lstrip("0")) if position % 2 else piece
        for position, piece in enumerate(pieces)
    ]
