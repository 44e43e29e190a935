"""Builds the items of `show`, which `results/report_items.py` lists."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from evaldsl.diagnostics import Message
from evaldsl.report.charts.score_curves import SCORE_CHARTS
from evaldsl.report.document import Block, paragraph
from evaldsl.report.grouping import estimates_by_case
from evaldsl.report.sections import (
    calculations,
    chart_items,
    confusion_matrices,
    fold_tables,
    instance_tables,
    interval_tables,
    measure_tables,
    prediction_tables,
    training_calculations,
)
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.layout import place_side_by_side
from evaldsl.report.sections.remarks import aside
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Estimate, Result
from evaldsl.results.report_items import ITEMS, shown_items

BUILDERS: dict[tuple[str, str], Callable[[Any, ReportContext], Iterable[Block]]] = {
    ("folds", "estimate"): fold_tables.blocks,
    ("matrix", "estimate"): confusion_matrices.blocks,
    ("intervals", "estimate"): interval_tables.blocks,
    ("measures", "estimate"): measure_tables.measure_blocks,
    ("classes", "estimate"): measure_tables.class_blocks,
    **{(name, "estimate"): partial(chart_items.score_chart_blocks, name) for name in SCORE_CHARTS},
    ("tuning", "estimate"): chart_items.tuning_blocks,
    ("thresholds", "estimate"): instance_tables.threshold_tables,
    ("mistakes", "estimate"): instance_tables.mistake_tables,
    ("mistakes", "comparison"): instance_tables.disagreement_tables,
    ("working", "estimate"): calculations.of_estimates,
    ("working", "comparison"): calculations.of_comparisons,
    ("working", "ranking"): calculations.of_rankings,
    ("working", "plan"): calculations.of_plans,
    ("working", "description"): training_calculations.of_models,
    ("working", "table"): training_calculations.of_tables,
    ("working", "prediction"): prediction_tables.working_blocks,
}
"""The builder of each item, by kind of result. It gets the results that the item applies to.

Estimates come one table and holdout share at a time.
"""
MAX_RESULTS = 100
"""The most results of one statement that an item is given for."""
MAX_UNASKED_MATRICES, MAX_UNASKED_COLUMNS = 12, 6
"""A statement with more estimates than this gets its matrices, or its other items, only from `show`."""


def blocks(results: Sequence[Result], context: ReportContext) -> Iterator[Block]:
    yield from _build(shown_items(context.entry), results[:MAX_RESULTS], context)
    yield from _limit_note(results, context)


def estimate_blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    cases = estimates_by_case(estimates[:MAX_RESULTS])
    room = MAX_UNASKED_COLUMNS if len(cases) == 1 else 0
    shown = shown_items(context.entry)
    names = [
        name
        for name in shown
        if context.is_asked(name) or len(estimates) <= (MAX_UNASKED_MATRICES if name == "matrix" else room)
    ]
    if "matrix" in shown and "matrix" not in names:
        yield from aside([Message("show.matrices_left_out")])
    if len(cases) == 1 or names == ["matrix"]:  # A matrix's caption names its table and holdout share.
        yield from _build(names, estimates[:MAX_RESULTS], context)
    else:
        for (table, share), some in cases.items():
            if built := _build(names, some, context):
                key = "report.on_table" if share is None else "slices.on_share"
                yield from [
                    paragraph(Message(key, table=shorten(table or ""), share=share), tone="label"),
                    *built,
                ]
    yield from _limit_note(estimates, context)


def _build(names: Iterable[str], results: Sequence[Result], context: ReportContext) -> list[Block]:
    built: list[Block] = []
    for name in names:
        build = BUILDERS.get((name, results[0].kind))
        if build and (some := [each for each in results if ITEMS[name].applies(each)]):
            built += build(some, context)
    # The tables of a learner's working have few columns, but long cells.
    return place_side_by_side(built) if results[0].kind in ("estimate", "comparison") else built


def _limit_note(results: Sequence[Result], context: ReportContext) -> list[Block]:
    is_cut = len(results) > MAX_RESULTS and any(map(context.is_asked, shown_items(context.entry)))
    return aside([Message("show.first_results", shown=MAX_RESULTS, total=len(results))] if is_cut else [])
