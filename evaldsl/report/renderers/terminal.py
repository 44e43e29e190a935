"""Prints a document as text, in colour on a terminal."""

from collections.abc import Iterable, Iterator
from textwrap import wrap
from typing import TextIO

from rich import box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod, RenderableType
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.table import Table as Grid
from rich.text import Text as Styled

from evaldsl.diagnostics import Message, Text
from evaldsl.diagnostics.catalogue import Span
from evaldsl.report.document import (
    Block,
    Bullets,
    Cell,
    Code,
    Document,
    Equation,
    Equations,
    Heading,
    Image,
    Matrix,
    Paragraph,
    Table,
    text_blocks,
)
from evaldsl.report.math_notation import to_plain_text
from evaldsl.report.text_formatting import (
    cell_spans,
    equation_notes,
    matrix_to_table,
    sentence_spans,
    warning_label,
)

MAX_PROSE_WIDTH = 100
FILE_WIDTH = 200
MIN_WRAPPED_WIDTH = 16
MIN_SIDE_BY_SIDE_WIDTH = 72
"""In a narrower window, a step's caption and its formula go on separate lines."""
MAX_CAPTION_WIDTH = 28
GAP = 3
INDENT = 2
TONES = {
    "lead": "bold",
    "aside": "dim",
    "label": "bold",
    "warning": "yellow",
    "good": "green",
    "bad": "bold red",
}
# Rich breaks lines at no-break spaces, so two non-characters replace them until the text is laid out.
HIDE_NO_BREAK, RESTORE_NO_BREAK = (
    str.maketrans("\u00a0\u202f", "\ufdd0\ufdd1"),
    str.maketrans("\ufdd0\ufdd1", "\u00a0\u202f"),
)
# These replace the characters that the terminal's encoding lacks.
ASCII_FALLBACKS = {
    "−": "-", "–": "-", "—": "-", "·": "*", "×": "x", "±": "+-", "√": "sqrt", "²": "^2", "≤": "<=",
    "≥": ">=", "≠": "!=", "≈": "~", "→": "->", "↓": "v", "…": "...", "•": "*", "∞": "inf", "Σ": "sum",
    "Π": "product", "π": "pi",
    "α": "alpha", "κ": "kappa", "χ": "chi", "σ": "sigma", "ν": "nu", "Φ": "Phi", "Δ": "Delta",
    "\u0304": "bar", "\u0302": "hat", "ē": "ebar", "ê": "ehat", "\u202f": " ", "\u00a0": " ",
    "“": '"', "”": '"', "’": "'", "«": '"', "»": '"', "⌈": "ceil(", "⌉": ")",
}  # fmt: skip


def print_document(document: Document, file: TextIO, is_terminal: bool | None = None) -> None:
    """Print the report. By default, the file and variables such as FORCE_COLOR decide on its styles."""
    console = Console(
        file=file, markup=False, emoji=False, highlight=False, force_jupyter=False, force_terminal=is_terminal
    )
    if console.is_terminal:
        _Printer(console, document.language, document.with_advice).print(document)
        return
    console.width = FILE_WIDTH
    with console.capture() as captured:
        _Printer(console, document.language, document.with_advice).print(document)
    file.write("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))


class _Printer:
    def __init__(self, console: Console, language: str, with_advice: bool) -> None:
        self.console, self.language, self.with_advice = console, language, with_advice
        self.width = min(console.width, MAX_PROSE_WIDTH)

    def print(self, document: Document) -> None:
        front = [(document.title, "bold"), (document.author, "dim")]
        parts: list[list[RenderableType]] = [[self.cell(text, style) for text, style in front if text]]
        parts += [list(self.block(block)) for block in text_blocks(document.blocks)]
        for position, part in enumerate(filter(None, parts)):
            if position:
                self.console.line()
            for item in part:
                is_table = isinstance(item, Grid) and item.show_header
                options = self.console.options.update_width(self.console.width if is_table else self.width)
                pieces = self.console.render(item, options)
                self.console.print(
                    Segments(Segment(text.translate(RESTORE_NO_BREAK), style) for text, style, _ in pieces),
                    crop=False,
                )

    def block(self, block: Block) -> Iterator[RenderableType]:
        match block:
            case Heading(text, level):
                title = self.cell(text, "bold")
                yield title
                yield Styled(("=" if level == 1 else "-") * min(title.cell_len, self.width), "dim")
            case Paragraph(sentences, tone):
                yield self.prose(filter(None, (warning_label(block), *sentences)), TONES.get(tone, ""))
            case Bullets(items):
                yield _two_columns((Styled(self.encodable("•")), self.cell(item)) for item in items)
            case Matrix():
                yield from self.table(matrix_to_table(block, self.language))
            case Table():
                yield from self.table(block)
            case Code(lines):
                yield _indented(Styled("\n").join(self.cell(line, "cyan") for line in lines))
            case Image():
                yield self.prose([Message("content.picture", file=block.name)], "dim")
            case Equations():
                yield from self.equations(block)

    def table(self, table: Table) -> Iterator[RenderableType]:
        if table.caption:
            yield self.cell(table.caption, "bold")
        columns = [list(map(self.cell, column)) for column in zip(table.header, *table.rows, strict=True)]
        are_numeric = table.numeric_columns()
        widths = list(map(_min_width, columns, are_numeric))
        for chosen in _column_groups(widths, self.console.width):
            grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="")
            for index in chosen:
                side: JustifyMethod = "right" if are_numeric[index] else "left"
                width = widths[index] if are_numeric[index] else None
                grid.add_column(columns[index][0], justify=side, overflow="fold", width=width)
            for row in range(len(table.rows)):
                style = "bold" if row in table.strong else ""
                grid.add_row(*(columns[index][row + 1] for index in chosen), style=style)
            yield grid
        if table.notes:
            yield self.prose(table.notes, "dim")

    def equations(self, block: Equations) -> Iterator[RenderableType]:
        if block.title:
            yield self.cell(block.title, "bold")
        captions = [self.cell(line.caption, "dim") for line in block.lines]
        if self.width >= MIN_SIDE_BY_SIDE_WIDTH:
            taken = min(max((caption.cell_len for caption in captions), default=0), MAX_CAPTION_WIDTH)
            formulas = [self.formula(line, self.width - taken - 2 * INDENT) for line in block.lines]
            yield _indented(_two_columns(zip(captions, formulas, strict=True), INDENT))
        else:
            for caption, line in zip(captions, block.lines, strict=True):
                yield from (_indented(caption), _indented(self.formula(line, self.width - 2 * INDENT), 2))
        if notes := equation_notes(block, self.language):
            yield _indented(self.prose(notes))

    def formula(self, equation: Equation, max_width: int) -> Styled:
        """Return the equation, wrapped before an equals sign where possible."""
        first, *others = (self.encodable(to_plain_text(side, self.language)) for side in equation.sides)
        lines = [first]
        for side in others:
            if cell_len(joined := f"{lines[-1]} = {side}") <= max_width or lines == [first]:
                lines[-1] = joined
            else:
                lines.append(f"{' ' * cell_len(first)} = {side}")
        indent = " " * min(cell_len(first) + len(" = "), max_width // 2)
        folded = (wrap(line, max_width, subsequent_indent=indent, break_on_hyphens=False) for line in lines)
        return Styled("\n".join(part for parts in folded for part in parts).translate(HIDE_NO_BREAK))

    def cell(self, cell: Cell, style: str = "") -> Styled:
        return self.styled(cell_spans(cell, self.language), style)

    def prose(self, sentences: Iterable[Text], style: str = "") -> Styled:
        return self.styled(sentence_spans(sentences, self.language, self.with_advice), style)

    def styled(self, pieces: Iterable[Span], style: str) -> Styled:
        text = Styled(style=style)
        for words, is_code in pieces:
            # Without colour, backticks are needed to distinguish code from the surrounding text.
            marked = f"`{words}`" if is_code and not self.console.color_system else words
            text.append(self.encodable(marked).translate(HIDE_NO_BREAK), "cyan" if is_code else None)
        return text

    def encodable(self, text: str) -> str:
        encoding = self.console.encoding
        if text.isascii() or encoding.startswith("utf"):
            return text
        spelled = "".join(
            letter if letter.encode(encoding, "ignore") else ASCII_FALLBACKS.get(letter, letter)
            for letter in text
        )
        return spelled.encode(encoding, "backslashreplace").decode(encoding)


def _min_width(column: list[Styled], is_numeric: bool) -> int:
    """Return the column's least width. Numbers are never wrapped, nor are the words of their heading."""
    heading, *cells = column
    widest = max((cell.cell_len for cell in cells), default=0)
    if not is_numeric:
        return min(max(widest, heading.cell_len), MIN_WRAPPED_WIDTH)
    longest_word = max(map(cell_len, heading.plain.split()), default=1)
    return max(widest, min(longest_word, 2 * MIN_WRAPPED_WIDTH), min(heading.cell_len, MIN_WRAPPED_WIDTH))


def _column_groups(widths: list[int], max_width: int) -> Iterator[list[int]]:
    """Yield groups of column indices that fit the window. Each repeats the first column."""
    chosen = [0]
    for index in range(1, len(widths)):
        if len(chosen) > 1 and sum(widths[each] + GAP for each in chosen) + widths[index] > max_width:
            yield chosen
            chosen = [0]
        chosen.append(index)
    yield chosen


def _two_columns(items: Iterable[tuple[Styled, Styled]], gap: int = 1) -> Grid:
    grid = Grid.grid(padding=(0, gap))
    grid.add_column(max_width=MAX_CAPTION_WIDTH, overflow="fold")
    grid.add_column(overflow="fold")
    for mark, text in items:
        grid.add_row(mark, text)
    return grid


def _indented(text: RenderableType, depth: int = 1) -> Padding:
    return Padding(text, (0, 0, 0, INDENT * depth), expand=False)
