"""Reads an answer in the form that its question asks for."""

from collections.abc import Sequence
from typing import Any

from evaldsl.classroom.answers.choices import read_winner, read_yes_no
from evaldsl.classroom.answers.intervals import WrittenInterval, read_interval
from evaldsl.classroom.answers.letters import read_letters
from evaldsl.classroom.answers.matrices import read_matrix
from evaldsl.classroom.answers.numbers import read_number, read_numbers
from evaldsl.classroom.answers.readings import Reading
from evaldsl.classroom.answers.tokens import WrittenNumber
from evaldsl.classroom.grading.asked_value import AskedValue
from evaldsl.classroom.grading.solution_paths import AnswerParts
from evaldsl.classroom.grading.stated_values import ExpressionValue
from evaldsl.diagnostics import Message
from evaldsl.engine.plan import Call

THOUSAND = 1000
CHANCE = 0.5
LARGEST_UNCUT_END = 2


def read_form(
    text: str,
    form: str,
    names: Sequence[str],
    length: int | None = None,
    positive: str | None = None,
    asked: str = "",
) -> Reading[Any]:
    """Parse an answer in the given form. It needs no key, so students can check their own answers.

    `asked` is the name of the field that the question asks for.
    """
    if form in ("number", "count"):
        return read_number(text, count=form == "count", asked=asked)
    if form in ("numbers", "counts"):
        return read_numbers(text, length, count=form == "counts")
    if form in ("interval", "bound"):
        interval = read_interval(text)
        # The two numbers in `0.245 (z = 1.645)` are no ends.
        has_no_bound = form == "bound" and all(each.low and each.high for each in interval.options[:1])
        number = read_number(text, asked="bound") if has_no_bound else None
        return number if number and not number.doubt else interval
    if form == "matrix":
        return read_matrix(text, names, positive)
    if form in ("letter", "letters"):
        return read_letters(text, [""] * len(names))
    if form == "winner":
        winner = read_winner(text, names)
        yes_no = read_yes_no(text, names) if winner.doubt else winner
        return winner if yes_no.doubt else yes_no
    return read_yes_no(text, names) if form == "yes_no" else Reading((text,))


def read_parts(text: str, asked: AskedValue) -> Reading[AnswerParts]:
    """Return the numbers of an answer, by the part of the value that each stands for."""
    is_large = asked.form == "number" and abs(asked.value) >= THOUSAND
    length = len(asked.value) if isinstance(asked.value, tuple) else None
    positive = getattr(asked.result, "positive", None)
    reading = read_form(
        text, "count" if is_large else asked.form, asked.names, length, positive, _asked_field(asked)
    )
    options = [_parts(option, asked) for option in reading.options]
    if not all(options):
        return Reading((), reading.doubt or Message("marking.doubt.other_shape"))
    return Reading(tuple(_as_fractions(typed, asked) for typed in options), reading.doubt)


def _asked_field(asked: AskedValue) -> str:
    """Return the field that is asked for. The false positive rate has none, so its key is an expression."""
    if isinstance(asked, ExpressionValue) and len(asked.operands) == 1:
        (operand,) = asked.operands.values()
        match asked.expression:
            case Call(function="-", operands=(1, _)) if operand.name == "specificity":
                return "fpr"
    if asked.keys == ("fold_mean",) and asked.value < CHANCE:
        return "error"  # Above it, the instructor may have given accuracies as the folds' rates.
    return asked.name


def _parts(option: Any, asked: AskedValue) -> AnswerParts:
    """Return the parts of one reading, or an empty mapping if its shape differs from the key's."""
    if isinstance(option, WrittenNumber):
        return {0: option}
    if isinstance(option, WrittenInterval):
        return _ends(option, asked.side)
    if asked.form == "matrix":
        return dict(enumerate(WrittenNumber(cell, 0.0, None) for row in option for cell in row))
    return dict(enumerate(option)) if len(option) == len(asked.value) else {}


def _ends(interval: WrittenInterval, side: str) -> AnswerParts:
    low, high, centre, margin = interval
    if side == "both":
        if centre and margin:
            return {2: centre, 3: margin._replace(value=abs(margin.value))}
        return {0: low, 1: high} if low and high else {}
    closed, other, edges = (high, low, (0,)) if side == "upper" else (low, high, (1, 100))
    return {0: closed} if closed and (other is None or other.value in edges) else {}


def _as_fractions(typed: AnswerParts, asked: AskedValue) -> AnswerParts:
    """Convert percentages written with no sign: `76.7` for a rate, or `317` for a variance of rates."""
    numbers = typed.values()
    if isinstance(asked, ExpressionValue) and abs(asked.value) > 1 and 0 in typed:
        # The key may itself be a percentage, as in `100 * cv.error`.
        scaled = {
            part: n._replace(value=n.value * 100, half_unit=n.half_unit * 100)
            for part, n in typed.items()
            if n.percent
        }
        return min(typed, scaled or typed, key=lambda parts: abs(parts[0].value - asked.value))
    most = LARGEST_UNCUT_END if asked.interval else 1
    if all(abs(number.value) <= most for number in numbers) or any(n.digits is None for n in numbers):
        return typed
    if asked.name == "fold_variance":
        return {part: (n if n.percent else n.as_percent()).as_percent() for part, n in typed.items()}
    if asked.is_rate and not any(number.percent for number in numbers):
        return {part: number.as_percent() for part, number in typed.items()}
    return typed
