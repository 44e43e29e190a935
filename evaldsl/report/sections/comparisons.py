"""The section of a `compare`: tests on pairs of models, or their ranking over many tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from evaldsl.diagnostics import Message
from evaldsl.report.charts import selection
from evaldsl.report.charts.pairwise_differences import difference_charts
from evaldsl.report.document import Block, Bullets, Capitalised, Cell, Matrix, Number, Rows, Table, paragraph
from evaldsl.report.grouping import ComparisonsByCase, comparisons_by_case
from evaldsl.report.labels import (
    column_heading,
    column_headings,
    compared_name,
    measure_style,
    section_title,
    significance_test_name,
)
from evaldsl.report.sections import items
from evaldsl.report.sections.comparison_summary import (
    case_verdict,
    loser,
    multi_model_verdict,
    rope_width,
    values_best_first,
    verdict,
)
from evaldsl.report.sections.context import ReportContext, Section
from evaldsl.report.sections.layout import limited_table, table_from_columns
from evaldsl.report.sections.measure_cells import interval_cell, interval_heading, interval_range
from evaldsl.report.sections.remarks import aside, attribute_remarks, result_warnings, truncate_sentences
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Comparison, Ranking

MAX_PAIRS = 15
MAX_COLUMNS = 6
PROBABILITIES = ("a", "rope", "b")


def comparisons_section(pairs: Sequence[Comparison], context: ReportContext) -> Section:
    first, cases = pairs[0], comparisons_by_case(pairs)
    some = next(iter(cases.values()))
    blocks: list[Block] = []
    if len(cases) > 1 and len(some) > 1 and any(pair.better for pair in pairs):
        each = attribute_remarks(((name, case_verdict(own)) for name, own in cases.items()), len(cases))
        blocks.append(Bullets(tuple(truncate_sentences(each, MAX_PAIRS))))
    blocks.append(_pair_table(first) if len(pairs) == 1 and not first.probabilities else _pairs_table(cases))
    remarks = [
        (" · ".join(filter(None, (name, _pair_name(pair)))), text)
        for name, own in cases.items()
        for pair in own
        for text in pair.remarks.values()
    ]
    explanations = context.once(*_explanations(pairs, context))
    blocks += aside([*truncate_sentences(attribute_remarks(remarks, len(pairs))), *explanations])
    blocks += result_warnings(pairs)
    if len(pairs) == 1 and first.agreement:
        blocks.append(_agreement_matrix(first, first.agreement))
    blocks += context.charts(difference_charts, pairs)
    blocks += items.blocks(pairs, context)
    title = section_title(Message("report.comparison", measure=compared_name(first)), first.name)
    return Section(title, verdict(cases), blocks, pairs)


def _pair_name(pair: Comparison) -> str:
    return f"{shorten(pair.a)} − {shorten(pair.b)}"


def _pair_table(pair: Comparison) -> Table:
    """Return a table of the main test, and of the textbook test if one is reported with it."""
    style = _difference_style(pair)
    discordant = _discordant_pairs(pair)
    rows = tuple(
        (
            Capitalised(significance_test_name(test.method)),
            Number(test.difference, style),
            interval_cell(test.interval, style),
            discordant or Number(test.statistic, "3"),
            Number(test.p, "p"),
        )
        for test in filter(None, (pair, pair.beside))
    )
    header = list(column_headings("method", "difference", "discordant" if discordant else "statistic", "p"))
    header.insert(2, interval_heading(pair.confidence))
    return Table(_with_unit(_pair_caption(pair), pair), header, rows, (0,) if pair.beside else ())


def _discordant_pairs(pair: Comparison) -> Message | None:
    """Return the errors that only `a` and only `b` make, which a paper gives for McNemar's exact test."""
    if pair.method != "mcnemar" or pair.agreement is None or pair.beside:
        return None
    (_, only_b), (only_a, _) = pair.agreement
    return Message("report.discordant_counts", first=only_a, second=only_b)


def _difference_style(pair: Comparison) -> str:
    style = measure_style(pair.measure)
    return "points" if style == "percent" else style


def _with_unit(caption: Message, pair: Comparison) -> Message:
    is_rate = _difference_style(pair) == "points"
    return Message("report.caption.in_points", caption=caption) if is_rate else caption


def _pair_caption(pair: Comparison) -> Message:
    return Message("report.caption.pair", measure=compared_name(pair), a=shorten(pair.a), b=shorten(pair.b))


def _pairs_table(cases: ComparisonsByCase) -> Table:
    """Return a row for each pair, leaving out the columns that would add no information."""
    pairs = [pair for some in cases.values() for pair in some]
    if len(cases) == 1 and len(pairs) > MAX_PAIRS and not pairs[0].has_baseline:
        return _wins_table(pairs)
    first, style = pairs[0], _difference_style(pairs[0])
    beside = list(dict.fromkeys(pair.beside.method for pair in pairs if pair.beside))
    is_family = len(pairs) > len(cases)
    case_column = "table" if first.part == pairs[-1].part else "test"
    is_bayesian = first.method == "bayesian"
    wanted = {case_column: len(cases) > 1, "pair": is_family, "difference": True, "p": not is_bayesian}
    wanted |= {"p_adjusted": is_family and not is_bayesian, "p_classic": bool(beside)}
    wanted |= dict.fromkeys(PROBABILITIES, is_bayesian) | {"better": True}
    keys = [key for key, is_wanted in wanted.items() if is_wanted]
    header = [
        _probability_heading(key, None if is_family else first)
        if key in PROBABILITIES
        else column_heading(key)
        for key in keys
    ]
    rows: Rows = []
    for label, some in cases.items():
        for pair in some:
            cells = {case_column: shorten(label) if pair is some[0] else "", **_pair_cells(pair, style)}
            rows.append([cells[key] for key in keys])
    caption = Message("report.caption.pairs", measure=compared_name(first))
    caption = _with_unit(caption if is_family else _pair_caption(first), first)
    notes = _method_notes(cases)
    if any(pair.interval for pair in pairs):
        key = "comparisons.credible" if is_bayesian else "report.caption.bounded"
        caption = Message(key, caption=caption, confidence=first.confidence)
    if beside:
        notes.append(Message("report.classic_p", methods=list(map(significance_test_name, beside))))
    return limited_table(caption, header, rows, notes)


def _probability_heading(key: str, sole_pair: Comparison | None) -> Message:
    if sole_pair and key != "rope":
        return Message("comparisons.column.named", model=shorten(getattr(sole_pair, key)))
    return Message(f"comparisons.column.{key}")


def _pair_cells(pair: Comparison, style: str) -> dict[str, Cell]:
    undecided = Message("report.not_shown" if pair.is_tested else "report.not_tested")
    if pair.probabilities:
        undecided = Message("comparisons.equivalent" if pair.is_equivalent else "comparisons.inconclusive")
    return {
        **{key: Number(getattr(pair.probabilities, key, None), "p") for key in PROBABILITIES},
        "pair": _pair_name(pair),
        "difference": Number(pair.difference, style, interval_range(pair.interval, style)),
        "p": Number(pair.p, "p"),
        "p_adjusted": Number(pair.p_adjusted, "p"),
        "p_classic": Number(pair.beside.p if pair.beside else None, "p"),
        "better": shorten(pair.better) if pair.better else undecided,
    }


def _method_notes(cases: ComparisonsByCase) -> list[Message]:
    methods = list(
        dict.fromkeys(significance_test_name(pair.method) for some in cases.values() for pair in some)
    )
    tests = max(sum(pair.p is not None for pair in some) for some in cases.values())
    notes = [Message("report.tested_by", methods=methods)]
    if tests > 1:
        notes.append(Message("report.holm", pairs=tests))
    if bayesian := next((pair for some in cases.values() for pair in some if pair.probabilities), None):
        notes.append(Message("comparisons.rope", width=rope_width(bayesian), confidence=bayesian.confidence))
    if len(cases) > 1:
        notes.append(Message("report.case_by_case", count=len(cases)))
    return notes


def _wins_table(pairs: Sequence[Comparison]) -> Table:
    measure, values = pairs[0].measure, values_best_first(pairs)
    numbers = [Number(value, measure_style(measure)) for value in values.values()]
    wins = [(pair.better, loser(pair)) for pair in pairs if pair.better]
    columns = _standings(list(values), {Capitalised(compared_name(pairs[0])): numbers}, wins)
    notes = (*_method_notes({"": list(pairs)}), Message("report.pairs_in_json"))
    return table_from_columns(Message("report.caption.standings"), columns.items(), notes)


def _standings(
    models: Sequence[str], columns: dict[Message, Sequence[Cell]], wins: Sequence[tuple[str, str]]
) -> dict[Message, Sequence[Cell]]:
    """Return the columns between those of the models' names and of their wins and losses."""
    won, lost = Counter(winner for winner, _ in wins), Counter(beaten for _, beaten in wins)
    return {
        column_heading("model"): [shorten(model) for model in models],
        **columns,
        column_heading("wins"): [Number(won[model]) for model in models],
        column_heading("losses"): [Number(lost[model]) for model in models],
    }


def _explanations(pairs: Sequence[Comparison], context: ReportContext) -> Iterator[Message]:
    designs = [context.designs.get(name) for pair in pairs if pair.data for name in (pair.a, pair.b)]
    if any(design and design.trained and not design.resampled for design in designs):
        # Cross-validation would train on the future, so it is no advice for a test in order of time.
        is_ordered = any(design and design.manner == "ordered" for design in designs)
        yield Message("ordering.these_fits" if is_ordered else "report.these_fits")
    if any(pair.better is None and pair.p is not None for pair in pairs):
        yield Message("report.not_equal")
    if len(pairs) == 1 and pairs[0].beside:
        yield Message("report.beside")


def _agreement_matrix(pair: Comparison, counts: tuple[tuple[int, int], tuple[int, int]]) -> Matrix:
    caption = Message("report.caption.agreement")
    return Matrix(caption, shorten(pair.a), shorten(pair.b), column_headings("right", "wrong"), counts, False)


def ranking_section(rankings: Sequence[Ranking], context: ReportContext) -> Section:
    blocks = [block for ranking in rankings for block in _ranking_blocks(ranking, context)]
    blocks += items.blocks(rankings, context)
    first = rankings[0]
    order = sorted(first.ranks, key=first.ranks.__getitem__)
    title = Message("report.ranking", measure=compared_name(first), tables=len(first.tables))
    answer = multi_model_verdict(order, first.differing, first)
    return Section(section_title(title, first.name), answer, blocks, rankings)


def _ranking_blocks(ranking: Ranking, context: ReportContext) -> Iterator[Block]:
    yield paragraph(
        Message("report.friedman", tables=len(ranking.tables), statistic=ranking.statistic, p=ranking.p),
        Message("report.nemenyi", gap=ranking.critical_difference, confidence=ranking.confidence),
    )
    yield from result_warnings([ranking])
    yield _ranks_table(ranking)
    if len(ranking.ranks) <= MAX_COLUMNS and context.is_new(
        (ranking.measure, ranking.tables, *ranking.ranks)
    ):
        yield _scores_table(ranking)
    yield from context.charts(selection.for_ranking, ranking)


def _ranks_table(ranking: Ranking) -> Table:
    models = sorted(ranking.ranks, key=ranking.ranks.__getitem__)
    means = dict(zip(ranking.ranks, np.mean(ranking.scores, axis=0), strict=True))
    mean_heading = Capitalised(Message("report.column.mean_of", measure=compared_name(ranking)))
    columns: dict[Message, Sequence[Cell]] = {
        column_heading("rank"): [Number(ranking.ranks[model], "2") for model in models],
        mean_heading: [Number(means[model], measure_style(ranking.measure)) for model in models],
    }
    columns = _standings(models, columns, ranking.differing)
    return table_from_columns(Message("report.caption.ranks"), columns.items())


def _scores_table(ranking: Ranking) -> Table:
    style = measure_style(ranking.measure)
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        (shorten(table), *(Number(score, style) for score in scores))
        for table, scores in zip(ranking.tables, ranking.scores, strict=True)
    )
    caption = Capitalised(Message("report.caption.scores", measure=compared_name(ranking)))
    return limited_table(caption, (*column_headings("table"), *map(shorten, ranking.ranks)), rows)
