"""Tables of the measures of an estimate with their confidence intervals, overall and by class."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from math import isnan

from evaldsl.diagnostics import Message
from evaldsl.report.document import Block, Capitalised, Cell, Number, Rows, Table
from evaldsl.report.grouping import group_pairs
from evaldsl.report.labels import (
    averaged_name,
    column_headings,
    measure_name,
    measure_style,
    method_name,
    model_label,
)
from evaldsl.report.sections import calculations
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.layout import MAX_ASKED_ROWS, in_groups, limited_table
from evaldsl.report.sections.measure_cells import value_cell, with_confidence
from evaldsl.report.sections.remarks import attribute_remarks, truncate_sentences
from evaldsl.report.text_formatting import shorten
from evaldsl.results.measure_inputs import prediction_stats
from evaldsl.results.records import ClassMeasures, Estimate, Slice
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.measures.calibration import CalibrationMeasure

OF_CELLS = tuple(key for key, measure in MEASURES.items() if measure.is_of_positive_cells)
SHOWN = tuple(dict.fromkeys(["accuracy", *OF_CELLS, *(key for key in MEASURES if key != "error")]))
BY_CLASS = ("recall", "fpr", "precision", "f1", "mcc", "pooled_auc")
GLOSSED = ("accuracy", "recall", "precision")
"""The table of measures gives these their other usual name too."""
MAX_MODELS = 4
MAX_TALL_ROWS = 14
MAX_BOUNDED_CLASSES = 10
MAX_NOTES = 5


def measure_blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    """Yield a column for each model. Only `show` adds the less usual measures."""
    wanted = [key for key in SHOWN if context.is_asked("measures") or MEASURES[key].is_standard]
    keys = [key for key in wanted if any(key in each.measures or key in each.remarks for each in estimates)]
    if estimates[0].positive is None:  # F1 is then macro-averaged already, and calibration is undefined.
        keys = [
            key for key in keys if key != "macro_f1" and not isinstance(MEASURES[key], CalibrationMeasure)
        ]
    for some in in_groups(estimates, MAX_MODELS):
        table = _measures_table(some, keys)
        yield _in_two_halves(table) if len(estimates) == 1 and len(keys) > MAX_TALL_ROWS else table
    yield from calculations.of_measures(estimates, context)


def _in_two_halves(table: Table) -> Table:
    """Continue a long, narrow table in a second set of columns."""
    half = (len(table.rows) + 1) // 2
    pairs = zip_longest(table.rows[:half], table.rows[half:], fillvalue=[""] * len(table.header))
    return table._replace(header=[*table.header] * 2, rows=[[*left, *right] for left, right in pairs])


def class_blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    for estimate in estimates:
        yield _by_class(estimate)
        yield from calculations.of_classes(estimate, context)


def _names(keys: Sequence[str]) -> list[Message]:
    return [Capitalised(measure_name(key)) for key in keys]


def _row_name(key: str, estimate: Estimate) -> Message:
    name = averaged_name(key, estimate.positive is not None)
    return (
        Message(f"report.glossed.{key}")
        if key in GLOSSED and name == measure_name(key)
        else Capitalised(name)
    )


def _measures_table(estimates: Sequence[Estimate], keys: Sequence[str]) -> Table:
    rows: Rows = [
        [_row_name(key, estimates[0]), *(value_cell(each, key, is_bounded=True) for each in estimates)]
        for key in keys
    ]
    names = column_headings("value") if len(estimates) == 1 else tuple(map(model_label, estimates))
    caption = with_confidence(Message("report.caption.measures"), estimates)
    notes = (*measure_notes(estimates, keys), *_interval_methods(estimates, keys))
    return Table(caption, (*column_headings("measure"), *names), rows, notes=notes)


def _interval_methods(estimates: Sequence[Estimate], keys: Sequence[str]) -> Iterator[Message]:
    """Yield notes that name the methods of the measures' intervals. The error's is named elsewhere."""
    uses = []
    for key in keys:
        bases = ((each.bounds[key].basis, model_label(each)) for each in estimates if key in each.bounds)
        users = group_pairs((basis, model) for basis, model in bases if basis)
        for basis, models in users.items():
            name = Message("primary_measure.of_models", measure=measure_name(key), models=models)
            uses.append((basis, name if len(users) > 1 else measure_name(key)))
    for method, names in group_pairs(uses).items():
        yield Message("report.interval_method", method=method_name(method), measures=names)
    bounds = (each.bounds[key] for key in keys for each in estimates if key in each.bounds)
    if any(each.method != each.basis for each in bounds if each.basis):
        yield Message("report.bounds_extended")


def _by_class(estimate: Estimate) -> Table:
    """Return Weka's table of measures by class, whose last row weights each class by its rows."""
    classes = _with_pooled_auc(estimate)
    keys = [key for key in BY_CLASS if key != "pooled_auc" or key in estimate.measures]
    keys += [
        key for key in (estimate.primary, *estimate.further) if MEASURES[key].per_class and key not in keys
    ]
    bounded = [
        key for key in keys if len(classes) <= MAX_BOUNDED_CLASSES and MEASURES[key].shows_class_bounds
    ]
    rows: Rows = [
        [shorten(label), Number(measured.rows), *(value_cell(measured, key, key in bounded) for key in keys)]
        for label, measured in classes.items()
    ]
    caption = Message(
        "report.caption.per_class" + ("_of" if estimate.model else ""), model=model_label(estimate)
    )
    caption = with_confidence(caption, [estimate]) if bounded else caption
    has_gaps = any(key not in measured.measures for measured in classes.values() for key in keys)
    notes = (Message("report.undefined_by_class"),) if has_gaps else ()
    names = column_headings("class", "rows" if estimate.n == estimate.rows else "predictions")
    table = limited_table(caption, (*names, *_names(keys)), rows, notes, MAX_ASKED_ROWS)
    averages = [Number(_weighted_average(estimate, key), measure_style(key)) for key in keys]
    last: list[Cell] = [Message("show.weighted_average"), Number(estimate.n), *averages]
    return table._replace(rows=[*table.rows, last], strong=[len(table.rows)])


def _with_pooled_auc(estimate: Estimate) -> Mapping[str, ClassMeasures]:
    """Return the measures of each class, with its ROC area over all folds together, as Weka gives it."""
    classes = estimate.per_class or {}
    if estimate.predictions is None or "pooled_auc" not in estimate.measures:
        return classes
    stats = prediction_stats(estimate.predictions, estimate.design)
    areas = dict(zip(stats.classes, MEASURES["pooled_auc"].class_values(stats).tolist(), strict=True))
    return {
        label: measured
        if isnan(areas[label])
        else replace(measured, measures={**measured.measures, "pooled_auc": areas[label]})
        for label, measured in classes.items()
    }


def _weighted_average(estimate: Estimate, key: str) -> float | None:
    if MEASURES[key].averaging == "weighted":
        return estimate.measures.get(key)
    if f"weighted_{key}" in MEASURES:
        return estimate.measures.get(f"weighted_{key}")
    tested = [measured for measured in (estimate.per_class or {}).values() if measured.rows]
    if any(key not in measured.measures for measured in tested):
        return None
    return sum(each.rows * each.measures[key] for each in tested) / sum(each.rows for each in tested)


def measure_notes(estimates: Sequence[Estimate], keys: Sequence[str]) -> tuple[Message, ...]:
    first = estimates[0]
    if first.positive is not None:
        basis = [Message("report.positive", label=shorten(first.positive))] if {*keys} & {*OF_CELLS} else []
    else:
        averaged = [measure_name(key) for key in keys if MEASURES[key].averaging == "positive"]
        count = len(first.per_class or ())
        basis = [Message("report.plain_mean", measures=averaged, count=count)] if averaged else []
        if "pooled_auc" in keys:
            basis.append(Message("report.weighted_mean"))
    remarks = [(model_label(each), remark) for each in estimates for remark in measure_remarks(each, keys)]
    unscored = [
        model_label(each)
        for each in estimates
        if any(MEASURES[key].uses_scores and key not in each.bounds for key in keys)
    ]
    if unscored:
        basis.append(Message("report.unscored", models=unscored, count=len(unscored)))
    return (*basis, *truncate_sentences(attribute_remarks(remarks, len(estimates)), MAX_NOTES))


def measure_remarks(estimate: Estimate | Slice, keys: Sequence[str]) -> Iterator[Message]:
    """Yield each distinct remark once, with the measures that it applies to."""
    for remark, some in group_pairs(
        (estimate.remarks[key], key) for key in keys if key in estimate.remarks
    ).items():
        kind = "undefined" if getattr(estimate, some[0]) is None else "remark"
        yield Message(f"report.{kind}", measures=list(map(measure_name, some)), remark=remark)
