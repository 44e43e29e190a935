"""The items of `show` that are charts."""

from collections.abc import Iterator, Sequence
from functools import partial

from evaldsl.diagnostics import Message
from evaldsl.report.charts.score_curves import score_chart
from evaldsl.report.charts.tuning_curve import option_cell, points_by_family, tuning_charts
from evaldsl.report.document import Block, Number, Range, Table, paragraph
from evaldsl.report.grouping import case_of, headline_of
from evaldsl.report.labels import estimated_name, measure_style
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Estimate


def score_chart_blocks(kind: str, estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    """Yield the chart. It is given all the models, so that each has the same style in every chart."""
    case = case_of(estimates[0])
    models = [each for each in context.entry.results if isinstance(each, Estimate) and case_of(each) == case]
    yield from context.charts(partial(score_chart, kind), models)
    if context.brief:
        yield from (paragraph(each, tone="aside") for each in context.once(Message("score_charts.elsewhere")))


def tuning_blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    key = headline_of(estimates)
    style, notes = measure_style(key), [Message("score_charts.tuning.training_note")]
    if any(len(each.tuning) > 1 for each in estimates):
        notes.append(Message("score_charts.tuning.candidates_note"))
    for family, points in points_by_family(estimates).items():
        rows = [
            [*map(option_cell, options.values()), Number(training, style), Number(test, style, bounds)]
            for _, options, (low, test, high), training in points
            for bounds in [Range(low, high, style) if low < high else None]
        ]
        caption = Message(
            "score_charts.tuning.table", model=shorten(family), measure=estimated_name(key, estimates)
        )
        parts = Message("score_charts.tuning.training"), Message("score_charts.tuning.test")
        yield Table(caption, [*points[0].options, *parts], rows, notes=context.once(*notes))
    yield from context.charts(tuning_charts, estimates)
