"""A sensible, commented first script for a table."""

import re

from evaldsl.data.dataset import Dataset, Roles, label
from evaldsl.data.nominal import label_counts
from evaldsl.data.table import Table
from evaldsl.diagnostics import EvaldslError, Message, say

FOLDS = 10
MOST_ROWS_REPEATED = 5_000
MOST_CLASSES_GUESSED = 20
_BARE = re.compile(r"\w+(?:[.+/-]\w+)*")
_MARKS = (('"', '"'), ("'", "'"), ("“", "”"), ("«", "»"))


def starter(table: Table, path: str, language: str) -> str:
    """`path` leads from the script to the table."""

    def comment(key: str, **values: object) -> str:
        return "# " + say(Message(f"starter.{key}", **values), language)

    dataset, guessed = _labelled(table)
    target, classes = dataset.examples.target, dataset.examples.classes
    positive = "" if dataset.positive is None else f" positive {_spelled(classes[dataset.positive])}"
    counts = label_counts(target)
    rarest, commonest = (_spelled(classes[counts.argsort(kind="stable")[end]]) for end in (0, -1))
    repeat = f" repeat {FOLDS}" if len(table) <= MOST_ROWS_REPEATED else ""
    paragraphs = [
        [
            f"title {_quoted(say(Message('starter.title', table=table.name), language))}",
            f"language {language}",
        ],
        [
            comment("data", rows=len(table)),
            *([comment("guessed")] if guessed else []),
            *([comment("positive")] if positive else []),
            comment("group"),
            f"data {_quoted(path)} target {_spelled(target.name)}{positive}",
            "describe data",
        ],
        [comment("models"), "model majority", "model oner", "model bayes", "model tree"],
        [comment("cost"), f"# cost actual {rarest} predicted {commonest} = 5"],
        [comment("test"), f"test kfold {min(FOLDS, len(table))}{repeat} as cv"],
        [comment("compare"), "compare"],
        [comment("describe"), "describe tree"],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs) + "\n"


def _labelled(table: Table) -> tuple[Dataset, bool]:
    """With the last column as the target or, if it cannot be one, the last that has a few values."""
    try:
        return label(table, Roles()), False
    except EvaldslError:
        for column in reversed(table.columns):
            if (
                2
                <= len(set(column.values[~column.missing()].tolist()))
                <= min(MOST_CLASSES_GUESSED, len(table) // 2)
            ):
                return label(table, Roles(column.name)), True
        raise


def _spelled(name: str) -> str:
    return name if _BARE.fullmatch(name) else _quoted(name)


def _quoted(text: str) -> str:
    """Names match whatever their inner space, so a line break may become a space."""
    opening, closing = next((marks for marks in _MARKS if marks[1] not in text), _MARKS[0])
    return opening + " ".join(text.splitlines()) + closing
