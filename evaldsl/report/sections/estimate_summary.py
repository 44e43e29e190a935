"""Names a test's design, and states its result in one sentence."""

from collections import Counter
from collections.abc import Sequence

from evaldsl.diagnostics import Message
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.report.grouping import case_of, estimates_by_case, headline_of
from evaldsl.report.labels import (
    averaged_name,
    estimated_name,
    measure_value,
    model_label,
    table_name,
)
from evaldsl.results.records import Estimate
from evaldsl.stats.error_intervals import FINAL_MODEL

_OWN_WORDING = {"error": "", "mean_cost": "_cost"}
"""The suffixes of the catalogue's sentences for the default headlines. Other measures share `_measure`."""


def design_name(design: EvaluationDesign) -> Message:
    key = "_".join(filter(None, (design.strategy, design.manner)))
    parts = {"against": design.against, "table": table_name(design.against or "")}
    name = Message(f"report.design.{key}", folds=design.folds, share=design.share, **parts)
    if design.repeats > 1:
        return Message("report.design.repeated", design=name, repeats=design.repeats)
    return name


def statement_name(estimates: Sequence[Estimate]) -> Message:
    design = estimates[0].design
    if len(tables := {estimate.design.against for estimate in estimates}) > 1:
        return Message("report.design.on_tables", count=len(tables))
    shares = list(dict.fromkeys(estimate.design.share for estimate in estimates))
    each = [Message("report.design.share", share=share) for share in shares]
    return Message("report.design.shares", shares=each) if len(shares) > 1 else design_name(design)


def best_estimate(estimates: Sequence[Estimate]) -> Estimate:
    return min(estimates, key=Estimate.rank)


def statement_answer(estimates: Sequence[Estimate]) -> Message:
    if len(set(map(case_of, estimates))) > 1:
        return _multi_case_answer(estimates)
    best, leaders = best_estimate(estimates), _best_models(estimates)
    key = "single" if len(estimates) == 1 else "lowest"
    return Message(
        f"report.answer.{key}{_OWN_WORDING.get(best.headline, '_measure')}",
        model=model_label(best),
        error=best.error,
        measure=averaged_name(best.headline, best.positive is not None),
        value=measure_value(best.headline, best.measures[best.headline]),
        evidence=_evidence_clause(best),
        design=design_name(best.design),
        claim=_interval_clause(best, best.headline),
        count=len(leaders),
        leaders=leaders,
        models=len(estimates),
        selection=_selection_clause(best, estimates),
    )


def multi_statement_answer(estimates: Sequence[Estimate]) -> Message:
    """Return one sentence for several statements that each have one estimate."""
    key = headline_of(estimates)
    estimates = [each for each in estimates if key in each.measures]
    best = max(estimates, key=lambda each: each.evidence)
    return Message(
        "report.answer.span" if key == "error" else "primary_measure.span",
        count=len(estimates),
        model=model_label(best),
        value=measure_value(key, best.measures[key]),
        design=_evidence_clause(best) if best.design.source == "given" else design_name(best.design),
        claim=_interval_clause(best, key),
        **_extremes(estimates, key),
    )


def _extremes(estimates: Sequence[Estimate], key: str) -> dict[str, Message]:
    values = [each.measures[key] for each in estimates if key in each.measures]
    low, high = measure_value(key, min(values)), measure_value(key, max(values))
    return {"measure": estimated_name(key, estimates), "low": low, "high": high}


def _selection_clause(best: Estimate, estimates: Sequence[Estimate]) -> Message | str:
    """Say that the winner's values are optimistic if its interval meets another, so chance had a part."""
    key = best.headline
    ends = [(each.bounds[key].low, each.bounds[key].high) for each in estimates if key in each.bounds]
    low, high = best.bounds[key].low, best.bounds[key].high
    if low is None or high is None:
        return ""
    contenders = sum(
        start is not None and end is not None and start <= high and low <= end for start, end in ends
    )
    return Message("report.answer.selected", count=len(estimates)) if contenders > 1 else ""


def _best_models(estimates: Sequence[Estimate]) -> list[str]:
    least = min(map(Estimate.rank, estimates))
    return [model_label(estimate) for estimate in estimates if estimate.rank() == least]


def _multi_case_answer(estimates: Sequence[Estimate]) -> Message:
    """Summarise several tables or holdout shares by counting wins, since their errors do not average."""
    models, design = set(map(model_label, estimates)), statement_name(estimates)
    cases = estimates_by_case(estimates)
    primary = headline_of(estimates)
    if len(models) == 1:
        key = "report.answer.ranges" if primary == "error" else "primary_measure.ranges"
        return Message(
            key, model=models.pop(), cases=len(cases), design=design, **_extremes(estimates, primary)
        )
    wins = Counter(model for some in cases.values() for model in _best_models(some))
    most = max(wins.values())
    leaders = [model for model, count in wins.items() if count == most]
    return Message(
        "report.answer.most_often" if primary in _OWN_WORDING else "report.answer.most_often_measure",
        models=len(models),
        leaders=leaders,
        count=len(leaders),
        measure=estimated_name(primary, estimates),
        wins=most,
        cases=len(cases),
        design=design,
    )


def _evidence_clause(estimate: Estimate) -> Message:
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


def _interval_clause(estimate: Estimate, key: str) -> Message:
    if (interval := estimate.interval) is None:
        return Message("report.claim.none")
    bounds = estimate.bounds[key]
    form = interval.side if key == "error" else "cost" if key in _OWN_WORDING else "measure"
    of = _model_clause(estimate.design, bounds.method)
    low, high = (end if key == "error" else measure_value(key, end) for end in (bounds.low, bounds.high))
    measure = averaged_name(key, estimate.positive is not None)
    return Message(
        f"report.claim.{form}", confidence=interval.confidence, measure=measure, low=low, high=high, of=of
    )


def _model_clause(design: EvaluationDesign, method: str | None) -> Message | str:
    """Say which model an interval is for, where the tested model is not the one that would be used."""
    if method == FINAL_MODEL:
        return Message("report.claim.of_final_model")
    if design.trained and design.share:
        return Message("report.claim.of_tested_model", share=round(1 - design.share, 3))
    return ""
