"""What a test was, and what it found, in one sentence."""

from collections.abc import Sequence

from evaldsl.diagnostics import Message
from evaldsl.evaluation.design import Design
from evaldsl.report.chapters.telling import grouped, heading, table_name
from evaldsl.report.document import Range
from evaldsl.report.wording import shortened
from evaldsl.results.records import Estimate, Interval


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
    return Message("report.column.interval_at", confidence=levels[0]) if levels else heading("interval")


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
    means = {model: sum(each.error for each in some) / len(some) for model, some in by_model.items()}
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
