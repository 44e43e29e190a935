"""The tables that list a model's distinct scores, and the instances that it misclassifies."""

from collections.abc import Iterator, Sequence

import numpy as np

from evaldsl.arrays import Flags, Ints
from evaldsl.data.table import Column
from evaldsl.diagnostics import Message, Text
from evaldsl.evaluation.predictions import Predictions
from evaldsl.report.document import Block, Cell, Number, Table, paragraph
from evaldsl.report.grouping import comparisons_by_case
from evaldsl.report.labels import column_headings, model_label
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.layout import MAX_ASKED_ROWS, TableColumn, table_from_columns
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Comparison, Estimate

MAX_DECIMALS = 8
MAX_CELL_LENGTH = 24
MAX_ATTRIBUTES_LENGTH = 60
"""The characters that the attributes of an instance share."""
EXTREME_SCORE = 1e-4
"""Scores this near 0 or 1 are written by their distance from it, if decimals cannot tell them apart."""
COUNTS, RATES = ("tp", "fp", "tn", "fn"), ("tpr", "fpr", "precision")


def threshold_tables(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    for estimate in estimates:
        every = estimate.thresholds or ()
        shown = [every[round(at)] for at in np.linspace(0, len(every) - 1, min(len(every), MAX_ASKED_ROWS))]
        scores = _score_cells([each.threshold for each in shown])
        rows = [
            [
                score,
                *(Number(getattr(each, key)) for key in COUNTS),
                *(Number(getattr(each, key), "3") for key in RATES),
            ]
            for score, each in zip(scores, shown, strict=True)
        ]
        notes = context.once(Message("instances.thresholds.note"))
        if estimate.design.repeats > 1:
            notes.append(Message("instances.summed", repeats=estimate.design.repeats))
        if len(shown) < len(every):
            notes.append(Message("instances.thresholds.thinned", shown=len(shown), total=len(every)))
        caption = Message(
            "instances.thresholds.caption",
            model=model_label(estimate),
            positive=shorten(estimate.positive or ""),
        )
        header = [Message(f"instances.column.{key}") for key in ("threshold", *COUNTS, *RATES)]
        yield Table(caption, header, rows, notes=notes)


def _score_cells(scores: list[float]) -> list[Cell]:
    """Use the fewest decimals that give the scores exactly or, from three up, that tell them apart."""
    for decimals in range(MAX_DECIMALS + 1):
        rounded = [round(score, decimals) for score in scores]
        if rounded == scores or (decimals >= 3 and len(set(rounded)) == len(scores)):
            break
    else:
        extreme = {score: Number(score) for score in scores if 0 < score < EXTREME_SCORE}
        near_one = {s: Message("workings.below_one", gap=1 - s) for s in scores if 0 < 1 - s < EXTREME_SCORE}
        if extreme or near_one:
            others = [score for score in scores if score not in extreme and score not in near_one]
            cells = dict(zip(others, _score_cells(others), strict=True)) | extreme | near_one
            return [cells[score] for score in scores]
    return [Number(score, str(decimals)) for score in scores]


def mistake_tables(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    for estimate in estimates:
        assert estimate.predictions
        wrong, model = estimate.predictions.predicted != estimate.predictions.actual, model_label(estimate)
        if wrong.any():
            caption = Message("instances.mistakes.caption", model=model)
            yield _instance_table(caption, estimate, estimate.predictions, wrong)
        else:
            yield paragraph(Message("instances.mistakes.none", model=model))


def disagreement_tables(comparisons: Sequence[Comparison], context: ReportContext) -> Iterator[Block]:
    """List the instances that only one model of a pair gets wrong, once for all the measures."""
    pairs = [
        each for each in comparisons if context.is_new((each.line, each.data, each.part, each.a, each.b))
    ]
    for case, some in comparisons_by_case(pairs).items():
        if case:
            yield paragraph(Message("report.on_table", table=shorten(case)), tone="label")
        for pair in some:
            yield from _pair_tables(pair)


def _pair_tables(pair: Comparison) -> Iterator[Block]:
    assert pair.paired
    models = [
        (shorten(name, MAX_CELL_LENGTH), each.predictions)
        for name, each in zip((pair.a, pair.b), pair.paired, strict=True)
        if each.predictions
    ]
    for (name, own), (other, theirs) in (models, models[::-1]):
        wrong = (own.predicted != own.actual) & (theirs.predicted == theirs.actual)
        if wrong.any():
            caption = Message("instances.only.caption", model=name, other=other)
            yield _instance_table(caption, pair.paired[0], own, wrong)
        else:
            yield paragraph(Message("instances.only.none", model=name, other=other))


def _instance_table(caption: Text, estimate: Estimate, predictions: Predictions, wrong: Flags) -> Table:
    """List each instance once for each wrong class that it was given."""
    [positions] = np.nonzero(wrong)
    predicted = predictions.predicted[positions]
    keys = predictions.rows[positions].astype(np.int64) * len(predictions.classes) + predicted
    _, first, which, times = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    listed = positions[first[:MAX_ASKED_ROWS]]
    rows = predictions.rows[listed]
    columns: list[TableColumn] = [
        (Message("instances.column.instance"), [Number(int(row) + 1, "plain") for row in rows]),
        *attribute_columns(estimate.shown_columns, rows),
    ]
    for heading, codes in zip(
        column_headings("actual", "predicted"), (predictions.actual, predictions.predicted), strict=True
    ):
        columns.append((heading, _cells(Column("", codes[listed], predictions.classes))))
    notes = [Message("instances.mistakes.numbering")]
    if predictions.probabilities is not None:
        means = np.bincount(which, predictions.probabilities[positions, predicted]) / times
        columns.append(
            (Message("instances.column.probability"), [Number(each, "3") for each in means[:MAX_ASKED_ROWS]])
        )
        notes.append(Message("instances.mistakes.probability"))
    if estimate.design.repeats > 1:
        columns.append(
            (Message("instances.column.times"), [Number(int(each)) for each in times[:MAX_ASKED_ROWS]])
        )
        notes.append(Message("instances.mistakes.times", repeats=estimate.design.repeats))
    if len(first) > MAX_ASKED_ROWS:
        notes.append(Message("instances.mistakes.cut", shown=MAX_ASKED_ROWS, total=len(first)))
    return table_from_columns(caption, columns, notes, MAX_ASKED_ROWS)


def attribute_columns(columns: Sequence[Column], rows: Ints) -> list[TableColumn]:
    """Return the heading and the cells of each attribute of these instances."""
    length = MAX_ATTRIBUTES_LENGTH // max(len(columns), 1)
    return [(_heading(each.name, length), _cells(each.take(rows), length)) for each in columns]


def _heading(name: str, length: int) -> str:
    """A heading can wrap at its spaces, so a name of short words may be longer than the cells."""
    can_wrap = len(name) <= MAX_CELL_LENGTH and all(len(word) <= length for word in name.split())
    return shorten(name, MAX_CELL_LENGTH if can_wrap else length)


def _number_cell(value: float) -> Number:
    """Give a number as it was typed, unless it has too many decimals for a row of them to fit."""
    return Number(value, "plain" if round(value, MAX_DECIMALS) == value else "")


def _cells(column: Column, length: int = MAX_CELL_LENGTH) -> list[Cell]:
    if column.labels is None:
        return [_number_cell(float(value)) for value in column.values]
    return [shorten(column.labels[code], length) if code >= 0 else "?" for code in column.values]
