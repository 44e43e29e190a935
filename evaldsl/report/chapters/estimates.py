"""The chapter of a `test` or a `given`: errors, matrices, measures, intervals, pictures, working."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message, Notice, numeral
from evaldsl.report.chapters import errors, intervals, matrices, measures, workings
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
    warnings,
)
from evaldsl.report.document import Beside, Block, Stack, Table, paragraph
from evaldsl.results.records import Estimate

MOST_DETAILED = 4
"""Estimates of one statement that get their own matrix and columns."""
FEW_TESTS, FEW_ROWS = 4, 30
TALL = 6
ONLY_OF_THE_CLASSIC = "stats.classic_not_normal"
"""A warning about an interval that a grid does not show."""
RECALLED = ("no-better-than-majority", "normal-approximation")


def chapter(estimates: Sequence[Estimate], telling: Telling) -> Chapter:
    blocks = aside(telling.once(*_cautions(estimates)))
    blocks += _blocks(estimates, telling)
    return Chapter(named(statement_name(estimates), estimates[0].name), answer(estimates), blocks, estimates)


def _cautions(estimates: Sequence[Estimate]) -> Iterator[Message]:
    """What the reader must know of where the predictions came from."""
    strategy = estimates[0].design.strategy
    sources = grouped((estimate.design.source, subject(estimate)) for estimate in estimates)
    if "rules" in sources:
        yield Message("report.caution.rules")
    if elsewhere := list(dict.fromkeys(sources.get("elsewhere", ()))):
        key = "out_of_fold" if strategy == "folds" else "elsewhere"
        yield Message(f"report.caution.{key}", models=elsewhere, count=len(elsewhere))
        if strategy == "all":
            yield Message("report.caution.use_folds")


def _blocks(estimates: Sequence[Estimate], telling: Telling) -> Iterator[Block]:
    """Several tables or holdout shares make one table, unless they are very few."""
    if len(set(map(case, estimates))) == 1:
        yield from _one_case(estimates, telling)
        return
    yield grid(estimates)
    by_table = grouped((estimate.data, estimate) for estimate in estimates)
    if len(by_table) > 1 and len(estimates) <= MOST_DETAILED:
        for table, some in by_table.items():
            yield paragraph(Message("report.on_table", table=table), tone="label")
            yield from _blocks(some, telling)
        return
    cases = grouped((case(estimate), estimate) for estimate in estimates)
    yield from warnings(
        [pair for some in cases.values() for pair in _of_case(some, len(by_table) > 1)], len(estimates)
    )
    if len(by_table) == 1:
        yield from telling.pictures("for_estimates", estimates)


def _of_case(estimates: Sequence[Estimate], names_table: bool) -> Iterator[tuple[str, Notice]]:
    """The warnings of one row of the grid, each under that row's name, and its model's unless all have it."""
    table, share = case(estimates[0])
    place = table or "" if names_table else numeral(share, "level", "en")
    for notice, models in grouped((notice, name) for name, notice in _notices(estimates)).items():
        if notice.message.key != ONLY_OF_THE_CLASSIC:
            names = [place] if len(models) == len(estimates) else [f"{model} ({place})" for model in models]
            yield from ((name, notice) for name in names)


def _notices(estimates: Sequence[Estimate]) -> Iterator[tuple[str, Notice]]:
    for estimate in estimates:
        for notice in estimate.notices:
            if not (notice.code == "no-better-than-majority" and estimate.model in ("majority", "ZeroR")):
                yield subject(estimate), notice


def _one_case(estimates: Sequence[Estimate], telling: Telling) -> Iterator[Block]:
    detailed = estimates if len(estimates) <= MOST_DETAILED else ()
    counts = [*errors.tables(estimates, bool(detailed))]
    squares = [*matrices.confusions(detailed), *matrices.costs(estimates[0], telling)]
    bounds = [*intervals.table(detailed)]
    if len(estimates) == 1:
        yield from _packed([*counts, *squares, *bounds])
        yield from aside(
            [*errors.explanations(estimates, telling), *intervals.explanations(estimates, telling)]
        )
        yield from _warnings(estimates, telling, "error", "interval")
    else:
        yield from [*counts, *aside([*errors.explanations(estimates, telling)])]
        yield from _warnings(estimates, telling, "error")
        yield from [*abreast(squares), *bounds, *aside(intervals.explanations(estimates, telling))]
        yield from _warnings(estimates, telling, "interval")
    # Among many tests, one on a handful of rows is about its error rate: the rest would be noise.
    is_slight = telling.tests > FEW_TESTS and (estimates[0].rows or 0) < FEW_ROWS and estimates[0].predictions
    yield from measures.in_short(estimates) if is_slight or not detailed else measures.in_full(estimates)
    yield from _warnings(estimates, telling, "measures")
    yield from errors.learning(estimates)
    yield from telling.pictures("for_estimates", estimates)
    yield from workings.blocks(estimates, telling, not is_slight)


def _packed(tables: Sequence[Block]) -> list[Block]:
    """A tall table of folds has room beside it for two more."""
    first = tables[0]
    if (
        len(tables) > 2
        and isinstance(first, Table)
        and len(first.rows) >= TALL
        and all(map(is_narrow, tables))
    ):
        return [Beside((first, Stack(tuple(tables[1:3])))), *tables[3:]]
    return abreast(tables)


def _warnings(estimates: Sequence[Estimate], telling: Telling, *places: str) -> Iterator[Block]:
    """A warning that an earlier test has spelled out is only recalled."""
    here = [(name, notice) for name, notice in _notices(estimates) if _place(notice.about) in places]
    known = [code for code in RECALLED if any(n.code == code for _, n in here) and not telling.is_new(code)]
    recalled = [
        (name, Notice("recalled", Message(f"report.again.{notice.code}")) if notice.code in known else notice)
        for name, notice in here
    ]
    return warnings(recalled, len(estimates))


def _place(about: str) -> str:
    if about in intervals.SUBJECTS:
        return "interval"
    return "measures" if about in (*measures.SHOWN, "per_class", "confusion") else "error"
