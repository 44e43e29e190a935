"""Follows a student's working, clause by clause, to the number that is given as the result."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from evaldsl.classroom.answers.arithmetic import CLOSING, OPENING, OPERATORS
from evaldsl.classroom.answers.quantities import COUNTS, KNOWN_NAMES, is_confidence_level, names_in
from evaldsl.classroom.answers.readings import Reading
from evaldsl.classroom.answers.spelling import word_set
from evaldsl.classroom.answers.tokens import Token, WrittenNumber, agree, kinds_of, numbers_of
from evaldsl.diagnostics import Message

MOST_READINGS, MOST_STEPS = 12, 100

_HEDGES = word_set("""
    ? maybe perhaps possibly could might either also otherwise alternatively actually correction quiza
    quizas vez podria puede tambien sino alternativamente correccion sorry meant wait oops perdon digo espera
""")
_REASONS = word_set("""
    because since with where porque pues ya con donde siendo
""")
_CONJUNCTIONS = word_set("""
    so while whereas mientras therefore thus hence then luego entonces tanto asi
""")
_MEANS = word_set("means meaning significa")
_BOUND = Message("answers.not_one_value")


class Clause(NamedTuple):
    tokens: list[Token]
    is_remark: bool = False
    """Whether it comments on the number before it, in brackets or as a reason."""
    is_bracketed: bool = False


class Step(NamedTuple):
    """A clause with a number or a formula, such as `error = 18/80 = 0.225`."""

    clause: Clause
    label: list[str]
    """The words before its equals sign."""
    names: frozenset[str]
    """The fields of a result that its words may name."""
    results: list[WrittenNumber]
    problem: Message | None
    """The reason why it has no result."""

    def uses(self, other: "Step") -> bool:
        """Return whether it calculates with the other step's result, by its value or by its name."""
        tokens = self.clause.tokens
        operands = [operand for token in tokens for operand in token.operands]
        operands += [t.number for at, t in enumerate(tokens) if t.number and _is_operand(tokens, at)]
        symbols = [[t.text] for at, t in enumerate(tokens) if t.kind == "w" and _is_operand(tokens, at)]
        is_reused = any(
            a.value == b.value or (a.digits != 1 and _confirms(a, b)) for a in operands for b in other.results
        )
        return not self.clause.is_remark and (is_reused or other.label in symbols)


def is_hedged(tokens: Sequence[Token]) -> bool:
    """Return whether the answer may be offering alternatives."""
    return any(token.kind == "o" or token.text in _HEDGES for token in tokens)


def steps_of(tokens: list[Token], asked: str = "") -> list[Step]:
    steps = (_step(clause, asked) for clause in clauses(tokens))
    return [step for step in steps if step.results or step.problem]


def final_result(steps: list[Step], asked: str, hedged: bool = False) -> Reading[WrittenNumber]:
    """Return the result of the steps. `asked` is the field that the question asks for, if it is known.

    The choice never depends on the key. In a hedged answer, no number is set aside.
    """
    if 1 < len(steps) <= MOST_STEPS and not hedged:
        steps = _without_working(steps, asked if asked in KNOWN_NAMES else "")
    if problem := next((step.problem for step in (steps if hedged else steps[-1:]) if step.problem), None):
        return Reading((), problem)
    results = list(dict.fromkeys(number for step in steps for number in step.results))
    if len(results) > 1 and asked in KNOWN_NAMES - COUNTS and not hedged:
        results = _without_counts(results, steps, asked)
    if not results:
        return Reading((), Message("answers.no_number"))
    finest = min(results, key=lambda number: number.half_unit)
    is_guess = hedged and any(number.digits == 1 and number.value != finest.value for number in results)
    if not is_guess and all(_confirms(number, finest) for number in results):
        return Reading((finest,))
    doubt = Message("answers.several_numbers", numbers=[number.value for number in results])
    return Reading(tuple(results) if len(results) <= MOST_READINGS else (), doubt)


def clauses(tokens: list[Token]) -> Iterator[Clause]:
    """Split at punctuation, line ends and conjunctions, and around a remark that follows a number."""
    kinds = kinds_of(tokens) + " "
    clause, depth, remark_end = Clause([]), 0, -1
    for at, token in enumerate(tokens):
        before = kinds[max(0, at - 2) : at]
        follows_number = before.rstrip(",").endswith("n") or (before == "nw" and token.kind == "(")
        if token.kind == "(" and not depth and follows_number and (end := _end_of_remark(kinds, at)):
            yield clause
            clause, remark_end = Clause([], True, True), end
            continue
        depth = max(0, depth + (token.kind in OPENING) - (token.kind in CLOSING))
        is_link = token.kind in ",;.\nyo" or token.text in _REASONS or token.text in _CONJUNCTIONS
        is_link = is_link and "=" not in (before[-1:], kinds[at + 1])
        if token.kind in ",;" and before in ("=n", ":n", ",n", ";n") and _ends_item(tokens, kinds, at + 1):
            is_link = False  # A named list goes on, as in `deviations: 0.1, 0.2, 0.3`.
        is_comparison = token.kind in "<>" and before == "=n"
        starts_name = (
            token.kind == "w" and before in ("wn", "=n") and kinds[at : at + 9].lstrip("wt").startswith("=")
        )
        if at == remark_end or (not depth and (is_link or is_comparison or starts_name)):
            yield clause
            is_bracketed = at < remark_end
            clause = Clause([], is_bracketed or (follows_number and token.text in _REASONS), is_bracketed)
            if at == remark_end or is_link:
                continue
        clause.tokens.append(token)
    yield clause


def has_arithmetic(tokens: Sequence[Token]) -> bool:
    """Return whether a number is part of arithmetic that could not be done, as in `18/n`."""
    kinds = kinds_of(tokens)
    has_function = "n" in kinds and ("√" in kinds or "|n|" in kinds)
    return has_function or any(kind == "n" and _is_operand(tokens, at) for at, kind in enumerate(kinds))


def _is_operand(tokens: Sequence[Token], position: int) -> bool:
    """Return whether an operator joins the token to another value. A dash after a word is punctuation."""
    before = kinds_of(tokens[max(0, position - 4) : position]).rstrip(OPENING)[-2:].rjust(2)
    after = kinds_of(tokens[position + 1 : position + 5]).lstrip(CLOSING)[:2].ljust(2)
    is_dash = before == "w-" and not tokens[position].is_calculated
    has_left = before[1] == "√" or (before[1] in OPERATORS and before[0] in "nwty)]}" and not is_dash)
    return has_left or (after[0] in OPERATORS and after[1] in "nwty([{√-")


def _ends_item(tokens: list[Token], kinds: str, position: int) -> bool:
    return kinds[position] == "n" and not tokens[position].operands and kinds[position + 1] in ",;\n. "


def _end_of_remark(kinds: str, start: int) -> int | None:
    """Return where the bracket at `start` closes, if it holds words and is no part of a formula."""
    depth = 0
    for at, kind in enumerate(kinds[start : start + 100], start):
        depth += (kind == "(") - (kind == ")")
        if not depth:
            return at if "w" in kinds[start:at] and kinds[at + 1] not in "+*/^(=" else None
    return None


def _step(clause: Clause, asked: str) -> Step:
    """Read a chain of equalities. Its written results count, or else the value of its last side."""
    sides = [list(side) for is_sign, side in groupby(clause.tokens, lambda t: t.kind in "=:") if not is_sign]
    first = sides[0] if sides else []
    words = [token.text for token in first if token.kind == "w"]
    label = words if len(sides) > 1 else []
    if [token.text for token in first] in (["√n"], ["√(n)"]):
        words = ["root"]  # The square root of an earlier result may go on from a variance.
    names = frozenset() if has_arithmetic(first) else names_in(words, counts=asked in COUNTS)
    results: list[WrittenNumber] = []
    problem = None
    for side in sides:
        kinds, is_last = kinds_of(side), side is sides[-1]
        if label and side is first:
            results += _numbers_in_label(side)
        elif "n" in kinds and not set(kinds).isdisjoint("<>±"):
            return Step(clause, label, names, [], _BOUND)
        elif "#" in kinds:
            problem = Message("answers.bad_numeral")
        elif has_arithmetic(side) or (label and is_last and "n" not in kinds and set(kinds) & set("+*/√")):
            problem = Message("answers.unfinished")
        elif kinds.count("n") == 1 and any(token.is_calculated for token in side):
            results = results or (numbers_of(side) if is_last else [])
            problem = Message("answers.unfinished")
        elif kinds.count("n") == 1 or is_last:
            results += numbers_of(side)
    return Step(clause, label, names, results, None if results else problem)


def _numbers_in_label(side: list[Token]) -> list[WrittenNumber]:
    """Return a result that runs into the next name, as in `0.283 for k = 6`. `fold 2 = …` has none."""
    if has_arithmetic(side) or kinds_of(side[-1:]) != "w":
        return []
    written = (
        token.number for token in side if token is side[0] or (token.number and not token.number.is_whole)
    )
    return [number for number in written if number and not is_confidence_level(number)]


def _without_working(steps: list[Step], asked: str) -> list[Step]:
    """Drop the steps that lead to the result, those that comment on it, and those about another quantity."""
    about = [
        asked in step.names and (bool(step.label) if asked in COUNTS else not _are_counts(step))
        for step in steps
    ]
    is_other = [bool(asked and step.names) and asked not in step.names for step in steps]
    stated = [
        at for at, step in enumerate(steps) if step.results and (about[at] or not (step.label or step.names))
    ]
    kept = []
    for at, step in enumerate(steps):
        tokens, later = step.clause.tokens, range(at + 1, len(steps))
        is_working = _are_counts(step) or any(token.is_calculated for token in tokens)
        if step.problem is _BOUND:
            is_aside = step.clause.is_bracketed or any(about[each] or not about[at] for each in stated)
        elif about[at]:
            is_aside = any(about[each] and steps[each].uses(step) for each in later)
        else:
            leads_on = (is_working or bool(step.label)) and any(about[each] for each in later)
            is_used = any(steps[each].uses(step) and not is_other[each] for each in later)
            is_shown_working = at > 0 and step.clause.is_bracketed and (is_working or not step.results)
            is_meaning = any(about[:at]) and tokens[-1].kind == "w" and any(t.text in _MEANS for t in tokens)
            is_aside = is_other[at] or leads_on or is_used or is_shown_working or is_meaning
        if not is_aside:
            kept.append(step)
    return kept or (_without_working(steps, "") if asked else steps)


def _without_counts(results: list[WrittenNumber], steps: list[Step], asked: str) -> list[WrittenNumber]:
    """Drop the whole numbers of a sentence that gives a rate, as in `Dividing by 80 gives 0.225`."""
    in_prose = [step for step in steps if asked not in step.names and "w" in kinds_of(step.clause.tokens)]
    counts = {number for step in in_prose for number in step.results if number.is_whole and number.value > 1}
    return [number for number in results if number not in counts] or results


def _are_counts(step: Step) -> bool:
    return bool(step.results) and all(number.is_whole and number.value > 1 for number in step.results)


def _confirms(a: WrittenNumber, b: WrittenNumber) -> bool:
    """Return whether one number is the other, rounded or truncated. 0 and 1 confirm no other rate."""
    fine, coarse = sorted((a, b), key=lambda number: number.half_unit)
    is_rounded = abs(fine.value - coarse.value) <= coarse.half_unit * (1 + 1e-9)
    is_truncated = abs(coarse.value) < abs(fine.value) and agree(a, b)
    return a.value == b.value or (
        (is_rounded or is_truncated) and not (coarse.is_whole and abs(coarse.value) <= 1)
    )
