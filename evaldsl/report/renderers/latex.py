"""Renders a document as LaTeX source, whose charts are PDF files beside it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from textwrap import fill

from evaldsl.diagnostics import Message, Text, translate
from evaldsl.report.document import (
    Block,
    Bullets,
    Cell,
    Code,
    Document,
    Equations,
    Heading,
    Image,
    Matrix,
    Paragraph,
    Picture,
    Table,
    drawn_blocks,
)
from evaldsl.report.renderers.latex_inline import escape, formula, needs_lualatex, spans_to_latex
from evaldsl.report.renderers.table_layout import FONT_SIZE, MAX_CELL_LENGTH, FittedTable, fit_table
from evaldsl.report.renderers.templates import Templates
from evaldsl.report.text_formatting import (
    cell_spans,
    format_text,
    matrix_to_table,
    sentence_spans,
    shorten,
    warning_label,
)

BABEL_NAMES = {"en": "english", "es": "spanish"}
RIGHT_TO_LEFT = {"hebrew": "[\u0590-\u05ff]", "arabic": "[\u0600-\u06ff]"}
SOURCE_WIDTH = 110
MAX_CAPTION_LENGTH = 1000
"""TeX first sets a caption or a heading as one line, whose length is limited."""
TONES = {"lead": r"\bfseries", "label": r"\bfseries", "aside": r"\small"}


def file_name_prefix(stem: str) -> str:
    """Return a start for the charts' file names that `\\includegraphics` can read."""
    return re.sub(r"[^\w. -]|(?<![\w.-]) ", "_", stem) + "-"


def render_latex(
    document: Document,
    templates: Templates,
    chart_files: Sequence[str],
    image_files: Mapping[Image, str] = {},
) -> str:
    """Return the source. `chart_files` has the name of each chart's file, in order."""
    writer = _LatexWriter(document, iter(chart_files), image_files)
    parts = {
        "title": writer.text(document.title or ""),
        "author": writer.text(document.author or ""),
        "body": "\n\n".join(part for block in drawn_blocks(document.blocks) for part in writer.block(block)),
    }
    language, all_text = document.language, " ".join(parts.values())
    return templates.fill(
        "report.tex",
        {
            **parts,
            "language": language,
            "babel_name": BABEL_NAMES[language],
            "needs_lualatex": needs_lualatex(all_text),
            "right_to_left": [
                name for name, letters in RIGHT_TO_LEFT.items() if re.search(letters, all_text)
            ],
            **{
                key: translate(Message(f"exports.{key}"), language)
                for key in ("table", "figure", "use_lualatex")
            },
        },
    )


def _wrapped(source: str) -> str:
    return fill(source, SOURCE_WIDTH, break_long_words=False, break_on_hyphens=False)


class _LatexWriter:
    def __init__(
        self, document: Document, chart_files: Iterator[str], image_files: Mapping[Image, str]
    ) -> None:
        self.language, self.chart_files, self.image_files = document.language, chart_files, image_files
        self.caption_command = r"\caption" if document.numbered else r"\caption*"

    def text(self, cell: Cell, longest: int = MAX_CAPTION_LENGTH) -> str:
        plain = format_text(cell, self.language)
        if len(plain) > longest:
            return spans_to_latex([(shorten(plain, longest), False)])
        return spans_to_latex(cell_spans(cell, self.language))

    def prose(self, sentences: Iterable[Text]) -> str:
        return _wrapped(spans_to_latex(sentence_spans(sentences, self.language)))

    def block(self, block: Block) -> Iterator[str]:
        match block:
            case Heading(text, level):
                yield rf"\{'sub' * (level - 1)}section*{{{self.text(text)}}}"
            case Paragraph(sentences, tone):
                label = warning_label(block)
                words = (rf"\textbf{{{self.text(label)}}} " if label else "") + self.prose(sentences)
                yield rf"{{{TONES[tone]} {words}\par}}" if tone in TONES else words
            case Bullets(items) if items:
                lines = (rf"\item {self.prose([item])}" for item in items)
                yield "\n".join([r"\begin{itemize}", *lines, r"\end{itemize}"])
            case Table() | Matrix():
                table = matrix_to_table(block, self.language) if isinstance(block, Matrix) else block
                yield from ("\n".join(self.table(part)) for part in fit_table(table, self.language))
            case Code():
                lines = (self.code_line(line) for line in block.lines)
                yield "\n".join([r"\begin{codelines}", *lines, r"\end{codelines}"])
            case Equations():
                yield from self.equations(block)
            case Image():
                graphic = rf"\includegraphics[width={block.width:.1f}bp]{{{self.image_files[block]}}}"
                yield "\n".join([r"\begin{center}", graphic, r"\end{center}"])
            case Picture():
                graphic = rf"\includegraphics{{{next(self.chart_files)}}}"
                yield "\n".join(
                    [r"\begin{figure}[H]\centering", graphic, self.caption(block.caption), r"\end{figure}"]
                )

    def caption(self, text: Text) -> str:
        return f"{self.caption_command}{{{self.text(text)}}}"

    def code_line(self, line: Text) -> str:
        source = _wrapped(re.sub("(?:^|(?<= )) ", "~", escape(format_text(line, self.language))))
        return rf"\codeline {source}\par"

    def row(self, cells: Iterable[Cell], is_strong: bool = False) -> str:
        texts = (self.text(cell, MAX_CELL_LENGTH) for cell in cells)
        return " & ".join(rf"\textbf{{{text}}}" if is_strong and text else text for text in texts) + r" \\"

    def table(self, fitted: FittedTable) -> Iterator[str]:
        table = fitted.table
        size = r"\small" if fitted.font_size == FONT_SIZE else r"\scriptsize"
        head = [r"\toprule", self.row(table.header), r"\midrule"]
        rows = [self.row(row, at in table.strong) for at, row in enumerate(table.rows)]
        if fitted.is_short:
            yield rf"\begin{{table}}[H]\centering{size}"
            yield from [self.caption(table.caption)] if table.caption else []
            yield from [rf"\begin{{tabular}}{{{_columns(fitted)}}}", *head, *rows, r"\bottomrule"]
            yield from [r"\end{tabular}", r"\end{table}"]
        else:
            # A longtable takes a number even if it has no caption.
            yield "{" + size + ("" if table.caption else r"\addtocounter{table}{-1}")
            yield rf"\begin{{longtable}}{{{_columns(fitted)}}}"
            yield from [self.caption(table.caption) + r" \\"] if table.caption else []
            yield from [
                *head,
                r"\endfirsthead",
                *head,
                r"\endhead",
                *rows,
                r"\bottomrule",
                r"\end{longtable}}",
            ]
        if table.notes:
            yield rf"{{\footnotesize {self.prose(table.notes)}\par}}"

    def equations(self, block: Equations) -> Iterator[str]:
        if block.title:
            yield rf"\subsubsection*{{{self.text(block.title)}}}"
        for line in block.lines:
            sides = " = ".join(formula(side, self.language) for side in line.sides)
            yield _wrapped(rf"\step{{{self.text(line.caption)}}}{{{sides}}}")
        meanings = [f"${formula(symbol, self.language)}$, {self.text(text)}" for symbol, text in block.legend]
        legend = f"{self.text(Message('report.working.legend'))} {'; '.join(meanings)}. " if meanings else ""
        if legend or block.notes:
            yield rf"{{\footnotesize {legend}{self.prose(block.notes)}\par}}"


def _columns(fitted: FittedTable) -> str:
    """Return the column specification. A long table has fixed widths, so that one run of LaTeX is enough."""
    are_numeric = fitted.are_numeric
    if fitted.is_short and not fitted.wraps:
        return "".join("r" if right else "l" for right in are_numeric)
    return "".join(
        rf">{{\ragged{'left' if right else 'right'}\arraybackslash\hspace{{0pt}}}}p{{{width:.1f}pt}}"
        for right, width in zip(are_numeric, fitted.widths, strict=True)
    )
