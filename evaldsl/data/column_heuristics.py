"""Recognises the columns that would mislead a learner, such as identifiers, dates and predictions."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from evaldsl.data.cell_normalization import means_missing
from evaldsl.data.name_matching import match_labels
from evaldsl.data.nominal import as_nominal, label_counts
from evaldsl.data.number_parsing import parse_number
from evaldsl.data.table import Column
from evaldsl.diagnostics import Message, WarningRecord, normalize_name

PredictionKind: TypeAlias = Literal["score", "column", "folds"]
ROW_NAMES = "row.names"
"""The name given to a first column that has none."""
UNNAMED = "unnamed"
"""Any other column without a name gets this prefix and its position."""
FEWEST_ROWS = 20
"""In a smaller table, a column may differ in every row by chance."""
NEARLY_ALL = 0.9
_FEWEST_NUMBERS = 6
"""Fewer labels, with a word among them, are more likely a scale such as `2, 4, more`."""
_SAMPLED_LABELS = 1000
_HEAD = 50
_EXPECTED_REPEATS = 8
"""If this many repeated values are expected, chance gives none in only one table of 3,000."""
_ROWS_PER_DUPLICATE = 50
"""One row in this many may have been entered twice."""
_FEW_WORDS = 3
_FEWEST_ROWS_TO_LEAK = 50
_ROW_NUMBER_NAME = r"\.row|(row|fila)[\W_]?(index|idx|ids?|n|no|num|number)"
_COUNTER_NAME = r"idx|index|indice|row|fila|#|n\.?[º°]|no\.|num\.?"
"""These names may also be those of features, so they count only if the values all differ."""
_WEKA_ROW_NUMBER = "inst#"
_PROBABILITY_WORD = r"(?:proba?|probability|probabilidad|confidence|score)"
_CLASS_PROBABILITY_NAME = rf"\.?(?:p|pr|pred|{_PROBABILITY_WORD})[\W_](.+?)\)?|(.+)[\W_]{_PROBABILITY_WORD}"
_OUTPUT_NAME = r"y_?(hat|score|proba?)|\.pred_class|pred(icted|iction)?[\W_](score|proba?|probability)"
_PREDICTION_WORD = r"(^|[\W_])(preds?|predict(ed|ions?)?|prediccion(es)?|predich[ao]s?)($|[\W_\d])"
_SCORE_NAME = r"(^|[\W_])(scores?|proba?|probability|probabilidad|pred)($|[\W_\d])"
_PREDICTION_NAME = r"^(y_?)?(pred|predicted|prediction|prediccion|predicho)(_?(class|label|\d+))?$"
_SUBJECT_NAME = (
    r"(patient|paciente|subj(ect)?|sujeto|participante?|speaker|hablante|user|usuario|customer|cliente?"
    r"|persona?|student|estudiante|alumn[ao])"
)
_ID_NAME = (
    rf"{_SUBJECT_NAME}[\W_]?(id|no\.?|nr|num|number|code|key|#)|(id|cod|codigo|num|numero)[\W_]*(de[\W_])?"
    rf"{_SUBJECT_NAME}|identifier|identificador|[gu]uid|dni|nhc|expediente|{_ROW_NUMBER_NAME}"
)
_FOLD_NAME = r"(cv_?|k_?)?fold(_?id)?|resample|pliegue"
_ROW_NAMES = r"row\.names|Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1"
_DATE = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/])\d\d?\2\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4}"
    r"|\d\d?[- ][^\W\d]{3,10}\.?[- ]\d\d(\d\d)?|[^\W\d]{3,10}\.? \d\d?, \d{4})([T ,]+\d\d?:\d\d.*)?"
)


def is_row_names(name: str) -> bool:
    """Whether pandas or R wrote this column to name the rows."""
    return re.fullmatch(_ROW_NAMES, name) is not None


def is_unnamed(name: str) -> bool:
    """Whether the column had no header, here or when pandas or R read it."""
    return re.fullmatch(rf"({UNNAMED}\.|Unnamed: |\.\.\.)\d+_*", name) is not None


def is_identifier(column: Column) -> bool:
    """Detect text that differs in every row, or distinct integers that count rows or are named as ids."""
    if len(column.values) < FEWEST_ROWS:
        return False
    head = [value for value in column.values[:_HEAD].tolist() if value >= 0]
    if len(set(head)) < NEARLY_ALL * len(head) or any(value % 1 for value in head):
        return False
    values = column.values[~column.missing()]
    if len(values) < FEWEST_ROWS:
        return False
    if column.labels is not None:
        return int(label_counts(column).max()) == 1
    if not np.isfinite(values).all() or (values != np.floor(values)).any():
        return False
    rows, span = len(values), float(values.max() - values.min())
    # A measurement would repeat about rows² / (2 · span) times.
    is_dense = span < 2 * (rows - 1) and rows * rows >= 2 * span * _EXPECTED_REPEATS
    rising = np.mean(np.diff(values) > 0)
    counts_rows = is_dense and max(rising, 1 - rising) >= NEARLY_ALL
    is_suspect = counts_rows or is_named_like_id(column.name) or _is_named(_COUNTER_NAME, column.name)
    return is_suspect and len(np.unique(values)) >= rows - rows // _ROWS_PER_DUPLICATE


def _is_named(pattern: str, name: str) -> bool:
    return any(re.fullmatch(pattern, form) for form in (name.lower(), normalize_name(name)))


def is_row_number(name: str) -> bool:
    return is_row_names(name) or name == _WEKA_ROW_NUMBER or _is_named(_ROW_NUMBER_NAME, name)


def is_named_like_id(name: str) -> bool:
    """Whether the name has `id` as a whole word, as `patientId` does, or is like `patient_no`."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return "id" in words or _is_named(_ID_NAME, name)


def repeated_id_count(column: Column) -> int | None:
    """Return the number of distinct values, if the column is named like an identifier and they repeat."""
    return _repeated_count(column) if _has_id_name_and_values(column) else None


def _repeated_count(column: Column) -> int | None:
    values = column.values[~column.missing()]
    distinct = len(np.unique(values))
    return distinct if 1 < distinct < len(values) - len(values) // _ROWS_PER_DUPLICATE else None


def names_rows(column: Column) -> bool:
    """Whether the column names rows or their owners, and so says nothing about what a row holds."""
    if is_row_number(column.name) or _has_id_name_and_values(column):
        return True
    return is_identifier(column) and not holds_dates(column) and not stray_words(column)


def _has_id_name_and_values(column: Column) -> bool:
    if not is_named_like_id(column.name) or prediction_kind(column):
        return False
    return not (column.is_numeric and (np.modf(column.values)[0] > 0).any())


def predicts(column: Column, classes: Sequence[str]) -> bool:
    """Whether the column is named like a prediction of these classes, or like the probability of one."""
    name = normalize_name(column.name)
    if re.search(_PREDICTION_NAME, name) or re.fullmatch(_OUTPUT_NAME, name):
        return True
    probability = re.fullmatch(_CLASS_PROBABILITY_NAME, name)
    if (
        probability
        and column.is_numeric
        and match_labels([probability[1] or probability[2]], classes) != [None]
    ):
        return not ((column.values < 0) | (column.values > 1)).any()
    if not re.search(_PREDICTION_WORD, name):
        return False
    return None not in match_labels((as_nominal(column).labels or ())[:_SAMPLED_LABELS], classes)


def mirrors_classes(column: Column, target: Column) -> bool:
    """Whether the column's values correspond one to one with the classes, in too many rows for chance."""
    for rows in (slice(_HEAD), slice(None)):  # The first rows are enough to clear nearly every column.
        values, classes = column.values[rows], target.values[rows]
        known = ~Column("", values, column.labels).missing() & (classes >= 0)
        values, classes = values[known], classes[known]
        value_of_class = np.full(len(target.labels or ()), np.nan)
        value_of_class[classes] = values
        used = value_of_class[~np.isnan(value_of_class)]
        if (value_of_class[classes] != values).any() or len(np.unique(used)) < len(used):
            return False
    return len(used) > 1 and len(values) >= _FEWEST_ROWS_TO_LEAK


def stray_words(column: Column) -> list[str]:
    """Return the few words that keep a column of numbers from being numeric."""
    labels = column.labels or ()
    head = labels[:_HEAD]
    if len(labels) < _FEWEST_NUMBERS or 2 * sum(parse_number(label) is None for label in head) > len(head):
        return []
    positions = [
        position
        for position, label in enumerate(labels)
        if not label.replace(".", "", 1).isdigit()
        and parse_number(label) is None
        and not means_missing(label)
    ]
    are_rare = 4 * len(positions) <= len(labels) and 5 * label_counts(column)[positions].sum() <= len(
        column.values
    )
    are_few = len(positions) <= max(1, (1 - NEARLY_ALL) * len(labels)) or (
        len(positions) <= _FEW_WORDS and are_rare
    )
    return [labels[position] for position in positions] if are_few else []


def prediction_kind(column: Column) -> PredictionKind | None:
    """Return the keyword that would use the column, if it looks like the output of another tool."""
    name = normalize_name(column.name)
    if re.search(_SCORE_NAME, name) and column.is_numeric:
        return None if (column.values < 0).any() or (column.values > 1).any() else "score"
    if re.search(_PREDICTION_NAME, name):
        return "column"
    # tidymodels calls the column of folds `id`.
    holds_folds = column.labels and all(re.fullmatch(r"Fold\d+", label) for label in column.labels)
    return "folds" if holds_folds or re.fullmatch(_FOLD_NAME, name) else None


def repeated_subject_count(column: Column) -> int | None:
    """Return the number of people, if a column such as `patient` names many and they have several rows."""
    if not _is_named(_SUBJECT_NAME, column.name):
        return None
    people = _repeated_count(column)
    return people if people and people >= FEWEST_ROWS else None


def holds_dates(column: Column) -> bool:
    labels = (column.labels or ())[:_SAMPLED_LABELS]
    return bool(labels) and all(label[-1:].isalnum() and re.fullmatch(_DATE, label) for label in labels)


def feature_warning(column: Column) -> WarningRecord | None:
    """Return a warning about a suspicious feature, if there is one."""
    if column.labels is None:
        if np.isinf(column.values).any():
            return WarningRecord("infinite-value", Message("data.notice.infinite", column=column.name))
        rows = len(column.values)
        if _FEWEST_NUMBERS <= rows < FEWEST_ROWS and column.values.tolist() == list(range(1, rows + 1)):
            return _nearly_identifier(column, rows, rows)
        return None
    if len(column.labels) < _FEWEST_NUMBERS:
        return None
    counts = label_counts(column)
    distinct, rows = int(np.count_nonzero(counts)), int(counts.sum())
    is_nearly = distinct >= max(_FEWEST_NUMBERS, NEARLY_ALL * rows)
    return _nearly_identifier(column, distinct, rows) if is_nearly else None


def _nearly_identifier(column: Column, values: int, rows: int) -> WarningRecord:
    message = Message("data.notice.nearly_identifier", column=column.name, values=values, rows=rows)
    return WarningRecord("identifier-column", message)
