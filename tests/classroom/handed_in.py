"""Writes one piece of homework as plain text, a Word file, an OpenDocument text, a PDF or a notebook.

A document is a list of blocks. Their text may hold `⟦a|b⟧` for a stacked fraction and `⌜2⌝` for an exponent.
"""

import io
import json
import re
import zipfile
from functools import cache
from html import escape
from typing import NamedTuple

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

_MARKUP = re.compile(r"⟦(.*?)\|(.*?)⟧|⌜(.*?)⌝|([^⟦⌜]+)")
ODF = "urn:oasis:names:tc:opendocument:xmlns"


class Block(NamedTuple):
    kind: str
    """It is `line`, `heading`, `code`, `item` of a list that the editor numbers, or `table`."""
    content: object


def _written(text, plain, fraction, exponent):
    return "".join(
        plain(words) if words else exponent(raised) if raised else fraction(above, below)
        for above, below, raised, words in _MARKUP.findall(text)
    )


def _numbered(blocks):
    count = 0
    for kind, content in blocks:
        count += kind == "item"
        yield kind, f"{count}. {content}" if kind == "item" else content


def as_text(blocks):
    def operand(text):
        return text if re.fullmatch(r"[\d.,]+|√\d+|√\([^()]*\)", text) else f"({text})"

    def line(text):
        return _written(text, str, lambda a, b: f"{operand(a)}/{operand(b)}", "^{}".format)

    lines = []
    for kind, content in _numbered(blocks):
        rows = content if kind == "table" else [[content]]
        lines += [""] * (kind == "heading") + [
            "  ".join(line(c).ljust(8) for c in row).rstrip() for row in rows
        ]
    return "\n".join(lines).encode()


def as_notebook(blocks):
    def formula(above, below):
        above, below = (re.sub(r"√(?:\((.*)\)|(\d+))", r"\\sqrt{\1\2}", each) for each in (above, below))
        return f"$\\frac{{{above}}}{{{below}}}$"

    def line(text):
        return _written(text, str, formula, "$^{{{}}}$".format)

    cells = [{"cell_type": "code", "execution_count": 1, "outputs": [], "source": "import numpy as np"}]
    for kind, content in _numbered(blocks):
        if kind == "table":
            rows = [content[0], ["---"] * len(content[0]), *content[1:]]
            source = "\n".join(f"| {' | '.join(map(line, row))} |" for row in rows)
        else:
            source = {"heading": "## {}", "code": "```\n{}\n```"}.get(kind, "{}").format(line(content))
        cells.append({"cell_type": "markdown", "source": source.splitlines(keepends=True)})
    cells = [cell | {"metadata": {}} for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}).encode()


def word_runs(text):
    def run(words, properties=""):
        lines = (f'<w:t xml:space="preserve">{escape(line)}</w:t>' for line in words.split("\n"))
        return f"<w:r><w:rPr>{properties}</w:rPr>{'<w:br/>'.join(lines)}</w:r>"

    def fraction(above, below):
        above, below = (f"<m:r><m:t>{escape(each)}</m:t></m:r>" for each in (above, below))
        return f"<m:oMath><m:f><m:num>{above}</m:num><m:den>{below}</m:den></m:f></m:oMath>"

    return _written(text, run, fraction, lambda raised: run(raised, '<w:vertAlign w:val="superscript"/>'))


def as_word(blocks):
    body = []
    for kind, content in blocks:
        if kind == "table":
            rows = ("".join(f"<w:tc><w:p>{word_runs(cell)}</w:p></w:tc>" for cell in row) for row in content)
            grid = '<w:gridCol w:w="3000"/>' * len(content[0])
            rows = "".join(f"<w:tr>{row}</w:tr>" for row in rows)
            body.append(f"<w:tbl><w:tblPr/><w:tblGrid>{grid}</w:tblGrid>{rows}</w:tbl><w:p/>")
        else:
            style = {"heading": "Heading2", "item": "ListNumber"}.get(kind, "Normal")
            body.append(f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{word_runs(content)}</w:p>')
    return word_file("".join(body))


def word_file(body, numbering=""):
    """Return a Word file with this XML in its body, a header, and any further definitions of lists."""
    document, file = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Machine Learning 2026, group 2"
    names = (
        nsdecls("w", "m", "wp") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    )
    document.element.body[:0] = list(parse_xml(f"<w:body {names}>{body}</w:body>"))
    document.part.numbering_part.element.extend(parse_xml(f"<w:numbering {names}>{numbering}</w:numbering>"))
    document.save(file)
    return file.getvalue()


def as_opendocument(blocks):
    formulas = []

    def fraction(above, below):
        formulas.append(f"<mfrac><mtext>{escape(above)}</mtext><mtext>{escape(below)}</mtext></mfrac>")
        return f'<draw:frame><draw:object xlink:href="./Object {len(formulas)}"/></draw:frame>'

    def paragraph(text, tag="p"):
        inside = _written(text, escape, fraction, '<text:span text:style-name="Up">{}</text:span>'.format)
        return f"<text:{tag}>{inside}</text:{tag}>".replace("\n", "<text:line-break/>")

    body = []
    for kind, content in blocks:
        if kind == "table":
            rows = (
                "".join(f"<table:table-cell>{paragraph(c)}</table:table-cell>" for c in row)
                for row in content
            )
            rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            body.append(f"<table:table>{rows}</table:table>")
        elif kind == "item":
            item = f"<text:list-item>{paragraph(content)}</text:list-item>"
            body.append(f'<text:list text:style-name="L" text:continue-numbering="true">{item}</text:list>')
        else:
            body.append(paragraph(content, "h" if kind == "heading" else "p"))
    return opendocument_file("".join(body), formulas)


def opendocument_file(body, formulas=(), manifest=""):
    """Return an OpenDocument text. It has the styles `L` and `Up`, and formulas from `Object 1`."""
    kind = "application/vnd.oasis.opendocument.text"
    names = " ".join(f'xmlns:{name}="{ODF}:{name}:1.0"' for name in ("office", "text", "table", "style"))
    names += f' xmlns:draw="{ODF}:drawing:1.0" xmlns:xlink="http://www.w3.org/1999/xlink"'
    styles = """<style:style style:name="Up" style:family="text">
        <style:text-properties style:text-position="super 58%"/></style:style>
        <text:list-style style:name="L">
        <text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
        <text:list-level-style-number text:level="2" style:num-format="a" style:num-suffix=")"/>
        </text:list-style>"""
    parts = {
        "mimetype": kind,
        "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{ODF}:manifest:1.0">'
        f"{manifest}</manifest:manifest>",
        "content.xml": f"<office:document-content {names}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body></office:document-content>",
    }
    for number, formula in enumerate(formulas, 1):
        parts[f"Object {number}/content.xml"] = (
            f'<math xmlns="http://www.w3.org/1998/Math/MathML">{formula}</math>'
        )
    return package(parts)


def package(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


_PAGE_STYLE = """
@page { size: A4; margin: 25mm; @top-left { content: "Machine Learning 2026, group 2" }
        @bottom-center { content: counter(page) } }
body { font: 11pt serif } p { margin: 6pt 0 } pre { white-space: pre-wrap }
table { border-collapse: collapse } td { border: 0.5pt solid; padding: 2pt 8pt; white-space: pre-line }
.fraction { display: inline-block; vertical-align: middle; text-align: center }
.fraction span, .fraction i { display: block } .fraction i { height: 0.5pt; background: black }
"""


def as_pdf(blocks):
    def line(text):
        return _written(
            text,
            escape,
            '<span class="fraction"><span>{}</span><i></i><span>{}</span></span>'.format,
            "<sup>{}</sup>".format,
        )

    body = []
    for kind, content in _numbered(blocks):
        if kind == "table":
            rows = ("".join(f"<td>{line(cell)}</td>" for cell in row) for row in content)
            body.append(f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")
        else:
            tag = {"heading": "h3", "code": "pre"}.get(kind, "p")
            body.append(f"<{tag}>{line(content)}</{tag}>")
    return pdf_file("".join(body))


def pdf_file(body):
    """Return a PDF of this HTML, with a header and page numbers."""
    from weasyprint import HTML

    return HTML(string=f"<style>{_PAGE_STYLE}</style>{body}").write_pdf(font_config=_fonts())


@cache
def _fonts():
    from weasyprint.text.fonts import FontConfiguration

    return FontConfiguration()


WRITERS = {".txt": as_text, ".docx": as_word, ".odt": as_opendocument, ".pdf": as_pdf, ".ipynb": as_notebook}
