"""What an answer was read as."""

from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from evaldsl.diagnostics import Message

T = TypeVar("T")


class Reading(NamedTuple, Generic[T]):
    """One option and no doubt, or a doubt.

    With a doubt, `options` holds every way to read the answer, or nothing if they cannot be listed.
    An answer whose options all earn the same needs no review.
    """

    options: tuple[T, ...]
    doubt: Message | None = None


def one_of(options: Iterable[T], doubt: Message) -> Reading[T]:
    """Clear if the options come to just one."""
    distinct = tuple(dict.fromkeys(options))
    return Reading(distinct, None if len(distinct) == 1 else doubt)
