"""The errors of one test on one data set, fold by fold."""

from collections.abc import Iterator, Sequence

import numpy as np

from evaldsl.diagnostics import Message, Text
from evaldsl.report.charts.fold_spread import fold_charts
from evaldsl.report.document import Block, Number, Rows, Table
from evaldsl.report.labels import column_heading, column_headings, model_label
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.layout import MAX_ASKED_ROWS, in_groups, limited_table
from evaldsl.results.records import Estimate

MAX_UNASKED_FOLDS = 20
MAX_MODELS = 6
MIN_VISIBLE_DIFFERENCE = 0.0005
QUANTILES = {"lowest": 0.0, "median": 0.5, "highest": 1.0}


def blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    is_asked = context.is_asked("folds")
    if is_asked or not estimates[0].design.kind.leaves_one_out:
        for some in in_groups(estimates, MAX_MODELS):
            table = _table(some, is_asked)
            yield table._replace(notes=(*table.notes, *_mean_note(some)))
    if is_asked:
        yield from context.charts(fold_charts, estimates)


def _table(estimates: Sequence[Estimate], lists_all: bool) -> Table:
    """Return a row for each fold if they fit, else for each repetition, else a summary."""
    first = estimates[0]
    design, count = first.design, len(first.fold_rates or ())
    if design.folds == 1 and count == design.repeats and (lists_all or count <= MAX_UNASKED_FOLDS):
        return _by_fold_group(estimates, "repetition", 1)
    if lists_all or (count <= MAX_UNASKED_FOLDS and design.repeats == 1):
        return _by_fold_group(estimates, "fold", 1) if first.fold_sizes else _given_folds(first)
    if 1 < design.repeats <= MAX_UNASKED_FOLDS and count == design.repeats * design.folds:
        return _by_fold_group(estimates, "repetition", design.folds)
    return _fold_summary(estimates)


def _with_total(caption: Message, header: Sequence[Text], rows: Rows) -> Table:
    """Return the table, whose last row is a total that is kept even if others are left out."""
    table = limited_table(caption, header, rows[:-1], limit=MAX_ASKED_ROWS)
    return table._replace(rows=[*table.rows, rows[-1]], strong=[len(table.rows)])


def _row_labels(count: int, last: str) -> list[Text]:
    return [*map(str, range(1, count + 1)), column_heading(last)]


def _given_folds(estimate: Estimate) -> Table:
    rates = [*(estimate.fold_rates or ()), estimate.fold_mean]
    labels = _row_labels(len(rates) - 1, "mean")
    rows: Rows = [[label, Number(rate, "percent")] for label, rate in zip(labels, rates, strict=True)]
    return _with_total(Message("report.caption.by_fold"), column_headings("fold", "error"), rows)


def _by_fold_group(estimates: Sequence[Estimate], unit: str, group_size: int) -> Table:
    """Return a row for each `group_size` folds, and a total. A single model also gets its counts."""
    is_single = len(estimates) == 1
    sizes = _group_sums(estimates[0].fold_sizes or (), group_size)
    wrong = [_group_sums(estimate.fold_errors or (), group_size) for estimate in estimates]
    design, labels = estimates[0].design, _row_labels(len(sizes) - 1, "total")
    if unit == "fold" and design.repeats > 1 and len(sizes) - 1 == design.repeats * design.folds:
        places = (divmod(position, design.folds) for position in range(len(sizes) - 1))
        labels[:-1] = [Message("show.fold_of", fold=fold + 1, repetition=run + 1) for run, fold in places]
    rows: Rows = []
    for label, size, *counts in zip(labels, sizes, *wrong, strict=True):
        rates = [Number(count / size, "percent") for count in counts]
        rows.append([label, Number(size), *map(Number, counts if is_single else ()), *rates])
    names = column_headings("errors", "error") if is_single else tuple(map(model_label, estimates))
    caption = Message(f"report.caption.{'by' if is_single else 'rates_by'}_{unit}")
    return _with_total(caption, [*column_headings(unit, "rows"), *names], rows)


def _group_sums(counts: Sequence[int], group_size: int) -> list[int]:
    """Return the sum of each consecutive group, followed by the total."""
    return [*np.reshape(counts, (-1, group_size)).sum(axis=1).tolist(), sum(counts)]


def _fold_summary(estimates: Sequence[Estimate]) -> Table:
    rates = np.array([estimate.fold_rates for estimate in estimates])
    rows: Rows = [
        [column_heading(key), *(Number(rate, "percent") for rate in np.quantile(rates, share, axis=1))]
        for key, share in QUANTILES.items()
    ]
    rows.append([column_heading("mean"), *(Number(estimate.fold_mean, "percent") for estimate in estimates)])
    caption = Message("report.caption.spread", count=rates.shape[1])
    notes = [Message("report.folds_in_json")]
    return Table(caption, [column_heading("fold"), *map(model_label, estimates)], rows, notes=notes)


def _mean_note(estimates: Sequence[Estimate]) -> Iterator[Message]:
    for estimate in estimates:
        pooled, mean = estimate.error, estimate.fold_mean
        if mean is not None and abs(mean - pooled) >= MIN_VISIBLE_DIFFERENCE:
            yield Message("report.pooled_and_mean", model=model_label(estimate), pooled=pooled, mean=mean)
            return
