"""Reads predictions made by another tool from columns of classes, scores, confidences or probabilities."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from os.path import commonprefix

import numpy as np

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.data.alignment import encode_classes
from evaldsl.data.nominal import as_nominal, as_numbers
from evaldsl.data.number_parsing import parse_number
from evaldsl.data.table import MISSING, Column
from evaldsl.diagnostics import EvaldslError, Message, normalize_name, user_error
from evaldsl.learners.base import Outputs

DEFAULT_THRESHOLD = 0.5
MANY_NEGATIVES = 3
MAX_APPENDED = 25
"""Further labels that are not classes share one column of the matrix, since free text has no end of them."""
ROUNDING_PER_CLASS = 0.005
"""A probability that was printed with two decimals may be out by this much."""


def predicted_classes(column: Column, classes: tuple[str, ...], evaluated: Flags) -> Column:
    """Encode the predictions with the classes, followed by the predicted labels that are not classes."""
    _require_complete(column, evaluated)
    column = as_nominal(column)
    column = encode_classes(
        Column(column.name, np.where(evaluated, column.values, MISSING), column.labels), classes
    )
    appended = (column.labels or ())[len(classes) :]
    fractions = [label for label in appended if (parse_number(label) or 0) % 1]
    if (
        fractions
        and len(fractions) > len(appended) / 2
        and not any((parse_number(c) or 0) % 1 for c in classes)
    ):
        cause = Message("predictions.is_a_score", column=column.name, label=fractions[0])
        raise user_error(cause, Message("predictions.use_score", column=column.name))
    if len(appended) <= MAX_APPENDED:
        return column
    last = len(classes) + MAX_APPENDED
    return Column(column.name, np.minimum(column.values, last), (*classes, *appended[:MAX_APPENDED], "…"))


def outputs_from_scores(
    column: Column, positive: int, evaluated: Flags, predicted: "Ints | None", threshold: float | None
) -> Outputs:
    """Return the outputs of a two-class model whose score is higher for the positive class."""
    score = _numbers(column, evaluated)
    outside = evaluated & ((score < 0) | (score > 1))
    are_probabilities = not outside.any()
    # Log-odds may be infinite, but among probabilities an infinite value is a failed computation.
    if (
        not are_probabilities
        and np.isinf(score[outside]).all()
        and (evaluated & (score > 0) & (score < 1)).any()
    ):
        cause = Message("predictions.infinite", column=column.name, row=int(outside.argmax()) + 1)
        raise user_error(cause, Message("predictions.compute_again"))
    if predicted is None:
        if threshold is None and not are_probabilities:
            raise user_error(
                Message("rules.not_probabilities", column=column.name), Message("rules.give_threshold")
            )
        if threshold is not None and threshold > 1 and are_probabilities:
            hint = Message("engine.number.percent", word=f"{threshold:g}")
            raise user_error(Message("rules.threshold_too_high", column=column.name), hint)
        is_positive = score >= (DEFAULT_THRESHOLD if threshold is None else threshold)
        predicted = np.where(is_positive, positive, 1 - positive)
    by_class = np.empty((len(score), 2))
    by_class[:, positive] = score
    by_class[:, 1 - positive] = 1 - score if are_probabilities else -score
    return Outputs(predicted, by_class) if are_probabilities else Outputs(predicted, scores=by_class)


def reject_confidence(column: Column, positive: int, evaluated: Flags, predicted: Ints) -> None:
    """Reject a score that is evidently the probability of whichever class was predicted."""
    score = _numbers(column, evaluated)
    negatives, positives = (score[evaluated & (predicted == each)] for each in (1 - positive, positive))
    if len(negatives) < MANY_NEGATIVES or score[evaluated].min() < 0.5 or score[evaluated].max() > 1:
        return
    if len(positives) and negatives.max() <= positives.min() < 1:
        return  # A high threshold on a real score explains these predictions.
    cause = Message("predictions.is_confidence", column=column.name, count=len(negatives))
    raise user_error(cause, Message("predictions.use_confidence", column=column.name))


def outputs_from_confidence(column: Column, class_count: int, evaluated: Flags, predicted: Ints) -> Outputs:
    """The column is the probability of the predicted class, which settles the other's if there are two."""
    is_class = predicted < class_count
    confidence = _probabilities(column, evaluated & is_class)
    if class_count != 2:
        return Outputs(predicted)
    confidence = np.where(is_class, confidence, 0.5)[:, None]  # Any other label favours neither class.
    return Outputs(predicted, np.where(predicted[:, None] == (0, 1), confidence, 1 - confidence))


def columns_by_class(
    columns: Sequence[Column],
    classes: Sequence[str],
    appended: Sequence[str],
    declared: Mapping[str, str] = {},
) -> dict[str, Column]:
    """Give each column to the class in its name. One that holds none is for a class that the table lacks."""
    shared = commonprefix([column.name for column in columns])  # noqa: RUF071
    prefix = re.sub(r"[^\W_]+$", "", shared)
    found: dict[str, Column] = {}
    for column in columns:
        label = _class_in(column.name, [*classes, *appended]) or column.name.removeprefix(prefix).strip(" )]")
        label = declared.get(column.name, label)
        if label in found:
            cause = Message("predictions.same_class", columns=[found[label].name, column.name], label=label)
            raise user_error(cause, Message("predictions.name_columns", label=label))
        found[label] = column
    if absent := [label for label in classes if label not in found]:
        cause = Message("predictions.no_column", label=absent[0])
        raise user_error(cause, Message("predictions.name_columns", label=absent[0]))
    return found


def outputs_from_probabilities(
    columns: Mapping[str, Column], labels: Sequence[str], evaluated: Flags, predicted: "Ints | None"
) -> Outputs:
    """Return the outputs from a column of probabilities for each class. A tie goes to the first."""
    table = np.zeros((len(evaluated), len(labels)))
    for label, column in columns.items():
        table[:, labels.index(label)] = _probabilities(column, evaluated)
    sums = table.sum(axis=1)
    wrong = np.flatnonzero(evaluated & (abs(sums - 1) > ROUNDING_PER_CLASS * len(columns) + 1e-9))
    if len(wrong):
        cause = Message("predictions.bad_sum", row=int(wrong[0]) + 1, total=float(sums[wrong[0]]))
        raise user_error(cause, Message("predictions.normalize"))
    return Outputs(table.argmax(axis=1) if predicted is None else predicted, table)


def _class_in(name: str, classes: Sequence[str]) -> str | None:
    """Return the longest class in the name. Whole words come first, so that `prob_a` is not class `b`."""
    words = _as_words(name)
    matches = [
        (
            bool(re.search(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", words)),
            len(key),
            at,
            label in name,
            label,
        )
        for label, key in zip(classes, map(_as_words, classes), strict=True)
        if (at := words.rfind(key)) >= 0
    ]
    return max(matches)[-1] if matches else None


def _as_words(name: str) -> str:
    """Undo what tools do to a class in a column name: `p_1.0` for `1`, or `Iris.setosa` for `Iris-setosa`."""
    name = re.sub(r"(?<=\d)\.0+\b", "", normalize_name(name))
    return re.sub(r"(?<=[^\W_])[ _.-](?=[^\W_])", " ", name)


def _numbers(column: Column, evaluated: Flags) -> Floats:
    _require_complete(column, evaluated)
    return as_numbers(column, partial(_not_a_score, column))


def _probabilities(column: Column, evaluated: Flags) -> Floats:
    values = _numbers(column, evaluated)
    if len(outside := np.flatnonzero(evaluated & ((values < 0) | (values > 1)))):
        row = int(outside[0])
        cause = Message("predictions.outside", column=column.name, row=row + 1, value=float(values[row]))
        raise user_error(cause, Message("predictions.as_fractions"))
    return values


def _not_a_score(column: Column, word: str) -> EvaldslError:
    cause = Message("rules.score_not_numeric", column=column.name, word=word)
    return user_error(cause, Message("rules.use_column", column=column.name))


def _require_complete(column: Column, evaluated: Flags) -> None:
    """Reject missing predictions, since leaving those rows out would flatter the model."""
    gaps = np.flatnonzero(column.missing() & evaluated)
    if len(gaps):
        cause = Message("rules.no_prediction", column=column.name, count=len(gaps), row=int(gaps[0]) + 1)
        raise user_error(cause, Message("rules.fill_predictions"))
