"""Faults stop a run; notices stand beside a figure. Inner code says what, outer code adds where."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from evaldsl.diagnostics.catalogue import Message, say

WIDEST_EXCERPT = 100
_VISIBLE = dict.fromkeys([*range(32), *range(127, 160)], "\ufffd") | {ord("\t"): " "}


class Place(NamedTuple):
    """A place in a script or a data file. Lines and columns count from 1."""

    file: str
    line: int | None = None
    column: int | None = None
    width: int = 1
    text: str | None = None
    """The whole line, to show with the place marked."""

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)

    def excerpt(self) -> list[str]:
        if self.text is None:
            return []
        offset = (self.column or 1) - 1
        start = max(0, offset - WIDEST_EXCERPT // 2) if len(self.text) > WIDEST_EXCERPT else 0
        shown = self.text[start : start + WIDEST_EXCERPT]
        if self.column is None:
            return [shown]
        return [shown, " " * (offset - start) + "^" * max(1, min(self.width, len(shown) - offset + start))]


class Fault(NamedTuple):
    message: Message
    hint: Message | None = None
    place: Place | None = None

    def worded(self, language: str) -> str:
        cause = say(Message("common.fault", cause=self.message), language)
        lines = [f"{self.place}: {cause}" if self.place else cause]
        lines += [f"    {line}" for line in self.place.excerpt()] if self.place else []
        lines += ["  " + say(Message("common.hint", hint=self.hint), language)] if self.hint else []
        return "\n".join(map(printable, lines))


class Notice(NamedTuple):
    """A warning. `about` is the JSON key of the figure that it concerns, or `data` or `model`."""

    code: str
    message: Message
    about: str = "error"
    line: int | None = None


class EvaldslError(Exception):
    """Everything that is wrong with a script, its data or a call."""

    def __init__(self, faults: Iterable[Fault], language: str = "en") -> None:
        self.faults = tuple(faults)
        self.language = language
        super().__init__(self.faults, language)

    def __str__(self) -> str:
        return "\n".join(fault.worded(self.language) for fault in self.faults)

    def at(self, place: Place) -> "EvaldslError":
        """The same faults, with this place for those that have none."""
        return EvaldslError((f if f.place else f._replace(place=place) for f in self.faults), self.language)


def is_panic(error: BaseException) -> bool:
    """Each library written in Rust has a class of its own for these, and none is an `Exception`."""
    return type(error).__name__ == "PanicException"


def refusal(message: Message, hint: Message | None = None, place: Place | None = None) -> EvaldslError:
    return EvaldslError([Fault(message, hint, place)])


def printable(text: str) -> str:
    """With nothing in it that a terminal would obey."""
    return text.translate(_VISIBLE)


@contextmanager
def told_in(language: str) -> Iterator[None]:
    try:
        yield
    except EvaldslError as error:
        raise EvaldslError(error.faults, language) from None
