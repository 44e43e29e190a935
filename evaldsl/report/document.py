"""The document model that reports, handouts and feedback share.

A document is a sequence of blocks that hold messages and numbers. A renderer translates and formats them. A
block's class name and fields are public, because users' templates depend on them.
"""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from evaldsl.diagnostics import Message, Text
from evaldsl.report.math_notation import Math, Symbol, to_plain_text

Tone = Literal["plain", "lead", "aside", "label", "warning", "good", "bad"]


class Capitalised(Message):
    """A message whose first letter is capitalised, because it starts a heading or a cell."""

    def __init__(self, phrase: Message) -> None:
        super().__init__(phrase.key, **phrase.values)


class Number(NamedTuple):
    """A number in a table, with a style of `format_number` and optionally its confidence interval."""

    value: float | None
    style: str = ""
    bounds: "Range | None" = None


class Numeral(str):
    """A number as someone typed it, which a table aligns like any other number."""


class Range(NamedTuple):
    low: float | None
    high: float | None
    style: str = ""


Cell: TypeAlias = Text | Number | Range
Rows: TypeAlias = list[list[Cell]]


class Heading(NamedTuple):
    text: Text
    level: Literal[1, 2] = 1
    is_listed: bool = True
    """Whether the heading appears in the table of contents."""


class Paragraph(NamedTuple):
    sentences: tuple[Text, ...]
    tone: Tone = "plain"


class Bullets(NamedTuple):
    items: tuple[Text, ...]


class Table(NamedTuple):
    """A table whose first column names the rows. Numeric columns are aligned to the right."""

    caption: Text | None
    header: Sequence[Text]
    rows: Sequence[Sequence[Cell]]
    strong: Sequence[int] = ()
    """The indices of the rows in bold, such as a total."""
    notes: Sequence[Text] = ()

    def numeric_columns(self) -> list[bool]:
        """Return, for each column, whether it holds numbers."""
        columns = list(zip(*self.rows, strict=True)) or [()] * len(self.header)
        return [any(isinstance(cell, Number | Range | Numeral) for cell in column) for column in columns]


class Matrix(NamedTuple):
    """A square table with the same labels on both axes."""

    caption: Text
    row_axis: Text
    column_axis: Text
    labels: tuple[Text, ...]
    values: tuple[tuple[float, ...], ...]
    shaded: bool = True
    """Whether each cell is shaded by its share of the row's total."""

    def shade(self, row: int, column: int) -> float:
        """Return the opacity of a cell's background."""
        value = self.values[row][column]
        return round(0.06 + 0.5 * value / sum(self.values[row]), 2) if self.shaded and value else 0


class Code(NamedTuple):
    """Preformatted lines, such as a script or a student's answer."""

    lines: tuple[Text, ...]
    is_script: bool = False


class Equation(NamedTuple):
    """One step of a calculation."""

    caption: Text
    sides: tuple[Math, ...]
    """The equal expressions: the symbol, the formula, the formula with numbers, and the result."""

    def linear(self, language: str) -> str:
        """Return the equation as one line of plain text."""
        return " = ".join(to_plain_text(side, language) for side in self.sides)


class Equations(NamedTuple):
    """A calculation, step by step. If it has a title, a web page collapses it under that title."""

    title: Text | None
    lines: tuple[Equation, ...]
    notes: tuple[Text, ...] = ()
    legend: tuple[tuple[Symbol, Text], ...] = ()
    """The meanings of the symbols that no line defines."""


class Picture(NamedTuple):
    """A chart, which is drawn only when a renderer needs it."""

    caption: Text
    description: Text
    """The alternative text for screen readers."""
    draw: Callable[[str, bool], str]
    """Returns an `<svg>` element, given the language and whether it is for a phone."""
    wide: bool = True
    """Whether it needs the page's full width. Three narrow pictures fit side by side."""
    adapts: bool = False
    """Whether it can be redrawn at a phone's width. Other pictures scroll there."""
    figure: Callable[[str], Any] | None = None
    """Returns a matplotlib figure, given the language. It is None if matplotlib does not draw it."""


class Image(NamedTuple):
    """A picture from a PNG or JPEG file."""

    name: str
    content: bytes
    suffix: str
    width: float
    """The width in points."""

    def data_url(self) -> str:
        kind = "png" if self.suffix == ".png" else "jpeg"
        return f"data:image/{kind};base64,{b64encode(self.content).decode()}"


class Beside(NamedTuple):
    """Narrow blocks that are placed side by side where there is room."""

    blocks: "tuple[Block, ...]"


class Stack(NamedTuple):
    """Blocks that are stacked vertically as one column of a `Beside`."""

    blocks: "tuple[Block, ...]"


class PictureFallback(NamedTuple):
    """Blocks that replace a picture in the formats that have no pictures."""

    blocks: "tuple[Block, ...]"


class ExamHeader(NamedTuple):
    """The version of a paper exam, beside fields for the student to fill in. Each page's foot repeats it."""

    version: Message
    fields: tuple[Text, ...]
    page: Message
    """The word before the page number."""


class AnswerSpace(NamedTuple):
    """Room on paper for an answer, `lines` lines high."""

    lines: int
    is_ruled: bool = False
    result: Text | None = None
    """The label of a box for the result."""
    classes: tuple[str, ...] = ()
    """The classes of an empty confusion matrix, whose first cell is `corner`."""
    corner: Text = ""
    axes: tuple[Text, ...] = ()
    """The titles of the horizontal and vertical axes of an empty grid from 0 to 1."""
    curve: tuple[tuple[float, float], ...] = ()
    """The points of a solution that is drawn on the grid."""


class Unbroken(NamedTuple):
    """Blocks that are kept on one page."""

    blocks: "tuple[Block, ...]"


PaperBlock: TypeAlias = ExamHeader | AnswerSpace
"""The blocks of a paper exam, which is only ever a PDF."""
Block: TypeAlias = (
    Heading
    | Paragraph
    | Bullets
    | Table
    | Matrix
    | Code
    | Equations
    | Picture
    | Image
    | Beside
    | Unbroken
    | Stack
    | PictureFallback
    | PaperBlock
)


class Document(NamedTuple):
    title: Text | None
    author: Text | None
    language: str
    blocks: tuple[Block, ...]
    numbered: bool = False
    """Whether tables and pictures are numbered, and a long document gets a table of contents."""
    with_advice: bool = True
    """Whether the terminal prints the advice on how to change the script. No other format does."""


def paragraph(*sentences: Text, tone: Tone = "plain") -> Paragraph:
    return Paragraph(sentences, tone)


def drawn_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Flatten nested blocks, for a format that has pictures and a single column."""
    for block in blocks:
        if isinstance(block, Beside | Stack | Unbroken):
            yield from drawn_blocks(block.blocks)
        elif not isinstance(block, PictureFallback):
            yield block


def text_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Flatten nested blocks and drop charts, for a text-only format."""
    for block in blocks:
        if isinstance(block, Beside | Stack | Unbroken | PictureFallback):
            yield from text_blocks(block.blocks)
        elif not isinstance(block, Picture):
            yield block
