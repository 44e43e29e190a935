"""Confusion matrices and cost matrices."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from evaldsl.diagnostics import Message
from evaldsl.report.charts.confusion_heat_map import MAX_MATRIX_CLASSES, heat_maps
from evaldsl.report.document import Block, Cell, Matrix, Number, PictureFallback, Table
from evaldsl.report.grouping import case_of
from evaldsl.report.labels import column_headings, model_label
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.layout import MAX_ASKED_ROWS, limited_table
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Estimate

MAX_TEXT_CLASSES = 30
MAX_CONFUSIONS = 10
ACTUAL, PREDICTED = column_headings("actual", "predicted")


def blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    """Yield the confusion matrices. A large one is drawn, and its commonest confusions are listed."""
    limit = MAX_ASKED_ROWS if context.is_asked("matrix") else MAX_CONFUSIONS
    for estimate in estimates:
        classes, counts = estimate.classes or (), estimate.confusion or ()
        name = _name(estimate, context)
        matrix = Matrix(_caption(estimate, name, context), ACTUAL, PREDICTED, classes, counts)
        if len(classes) <= MAX_MATRIX_CLASSES:
            yield matrix
            continue
        if len(classes) <= MAX_TEXT_CLASSES:
            yield PictureFallback((matrix,))
        yield from context.charts(heat_maps, [estimate])
        if estimate.errors:
            yield _commonest_confusions(classes, counts, name, limit)
    for estimate in estimates:
        yield from _cost_blocks(estimate, context)


def _name(estimate: Estimate, context: ReportContext) -> Message:
    """Return the model's name, with its table and holdout share if the statement has several."""
    cases = [case_of(each) for each in context.entry.results if isinstance(each, Estimate)]
    table, share = case_of(estimate)
    parts = [Message("show.code", name=model_label(estimate))]
    if any(other != table for other, _ in cases):
        parts.append(Message("show.code", name=shorten(table or "")))
    if any(other != share for _, other in cases):
        parts.append(Message("report.design.holdout", share=share))
    return reduce(lambda first, second: Message("show.pair", first=first, second=second), parts)


def _caption(estimate: Estimate, name: Message, context: ReportContext) -> Message:
    is_alone = len(context.entry.results) == 1
    caption = Message("report.caption.confusion") if is_alone else Message("show.caption.matrix", name=name)
    repeats = estimate.design.repeats
    return Message("report.caption.summed", caption=caption, repeats=repeats) if repeats > 1 else caption


def _commonest_confusions(
    classes: Sequence[str], confusion: Sequence[Sequence[int]], name: Message, limit: int
) -> Table:
    counts = np.array(confusion)
    np.fill_diagonal(counts, 0)
    found = int(np.count_nonzero(counts))
    order = np.argsort(-counts, axis=None, kind="stable")[: min(limit, found)]
    rows = _cells(classes, confusion, np.column_stack(np.divmod(order, len(classes))).tolist())
    notes = [Message("report.more_rows", shown=limit, total=found)] if found > limit else []
    caption = Message("show.caption.confusions", name=name)
    return Table(caption, column_headings("actual", "predicted", "errors"), rows, notes=notes)


def _cost_blocks(estimate: Estimate, context: ReportContext) -> Iterator[Block]:
    classes, costs = estimate.classes, estimate.costs
    if costs is None or classes is None:
        return
    cells = tuple(map(tuple, costs.tolist()))
    if not context.is_new((classes, cells)):
        return
    caption = Message("report.caption.costs")
    if len(classes) <= MAX_MATRIX_CLASSES:
        yield Matrix(caption, ACTUAL, PREDICTED, classes, cells, shaded=False)
        return
    rows = _cells(classes, cells, np.argwhere(costs != 1 - np.eye(len(classes))).tolist())
    header = column_headings("actual", "predicted", "cost")
    yield limited_table(caption, header, rows, [Message("report.other_costs")])


def _cells(
    classes: Sequence[str], matrix: Sequence[Sequence[float]], places: list[list[int]]
) -> tuple[tuple[Cell, ...], ...]:
    return tuple(
        (shorten(classes[row]), shorten(classes[column]), Number(matrix[row][column]))
        for row, column in places
    )
