"""The chapter of a `test` or a `given`: errors, matrices, measures, intervals, pictures, working."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message
from evaldsl.report.chapters import errors, intervals, matrices, measures, workings
from evaldsl.report.chapters.answers import answer, case, statement_name, subject
from evaldsl.report.chapters.telling import Chapter, Telling, abreast, aside, grouped, named, warnings
from evaldsl.report.document import Block, paragraph
from evaldsl.results.records import Estimate

MOST_DETAILED = 4
"""Estimates of one statement that get their own matrix and columns."""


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
    yield errors.grid(estimates)
    by_table = grouped((estimate.data, estimate) for estimate in estimates)
    if len(by_table) == 1:
        yield from _warnings(estimates, "error", "measures", "interval")
        yield from telling.pictures("for_estimates", estimates)
    elif len(estimates) <= MOST_DETAILED:
        for table, some in by_table.items():
            yield paragraph(Message("report.on_table", table=table), tone="label")
            yield from _blocks(some, telling)
    else:
        notices = [(each.data or "", notice) for each in estimates for notice in each.notices]
        yield from warnings(notices, len(by_table))


def _one_case(estimates: Sequence[Estimate], telling: Telling) -> Iterator[Block]:
    is_detailed = len(estimates) <= MOST_DETAILED
    counts: list[Block] = [*errors.tables(estimates, is_detailed)]
    confusions = [*matrices.confusions(estimates if is_detailed else ())]
    costs = [*matrices.costs(estimates[0], telling)]
    after_counts = [*aside([*errors.explanations(estimates, telling)]), *_warnings(estimates, "error")]
    figures = [*measures.summary(estimates, is_detailed)]
    by_class = [*measures.by_class(estimates if is_detailed else ()), *_warnings(estimates, "measures")]
    bounds = [*intervals.table(estimates if is_detailed else ())]
    after_bounds = [*aside(intervals.explanations(estimates, telling)), *_warnings(estimates, "interval")]
    if len(estimates) > 1:
        yield from [*counts, *after_counts, *abreast(confusions), *costs]
        yield from [*figures, *by_class, *bounds, *after_bounds]
    elif figures:
        yield from [*abreast([*counts, *confusions, *costs]), *after_counts]
        yield from [*abreast([*figures, *bounds]), *after_bounds, *by_class]
    else:
        yield from [*abreast([*counts, *bounds]), *after_counts, *after_bounds, *by_class]
    yield from telling.pictures("for_estimates", estimates)
    yield from workings.blocks(estimates, telling)


def _warnings(estimates: Sequence[Estimate], *places: str) -> Iterator[Block]:
    notices = [(subject(each), notice) for each in estimates for notice in each.notices]
    models = len(set(map(subject, estimates)))
    return warnings([(name, notice) for name, notice in notices if _place(notice.about) in places], models)


def _place(about: str) -> str:
    if about in intervals.SUBJECTS:
        return "interval"
    return "measures" if about in (*measures.SHOWN, "per_class", "confusion") else "error"
