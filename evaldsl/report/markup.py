"""Words, formulas and scripts as HTML. All text is escaped here."""

from collections.abc import Iterable

from markupsafe import Markup, escape

from evaldsl.diagnostics import Text, numeral
from evaldsl.report.document import Cell, Code, Number
from evaldsl.report.notation import (
    ITALICS,
    Fenced,
    Fraction,
    Math,
    Power,
    Root,
    Row,
    Symbol,
    comma,
    is_tall,
    is_variable,
    linear,
)
from evaldsl.report.wording import Run, prose, runs, words

LONGEST_WHOLE_WORD = 18
LETTERS_ACROSS = 64


def cell(content: Cell, language: str) -> Markup:
    if isinstance(content, Number) and content.bounds:
        value = numeral(content.value, content.style, language)
        return Markup("{} <small>{}</small>").format(value, words(content.bounds, language))
    return _marked(runs(content, language))


def sentences(texts: Iterable[Text], language: str) -> Markup:
    return _marked(prose(texts, language))


def _marked(pieces: Iterable[Run]) -> Markup:
    return Markup("".join(f"<code>{escape(text)}</code>" if code else escape(text) for text, code in pieces))


def is_long(content: Cell, language: str, columns: int = 1) -> bool:
    """Whether it has a word that may have to be broken to keep a table of so many columns on the page."""
    longest = (
        min(LONGEST_WHOLE_WORD, LETTERS_ACROSS // columns) if isinstance(content, str) else LONGEST_WHOLE_WORD
    )
    return any(len(word) > longest for word in words(content, language).split())


def listing(code: Code, language: str) -> Markup:
    text = "\n".join(words(line, language) for line in code.lines)
    if not code.is_script:
        return escape(text)
    from evaldsl.language.highlighting import pieces

    coloured = "".join(
        escape(part) if kind in ("plain", "operator") else f'<span class="{kind}">{escape(part)}</span>'
        for kind, part in pieces(text)
    )
    # With the space outside it, WeasyPrint may move a long string whole to the next line.
    return Markup(coloured.replace(' <span class="string">', '<span class="string"> '))


def formula(math: Math, language: str, paged: bool = False) -> Markup:
    def written(part: Math) -> str:
        match part:
            case Symbol():
                return _symbol(linear(part, language), paged)
            case Row(parts):
                return "".join(map(written, parts))
            case Fraction(top, bottom):
                return (
                    f'<span class="fraction"><span class="top">{written(top)}</span>{written(bottom)}</span>'
                )
            case Root(body):
                return f'<span class="root{" high" * is_tall(body)}">{written(body)}</span>'
            case Power(base, exponent):
                return written(base) + ("²" if exponent == 2 else f"<sup>{written(exponent)}</sup>")
            case Fenced(items, marks, name):
                left, right = (
                    f'<span class="tall">{mark}</span>' if is_tall(part) else mark for mark in marks
                )
                return f"{written(name or '')}{left}{comma(language).join(map(written, items))}{right}"
        return str(escape(linear(part, language)))

    return Markup(written(math))


def _symbol(text: str, paged: bool) -> str:
    base, _, subscript = (str(escape(part)) for part in text.partition("_"))
    if is_variable(base):
        # In print, the font's own italic letters spare the layout a box for each one.
        base = base.translate(ITALICS) if paged else f"<i>{base}</i>"
    return f"{base}<sub>{subscript}</sub>" if subscript else base
