"""The main table of a test, with its notes, and the table of a learning curve."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message, Text
from evaldsl.report.document import Cell, Number, PictureFallback, Rows, Table
from evaldsl.report.grouping import case_of, headline_of
from evaldsl.report.labels import (
    column_heading,
    estimated_name,
    measure_style,
    model_label,
)
from evaldsl.report.sections.layout import MAX_ASKED_ROWS, limited_table, table_from_columns
from evaldsl.report.sections.measure_cells import (
    bounds_range,
    confidence_of,
    interval_heading,
    value_cell,
    value_heading,
)
from evaldsl.report.sections.measure_tables import measure_notes
from evaldsl.report.sections.remarks import truncate_sentences
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Estimate
from evaldsl.stats.measures import MEASURES

MAX_CURVES = 6


def results_table(estimates: Sequence[Estimate]) -> Table:
    """Return a row for each estimate, with the interval of the primary measure."""
    first, primary = estimates[0], headline_of(estimates)
    tables, shares = zip(*map(case_of, estimates), strict=True)
    columns: dict[Message, Sequence[Cell]] = {}
    if len(set(tables)) > 1:
        columns[column_heading("table")] = [shorten(table or "") for table in tables]
    if len(set(shares)) > 1:
        columns[column_heading("share")] = [Number(share, "level") for share in shares]
    has_cases = bool(columns)
    columns[column_heading("model")] = [model_label(each) for each in estimates]
    if has_cases:
        unit = "rows_tested" if first.n == first.rows else "predictions"
        columns[column_heading(unit)] = [Number(each.n) for each in estimates]
    if first.errors is not None:
        columns[column_heading("errors")] = [Number(each.errors) for each in estimates]
    keys = list(dict.fromkeys(("error", first.primary, *first.further)))
    has_positive = any(each.positive is not None for each in estimates)
    for key in keys:
        columns[value_heading(key, has_positive)] = [value_cell(each, key) for each in estimates]
        if key == primary and (confidence := confidence_of(estimates)):
            ranges = [bounds_range(each, key) or Number(None) for each in estimates]
            columns[interval_heading(confidence)] = ranges
    form = (
        "errors" if has_cases or not first.n else "by_model" if first.n == first.rows else "by_model_repeated"
    )
    if form == "by_model" and all(each.design.optimistic for each in estimates):
        form = "by_model_trained"
    caption = Message(f"report.caption.{form}", rows=first.rows, n=first.n)
    of_classes = [key for key in keys if MEASURES[key].needs != "errors"]
    notes = measure_notes(estimates, of_classes) if first.confusion and not has_cases else ()
    return table_from_columns(caption, columns.items(), notes, MAX_ASKED_ROWS)


def notes(estimates: Sequence[Estimate]) -> Iterator[Message]:
    yield from truncate_sentences([note for each in estimates for note in _tuning_note(each)])
    for each in estimates:
        if each.error_632 is not None:
            yield Message("splits.error_632", model=model_label(each), value=each.error_632)


def _tuning_note(estimate: Estimate) -> Iterator[Message]:
    """Yield a note on the options that a tuned model chose, and how often. A threshold has its own."""
    options = (
        [each for each in chosen.items() if each[0] != "threshold"] for chosen in estimate.chosen or ()
    )
    settings = Counter(" ".join(map(_format_option, each)) for each in options if each)
    picks = [Message("report.picked", setting=each, count=count) for each, count in settings.most_common()]
    if picks:
        yield Message("report.tuned", model=model_label(estimate), picks=picks)


def _format_option(option: tuple[str, float | bool | str]) -> str:
    name, value = option
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return f"{name}={value}"


def learning_curve_table(estimates: Sequence[Estimate]) -> Iterator[PictureFallback]:
    """Yield the learning curves as a table, for the formats that have no charts."""
    key = headline_of(estimates)
    shown = [each for each in estimates if each.headline == key][:MAX_CURVES]
    curves = {model_label(each): each.curve for each in shown if each.curve}
    rows: Rows = [
        [Number(points[0].rows), *(Number(point.headline[1], measure_style(key)) for point in points)]
        for points in zip(*curves.values(), strict=True)
    ]
    if rows:
        header: list[Text] = [column_heading("training_rows"), *curves]
        yield PictureFallback(
            (
                limited_table(
                    Message("report.caption.learning", measure=estimated_name(key, shown)), header, rows
                ),
            )
        )
