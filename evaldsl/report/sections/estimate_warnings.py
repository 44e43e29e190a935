"""Selects the warnings and the caveats of a test."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message, WarningRecord, format_number
from evaldsl.report.document import Block
from evaldsl.report.grouping import case_of, estimates_by_case, group_pairs
from evaldsl.report.labels import model_label
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.remarks import aside, attribute_remarks, truncate_sentences, warning_paragraphs
from evaldsl.report.sections.thresholds import threshold_notes
from evaldsl.results.records import Estimate
from evaldsl.results.report_items import shown_items

MAX_THRESHOLD_NOTES = 20
TEXTBOOK_INTERVAL_WARNING = "stats.classic_not_normal"
"""This warning concerns an interval that the report does not always show."""
EXPLAINED_ONCE = ("no-better-than-majority", "normal-approximation")


def source_notes(estimates: Sequence[Estimate]) -> Iterator[Message]:
    """Yield the caveats that follow from where the predictions came from."""
    strategy = estimates[0].design.kind
    sources = group_pairs(
        ("elsewhere" if each.design.trains_only_threshold else each.design.source, model_label(each))
        for each in estimates
    )
    if "rules" in sources:
        yield Message("report.caution.rules")
    if elsewhere := list(dict.fromkeys(sources.get("elsewhere", ()))):
        key = "out_of_fold" if strategy.predefined else "elsewhere"
        yield Message(f"report.caution.{key}", models=elsewhere, count=len(elsewhere))
        if not strategy.trains_models:
            yield Message("report.caution.use_folds")
    yield from truncate_sentences(list(threshold_notes(estimates)), MAX_THRESHOLD_NOTES)


def grid_warnings(estimates: Sequence[Estimate], names_table: bool) -> Iterator[Block]:
    cases = estimates_by_case(estimates)
    return warning_paragraphs(
        [pair for some in cases.values() for pair in _case_warnings(some, names_table)], len(estimates)
    )


def _case_warnings(estimates: Sequence[Estimate], names_table: bool) -> Iterator[tuple[str, WarningRecord]]:
    """Yield the warnings of one row of the grid, naming the model too unless all models have it."""
    table, share = case_of(estimates[0])
    row_name = table or "" if names_table else format_number(share, "level", "en")
    for notice, models in group_pairs((notice, name) for name, notice in _named_warnings(estimates)).items():
        if notice.message.key != TEXTBOOK_INTERVAL_WARNING:
            names = (
                [row_name] if len(models) == len(estimates) else [f"{model} ({row_name})" for model in models]
            )
            yield from ((name, notice) for name in names)


def _named_warnings(estimates: Sequence[Estimate]) -> Iterator[tuple[str, WarningRecord]]:
    for estimate in estimates:
        for notice in estimate.notices:
            if not (notice.code == "no-better-than-majority" and estimate.model in ("majority", "ZeroR")):
                yield model_label(estimate), notice


def warnings_about(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    """Yield the warnings. Those that an earlier test explained get a short reminder."""
    shows_textbook = not {"intervals", "working"}.isdisjoint(shown_items(context.entry))
    is_wald = any("t" not in each.intervals for each in estimates)
    shows_wald = context.is_asked("intervals") or (shows_textbook and is_wald)
    here = [
        (name, notice)
        for name, notice in _named_warnings(estimates)
        if shows_wald or notice.message.key != TEXTBOOK_INTERVAL_WARNING
    ]
    codes = {_repeatable_code(notice) for _, notice in here}
    known = [code for code in EXPLAINED_ONCE if code in codes and not context.is_new(code)]
    by_known = group_pairs((_repeatable_code(notice) in known, (name, notice)) for name, notice in here)
    yield from warning_paragraphs(by_known.get(False, []), len(estimates))
    reminders = [(name, Message(f"report.again.{notice.code}")) for name, notice in by_known.get(True, [])]
    yield from aside(attribute_remarks(reminders, len(estimates)))


def _repeatable_code(notice: WarningRecord) -> str | None:
    """Return the warning's code, or None if it doubts the reported interval and is never shortened."""
    is_grave = notice.code == "normal-approximation" and notice.message.key != TEXTBOOK_INTERVAL_WARNING
    return None if is_grave else notice.code
