"""Does the arithmetic that a student left undone, with the grammar in grammars/arithmetic.lark."""

import math
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import NamedTuple

import lark

from evaldsl.classroom.answers.tokens import FRACTION, Token, WrittenNumber, kinds_of, numbers_of
from evaldsl.language.grammar import load_grammar

MOST_TOKENS, LONGEST_EXPRESSION, DEEPEST_BRACKETS = 2000, 300, 12
LARGEST, SMALLEST = 1e30, 1e-30
DIGITS = 3
"""A result of rounded operands is taken to have the significant digits that handouts ask for."""
OPERATORS, OPENING, CLOSING = "+-*/^", "([{", ")]}"

_TERMINALS = (
    {"n": "NUMBER", "√": "FUNCTION", "+": "_PLUS", "-": "_MINUS", "*": "_TIMES", "/": "_OVER", "^": "_POWER"}
    | dict.fromkeys(OPENING, "_OPEN")
    | dict.fromkeys(CLOSING, "_CLOSE")
)
_INTERVAL_TERMINALS = {"±": "_PLUS_MINUS", "<": "_LESS", ">": "_GREATER", ",": "_COMMA", ";": "_COMMA"}
_INTERVAL_TERMINALS |= {"t": "_TO", "y": "_AND", "w": "_WORD"}
# A bare `log` is absent, because its base is unknown.
_FUNCTIONS: dict[str, Callable[[float], float]] = dict.fromkeys(["√", "sqrt", "raiz"], math.sqrt) | {
    "ln": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "exp": math.exp,
    "abs": abs,
}


class _Value(NamedTuple):
    value: float
    percent: bool = False
    may_be_range: bool = False
    """Whether it is `a - b` where the dash may not be a minus, as in `0.2 - 0.3` or `0.28 - 14/50`."""


def calculated(tokens: list[Token], *, ranges: bool = True) -> list[Token]:
    """Replace each expression by its value. One that is ambiguous or has no value is left as it is.

    With `ranges`, `0.2 - 0.3` is left too.
    """
    kinds = kinds_of(tokens)
    if len(tokens) > MOST_TOKENS or set(kinds).isdisjoint("+-*/^√"):
        return tokens
    done: list[Token] = []
    start = 0
    while start < len(tokens):
        end = _end_of_expression(kinds, start)
        expression = tokens[start:end]
        result = _evaluated(expression, ranges) if end - start > 1 else None
        done += [result] if result else expression
        start = end
    return done


def _end_of_expression(kinds: str, start: int) -> int:
    """Return where the longest expression from `start` ends. Final brackets after a value are a remark."""
    is_sign = (
        kinds[start] == "-" and kinds[start + 1 : start + 2] != "n" and kinds[start - 1 : start] in "=(,;["
    )
    end, depth, after_value, is_remark = start + 1, 0, False, False
    if kinds[start] in OPERATORS and not is_sign:
        return end
    for position, kind in enumerate(kinds[start : start + LONGEST_EXPRESSION], start):
        if not depth:
            is_remark = after_value and kind in "(["
        depth += (kind in OPENING) - (kind in CLOSING)
        if kind not in _TERMINALS or (kind == "n" and after_value) or not 0 <= depth <= DEEPEST_BRACKETS:
            break
        after_value = kind == "n" or kind in CLOSING
        if after_value and not depth and not is_remark:
            end = position + 1
    return end


def _evaluated(tokens: list[Token], ranges: bool) -> Token | None:
    kinds, operands = kinds_of(tokens), tuple(numbers_of(tokens))
    is_exact = all(number.is_whole for number in operands)
    bare = kinds.strip(OPENING + CLOSING)
    if is_exact and bare == "n/n" and operands[1].value:  # The commonest case needs no parser.
        return Token("n", FRACTION, WrittenNumber(operands[0].value / operands[1].value, 0.0, None), operands)
    if bare == "n" or (bare.startswith("n/n/n") and set(bare) == set("n/") and not is_exact):
        return None  # `0.2 / 0.3 / 0.4` may be a list.
    if _lacks_brackets(kinds):
        return None
    try:
        value, percent, may_be_range = _Calculator().transform(parse(tokens, "sum"))
    except lark.LarkError:  # Lark also wraps the errors of the calculation, such as a division by zero.
        return None
    if (ranges and may_be_range) or not (value == 0 or SMALLEST < abs(value) < LARGEST):
        return None
    value = float(f"{value:.15g}")
    if is_exact:  # A value above 1 has digits so that it may be taken for a percentage, as `18/80*100` is.
        return Token("n", kinds, WrittenNumber(value, 0.0, 15 if abs(value) > 1 else None), operands)
    written = Decimal(f"{value:.10g}").normalize()
    digits = min(DIGITS, len(written.as_tuple().digits))
    half_unit = float(Decimal(5).scaleb(min(written.adjusted() - digits, -2)))
    return Token("n", kinds, WrittenNumber(value, half_unit, digits, percent), operands)


def _lacks_brackets(kinds: str) -> bool:
    """Return whether a fraction bar or a root may have covered more, as in `42/42+8` or `√0.16/80`."""
    is_flat_fraction = set(kinds) == set("n+/") and kinds.count("/") == 1
    roots = kinds.replace("/√n*", "")
    return is_flat_fraction or any(f"√n{sign}" in roots for sign in "*/(")


def parse(tokens: Iterable[Token], start: str) -> lark.Tree[lark.Token]:
    """Parse tokens as the grammar's `sum` or `interval`. Raise a `LarkError` if they are not one."""
    state = load_grammar("arithmetic", "sum", "interval").parse_interactive(start=start)
    for token in tokens:
        terminal = _TERMINALS.get(token.kind) or _INTERVAL_TERMINALS.get(token.kind, "UNKNOWN")
        state.feed_token(lark.Token(terminal, token))
    return state.feed_token(lark.Token("$END", ""))  # type: ignore[no-any-return]


@lark.v_args(inline=True)
class _Calculator(lark.visitors.Transformer_NonRecursive[lark.Token, _Value]):
    """Calculates in floating point, so that a huge power fails at once."""

    def number(self, token: lark.Token) -> _Value:
        return _Value(token.value.number.value, token.value.number.percent)

    def add(self, a: _Value, b: _Value) -> _Value:
        if a.percent != b.percent and abs((b if a.percent else a).value) > 1:
            raise ValueError  # In `100 - 23 %`, the percent sign may apply to both numbers.
        return _Value(a.value + b.value, a.percent or b.percent)

    def subtract(self, a: _Value, b: _Value) -> _Value:
        may_be_range = a.value < b.value or math.isclose(a.value, b.value, rel_tol=0.005)
        return self.add(a, self.negate(b))._replace(may_be_range=may_be_range)

    def negate(self, a: _Value) -> _Value:
        return _Value(-a.value, a.percent)

    def multiply(self, a: _Value, b: _Value) -> _Value:
        return _Value(a.value * b.value, a.percent or b.percent)

    def divide(self, a: _Value, b: _Value) -> _Value:
        if b.percent and not a.percent:
            raise ValueError  # In `45/2 %`, the percent sign may apply to the quotient.
        return _Value(a.value / b.value, a.percent and not b.percent)

    def power(self, a: _Value, b: _Value) -> _Value:
        return _Value(math.pow(a.value, b.value))

    def call(self, function: lark.Token, a: _Value) -> _Value:
        return _Value(_FUNCTIONS[function.value.text](a.value))
