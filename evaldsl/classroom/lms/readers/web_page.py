"""Reads HTML, which is what Moodle and Canvas make of text that is typed online."""

import re
from typing import Any

from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag

from evaldsl.classroom.lms.readers import notation
from evaldsl.classroom.lms.readers.equations import without_latex
from evaldsl.diagnostics import Message

MAX_TAGS = 10_000
_BLOCKS = {"p", "div", "li", "ul", "pre", "blockquote", "hr", *(f"h{level}" for level in range(1, 7))}
_NOT_SHOWN = {"head", "script", "style", "del", "s", "strike"}


def html_text(page: str) -> str | Message:
    if page.count("<") > MAX_TAGS:
        return Message("lms.problem.other_format")
    # Python's parser takes quadratic time over tags that never close; such a `<` is text anyway.
    soup = BeautifulSoup(re.sub(r"<(?![^<>]*+>)", "&lt;", page), "html.parser")
    return without_latex(_text(soup.body or soup))


def _text(node: Any) -> str:
    if not isinstance(node, Tag):
        return str(node) if type(node) is NavigableString else ""
    match node.name:
        case "br":
            return "\n"
        case "img" | "svg" | "math":
            return notation.UNREAD_LINE
        case "table":
            rows = (row for row in node.find_all("tr") if row.find_parent("table") is node)
            return notation.table(
                list(map(_text, row.find_all(["td", "th"], recursive=False))) for row in rows
            )
        case "ol":
            start, style = str(node.get("start", "")), "a" if "alpha" in str(node.get("style")) else "1"
            items = enumerate(node.find_all("li", recursive=False), int(start) if start.isdecimal() else 1)
            style = str(node.get("type", style))
            return "".join(
                f"\n{notation.list_number(at, style)}. {_text(item).lstrip()}" for at, item in items
            )
    inside = "" if node.name in _NOT_SHOWN else "".join(map(_text, node.children))
    if node.name in ("sup", "sub"):
        return notation.superscript(inside) if node.name == "sup" else notation.subscript(inside)
    return f"\n{inside}\n" if node.name in _BLOCKS else inside
