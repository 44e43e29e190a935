"""The chapter of a `test` or a `given`: errors, matrices, measures, intervals, pictures, working."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message
from evaldsl.report.chapters import errors, intervals, measures
from evaldsl.report.chapters.answers import answer, statement_name, subject
from evaldsl.report.chapters.telling import (
    Chapter,
    Telling,
    abreast,
    aside,
    grouped,
    named,
    warnings,
)
from evaldsl.report.document import Block, Matrix, Table, paragraph
from evaldsl.results.records import Estimate

MOST_DETAILED = 4
"""Estimates of one statement that get their own matrix and columns."""
MOST_WORKED = 2
MOST_CLASSES_ABREAST = 3


def chapter(estimates: Sequence[Estimate], telling: Telling) -> Chapter:
    several = len({(estimate.data, estimate.design.share) for estimate in estimates}) > 1
    blocks = [*aside(telling.once(*_cautions(estimates)))]
    blocks += _cases(estimates, telling) if several else _one_case(estimates, telling)
    return Chapter(named(statement_name(estimates), estimates[0].name), answer(estimates), blocks, estimates)


def _cautions(estimates: Sequence[Estimate]) -> Iterator[Message]:
    """What the reader must know of where the predictions came from."""
    design = estimates[0].design
    sources = grouped((estimate.design.source, subject(estimate)) for estimate in estimates)
    if "rules" in sources:
        yield Message("report.caution.rules")
    if elsewhere := list(dict.fromkeys(sources.get("elsewhere", ()))):
        key = "out_of_fold" if design.strategy == "folds" else "elsewhere"
        yield Message(f"report.caution.{key}", models=elsewhere, count=len(elsewhere))
        if design.strategy == "all":
            yield Message("report.caution.use_folds")
    if design.group:
        yield Message("report.caution.groups", column=design.group)


def _cases(estimates: Sequence[Estimate], telling: Telling) -> Iterator[Block]:
    """Several tables or holdout shares make one table."""
    by_table = grouped((estimate.data, estimate) for estimate in estimates)
    yield errors.grid(estimates)
    if len(estimates) <= MOST_DETAILED and len(by_table) > 1:
        for table, some in by_table.items():
            yield paragraph(Message("report.on_table", table=table))
            yield from (_cases if some[0].design.share != some[-1].design.share else _one_case)(some, telling)
        return
    names = [shortened_case(estimate, len(by_table) > 1) for estimate in estimates]
    notices = [(name, notice) for name, each in zip(names, estimates, strict=True) for notice in each.notices]
    yield from warnings(notices, len(set(names)))
    if len(by_table) == 1:
        yield from telling.pictures("for_estimates", estimates)


def shortened_case(estimate: Estimate, by_table: bool) -> str:
    return estimate.data or "" if by_table else subject(estimate)


def _one_case(estimates: Sequence[Estimate], telling: Telling) -> Iterator[Block]:
    first, is_detailed = estimates[0], len(estimates) <= MOST_DETAILED
    tables: list[Block] = [*errors.tables(estimates, is_detailed)]
    matrices = [
        block for each in estimates if is_detailed for block in measures.confusion(each, len(estimates))
    ]
    if len(estimates) == 1 and _are_narrow([*tables, *matrices]):
        tables, matrices = abreast([*tables, *matrices]), []
    yield from tables
    yield from aside(list(errors.explanations(estimates, telling)))
    yield from _warnings(estimates, "error")
    yield from abreast(matrices) if _are_narrow(matrices) else matrices
    yield from measures.costs(first, telling)
    yield from measures.tables(estimates, is_detailed)
    yield from _warnings(estimates, "measures")
    yield from intervals.blocks(estimates, is_detailed, telling)
    yield from _warnings(estimates, "interval")
    yield from telling.pictures("for_estimates", estimates)
    shown = estimates if len(estimates) <= MOST_WORKED else [min(estimates, key=lambda each: each.error)]
    for estimate in shown:
        yield from intervals.workings(estimate, len(estimates) > 1)
    yield from measures.working(shown[0], len(estimates) > 1, telling)


def _are_narrow(blocks: Sequence[Block]) -> bool:
    return all(
        (
            isinstance(block, Matrix)
            and len(block.labels) <= MOST_CLASSES_ABREAST
            and sum(len(str(label)) for label in block.labels) <= 24
        )
        or (isinstance(block, Table) and len(block.header) <= 4)
        for block in blocks
    )


def _warnings(estimates: Sequence[Estimate], place: str) -> Iterator[Block]:
    notices = [(subject(each), notice) for each in estimates for notice in each.notices]
    return warnings([pair for pair in notices if _place(pair[1].about) == place], len(estimates))


def _place(about: str) -> str:
    if about.startswith("interval"):
        return "interval"
    return "measures" if about in (*measures.MEASURES, "per_class", "confusion", "bounds") else "error"
