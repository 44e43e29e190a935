"""The ranges of a script that an editor colours or underlines, as positions in its text."""

from bisect import bisect_left
from collections.abc import Iterator

from evaldsl.diagnostics import Location
from evaldsl.language.highlighting import TokenKind, highlight
from evaldsl.language.source_text import ScriptText


def coloured_ranges(script: str) -> Iterator[tuple[int, int, TokenKind]]:
    start = 0
    for kind, text in highlight(script):
        if kind != "plain":
            yield start, start + len(text), kind
        start += len(text)


def error_range(script: str, name: str, location: Location | None) -> tuple[int, int] | None:
    """Return the range to underline, or None if the error is not on a line of the script called `name`."""
    if location is None or location.file != name or location.line is None:
        return None
    normalised = ScriptText(script, name).text
    *earlier, line = normalised.split("\n")[: location.line]
    line_start = sum(len(each) + 1 for each in earlier)
    # What is missing at the end of a line is marked on the line's last character.
    start = line_start + min((location.column or 1) - 1, max(len(line.rstrip()) - 1, 0))
    end = min(start + location.width if location.column else line_start + len(line), len(normalised))
    if normalised == script:
        return start, end

    def original(position: int) -> int:
        """The parser joins a letter and its accent into one character, which moves what follows."""
        ends = range(len(script) + 1)
        return bisect_left(ends, position + 1, key=lambda end: len(ScriptText(script[:end], name).text)) - 1

    return original(start), original(end)
