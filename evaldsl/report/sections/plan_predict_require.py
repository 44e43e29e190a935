"""The short sections of `plan`, `predict` and `require`."""

from collections.abc import Sequence
from math import floor, isfinite, log10

from evaldsl.diagnostics import Message
from evaldsl.diagnostics.number_format import round_half_up
from evaldsl.report.document import Block
from evaldsl.report.labels import section_title
from evaldsl.report.sections import items
from evaldsl.report.sections.context import ReportContext, Section
from evaldsl.report.sections.descriptions import class_counts_table
from evaldsl.report.sections.prediction_tables import predictions_table
from evaldsl.report.sections.remarks import aside, result_warnings
from evaldsl.report.sections.thresholds import shown_threshold
from evaldsl.results.records import Prediction, Requirement, SamplePlan

SMALL = 0.1
"""Below this, a value keeps three significant digits."""
MAX_UNCOUNTED = 10
"""A list of no more predictions than this needs no table of counts."""
RELATIONS = {"<=": "≤", ">=": "≥"}


def plan_section(plans: Sequence[SamplePlan], context: ReportContext) -> Section:
    (plan,) = plans
    answer = Message(
        "report.planned", count=plan.rows, margin=plan.margin, error=plan.error, confidence=plan.confidence
    )
    blocks: list[Block] = [
        *result_warnings(plans),
        *items.blocks(plans, context),
    ]
    return Section(section_title(Message("report.plan"), plan.name), answer, blocks, plans)


def prediction_section(predictions: Sequence[Prediction], context: ReportContext) -> Section:
    (made,) = predictions
    answer = Message(
        "report.predicted" if made.file else "workings.predicted",
        model=made.model,
        count=made.rows,
        file=made.file,
    )
    blocks: list[Block] = [
        *result_warnings(predictions),
        *([predictions_table(made)] if made.instances else []),
    ]
    if not made.instances or made.rows > MAX_UNCOUNTED:
        blocks.append(class_counts_table(Message("report.caption.predicted"), made.class_counts))
    if made.threshold is not None:
        blocks += aside([Message("thresholds.predicted", threshold=shown_threshold(made.threshold))])
    blocks += items.blocks(predictions, context)
    return Section(Message("report.prediction"), answer, blocks, predictions, concludes=False)


def requirement_section(requirements: Sequence[Requirement], context: ReportContext) -> Section:
    (required,) = requirements
    in_percent = context.entry.statement.rstrip().endswith("%")
    form = "reference" if required.bound_reference else "share" if in_percent else "number"
    condition = Message(
        f"report.required.{form}",
        reference=required.reference,
        relation=RELATIONS.get(required.relation, required.relation),
        bound=required.bound,
        other=required.bound_reference,
    )
    value = Message(f"report.required.found_{form}", **_rounded_values(required))
    key = "met" if required.met else "undefined" if None in (required.value, required.bound) else "missed"
    answer = Message(f"report.required.{key}", condition=condition, value=value)
    return Section(
        None, answer, [*result_warnings(requirements)], requirements, tone="good" if required.met else "bad"
    )


def _rounded_values(required: Requirement) -> dict[str, float | None]:
    """Round the value and the bound to three decimals, or to as many as tell them apart."""
    value, bound = required.value, required.bound
    if value is None or bound is None or not isfinite(value - bound):
        return {"value": value, "bound": bound}

    def rounded(number: float, places: int) -> float:
        is_small = 0 < abs(number) < SMALL
        return round_half_up(number, max(places, 2 - floor(log10(abs(number)))) if is_small else places)

    distinct = (each for each in range(3, 15) if round_half_up(value, each) != round_half_up(bound, each))
    places = next(distinct, 3)
    return {"value": rounded(value, places), "bound": rounded(bound, places)}
