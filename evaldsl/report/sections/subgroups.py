"""The subgroups of `test … by`: for each column, whether they differ, a table and a chart."""

from collections.abc import Iterator, Sequence
from functools import partial

from evaldsl.diagnostics import Message, Text
from evaldsl.diagnostics.number_format import UNDEFINED
from evaldsl.report.charts.subgroup_intervals import slice_label, slices_of, subgroup_charts, worst_slices
from evaldsl.report.document import Block, Capitalised, Number, Rows, Table, paragraph
from evaldsl.report.grouping import estimates_by_case, group_pairs, headline_of
from evaldsl.report.labels import (
    column_headings,
    estimated_name,
    measure_value,
    model_label,
    significance_test_name,
)
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.layout import MAX_TABLE_ROWS, limited_table
from evaldsl.report.sections.measure_cells import confidence_of, value_cell, value_heading, with_confidence
from evaldsl.report.sections.measure_tables import MAX_NOTES, measure_remarks
from evaldsl.report.sections.remarks import attribute_remarks, truncate_sentences
from evaldsl.report.text_formatting import shorten
from evaldsl.results.estimates.slices import compared_key
from evaldsl.results.records import Estimate, SliceTest
from evaldsl.stats.homogeneity_tests import COCHRAN_Q
from evaldsl.stats.measures import MEASURES

USUAL_MEASURES = ("error", "precision", "recall", "auc")
MAX_MEASURES = 4
MAX_NAMES = 5
MAX_VERDICTS = 2


def labelled_blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    """Yield the blocks of each table and holdout share under its name."""
    cases = estimates_by_case(each for each in estimates if each.slices)
    for (table, share), some in cases.items():
        key = "report.on_table" if share is None else "slices.on_share"
        yield paragraph(Message(key, table=table, share=share), tone="label")
        yield from blocks(some, context)


def blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    """Yield the blocks for the estimates of one table and holdout share."""
    for column in estimates[0].slices or ():
        yield from _test_blocks(estimates, column)
        yield _table(estimates, column)
        yield from context.charts(partial(subgroup_charts, column=column), estimates)


def _test_blocks(estimates: Sequence[Estimate], column: str) -> Iterator[Block]:
    """Yield a sentence for each of a few models, or a table for many."""
    tests = [(each, (each.slice_tests or {})[column]) for each in estimates]
    remarks = [(model_label(each), test.remark) for each, test in tests if test.remark]
    notes = truncate_sentences(attribute_remarks(remarks, len(tests)), MAX_NOTES)
    if any(
        each.design.trained and each.design.resampled and test.p and test.method != COCHRAN_Q
        for each, test in tests
    ):
        notes.append(Message("slices.halved"))
    if len(tests) <= MAX_VERDICTS or all(test.p is None for _, test in tests):
        verdicts = [(model_label(each), _verdict(each, column, test)) for each, test in tests]
        yield paragraph(*attribute_remarks(verdicts, len(tests)), *notes)
        return
    rows: Rows = [
        [
            model_label(each),
            Capitalised(estimated_name(test.measure, [each])),
            Capitalised(significance_test_name(test.method)),
            Number(test.p, "p"),
            _name(each, column, weakest) if (weakest := _weakest(each, column, test)) else UNDEFINED,
        ]
        for each, test in tests
    ]
    header = (*column_headings("model", "measure", "method", "p"), Message("slices.weakest"))
    caption = Message("slices.tests", column=shorten(column))
    yield limited_table(caption, header, rows, (Message("slices.weakest_note"), *notes))


def _weakest(estimate: Estimate, column: str, test: SliceTest) -> str | None:
    """If the subgroups differ, return the one whose best bound is the worst, which is seldom a tiny one."""
    if test.p is None or test.p >= 1 - (confidence_of([estimate]) or 1):
        return None
    key = test.measure
    slices = {label: each for label, each in slices_of(estimate, column).items() if key in each.measures}
    return max(slices, key=lambda label: min(map(MEASURES[key].loss, slices[label].with_bounds(key))))


def _name(estimate: Estimate, column: str, label: str) -> Text:
    return slices_of(estimate, column)[label].title or shorten(label)


def _verdict(estimate: Estimate, column: str, test: SliceTest) -> Message:
    key = test.measure
    about = partial(Message, column=shorten(column), measure=estimated_name(key, [estimate]))
    if test.p is None:
        return about("slices.verdict.untested")
    about = partial(about, method=significance_test_name(test.method), p=test.p)
    if (label := _weakest(estimate, column, test)) is None:
        return about("slices.verdict.alike")
    pair = slices_of(estimate, column)[label], estimate
    value, overall = (measure_value(key, each.measures.get(key)) for each in pair)
    return about("slices.verdict.differ", label=_name(estimate, column, label), value=value, overall=overall)


def _keys(estimates: Sequence[Estimate]) -> list[str]:
    """Return the primary measure, the script's further ones, and then the main ones while they fit."""
    first = estimates[0]
    primary = compared_key(headline_of(estimates))
    chosen = [primary, *(key for key in first.further if key != "accuracy")]

    usual = [key for key in USUAL_MEASURES if any(key in each.measures for each in estimates)]
    return list(dict.fromkeys([*chosen, *usual]))[: max(MAX_MEASURES, len(chosen))]


def _table(estimates: Sequence[Estimate], column: str) -> Table:
    keys, is_shared = _keys(estimates), len(estimates) > 1
    labels, omitted_note = worst_slices(estimates, column, MAX_TABLE_ROWS // len(estimates))
    by_model = [(each, slices_of(each, column)) for each in estimates]
    cells = [(label, each, slices[label]) for label in labels for each, slices in by_model]
    rows: Rows = [
        [
            *([slice_label(label, measured), Number(measured.rows)] if each is estimates[0] else ["", ""]),
            *([model_label(each)] if is_shared else []),
            *(value_cell(measured, key, key == keys[0]) for key in keys),
        ]
        for label, each, measured in cells
    ]
    remarks = group_pairs(
        dict.fromkeys(
            (remark, measured.title or shorten(label))
            for label, _, measured in cells
            for remark in measure_remarks(measured, keys)
        )
    )
    reasons_first = sorted(remarks, key=lambda remark: remark.key != "report.undefined")
    notes = truncate_sentences([_about(remarks[each], each) for each in reasons_first], MAX_NOTES)
    if any(measured.from_ is not None for *_, measured in cells):
        notes.append(Message("slices.cuts"))
    header: tuple[Text, ...] = (
        shorten(column),
        *column_headings("rows", *(["model"] if is_shared else [])),
        *(value_heading(key, estimates[0].positive is not None) for key in keys),
    )
    caption = with_confidence(Message("slices.caption", column=shorten(column)), estimates)
    return limited_table(caption, header, rows, (*notes, *([omitted_note] if omitted_note else [])))


def _about(labels: Sequence[Text], remark: Message) -> Message:
    if len(labels) > MAX_NAMES:
        return Message("slices.about_many", count=len(labels), remark=remark)
    return Message("report.about", names=labels, remark=remark)
