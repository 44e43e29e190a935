"""Finds the models whose predictions a table holds, from the names that other tools give their columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evaldsl.data.column_heuristics import is_unnamed, names_rows, prediction_kind
from evaldsl.data.dataset import Dataset
from evaldsl.data.io.weka_predictions import are_weka_predictions
from evaldsl.data.name_matching import match_labels
from evaldsl.data.nominal import as_nominal, label_counts
from evaldsl.data.table import Column
from evaldsl.data.target_guessing import TRUTH_NAME, has_pycaret_output
from evaldsl.diagnostics import normalize_name

_PREDICTION_WORDS = r"y?preds?|predict(ed|ions?)?|prediccion(es)?|predich[ao]s?|y?hat"
_PROBABILITY_WORDS = r"p|pr|probs?|proba|probability|probabilidad"
_SCORE_WORDS = rf"{_PROBABILITY_WORDS}|scores?"
_CONFIDENCE_WORDS = r"conf|confidence|confianza"
_COMMON_WORDS = rf"{_PREDICTION_WORDS}|{_SCORE_WORDS}|{_CONFIDENCE_WORDS}|y|class|clase|label|response"
_MODEL_COLUMN = r"(model|modelo|learner|classifier|algorithm|wflow)(_id|_name)?|\.config"
_CARET_COLUMNS = {"pred", "obs", "rowIndex", "Resample"}


class StoredModel(NamedTuple):
    name: str
    """What its columns' names have in common, which may be nothing."""
    clauses: dict[str, list[str]]
    """The columns that follow each of the keywords `column`, `score` and `confidence`."""


def stored_models(dataset: Dataset) -> list[StoredModel]:
    """Return the models, or none if the table is an ordinary one."""
    table, target, classes = dataset.table, dataset.examples.target, dataset.examples.classes
    if are_weka_predictions(table.names):
        return [_from_weka(dataset)]
    others = [column for column in table.columns if column.name != target.name and not names_rows(column)]
    # Vague names such as `score` count only beside `y_true`, or where nothing is left to learn from.
    has_truth = re.fullmatch(TRUTH_NAME, normalize_name(target.name)) is not None
    has_no_feature = all(prediction_kind(each) or not _model_name(each.name) for each in others)
    is_evident = has_truth or has_no_feature or has_pycaret_output(table)
    models: dict[str, dict[str, list[str]]] = {}
    probabilities = _probability_columns(others, classes)
    for name, columns in probabilities.items():
        if len(columns) == len(classes):
            models[name] = {"score": [column.name for column in columns.values()]}
        elif dataset.positive is not None and classes[dataset.positive] in columns:
            models[name] = {"score": [columns[classes[dataset.positive]].name]}
    predicted = {}
    for column in others:
        name = _model_name(column.name)
        is_named = _has_word(_PREDICTION_WORDS, column.name) or (name and name in probabilities)
        is_likely = (has_truth and not column.is_numeric) or column.name in table.declared.metadata
        if (is_named or is_likely or (is_evident and not name)) and _holds_classes(column, classes):
            predicted[name if name not in predicted else column.name] = column
    for name, column in predicted.items():
        models[name] = {"column": [column.name], **models.get(name, {})}
    taken = {*predicted.values(), *(c for columns in probabilities.values() for c in columns.values())}
    scores = [column for column in others if column not in taken and _is_score(column)]
    is_evident = is_evident or _are_rival_probabilities(scores, dataset)
    for column in (
        scores if dataset.positive is not None and (models or is_evident or len(scores) > 1) else ()
    ):
        name = _model_name(column.name)
        if "score" in models.get(name, {}) or (name and name not in models and not is_evident):
            continue
        is_confidence = _has_word(_CONFIDENCE_WORDS, column.name) or not (column.values < 0.5).any()
        if name in predicted or not _has_word(_CONFIDENCE_WORDS, column.name):
            keyword = "confidence" if is_confidence and name in predicted else "score"
            models.setdefault(name, {}).setdefault(keyword, [column.name])
    return [StoredModel(name, _one_source_of_scores(clauses)) for name, clauses in models.items()]


def stacking_columns(dataset: Dataset, models: Sequence[StoredModel]) -> list[Column]:
    """Return the columns that tell apart the models or settings whose predictions follow one another."""
    table = dataset.table
    read = {name for model in models for names in model.clauses.values() for name in names}
    # Besides its own columns and the probabilities, caret writes only the hyperparameters.
    is_caret = set(table.names) >= _CARET_COLUMNS
    return [
        column
        for column in table.columns
        if column.name not in {*read, *_CARET_COLUMNS, dataset.examples.target.name}
        and ((is_caret and not names_rows(column)) or re.fullmatch(_MODEL_COLUMN, column.name.lower()))
        and _has_equal_parts(column)
    ]


def _has_equal_parts(column: Column) -> bool:
    sizes = np.unique(column.values, return_counts=True)[1]
    return not column.missing().any() and len(sizes) > 1 and bool(1 < sizes.min() == sizes.max())


def _are_rival_probabilities(scores: Sequence[Column], dataset: Dataset) -> bool:
    """Whether there are several columns like `p_forest`, and each is higher in the positive class."""
    if len(scores) < 2 or dataset.positive is None:
        return False
    is_positive = dataset.examples.target.values == dataset.positive
    return all(
        _has_word(f"{_PROBABILITY_WORDS}|{_PREDICTION_WORDS}", column.name)
        and not _model_name(column.name).isdigit()
        and column.values[is_positive].sum() > is_positive.mean() * column.values.sum()
        for column in scores
    )


def _one_source_of_scores(clauses: dict[str, list[str]]) -> dict[str, list[str]]:
    return {key: names for key, names in clauses.items() if key != "confidence" or "score" not in clauses}


def _from_weka(dataset: Dataset) -> StoredModel:
    """Weka gives the predicted class's probability, or each class's in the order of the classes' numbers."""
    names, clauses = dataset.table.names, {"column": ["predicted"]}
    if dataset.positive is not None and "prediction" in names:
        clauses["confidence"] = ["prediction"]
    elif dataset.positive is not None and "distribution" in names:
        columns = ["distribution", *filter(is_unnamed, names)]
        by_number = {str(number): [name] for number, name in enumerate(columns, 1)}
        if score := by_number.get(dataset.examples.classes[dataset.positive].partition(":")[0]):
            clauses["score"] = score
    return StoredModel("weka", clauses)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", re.sub(r"(?<=\d)\.0\b", "", name))
    return re.findall(r"[^\W_]+", normalize_name(spaced))


def _has_word(pattern: str, name: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in _words(name))


def _model_name(name: str) -> str:
    return "_".join(word for word in _words(name) if not re.fullmatch(_COMMON_WORDS, word))


def _is_probability(column: Column) -> bool:
    return column.is_numeric and not ((column.values < 0) | (column.values > 1)).any()


def _has_fractions(column: Column) -> bool:
    return bool(((column.values > 0) & (column.values < 1)).any())


def _is_score(column: Column) -> bool:
    is_named = _has_word(f"{_SCORE_WORDS}|{_CONFIDENCE_WORDS}|{_PREDICTION_WORDS}", column.name)
    return is_named and _is_probability(column) and _has_fractions(column)


def _holds_classes(column: Column, classes: Sequence[str]) -> bool:
    """Whether most cells are classes. The others may be invalid answers."""
    nominal = as_nominal(column)
    is_class = [position is not None for position in match_labels(nominal.labels or (), classes)]
    return bool(2 * label_counts(nominal)[is_class].sum() > len(column.values))


def _probability_columns(columns: Sequence[Column], classes: Sequence[str]) -> dict[str, dict[str, Column]]:
    """Group columns such as `prob.yes`, `.pred_yes`, `Tree (yes)` and `yes` by model, and then by class."""
    endings = sorted(((_words(label), label) for label in classes), key=lambda each: -len(each[0]))
    found: dict[str, dict[str, Column]] = {}
    for column in filter(_is_probability, columns):
        words = _words(column.name)
        for ending, label in endings:
            if ending and words[-len(ending) :] == ending:
                found.setdefault(_model_name(" ".join(words[: -len(ending)])), {})[label] = column
                break
    return {name: group for name, group in found.items() if _are_probabilities(group, len(classes))}


def _are_probabilities(group: dict[str, Column], classes: int) -> bool:
    """Features may end in a class too, as `x_0` and `smoker_yes` do, so the name or the sums must agree."""
    columns = list(group.values())
    if not any(map(_has_fractions, columns)):
        return all(_has_word(_SCORE_WORDS, column.name) for column in columns) and len(columns) == classes
    if len(columns) < classes:
        return all(_has_word(_SCORE_WORDS, column.name) and not column.name.isalnum() for column in columns)
    return not (abs(np.sum([column.values for column in columns], axis=0) - 1) > 0.005 * classes).any()
