"""Loops written once, that run as plain Python on small inputs and through Numba on large ones."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, TypeVar, cast

Loop = TypeVar("Loop", bound=Callable[..., Any])

_KERNELS: set[Callable[..., Any]] = set()


def kernel(function: Loop) -> Loop:
    """Mark a function as one that Numba can compile. Marking imports nothing."""
    _KERNELS.add(function)
    return function


def compiled(function: Loop) -> Loop:
    """The kernel as machine code that releases the GIL, with the kernels that it calls."""
    return cast(Loop, _compile(function))


@cache
def _compile(function: Any) -> Any:
    import numba

    scope = dict(function.__globals__)
    for name in function.__code__.co_names:
        if isinstance(scope.get(name), FunctionType) and scope[name] in _KERNELS:
            scope[name] = _compile(scope[name])
    twin = FunctionType(function.__code__, scope, function.__name__, function.__defaults__)
    return numba.njit(cache=True, nogil=True, error_model="numpy")(twin)
