"""States the verdict of a comparison in one sentence."""

from collections import Counter
from collections.abc import Sequence
from math import inf

from evaldsl.diagnostics import Message
from evaldsl.report.grouping import ComparisonsByCase, group_pairs
from evaldsl.report.labels import compared_name, measure_style, measure_value, significance_test_name
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Comparison, Ranking
from evaldsl.stats.measures import MEASURES

MAX_NAMED_MODELS = 7
LEAST_PROBABILITY = 0.001
"""A sentence gives a probability that is closer than this to 0 or 1 as a bound."""


def verdict(cases: ComparisonsByCase) -> Message:
    first, *others = next(iter(cases.values()))
    if others and first.has_baseline:
        return _baseline_verdict(cases)
    if len(cases) > 1:
        return _multi_case_verdict(cases)
    (pairs,) = cases.values()
    return case_verdict(pairs)


def case_verdict(pairs: Sequence[Comparison]) -> Message:
    if len(pairs) == 1:
        return _pair_verdict(pairs[0])
    if pairs[0].has_baseline:
        return _baseline_verdict({"": list(pairs)})
    first, models = pairs[0], list(values_best_first(pairs))
    tested = {name for pair in pairs if pair.is_tested for name in (pair.a, pair.b)}
    if not tested:
        return Message("report.verdict.no_tests", measure=compared_name(first))
    wins = [(pair.better, loser(pair)) for pair in pairs if pair.better]
    untested = [model for model in models if model not in tested]
    gaps = [(pair.a, pair.b) for pair in pairs if not pair.is_tested and {pair.a, pair.b} <= tested]
    models = [model for model in models if model in tested]
    return multi_model_verdict(models, wins, first, untested, gaps, _caveat(pairs))


def _caveat(pairs: Sequence[Comparison]) -> Message | str:
    """Return a caveat on one of the models with the most wins, which are those that a verdict names."""
    wins = Counter(pair.better for pair in pairs if pair.better)
    most = max(wins.values(), default=0)
    return next((pair.caveat for pair in pairs if pair.caveat and wins[pair.better or ""] == most), "")


def _pair_verdict(pair: Comparison) -> Message:
    sides = list(zip((pair.a, pair.b), pair.values, _tables_won(pair), strict=True))
    (first, one, wins), (second, other, losses) = reversed(sides) if pair.better == pair.b else sides
    if wins or losses:
        values = Message("report.verdict.tables_won", first=shorten(first), count=wins, losses=losses)
    else:
        values = _two_values(pair, one, other)
    key = "better" if pair.better else "equivalent" if pair.is_equivalent else "not_shown"
    chances = vars(pair.probabilities) if pair.probabilities else {}
    return Message(
        _verdict_key(pair, key) if pair.is_tested else "report.verdict.untested",
        **{side: _probability(chance) for side, chance in chances.items()},
        chance=_probability(max(chances.values(), default=0)),
        width=rope_width(pair),
        first=shorten(first),
        second=shorten(second),
        measure=compared_name(pair),
        edge=_better_direction(pair),
        values=values,
        method=significance_test_name(pair.method),
        p=pair.p_adjusted,
        confidence=pair.confidence,
        caveat=pair.caveat or "",
    )


def _two_values(pair: Comparison, one: float | None, other: float | None) -> Message:
    if measure_style(pair.measure) != "percent":
        first, second = (measure_value(pair.measure, value) for value in (one, other))
        return Message("report.verdict.decimals", one=first, other=second)
    if pair.better and one is not None and other is not None:
        return Message("report.verdict.points_apart", one=one, other=other, gap=abs(one - other))
    return Message("report.verdict.rates", one=one, other=other)


def _verdict_key(result: Comparison | Ranking, key: str) -> str:
    """A Bayesian verdict speaks of probability where the others speak of confidence."""
    return f"comparisons.verdict.{key}" if result.method == "bayesian" else f"report.verdict.{key}"


def _probability(value: float) -> Message:
    shown = min(max(value, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY)
    key = "exact" if shown == value else "under" if value < shown else "over"
    return Message(f"comparisons.probability.{key}", value=shown)


def rope_width(pair: Comparison) -> Message:
    if measure_style(pair.measure) == "percent":
        return Message("comparisons.width.points", count=round(100 * (pair.rope or 0), 10))
    return Message("comparisons.width.plain", rope=pair.rope)


def _baseline_verdict(cases: ComparisonsByCase) -> Message:
    """Say how each model stands to the baseline. The other models were not compared with each other."""
    pairs = [pair for some in cases.values() for pair in some]
    counts = Counter((_standing(pair), pair.a) for pair in pairs)
    subjects = group_pairs(
        (
            standing,
            Message(
                "report.verdict.one_model" if count == len(cases) else "comparisons.model_in",
                model=shorten(model),
                cases=count,
                total=len(cases),
            ),
        )
        for (standing, model), count in counts.items()
    )
    clauses = []
    for standing in ("better", "worse", "equivalent", "undecided", "not_shown", "untested"):
        if some := subjects.get(standing):
            counted = Message(
                "comparisons.models_in" if len(cases) > 1 else "comparisons.models", count=len(some)
            )
            models = some if len(some) <= MAX_NAMED_MODELS else counted
            clauses.append(Message(f"comparisons.standing.{standing}", models=models, count=len(some)))
    first = pairs[0]
    return Message(
        "comparisons.verdict.baseline" if first.method == "bayesian" else "comparisons.baseline",
        baseline=shorten(first.b),
        measure=compared_name(first),
        confidence=first.confidence,
        clauses=_joined(clauses),
        caveat=_caveat(pairs),
    )


def _standing(pair: Comparison) -> str:
    if pair.better:
        return "better" if pair.better == pair.a else "worse"
    if pair.probabilities:
        return "equivalent" if pair.is_equivalent else "undecided"
    return "not_shown" if pair.is_tested else "untested"


def _joined(clauses: Sequence[Message]) -> Message:
    first, *rest = clauses
    return Message("report.verdict.also", first=first, second=_joined(rest)) if rest else first


def _tables_won(pair: Comparison) -> tuple[int, int]:
    """Return how many tables `a` and `b` each win. A rank test depends on these, and not on the means."""
    inputs = pair.working.inputs if pair.working else {}
    above, below = (len(inputs.get(side, ())) for side in ("positive_ranks", "negative_ranks"))
    return (above, below) if MEASURES[pair.measure].higher_is_better else (below, above)


def _better_direction(result: Comparison | Ranking) -> Message:
    key = "higher" if MEASURES[result.measure].higher_is_better else "lower"
    return Message(f"report.verdict.{key}", measure=compared_name(result))


def _multi_case_verdict(cases: ComparisonsByCase) -> Message:
    """Return one clause for each winner, since a win in one case says nothing about another."""
    untested = [label for label, pairs in cases.items() if not any(pair.is_tested for pair in pairs)]
    winners = group_pairs(
        (_overall_winner(pairs), shorten(label)) for label, pairs in cases.items() if label not in untested
    )
    first, *others = next(iter(cases.values()))
    rank = "best" if others else "better"
    clauses = [
        Message(f"report.verdict.{rank}_at", model=shorten(model), cases=labels)
        for model, labels in winners.items()
        if model
    ]
    if None in winners:
        clauses.append(Message(_verdict_key(first, f"no_{rank}_at"), cases=winners[None]))
    if untested:
        clauses.append(Message("report.verdict.untested_at", cases=list(map(shorten, untested))))
    measure = compared_name(first)
    caveats = (
        Message("report.verdict.caveat_at", caveat=caveat, case=shorten(label))
        for label, pairs in cases.items()
        if _overall_winner(pairs) and (caveat := _caveat(pairs))
    )
    parts = {"measure": measure, "confidence": first.confidence, "clauses": _joined(clauses)}
    return Message(_verdict_key(first, "cases"), **parts, caveat=next(caveats, ""))


def _overall_winner(pairs: Sequence[Comparison]) -> str | None:
    models = values_best_first(pairs)
    wins = group_pairs((pair.better, pair) for pair in pairs)
    return next((model for model in models if len(wins.get(model, ())) == len(models) - 1), None)


def multi_model_verdict(
    models: Sequence[str],
    wins: Sequence[tuple[str, str]],
    result: Comparison | Ranking,
    untested: Sequence[str] = (),
    untested_pairs: Sequence[tuple[str, str]] = (),
    caveat: Message | str = "",
) -> Message:
    """Return the verdict on several models, phrased around the one with the most wins.

    It claims nothing of `untested_pairs`, or of the further models in `untested`, which no test involved.
    """
    beats = group_pairs(wins)
    best = max(models, key=lambda model: len(beats.get(model, ())))
    beaten = beats.get(best, [])
    leaders = [model for model in models if set(beats.get(model, ())) == set(beaten)]
    rest = [model for model in models if model not in (best, *beaten) and best not in beats.get(model, ())]
    rest = [model for model in rest if not {(best, model), (model, best)} & {*untested_pairs}]
    if any({*pair} <= {*leaders} for pair in untested_pairs):
        leaders = [best]
    if not beaten:
        key = "none"
    elif len(beaten) == len(models) - 1 and not untested:
        key = "best"
    elif len(models) > MAX_NAMED_MODELS:
        key = "many"
    else:
        key = "leaders" if len(leaders) > 1 else "ahead" if rest else "beats"
    names = {"leaders": leaders, "beaten": beaten, "rest": rest}
    found = Message(
        _verdict_key(result, key),
        best=shorten(best),
        **{role: list(map(shorten, some)) for role, some in names.items()},
        wins=len(beaten),
        undecided=len(rest),
        models=len(models),
        measure=compared_name(result),
        edge=_better_direction(result),
        confidence=result.confidence,
    )
    gaps = [Message("report.verdict.one_model", model=shorten(model)) for model in untested]
    gaps += [Message("report.verdict.one_pair", a=shorten(a), b=shorten(b)) for a, b in untested_pairs]
    ending = "partial" if gaps else "whole"
    return Message(f"report.verdict.{ending}", verdict=found, caveat=caveat, untested=gaps, count=len(gaps))


def loser(pair: Comparison) -> str:
    return pair.b if pair.better == pair.a else pair.a


def values_best_first(pairs: Sequence[Comparison]) -> dict[str, float | None]:
    """Return each model's value of the measure, with the best first."""
    values = {
        name: value for pair in pairs for name, value in zip((pair.a, pair.b), pair.values, strict=True)
    }
    sign = -1 if MEASURES[pairs[0].measure].higher_is_better else 1
    return dict(sorted(values.items(), key=lambda item: inf if item[1] is None else sign * item[1]))
