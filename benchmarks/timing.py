"""Times whole processes.

A child's peak memory counts its parent's too, so the benchmark's own process loads nothing heavy.
"""

import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import NamedTuple


class Taken(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    """At the peak. This and the CPU seconds are NaN on Windows."""
    output: str | None
    """None if the process was stopped at its cap."""

    @property
    def finished(self) -> bool:
        return self.output is not None


Job = Callable[[], Taken]


def timed(
    command: Sequence[object], folder: Path, environment: Mapping[str, str], cap: float | None = None
) -> Taken:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as complaints:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=complaints,
            start_new_session=True,
        )
        stopper = Timer(cap, _stop, [process])
        stopper.start()
        try:
            cpu, megabytes = _waited(process)
        except KeyboardInterrupt:
            _stop(process)
            raise
        finally:
            stopper.cancel()
        seconds = time.perf_counter() - start
        if process.returncode and cap is not None and seconds >= cap:
            return Taken(seconds, cpu, megabytes, None)
        stream = complaints if process.returncode else output
        stream.seek(0)
        text = stream.read().decode(errors="replace")
    if process.returncode:
        raise ChildProcessError(f"{process.args} failed:\n{text}")
    return Taken(seconds, cpu, megabytes, text)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Stop its workers too, which would otherwise go on working while the next job is timed."""
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _waited(process: subprocess.Popen[bytes]) -> tuple[float, float]:
    if sys.platform == "win32":
        process.wait()
        return math.nan, math.nan
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def side_by_side(jobs: Sequence[Job], rounds: int) -> list[Taken]:
    """The quickest run of each. They take turns, so that a busy spell falls on all alike."""
    runs = [[job() for job in jobs] for _ in range(rounds)]
    return [quickest(each) for each in zip(*runs, strict=True)]


def quickest(runs: Sequence[Taken]) -> Taken:
    return min(runs, key=lambda run: run.seconds)
