"""Chooses the wrong options of a `choice of` question.

Known mistakes alone would give the key away, because they are few and fall on the same sides of it in every
variant. So the key's rank among the options is drawn first, and nearby values fill the places that no known
mistake takes. Intervals are ranked by their margin.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from random import Random

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.classroom.grading.choice_keys import DISTRACTORS, distinct_slips
from evaldsl.classroom.grading.hand_rounding import AS_ASKED, last_place
from evaldsl.classroom.grading.keys import Key
from evaldsl.diagnostics.number_format import SIGNIFICANT_DIGITS

_RANKED_FORMS = ("number", "count", "interval", "bound")
_STEP_SHARES = (0.1, 0.25)
"""The least and greatest step between nearby values, as a share of the distance to the end of the range."""
_MAX_STEPS = 12
_MIN_GAP = 3
"""The least distance from a nearby value to another option, in units of the last digit asked for."""


def distractors(key: Key, random: Random) -> list[Floats]:
    """Return the values of up to three wrong options, which include a known mistake if there is one."""
    slips = [path.clip(path.exact) for path in distinct_slips(key)]
    if not key.is_numeric or key.asked.form not in _RANKED_FORMS:
        return slips[:DISTRACTORS]
    value = key.right[0].exact[-1]
    nearby = {side: list(_nearby_options(key, side, slips, random)) for side in (-1, 1)}
    if len(slips) == 1 and key.asked.form == "number" and np.isclose(value + slips[0][0], 1):
        # The only pair of options that adds up to 1 would contain the key, so there are two such pairs.
        decoys = (each for options in nearby.values() for each in options[:2])
        pairs = [[each, 1 - each] for each in decoys if _is_apart(key, 1 - each[0], [each, *slips])]
        if pairs:
            return [*slips, *random.choice(pairs)]
    lower, higher = (
        [each for each in slips if side * (each[-1] - value) > 1e-9 * abs(value)] + nearby[side]
        for side in (-1, 1)
    )
    choices = [lower[:rank] + higher[: DISTRACTORS - rank] for rank in range(DISTRACTORS + 1)]
    random.shuffle(choices)
    return max(choices, key=lambda options: (len(options), _has_any(options, slips)))


def _has_any(options: Sequence[Floats], slips: Sequence[Floats]) -> bool:
    return any(option is slip for option in options for slip in slips)


def _nearby_options(key: Key, side: int, slips: Sequence[Floats], random: Random) -> Iterator[Floats]:
    """Yield options ever further below (-1) or above (1) the key, with its sign and decimals."""
    path, is_rate = key.right[0], key.asked.is_rate
    value, limit = float(path.exact[-1]), 1.0 if is_rate else np.inf
    decimals = max(int(is_rate), -int(Decimal(f"{value:.{SIGNIFICANT_DIGITS}g}").as_tuple().exponent))
    room, sign = min(abs(value), limit - abs(value)), -1 if value < 0 else 1
    taken = list(slips)
    for _ in range(_MAX_STEPS):
        step = max(room * random.uniform(*_STEP_SHARES), 10.0**-decimals, _gap(key, value))
        value = round(value + side * step, decimals)
        if not 0 <= sign * value <= limit:
            return
        if _is_apart(key, value, taken):
            taken.append(path.clip(_with_last_part(key, value)))
            yield taken[-1]


def _with_last_part(key: Key, value: float) -> Floats:
    if key.asked.form != "interval":
        return np.array([value])
    centre = key.right[0].exact[2]
    return np.array([centre - value, centre + value, centre, value])


def _is_apart(key: Key, value: float, others: Sequence[Floats]) -> bool:
    """Tell whether rounding cannot lead to the value from a right answer or from another option."""
    gap = _gap(key, value)
    bands = [(each, each) for each in others] + [path.band for path in key.right]
    return not any(low[-1] - gap < value < high[-1] + gap for low, high in bands)


def _gap(key: Key, value: float) -> float:
    return 0.5 if key.asked.is_whole else _MIN_GAP * float(last_place(value, AS_ASKED.digits))
