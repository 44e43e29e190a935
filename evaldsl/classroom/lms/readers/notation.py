"""How every reader writes equations, list numbers and tables as plain text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Literal, TypeAlias

UNREAD = "[…]"
"""A line that stands for something that could not be turned into text, such as a picture."""
UNREAD_LINE = f"\n{UNREAD}\n"
LABEL = r"(?i:(?:[pq]|question|pregunta|exercise|ejercicio) ?\d+[a-z]?|\d+[a-z])"
Position: TypeAlias = Literal["base", "raised", "lowered"]

_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
"""Noncharacters for the brackets round a fraction, which are left out where it stands alone."""
_LONE_FRACTION = re.compile(
    rf"((?:^|[=≈:;,±\[(\t]|[.)] |[^\W\d]{{2}} ) *+){_OPEN}([^{_OPEN}{_CLOSE}\n]*+){_CLOSE}"
    r"(?= *+(?:$|[=≈;,±\])\t]|\.(?!\d)|[^\W\d]{2}))",
    re.MULTILINE,
)
_ATOM = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d]\w*|\([^()]*\)|√\([^()]*\)")
_COMPATIBILITY_LETTERS = re.compile("[\ufb00-\ufb06\u210e\U0001d400-\U0001d7ff]")
_SIGNS = str.maketrans(
    {"\xa0": " ", "\u2009": " ", "\u202f": " ", "∗": "*", "⋅": "·", "∙": "·", _OPEN: "(", _CLOSE: ")"}
    | dict.fromkeys("\u200b\u2061\u2063")
    | {"\u2062": " "}
)
_SYMBOL_FONT = dict(
    zip(
        b" +-=().,/%0123456789\xb1\xb4\xb8\xbb\xa3\xb3\xae\xde\xd6\xd7\xb7\xa7amsc",
        " +-=().,/%0123456789±×÷≈≤≥→⇒√·••αμσχ",
        strict=True,
    )
)
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
ANSWER_HEADER = re.compile(r"(?:my |final |mi )?(?:answer|respuesta|soluci[oó]n|solution|result(?:ado)?)s?:?")
_ROMAN = (("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))


def finish(text: str) -> str:
    """Return the text with plain letters for ligatures and mathematical italics, and no empty lines."""
    text = _COMPATIBILITY_LETTERS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    # Word keeps the signs of the Symbol font at U+F000 plus their code in that font.
    text = _PRIVATE_USE.sub(lambda found: _SYMBOL_FONT.get(ord(found[0]) - 0xF000, "\ufffd"), text)
    text = _LONE_FRACTION.sub(r"\1\2", text).translate(_SIGNS)
    text = re.sub("\ufffd.*", rf"\g<0>{UNREAD_LINE}", text)
    lines = filter(None, map(str.strip, text.splitlines()))
    return "\n".join(line for line, same in groupby(lines) for _ in ([line] if line == UNREAD else same))


def paragraph(text: str) -> str:
    """Return a paragraph as a line. What is unread in it comes last, so that it splits no answer."""
    return f"\n{text.replace(UNREAD_LINE, ' ')}{UNREAD_LINE}" if UNREAD_LINE in text else f"\n{text}\n"


def fraction(numerator: str, denominator: str) -> str:
    return f"{_OPEN}{_operand(numerator)}/{_operand(denominator)}{_CLOSE}"


def root(radicand: str, degree: str = "") -> str:
    if degree.strip() in ("", "2"):
        return f"√({radicand.strip()})"
    return f"({radicand.strip()})^(1/{_operand(degree)})"


def superscript(text: str) -> str:
    is_ordinal = text.strip() in ("", "st", "nd", "rd", "th", "o", "a", "er", "º", "ª")
    exponent = text.strip() if re.fullmatch(r"\s*[-−]\d+\s*", text) else _operand(text)
    return text if is_ordinal else f"^{exponent}" + " " * text.endswith(" ")


def subscript(text: str) -> str:
    """`H0` and `F1` are written as they are typed. A longer subscript is set apart from what follows."""
    return text if len(text.strip()) < 2 else f"_{{{text.strip()}}}"


def join_runs(runs: Iterable[tuple[Position, str]]) -> str:
    """Join runs of text. An editor may have cut one exponent into several runs."""
    write = {"base": str, "raised": superscript, "lowered": subscript}
    pieces: list[str] = []
    for position, same in groupby(filter(itemgetter(1), runs), key=itemgetter(0)):
        text = "".join(text for _, text in same)
        follows_script = pieces and position == "base" and pieces[-1][-1].isdigit() and text[0].isdigit()
        pieces.append(" " + text if follows_script else write[position](text))  # type: ignore[operator]
    return "".join(pieces)


def matrix(rows: Iterable[Iterable[str]]) -> str:
    """Write a matrix as nested lists. Its single column, as in a stack of equations, is written as lines."""
    cells = [[cell.strip() for cell in row] for row in rows]
    if all(len(row) < 2 for row in cells) or any("=" in cell for row in cells for cell in row):
        return "\n".join(map(" ".join, cells))
    return "[" + ", ".join(f"[{', '.join(row)}]" for row in cells) + "]"


def fenced(opening: str, inside: str, closing: str) -> str:
    return inside if inside.strip().startswith("[[") else opening + inside + closing


def _operand(text: str) -> str:
    text = text.strip()
    return text if _ATOM.fullmatch(text) else f"({text})"


def list_number(count: int, style: str) -> str:
    """Write an item's number in one of HTML's styles, which are `1`, `a`, `A`, `i` and `I`."""
    written = str(count)
    if style in ("a", "A") and 0 < count <= 26:
        written = chr(ord("a") + count - 1)
    elif style in ("i", "I") and 0 < count < 40:
        written = ""
        for letters, value in _ROMAN:
            times, count = divmod(count, value)
            written += letters * times
    return written.upper() if style.isupper() else written


def table(rows: Iterable[Sequence[str]]) -> str:
    """Write a table of questions and answers as labelled answers, and any other as rows with tabs."""
    cells = [[_without_empty_lines(cell) for cell in row] for row in rows if any(map(str.strip, row))]
    if len(cells) == 2 and all(re.fullmatch(LABEL, cell) for cell in cells[0][1:] or [""]):
        is_across = not re.fullmatch(LABEL, cells[1][0])
        cells = [list(pair) for pair in zip(*cells, strict=False)] if is_across else cells
    headers = [cell.lower() for cell in cells[0]] if cells else []
    column = next((at for at, cell in enumerate(headers) if at and ANSWER_HEADER.fullmatch(cell)), None)
    lines = []
    for first, *others in cells[1:] if column else cells:
        label = re.match(rf"(?:{LABEL}|\d+)(?=[.):]?$|[.):] )" if column else rf"{LABEL}(?=[.):]?$)", first)
        if label and others:
            answer = others
            if column and len(others) + 1 == len(headers):
                answer = [others[column - 1]]
            elif column and not first.endswith(":"):
                answer = [*others, UNREAD_LINE]  # Which of the cells is the answer is not known.
            name = f"Question {label[0]}" if label[0].isdigit() else label[0]
            lines.append(f"{name}: " + "\t".join(answer))
        else:
            is_layout = any("\n" in cell for cell in [first, *others])
            lines.append(("\n" if is_layout else "\t").join([first, *others]))
    return "\n" + "\n".join(lines) + "\n"


def _without_empty_lines(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))
