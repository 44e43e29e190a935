"""Writes the asked value as an answer."""

from collections.abc import Sequence

from evaldsl.classroom.grading.asked_value import AskedValue
from evaldsl.diagnostics import Message, Text


def value_text(asked: AskedValue, parts: Sequence[float]) -> Text:
    if asked.form == "interval":
        is_symmetric = asked.solution and asked.interval and asked.interval.method != "wilson"
        names = dict(zip(("low", "high", "centre", "margin"), parts, strict=True))
        return Message("sheets.value.around" if is_symmetric else "sheets.value.ends", **names)
    if asked.form == "bound":
        return Message(f"sheets.value.{asked.side}", value=parts[0])
    if width := len(asked.names):
        rows = [join_all(parts[at : at + width], "names") for at in range(0, len(parts), width)]
        return join_all(rows, "rows")
    return join_all(parts, "list")


def join_all(parts: Sequence[object], link: str) -> Message:
    """Join a list without abbreviating it. It is joined by halves, to limit the nesting of messages."""
    if len(parts) == 1:
        return Message("sheets.value.plain", value=parts[0])
    first, rest = join_all(parts[: len(parts) // 2], link), join_all(parts[len(parts) // 2 :], link)
    return Message(f"sheets.value.{link}", first=first, rest=rest)
