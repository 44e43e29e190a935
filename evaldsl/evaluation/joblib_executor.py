"""Runs folds on the joblib backend that the caller has chosen with `joblib.parallel_config`.

Its processes let an estimator written in Python use several cores, which threads cannot do.
"""

from collections.abc import Generator, Sequence

from joblib import Parallel, delayed, effective_n_jobs

from evaldsl.evaluation.thread_executor import FoldCall, ThreadExecutor
from evaldsl.learners.base import Outputs
from evaldsl.runtime.cancellation import raise_if_cancelled
from evaldsl.runtime.process_state import ignore_warnings


def configured_jobs() -> int:
    """Return the `n_jobs` that the calling thread has set for joblib, which is 1 by default."""
    return int(effective_n_jobs(None))


class JoblibExecutor(ThreadExecutor):
    def _outputs(self, calls: Sequence[FoldCall]) -> Generator[Outputs, None, None]:
        outputs = Parallel(self.jobs, return_as="generator")(
            delayed(runner.run)(task) for runner, task in calls
        )
        try:
            for output in outputs:
                raise_if_cancelled()
                yield output
        finally:
            with ignore_warnings():  # joblib warns of the tasks that a cancelled run leaves undone.
                outputs.close()
