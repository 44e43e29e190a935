"""Just-in-time compilation with Numba, which is imported only when the work is large enough to need it.

A kernel is a loop that is written once and runs either as plain Python or as machine code, with the same
results.
"""

import threading
import tracemalloc
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from math import inf
from pathlib import Path
from pickle import UnpicklingError
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

Kernel = TypeVar("Kernel", bound=Callable[..., Any])
Result = TypeVar("Result")

JIT_THRESHOLD = 6_000_000
"""Kernels are compiled above this many inner-loop steps, which take plain Python about 1.5 seconds."""
COMPILING = threading.Event()
"""This event is set while Numba compiles, so that the progress bar can explain the pause."""

_KERNELS: set[Callable[..., Any]] = set()
_LOCK = threading.Lock()
_OPTIONS = {"nogil": True, "error_model": "numpy"}


def kernel(function: Kernel) -> Kernel:
    """Mark a function as one that Numba can compile, without importing Numba."""
    _KERNELS.add(function)
    return function


class KernelRunner:
    """Runs one algorithm's kernels as plain Python until its total work exceeds `JIT_THRESHOLD`."""

    def __init__(self) -> None:
        self._steps = 0.0

    @property
    def compiles(self) -> bool:
        return self._steps > JIT_THRESHOLD

    def expect(self, steps: float) -> None:
        """Announce work of about this many inner-loop steps."""
        if not tracemalloc.is_tracing():  # Loading Numba now would count as the learner's own memory.
            self._steps += steps

    def compile_from_now_on(self) -> None:
        """Use machine code however small the work is. If importing Numba fails, nothing changes."""
        import_module("numba")
        self._steps = inf

    def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        if self.compiles:
            return run_compiled(function, *arguments)
        return function(*map(_as_memoryviews, arguments))


def run_compiled(function: Callable[..., Result], *arguments: object) -> Result:
    """Run a kernel as machine code that releases the GIL. The code is cached on disk between runs."""
    with _LOCK:
        dispatcher: Callable[..., Result] = _dispatcher(function)
    try:
        return dispatcher(*arguments)
    except (OSError, EOFError, UnpicklingError):
        # The cache is damaged or the disk is full. Recompiling an unused dispatcher only empties the cache.
        with suppress(OSError):
            _new_dispatcher(function).recompile()
        return dispatcher(*arguments)


def _as_memoryviews(value: Any) -> Any:
    """Replace arrays with memoryviews, whose elements plain Python reads much faster."""
    if isinstance(value, tuple):
        return type(value)(*map(_as_memoryviews, value))
    return value.data if isinstance(value, np.ndarray) else value


@cache
def _dispatcher(function: Any) -> Any:
    _watch_compiler()
    for callee in _reachable_kernels(function)[1:]:
        _register_callee(callee)
    return _new_dispatcher(function)


def _new_dispatcher(function: Any) -> Any:
    import numba

    # Numba notices changes only in the kernel's own file, so the name in the cache covers all the rest.
    renamed = FunctionType(function.__code__, function.__globals__, function.__name__, function.__defaults__)
    renamed.__qualname__ = f"{function.__name__}_{_source_checksum(function):08x}"
    try:
        return numba.njit(cache=True, **_OPTIONS)(renamed)
    except RuntimeError:  # No cache folder is writable.
        return numba.njit(**_OPTIONS)(renamed)


@cache
def _register_callee(function: Any) -> None:
    from numba.extending import register_jitable

    register_jitable(error_model="numpy")(function)


@cache
def _watch_compiler() -> None:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, _: object) -> None:
            self.depth += 1
            COMPILING.set()

        def on_end(self, _: object) -> None:
            self.depth -= 1
            if not self.depth:
                COMPILING.clear()

    event.register("numba:compile", Listener())


def _source_checksum(function: Any) -> int:
    """Return a checksum of all the source files and constants that are compiled into a kernel."""
    kernels = _reachable_kernels(function)
    files = sorted({each.__code__.co_filename for each in kernels})
    constants = [
        value
        for each in kernels
        for value in _globals_read(each)
        if isinstance(value, int | float | str | tuple)
    ]
    sources = b"".join(Path(file).read_bytes() for file in files)
    return zlib.crc32(sources + repr((constants, _OPTIONS)).encode())


def _reachable_kernels(function: Any) -> list[Any]:
    """Return the kernel, followed by every kernel that it calls directly or indirectly."""
    kernels = [function]
    for caller in kernels:
        for value in _globals_read(caller):
            if isinstance(value, FunctionType) and value in _KERNELS and value not in kernels:
                kernels.append(value)
    return kernels


def _globals_read(function: Any) -> list[Any]:
    return [function.__globals__[name] for name in function.__code__.co_names if name in function.__globals__]
