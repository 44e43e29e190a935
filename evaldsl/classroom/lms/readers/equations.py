"""Writes the equations of Word (OMML), OpenDocument (MathML) and notebooks (LaTeX) on one line."""

import re
from functools import cache
from typing import Any

from evaldsl.classroom.lms.readers import notation

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_LATEX = re.compile(
    r"\$\$([^$]{1,5000}+)\$\$|(?<!\\)\$((?:[^$\n]|\n(?!\n)){1,2000}+)\$(?!\d)|\\\\?[(\[]((?:(?!\\[(\[]).){1,2000}?)\\\\?[)\]]"
    r"|(\\begin\{(?:equation|align)\*?\}(?:(?!\\begin\{align\}).){1,5000}?\\end\{(?:equation|align)\*?\})",
    re.DOTALL,
)
_BARE_LATEX = re.compile(
    r"\\begin\{(?s:.{1,2000}?)\\end\{\w+\}|^(?!.*\\begin)(?=.*\\[a-z%\\]).{1,2000}$", re.MULTILINE
)
_LATEX_TEXT = ("boxed", "text", "mathrm", "mathbf", "textbf", "operatorname", "hat")
_LATEX_GRIDS = "array matrix pmatrix bmatrix vmatrix aligned align align* equation equation* split".split()  # noqa: SIM905


def local_name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def omml_text(element: Any) -> str:
    def part(name: str) -> str:
        return "".join(map(omml_text, element.findall(_MATH + name)))

    def setting(name: str, default: str) -> str:
        found = element.find(f"{element.tag}Pr/{_MATH}{name}")
        return default if found is None else str(found.get(_MATH + "val", ""))

    match local_name(element):
        case "t":
            return element.text or ""
        case "del" | "moveFrom":
            return ""
        case "f" if setting("type", "bar") == "noBar":
            return f"{part('num')}\n{part('den')}"
        case "f":
            return notation.fraction(part("num"), part("den")) if part("num") or part("den") else ""
        case "rad":
            return notation.root(part("e"), part("deg"))
        case "sSup" | "sSub" | "sSubSup":
            return _scripted(part("e"), part("sub"), part("sup"))
        case "nary":
            return _scripted(setting("chr", "∫"), part("sub"), part("sup")) + part("e")
        case "d":
            inside = setting("sepChr", "|").join(map(omml_text, element.findall(_MATH + "e")))
            return notation.fenced(setting("begChr", "("), inside, setting("endChr", ")"))
        case "m":
            rows = element.findall(_MATH + "mr")
            return notation.matrix(map(omml_text, row.findall(_MATH + "e")) for row in rows)
        case "eqArr" | "oMathPara":
            return "\n".join(filter(None, map(omml_text, element))).replace("&", "")
        case "func":
            return f"{part('fName')} {part('e')}"
    return "".join(map(omml_text, element))


def mathml_text(element: Any) -> str:
    name = local_name(element)
    if name == "mtable":
        return notation.matrix(map(mathml_text, row) for row in element)
    parts = [mathml_text(child) for child in element]
    match name, parts:
        case "annotation" | "annotation-xml" | "mphantom", _:
            return ""
        case "mfrac", [numerator, denominator]:
            return notation.fraction(numerator, denominator)
        case "msqrt", _:
            return notation.root(_in_a_row(parts))
        case "mroot", [radicand, degree]:
            return notation.root(radicand, degree)
        case "msup", [base, raised]:
            return _scripted(base, "", raised)
        case "msub", [base, lowered]:
            return _scripted(base, lowered, "")
        case "msubsup" | "munderover", [base, lowered, raised]:
            return _scripted(base, lowered, raised)
        case "mover" | "munder", [base, _]:
            return base
        case "mrow", ["(" | "[" as opening, inside, ")" | "]" as closing]:
            return notation.fenced(opening, inside, closing)
        case "mfenced", _:
            return notation.fenced(element.get("open", "("), ", ".join(parts), element.get("close", ")"))
        case "mo", [] if element.text in (",", ";"):
            return f"{element.text} "
        case "mspace", _:
            return " "
        case _, []:
            return element.text or ""
    # An editor that expects a decimal point splits `0,28` into three tokens.
    return re.sub(r"(?<![\d.,])0, (?=\d+(?![.\d]))", "0,", _in_a_row(parts))


def _in_a_row(parts: list[str]) -> str:
    """Join tokens, with a space between those that would otherwise run together."""
    pairs = zip(["", *parts], parts, strict=False)
    return "".join(" " * (before[-1:].isalnum() and part[:1].isalnum()) + part for before, part in pairs)


def _scripted(base: str, lowered: str, raised: str) -> str:
    return base + notation.subscript(lowered) + notation.superscript(raised) + " "


def without_latex(text: str) -> str:
    """Replace each formula between `$` signs or their equivalents by plain text."""
    return _LATEX.sub(lambda found: _latex_text(found[found.lastindex or 0]), text)


def without_bare_latex(text: str) -> str:
    """Replace formulas as `without_latex` does, and then each line or matrix with a command but no `$`."""
    return _BARE_LATEX.sub(lambda found: _latex_text(found[0]), without_latex(text))


def _latex_text(formula: str) -> str:
    converter, syntax = _latex_converter()
    # LaTeX would take the rest of the line for a comment, which no student means by `28 %`.
    formula = re.sub(r"(?<!\\)%", r"\\%", " ".join(formula.split()))
    formula = re.sub(r"([\^_])\s*(?:\{((?:[^{}]|\{[^{}]*+\})*+)\}|(\w))", _script_macro, formula)
    return str(converter.latex_to_text(formula, latex_context=syntax))


def _script_macro(found: re.Match[str]) -> str:
    return f"\\{'sp' if found[1] == '^' else 'sb'}{{{found[2] or found[3] or ''}}}"


@cache
def _latex_converter() -> tuple[Any, Any]:
    from pylatexenc import latex2text, latexwalker, macrospec

    def macro(write: Any) -> Any:
        def replace(node: Any, l2tobj: Any) -> str:
            return str(write(*(l2tobj.nodelist_to_text([each]) for each in node.nodeargd.argnlist)))

        return replace

    def grid(node: Any, l2tobj: Any) -> str:
        rows = filter(str.strip, l2tobj.nodelist_to_text(node.nodelist).split("\n"))
        return notation.matrix(row.split("\t") for row in rows)

    macros: dict[str, tuple[str, Any]] = {
        **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), ("{{", notation.fraction)),
        **dict.fromkeys(_LATEX_TEXT, ("{", str)),
        **dict.fromkeys(("bar", "overline"), ("{", lambda symbol: f"{symbol}bar")),
        "sqrt": ("[{", lambda degree, radicand: notation.root(radicand, degree.strip("[]"))),
        "sp": ("{", lambda raised: notation.superscript(raised) + " "),
        "sb": ("{", lambda lowered: notation.subscript(lowered) + " "),
        "cancel": ("{", lambda _: ""),
        "tag": ("{", lambda _: ""),
    }
    syntax, texts = latexwalker.get_default_latex_context_db(), latex2text.get_default_latex_context_db()
    specs = [macrospec.MacroSpec(name, arguments) for name, (arguments, _) in macros.items()]
    syntax.add_context_category("answers", macros=specs, prepend=True)
    texts.add_context_category(
        "answers",
        macros=[latex2text.MacroTextSpec(name, macro(write)) for name, (_, write) in macros.items()],
        environments=[latex2text.EnvironmentTextSpec(name, grid) for name in _LATEX_GRIDS],
        specials=[latex2text.SpecialsTextSpec("&", "\t")],
        prepend=True,
    )
    return latex2text.LatexNodes2Text(texts, strict_latex_spaces=True), syntax
