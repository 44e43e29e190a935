"""Renders a document as a Word file, with tables, captions and formulas that Word can edit."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.shared import Pt
from docx.text.paragraph import Paragraph as WordParagraph

from evaldsl.diagnostics import Message, Text
from evaldsl.diagnostics.catalogue import Span
from evaldsl.report.document import (
    Block,
    Bullets,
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
from evaldsl.report.math_notation import Math, Row
from evaldsl.report.renderers.table_layout import COLUMN_GAP, FONT_SIZE, PAGE_WIDTH, FittedTable, fit_table
from evaldsl.report.renderers.word_math import formula
from evaldsl.report.renderers.word_styles import TABLE_STYLE, add_field, element, new_document, xml_of
from evaldsl.report.text_formatting import (
    cell_spans,
    format_text,
    matrix_to_table,
    sentence_spans,
    shorten,
    warning_label,
)
from evaldsl.runtime.cancellation import raise_if_cancelled

MAX_PROPERTY_LENGTH = 250
MAX_CHART_HEIGHT = 600.0
MAX_STEP_CAPTION_LENGTH = 26
"""After a longer caption, the formula starts on the next line."""
FONT_SLACK = 1.25
"""A computer without Times New Roman substitutes a wider font."""
FIXED_DATE = datetime(1980, 1, 1)


def render_word(document: Document) -> bytes:
    writer = _WordWriter(document)
    for text, style in ((document.title, "Title"), (document.author, "Subtitle")):
        if text:
            writer.paragraph(style, text)
    for block in drawn_blocks(document.blocks):
        writer.block(block)
    properties = writer.word.core_properties
    properties.title, properties.author = (
        shorten(format_text(text or "", document.language), MAX_PROPERTY_LENGTH)
        for text in (document.title, document.author)
    )
    properties.comments, properties.language = "", document.language
    properties.created = properties.modified = FIXED_DATE
    writer.word.save(stream := BytesIO())
    return _without_dates(stream)


def _without_dates(package: BytesIO) -> bytes:
    with ZipFile(package) as source, ZipFile(stream := BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return stream.getvalue()


class _WordWriter:
    def __init__(self, document: Document) -> None:
        self.language, self.numbered = document.language, document.numbered
        self.word = new_document(document.language)
        self.counts: Counter[str] = Counter()
        # python-docx searches all the styles whenever one is applied, which is too slow for each cell.
        self.style_ids = {style.name: style.style_id for style in self.word.styles}

    def paragraph(self, style: str, *sentences: Text, is_bold: bool = False) -> WordParagraph:
        return self.fill(self.word.add_paragraph(), style, sentence_spans(sentences, self.language), is_bold)

    def fill(
        self, paragraph: WordParagraph, style: str, spans: Iterable[Span], is_bold: bool
    ) -> WordParagraph:
        xml_of(paragraph).style = self.style_ids[style]
        self.add_spans(paragraph, spans, is_bold)
        return paragraph

    def add_spans(self, paragraph: WordParagraph, spans: Iterable[Span], is_bold: bool = False) -> None:
        for text, is_code in spans:
            run = paragraph.add_run(text, "Inline Code" if is_code else None)
            if is_bold:
                run.bold = True

    def add_sentences(self, paragraph: WordParagraph, *sentences: Text) -> None:
        self.add_spans(paragraph, sentence_spans(sentences, self.language))

    def add_formula(self, paragraph: WordParagraph, math: Math) -> None:
        xml_of(paragraph).append(parse_xml(formula(math, self.language)))

    def block(self, block: Block) -> None:
        raise_if_cancelled()
        match block:
            case Heading(text, level):
                self.paragraph(f"Heading {level}", text)
            case Paragraph(sentences, tone):
                if label := warning_label(block):
                    self.add_sentences(self.paragraph("Body Text", label, is_bold=True), "", *sentences)
                else:
                    style = {"aside": "Note", "label": "Heading 3"}.get(tone, "Body Text")
                    self.paragraph(style, *sentences, is_bold=tone == "lead")
            case Bullets(items):
                for item in items:
                    self.paragraph("List Bullet", item)
            case Table() | Matrix():
                table = matrix_to_table(block, self.language) if isinstance(block, Matrix) else block
                for part in fit_table(table, self.language, FONT_SLACK):
                    self.table(part)
            case Code(lines):
                for line in lines:
                    self.paragraph("Code", line)
            case Equations():
                self.equations(block)
            case Image():
                self.add_image(block.content, block.width, block.name)
            case Picture():
                self.picture(block)

    def caption(self, kind: str, text: Text) -> WordParagraph:
        """Add a caption whose number is a field, so that Word can renumber it and refer to it."""
        paragraph = self.paragraph("Caption")
        if self.numbered:
            self.counts[kind] += 1
            name = format_text(Message(f"exports.{kind}"), self.language)
            paragraph.add_run(f"{name} ")
            add_field(paragraph, rf"SEQ {name} \* ARABIC", str(self.counts[kind]))
            paragraph.add_run(". ")
        self.add_sentences(paragraph, text)
        return paragraph

    def table(self, fitted: FittedTable) -> None:
        table = fitted.table
        # Without a paragraph between them, Word would join two tables.
        above = self.caption("table", table.caption) if table.caption else self.paragraph("Table Text")
        above.paragraph_format.keep_with_next = True
        grid = self.word.add_table(0, len(table.header), TABLE_STYLE)
        grid.alignment, grid.autofit = WD_TABLE_ALIGNMENT.CENTER, False
        for column, width in zip(grid.columns, fitted.widths, strict=True):
            column.width = Pt(width + COLUMN_GAP)
        style = "Table Text" if fitted.font_size == FONT_SIZE else "Small Table Text"
        for at, cells in enumerate((table.header, *table.rows), start=-1):
            row: Any = grid.add_row()
            # python-docx has no property that repeats a header row or keeps a row on one page.
            row._tr.get_or_add_trPr().extend(map(element, ["cantSplit", *["tblHeader"] * (at < 0)]))
            stays_with_next = at < 0 or (fitted.is_short and at < len(table.rows) - 1)
            for box, cell, is_numeric in zip(row.cells, cells, fitted.are_numeric, strict=True):
                paragraph = self.fill(
                    box.paragraphs[0], style, cell_spans(cell, self.language), at in table.strong
                )
                if is_numeric:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                if stays_with_next:
                    paragraph.paragraph_format.keep_with_next = True
        if table.notes:
            self.paragraph("Note", *table.notes)

    def equations(self, block: Equations) -> None:
        if block.title:
            self.paragraph("Heading 3", block.title)
        for line in block.lines:
            paragraph = self.paragraph("Step", line.caption)
            is_long = len(format_text(line.caption, self.language)) > MAX_STEP_CAPTION_LENGTH
            paragraph.add_run("\n" if is_long else "\t")
            parts: list[Math] = [part for side in line.sides for part in (" = ", side)]
            self.add_formula(paragraph, Row(tuple(parts[1:])))
        if block.legend or block.notes:
            paragraph = self.paragraph("Note", *[Message("report.working.legend")] * bool(block.legend))
            for position, (symbol, meaning) in enumerate(block.legend, start=1):
                paragraph.add_run(" ")
                self.add_formula(paragraph, symbol)
                self.add_sentences(paragraph, ",", meaning)
                paragraph.add_run(". " if position == len(block.legend) else ";")
            self.add_sentences(paragraph, *block.notes)

    def picture(self, picture: Picture) -> None:
        from evaldsl.report.charts.image_files import image_file

        assert picture.figure
        figure = picture.figure(self.language)
        width, height = 72 * figure.get_size_inches()
        scale = min(1, PAGE_WIDTH / width, MAX_CHART_HEIGHT / height)
        self.add_image(image_file(figure, ".png"), scale * width, picture.description)
        self.caption("figure", picture.caption)

    def add_image(self, content: bytes, width: float, description: Text) -> None:
        paragraph = self.paragraph("Chart")
        paragraph.add_run().add_picture(BytesIO(content), Pt(min(width, PAGE_WIDTH)))
        for properties in xml_of(paragraph).xpath(".//wp:docPr"):
            properties.set("descr", format_text(description, self.language))
