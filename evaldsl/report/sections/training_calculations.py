"""The item `working` after `describe`: 1R's errors by attribute, and the gain of each first split."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message, Text
from evaldsl.report.document import Block, Cell, Number, Rows, Table
from evaldsl.report.equation_builder import build_equations
from evaldsl.report.labels import column_headings
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.layout import MAX_ASKED_ROWS, limited_table
from evaldsl.report.sections.model_text import model_name, rule_text, test_text
from evaldsl.report.text_formatting import shorten
from evaldsl.results.learner_calculations import OneRWorking, Split, SplitsWorking
from evaldsl.results.records import Description, TableSummary

MAX_CLASSES = 7
"""With more classes than this, the table of branches gives only their sizes."""
SPLIT_STEPS = ("entropy_after", "information_gain", "split_information", "gain_ratio")


def of_models(models: Sequence[Description], context: ReportContext) -> Iterator[Block]:
    for model in models:
        name = model_name(model, models)
        if isinstance(model.working, OneRWorking):
            yield _oner_table(model.working, name)
        elif model.working:
            yield from _split_blocks(model.working, name)


def of_tables(tables: Sequence[TableSummary], context: ReportContext) -> Iterator[Block]:
    for table in tables:
        yield from _split_blocks(table.working, shorten(table.data))


def _headings(*keys: str) -> list[Text]:
    return [Message(f"workings.column.{key}") for key in keys]


def _share(errors: int, rows: int) -> Message:
    return Message("workings.fraction", top=errors, bottom=rows)


def _oner_table(working: OneRWorking, model: str) -> Table:
    rows: Rows = []
    for attribute, rules in working.rules.items():
        whole = _share(sum(each.errors for each in rules), sum(each.rows for each in rules))
        for position, (rule, covered, errors) in enumerate(rules):
            name, total = ("", "") if position else (shorten(attribute), whole)
            rows.append([name, rule_text(rule), _share(errors, covered), total])
    notes = [Message("workings.oner.chosen", attribute=shorten(working.chosen))] if working.chosen else []
    header = [*column_headings("column"), *_headings("rule"), *column_headings("errors"), *_headings("total")]
    return limited_table(Message("workings.oner.caption", model=model), header, rows, notes, MAX_ASKED_ROWS)


def _split_blocks(working: SplitsWorking, name: str) -> Iterator[Block]:
    """Yield every split in tables, and the calculation of the chosen split or else the best one."""
    worked = {split.attribute: split.working for split in working.splits if split.working}
    if not worked:
        yield build_equations(working.entropy, Message("workings.split.entropy"))
        return
    example = working.chosen or max(worked, key=lambda each: worked[each].value("information_gain"))
    yield _branches_table(working, name)
    yield build_equations(worked[example], Message("workings.split.of", attribute=shorten(example)))
    yield _gains_table(working, name)


def _branches_table(working: SplitsWorking, name: str) -> Table:
    classes = working.classes if len(working.classes) <= MAX_CLASSES else ()
    rows: Rows = []
    for split in working.splits:
        if split.working:
            taken = [pair for pair in zip(split.tests, split.counts.tolist(), strict=True) if any(pair[1])]
            for (test, counts), entropy in zip(taken, split.working.values["branch_entropies"], strict=True):
                shown = (*counts[: len(classes)], sum(counts))
                rows.append([test_text(test), *map(Number, shown), Number(abs(float(entropy)), "4")])
    header = [*_headings("branch"), *(shorten(each, 24) for each in classes), *column_headings("rows")]
    caption = Message("workings.split.branches", name=name)
    return limited_table(caption, [*header, *_headings("entropy")], rows, limit=MAX_ASKED_ROWS)


def _gains_table(working: SplitsWorking, name: str) -> Table:
    has_cuts = any(split.corrected for split in working.splits)
    header = [*column_headings("column"), *_headings(*SPLIT_STEPS)]
    header += _headings("corrected_gain", "corrected_ratio") if has_cuts else []
    rows = [[shorten(split.attribute), *_gain_cells(split)][: len(header)] for split in working.splits]
    notes = [Message("workings.split.class_entropy", entropy=abs(working.entropy.value("entropy")))]
    if working.average_gain is not None and any(
        test.relation == "≤" for each in working.splits for test in each.tests[:1]
    ):
        notes.append(Message("workings.split.correction"))
    if refused := [shorten(split.attribute) for split in working.splits if not split.is_allowed]:
        notes.append(Message("workings.split.refused", attributes=refused))
    if working.chosen:
        chosen = shorten(working.chosen)
        notes.append(Message("workings.split.chosen", attribute=chosen, average=working.average_gain))
    table = limited_table(Message("workings.split.gains", name=name), header, rows, notes, MAX_ASKED_ROWS)
    splits = working.splits[:MAX_ASKED_ROWS]
    return table._replace(strong=[at for at, each in enumerate(splits) if each.attribute == working.chosen])


def _gain_cells(split: Split) -> list[Cell]:
    values = [abs(split.working.value(step)) if split.working else None for step in SPLIT_STEPS]
    corrected = (split.corrected or values[1::2]) if split.is_allowed else (None, None)
    return [Number(value, "4") for value in (*values, *corrected)]
