"""Gives each mathematical sign one spelling, whether it was typed as a symbol, in words or in LaTeX."""

import re
import unicodedata

from evaldsl.classroom.lms.readers import notation
from evaldsl.classroom.lms.readers.equations import without_bare_latex
from evaldsl.diagnostics import normalize_name

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‒‐‑", "-")
    | dict.fromkeys("×·⋅∙∗", "*")
    | dict.fromkeys("≈≃≅~∼→⇒⟹∈", "=")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("’´‘", "'")
    | dict.fromkeys("≤⩽", "<")
    | dict.fromkeys("≥⩾", ">")
    | dict.fromkeys("`$\u200b\ufeff", "")
)
_AFTER_VALUE, _BEFORE_VALUE = r"(?<=[\d%)]) ?", r" ?(?=[\d(√])"
# A pattern is tried only on a text that holds one of the strings before it, which spares a plain answer most.
_REWRITES = [
    (clues, re.compile(pattern), replacement)
    for clues, pattern, replacement in [
        (["**"], r"(?<![\w)])\*\*(?! )(.{1,200}?)\*\*", r"\1"),
        (["**"], rf"{_AFTER_VALUE}\*\*{_BEFORE_VALUE}", "^"),
        (["**"], r"\*\*", ""),
        (["crit", "tab"], r"\b[tz]_?\{?(?:crit|tab)\w*\}?", "critical"),
        (["obs", "calc", "stat"], r"\b[tz]_?\{?(?:obs|calc|stat)\w*\}?", "statistic"),
        (["_"], r"_(?:\{[^{}]{3,30}\}|\d[.,]\d[\d,;]*)", "_"),
        (["+", "minus", "menos"], r"\+ ?/? ?-|-/\+|\bplus or minus\b|\bmas[ /]menos\b", "±"),
        (["give or take"], r",? give or take\b", " ±"),
        (["up to"], r"(?<=[\d%]) up to\b", " to"),
        (["±"], r"\( ?±([^()]{1,30})\)", r"±\1"),
        (["±"], r"(± ?[\d.,]{0,20}\d) ?(σ|se|sd?)\b(?! [a-z])", r"\1*\2"),
        (["±"], r"(± ?[\d.,]{1,20})(?=\([\d.,]{1,20}\))", r"\1*"),
        (["t(", "z("], r"\b([tz])\([\d.,;/ %]{1,20}\)(?= ?=)", r"\1"),
        (["o.", "o,"], r"\bo(?=[.,]\d)", "0"),
        ([">"], r"[-=]>", "="),
        (["<=", ">="], r"([<>])=", r"\1"),
        (["- "], r"= ?- (?=[\d.,])", "= -"),
        (["'", "{"], r"(?<=\d)'(?=\d)|\{,\}", ","),
        (["^"], r"(?<=\d) ?[x*] ?10 ?\^ ?(?:[({]([+-]?\d\d?)[)}]|([+-]?\d\d?))", r"e\1\2"),
        (["cent", "ciento"], r"\b(?:per ?cent|por ?ciento)\b", "%"),
        (["x", "times", "por"], rf"{_AFTER_VALUE}(?:x|times|por)(?= ?(?:[\d(√]|sqrt|raiz))", "*"),
        (["divid"], rf"{_AFTER_VALUE}(?:divided by|dividido(?: por| entre)?){_BEFORE_VALUE}", "/"),
        (["minus", "menos"], rf"{_AFTER_VALUE}(?:minus|menos){_BEFORE_VALUE}", " - "),
        (["%"], r"([)\]]) ?%", r"%\1"),
    ]
]


def normalize(text: str) -> str:
    """Return the text in lower case, without accents, and with one spelling for each sign."""
    if "\\" in text:
        text = notation.finish(without_bare_latex(text))
    if not text.isascii():
        text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text).translate(_SIGNS)
        text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text).replace("x\u0304", "xbar")
    text = unicodedata.normalize("NFC", normalize_name(text).translate(_SIGNS))
    text = re.sub(r"[^\S\n]+", " ", text).strip()
    for clues, pattern, replacement in _REWRITES:
        for clue in clues:
            if clue in text:
                text = pattern.sub(replacement, text)
                break
    return text


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
