"""The primary measure of one test on several tables, or at several holdout shares, in one table."""

from collections.abc import Sequence
from math import nan

from evaldsl.diagnostics import Message
from evaldsl.report.document import Cell, Number, Rows, Table
from evaldsl.report.grouping import estimates_by_case, group_pairs, headline_of
from evaldsl.report.labels import column_heading, column_headings, estimated_name, measure_style, model_label
from evaldsl.report.sections.layout import limited_table
from evaldsl.report.sections.measure_cells import confidence_of, value_cell
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Estimate

MAX_BOUNDED_COLUMNS = 3
MAX_COLUMNS = 6


def result_grid(estimates: Sequence[Estimate]) -> Table:
    cases = estimates_by_case(estimates)
    models = group_pairs((model_label(each), each) for each in estimates)
    key = headline_of(estimates)
    measure = estimated_name(key, estimates)
    if len(models) > MAX_COLUMNS:
        return _summary_by_model(models, len(cases), key, measure)
    axes = zip(("table", "share"), zip(*cases, strict=True), strict=True)
    varied = [axis for axis, values in axes if len(set(values)) > 1]
    is_bounded = len(models) <= MAX_BOUNDED_COLUMNS
    rows: Rows = []
    for (table, share), some in cases.items():
        labels: dict[str, Cell] = {"table": shorten(table or ""), "share": Number(share, "level")}
        found = {model_label(each): value_cell(each, key, is_bounded) for each in some}
        rates = [found.get(model, Number(None)) for model in models]
        rows.append([*(labels[axis] for axis in varied), Number(some[0].rows), *rates])
    caption = Message("report.caption.grid", measure=measure)
    if is_bounded and (confidence := confidence_of(estimates)):
        caption = Message("report.caption.grid_bounded", measure=measure, confidence=confidence)
    return limited_table(caption, [*column_headings(*varied), column_heading("rows_tested"), *models], rows)


def _summary_by_model(models: dict[str, list[Estimate]], cases: int, key: str, measure: Message) -> Table:
    rows: Rows = []
    for model, some in models.items():
        rates = [each.measures[key] for each in some if key in each.measures] or [nan]
        summary = (sum(rates) / len(rates), min(rates), max(rates))
        rows.append([model, *(Number(rate, measure_style(key)) for rate in summary)])
    header = column_headings("model", "mean", "lowest", "highest")
    caption = Message("report.caption.across", measure=measure, count=cases)
    return limited_table(caption, header, rows, [Message("report.rest_in_json")])
