"""Tables of errors: by model, by fold, and by table or holdout share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean, median

import numpy as np

from evaldsl.diagnostics import Message, Text
from evaldsl.report.chapters.answers import case, interval_heading, interval_range, subject
from evaldsl.report.chapters.telling import Telling, abridged, capped, grouped, headings, measure_name
from evaldsl.report.document import Capitalised, Cell, Number, Table, Undrawn
from evaldsl.report.wording import shortened
from evaldsl.results.records import Estimate

MOST_FOLDS = 20
MOST_BOUNDED_COLUMNS = 3
MOST_COLUMNS = 6
VISIBLE_GAP = 0.0005

Row = tuple[Cell, ...]


def tables(estimates: Sequence[Estimate], is_detailed: bool) -> Iterator[Table]:
    first = estimates[0]
    folds = _by_fold(estimates) if is_detailed and len(first.fold_rates or ()) > 1 else None
    if len(estimates) > 1:
        yield _by_model(estimates)
    elif folds is None or (first.n and not folds.strong):
        yield _totals(first)
    if folds:
        yield folds


def _totals(estimate: Estimate) -> Table:
    counts = {"rows_tested": estimate.rows, "errors": estimate.errors}
    if estimate.n != estimate.rows:
        counts = {"rows_tested": estimate.rows, "predictions": estimate.n, "errors": estimate.errors}
    rows: list[Row] = [(*headings(key), Number(count)) for key, count in counts.items() if count is not None]
    rows += [(*headings(key), Number(getattr(estimate, key), "percent")) for key in ("error", "accuracy")]
    return Table(Message("report.caption.errors"), headings("figure", "value"), tuple(rows), (len(rows) - 2,))


def _by_model(estimates: Sequence[Estimate]) -> Table:
    first, has_costs = estimates[0], estimates[0].costs is not None
    rows = tuple(
        (
            subject(estimate),
            Number(estimate.errors),
            Number(estimate.error, "percent"),
            interval_range(estimate.interval) or Number(None),
            Number(estimate.accuracy, "percent"),
            *([Number(estimate.mean_cost, "3")] if has_costs else []),
        )
        for estimate in estimates
    )
    header = (*headings("model", "errors", "error"), interval_heading(estimates), *headings("accuracy"))
    header += (Capitalised(measure_name("mean_cost")),) if has_costs else ()
    key = "by_model" if first.n == first.rows else "by_model_repeated"
    return capped(Table(Message(f"report.caption.{key}", rows=first.rows, n=first.n), header, rows))


def _by_fold(estimates: Sequence[Estimate]) -> Table | None:
    design, count = estimates[0].design, len(estimates[0].fold_rates or ())
    if design.strategy == "loo":
        return None
    if count <= MOST_FOLDS and (design.repeats == 1 or design.folds == 1):
        return _listed(estimates, "repetition" if design.repeats > 1 else "fold", 1)
    if 1 < design.repeats <= MOST_FOLDS and count == design.repeats * design.folds:
        return _listed(estimates, "repetition", design.folds)
    return _spread(estimates)


def _listed(estimates: Sequence[Estimate], unit: str, together: int) -> Table:
    """A row for each run of `together` folds."""
    first = estimates[0]
    caption = Message(f"report.caption.by_{unit}")
    if first.fold_sizes is None:
        rates = [*(first.fold_rates or ()), first.fold_mean]
        labels = [*map(str, range(1, len(rates))), *headings("mean")]
        given = tuple((label, Number(rate, "percent")) for label, rate in zip(labels, rates, strict=True))
        return Table(caption, headings(unit, "error"), given, (len(given) - 1,))
    sizes = _summed(first.fold_sizes, together)
    wrong = [_summed(estimate.fold_errors or (), together) for estimate in estimates]
    rows: list[Row] = []
    for at, label in enumerate([*map(str, range(1, len(sizes))), *headings("total")]):
        shares = [Number(counts[at] / sizes[at], "percent") for counts in wrong]
        rows.append((label, Number(sizes[at]), *([Number(wrong[0][at])] if len(wrong) == 1 else []), *shares))
    names = headings("errors", "error") if len(wrong) == 1 else tuple(map(subject, estimates))
    if len(wrong) > 1:
        caption = Message(f"report.caption.rates_by_{unit}")
    return Table(caption, (*headings(unit, "rows"), *names), tuple(rows), (len(rows) - 1,))


def _summed(counts: Sequence[int], together: int) -> list[int]:
    """The sum of each run, and then of all."""
    return [*np.reshape(counts, (-1, together)).sum(axis=1).tolist(), sum(counts)]


def _spread(estimates: Sequence[Estimate]) -> Table:
    summaries = {"lowest": min, "median": median, "mean": fmean, "highest": max}
    rows = tuple(
        (*headings(key), *(Number(summary(each.fold_rates or ()), "percent") for each in estimates))  # type: ignore[operator]
        for key, summary in summaries.items()
    )
    caption = Message("report.caption.spread", count=len(estimates[0].fold_rates or ()))
    header = (*headings("fold"), *map(subject, estimates))
    return Table(caption, header, rows, notes=(Message("report.folds_in_json"),))


def explanations(estimates: Sequence[Estimate], telling: Telling) -> Iterator[Message]:
    if estimates[0].design.strategy == "loo":
        yield from telling.once(Message("report.single_row_folds"))
    yield from abridged([_choices(estimate) for estimate in estimates if estimate.chosen])
    for estimate in estimates:
        if estimate.fold_mean is not None and abs(estimate.fold_mean - estimate.error) >= VISIBLE_GAP:
            figures = {"pooled": estimate.error, "mean": estimate.fold_mean}
            yield Message("report.pooled_and_mean", model=subject(estimate), **figures)
            return


def _choices(estimate: Estimate) -> Message:
    """What a tuned model picked inside its training parts."""
    settings = Counter(tuple(chosen.items()) for chosen in estimate.chosen or ())
    picks = [
        Message(
            "report.picked",
            setting=" ".join(f"{name}={_typed(value)}" for name, value in setting),
            count=count,
        )
        for setting, count in settings.most_common()
    ]
    return Message("report.tuned", model=subject(estimate), picks=picks)


def _typed(value: float | bool | str) -> str:
    return (
        ("yes" if value else "no")
        if isinstance(value, bool)
        else f"{value:g}"
        if isinstance(value, float)
        else str(value)
    )


def learning(estimates: Sequence[Estimate]) -> Iterator[Undrawn]:
    """The learning curves as figures."""
    curves = {subject(each): each.curve for each in estimates[:MOST_COLUMNS] if each.curve}
    if curves:
        rows = tuple(
            (Number(points[0].rows), *(Number(point.error, "percent") for point in points))
            for points in zip(*curves.values(), strict=True)
        )
        yield Undrawn(
            (capped(Table(Message("report.caption.learning"), (*headings("training_rows"), *curves), rows)),)
        )


def grid(estimates: Sequence[Estimate]) -> Table:
    """The error rate of each model on each table, or at each holdout share."""
    cases = grouped((case(each), each) for each in estimates)
    models = grouped((subject(each), each) for each in estimates)
    if len(models) > MOST_COLUMNS:
        return _across_cases(models, len(cases))
    has_tables, has_shares = (len(set(axis)) > 1 for axis in zip(*cases, strict=True))
    is_bounded = len(models) <= MOST_BOUNDED_COLUMNS
    rows = []
    for (table, share), some in cases.items():
        found = {subject(each): each for each in some}
        labels: list[Cell] = [shortened(table or "")] * has_tables + [Number(share, "level")] * has_shares  # type: ignore[list-item]
        cells = (_rate(found.get(model), is_bounded) for model in models)
        rows.append((*labels, Number(some[0].rows), *cells))
    header: tuple[Text, ...] = (
        *headings(*["table"] * has_tables, *["share"] * has_shares, "rows_tested"),
        *models,
    )
    levels = [each.interval.confidence for each in estimates if each.interval and is_bounded]
    caption = (
        Message("report.caption.grid_bounded", confidence=levels[0])
        if levels
        else Message("report.caption.grid")
    )
    return capped(Table(caption, header, tuple(rows)))


def _rate(estimate: Estimate | None, is_bounded: bool) -> Number:
    if estimate is None:
        return Number(None)
    return Number(estimate.error, "percent", interval_range(estimate.interval) if is_bounded else None)


def _across_cases(models: dict[str, list[Estimate]], cases: int) -> Table:
    rows = []
    for model, some in models.items():
        rates = [each.error for each in some]
        rows.append((model, *(Number(rate, "percent") for rate in (fmean(rates), min(rates), max(rates)))))
    header = headings("model", "mean", "lowest", "highest")
    caption = Message("report.caption.across", count=cases)
    return capped(Table(caption, header, tuple(rows), notes=(Message("report.rest_in_json"),)))
