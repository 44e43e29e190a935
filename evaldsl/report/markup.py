"""Words, formulas and scripts as HTML. All text is escaped here."""

from collections.abc import Iterable

from markupsafe import Markup, escape

from evaldsl.diagnostics import Text, numeral
from evaldsl.report.document import Cell, Code, Number
from evaldsl.report.notation import Fenced, Fraction, Math, Power, Root, Row, Symbol, comma, linear
from evaldsl.report.wording import Run, prose, runs, words

LONGEST_WHOLE_WORD = 18


def cell(content: Cell, language: str) -> Markup:
    if isinstance(content, Number) and content.bounds:
        value = numeral(content.value, content.style, language)
        return Markup("{} <small>{}</small>").format(value, words(content.bounds, language))
    return _marked(runs(content, language))


def sentences(texts: Iterable[Text], language: str) -> Markup:
    return _marked(prose(texts, language))


def _marked(pieces: Iterable[Run]) -> Markup:
    return Markup("".join(f"<code>{escape(text)}</code>" if code else escape(text) for text, code in pieces))


def is_long(content: Cell, language: str) -> bool:
    """Whether it has a word that may have to be broken to keep a table on the page."""
    return any(len(word) > LONGEST_WHOLE_WORD for word in words(content, language).split())


def listing(code: Code, language: str) -> Markup:
    text = "\n".join(words(line, language) for line in code.lines)
    if not code.is_script:
        return escape(text)
    from evaldsl.language.highlighting import pieces

    coloured = (
        escape(part) if kind in ("plain", "operator") else f'<span class="{kind}">{escape(part)}</span>'
        for kind, part in pieces(text)
    )
    return Markup("".join(coloured))


def formula(math: Math, language: str) -> Markup:
    return Markup(_set(math, language))


def _set(math: Math, language: str) -> str:
    match math:
        case Symbol(text):
            return _symbol(text)
        case Row(parts):
            return "".join(_set(part, language) for part in parts)
        case Fraction(top, bottom):
            halves = f'<span class="top">{_set(top, language)}</span>{_set(bottom, language)}'
            return f'<span class="fraction">{halves}</span>'
        case Root(body):
            return f'<span class="root{" high" * _is_tall(body)}">{_set(body, language)}</span>'
        case Power(base, exponent):
            return f"{_set(base, language)}<sup>{_set(exponent, language)}</sup>"
        case Fenced(items, marks, name):
            left, right = (f'<span class="tall">{mark}</span>' if _is_tall(math) else mark for mark in marks)
            inside = comma(language).join(_set(item, language) for item in items)
            return f"{_symbol(name.text) if name else ''}{left}{inside}{right}"
    return str(escape(linear(math, language)))


def _symbol(text: str) -> str:
    """A single letter is a variable, and so in italics; a word such as TP is upright."""
    base, _, subscript = map(escape, text.partition("_"))
    name = f"<i>{base}</i>" if sum(map(str.isascii, base)) <= 1 or len(base) == 1 else str(base)
    return f"{name}<sub>{subscript}</sub>" if subscript else name


def _is_tall(math: Math) -> bool:
    return isinstance(math, Fraction) or (isinstance(math, tuple) and any(map(_is_tall, math)))
