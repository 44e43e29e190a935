"""What a test found, in one sentence, and what many tests found, in one table."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from evaldsl.diagnostics import Message, Text
from evaldsl.evaluation.design import Design
from evaldsl.report.chapters.telling import Chapter, capped, grouped, headings, table_name
from evaldsl.report.document import Capitalised, Cell, Number, Range, Table
from evaldsl.report.wording import shortened
from evaldsl.results.records import Estimate, Interval

MOST_LISTED = 3
"""Models of one statement that get a row each in the overview."""


def design_name(design: Design) -> Message:
    key = "_".join(filter(None, (design.strategy, design.manner)))
    parts = {"against": design.against, "table": table_name(design.against or "")}
    name = Message(f"report.design.{key}", folds=design.folds, share=design.share, **parts)
    if design.repeats > 1:
        return Message("report.design.repeated", design=name, repeats=design.repeats)
    return name


def statement_name(estimates: Sequence[Estimate]) -> Message:
    design = estimates[0].design
    shares = list(dict.fromkeys(estimate.design.share for estimate in estimates))
    return Message("report.design.shares", shares=shares) if len(shares) > 1 else design_name(design)


def subject(estimate: Estimate) -> str:
    return shortened(estimate.model or estimate.name or "")


def case(estimate: Estimate) -> tuple[str | None, float | None]:
    """What tells a statement's estimates of one model apart: the table and the holdout share."""
    return estimate.data, estimate.design.share


def interval_heading(estimates: Sequence[Estimate]) -> Message:
    levels = [estimate.interval.confidence for estimate in estimates if estimate.interval]
    return Message("report.column.interval_at", confidence=levels[0]) if levels else headings("interval")[0]


def interval_range(interval: Interval | None, style: str = "percent") -> Range | None:
    return Range(interval.low, interval.high, style) if interval else None


def best_of(estimates: Sequence[Estimate]) -> Estimate:
    return min(estimates, key=_loss)


def _loss(estimate: Estimate) -> float:
    """Where the script declares costs, they are what counts."""
    return estimate.error if estimate.mean_cost is None else estimate.mean_cost


def answer(estimates: Sequence[Estimate]) -> Message:
    by_model = grouped((subject(estimate), estimate) for estimate in estimates)
    if len(by_model) < len(estimates):
        return _over_cases(by_model, statement_name(estimates))
    best = best_of(estimates)
    if len(estimates) == 1:
        values = {
            "error": best.error,
            "evidence": _evidence(best),
            "claim": _claim(best),
            "cost": best.mean_cost,
        }
        key = "single" if best.mean_cost is None else "single_with_cost"
        return Message(f"report.answer.{key}", model=subject(best), **values)
    leaders = [subject(estimate) for estimate in estimates if _loss(estimate) == _loss(best)]
    return Message(
        "report.answer.lowest" if best.mean_cost is None else "report.answer.cheapest",
        cost=best.mean_cost,
        count=len(leaders),
        leaders=leaders,
        models=len(estimates),
        error=best.error,
        design=design_name(best.design),
        claim=_claim(best),
    )


def _over_cases(by_model: dict[str, list[Estimate]], design: Message) -> Message:
    """Several tables, or several holdout shares."""
    means = {model: fmean(each.error for each in some) for model, some in by_model.items()}
    best = min(means, key=means.__getitem__)
    errors = [estimate.error for estimate in by_model[best]]
    tables = len({estimate.data for estimate in by_model[best]})
    return Message(
        "report.answer.ranges" if len(means) == 1 else "report.answer.lowest_mean",
        count=tables,
        model=best,
        models=len(means),
        mean=means[best],
        low=min(errors),
        high=max(errors),
        design=design,
    )


def _evidence(estimate: Estimate) -> Message:
    design = estimate.design
    if design.strategy == "fold_rates":
        return Message("report.evidence.folds", count=len(estimate.fold_rates or ()))
    if design.strategy == "rate":
        return Message("report.evidence.rate", count=estimate.n)
    unit = "rows" if estimate.n == estimate.rows else "predictions"
    counts = Message(f"report.evidence.{unit}", errors=estimate.errors, count=estimate.n)
    if design.source == "given":
        return counts
    return Message("report.evidence.tested", counts=counts, design=design_name(design))


def _claim(estimate: Estimate) -> Message:
    if (interval := estimate.interval) is None:
        return Message("report.claim.none")
    return Message(
        f"report.claim.{interval.side}", confidence=interval.confidence, low=interval.low, high=interval.high
    )


def overview(chapters: Sequence[Chapter]) -> Table:
    """The error rates of many statements."""
    listed = [pair for chapter in chapters for pair in _listed(chapter)]
    levels = {(each.interval.confidence, each.interval.side) for _, each in listed if each.interval}
    rows: list[tuple[Cell, ...]] = []
    for title, estimate in listed:
        interval = estimate.interval
        model = "" if estimate.design.source == "given" else subject(estimate)
        level = [Number(interval.confidence if interval else None, "level")] if len(levels) > 1 else []
        rows.append(
            (
                title,
                model,
                Number(estimate.error, "percent"),
                interval_range(interval) or Number(None),
                *level,
            )
        )
    last = (
        headings("interval", "confidence")
        if len(levels) > 1
        else (interval_heading([each for _, each in listed]),)
    )
    is_cut = any(len(chapter.results) > MOST_LISTED for chapter in chapters)
    notes = (Message("report.overview_lowest", most=MOST_LISTED),) if is_cut else ()
    header = (*headings("test", "model", "error"), *last)
    return capped(Table(Message("report.caption.overview"), header, tuple(rows), notes=notes))


def _listed(chapter: Chapter) -> Iterator[tuple[Text, Estimate]]:
    estimates = [result for result in chapter.results if isinstance(result, Estimate)]
    has_cases = len(set(map(case, estimates))) > 1
    if len(estimates) > MOST_LISTED:
        estimates = [best_of(estimates)]
    for position, estimate in enumerate(estimates):
        if has_cases:
            name = Message("report.design.on_table", design=design_name(estimate.design), table=estimate.data)
            yield Capitalised(name), estimate
        else:
            yield "" if position else chapter.title or "", estimate
