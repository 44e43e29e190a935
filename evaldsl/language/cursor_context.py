"""Finds what the grammar allows at the cursor of an editor."""

from typing import NamedTuple

from lark import Token

from evaldsl.language.grammar import END, ParseError, is_keyword, parse_tree, spellings, tokenize
from evaldsl.language.statement_splitter import SEPARATOR


class CursorContext(NamedTuple):
    start: int
    """The position of the word that is being typed, or of its opening quote."""
    typed: str
    """That word as far as the cursor, without the quote."""
    is_quoted: bool
    tokens: list[Token]
    """The tokens of the statement before that word. A keyword that is used as a name has the type `WORD`."""
    expected: set[str]
    """The types of the tokens that can come next."""

    @property
    def keywords(self) -> list[str]:
        return sorted(word for kind, word in spellings().items() if kind in self.expected and word.isalpha())

    @property
    def is_complete(self) -> bool:
        return END in self.expected


def context_at(script: str, cursor: int) -> CursorContext | None:
    """Return None in a comment, in a pasted table, and after a syntax error in the same statement."""
    tokens = list(tokenize(script[:cursor]))
    if "#" in script[tokens[-1].end_pos if tokens else 0 : cursor]:
        return None
    first = max((i + 1 for i, token in enumerate(tokens) if token.type in (SEPARATOR, "LBRACE")), default=0)
    tokens, start = tokens[first:], cursor
    quote = next((i for i, token in enumerate(tokens) if token.type == "STRAY" and token == '"'), None)
    if quote is not None:
        tokens, start = tokens[:quote], tokens[quote].start_pos or 0
    elif tokens and tokens[-1].end_pos == cursor and (tokens[-1].type == "WORD" or is_keyword(tokens[-1])):
        start = tokens.pop().start_pos or 0
    marker = Token("STRAY", "")  # No statement allows it, so the parser says what it expected instead.
    try:
        parse_tree([*tokens, marker])
    except ParseError as error:
        if error.token is marker:
            typed = script[start:cursor].removeprefix('"')
            return CursorContext(start, typed, quote is not None, tokens, error.expected)
    return None
