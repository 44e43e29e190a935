"""Finds what can be read two ways in a table, where the wrong reading would give a wrong result."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evaldsl.data.cell_normalization import differ_in_accents, spelling_variants
from evaldsl.data.table import Column, Table
from evaldsl.diagnostics import Diagnostic, Message

_NO_CLASS = ("na", "n/a", "nan", "null", "n/d", "<na>", "n.a.", "n.d.", "s/d")


class Ambiguity(NamedTuple):
    """An error that names both readings of a column, and the option of `data` for each."""

    column: str
    diagnostic: Diagnostic
    option: tuple[str, str]
    """The keyword and the word of the more cautious option."""
    only_if_learned: bool = False
    """Whether it matters only to a learner that sees the column."""


def repeated_identifier(column: Column, values: int) -> Ambiguity:
    cause = Message("ambiguity.repeated_id", column=column.name, values=values, rows=len(column.values))
    hint = Message("ambiguity.group_or_ignore", column=option_word(column.name))
    return Ambiguity(column.name, Diagnostic(cause, hint), ("group", column.name))


def words_among_numbers(column: Column, words: Sequence[str]) -> Ambiguity:
    cause = Message("ambiguity.words", column=column.name, words=words)
    hint = Message("ambiguity.missing_or_nominal", column=option_word(column.name), cells=_quoted_list(words))
    return Ambiguity(column.name, Diagnostic(cause, hint), ("nominal", column.name), only_if_learned=True)


def class_ambiguities(table: Table, name: str, classes: Sequence[str]) -> Iterator[Ambiguity]:
    """Yield the classes that may stand for no class, and those merged despite their accents."""
    markers = [label for label in classes if label.lower() in _NO_CLASS]
    if markers and len(classes) - len(markers) > 1 and not has_declared_types(table):
        cause = Message("ambiguity.marker", column=name, markers=markers)
        hint = Message("ambiguity.missing_or_keep", column=option_word(name), cells=_quoted_list(markers))
        yield Ambiguity(name, Diagnostic(cause, hint), ("missing", markers[0]))
    for note in (note for origin in table.origins for note in origin.notes):
        if note.key == "data.read.merged" and note.values["column"] == name:
            kept, others = note.values["values"], note.values["spellings"]
            assert isinstance(kept, list) and isinstance(others, list)
            for spellings in filter(differ_in_accents, spelling_variants([*kept, *others])):
                cause = Message("ambiguity.accents", column=name, spellings=spellings)
                hint = Message("data.keep_case", column=option_word(name))
                yield Ambiguity(name, Diagnostic(cause, hint), ("keep", name))


def has_declared_types(table: Table) -> bool:
    """Whether the table is ARFF, whose header leaves no doubt about which cells are labels."""
    return bool(table.origins) and all(
        any(note.key in ("data.read.arff", "data.read.built_in") for note in origin.notes)
        for origin in table.origins
    )


def option_word(name: str) -> str:
    """Return a column's name as a script must write it."""
    return name if name.replace(".", "_").isidentifier() else f'"{name}"'


def _quoted_list(cells: Sequence[str]) -> str:
    return ", ".join(f'"{cell}"' for cell in cells[:10])
