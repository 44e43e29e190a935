"""Shares a class's work between this process and forked helpers, without ever waiting for one.

This process works from the first student on, and the helpers from the last back, until they meet.
So a helper that dies, or hangs on a lock that it inherited, costs only time, and any fault is raised
here, in order. Only Linux forks: a process started afresh takes most of the time that it would save.
"""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import current_process, get_context
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

from evaldsl.evaluation.workers import all_cores

Item = TypeVar("Item")
Made = TypeVar("Made")

FEWEST_EACH = 16
MOST_SHARING = 8


def shared_out(work: Callable[[Item], Made], items: Sequence[Item], jobs: int | None) -> Iterator[Made]:
    """As `map`. An item may be worked twice, so `work` must change nothing that matters."""
    yield from map(work, items[:1])  # The helpers inherit what it loads and works out.
    can_fork = sys.platform == "linux" and not current_process().daemon
    helpers = min(jobs or all_cores(), len(items) // FEWEST_EACH, MOST_SHARING) - 1 if can_fork else 0
    pipes: list[Connection] = []
    made: dict[int, Made] = {}
    with ExitStack() as stack:
        for first in range(helpers):
            with suppress(OSError):
                places = range(len(items) - 1 - first, 0, -helpers)
                pipes.append(stack.enter_context(_helper((place, work(items[place])) for place in places)))
        for place in range(1, len(items)):
            for pipe in pipes:
                with suppress(EOFError, OSError):
                    while place not in made and pipe.poll():
                        made.update([pipe.recv()])
            yield made.pop(place) if place in made else work(items[place])


@contextmanager
def _helper(answers: Iterator[Any]) -> Iterator[Connection]:
    reading, writing = Pipe(duplex=False)

    def send() -> None:
        reading.close()  # So that it ends if this process is killed.
        with suppress(BaseException):
            for answer in answers:
                writing.send(answer)

    process = get_context("fork").Process(target=send, daemon=True)
    with reading:
        with writing, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            process.start()
        try:
            yield reading
        finally:
            process.kill()
            process.join()
