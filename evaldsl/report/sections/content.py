"""Builds the blocks of what a script shows to its reader: text, tables and pictures."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import cast

from evaldsl.report.document import Block, Image, Matrix, Numeral, Table
from evaldsl.report.sections.confusion_matrices import ACTUAL, PREDICTED
from evaldsl.results.shown_content import Content, ShownPicture, ShownTable

_NUMERAL = re.compile(r"[-−+]?[\d.,]*\d(?: ?%)?")


def content_blocks(
    content: Content, language: str, text_blocks: Callable[[str], Iterable[Block]]
) -> Iterator[Block]:
    for part in content:
        if isinstance(part, ShownTable):
            yield _table_block(part, language)
        elif isinstance(part, ShownPicture):
            yield Image(part.name, part.content, part.suffix, part.width)
        else:
            yield from text_blocks(part)


def _table_block(table: ShownTable, language: str) -> Table | Matrix:
    header, *rows = table.texts(language)
    if table.is_matrix and table.caption:
        counts = cast(tuple[tuple[float, ...], ...], tuple(row[1:] for row in table.rows[1:]))
        return Matrix(table.caption, ACTUAL, PREDICTED, tuple(header[1:]), counts, shaded=False)
    return table_of_texts(header, rows)._replace(caption=table.caption)


def table_of_texts(header: Iterable[str], rows: Iterable[Iterable[str]]) -> Table:
    """Return a table whose columns of numbers are aligned as such, although its cells are text."""
    columns = [
        list(map(Numeral, cells))
        if any(cells) and all(map(_NUMERAL.fullmatch, filter(None, cells)))
        else cells
        for cells in zip(*rows, strict=True)
    ]
    return Table(None, tuple(header), list(zip(*columns, strict=True)))
