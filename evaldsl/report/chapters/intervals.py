"""The intervals of an estimate, why they differ, and their working."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message
from evaldsl.formula import Working
from evaldsl.report.chapters.answers import interval_range, subject
from evaldsl.report.chapters.telling import Telling, abridged, aside, attributed, headings, method_name
from evaldsl.report.document import Block, Capitalised, Cell, Equations, Number, Table
from evaldsl.report.working import worked
from evaldsl.results.records import Estimate, Interval

VISIBLE_GAP = 0.005
SYMMETRIC = ("wald", "t", "corrected-t")
LEAST_EXPECTED = 10
"""The normal interval needs more errors than this, and more right answers."""


def classic(estimate: Estimate) -> Interval | None:
    """The interval that a textbook would work out."""
    return estimate.intervals.get("t") or estimate.intervals.get("wald")


def blocks(estimates: Sequence[Estimate], is_detailed: bool, telling: Telling) -> Iterator[Block]:
    bounded = [estimate for estimate in estimates if estimate.interval]
    if not bounded:
        return
    if is_detailed and len(bounded[0].intervals) > 1:
        yield _table(bounded)
    reasons = [reason for estimate in bounded for reason in _reasons(estimate)]
    remarks = [
        (subject(each), text) for each in bounded for key, text in each.remarks.items() if is_about(key)
    ]
    yield from aside(telling.once(*reasons, *abridged(attributed(remarks, len(bounded)))))


def is_about(key: str) -> bool:
    return key.startswith("interval")


def _table(estimates: Sequence[Estimate]) -> Table:
    headlines = [estimate.interval for estimate in estimates if estimate.interval]
    chosen = list(dict.fromkeys(interval.method for interval in headlines))
    textbook = [interval.method for interval in map(classic, estimates) if interval]
    methods = dict.fromkeys([*chosen, *textbook, *(name for each in estimates for name in each.intervals)])
    rows: list[tuple[Cell, ...]] = []
    for method in methods:
        found = [_interval(estimate, method) for estimate in estimates]
        cells: list[Cell] = [interval_range(interval) or Number(None) for interval in found]
        role = "headline" if method in chosen else "classic" if method in textbook else "other"
        rows.append((Capitalised(Message(f"report.role.{role}", method=method_name(method))), *cells))
    names = headings("interval") if len(estimates) == 1 else tuple(map(subject, estimates))
    caption = Message(f"report.caption.intervals_{headlines[0].side}", confidence=headlines[0].confidence)
    return Table(caption, (*headings("method"), *names), tuple(rows), tuple(range(len(chosen))))


def _interval(estimate: Estimate, method: str) -> Interval | None:
    """The headline may have been widened since its method gave it."""
    if estimate.interval and estimate.interval.method == method:
        return estimate.interval
    return estimate.intervals.get(method)


def _reasons(estimate: Estimate) -> Iterator[Message]:
    headline, textbook, design = estimate.interval, classic(estimate), estimate.design
    if headline and textbook and headline.method in ("exact", "adjusted"):
        if max(abs(headline.low - textbook.low), abs(headline.high - textbook.high)) >= VISIBLE_GAP:
            repeated = "_repeated" if textbook.method == "t" and design.repeats > 1 else ""
            yield Message(f"report.why.{textbook.method}{repeated}")
            yield Message(f"report.why.{headline.method}")
    if design.trained and design.folds == 2:
        yield Message("report.two_folds")


def workings(estimate: Estimate, names_model: bool) -> Iterator[Equations]:
    """The error rate and the classic interval step by step, then the headline if one can work it by hand."""
    textbook = classic(estimate)
    workable = [each for each in (textbook, estimate.interval) if each and each.working]
    seen: set[str] = set()
    lead = [estimate.workings[key] for key in ("error",) if key in estimate.workings]
    for interval in {each.method: each for each in workable}.values():
        assert interval.working
        title = Message("report.working.interval", method=method_name(interval.method))
        block = _joined([*lead, interval.working], seen, titled(title, estimate, names_model))
        yield block._replace(notes=tuple(_closing(interval, interval.working, estimate)))
        seen -= {"margin", "low", "high", "standard_error"}
        lead = []
    if lead:
        yield _joined(lead, seen, titled(Message("report.working.error"), estimate, names_model))


def titled(title: Message, estimate: Estimate, names_model: bool) -> Message:
    return Message("report.working.of", title=title, model=subject(estimate)) if names_model else title


def _joined(parts: Sequence[Working], seen: set[str], title: Message) -> Equations:
    lines = []
    for part in parts:
        lines += worked(part, without=seen).lines
        seen.update(step.name for step in part.steps)
    return Equations(title, tuple(lines))


def _closing(interval: Interval, working: Working, estimate: Estimate) -> Iterator[Message]:
    ends = [working.value(end) for end in ("low", "high") if end in working.values]
    if interval.side == "both" and interval.method in SYMMETRIC:
        places = "2" if interval.margin >= 0.1 else "3" if interval.margin >= 0.01 else "4"
        yield Message(f"report.working.rounded_{places}", centre=sum(ends) / 2, margin=interval.margin)
    if any(not 0 <= end <= 1 for end in ends):
        yield Message("report.working.cut", low=interval.low, high=interval.high)
    if interval.method == "wald" and estimate.rows:
        wrong, right = estimate.rows * estimate.error, estimate.rows * estimate.accuracy
        key = "condition_met" if round(min(wrong, right), 9) > LEAST_EXPECTED else "condition_missed"
        yield Message(f"report.working.{key}", wrong=wrong, right=right, least=LEAST_EXPECTED)
