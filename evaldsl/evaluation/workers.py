"""The one place where folds run in parallel."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from evaldsl.evaluation.bench import Bench, Task
from evaldsl.learners.base import Outputs

Call = tuple[Bench, Task]
Progress = Callable[[int, int], None]
"""Told how many tasks of a statement are done, and how many there are."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """This machine's cores. They are threads: the learners' loops release the GIL, and share one table."""

    def __init__(self, jobs: int | None = None, progress: Progress | None = None) -> None:
        self.jobs = jobs or all_cores()
        self.progress = progress or (lambda done, total: None)

    def run(self, calls: Sequence[Call]) -> list[Outputs]:
        """The outputs in the order of the calls, whichever ends first."""
        outputs: dict[int, Outputs] = {}
        waiting = Counter((bench, task.contender) for bench, task in calls)
        self.progress(0, len(calls))
        for position, output in self.completed(calls):
            outputs[position] = output
            bench, task = calls[position]
            waiting[bench, task.contender] -= 1
            if not waiting[bench, task.contender]:
                bench.release(task.contender)
            self.progress(len(outputs), len(calls))
        return [outputs[position] for position in range(len(calls))]

    def completed(self, calls: Sequence[Call]) -> Iterator[tuple[int, Outputs]]:
        if self.jobs == 1 or len(calls) == 1:
            yield from enumerate(bench.work(task) for bench, task in calls)
            return
        from concurrent.futures import ThreadPoolExecutor

        from threadpoolctl import threadpool_limits

        pool = ThreadPoolExecutor(min(self.jobs, len(calls)))
        try:
            with threadpool_limits(1, "blas"):  # The folds already fill the cores.
                # In order, so that which fault is raised does not depend on the number of jobs.
                yield from enumerate(pool.map(Bench.work, *zip(*calls, strict=True)))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        """Threads end with each statement, so there is nothing to let go of."""
