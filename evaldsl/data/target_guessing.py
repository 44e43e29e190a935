"""Guesses which column holds the class, for a script that is written for the user and names its guess."""

import re
from typing import Literal, NamedTuple

from evaldsl.data.column_heuristics import is_named_like_id, is_row_number, prediction_kind
from evaldsl.data.name_matching import find_column, match_name
from evaldsl.data.nominal import as_nominal, used_labels
from evaldsl.data.table import Column, Table
from evaldsl.data.target_selection import MANY_CLASSES, is_quantity, reason_not_target
from evaldsl.diagnostics import Message, normalize_name, user_error

TRUTH_NAME = (
    r"(actual|true|truth|real|gold|ground.?truth|reference|observed)(.?(class|label))?"
    r"|obs|y.?(true|test|real)|clase.?real"
)
_CLASS_NAMES = (
    TRUTH_NAME,
    "target|objetivo",
    "survived|churn",
    "class|clase|(class.?)?labels?|etiqueta",
    "y",
    "outcome|diagnosis|diagnostico|species|especie",
)
"""The earlier a name, the surer it is: the Titanic's `class` is that of the ticket."""
_LISTED_ALTERNATIVES = 3


class TargetGuess(NamedTuple):
    column: Column
    reason: Literal["asked", "declared", "named", "last", "guessed"]
    alternatives: tuple[str, ...] = ()
    """Other columns that could be the class, if only its position speaks for this one."""

    def describe(self) -> list[Message]:
        others = [Message("starter.alternatives", columns=self.alternatives)] if self.alternatives else []
        return [Message(f"starter.target.{self.reason}", column=self.column.name), *others]


def guess_target(table: Table, asked: str | None = None, has_header: bool = True) -> TargetGuess:
    """`asked` is the user's own choice: a name, or a position counted from 1."""
    if asked is not None:
        numbered = {str(number): column for number, column in enumerate(table.columns, 1)}
        is_position = asked in numbered and match_name(asked, table.names) is None
        return TargetGuess(numbered[asked] if is_position else find_column(table, asked), "asked")
    if table.declared.target:
        return TargetGuess(find_column(table, table.declared.target), "declared")
    columns = table.columns[:-2] if has_pycaret_output(table) else table.columns
    labels = {column: found for column in columns if (found := _possible_classes(column))}
    last = table.columns[-1]
    ranks = {column: rank for column in labels if (rank := _name_rank(column)) is not None}
    if ranks:
        best = min(ranks, key=ranks.__getitem__)
        return TargetGuess(last if last in ranks and ranks[best] > 0 else best, "named")
    # Alone, a `score` may well be something measured, and a `prediction` the class.
    outputs = [column for column in table.columns if prediction_kind(column)]
    if " ".join(normalize_name(column.name) for column in outputs) in ("score", "prediction", "prediccion"):
        outputs = []
    candidates = [column for column in labels if column not in outputs]
    # Orange writes a model's classes as `Tree`, and its probabilities as `Tree (yes)` and `Tree (no)`.
    if models := [
        column
        for column in candidates
        if all(f"{column.name} ({label})" in table.names for label in labels[column])
    ]:
        candidates = [each for each in candidates if each not in models and labels[each] >= labels[models[0]]]
    if not candidates:
        raise user_error(Message("starter.no_target"), Message("starter.name_target"))
    if has_header:
        few_valued = [
            column for column in candidates if column is last or len(labels[column]) <= MANY_CLASSES
        ]
        chosen = (few_valued or candidates)[-1]
    else:
        chosen = last if last in candidates and not _is_like_a_feature(last, table, labels) else candidates[0]
    others = tuple(column.name for column in candidates if column is not chosen)
    return TargetGuess(chosen, "last" if chosen is last else "guessed", others[:_LISTED_ALTERNATIVES])


def has_pycaret_output(table: Table) -> bool:
    """Whether the table ends with the `Label` and `Score` that PyCaret 2 appends to the true classes."""
    if table.names[-2:] != ("Label", "Score"):
        return False
    *others, predicted, _ = map(_possible_classes, table.columns)
    return (
        bool(predicted) and predicted in others and not (table.columns[-1].values < 1 / len(predicted)).any()
    )


def _name_rank(column: Column) -> int | None:
    name = normalize_name(column.name)
    return next((rank for rank, pattern in enumerate(_CLASS_NAMES) if re.fullmatch(pattern, name)), None)


def _possible_classes(column: Column) -> frozenset[str]:
    """Return the column's values if it could be the class, and else none."""
    if is_row_number(column.name) or is_named_like_id(column.name) or reason_not_target(column):
        return frozenset()
    nominal = as_nominal(column)
    labels = frozenset(used_labels(nominal))
    if len(labels) < 2 or 2 * len(labels) > max(MANY_CLASSES, len(column.values)):
        return frozenset()
    return frozenset() if column.is_numeric and is_quantity(nominal) else labels


def _is_like_a_feature(last: Column, table: Table, labels: dict[Column, frozenset[str]]) -> bool:
    """Whether the first column stands out instead: it alone is text, or the others all share their values."""
    first, *others = table.columns
    if first not in labels or len(others) < 3:
        return False
    if not first.is_numeric and all(column.is_numeric for column in others):
        return len(labels[last]) > 2
    return labels[first] != labels[last] and all(labels.get(column) == labels[last] for column in others)
