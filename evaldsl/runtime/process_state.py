"""The only module that changes state belonging to the whole process.

Each context manager here restores what it changed, also when several threads use it at once. Only
`configure_command_line` makes lasting changes, and only the `evaldsl` command calls it.
"""

import gc
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import lru_cache
from io import TextIOWrapper
from threading import Lock, get_ident
from typing import Any

GC_THRESHOLD = 1_500_000
SWITCH_SECONDS = 0.00005
"""With Python's default interval, the threads that write a class's PDFs mostly wait for the GIL."""
KEPT_BYTES = 30 << 20


class _SharedChange:
    """A change that lasts while any thread needs it. The last thread to leave undoes it."""

    def __init__(self) -> None:
        self._lock, self._undo = Lock(), ExitStack()
        self._users = 0
        self._applied: set[Any] = set()

    @contextmanager
    def hold(self, change: Callable[..., Any], *arguments: Any) -> Iterator[None]:
        """Enter the context manager `change(*arguments)`, unless another thread has already done so."""
        with self._lock:
            if arguments not in self._applied:
                self._undo.enter_context(change(*arguments))
                self._applied.add(arguments)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._applied.clear()
                    self._undo.close()


_BLAS_LIMIT, _WARNING_FILTER = _SharedChange(), _SharedChange()
_MATPLOTLIB, _WEASYPRINT, _STDOUT, _TRACEMALLOC = Lock(), Lock(), Lock(), Lock()
IGNORED_CATEGORIES: ContextVar[set[type] | None] = ContextVar("ignored_categories", default=None)
"""Inside `ignore_warnings`, the categories of the warnings that have been ignored so far."""


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread. Its limit applies to every thread of the process."""
    with _BLAS_LIMIT.hold(_limit_threads, _thread_pools(len(sys.modules)), "blas"):
        yield


@contextmanager
def one_openmp_thread() -> Iterator[None]:
    """Limit OpenMP to one thread. Its limit applies only to the calling thread."""
    with _limit_threads(_thread_pools(len(sys.modules)), "openmp"):
        yield


def _limit_threads(pools: Any, api: str) -> Any:
    return pools.select(user_api=api).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> Any:
    """Find the native thread pools. That is slow, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def ignore_warnings(categories: set[type] | None = None) -> Iterator[None]:
    """Ignore the warnings of the calling thread alone, and add their categories to the set."""
    token = IGNORED_CATEGORIES.set(set() if categories is None else categories)
    try:
        with _WARNING_FILTER.hold(_per_thread_filter):
            yield
    finally:
        IGNORED_CATEGORIES.reset(token)


def _ignores(category: type) -> bool:
    if (categories := IGNORED_CATEGORIES.get()) is not None:
        categories.add(category)
    return categories is not None


class _MatchesIgnoringThreads(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return _ignores(category)


class _IgnoredWarning(Warning, metaclass=_MatchesIgnoringThreads):
    """A filter for this category matches every warning inside `ignore_warnings`, and none outside it."""


@contextmanager
def _per_thread_filter() -> Iterator[None]:
    show = warnings.showwarning

    def show_unless_ignored(message: Any, category: Any, *arguments: Any, **keywords: Any) -> None:
        if not _ignores(category):
            show(message, category, *arguments, **keywords)

    with warnings.catch_warnings(action="ignore", category=_IgnoredWarning):
        # scikit-learn replaces the filters from its own threads, so the filter alone lets some through.
        warnings.showwarning = show_unless_ignored
        yield


@contextmanager
def matplotlib_settings(settings: Mapping[Any, Any]) -> Iterator[None]:
    """Replace `rcParams` by matplotlib's defaults and these settings, for one thread at a time."""
    import matplotlib

    # Even reading `rcParams` saves and restores the warning filters, which must not race with other threads.
    with _MATPLOTLIB, _WARNING_FILTER.hold(_per_thread_filter):
        defaults: Any = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
        with matplotlib.rc_context({**defaults, **settings}):
            yield


@contextmanager
def reproducible_weasyprint() -> Iterator[None]:
    """Let one thread at a time use WeasyPrint, with a fixed date for the fonts that fontTools subsets."""
    with _WEASYPRINT, ExitStack() as undo:
        if "SOURCE_DATE_EPOCH" not in os.environ:
            os.environ["SOURCE_DATE_EPOCH"] = "0"
            undo.callback(os.environ.pop, "SOURCE_DATE_EPOCH", None)
        yield


@contextmanager
def discard_prints() -> Iterator[None]:
    """Discard what the calling thread writes to `sys.stdout`. Other threads can still print."""
    with _STDOUT, redirect_stdout(_OtherThreadsOnly(sys.stdout)):
        yield


class _OtherThreadsOnly:
    def __init__(self, stream: Any) -> None:
        self._stream, self._muted_thread = stream, get_ident()

    def write(self, text: str) -> int:
        if get_ident() != self._muted_thread and self._stream is not None:
            self._stream.write(text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def muted_logger(name: str) -> Iterator[None]:
    """Drop what the calling thread logs to a library's logger, which Python would print in English."""
    import logging

    logger, thread = logging.getLogger(name), get_ident()

    def is_from_another_thread(record: logging.LogRecord) -> bool:
        return record.thread != thread

    logger.addFilter(is_from_another_thread)
    try:
        yield
    finally:
        logger.removeFilter(is_from_another_thread)


def peak_memory(action: Callable[[], object]) -> int | None:
    """Return the peak bytes allocated during `action`, or None if the host is using `tracemalloc` itself."""
    import tracemalloc

    with _TRACEMALLOC:
        if tracemalloc.is_tracing():
            return None
        tracemalloc.start()
        try:
            action()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


def configure_command_line(arguments: Sequence[str]) -> None:
    """Tune a process that belongs to the `evaldsl` command, before NumPy and polars are imported."""
    gc.set_threshold(GC_THRESHOLD)  # Imports make many objects and no garbage.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # Otherwise its idle threads spin during imports.
    os.environ.setdefault("POLARS_THP", "1")  # Huge pages, where there are any, load a large table sooner.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Its code page may lack a letter of the help.
    if arguments and arguments[0] in ("assign", "grade"):
        sys.setswitchinterval(SWITCH_SECONDS)
    if arguments and arguments[0] == "ui":
        bytes(KEPT_BYTES)  # Once a block this large is freed, glibc keeps that much for the next edit.
    if any(argument.startswith("--cluster") for argument in arguments):
        import logging

        logging.disable()  # Dask logs tracebacks of the errors that the command reports itself.
