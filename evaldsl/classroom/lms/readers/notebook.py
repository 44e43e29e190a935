"""Reads Markdown, and the Markdown cells and printed answers of a Jupyter notebook."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from markdown_it import MarkdownIt

from evaldsl.classroom.lms.readers import notation
from evaldsl.classroom.lms.readers.equations import without_latex
from evaldsl.classroom.lms.readers.web_page import html_text
from evaldsl.diagnostics import Message
from evaldsl.runtime import limits

LONGEST_OUTPUT = 200
_LABELLED = re.compile(rf"^{notation.LABEL} ?[:=)].*", re.MULTILINE)
_NEW_QUESTION = re.compile(rf"\s*(?:#|[*_]*(?:{notation.LABEL}\b|\w[.)])|$)")
_COMMENTED_SHEET = re.compile(r"^# .*\n[^\s#:]+:", re.MULTILINE)


def markdown_text(source: str) -> str | Message:
    source = re.sub(r"data:image/[\w+]+;base64,[\w+/=]+", "picture", source)  # Colab pastes pictures so.
    if len(source) > limits.SUBMISSION_BYTES:
        return Message("lms.problem.much_text", kilobytes=limits.SUBMISSION_BYTES // 1000)
    # Lists would be renumbered, and emphasis would take the signs out of `2*3*4`.
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable(["list", "emphasis", "code"])
    if _COMMENTED_SHEET.search(source.replace("\r", "")):
        parser.disable("heading")  # In the answer sheet of a handout, `#` starts a comment.
    return html_text(parser.render(without_latex(source)))


def notebook_text(source: str) -> str | Message:
    import nbformat

    # `nbformat.reads` would also validate, and log what it finds.
    cells = nbformat.convert(nbformat.reader.reads(source), 4).cells  # type: ignore[no-untyped-call]
    groups = [list(same) for _, same in groupby(cells, key=lambda cell: cell.cell_type == "code")]
    texts = []
    for at, group in enumerate(groups):
        if group[0].cell_type != "code":
            texts += [cell.source for cell in group]
        elif any(cell.source.strip() for cell in group):
            following = groups[at + 1][0].source if at + 1 < len(groups) else ""
            texts += _of_code(group, texts[-1] if texts else "", following)
    has_code = any(cell.cell_type == "code" and cell.source.strip() for cell in cells)
    # An answer that seems to be missing may be in the code.
    return markdown_text("\n\n".join([notation.UNREAD] * has_code + texts))


def _of_code(cells: list[Any], before: str, following: str) -> Iterator[str]:
    """Yield what code cells printed with a label, or their result if it alone follows a question."""
    outputs = [text for cell in cells for output in cell.outputs if (text := _output_text(output))]
    if labelled := _LABELLED.findall("\n".join(outputs)):
        yield from labelled
    elif _awaits_answer(before) and _NEW_QUESTION.match(following):
        yield from (text for text in outputs[-1:] if len(text) <= LONGEST_OUTPUT)
        yield notation.UNREAD


def _awaits_answer(markdown: str) -> bool:
    last = markdown.strip().rpartition("\n")[2].rstrip("*_ ")
    is_question = last.endswith((":", "?")) or not re.search(r"\d", _LABELLED.sub(_after_label, last))
    return bool(last) and (last.startswith("#") or is_question)


def _after_label(line: re.Match[str]) -> str:
    return re.split("[:=)]", line[0], maxsplit=1)[1]


def _output_text(output: Any) -> str:
    if output.output_type == "stream":
        return str(output.text).strip() if output.name == "stdout" else ""
    data = output.get("data", {})
    text = data.get("text/markdown") or data.get("text/latex") or data.get("text/plain", "")
    return "" if text.startswith("<") else re.sub(r"np\.(?:float|int)\d+\(([^()]*)\)", r"\1", text).strip()
