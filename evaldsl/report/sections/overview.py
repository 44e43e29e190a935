"""The table of the primary measure that opens a report with many tests."""

from collections.abc import Iterator, Sequence

from evaldsl.data.io.sources import PASTED
from evaldsl.diagnostics import Message, Text
from evaldsl.report.document import Capitalised, Cell, Number, Table
from evaldsl.report.grouping import case_of
from evaldsl.report.labels import column_heading, estimated_name, model_label
from evaldsl.report.sections.context import Section
from evaldsl.report.sections.estimate_summary import best_estimate
from evaldsl.report.sections.layout import table_from_columns
from evaldsl.report.sections.measure_cells import bounds_range, confidence_of, interval_heading, value_cell
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Estimate

MAX_MODELS = 3
"""With more models than this in a statement, only the best gets a row."""


def is_single_case(section: Section) -> bool:
    """Return whether the section has estimates on exactly one table and holdout share."""
    return len(set(map(case_of, section.estimates))) == 1


def overview_table(sections: Sequence[Section]) -> Table:
    places, titles, estimates = zip(*(row for each in sections for row in _rows(each)), strict=True)
    tested = [each for each in estimates if each.design.source != "given"]
    columns: dict[Message, Sequence[Cell]] = {}
    if len({section.script_section for section in sections}) > 1:
        columns[column_heading("section")] = places
    columns[column_heading("test")] = titles
    if len({each.data for each in tested} - {PASTED}) > 1:
        columns[column_heading("table")] = [shorten(each.data or "") for each in estimates]
    if tested:
        models = ["" if each.design.source == "given" else model_label(each) for each in estimates]
        columns[column_heading("model")] = models
    names = [estimated_name(each.headline, [each]) for each in estimates]
    caption, heading = Message("primary_measure.overview_mixed"), column_heading("value")
    if any(name != names[0] for name in names):
        columns[column_heading("measure")] = list(map(Capitalised, names))
    elif estimates[0].headline == "error":
        caption, heading = Message("report.caption.overview"), column_heading("error")
    else:
        caption, heading = Message("primary_measure.overview", measure=names[0]), Capitalised(names[0])
    columns[heading] = [value_cell(each, each.headline) for each in estimates]
    intervals = [bounds_range(each, each.headline) or Number(None) for each in estimates]
    levels = [confidence_of([each]) for each in estimates]
    if len(set(levels) - {None}) > 1:
        columns[column_heading("interval")] = intervals
        columns[column_heading("confidence")] = [Number(level, "level") for level in levels]
    else:
        columns[interval_heading(confidence_of(estimates))] = intervals
    is_cut = any(len(section.results) > MAX_MODELS for section in sections)
    notes = [Message("report.overview_lowest", most=MAX_MODELS)] if is_cut else []
    return table_from_columns(caption, columns.items(), notes)


def _rows(section: Section) -> Iterator[tuple[str, Text, Estimate]]:
    """Yield the estimates to show. The first has the titles of the script's section and of the test."""
    shown = section.estimates if len(section.estimates) <= MAX_MODELS else [best_estimate(section.estimates)]
    yield shorten(section.script_section or ""), section.title or "", shown[0]
    yield from (("", "", estimate) for estimate in shown[1:])
