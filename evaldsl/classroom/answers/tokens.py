"""Splits an answer into tokens, and parses the numbers among them."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from evaldsl.classroom.answers.spelling import word_set

LONGEST_NUMERAL = 60
FRACTION = "fraction"


class WrittenNumber(NamedTuple):
    """A number, with the precision that its written digits imply."""

    value: float
    """A percentage is stored as a fraction: `77 %` is 0.77."""
    half_unit: float
    """Half a unit in the last written place, on the scale of `value`. It is 0 for a fraction."""
    digits: int | None
    """The number of significant digits, including trailing zeros. It is None for a fraction."""
    percent: bool = False

    @property
    def is_whole(self) -> bool:
        """Whether it is written with no decimals and no percent sign."""
        return self.half_unit == 0.5

    def as_percent(self) -> "WrittenNumber":
        return WrittenNumber(float(Decimal(repr(self.value)) / 100), self.half_unit / 100, self.digits, True)


class Token(NamedTuple):
    kind: str
    """`n` for a number, `#` for digits that form no valid number, `√` for any function, `t` for "to",
    `y` for "and", `o` for "or", and `w` for any other word. A sign stands for itself."""
    text: str = ""
    number: WrittenNumber | None = None
    operands: tuple[WrittenNumber, ...] = ()
    """The numbers from which `number` was calculated, if the student left the arithmetic undone."""

    @property
    def is_calculated(self) -> bool:
        """Whether it stands for arithmetic. A fraction such as `23/30` counts as a written number."""
        return bool(self.operands) and self.text != FRACTION


_TOKEN = re.compile(
    r"(?P<numeral>(?:(?<![\w%)\]])-)?(?:(?<![\d%)\].,])\.|(?<![\w%)\].,]),)?\d+(?:[.,]\d+)*(?:e[+-]?\d{1,2}(?!\d))?)"
    r"(?P<percent> ?%)?"
    r"|(?P<word>[^\W\d]\w*(?:\^2)?)|\.{2,}|[^ ]",
)
_WORDS = {"to": "t", "a": "t", "al": "t", "hasta": "t", "and": "y", "y": "y", "or": "o", "o": "o", "u": "o"}
_WORDS |= dict.fromkeys(word_set("sqrt raiz root ln log log2 log10 exp abs ceil floor round phi"), "√")
_COMMA = Token(",")
_MARKS = {"..": "t", "#": "w"}
_DECIMAL = re.compile(r"-?\d*[.,]?\d+(?:e[+-]?\d+)?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_SHARE = r"-?0,(?!0,)\d+|[01]"


def tokenize(text: str, *, count: bool = False, commas_separate: bool = False) -> list[Token]:
    """Tokenize normalized text.

    With `count`, `1.250` is 1250. With `commas_separate`, `7,2` is two numbers.
    """
    tokens: list[Token] = []
    for found in _TOKEN.finditer(text):
        if not found["numeral"]:
            kind = _WORDS.get(found[0], "w") if found["word"] else _MARKS.get(found[0][:2], found[0])
            tokens.append(Token(kind, found[0]))
            continue
        for piece in _pieces(found["numeral"], commas_separate):
            number = _number(piece, count)
            tokens += [Token("n" if number else "#", piece, number), _COMMA]
        tokens.pop()
        if found["percent"] and (number := tokens[-1].number):
            tokens[-1] = Token("n", found[0], number.as_percent())
    return tokens


def kinds_of(tokens: Iterable[Token]) -> str:
    """Return a character for each token. For `error = 0.25 or 0.3`, that is `w=non`."""
    return "".join([token.kind for token in tokens])


def numbers_of(tokens: Iterable[Token]) -> list[WrittenNumber]:
    return [token.number for token in tokens if token.number]


def agree(a: WrittenNumber, b: WrittenNumber) -> bool:
    """Return whether one number may be the other, rounded or truncated."""
    return abs(a.value - b.value) < 2 * max(a.half_unit, b.half_unit) * (1 - 1e-9) or a.value == b.value


def _pieces(numeral: str, commas_separate: bool) -> Iterator[str]:
    """Yield the numbers in a run of digits and separators such as `0.58,0.95` or `0,58,0,95`."""
    whole = _DECIMAL.fullmatch(numeral) or _GROUPED.fullmatch(numeral)
    if commas_separate or (not whole and "." in numeral):
        yield from filter(None, numeral.split(","))
    elif not whole and ",".join(shares := re.findall(_SHARE, numeral)) == numeral:
        yield from shares
    else:
        yield numeral


def _number(numeral: str, count: bool) -> WrittenNumber | None:
    if len(numeral) > LONGEST_NUMERAL:
        return None
    is_decimal = _DECIMAL.fullmatch(numeral)
    if (grouped := _GROUPED.fullmatch(numeral)) and (count or not is_decimal):
        numeral = numeral.replace(grouped[1], "")
    elif not is_decimal:
        return None
    number = Decimal(numeral.replace(",", "."))
    _, digits, exponent = number.as_tuple()
    return WrittenNumber(float(number), float(Decimal(5).scaleb(int(exponent) - 1)), len(digits))
