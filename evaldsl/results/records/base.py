"""The base of the results, and the way to keep a field out of the JSON."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from evaldsl.diagnostics import WarningRecord


def unlisted(default: Any = None) -> Any:
    return field(default_factory=lambda: default, repr=False, compare=False, metadata={"listed": False})


@dataclass(frozen=True, kw_only=True)
class Result:
    """The base of every kind of result."""

    kind: ClassVar[str]
    name: str | None = None
    line: int = 0
    notices: tuple[WarningRecord, ...] = unlisted(())
