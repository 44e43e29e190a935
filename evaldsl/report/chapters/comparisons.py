"""The chapter of a `compare`: the verdict on pairs of models, or their ranking over many tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from evaldsl.diagnostics import Message
from evaldsl.report.chapters.answers import interval_range
from evaldsl.report.chapters.telling import (
    Chapter,
    Telling,
    abridged,
    aside,
    attributed,
    capped,
    grouped,
    headings,
    measure_name,
    measure_style,
    method_name,
    named,
    warnings_of,
)
from evaldsl.report.document import Block, Capitalised, Cell, Matrix, Number, Table, paragraph
from evaldsl.report.wording import shortened
from evaldsl.report.working import worked
from evaldsl.results.records import Comparison, Ranking
from evaldsl.stats.measures import MEASURES

MOST_PAIRS = 15
MOST_COLUMNS = 6
MOST_NAMED = 7
NOISE_DECIMALS = 12


def pairs_chapter(pairs: Sequence[Comparison], telling: Telling) -> Chapter:
    first = pairs[0]
    remarks = [(_pair_name(pair), text) for pair in pairs for text in pair.remarks.values()]
    blocks: list[Block] = [_pair_table(first) if len(pairs) == 1 else _many_table(pairs)]
    blocks += aside([*abridged(attributed(remarks, len(pairs))), *telling.once(*_explanations(pairs))])
    blocks += warnings_of(pairs)
    if len(pairs) == 1 and first.agreement:
        blocks.append(_agreement(first, first.agreement))
    blocks += telling.pictures("for_comparisons", pairs)
    two_best = set(list(_best_first(pairs))[:2])
    blocks += _workings(next((pair for pair in pairs if {pair.a, pair.b} == two_best), first))
    title = named(Message("report.comparison", measure=measure_name(first.measure)), first.name)
    return Chapter(title, _verdict(first) if len(pairs) == 1 else _joint_verdict(pairs), blocks, pairs)


def _pair_name(pair: Comparison) -> str:
    return f"{shortened(pair.a)} − {shortened(pair.b)}"


def _figure(value: float | None, measure: str) -> Message:
    return Message("report.rate" if measure_style(measure) == "percent" else "report.decimal", value=value)


def _verdict(pair: Comparison) -> Message:
    sides = list(zip((pair.a, pair.b), pair.values, strict=True))
    (first, one), (second, other) = reversed(sides) if pair.better == pair.b else sides
    key = "untested" if pair.p is None else "better" if pair.better else "not_shown"
    return Message(
        f"report.verdict.{key}",
        first=shortened(first),
        second=shortened(second),
        measure=measure_name(pair.measure),
        one=_figure(one, pair.measure),
        other=_figure(other, pair.measure),
        method=method_name(pair.method),
        p=pair.p_adjusted,
    )


def _loser(pair: Comparison) -> str:
    return pair.b if pair.better == pair.a else pair.a


def _joint_verdict(pairs: Sequence[Comparison]) -> Message:
    models = list(_best_first(pairs))
    wins = [(pair.better, _loser(pair)) for pair in pairs if pair.better]
    return _standing(models, wins, pairs[0].measure, pairs[0].confidence)


def _standing(
    models: Sequence[str], wins: Sequence[tuple[str, str]], measure: str, confidence: float
) -> Message:
    """The verdict on several models, told from the one that beats most."""
    values = {"measure": measure_name(measure), "confidence": confidence, "models": len(models)}
    if not wins:
        return Message("report.verdict.none", **values)
    beats = grouped(wins)
    best = max(models, key=lambda model: len(beats.get(model, ())))
    beaten = beats[best]
    leaders = [model for model in models if set(beats.get(model, ())) == set(beaten)]
    rest = [model for model in models if model not in (best, *beaten) and best not in beats.get(model, ())]
    if len(beaten) == len(models) - 1:
        key = "best"
    elif len(models) > MOST_NAMED:
        key = "many"
    else:
        key = "leaders" if len(leaders) > 1 else "ahead" if rest else "beats"
    names = {"leaders": leaders, "beaten": beaten, "rest": rest}
    short = {role: list(map(shortened, some)) for role, some in names.items()}
    counts = {"wins": len(beaten), "undecided": len(rest)}
    return Message(f"report.verdict.{key}", best=shortened(best), **short, **counts, **values)


def _pair_table(pair: Comparison) -> Table:
    """The default test, and the classic one where it stands beside it."""
    style = measure_style(pair.measure)
    rows = tuple(
        (
            Capitalised(method_name(test.method)),
            Number(test.difference, style),
            interval_range(test.interval, style) or Number(None),
            Number(test.statistic and round(test.statistic, NOISE_DECIMALS)),
            Number(test.p, "p"),
        )
        for test in filter(None, (pair, pair.beside))
    )
    header = (*headings("method", "difference"), _interval_heading(pair), *headings("statistic", "p"))
    caption = Message(
        "report.caption.pair", measure=measure_name(pair.measure), a=shortened(pair.a), b=shortened(pair.b)
    )
    return Table(caption, header, rows, (0,) if pair.beside else ())


def _interval_heading(pair: Comparison) -> Message:
    return Message("report.column.interval_at", confidence=pair.confidence)


def _many_table(pairs: Sequence[Comparison]) -> Table:
    if len(pairs) > MOST_PAIRS:
        return _standings(pairs)
    first, style = pairs[0], measure_style(pairs[0].measure)
    beside = list(dict.fromkeys(pair.beside.method for pair in pairs if pair.beside))
    rows = tuple(
        (
            _pair_name(pair),
            Number(pair.difference, style, interval_range(pair.interval, style)),
            Number(pair.p, "p"),
            Number(pair.p_adjusted, "p"),
            *([Number(pair.beside.p if pair.beside else None, "p")] if beside else []),
            shortened(pair.better) if pair.better else Message("report.not_shown"),
        )
        for pair in pairs
    )
    header = headings("pair", "difference", "p", "p_adjusted", *["p_classic"] * bool(beside), "better")
    caption = Message("report.caption.pairs", measure=measure_name(first.measure))
    notes = [_tested_by(pairs)]
    if any(pair.interval for pair in pairs):
        caption = Message("report.caption.bounded", caption=caption, confidence=first.confidence)
    if beside:
        notes.append(Message("report.classic_p", methods=list(map(method_name, beside))))
    return Table(caption, header, rows, notes=tuple(notes))


def _tested_by(pairs: Sequence[Comparison]) -> Message:
    methods = list(dict.fromkeys(method_name(pair.method) for pair in pairs))
    return Message("report.tested_by", methods=methods, pairs=len(pairs))


def _standings(pairs: Sequence[Comparison]) -> Table:
    measure, values = pairs[0].measure, _best_first(pairs)
    wins = Counter(pair.better for pair in pairs)
    losses = Counter(_loser(pair) for pair in pairs if pair.better)
    rows = tuple(
        (
            shortened(model),
            Number(values[model], measure_style(measure)),
            Number(wins[model]),
            Number(losses[model]),
        )
        for model in values
    )
    header = (*headings("model"), Capitalised(measure_name(measure)), *headings("wins", "losses"))
    notes = (_tested_by(pairs), Message("report.pairs_in_json"))
    return capped(Table(Message("report.caption.standings"), header, rows, notes=notes))


def _explanations(pairs: Sequence[Comparison]) -> Iterator[Message]:
    if any(pair.better is None for pair in pairs):
        yield Message("report.not_equal")
    if any(pair.beside for pair in pairs[:1]) and len(pairs) == 1:
        yield Message("report.beside")


def _agreement(pair: Comparison, counts: tuple[tuple[int, int], tuple[int, int]]) -> Matrix:
    caption = Message("report.caption.agreement")
    return Matrix(caption, shortened(pair.a), shortened(pair.b), headings("right", "wrong"), counts, False)


def _best_first(pairs: Sequence[Comparison]) -> dict[str, float | None]:
    """Each model's figure."""
    values = {
        name: value for pair in pairs for name, value in zip((pair.a, pair.b), pair.values, strict=True)
    }
    sign = -1 if MEASURES[pairs[0].measure].more_is_better else 1
    return dict(sorted(values.items(), key=lambda item: inf if item[1] is None else sign * item[1]))


def _workings(pair: Comparison) -> Iterator[Block]:
    for test in filter(None, (pair, pair.beside)):
        if test.working:
            names = {"a": shortened(pair.a), "b": shortened(pair.b)}
            title = Message("report.working.test", method=method_name(test.method), **names)
            # Beside a test that has its own working, the classic one is worked only as far as p.
            yield worked(test.working, title, "p" if test is not pair and pair.working else None)


def ranking_chapter(rankings: Sequence[Ranking], telling: Telling) -> Chapter:
    blocks = [block for ranking in rankings for block in _ranking_blocks(ranking, telling)]
    first = rankings[0]
    order = sorted(first.ranks, key=first.ranks.__getitem__)
    verdict = _standing(order, first.differing, first.measure, first.confidence)
    title = Message("report.ranking", measure=measure_name(first.measure), tables=len(first.tables))
    return Chapter(named(title, first.name), verdict, blocks, rankings)


def _ranking_blocks(ranking: Ranking, telling: Telling) -> Iterator[Block]:
    yield paragraph(
        Message("report.friedman", tables=len(ranking.tables), statistic=ranking.statistic, p=ranking.p),
        Message("report.nemenyi", gap=ranking.critical_difference, confidence=ranking.confidence),
    )
    yield from warnings_of([ranking])
    yield _ranks(ranking)
    if len(ranking.ranks) <= MOST_COLUMNS and telling.is_new(
        (ranking.measure, ranking.tables, *ranking.ranks)
    ):
        yield _scores(ranking)
    yield from telling.pictures("for_ranking", ranking)
    if ranking.working:
        yield worked(ranking.working, Message("report.working.ranking", method=method_name(ranking.method)))


def _ranks(ranking: Ranking) -> Table:
    means = dict(zip(ranking.ranks, np.mean(ranking.scores, axis=0), strict=True))
    wins = Counter(winner for winner, _ in ranking.differing)
    losses = Counter(loser for _, loser in ranking.differing)
    rows = tuple(
        (
            shortened(model),
            Number(ranking.ranks[model], "2"),
            Number(means[model], measure_style(ranking.measure)),
            Number(wins[model]),
            Number(losses[model]),
        )
        for model in sorted(ranking.ranks, key=ranking.ranks.__getitem__)
    )
    mean = Capitalised(Message("report.column.mean_of", measure=measure_name(ranking.measure)))
    return capped(
        Table(
            Message("report.caption.ranks"),
            (*headings("model", "rank"), mean, *headings("wins", "losses")),
            rows,
        )
    )


def _scores(ranking: Ranking) -> Table:
    style = measure_style(ranking.measure)
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        (shortened(table), *(Number(score, style) for score in scores))
        for table, scores in zip(ranking.tables, ranking.scores, strict=True)
    )
    caption = Capitalised(Message("report.caption.scores", measure=measure_name(ranking.measure)))
    return capped(Table(caption, (*headings("table"), *map(shortened, ranking.ranks)), rows))
