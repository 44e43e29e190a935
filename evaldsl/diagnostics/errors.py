"""Errors, which stop a run, and warnings, which accompany a result.

Inner code raises an error with a message, and outer code adds the location with `error_location`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from evaldsl.diagnostics.catalogue import LANGUAGES, Message, translate

WIDEST_EXCERPT = 100
_CONTROL_CHARACTERS = dict.fromkeys([*range(32), *range(127, 160)], "\ufffd") | {ord("\t"): " "}


class Location(NamedTuple):
    """A position in a script or a data file. Lines and columns count from 1."""

    file: str
    line: int | None = None
    column: int | None = None
    width: int = 1
    text: str | None = None
    """The whole line, which is shown with the position marked."""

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


class Diagnostic(NamedTuple):
    """One error in the user's input, with an optional hint on how to correct it."""

    message: Message
    hint: Message | None = None
    location: Location | None = None

    def format(self, language: str) -> str:
        cause = translate(Message("common.fault", cause=self.message), language)
        lines = [f"{self.location}: {cause}" if self.location else cause]
        lines += [f"    {line}" for line in self.location.excerpt()] if self.location else []
        lines += ["  " + translate(Message("common.hint", hint=self.hint), language)] if self.hint else []
        return "\n".join(map(printable, lines))


class WarningRecord(NamedTuple):
    """A warning, with the code by which the JSON names it."""

    code: str
    message: Message
    line: int | None = None
    """The line that it concerns, if that is not the line of its statement."""
    data: str | None = None
    """The data set that it concerns, if it belongs to a statement that may have several."""


class EvaldslError(Exception):
    """The error raised for a bad script, table or call. `faults` lists every problem found."""

    def __init__(self, faults: Iterable[Diagnostic], language: str = "en") -> None:
        self.faults = tuple(faults)
        self.language = language
        super().__init__(self.faults, language)

    def __str__(self) -> str:
        return "\n".join(fault.format(self.language) for fault in self.faults)

    def at(self, location: Location) -> "EvaldslError":
        """Return a copy in which the diagnostics that have no location get this one."""
        return EvaldslError(
            (f if f.location else f._replace(location=location) for f in self.faults), self.language
        )


def is_panic(error: BaseException) -> bool:
    """Recognise a Rust panic. Each library has its own class for it, and none is an `Exception`."""
    return type(error).__name__ == "PanicException"


def user_error(
    message: Message, hint: Message | None = None, location: Location | None = None
) -> EvaldslError:
    return EvaldslError([Diagnostic(message, hint, location)])


def check_language(language: str | None, location: Location | None = None) -> None:
    """Raise an error if a language is given and there is no catalogue for it."""
    if language is not None and language not in LANGUAGES:
        hint = Message("common.choices", names=LANGUAGES)
        raise user_error(Message("engine.no_language", language=language), hint, location)


def printable(text: str) -> str:
    """Replace the control characters, which a terminal would interpret."""
    return text.translate(_CONTROL_CHARACTERS)


@contextmanager
def error_language(language: str) -> Iterator[None]:
    """Set the language of any `EvaldslError` that is raised in the block."""
    try:
        yield
    except EvaldslError as error:
        raise EvaldslError(error.faults, language) from None


@contextmanager
def error_location(location: Location) -> Iterator[None]:
    """Give this location to any error in the block that has none."""
    try:
        yield
    except EvaldslError as error:
        raise error.at(location) from None
