"""The section of a `test` or a `given`: the table of results, its warnings, the items and one chart."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message
from evaldsl.report.charts import selection
from evaldsl.report.document import Block
from evaldsl.report.grouping import case_of, headline_of
from evaldsl.report.labels import model_label, section_title
from evaldsl.report.sections import estimate_warnings, interval_tables, items, result_tables, subgroups
from evaldsl.report.sections.context import ReportContext, Section
from evaldsl.report.sections.estimate_summary import statement_answer, statement_name
from evaldsl.report.sections.remarks import aside
from evaldsl.report.sections.result_grid import result_grid
from evaldsl.results.records import Estimate

MAX_LISTED = 12
"""More estimates than this, on several tables or holdout shares, go in a grid of the primary measure."""


def estimates_section(estimates: Sequence[Estimate], context: ReportContext) -> Section:
    context.designs |= {name: each.design for each in estimates for name in (each.model, each.name)}
    title = section_title(statement_name(estimates), estimates[0].name)
    return Section(title, statement_answer(estimates), list(_blocks(estimates, context)), estimates)


def _blocks(estimates: Sequence[Estimate], context: ReportContext) -> Iterator[Block]:
    cases = dict.fromkeys(map(case_of, estimates))
    tables = tuple(dict.fromkeys(table for table, _ in cases))
    is_grid = len(cases) > 1 and len(estimates) > MAX_LISTED
    yield result_grid(estimates) if is_grid else result_tables.results_table(estimates)
    notes = context.once(*estimate_warnings.source_notes(estimates))
    if (seed := estimates[0].design.seed) not in (None, context.seed):
        context.seed = seed
        notes.append(Message("report.appendix.seed", seed=seed))
    if len(cases) == 1:
        yield from aside(
            [*notes, *result_tables.notes(estimates), *interval_tables.notes(estimates, context)]
        )
        yield from estimate_warnings.warnings_about(estimates, context)
    else:
        # A ranking of these models need not repeat their values.
        context.is_new((headline_of(estimates), tables, *dict.fromkeys(map(model_label, estimates))))
        if not is_grid:
            notes += interval_tables.training_size_note(estimates, context)
        yield from aside(notes)
        yield from estimate_warnings.grid_warnings(estimates, len(tables) > 1)
    if len(tables) == 1:
        if len(cases) == 1:
            yield from result_tables.learning_curve_table(estimates)
        if "intervals" not in context.entry.hidden or estimates[0].curve:
            yield from context.charts(selection.for_estimates, estimates)
    yield from items.estimate_blocks(estimates, context)
    yield from (subgroups.blocks if len(cases) == 1 else subgroups.labelled_blocks)(estimates, context)
