"""Applies a rule list to a table: the first rule that holds decides."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.names import find_class
from evaldsl.data.table import MISSING
from evaldsl.diagnostics import EvaldslError, Fault
from evaldsl.language.nodes import Rule, Word
from evaldsl.learners.conditions import Judge


class Coverage(NamedTuple):
    predicted: Ints
    """`MISSING` where no rule covers the row, and under `otherwise majority`."""
    unused: tuple[int, ...]
    """The positions of the rules that decide no row."""
    columns_read: Mapping[str, Word]
    implied: int | None
    """The class of the `otherwise` that two classes imply."""


def ends_in_majority(rules: Sequence[Rule]) -> bool:
    return any(rule.label is None for rule in rules)


def cover(rules: Sequence[Rule], judge: Judge, classes: tuple[str, ...]) -> Coverage:
    """Raises every fault of the rules on the judge's table at once."""
    codes = [_class_of(rule.label, classes, judge.faults) for rule in rules]
    predicted = np.full(len(judge.table), MISSING, dtype=np.int32)
    undecided = np.ones(len(judge.table), dtype=bool)
    unused = []
    for position, (rule, code) in enumerate(zip(rules, codes, strict=True)):
        if rule.condition is not None:
            decided = np.flatnonzero(judge.rows(rule.condition) & undecided)
            predicted[decided], undecided[decided] = code, False
            unused += [] if len(decided) else [position]
    if judge.faults:
        raise EvaldslError(judge.faults)
    stated = [code for rule, code in zip(rules, codes, strict=True) if rule.condition is None]
    implied = 1 - codes[0] if not stated and len(classes) == 2 and len(set(codes)) == 1 else None
    predicted[undecided] = stated[0] if stated else MISSING if implied is None else implied
    return Coverage(predicted, tuple(unused), judge.columns_read, implied)


def _class_of(label: Word | None, classes: tuple[str, ...], faults: list[Fault]) -> int:
    if label is None:
        return MISSING
    try:
        return find_class(classes, label.text, label.place)
    except EvaldslError as error:
        faults += error.faults
        return MISSING
