"""The Lark parser, and how its tokens are fed to it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from lark import Lark, Token, Tree, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

END = "$END"
# Beside the bytecode rather than in the temporary folder, where another user could plant a pickle.
_CACHE = Path(__file__).parent / "__pycache__" / "grammar.cache"


class Unexpected(Exception):
    def __init__(self, token: Token, expected: set[str]) -> None:
        self.token, self.expected = token, expected


@cache
def parser() -> Lark:
    grammar = (files("evaldsl.grammars") / "evaldsl.lark").read_text(encoding="utf-8")
    with suppress(OSError):  # Lark does without a cache that it cannot write.
        _CACHE.parent.mkdir(exist_ok=True)
    return Lark(grammar, parser="lalr", lexer="basic", start=["start", "unreadable"], cache=str(_CACHE))


@cache
def spellings() -> dict[str, str]:
    """How each keyword and sign is written, by token type."""
    return {each.name: each.pattern.value for each in parser().terminals if each.pattern.type == "str"}


def tokens_of(text: str) -> Iterator[Token]:
    """With the parser's own lexer, since `Lark.lex` builds a new one for every text."""
    lexer = parser().parse_interactive(text, start="start").lexer_thread
    return lexer.lex(None)  # type: ignore[no-untyped-call, no-any-return]


def is_keyword(token: Token) -> bool:
    return spellings().get(token.type, "").isalpha()


def tree_of(tokens: list[Token]) -> Tree[Token]:
    """Parse one statement. Keywords that stand as plain words are retyped as such."""
    state = parser().parse_interactive(start="start")
    end = Token.new_borrow_pos(END, "", tokens[-1])
    for position, token in enumerate([*tokens, end]):
        try:
            tree: Tree[Token] = _feed(state, token)
        except UnexpectedToken:
            raise Unexpected(token, _acceptable_after(tokens[:position])) from None
    return tree


def _feed(state: InteractiveParser, token: Token) -> Tree[Token]:
    try:
        return state.feed_token(token)  # type: ignore[no-any-return]
    except UnexpectedToken:
        if not is_keyword(token):
            raise
        token.type = "WORD"
        return state.feed_token(token)  # type: ignore[no-any-return]


def _acceptable_after(tokens: Iterable[Token]) -> set[str]:
    # A failed token may have left reductions behind, which would hide some of the choices.
    state = parser().parse_interactive(start="start")
    for token in tokens:
        state.feed_token(token)
    return set(state.accepts())  # type: ignore[no-untyped-call]
