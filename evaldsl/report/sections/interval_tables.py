"""The table of an estimate's confidence intervals by method, and notes on why they differ."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message
from evaldsl.report.document import Block, Capitalised, Cell, Table
from evaldsl.report.labels import column_headings, method_name, model_label
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.layout import in_groups
from evaldsl.report.sections.measure_cells import interval_cell
from evaldsl.report.sections.remarks import aside, attribute_remarks, truncate_sentences
from evaldsl.results.estimates.error_rate import tested_method
from evaldsl.results.records import Estimate, Interval
from evaldsl.stats.error_intervals import FINAL_MODEL

INTERVAL_TOPICS = ("interval", "rows")
"""Remarks about these keys concern the intervals."""
CLOPPER_PEARSON = ("exact", "adjusted")
MAX_MODELS = 4
MIN_VISIBLE_DIFFERENCE = 0.005


def textbook_interval(estimate: Estimate) -> Interval | None:
    """Return the t or Wald interval, which a textbook would calculate."""
    return estimate.intervals.get("t") or estimate.intervals.get("wald")


def blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    """Yield the reported interval beside the textbook's or, if `show` asked for them, every method."""
    is_asked = context.is_asked("intervals")
    tables = [table for some in in_groups(estimates, MAX_MODELS) for table in _table(some, is_asked)]
    if shown := [table for table in tables if is_asked or len(table.rows) > 1]:
        reasons = (reason for estimate in estimates for reason in _reasons_for_difference(estimate))
        yield from [*shown, *aside(context.once(*reasons))]


def _table(estimates: Sequence[Estimate], lists_all: bool) -> Iterator[Table]:
    bounded = [estimate for estimate in estimates if estimate.interval]
    headlines = [estimate.interval for estimate in bounded if estimate.interval]
    if not headlines:
        return
    chosen = list(dict.fromkeys(interval.method for interval in headlines))
    textbook = [interval.method for interval in map(textbook_interval, bounded) if interval]
    others = [name for each in bounded for name in each.intervals if lists_all]
    rows: list[tuple[Cell, ...]] = []
    for method in dict.fromkeys([*chosen, *textbook, *others]):
        cells = [interval_cell(_interval(each, method, chosen)) for each in bounded]
        rows.append((_method_label(method, headlines, bounded, textbook), *cells))
    names = column_headings("interval") if len(estimates) == 1 else tuple(map(model_label, bounded))
    caption = Message(f"report.caption.intervals_{headlines[0].side}", confidence=headlines[0].confidence)
    yield Table(caption, (*column_headings("method"), *names), tuple(rows), tuple(range(len(chosen))))


def _method_label(
    method: str, headlines: list[Interval], estimates: list[Estimate], textbook: list[str]
) -> Message:
    users = [
        model_label(each) for each, own in zip(estimates, headlines, strict=True) if own.method == method
    ]
    if users:
        role = "headline" if len(users) == len(estimates) else "headline_of"
    else:
        role = "classic" if method in textbook else "other"
    return Capitalised(Message(f"report.role.{role}", method=method_name(method), models=users))


def _interval(estimate: Estimate, method: str, chosen: list[str]) -> Interval | None:
    """Return the estimate's interval for a row of the table, or None if the row is another model's."""
    if estimate.interval and estimate.interval.method == method:
        return estimate.interval
    return None if method in chosen else estimate.intervals.get(method)


def notes(estimates: Sequence[Estimate], context: ReportContext) -> list[Message]:
    """Return what the reader must know about the reported intervals."""
    bounded = [estimate for estimate in estimates if estimate.interval]
    remarks = [
        (model_label(each), each.remarks[key])
        for each in bounded
        for key in INTERVAL_TOPICS
        if key in each.remarks
    ]
    grouped = [pair for pair in remarks if pair[1].key == "stats.grouped"]
    shared = []
    if len({remark for _, remark in grouped}) > 1:
        remarks = [pair for pair in remarks if pair not in grouped]
        counts = [Message("stats.effective_of", model=model, **each.values) for model, each in grouped]
        shared = [Message("stats.grouped_models", counts=counts)]
    spelled = truncate_sentences(attribute_remarks(remarks, len(bounded)))
    return [*training_size_note(bounded, context), *spelled, *shared]


def training_size_note(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Message]:
    """Yield, once in a report, how the intervals relate to a model trained on all the rows."""
    methods = [(each.design, each.interval.method) for each in estimates if each.interval]
    if any(method == FINAL_MODEL for _, method in methods) and context.is_new(FINAL_MODEL):
        yield Message("report.final_model")
    designs = [design for design, method in methods if design.trained and method != FINAL_MODEL]
    held_out = {
        share for design in designs if (share := design.kind.held_out_share(design.folds, design.share))
    }
    if held_out and context.is_new("training part"):
        key = "trained_on" if len(held_out) == 1 else "trained_on_rest"
        yield Message(f"report.{key}", share=round(1 - held_out.pop(), 3))


def _reasons_for_difference(estimate: Estimate) -> Iterator[Message]:
    headline, textbook = estimate.interval, textbook_interval(estimate)
    if not (headline and textbook):
        return
    if (method := tested_method(headline.method, estimate.design)) not in CLOPPER_PEARSON:
        return
    if max(abs(headline.low - textbook.low), abs(headline.high - textbook.high)) < MIN_VISIBLE_DIFFERENCE:
        return
    repeated = "_repeated" if textbook.method == "t" and estimate.design.repeats > 1 else ""
    yield Message(f"report.why.{textbook.method}{repeated}")
    yield Message(f"report.why.{method}")
