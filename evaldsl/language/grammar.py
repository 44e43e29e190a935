"""Loads the Lark grammar, and runs its lexer and LALR parser."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from lark import Lark, Token, Tree, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from evaldsl.language.number_literals import range_ends

END = "$END"
_WORD_LIKE_OPERATORS = ("+", "-", "−", "/")
_OPTIONS_OR_FRAME_NAMES = ("ROWS", "TIME", "ONLY", "WHERE", "DUPLICATES", "DISCRETIZE", "IMPUTE")
"""Directly after `data`, these name a frame if the statement can be read that way."""
_AFTER_COMPARED_NAMES = ("BY", "METHOD", "CONFIDENCE", "AS")
_FLAGS = re.compile(r'(?<=\s)[-–−][A-Za-z](?:[^\S\n]*+(?:"(?:\\.|[^"\\\n])*+"?|[^\s;#]))*+')
"""Weka's flags run to the end of the statement. In their quotes, a backslash escapes the next character."""
_BEFORE_VALUES = {"=", ",", "(", "[", "model", "ignore", "only", "column", "score", "confidence", "threshold"}
# The cache is kept beside the bytecode, because another user could plant a pickle in the temporary folder.
_CACHE = Path(__file__).parent / "__pycache__"


class ParseError(Exception):
    def __init__(self, token: Token, expected: set[str]) -> None:
        self.token, self.expected = token, expected


@cache
def load_grammar(name: str, *starts: str) -> Lark:
    grammar = (files("evaldsl.grammars") / f"{name}.lark").read_text(encoding="utf-8")
    with suppress(OSError):  # Lark does without a cache that it cannot write.
        _CACHE.mkdir(exist_ok=True)
    return Lark(
        grammar, parser="lalr", lexer="basic", start=list(starts), cache=str(_CACHE / f"{name}.cache")
    )


def parser() -> Lark:
    return load_grammar("evaldsl", "start", "unreadable")


@cache
def spellings() -> dict[str, str]:
    """Return the text of each keyword and operator, by token type."""
    return {each.name: each.pattern.value for each in parser().terminals if each.pattern.type == "str"}


def tokenize(text: str) -> Iterator[Token]:
    """Run the parser's own lexer, since `Lark.lex` would build a new one for every text."""
    lexer = parser().parse_interactive(text, start="start").lexer_thread
    previous, in_model = ";", False
    for token in lexer.lex(None):  # type: ignore[no-untyped-call]
        if previous in (";", "\n") or token.type == "LBRACE":
            in_model = token.type == "MODEL"
        if in_model and previous not in _BEFORE_VALUES and (flags := _FLAGS.match(text, token.start_pos)):
            assert lexer.state is not None
            counter = lexer.state.line_ctr
            counter.feed(text[token.end_pos : flags.end()])
            token = token.update("FLAGS", flags[0])
            token.end_pos, token.end_column = flags.end(), counter.column
        previous = token.lower()
        yield token


def is_keyword(token: Token) -> bool:
    return spellings().get(token.type, "").isalpha()


def parse_tree(tokens: list[Token]) -> Tree[Token]:
    """Parse one statement. A keyword or operator that cannot stand where it is gets the token type `WORD`."""
    if tokens[0].type == "DATA" and len(tokens) > 1 and tokens[1].type in _OPTIONS_OR_FRAME_NAMES:
        option, tokens[1].type = tokens[1].type, "WORD"
        try:
            _parse([token.update() for token in tokens])  # Parsing changes the types of the tokens.
        except ParseError:
            tokens[1].type = option
    if tokens[0].type == "COMPARE":
        _mark_compared_names(tokens)
    if tokens[0].type == "MODEL":
        _mark_best_as_value(tokens)
    return _parse(tokens)


def _mark_best_as_value(tokens: list[Token]) -> None:
    """After `=`, `best` is a keyword only before a range, since `splitter=best` is an ordinary option."""
    for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], Token(END, "")], strict=False):
        if before == "=" and token.type == "BEST" and not (after.type == "WORD" and range_ends(after)):
            token.type = "WORD"


def _mark_compared_names(tokens: list[Token]) -> None:
    """Among the compared names, `against` is a keyword only before a name, and `rope` before a number."""
    for token, after in zip(tokens, [*tokens[1:], Token(END, "")], strict=True):
        if token.type in _AFTER_COMPARED_NAMES:
            break
        is_last_name = after.type in (*_AFTER_COMPARED_NAMES, "COMMA", END)
        is_number = after.type == "PLACEHOLDER" or after.lstrip("-−.")[:1].isdigit()
        if (token.type == "AGAINST" and is_last_name) or (token.type == "ROPE" and not is_number):
            token.type = "WORD"


def _parse(tokens: list[Token]) -> Tree[Token]:
    state = parser().parse_interactive(start="start")
    end = Token.new_borrow_pos(END, "", tokens[-1])
    for position, token in enumerate([*tokens, end]):
        try:
            tree: Tree[Token] = _feed(state, token)
        except UnexpectedToken:
            raise ParseError(token, _acceptable_after(tokens[:position])) from None
    return tree


def _feed(state: InteractiveParser, token: Token) -> Tree[Token]:
    try:
        return state.feed_token(token)  # type: ignore[no-any-return]
    except UnexpectedToken:
        if not is_keyword(token) and token not in _WORD_LIKE_OPERATORS:
            raise
        token.type = "WORD"
        return state.feed_token(token)  # type: ignore[no-any-return]


def _acceptable_after(tokens: Iterable[Token]) -> set[str]:
    # A failed token may have left reductions behind, which would hide some of the choices.
    state = parser().parse_interactive(start="start")
    for token in tokens:
        state.feed_token(token)
    return set(state.accepts())  # type: ignore[no-untyped-call]
