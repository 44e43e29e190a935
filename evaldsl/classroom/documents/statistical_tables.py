"""Builds the extracts of statistical tables that the questions of a paper exam need.

Each has more rows and columns than the solution uses, so that choosing among them is part of the task.
"""

from collections.abc import Iterable, Iterator
from math import ceil, floor, log10

from scipy import special

from evaldsl.classroom.grading.asked_value import AskedValue
from evaldsl.diagnostics import Message, format_number
from evaldsl.formula import Calculation, Lookup, Operation, Term, evaluate_term
from evaldsl.report.document import Block, Heading, Number, Table
from evaldsl.stats.distributions import normal_quantile, normal_tail, student_quantile

USUAL_TAILS = (0.1, 0.05, 0.025, 0.01, 0.005)
ROWS_PER_BLOCK = 10
MAX_Z = 4
_DISTRIBUTIONS = {"z": "z", "Q_z": "z", "t": "t", "Q_t": "t", "Q_χ²": "chi_square"}
_NEED_A_COMPUTER = ("Q_t", "Q_χ²", "q")


def table_blocks(asked_values: Iterable[AskedValue], language: str) -> Iterator[Block]:
    """Yield the tables in which a student looks up what the solutions of these values use."""
    tails, has_p_value = set(USUAL_TAILS), False
    degrees: dict[str, set[int]] = {}
    for asked in asked_values:
        for lookup, solution in _lookups(asked):
            if lookup.sign not in _DISTRIBUTIONS:
                continue
            first, *others = _arguments(lookup, solution)
            degrees.setdefault(_DISTRIBUTIONS[lookup.sign], set()).update(map(round, others))
            if not lookup.sign.startswith("Q"):
                tails |= {first, 2 * first} if asked.side == "both" else {first, first / 2}
            elif asked.name == "better":
                tails |= {1 - asked.holder.confidence, (1 - asked.holder.confidence) / 2}
            else:
                has_p_value |= lookup.sign == "Q_z"
    if not degrees:
        return
    columns = sorted({round(tail, 10) for tail in tails}, reverse=True)
    header = [format_number(tail, "plain", language) for tail in columns]
    yield Heading(Message("paper.tables.title"))
    if "t" in degrees:
        rows = [
            [Number(n), *(Number(student_quantile(a, n), "3") for a in columns)]
            for n in _around(degrees["t"])
        ]
        yield Table(Message("paper.tables.t"), (Message("paper.tables.corner"), *header), rows)
    if degrees.keys() & {"t", "z"}:
        row = [Number(normal_quantile(tail), "3") for tail in columns]
        yield Table(Message("paper.tables.z"), ("α", *header), [["z", *row]])
    if "chi_square" in degrees:
        listed = _around(degrees["chi_square"])
        rows = [[Number(n), *(Number(special.chdtri(n, a), "3") for a in columns)] for n in listed]
        yield Table(Message("paper.tables.chi_square"), (Message("paper.tables.corner"), *header), rows)
    if has_p_value:
        yield _normal_tail_table(language)


def needs_computer(asked: AskedValue) -> bool:
    """Whether the value is an interval or a test's result that the printed tables cannot give."""
    if asked.solution is None:
        return asked.interval is not None
    return asked.name != "better" and any(
        lookup.sign in _NEED_A_COMPUTER or (lookup.sign == "Q_z" and _arguments(lookup, solution)[0] >= MAX_Z)
        for lookup, solution in _lookups(asked)
    )


def _arguments(lookup: Lookup, solution: Calculation) -> list[float]:
    return [float(evaluate_term(each, **solution.values)) for each in lookup.operands]


def _lookups(asked: AskedValue) -> Iterator[tuple[Lookup, Calculation]]:
    if asked.is_defined and (solution := asked.solution):
        terms: list[Term] = [step.term for step in solution.steps]
        for term in terms:  # The list grows.
            terms += term.operands if isinstance(term, Operation) else ()
            if isinstance(term, Lookup):
                yield term, solution


def _around(needed: Iterable[int]) -> list[int]:
    """Return whole blocks of ten degrees of freedom, with those that are next to the needed ones."""
    blocks = {ceil(max(1, each + off) / ROWS_PER_BLOCK) for each in needed for off in (-1, 0, 1)}
    return [
        (block - 1) * ROWS_PER_BLOCK + row + 1 for block in sorted(blocks) for row in range(ROWS_PER_BLOCK)
    ]


def _normal_tail_table(language: str) -> Table:
    header = [format_number(hundredth / 100, "2", language) for hundredth in range(10)]
    rows = [
        [Number(tenth / 10, "1"), *(_area(normal_tail(tenth / 10 + at / 100)) for at in range(10))]
        for tenth in range(10 * MAX_Z)
    ]
    return Table(
        Message("paper.tables.normal_tail"), ("z", *header), rows, notes=[Message("paper.tables.between")]
    )


def _area(value: float) -> Number:
    """Keep three significant digits, since answers are marked to that precision."""
    return Number(value, str(max(4, 2 - floor(log10(value)))))
