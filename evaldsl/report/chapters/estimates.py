"""The chapter of a `test` or a `given`: errors, matrices, measures, intervals, pictures, working."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message
from evaldsl.report.chapters import cautions, errors, intervals, matrices, measures, workings
from evaldsl.report.chapters.answers import answer, case, statement_name, subject
from evaldsl.report.chapters.grid import grid
from evaldsl.report.chapters.telling import (
    Chapter,
    Telling,
    abreast,
    aside,
    grouped,
    is_narrow,
    named,
)
from evaldsl.report.document import Beside, Block, Stack, Table, paragraph
from evaldsl.results.records import Estimate

MOST_DETAILED = 4
"""Estimates of one statement that get their own matrix and columns."""
FEW_TESTS, FEW_ROWS = 4, 30
TALL = 6


def chapter(estimates: Sequence[Estimate], telling: Telling) -> Chapter:
    telling.designs |= {name: each.design for each in estimates for name in (each.model, each.name)}
    blocks = aside(telling.once(*cautions.of_sources(estimates)))
    blocks += _blocks(estimates, telling)
    return Chapter(named(statement_name(estimates), estimates[0].name), answer(estimates), blocks, estimates)


def _blocks(estimates: Sequence[Estimate], telling: Telling) -> Iterator[Block]:
    """Several tables or holdout shares make one table, unless they are very few."""
    if len(set(map(case, estimates))) == 1:
        yield from _one_case(estimates, telling)
        return
    yield grid(estimates)
    by_table = grouped((case(estimate)[0], estimate) for estimate in estimates)
    # A ranking of these models need not repeat the grid.
    telling.is_new(("error", tuple(by_table), *dict.fromkeys(map(subject, estimates))))
    if len(by_table) > 1 and len(estimates) <= MOST_DETAILED:
        for table, some in by_table.items():
            yield paragraph(Message("report.on_table", table=table), tone="label")
            yield from _blocks(some, telling)
        return
    yield from aside([*intervals.training_part(estimates, telling)])
    yield from cautions.of_grid(estimates, len(by_table) > 1)
    if len(by_table) == 1:
        yield from telling.pictures("for_estimates", estimates)


def _one_case(estimates: Sequence[Estimate], telling: Telling) -> Iterator[Block]:
    first, detailed = estimates[0], estimates if len(estimates) <= MOST_DETAILED else ()
    # Among many tests, one on a handful of rows is about its error rate: its measures get one row.
    is_slight = telling.tests > FEW_TESTS and (first.rows or 0) < FEW_ROWS and first.predictions is not None
    counts = [*errors.tables(estimates, bool(detailed), is_slight)]
    squares = [*matrices.confusions(detailed), *matrices.costs(first, telling)]
    bounds = [*intervals.table(detailed, is_slight)]
    pictures = telling.pictures("for_estimates", estimates)
    of_counts, of_bounds = (
        [*errors.explanations(estimates, telling)],
        intervals.explanations(estimates, telling, bool(detailed)),
    )
    if len(estimates) == 1:
        yield from [*_packed([*counts, *squares, *bounds]), *aside([*of_counts, *of_bounds])]
        yield from cautions.beside(estimates, telling, "error", "interval")
    else:
        yield counts[0]
        yield from cautions.beside(estimates, telling, "error")
        if pictures and any(each.interval for each in estimates):
            yield pictures.pop(0)  # The intervals side by side.
        yield from [*_packed([*counts[1:], *squares]), *aside(of_counts), *bounds, *aside(of_bounds)]
        yield from cautions.beside(estimates, telling, "interval")
    if detailed and not is_slight:
        yield from measures.in_full(estimates)
    else:
        yield from measures.in_short(estimates, bool(detailed))
    yield from cautions.beside(estimates, telling, "measures")
    yield from [*errors.learning(estimates), *pictures]
    yield from workings.blocks(estimates, telling)


def _packed(tables: Sequence[Block]) -> list[Block]:
    """A tall table of folds has room beside it for two more."""
    if (
        len(tables) > 2
        and isinstance(first := tables[0], Table)
        and len(first.rows) >= TALL
        and all(map(is_narrow, tables))
    ):
        return [Beside((first, Stack(tuple(tables[1:3])))), *abreast(tables[3:])]
    return abreast(tables)
