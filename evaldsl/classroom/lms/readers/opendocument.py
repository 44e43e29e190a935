"""Reads the body of an OpenDocument text as LibreOffice shows it, with tracked changes accepted."""

import io
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import fromstring

import odfdo

from evaldsl.classroom.lms.readers import notation
from evaldsl.classroom.lms.readers.equations import mathml_text

_CHARACTERS = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
_NOT_SHOWN = {
    "text:tracked-changes",
    "text:note",
    "office:annotation",
    "text:number",
    "svg:title",
    "svg:desc",
}
_LEVELS = 10


def opendocument_text(package: io.BytesIO) -> str:
    document = odfdo.Document(package)
    return _OpenDocumentReader(document).text(document.body)


def _attribute(element: Any, name: str) -> str:
    return "" if element is None else element.get_attribute_string(name) or ""


class _List:
    """The style of a list, and its current number at each level."""

    def __init__(self, style: Any) -> None:
        levels = [] if style is None else style.children
        self._levels = {int(_attribute(level, "text:level") or 0): level for level in levels}
        self._counts: dict[int, int] = {}

    def next_number(self, depth: int, restart: str) -> str:
        self._counts = {at: count for at, count in self._counts.items() if at <= depth}
        self._counts[depth] = int(restart or self._counts.get(depth, self._start(depth) - 1) + 1)
        level = self._levels.get(depth)
        if not _attribute(level, "style:num-format"):
            return ""
        shown = range(max(1, depth + 1 - int(_attribute(level, "text:display-levels") or 1)), depth + 1)
        prefix, suffix = (_attribute(level, f"style:num-{side}")[:50] for side in ("prefix", "suffix"))
        return prefix + ".".join(map(self._written, shown)) + suffix + " "

    def _start(self, depth: int) -> int:
        return int(_attribute(self._levels.get(depth), "text:start-value") or 1)

    def _written(self, depth: int) -> str:
        style = _attribute(self._levels.get(depth), "style:num-format")
        return notation.list_number(self._counts.get(depth, self._start(depth)), style)


class _OpenDocumentReader:
    def __init__(self, document: Any) -> None:
        self._container, self._parts = document.container, set(document.container.parts)
        parts = [document.get_part(name) for name in ("styles.xml", "content.xml") if name in self._parts]

        def named(tag: str) -> dict[str, Any]:
            found = (each for part in parts for each in part.get_elements(f"//{tag}"))
            return {_attribute(each, "style:name"): each for each in found}

        self._list_styles = named("text:list-style")
        self._fonts = {
            name: style.get_element("style:text-properties") for name, style in named("style:style").items()
        }
        self._outline = _List(next(iter(named("text:outline-style").values()), None))
        self._lists: dict[str, _List] = {}
        """The lists that may be continued, by their id and by the name of their style."""
        self._list: _List | None = None
        self._depth, self._number = 0, ""

    def text(self, element: Any) -> str:
        return notation.join_runs(self._runs(element, "base"))

    def _runs(self, element: Any, position: notation.Position) -> Iterator[tuple[notation.Position, str]]:
        font = self._fonts.get(_attribute(element, "text:style-name"))
        is_struck = _attribute(font, "style:text-line-through-style") not in ("", "none")
        if is_struck or _attribute(font, "text:display") == "none":
            return
        if shift := _attribute(font, "style:text-position"):
            position = (
                "base" if shift[0] == "0" else "lowered" if shift.startswith(("sub", "-")) else "raised"
            )
        yield position, element.text or ""
        for child in element.children:
            if (text := self._own_text(child)) is None:
                yield from self._runs(child, position)
            else:
                yield "base", text
            yield position, child.tail or ""

    def _own_text(self, element: Any) -> str | None:
        """Return the text of an element, or None if it only groups others."""
        match element.tag:
            case "text:p" | "text:h":
                return self._paragraph(element)
            case "text:list":
                return self._items(element)
            case "table:table":
                rows = element.get_elements("table:table-row | table:table-header-rows/table:table-row")
                return notation.table(list(self._cells(row)) for row in rows)
            case "draw:frame":
                return self._frame(element)
        return "" if element.tag in _NOT_SHOWN else _CHARACTERS.get(element.tag)

    def _paragraph(self, element: Any) -> str:
        number, self._number = self._number, ""
        if element.tag == "text:h" and not self._depth:
            number = self._outline.next_number(
                min(int(_attribute(element, "text:outline-level") or 1), _LEVELS), ""
            )
        return notation.paragraph(number + self.text(element))

    def _items(self, element: Any) -> str:
        outer, style = self._list, _attribute(element, "text:style-name")
        continued = style if _attribute(element, "text:continue-numbering") == "true" else None
        earlier = self._lists.get(_attribute(element, "text:continue-list") or continued or "")
        self._list = current = outer or earlier or _List(self._list_styles.get(style))
        self._lists |= dict.fromkeys(filter(None, [style, _attribute(element, "xml:id")]), current)
        self._depth += 1
        texts = []
        for item in element.children:
            # An item that only holds a deeper list has no number of its own.
            if item.tag == "text:list-item" and item.children and item.children[0].tag != "text:list":
                self._number = current.next_number(self._depth, _attribute(item, "text:start-value"))
            texts.append(self.text(item))
        self._list, self._depth = outer, self._depth - 1
        return "".join(texts)

    def _cells(self, row: Any) -> Iterator[str]:
        for cell in row.get_elements("table:table-cell"):
            text, times = self.text(cell), int(_attribute(cell, "table:number-columns-repeated") or 1)
            yield from [text] * (min(times, 20) if len(text) < 20 else 1)

    def _frame(self, frame: Any) -> str:
        if (box := frame.get_element("draw:text-box")) is not None:
            return self.text(box)
        part = _attribute(frame.get_element("draw:object"), "xlink:href").strip("./") + "/content.xml"
        if part in self._parts:
            self._parts.remove(part)  # Reading it once keeps the text no larger than the file.
            if (formula := fromstring(self._container.get_part(part))).tag.endswith("}math"):
                return mathml_text(formula)
        return notation.UNREAD_LINE
