"""Writes the commented first script that `evaldsl new` creates for a table."""

import re
from dataclasses import replace

from evaldsl.data.column_heuristics import prediction_kind
from evaldsl.data.dataset import ColumnRoles, Dataset, build_dataset, choose_positive
from evaldsl.data.io.sources import ReadOptions
from evaldsl.data.io.type_inference import mark_missing
from evaldsl.data.io.weka_predictions import are_weka_predictions
from evaldsl.data.nominal import label_counts
from evaldsl.data.number_parsing import number_to_text
from evaldsl.data.table import Column, Table
from evaldsl.data.target_guessing import TargetGuess
from evaldsl.diagnostics import Message, translate
from evaldsl.engine.prediction_column_detection import StoredModel, stacking_columns, stored_models

FOLDS = 10
_BARE = re.compile(r"\w+(?:[.+/-]\w+)*")
_QUOTES = (('"', '"'), ("'", "'"), ("“", "”"), ("«", "»"))

_Paragraph = list[str | Message]
"""Statements, and the messages of comments."""


def starter_script(table: Table, guess: TargetGuess, path: str, options: ReadOptions, language: str) -> str:
    """Return the script's text. `path` is relative to the script, and `options` have read the table."""
    dataset, settled = _settled_dataset(table, guess.column.name)
    if options.keep:
        settled["keep"] = [*options.keep, *settled.get("keep", ())]
    models = stored_models(dataset)
    folds = [column.name for column in table.columns if prediction_kind(column) == "folds"]
    folds = [name for name in folds if name not in (guess.column.name, *settled.get("group", ()))]
    clauses = {
        "header": [] if options.header is None else [str(options.header or "none")],
        "decimal": {None: [], ".": ["point"], ",": ["comma"]}[options.decimal],
        "target": [guess.column.name],
    }
    if dataset.positive is not None and guess.column.name not in settled.get("keep", ()):
        clauses["positive"] = [dataset.examples.classes[dataset.positive]]
    clauses |= settled
    if not models:
        clauses |= {"ignore": folds, "duplicates": ["grouped"] if dataset.copies.is_excessive else []}
    notes = ["positive", "missing", "nominal", "keep", "duplicates"] + ["header"] * (options.header == 0)
    stacking = stacking_columns(dataset, models) if models and "group" in clauses else []
    where = f" where {' and '.join(map(_equals_first_value, stacking))}" if stacking else ""
    data: _Paragraph = [
        Message("starter.data", rows=len(table)),
        *guess.describe(),
        *(Message(f"starter.option.{keyword}") for keyword in notes if clauses.get(keyword)),
        Message(
            ("starter.repeated" if models else "starter.grouped") if "group" in clauses else "starter.group"
        ),
        *([Message("starter.stacked")] if stacking else []),
        f"data {quoted(path)} {_clauses(clauses)}{where}",
    ]
    title = translate(
        Message("starter.title_stored" if models else "starter.title", table=table.name), language
    )
    paragraphs: list[_Paragraph] = [
        [f"title {quoted(title)}", f"language {language}"],
        data if models else [*data, "describe data"],
        *(_evaluation(dataset, models, folds) if models else _training(dataset, folds)),
    ]
    lines = (line for paragraph in paragraphs for line in (*paragraph, ""))
    return "\n".join(line if isinstance(line, str) else _comment(line, language) for line in lines)


def _settled_dataset(table: Table, target: str) -> tuple[Dataset, dict[str, list[str]]]:
    """Return the dataset, and the cautious options of `data` that settle what can be read two ways."""
    roles = ColumnRoles(target, needs_classes=True)
    dataset = build_dataset(table, roles)
    markers: list[str] = []
    while found := [word for each in dataset.ambiguities for key, word in [each.option] if key == "missing"]:
        markers += found
        columns = tuple(mark_missing(column, found) for column in dataset.table.columns)
        dataset = build_dataset(replace(table, columns=columns), roles)
    settled = {"missing": markers}
    for keyword, word in (ambiguity.option for ambiguity in dataset.ambiguities):
        settled.setdefault(keyword, []).append(word)
    if "group" in settled:
        settled["group"] = settled["group"][:1]
    if are_weka_predictions(table.names):  # `2:yes` is the class `yes`.
        names = [label.partition(":")[2] for label in dataset.examples.classes]
        positive, _ = choose_positive(names, label_counts(dataset.examples.target), None)
        dataset = dataset._replace(positive=positive)
    return dataset, settled


def _equals_first_value(column: Column) -> str:
    first = column.values[0]
    value = number_to_text(float(first)) if column.labels is None else quoted(column.labels[first])
    return f"{as_word(column.name)} = {value}"


def _training(dataset: Dataset, folds: list[str]) -> list[_Paragraph]:
    """The folds are not repeated, so that the first figures are those of Weka's Explorer."""
    test = f"test kfold {min(FOLDS, len(dataset.table))} as cv"
    return [
        [Message("starter.models"), "model majority", "model oner", "model bayes", "model tree"],
        _cost(dataset),
        [Message("starter.test"), Message("starter.repeat"), test, *_own_folds(folds)],
        [Message("starter.compare"), "compare"],
        [Message("starter.describe"), "describe tree"],
    ]


def _evaluation(dataset: Dataset, models: list[StoredModel], folds: list[str]) -> list[_Paragraph]:
    declarations = [f"model {_model_name(model)} = {_clauses(model.clauses)}" for model in models]
    comparison: list[_Paragraph] = [[Message("starter.compare"), "compare"]] if len(models) > 1 else []
    return [
        [Message("starter.stored"), *declarations],
        _cost(dataset),
        [Message("starter.test_all"), "test all", *_own_folds(folds)],
        *comparison,
    ]


def _cost(dataset: Dataset) -> _Paragraph:
    order = label_counts(dataset.examples.target).argsort(kind="stable")
    rarest, commonest = (as_word(dataset.examples.classes[order[end]]) for end in (0, -1))
    return [Message("starter.cost"), f"# cost actual {rarest} predicted {commonest} = 5"]


def _own_folds(folds: list[str]) -> _Paragraph:
    return [Message("starter.own_folds"), f"# test folds {as_word(folds[0])}"] if folds else []


def _model_name(model: StoredModel) -> str:
    """The prefix keeps a name such as `tree` from being taken for a learner or a keyword."""
    return "from_" + re.sub(r"\W", "_", model.name or "file")


def _clauses(clauses: dict[str, list[str]]) -> str:
    return " ".join(f"{key} {', '.join(map(as_word, words))}" for key, words in clauses.items() if words)


def _comment(message: Message, language: str) -> str:
    return "# " + " ".join(translate(message, language).splitlines())


def as_word(name: str) -> str:
    return name if _BARE.fullmatch(name) else quoted(name)


def quoted(text: str) -> str:
    """Quote the text. A line break becomes a space, since names match whatever their inner spacing."""
    opening, closing = next((marks for marks in _QUOTES if marks[1] not in text), _QUOTES[0])
    return opening + " ".join(text.splitlines()) + closing
