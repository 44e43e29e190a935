"""Which of an estimate's workings a report sets out, and the sentences that close them."""

from collections.abc import Iterator, Sequence

from evaldsl.diagnostics import Message
from evaldsl.formula import Working
from evaldsl.report.chapters.answers import best_of, subject
from evaldsl.report.chapters.intervals import classic
from evaldsl.report.chapters.telling import Telling, method_name
from evaldsl.report.document import Equation, Equations
from evaldsl.report.working import worked
from evaldsl.results.records import Estimate, Interval
from evaldsl.stats.intervals import FEWEST_FOR_NORMAL, is_nearly_normal

MOST_WORKED = 2
"""Of more models than this, only the best is worked out."""
SYMMETRIC = ("wald", "t", "corrected-t")


def blocks(estimates: Sequence[Estimate], telling: Telling, has_measures: bool) -> Iterator[Equations]:
    best = best_of(estimates)
    for estimate in estimates if len(estimates) <= MOST_WORKED else [best]:
        parts = list(_of_error(estimate))
        # The measures are worked out for a given matrix, and for the first test only.
        is_given = estimate.design.source == "given"
        if (
            has_measures
            and estimate is best
            and "matrix" in best.workings
            and (is_given or telling.is_new("measures"))
        ):
            parts.append(worked(best.workings["matrix"], Message("report.working.measures")))
        for part in parts:
            title = Message("report.working.of", title=part.title, model=subject(estimate))
            yield part._replace(title=title) if len(estimates) > 1 else part


def _of_error(estimate: Estimate) -> Iterator[Equations]:
    """The classic interval, and then the headline if it is another that one can work by hand."""
    if estimate.interval is None:
        yield worked(estimate.workings["error"], Message("report.working.error"))
    seen: set[Equation] = set()
    for interval in {each.method: each for each in (classic(estimate), estimate.interval) if each}.values():
        if interval.working:
            title = Message("report.working.interval", method=method_name(interval.method))
            lines = tuple(line for line in worked(interval.working).lines if line not in seen)
            seen.update(lines)
            yield Equations(title, lines, tuple(_closing(interval, interval.working, estimate)))


def _closing(interval: Interval, working: Working, estimate: Estimate) -> Iterator[Message]:
    ends = [working.value(end) for end in ("low", "high") if end in working.values]
    if interval.side == "both" and interval.method in SYMMETRIC and interval.margin > 0:
        places = 2 if interval.margin >= 0.1 else 3 if interval.margin >= 0.01 else 4
        yield Message(f"report.working.rounded_{places}", centre=sum(ends) / 2, margin=interval.margin)
    if any(not 0 <= round(end, 9) <= 1 for end in ends):
        yield Message("report.working.cut", low=interval.low, high=interval.high)
    # Where the condition fails, a warning has said so.
    rows = working.inputs.get("rows", estimate.n)
    if interval.method == "wald" and is_nearly_normal(estimate.error, rows):
        counts = {"wrong": rows * estimate.error, "right": rows * estimate.accuracy}
        yield Message("report.working.condition", least=FEWEST_FOR_NORMAL, **counts)
