"""Assembles the sections of all of a script's results into one document."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from evaldsl.diagnostics import Message, Text
from evaldsl.report.document import (
    Beside,
    Block,
    Bullets,
    Document,
    Heading,
    Paragraph,
    PictureFallback,
    Stack,
    Table,
    paragraph,
)
from evaldsl.report.grouping import headline_of, split_by_measure
from evaldsl.report.sections import (
    appendix,
    comparisons,
    data_and_models,
    descriptions,
    estimates,
    plan_predict_require,
)
from evaldsl.report.sections.calculations import without_repeats
from evaldsl.report.sections.content import content_blocks
from evaldsl.report.sections.context import ReportContext, Section
from evaldsl.report.sections.estimate_summary import multi_statement_answer
from evaldsl.report.sections.overview import is_single_case, overview_table
from evaldsl.report.sections.remarks import warning_paragraphs
from evaldsl.report.text_formatting import format_text
from evaldsl.results.records import Entry, Estimate, Outcome, Result
from evaldsl.results.report_items import shows_script

HEADLINE_WARNINGS = ("target-leak", "group-leak", "duplicate-rows")
"""From the check of a statement, these cast doubt on the main answer, so they follow it directly."""
MAX_CONCLUSION_SENTENCES = 4
"""With more conclusions than this, the estimates go in one table instead of a sentence each."""
SECTION_BUILDERS: dict[str, Callable[[Any, ReportContext], Section]] = {
    "estimate": estimates.estimates_section,
    "comparison": comparisons.comparisons_section,
    "ranking": comparisons.ranking_section,
    "description": descriptions.models_section,
    "table": descriptions.tables_section,
    "plan": plan_predict_require.plan_section,
    "prediction": plan_predict_require.prediction_section,
    "requirement": plan_predict_require.requirement_section,
}
PRIORITIES = {"ranking": 1, "comparison": 1, "requirement": 2}
LOWEST_PRIORITY = 3

EntrySections = tuple[Entry, list[Section]]


def compose(outcome: Outcome, brief: bool = False) -> Document:
    """Return the report. A brief one, for the terminal, has no charts and no appendix."""
    context = ReportContext(brief, any(map(_is_trained, outcome.results)))
    by_entry = list(_build_sections(outcome.entries, context))
    sections = [section for _, some in by_entry for section in some]
    conclusions = [section for section in sections if section.concludes] or sections
    sole = conclusions[0] if len(conclusions) == 1 else None
    blocks = list(_opening(conclusions, sum(bool(entry.data) for entry in outcome.entries) > 1))
    notices = (notice for entry in outcome.entries for notice in entry.notices)
    blocks[1:1] = warning_paragraphs(
        ((each.data or "", each) for each in notices if each.code in HEADLINE_WARNINGS),
        _count_data_sets(outcome.results),
    )
    blocks += without_repeats(_body(by_entry, sole, context, outcome.language))
    with_advice = brief and bool(outcome.script_name)  # A call such as `evaluate` has no script to change.
    if not with_advice:
        blocks = list(_without_advice(blocks, outcome.language))
    if not brief:
        blocks += appendix.blocks(outcome) if shows_script(outcome.entries) else ()
    return Document(
        _title(outcome, brief), outcome.author, outcome.language, tuple(blocks), not brief, with_advice
    )


def _without_advice(blocks: Sequence[Block], language: str) -> Iterator[Block]:
    """Drop the sentences that are only advice on the script, and the paragraphs that this leaves empty."""

    def kept(sentences: Sequence[Text]) -> tuple[Text, ...]:
        return tuple(each for each in sentences if format_text(each, language))

    for block in blocks:
        if isinstance(block, Beside | Stack | PictureFallback):
            yield block._replace(blocks=tuple(_without_advice(block.blocks, language)))
        elif isinstance(block, Table):
            yield block._replace(notes=kept(block.notes))
        elif not isinstance(block, Paragraph):
            yield block
        elif sentences := kept(block.sentences):
            yield block._replace(sentences=sentences)


def _is_trained(result: Result) -> bool:
    if isinstance(result, Estimate):
        return result.design.source == "trained" and not result.design.trains_only_threshold
    return result.kind in ("description", "prediction", "table")


def _title(outcome: Outcome, brief: bool) -> Text | None:
    return outcome.title or (None if brief else Message("report.title"))


def _build_sections(entries: Sequence[Entry], context: ReportContext) -> Iterator[EntrySections]:
    script_section = None
    for entry in entries:
        script_section = _script_section(entry) or script_section
        context.entry = entry
        sections = [SECTION_BUILDERS[some[0].kind](some, context) for some in split_by_measure(entry.results)]
        yield entry, [section._replace(script_section=script_section) for section in sections]


def _script_section(entry: Entry) -> str | None:
    return entry.passage.text if entry.passage and entry.passage.kind == "section" else None


def _opening(sections: list[Section], changes_data: bool) -> Iterator[Block]:
    """Yield the report's main answer in one sentence, and then the other conclusions."""
    if not sections:
        yield paragraph(Message("report.no_results"), tone="lead")
        return
    if changes_data and len({section.script_section for section in sections}) > 1:
        sections = [section._replace(answer=_answer_with_section(section)) for section in sections]
    lead = _lead_answer(sections)
    yield paragraph(lead, tone="lead")
    tabled = list(filter(is_single_case, sections))
    has_table = len(sections) > MAX_CONCLUSION_SENTENCES and len(tabled) > 2
    rest = [each for each in sections if each.answer is not lead and not (has_table and is_single_case(each))]
    if has_table:
        yield from _answer_blocks([section for section in rest if _priority(section) < LOWEST_PRIORITY])
        yield overview_table(tabled)
        rest = [section for section in rest if _priority(section) == LOWEST_PRIORITY]
    yield from _answer_blocks(rest)


def _lead_answer(sections: Sequence[Section]) -> Message:
    """Return the conclusion with top priority or, if all are estimates, the best supported one."""
    first = min(sections, key=_priority)
    if first.kind == "comparison":
        # The same models may be compared again after a sounder test.
        alike = (each for each in sections if each.kind == "comparison" and _subject(each) == _subject(first))
        return max(alike, key=lambda each: min(pair.evidence for pair in each.comparisons)).answer
    tests = [(each, section) for section in sections for each in section.estimates]
    if _priority(first) < LOWEST_PRIORITY or not tests:
        return first.answer
    key = headline_of([each for each, _ in tests])
    differ = len({each.measures.get(key) for each, _ in tests} - {None}) > 1
    _, strongest = max(tests, key=lambda pair: pair[0].evidence)
    if len(strongest.results) == 1 and differ and strongest.estimates[0].headline == key:
        return multi_statement_answer([each for each, _ in tests])
    return strongest.answer


def _subject(section: Section) -> set[tuple[str, frozenset[str], str | None]]:
    return {(pair.measure, frozenset((pair.a, pair.b)), pair.data) for pair in section.comparisons}


def _answer_blocks(sections: Sequence[Section]) -> Iterator[Block]:
    if answers := tuple(section.answer for section in sorted(sections, key=_priority)):
        yield Bullets(answers) if len(answers) > 1 else Paragraph(answers)


def _answer_with_section(section: Section) -> Message:
    """Return the answer, preceded by the title of the script's `section` that it comes from."""
    if section.script_section is None or section.kind == "plan":
        return section.answer
    key = "after_sentence" if section.script_section.endswith(tuple(".:?!")) else "in_section"
    return Message(f"report.{key}", section=section.script_section, answer=section.answer)


def _priority(section: Section) -> int:
    """Return the sort key of a conclusion: missed requirements, then verdicts, then met requirements."""
    return 0 if section.tone == "bad" else PRIORITIES.get(section.kind, LOWEST_PRIORITY)


def _body(
    by_entry: Sequence[EntrySections], sole: Section | None, context: ReportContext, language: str
) -> Iterator[Block]:
    """Yield the script's entries in order. `sole` is the report's only conclusion, if it has just one."""
    titled = sum(section.title is not None for _, sections in by_entry for section in sections)
    is_short = sum(section.concludes for _, sections in by_entry for section in sections) <= 2
    level: Literal[1, 2] = 1
    follows_conclusions, follows_section = sole is None and titled > 0, False
    for entry, sections in by_entry:
        script_section, preamble = _script_section(entry), list(_preamble(entry, context, language))
        if script_section:
            yield Heading(script_section)
            level = 2
        elif follows_conclusions and preamble and not sections:
            yield Heading(Message("report.setting"))
        elif follows_section and entry.data and not sections:
            yield Heading(Message("report.other_data"), level)
        follows_section = bool(sections) or (follows_section and not (script_section or preamble))
        follows_conclusions &= not (script_section or preamble or sections)
        for section in sections:
            if section.title and (titled > 1 or sole is None):
                yield Heading(section.title, level)
            was_just_stated = is_short and section.kind == "estimate" and section.script_section is None
            if section is not sole and not was_just_stated:
                yield paragraph(section.answer, tone=section.tone)
            yield from preamble
            yield from section.blocks
            preamble = []
        yield from preamble


def _preamble(entry: Entry, context: ReportContext, language: str) -> Iterator[Block]:
    """Yield the entry's notes, tables and models, which precede its results."""
    if entry.passage:
        yield from content_blocks(entry.content, language, _paragraphs)
    yield from data_and_models.data_blocks(entry.data, context)
    yield from data_and_models.model_blocks(entry.models, context)
    yield from data_and_models.inline_data_blocks(entry, context)
    yield from warning_paragraphs(
        ((each.data or "", each) for each in entry.notices if each.code not in HEADLINE_WARNINGS),
        _count_data_sets(entry.results),
    )


def _count_data_sets(results: Sequence[Result]) -> int:
    return len({getattr(result, "data", None) for result in results} - {None})


def _paragraphs(text: str) -> Iterator[Block]:
    return (Paragraph((part,)) for part in text.split("\n\n") if part.strip())
