"""Picks out the notes on how a table was read that say that its content was changed."""

from collections.abc import Iterable, Iterator

from evaldsl.data.table import Provenance
from evaldsl.diagnostics import WarningRecord

_SKIPPED = ("titles", "units", "blank_rows", "repeated_headers", "footer")
_CODES = {"data.read.merged": "merged-values"} | {f"data.read.{key}": "skipped-rows" for key in _SKIPPED}


def reading_warnings(origins: Iterable[Provenance]) -> Iterator[WarningRecord]:
    for note in (note for origin in origins for note in origin.notes):
        if note.key in _CODES:
            yield WarningRecord(_CODES[note.key], note)
