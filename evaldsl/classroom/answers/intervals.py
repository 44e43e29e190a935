"""Reads an answer as an interval."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, product
from typing import NamedTuple

import lark

from evaldsl.classroom.answers.arithmetic import calculated, parse
from evaldsl.classroom.answers.quantities import is_confidence_level, without_settings
from evaldsl.classroom.answers.readings import Reading, one_of
from evaldsl.classroom.answers.spelling import normalize
from evaldsl.classroom.answers.tokens import Token, WrittenNumber, agree, kinds_of, numbers_of, tokenize
from evaldsl.classroom.answers.working import MOST_READINGS, final_result, is_hedged, steps_of
from evaldsl.diagnostics import Message

LONGEST_FORM = 7
"""The most tokens in one interval, as in `0.1 < the true error < 0.3`."""

_BOTH_ENDS_NAMED = re.compile(
    r"(?=.*\b(?:low(?:er)?|inferior)\b)(?=.*\b(?:upper|high|superior)\b)", re.DOTALL
)
_AT_MOST = "at most|less than|below|upper bound|como (?:mucho|maximo)|a lo sumo|(?:cota|limite) superior"
_AT_LEAST = "at least|more than|above|lower bound|al menos|como minimo|(?:cota|limite) inferior"
_BOUNDS = [
    (re.compile(rf"\b(?:{_AT_MOST}|menor(?: o igual)? (?:que|a))\b(?: ?[:=]| is| es)?"), "<"),
    (re.compile(rf"\b(?:{_AT_LEAST}|mayor(?: o igual)? (?:que|a))\b(?: ?[:=]| is| es)?"), ">"),
    (re.compile(r"[\[(\]] ?- ?(?:∞|inf\w{0,5}) ?[,;]"), "<"),
    (re.compile(r"[\[(\]] ?([-\d.,]{1,30}?(?: ?%)?) ?[,;] ?\+?(?:∞|inf\w{0,5})"), r">\1"),
]


class WrittenInterval(NamedTuple):
    """An interval as a student wrote it. An open end is None.

    For `centre ± margin`, the ends are calculated and are not clipped to [0, 1].
    """

    low: WrittenNumber | None
    high: WrittenNumber | None
    centre: WrittenNumber | None = None
    margin: WrittenNumber | None = None


def read_interval(text: str) -> Reading[WrittenInterval]:
    """Return the interval that an answer gives. If it is written in two forms, they must agree."""
    text = without_settings(normalize(text))
    if _BOTH_ENDS_NAMED.match(text) and (named := _named_ends(calculated(tokenize(text), ranges=False))):
        return Reading((named[0],))
    if text.count("-") == 1:
        text = re.sub(r"(?<=[\d%]) -(?=\d)", " - ", text)
    for pattern, sign in _BOUNDS if re.search("[a-z∞]", text) else ():
        text = pattern.sub(sign, text)
    text = re.sub(r"([\[(] ?)([1-9]\d*|0(?=,1 ?[\])])),(\d+ ?%? ?[\])])(?=[ .]*$)", _split_at_comma, text)
    tokens = calculated(tokenize(text), ranges="+" not in text)
    forms = _joined(_forms(tokens)) or _bare_ends(tokens)
    if not forms or not all(forms):
        return Reading((), Message("answers.no_interval"))
    if len(forms) > 3:
        return Reading((), Message("answers.intervals_differ"))
    agreed = [
        min(choice, key=_coarseness)
        for choice in product(*forms)
        if all(_same(choice[0], other) for other in choice[1:])
    ]
    if agreed:
        return one_of(agreed, Message("answers.interval_two_ways"))
    options = tuple(dict.fromkeys(option for form in forms for option in form))
    return Reading(options[:MOST_READINGS], Message("answers.intervals_differ"))


def _split_at_comma(found: re.Match[str]) -> str:
    """Rewrite `[58,95]` as two ends, unless other numbers come before it."""
    is_alone = not re.search(r"\d[.,]\d|±", found.string[: found.start()])
    return f"{found[1]}{found[2]};{found[3]}" if is_alone else found[0]


def _forms(tokens: list[Token]) -> list[list[WrittenInterval]]:
    """Return the possible readings of each interval in the answer.

    An interval with arithmetic is a step towards the next one. If the last has arithmetic that cannot be
    done, or a number beside it that may belong to it, the answer is unfinished.
    """
    kinds, hedged = kinds_of(tokens), is_hedged(tokens)
    forms: list[tuple[list[WrittenInterval], bool]] = []
    unfinished = False
    for is_break, group in groupby(range(len(kinds)), key=lambda at: kinds[at] in "=:\n"):
        side = list(group)
        found = [] if is_break else list(_find_forms(kinds, side[0], side[-1] + 1))
        if not found:
            continue
        spans = [tokens[place.start : place.stop] for _, place in found]
        here = [_readings(form, numbers_of(span)) for (form, _), span in zip(found, spans, strict=True)]
        inside = {at for _, place in found for at in place}
        others = (at for at in side if kinds[at] in "n#*/^√" and at not in inside)
        unfinished = not all(here) or not all(
            is_confidence_level(tokens[at].number) or (not hedged and _is_apart(kinds, at)) for at in others
        )
        if not unfinished:
            are_steps = [any(token.is_calculated for token in span) for span in spans]
            forms = [form for form in forms if hedged or all(are_steps) or not form[1]]
            forms += zip(here, are_steps, strict=True)
    return [[]] if unfinished else [readings for readings, _ in forms]


def _find_forms(kinds: str, start: int, stop: int) -> Iterator[tuple[str, range]]:
    """Yield the form and the place of each interval among the kinds of some tokens."""
    while start < stop:
        form, length = _longest_form(kinds[start : min(stop, start + LONGEST_FORM)])
        if form:
            yield form, range(start, start + length)
        start += length


@lru_cache(maxsize=4096)
def _longest_form(kinds: str) -> tuple[str, int]:
    """Return the form and length of the interval that the kinds start with, or no form and a length of 1."""
    for length in range(len(kinds), 1, -1) if "n" in kinds[:2] else ():
        with suppress(lark.LarkError):
            return str(parse(map(Token, kinds[:length]), "interval").data), length
    return "", 1


def _is_apart(kinds: str, position: int) -> bool:
    """Return whether a number has its own words, as `1.96` does in `z is 1.96, so the interval is…`."""
    after = kinds[position + 1 : position + 5].lstrip("),;.y")[:2]
    return kinds[position] == "n" and (after in ("ww", "w,") or kinds[:position].endswith(("ww", "tw", ",w")))


def _joined(forms: list[list[WrittenInterval]]) -> list[list[WrittenInterval]]:
    """Combine a lower and an upper bound into one interval."""
    if len(forms) == 2 and all(len(form) == 1 for form in forms):
        for (first,), (second,) in (forms, forms[::-1]):
            if first.low and second.high and not first.high and not second.low:
                return [_readings("ends", [first.low, second.high])]
    return forms


def _bare_ends(tokens: list[Token]) -> list[list[WrittenInterval]]:
    """Read two numbers with no interval notation, such as `0.58, 0.95` or `low = 0.58, high = 0.95`."""
    numbers = numbers_of(tokens)
    if len(numbers) == 3 and is_confidence_level(numbers[0]):
        del numbers[0]
    elif len(numbers) == 2 and any(map(is_confidence_level, numbers)) and not all(n.percent for n in numbers):
        return []
    kinds = kinds_of(tokens)
    if len(numbers) != 2 or "n=n" in kinds or not set(kinds).isdisjoint("-+*/#±o√"):
        return []
    return [_readings("dash", numbers)]


def _named_ends(tokens: list[Token]) -> list[WrittenInterval]:
    """Read ends that are worked out one by one, as in `lower = 0.77 - 0.19 = 0.58`."""
    steps = steps_of(tokens)
    ends = [final_result([step for step in steps if end in step.names], end) for end in ("low", "high")]
    if is_hedged(tokens) or any(end.doubt for end in ends):
        return []
    return _readings("dash", [end.options[0] for end in ends])


def _readings(form: str, numbers: list[WrittenNumber]) -> list[WrittenInterval]:
    if form in ("upper", "lower"):
        return [WrittenInterval(None, numbers[0]) if form == "upper" else WrittenInterval(numbers[0], None)]
    pairs = _with_shared_percent(*numbers)
    if form == "margin":
        likely = [(centre, margin) for centre, margin in pairs if margin.value <= 10 * abs(centre.value)]
        return [_around(*pair) for pair in likely or pairs]
    ordered = [WrittenInterval(low, high) for low, high in pairs if low.value <= high.value]
    if ordered or form == "dash":
        return ordered
    return [reading for a, b in pairs for reading in (WrittenInterval(b, a), _around(a, b))]


def _with_shared_percent(a: WrittenNumber, b: WrittenNumber) -> list[tuple[WrittenNumber, WrittenNumber]]:
    """In `77 ± 19 %` the percent sign applies to both numbers; in `0.8 ± 0.5 %` it may or may not."""
    if a.percent == b.percent:
        return [(a, b)]
    bare = b if a.percent else a
    shared = (a, b.as_percent()) if a.percent else (a.as_percent(), b)
    return [shared] if abs(bare.value) > 1 or not bare.value else [shared, (a, b)]


def _around(centre: WrittenNumber, margin: WrittenNumber) -> WrittenInterval:
    digits = min((number.digits for number in (centre, margin) if number.digits), default=None)
    half_unit, reach = centre.half_unit + margin.half_unit, abs(margin.value)
    low = WrittenNumber(centre.value - reach, half_unit, digits, centre.percent)
    high = low._replace(value=centre.value + reach)
    return WrittenInterval(low, high, centre, margin)


def _same(a: WrittenInterval, b: WrittenInterval) -> bool:
    return _same_end(a.low, b.low, 0) and _same_end(a.high, b.high, 1)


def _same_end(a: WrittenNumber | None, b: WrittenNumber | None, edge: int) -> bool:
    """Compare two ends. One that is open or outside [0, 1] equals one that was clipped to `edge`."""
    outward = 1 if edge else -1
    beyond = [end is None or (end.value - edge) * outward >= 0 for end in (a, b)]
    if all(beyond) and any(end is None or end.value == edge for end in (a, b)):
        return True
    return a is not None and b is not None and agree(*(_exact_at_edge(end) for end in (a, b)))


def _exact_at_edge(end: WrittenNumber) -> WrittenNumber:
    """Treat an end written as 0 or 1 as exact, and not as a rate rounded to no decimals."""
    return end._replace(half_unit=0.0) if end.value in (0, 1) else end


def _coarseness(interval: WrittenInterval) -> float:
    typed = (interval.centre, interval.margin) if interval.margin else (interval.low, interval.high)
    return max(_exact_at_edge(number).half_unit for number in typed if number)
