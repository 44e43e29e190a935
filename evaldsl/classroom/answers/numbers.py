"""Reads an answer as one number or as a list of them."""

import re

from evaldsl.classroom.answers.arithmetic import calculated
from evaldsl.classroom.answers.quantities import without_settings
from evaldsl.classroom.answers.readings import Reading, one_of
from evaldsl.classroom.answers.spelling import normalize
from evaldsl.classroom.answers.tokens import Token, WrittenNumber, kinds_of, numbers_of, tokenize
from evaldsl.classroom.answers.working import clauses, final_result, has_arithmetic, is_hedged, steps_of
from evaldsl.diagnostics import Message

# These patterns match normalized text.
_PLAIN = re.compile(r"(?:[a-z]* ?= ?)?(-?\d*[.,]?\d+(?: ?%|/\d+)?)")
_OUT_OF = re.compile(
    r"(?<![\d.,])(\d+) (?:[a-z]{1,20} )?(?:out of|of|in|de|de cada|sobre|entre) (?:the |l[oa]s )?(\d+)\b"
    r"(?![.,]\d| ?%)"
)
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?: \d{3}){1,3}(?!\d)")
_CONCLUSION = re.compile(
    r"(?m)^\W{0,4}(?:final )?(?:answer|result|respuesta|resultado|solucion)(?: final)? ?[:=]"
)
_PHRASES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^(?:minus|menos|negative) (?=\d)", "-"),
        (r"(?<=[\d%]) = (?=[a-z]\w* ?=)", "; "),
        (r"\bi mean\b", "actually"),
        (r"\bno es [\d.,% ]{1,20} sino\b|\bnot [\d.,% ]{1,20} but\b", ""),
        (r"(?<=[\d%])(?: ?\(|, | and | y )(?:not|no) [\d.,/%]{1,20}\)?\.?$", ""),
        (r"(?<=%) (?:of|de) (?:the |l[oa]s )\d+\b(?![.,]\d| ?[=*/])", ""),
        (r"(?<![\w.,])(\d+) : (?=\d+ ?=)", r"\1/"),
        (
            r"([.,]\d+),? (?:which is |que esta )?(?:inside|within|outside|dentro de|fuera de)"
            r" ?[±(\[][^a-z=]*$",
            r"\1",
        ),
        (
            r"\b(?:not|no es|menos|minus|(?:less|more|greater|smaller|larger) than"
            r"|mas de|menor|mayor|below|above|beyond) (?=\D{0,5}\d)",
            "< ",
        ),
        (r"\b(?:between|entre) ([\d.,% ]{1,20}) (?:and|y) (?=[\d.,])", r"\1 < "),
        (r"^(?=0?[.,]\d+ ?[<>] ?0?[.,]0[15]\b(?! ?[<>]))", "= "),
        (r"(?<![\w.,])(\d+) [a-z]{4,12} ?(?=/ ?\d)", r"\1"),
        (r"\bo (?:sea|lo que es lo mismo)\b", ","),
        (r"\bσ?[nk] ?- ?1\b(?![.,]\d)", "w"),
        (r"([.,]\d+|%) - (?=[a-z]+ [a-z])", r"\1; "),
        (r"(/ ?\d{1,3})[.,]000\b", r"\g<1>000"),
    ]
]


def read_number(text: str, *, count: bool = False, asked: str = "") -> Reading[WrittenNumber]:
    """Return the single number that an answer gives, or that its arithmetic comes to.

    Pass `count` when the key is a count or reaches a thousand: then `1.250` is 1250. `asked` is the field
    that the question asks for, which tells `error = 0.2, accuracy = 0.8` from a list of guesses.
    """
    text = normalize(text).removeprefix("±")
    if not count and (plain := _PLAIN.fullmatch(text)):
        tokens = calculated(tokenize(plain[1]))
        if len(tokens) == 1 and tokens[0].number:
            return Reading((tokens[0].number,))
    text = _SPACED_THOUSANDS.sub(lambda found: found[0].replace(" ", ""), text) if count else text
    text = _OUT_OF.sub(r"\1" if count else r"\1/\2", text)
    for pattern, replacement in _PHRASES:
        text = pattern.sub(replacement, text)
    if re.search(r"(?ms)^1[.)] .*^2[.)] ", text[:2000]):
        text = re.sub(r"(?m)^\d[.)] ", "", text)
    if not count and re.search(r"\d", shorter := without_settings(text)):
        text = shorter
    reading = _result(text, count, asked)
    if reading.doubt:
        # `0, 77` and `23:30` may each be one number, so the options are not all the readings.
        return reading._replace(options=()) if re.search(r"\d(?:[.,] |:)\d+(?![.,]?\d)", text) else reading
    (number,) = reading.options
    if re.match(r"- [\d.,]", text):
        return one_of([number, number._replace(value=-number.value)], Message("answers.dash_or_minus"))
    if count and number.value % 1000 == 0 and re.search(r"\d[.,]000\b", text):
        return one_of(
            [number, *_result(text, False, asked).options], Message("answers.thousands_or_decimals")
        )
    if count and (number.percent or not (number.half_unit or number.value.is_integer())):
        return Reading((), Message("answers.fraction_for_count"))
    return reading


def read_numbers(
    text: str, length: int | None = None, *, count: bool = False
) -> Reading[tuple[WrittenNumber, ...]]:
    """Return a list of numbers. The expected `length` decides whether commas are separators or decimals."""
    text = re.sub(r"(?m)^ ?[-*•] ", "", normalize(text))
    text = re.sub(r"(?<=[\d%]) - (?=\d)", "; ", text)
    tokenizations = [tokenize(text, count=count)]
    if count or re.search(r"(?<![\d.,])[1-9]\d*,\d", text):
        tokenizations.append(tokenize(text, count=count, commas_separate=True))
    lists = [numbers for tokens in tokenizations if (numbers := _listed(calculated(tokens)))]
    if count:
        lists = [numbers for numbers in lists if all(n.value.is_integer() for n in numbers)] or lists
    if not lists:
        return Reading((), Message("answers.no_list"))
    fitting = [numbers for numbers in lists if len(numbers) == length]
    return one_of(fitting or lists, Message("answers.comma_two_ways"))


def _result(text: str, count: bool, asked: str) -> Reading[WrittenNumber]:
    tokens = calculated(tokenize(text, count=count), ranges=asked != "difference")
    hedged = is_hedged(tokens)
    _, *conclusions = _CONCLUSION.split(text)
    if len(conclusions) == 1 and not hedged and re.search(r"\d", conclusions[0]):
        return _result(conclusions[0], count, asked)
    reading = final_result(steps_of(tokens, asked), asked, hedged)
    counts = [number for number in reading.options if not number.percent]
    # A count may come with its share, as in `12 (30 %)`, or after the value that was rounded to it.
    if count and counts and all(abs(number.value - counts[-1].value) < 1 for number in counts):
        return Reading((counts[-1],)) if counts[-1].value.is_integer() else reading
    return reading


def _listed(tokens: list[Token]) -> tuple[WrittenNumber, ...]:
    numbers: list[WrittenNumber] = []
    for clause in clauses(tokens):
        kinds = kinds_of(clause.tokens)
        last_side = clause.tokens[max(kinds.rfind("="), kinds.rfind(":")) + 1 :]
        if has_arithmetic(last_side) or "#" in kinds_of(last_side):
            return ()
        numbers += numbers_of(last_side)
    if "non" in kinds_of(tokens) or "±" in kinds_of(tokens):
        return ()
    if numbers and numbers[-1].percent and not any(number.percent for number in numbers[:-1]):
        numbers[:-1] = [number.as_percent() for number in numbers[:-1]]
    return tuple(numbers)
