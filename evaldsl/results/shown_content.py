"""The tables and pictures that a script shows to its reader, among the text of its notes and questions."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from evaldsl.diagnostics import Message, Text, format_number, translate

MAX_DECIMALS = 6


def shared_decimals(values: Sequence[float]) -> str:
    """Return a style that writes all the numbers in full, and small ones with as many decimals each."""
    exact = (count for count in range(MAX_DECIMALS + 1) if all(round(v, count) == v for v in values))
    return str(next(exact, "plain")) if all(abs(value) < 1000 for value in values) else "plain"


class ShownTable(NamedTuple):
    """The cells of a `table` statement, or the data of a `given`."""

    rows: tuple[tuple[Text | float, ...], ...]
    """The first row is the header. A count is an `int`."""
    digest: str
    """It identifies the data, and is the same in every language."""
    caption: Message | None = None
    given: str | None = None
    is_matrix: bool = False

    def texts(self, language: str) -> list[list[str]]:
        """Return the cells as text. Rates all get the same number of decimals."""
        style = shared_decimals([cell for row in self.rows for cell in row if isinstance(cell, float)])

        def text(cell: Text | float) -> str:
            if isinstance(cell, int | float):
                return format_number(cell, style if isinstance(cell, float) else "plain", language)
            return translate(cell, language)

        return [list(map(text, row)) for row in self.rows]


class ShownPicture(NamedTuple):
    """The picture of a `picture` statement, as a PNG or JPEG file."""

    name: str
    content: bytes
    suffix: str
    width: float
    """The width at which it is printed, in points."""
    digest: str


Content: TypeAlias = tuple[str | ShownTable | ShownPicture, ...]


def as_plain_text(content: Iterable[str | ShownTable | ShownPicture], language: str) -> str:
    """Return the content with each table in aligned columns, and with no pictures."""
    parts = []
    for part in content:
        if isinstance(part, str):
            parts.append(part)
        elif isinstance(part, ShownTable):
            rows = part.texts(language)
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
            parts += [translate(part.caption, language)] if part.caption else []
            parts.append("\n".join(lines))
    return "\n\n".join(parts)
