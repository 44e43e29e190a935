"""Decides which columns learners see, and records why the others are hidden."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from evaldsl.data.ambiguities import Ambiguity, has_declared_types, words_among_numbers
from evaldsl.data.cell_normalization import spelling_variants
from evaldsl.data.column_heuristics import (
    feature_warning,
    holds_dates,
    is_identifier,
    is_named_like_id,
    is_row_number,
    prediction_kind,
    predicts,
    repeated_id_count,
    repeated_subject_count,
    stray_words,
)
from evaldsl.data.table import Column, Table
from evaldsl.diagnostics import Message, WarningRecord, user_error

_PREDICTION_KINDS = ("score", "column")


@dataclass
class FeatureSelection:
    """The columns that the script's options name, and what `select` makes of each of the table's."""

    table: Table
    classes: Sequence[str]
    used: Set[Column]
    kept: Set[Column]
    ignored: Set[Column]
    only: Set[Column]
    nominal: Set[Column]
    has_group: bool

    features: list[Column] = field(default_factory=list)
    warnings: list[WarningRecord] = field(default_factory=list)
    ambiguities: list[Ambiguity] = field(default_factory=list)
    auto_hidden: set[str] = field(default_factory=set)
    changed_by_keep: set[str] = field(default_factory=set)

    def select(self, column: Column) -> None:
        # A `keep` that only tells `a1` from `A1` must not hand a group or an id to the learners.
        is_respelled = column in self.kept and bool(spelling_variants(column.labels or ()))
        is_forced = column in self.only or (column in self.kept and not is_respelled)
        if is_respelled:
            self.changed_by_keep.add(column.name)
        if column in self.ignored:
            if is_forced:
                key = "ambiguity.ignored_and_only" if column in self.only else "data.ignored_and_kept"
                raise user_error(Message(key, column=column.name))
            return
        is_left_out = bool(self.only) and column not in self.only
        if is_left_out and column not in self.kept:
            return
        words = self._stray_words(column)
        reason = None if words else self._reason_to_hide(column)
        warning = None if words or reason else feature_warning(column)
        if column in self.kept and (words or reason or warning or repeated_subject_count(column)):
            self.changed_by_keep.add(column.name)
        if is_left_out:
            return
        if reason and not is_forced:
            code, key = reason
            message = Message("data.notice.kept_apart" if is_respelled else key, column=column.name)
            self.warnings.append(WarningRecord(code, message))
            if column not in self.used:
                self.auto_hidden.add(column.name)
            return
        self.features.append(column)
        if words and column not in self.kept:
            self.ambiguities.append(words_among_numbers(column, words))
            message = Message("data.notice.mostly_numbers", column=column.name, words=words)
            warning = WarningRecord("mostly-numbers", message)
        if warning and column not in self.kept:
            self.warnings.append(warning)

    def _stray_words(self, column: Column) -> list[str]:
        is_categorical = column.name in self.table.declared.nominal
        is_declared = column in self.nominal or is_categorical or has_declared_types(self.table)
        names_rows = is_row_number(column.name) or is_named_like_id(column.name)
        return [] if is_declared or names_rows or column in self.used else stray_words(column)

    def _reason_to_hide(self, column: Column) -> tuple[str, str] | None:
        if column in self.used:
            return "hidden-column", "data.notice.in_use"
        if column.name in self.table.declared.metadata:
            return "hidden-column", "tool_output.metadata"
        is_repeated_id = not self.has_group and repeated_id_count(column)
        if is_row_number(column.name) or is_identifier(column) or is_repeated_id:
            return "identifier-column", "data.notice.identifier"
        if holds_dates(column):
            return "hidden-column", "data.notice.dates"
        if predicts(column, self.classes) or (
            prediction_kind(column) in _PREDICTION_KINDS
            and any(prediction_kind(each) in _PREDICTION_KINDS for each in self.used)
        ):
            return "hidden-column", "data.notice.predictions"
        return None
