"""Confusion matrices, the measures read off them, and costs."""

from collections.abc import Iterator, Sequence

import numpy as np

from evaldsl.diagnostics import Message
from evaldsl.report.chapters import intervals
from evaldsl.report.chapters.answers import subject
from evaldsl.report.chapters.telling import (
    Telling,
    abridged,
    attributed,
    capped,
    headings,
    measure_name,
    measure_style,
)
from evaldsl.report.document import Block, Capitalised, Matrix, Number, Range, Table, Undrawn
from evaldsl.report.wording import shortened
from evaldsl.report.working import worked
from evaldsl.results.records import ClassFigures, Estimate

OF_A_CLASS = ("precision", "recall", "specificity", "f1")
OF_THE_MATRIX = (*OF_A_CLASS, "balanced_accuracy", "kappa")
OF_SCORES = ("auc", "pooled_auc", "average_precision", "brier", "mae", "rmse")
MEASURES = (*OF_THE_MATRIX, *OF_SCORES, "mean_cost", "cost")
IN_SHORT = ("precision", "recall", "f1", "kappa", "auc")
LARGEST_SHADED = 12
LARGEST_WRITTEN = 30
MOST_CONFUSIONS = 10
MOST_BOUNDED_CLASSES = 10
MOST_NOTES = 5


def confusion(estimate: Estimate, models: int) -> Iterator[Block]:
    if estimate.confusion is None or estimate.classes is None:
        return
    key = "confusion" if models == 1 else "confusion_of"
    caption = Message(f"report.caption.{key}", model=subject(estimate))
    if estimate.design.repeats > 1:
        caption = Message("report.caption.summed", caption=caption, repeats=estimate.design.repeats)
    matrix = Matrix(caption, *headings("actual", "predicted"), estimate.classes, estimate.confusion)  # type: ignore[call-arg,arg-type]
    if len(estimate.classes) <= LARGEST_SHADED:
        yield matrix
        return
    if len(estimate.classes) <= LARGEST_WRITTEN:
        yield Undrawn((matrix,))
    if estimate.errors:
        yield _commonest_confusions(estimate.classes, estimate.confusion, subject(estimate))


def _commonest_confusions(classes: Sequence[str], confusion: Sequence[Sequence[int]], model: str) -> Table:
    counts = np.array(confusion)
    np.fill_diagonal(counts, 0)
    cells = (
        divmod(int(at), len(classes))
        for at in np.argsort(-counts, axis=None, kind="stable")[:MOST_CONFUSIONS]
    )
    rows = tuple(
        (shortened(classes[actual]), shortened(classes[predicted]), Number(confusion[actual][predicted]))
        for actual, predicted in cells
        if counts[actual, predicted]
    )
    caption = Message("report.caption.confusions", model=model)
    return Table(
        caption, headings("actual", "predicted", "errors"), rows, notes=(Message("report.matrix_in_json"),)
    )


def costs(estimate: Estimate, telling: Telling) -> Iterator[Block]:
    classes, cells = estimate.classes, estimate.costs
    if cells is None or classes is None or not telling.is_new((classes, cells)):
        return
    caption = Message("report.caption.costs")
    actual, predicted, cost = headings("actual", "predicted", "cost")
    if len(classes) <= LARGEST_SHADED:
        yield Matrix(caption, actual, predicted, classes, cells, shaded=False)
        return
    unusual = np.argwhere(np.array(cells) != 1 - np.eye(len(classes)))
    rows = tuple((shortened(classes[a]), shortened(classes[p]), Number(cells[a][p])) for a, p in unusual)
    yield capped(Table(caption, (actual, predicted, cost), rows, notes=(Message("report.other_costs"),)))


def tables(estimates: Sequence[Estimate], is_detailed: bool) -> Iterator[Table]:
    if estimates[0].confusion is None:
        return
    yield _in_full(estimates) if is_detailed else _in_short(estimates)
    for estimate in estimates:
        if is_detailed and estimate.per_class and (len(estimate.per_class) > 2 or len(estimates) == 1):
            yield _per_class(estimate, len(estimates))


def _known(estimates: Sequence[Estimate], keys: Sequence[str]) -> list[str]:
    """The measures that some model has, or has a reason to lack."""
    return [
        key
        for key in keys
        if key in OF_THE_MATRIX
        or any(getattr(each, key) is not None for each in estimates)
        or (key == "auc" and any(each.pooled_auc is not None for each in estimates))
    ]


def _in_full(estimates: Sequence[Estimate]) -> Table:
    keys = _known(estimates, MEASURES)
    rows = tuple(
        (Capitalised(measure_name(key)), *(_bounded(each, key) for each in estimates)) for key in keys
    )
    names = headings("value") if len(estimates) == 1 else tuple(map(subject, estimates))
    caption = _caption("measures", estimates)
    return Table(caption, (*headings("measure"), *names), rows, notes=_notes(estimates, keys))


def _in_short(estimates: Sequence[Estimate]) -> Table:
    keys = _known(estimates, IN_SHORT)
    rows = tuple((subject(each), *(Number(getattr(each, key), "3") for key in keys)) for each in estimates)
    header = (*headings("model"), *(Capitalised(measure_name(key)) for key in keys))
    notes = (*_notes(estimates, keys), Message("report.models_in_json"))
    return capped(Table(Message("report.caption.measures"), header, rows, notes=notes))


def _per_class(estimate: Estimate, models: int) -> Table:
    classes = estimate.per_class or {}
    has_auc = any(figures.auc is not None for figures in classes.values())
    keys = (*OF_A_CLASS, "auc") if has_auc else OF_A_CLASS
    is_bounded = len(classes) <= MOST_BOUNDED_CLASSES
    rows = tuple(
        (
            shortened(label),
            Number(figures.rows),
            *(
                _bounded(figures, key)
                if is_bounded and key in ("precision", "recall")
                else Number(getattr(figures, key), "3")
                for key in keys
            ),
        )
        for label, figures in classes.items()
    )
    header = (*headings("class", "rows"), *(Capitalised(measure_name(key)) for key in keys))
    caption = Message("report.caption.per_class" + ("" if models == 1 else "_of"), model=subject(estimate))
    return capped(Table(caption, header, rows))


def _bounded(figures: Estimate | ClassFigures, key: str) -> Number:
    style, bounds = measure_style(key), figures.bounds.get(key)
    is_known = bounds is not None and bounds.low is not None and bounds.high is not None
    return Number(
        getattr(figures, key), style, Range(bounds.low, bounds.high, style) if bounds and is_known else None
    )


def _caption(key: str, estimates: Sequence[Estimate]) -> Message:
    caption = Message(f"report.caption.{key}")
    levels = [each.interval.confidence for each in estimates if each.interval and each.bounds]
    return Message("report.caption.bounded", caption=caption, confidence=levels[0]) if levels else caption


def _notes(estimates: Sequence[Estimate], keys: Sequence[str]) -> tuple[Message, ...]:
    first = estimates[0]
    if first.positive is None:
        basis = Message("report.plain_mean", count=len(first.classes or ()))
    else:
        basis = Message("report.positive", label=shortened(first.positive))
    remarks = [
        (subject(each), text)
        for each in estimates
        for key, text in each.remarks.items()
        if key in keys or not (key in MEASURES or intervals.is_about(key))
    ]
    return (basis, *abridged(attributed(remarks, len(estimates)), MOST_NOTES))


def working(estimate: Estimate, names_model: bool, telling: Telling) -> Iterator[Block]:
    """The measures are worked out for a given matrix, and for the first test only."""
    matrix = estimate.workings.get("matrix")
    if matrix and (estimate.design.source == "given" or telling.is_new("matrix working")):
        title = intervals.titled(Message("report.working.measures"), estimate, names_model)
        yield worked(matrix, title, without=("error",))
