"""Runs folds in parallel on this machine's cores."""

import os
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, nullcontext
from functools import partial
from threading import Event
from typing import TypeVar

from evaldsl.evaluation.fold_runner import FoldRunner, FoldTask
from evaldsl.learners.base import Outputs
from evaldsl.runtime.cancellation import Cancelled, cancel_events, cancelled_by, raise_if_cancelled
from evaldsl.runtime.process_state import one_blas_thread

POLL_SECONDS = 0.1
"""A wait is cut into steps this long, because neither cancellation nor Ctrl-C on Windows interrupts it."""
CANCEL_GRACE_SECONDS = 1.0
"""How long a cancelled run waits for the fits in progress, which cannot be interrupted."""

T = TypeVar("T")
FoldCall = tuple[FoldRunner, FoldTask]
ProgressCallback = Callable[[int, int], None]
"""Receives the number of finished tasks and the total number of tasks."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThreadExecutor:
    """Runs tasks in threads, which share one copy of the table. The learners' loops release the GIL."""

    def __init__(self, jobs: int | None = None, progress: ProgressCallback | None = None) -> None:
        self.jobs = jobs or available_cores()
        self.progress = progress or (lambda done, total: None)
        self._may_use_fewer = jobs is None

    def for_small_tasks(self) -> "ThreadExecutor":
        """Return one thread, unless a number was asked for. Several would mostly wait for the GIL."""
        return ThreadExecutor(1, self.progress) if self._may_use_fewer else self

    def run(self, calls: Sequence[FoldCall]) -> Generator[Outputs, None, None]:
        """Yield the outputs of the fold tasks, in the order of the calls."""
        remaining = Counter((runner, task.model) for runner, task in calls)
        self.progress(0, len(calls))
        with closing(self._outputs(calls)) as finished:
            for done, ((runner, task), output) in enumerate(zip(calls, finished, strict=True), 1):
                remaining[runner, task.model] -= 1
                if not remaining[runner, task.model]:
                    runner.release(task.model)
                self.progress(done, len(calls))
                yield output

    def each(self, functions: Sequence[Callable[[], T]]) -> Generator[T, None, None]:
        """Call the functions on this machine, and yield their results in order.

        The order makes the first error independent of the number of jobs. Even a single job gets a thread
        of its own, since compiled code would keep the calling thread from noticing Ctrl-C.
        """
        abandoned, inherited = Event(), cancel_events()

        def call(function: Callable[[], T]) -> T:
            with cancelled_by(abandoned, *inherited):
                return function()

        pool = ThreadPoolExecutor(self.jobs, thread_name_prefix="evaldsl")
        futures = deque(pool.submit(call, function) for function in functions)
        try:
            while futures:
                raise_if_cancelled()
                if wait([futures[0]], POLL_SECONDS).done:
                    yield futures.popleft().result()
        except Cancelled:
            running = [future for future in futures if not future.cancel()]
            pool.shutdown(wait=not wait(running, CANCEL_GRACE_SECONDS).not_done)
            raise
        finally:
            abandoned.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        """Release what the executor holds. Threads end with each statement, so there is nothing here."""

    def _outputs(self, calls: Sequence[FoldCall]) -> Generator[Outputs, None, None]:
        # A single task may spread its matrix products over the cores; several already fill them.
        with nullcontext() if len(calls) == 1 < self.jobs else one_blas_thread():
            yield from self.each([partial(runner.run, task) for runner, task in calls])
