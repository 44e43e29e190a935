"""Checks what a script shows to its reader: text, the data of a `given`, tables and pictures."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from evaldsl.data.io.pictures import read_picture
from evaldsl.data.io.sources import File
from evaldsl.data.io.typed_cells import typed_cells
from evaldsl.data.name_matching import matching_name
from evaldsl.diagnostics import Message, Text, error_location, user_error
from evaldsl.engine.checker import literals, table_sources
from evaldsl.engine.checker.scope import Scope
from evaldsl.language.nodes import Word
from evaldsl.results.shown_content import ShownPicture, ShownTable, as_plain_text

_NAME_IN_BRACES = re.compile(r"(?<!\{)\{([\w-]+)\}(?!\})")
_AFTER_TABLE = re.compile(r"\A[.,;:](?=\s|\Z)")


def show_text(scope: Scope, word: Word) -> str:
    """Record the text of a note or a question, with a table for each `{NAME}` of a `given`.

    Return the same content as plain text.
    """
    scope.step.content = tuple(_split_at_tables(scope, word))
    return as_plain_text(scope.step.content, scope.language)


def _split_at_tables(scope: Scope, word: Word) -> Iterator[str | ShownTable]:
    whole, names, start = literals.unindented(word), list(scope.given_tables), 0

    def text_up_to(end: int) -> Iterator[str]:
        # The full stop of a sentence that ends in a table is not left on a line of its own.
        text = _AFTER_TABLE.sub("", whole[start:end]).lstrip() if start else whole[:end]
        if text.strip():
            yield literals.text(scope, word._replace(text=text.rstrip(), form="quoted"))

    for found in _NAME_IN_BRACES.finditer(whole):
        if (name := matching_name(found[1], names)) is not None:
            yield from text_up_to(found.start())
            yield scope.given_tables[name]
            start = found.end()
    yield from text_up_to(len(whole))


def declare_given_table(
    scope: Scope,
    name: Word,
    rows: Iterable[Sequence[Text | float]],
    caption: Message | None = None,
    is_matrix: bool = False,
) -> None:
    """Declare the table that `{NAME}` prints."""
    cells = tuple(tuple(round(c, 12) if isinstance(c, float) else c for c in row) for row in rows)
    scope.given_tables[name.text] = ShownTable(
        cells, _digest([cells, caption]), caption, name.text, is_matrix
    )


def show_table(scope: Scope, word: Word) -> None:
    if word.form != "table":
        raise user_error(Message("content.not_pasted"), Message("content.paste_it"), word.location)
    with error_location(word.location):
        typed = typed_cells(word.text)
    rows = tuple(
        tuple(literals.text(scope, word._replace(text=cell, form="quoted")) for cell in row) for row in typed
    )
    scope.step.content = (ShownTable(rows, _digest(typed)),)


def show_picture(scope: Scope, word: Word) -> None:
    source = table_sources.one_source(scope, word)
    if not isinstance(source, File):
        raise user_error(Message("content.not_a_file"), Message("content.name_a_file"), word.location)
    with error_location(word.location):
        content, suffix, width, digest = read_picture(source)
    scope.step.content = (ShownPicture(source.path.name, content, suffix, width, digest[:16]),)


def _digest(cells: object) -> str:
    """variants.json stores this, so the keys of the messages in a table must not be renamed."""
    return sha256(json.dumps(cells, default=lambda message: message.key).encode()).hexdigest()[:16]
