"""A mapping whose values are computed when they are first read."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, TypeVar

V = TypeVar("V")


class LazyMapping(Mapping[str, V]):
    """Holds the items of `known`, followed by each of `candidates` for which `compute` does not give None.

    Grading and the live report build many estimates, and read only a few values of each.
    """

    def __init__(
        self, candidates: Collection[str], compute: Callable[[str], V | None], known: Mapping[str, V] = {}
    ) -> None:
        self._candidates, self._compute, self._known = candidates, compute, known
        self._computed: dict[str, V | None] = {}

    def get(self, key: Any, default: Any = None) -> Any:
        # The inherited `get` and `in` would take a KeyError from `compute` for a missing key.
        if key not in self._candidates:
            return self._known.get(key, default)
        if key not in self._computed:
            self._computed.setdefault(key, self._compute(key))
        return default if self._computed[key] is None else self._computed[key]

    def __contains__(self, key: object) -> bool:
        return self.get(key) is not None

    def __getitem__(self, key: str) -> V:
        value: V | None = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[str]:
        yield from self._known
        yield from (key for key in self._candidates if key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
