"""Reads the body of a Word file as Word shows it, with tracked changes accepted."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from evaldsl.classroom.lms.readers import notation
from evaldsl.classroom.lms.readers.equations import local_name, omml_text

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "sectPr", "instrText", "rt"}
_POSITIONS: dict[str | None, notation.Position] = {"superscript": "raised", "subscript": "lowered"}
_NUMBER_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_LEVELS = 9


def word_text(package: io.BytesIO) -> str:
    document = docx.Document(package)
    return _WordReader(document).text(document.element.body)


def _find(element: Any, *path: str) -> Any:
    return None if element is None else element.find("/".join(qn(f"w:{name}") for name in path))


def _value(element: Any, *path: str) -> str | None:
    found = _find(element, *path)
    return None if found is None else str(found.get(qn("w:val"), "true"))


def _by_attribute(parent: Any, tag: str, attribute: str) -> dict[str | None, Any]:
    children = [] if parent is None else parent.findall(qn(f"w:{tag}"))
    return {child.get(qn(f"w:{attribute}")): child for child in children}


class _WordReader:
    def __init__(self, document: Any) -> None:
        related = {each.reltype: each for each in document.part.rels.values()}
        numbering = document.part.numbering_part.element if RELATIONSHIP_TYPE.NUMBERING in related else None
        self._styles = _by_attribute(document.styles.element, "style", "styleId")
        self._lists = _by_attribute(numbering, "num", "numId")
        self._definitions = _by_attribute(numbering, "abstractNum", "abstractNumId")
        self._counts: dict[str | None, dict[int, int]] = {}
        """The current number at each level. Lists with one definition share their count."""
        self._started: set[tuple[str | None, int]] = set()

    def text(self, element: Any) -> str:
        return notation.join_runs(run for child in element for run in self._runs(child))

    def _runs(self, element: Any) -> Iterator[tuple[notation.Position, str]]:
        name = local_name(element)
        if name in _NOT_SHOWN or _find(element, "sdtPr", "showingPlcHdr") is not None:
            return
        if name == "r":
            marks = (_value(element, "rPr", mark) for mark in ("vanish", "strike", "dstrike"))
            if not {"true", "1", "on"}.intersection(marks):
                yield _POSITIONS.get(_value(element, "rPr", "vertAlign"), "base"), self.text(element)
        elif (text := self._own_text(name, element)) is not None:
            yield "base", text
        else:
            for child in element:
                yield from self._runs(child)

    def _own_text(self, name: str, element: Any) -> str | None:
        """Return the text of an element, or None if it only groups others."""
        match name:
            case "t":
                return element.text or ""
            case "sym":
                return chr(0xF000 | int(element.get(qn("w:char")), 16) & 0xFF)
            case "p":
                return self._paragraph(element)
            case "tbl":
                rows = (row for row in _inside(element, "tr") if _find(row, "trPr", "del") is None)
                return notation.table([self.text(cell) for cell in _inside(row, "tc")] for row in rows)
            case "oMath" | "oMathPara":
                return omml_text(element)
            case "drawing" | "pict" | "object" | "contentPart" | "altChunk":
                return "" if _inside(element, "txbxContent") else notation.UNREAD_LINE
        return _CHARACTERS.get(name)

    def _paragraph(self, element: Any) -> str:
        text = self.text(element)
        if not text and _find(element, "pPr", "rPr", "del") is not None:
            return ""
        # A text box is anchored anywhere in its paragraph, so it follows the whole of it.
        own = notation.paragraph(self._number(element) + text)
        return own + "".join(map(self.text, _inside(element, "txbxContent")))

    def _number(self, paragraph: Any) -> str:
        """Count a list's item, and return its number as Word prints it."""
        list_id = self._inherited(paragraph, "numId")
        depth = min(int(self._inherited(paragraph, "ilvl") or 0), _LEVELS - 1)
        instance = self._lists.get(list_id)
        definition = _value(instance, "abstractNumId")
        levels = _by_attribute(self._definitions.get(definition), "lvl", "ilvl")
        overrides = _by_attribute(instance, "lvlOverride", "ilvl")
        levels |= {at: own for at, each in overrides.items() if (own := _find(each, "lvl")) is not None}
        level = levels.get(str(depth))
        if level is None or _value(level, "numFmt") in ("bullet", "none"):
            return ""

        def start(at: int) -> int:
            return int(_value(levels.get(str(at)), "start") or 1)

        counts = {at: count for at, count in self._counts.get(definition, {}).items() if at <= depth}
        counts[depth] = counts.get(depth, start(depth) - 1) + 1
        restart = _value(overrides.get(str(depth)), "startOverride")
        if restart and (list_id, depth) not in self._started:
            counts[depth] = int(restart)
        self._started.add((list_id, depth))
        self._counts[definition] = counts
        number = (_value(level, "lvlText") or "")[:50]
        for at in range(depth + 1):
            style = _NUMBER_STYLES.get(_value(levels.get(str(at)), "numFmt") or "", "1")
            number = number.replace(f"%{at + 1}", notation.list_number(counts.get(at, start(at)), style))
        return number + " "

    def _inherited(self, paragraph: Any, name: str) -> str | None:
        """Return a numbering property of a paragraph, which may come from its style or that style's base."""
        source, style = paragraph, _value(paragraph, "pPr", "pStyle")
        for _ in range(_LEVELS):
            if source is None or (value := _value(source, "pPr", "numPr", name)):
                return None if source is None else value
            source = self._styles.get(style)
            style = _value(source, "basedOn")
        return None


def _inside(element: Any, name: str) -> list[Any]:
    """Return the outermost elements of a name that are shown. Content controls may wrap them."""
    shown = (child for child in element if local_name(child) not in _NOT_SHOWN)
    return [
        each for child in shown for each in ([child] if local_name(child) == name else _inside(child, name))
    ]
