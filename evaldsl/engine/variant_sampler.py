"""Draws the values, samples and seeds of `vary` for one variant of an assignment."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random

from evaldsl.diagnostics import Message, user_error

LARGEST_SEED = 9999
_parse_fraction = lru_cache(maxsize=4096)(Fraction)


class VariantSampler:
    """Keeps its draws in `dealt`, as JSON values, and never repeats one. Without `random` it only replays."""

    def __init__(self, random: Random | None, dealt: Mapping[str, Sequence[str | int]] | None = None) -> None:
        self._random = random
        self.dealt = dict(dealt or {})

    def values(
        self, name: str, length: int, low: Fraction, step: Fraction, steps: int
    ) -> tuple[Fraction, ...]:
        drawn = self._get_or_draw(
            name, lambda random: [str(low + step * random.randint(0, steps)) for _ in range(length)]
        )
        return tuple(map(_parse_fraction, drawn))

    def rows(self, name: str, count: int, population: Sequence[int]) -> list[int]:
        """Return a sample of row indices, in ascending order."""
        return list(
            map(int, self._get_or_draw(name, lambda random: sorted(random.sample(population, count))))
        )

    def seed(self, name: str) -> int:
        return int(self._get_or_draw(name, lambda random: [random.randint(1, LARGEST_SEED)])[0])

    def order(self, name: str, items: Callable[[], list[str]]) -> list[str]:
        """Return the items as they were dealt. New ones are shuffled, unless the sampler only replays."""
        if name not in self.dealt:
            listed = items()
            self.dealt[name] = self._random.sample(listed, len(listed)) if self._random else listed
        return list(map(str, self.dealt[name]))

    def _get_or_draw(self, key: str, draw: Callable[[Random], Sequence[str | int]]) -> Sequence[str | int]:
        if key not in self.dealt:
            if self._random is None:
                raise user_error(Message("engine.vary.not_dealt"), Message("engine.vary.restore"))
            self.dealt[key] = draw(self._random)
        return self.dealt[key]
