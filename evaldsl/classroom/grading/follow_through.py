"""Follow-through: the values that a student's earlier answers carry into a later calculation."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import isclose
from typing import Any, NamedTuple

import numpy as np

from evaldsl.classroom.grading.asked_value import OF_MATRIX, AskedValue
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.grading.marks import Mark
from evaldsl.classroom.grading.solution_paths import AnswerParts
from evaldsl.results.records import Comparison, Estimate

MOST_COMBINED = 5
LARGEST_COUNT = 10**12
PinnedValues = dict[str, Any]


class EarlierAnswer(NamedTuple):
    label: str
    key: Key
    readings: tuple[AnswerParts, ...]
    """The possible readings of the answer. There are none if it could not be parsed."""
    mark: Mark

    @property
    def is_right(self) -> bool:
        return self.mark.verdict == "right"


class CarriedValues(NamedTuple):
    pin: PinnedValues
    labels: tuple[str, ...]
    """The labels of the wrong answers among the carried values."""


def carried_values(key: Key, earlier: Sequence[EarlierAnswer]) -> Iterator[CarriedValues]:
    """Yield each set of earlier answers that the student may have used, the largest first."""
    if all(each.is_right for each in earlier):
        return
    usable = [
        (each, pin) for each in earlier for typed in each.readings if (pin := _pin(key, each.key, typed))
    ]
    usable = sorted(usable, key=lambda pair: not pair[0].is_right)[-MOST_COMBINED:]
    for size in range(len(usable), 0, -1):
        for some in combinations(usable, size):
            if labels := tuple(dict.fromkeys(each.label for each, _ in some if not each.is_right)):
                pin = {name: value for _, own in some for name, value in own.items()}
                yield CarriedValues(pin, labels)
                yield from (CarriedValues(other, labels) for other in _with_own_spread(pin, key.asked))


def repeated_answer(values: Sequence[float], earlier: Sequence[EarlierAnswer]) -> str | None:
    """Return the label of an earlier wrong answer that already holds all these values."""
    for each in earlier:
        for typed in () if each.is_right else each.readings:
            if all(any(isclose(value, number.value) for number in typed.values()) for value in values):
                return each.label
    return None


def are_explained(labels: Sequence[str], earlier: Sequence[EarlierAnswer]) -> bool:
    """Return whether each of these wrong answers is a known slip, or follows from known slips alone."""
    explained: set[str] = set()
    for label, _, _, mark in earlier:
        if mark.verdict == "slip" or (mark.verdict == "follows" and explained.issuperset(mark.sources)):
            explained.add(label)
    return explained.issuperset(labels)


def unreadable_dependency(key: Key, earlier: Sequence[EarlierAnswer]) -> str | None:
    """Return the label of an unreadable earlier answer that this one may depend on."""
    for each in earlier:
        if not each.readings and _pin(key, each.key, dict(enumerate(each.key.right[0].exact + 1))):
            return each.label
    return None


def _with_own_spread(pin: PinnedValues, asked: AskedValue) -> Iterator[PinnedValues]:
    """Yield the values with the true variance, which a calculator gives whatever mean was written down."""
    values = asked.working.values
    for mean, variance in (("fold_mean", "fold_variance"), ("difference", "difference_variance")):
        if mean in pin and variance in values and variance not in pin and asked.name != variance:
            yield {**pin, variance: values[variance]}


def _pin(key: Key, source: Key, typed: Any) -> PinnedValues:
    """Return the steps and inputs of `key` to which an answer to `source` gives a value."""
    asked, earlier = key.asked, source.asked
    if earlier.result is asked.result and earlier.keys == asked.keys:
        return {}
    values = np.array([getattr(number, "value", number) for number in typed.values()], dtype=float)
    pin: PinnedValues = {}
    if earlier.result is asked.result and earlier.keys[0] == "confusion":
        pin = _from_matrix(asked, earlier, values)
    elif earlier.result is asked.result and _shares_steps(asked, earlier):
        pin = _named(earlier, typed, values)
    elif isinstance(asked.result, Comparison):
        for name, estimate in zip("ab", key.compared, strict=False):
            own = _named(earlier, typed, values) if estimate is earlier.result else {}
            if asked.result.measure in own:
                pin[name] = own[asked.result.measure]
    return pin if asked.name == "better" else {n: v for n, v in pin.items() if n in asked.working.values}


def _shares_steps(asked: AskedValue, earlier: AskedValue) -> bool:
    """Return whether equally named steps are the same: those of the same interval, class or test."""
    if earlier.interval:
        return earlier.interval is asked.interval or asked.name == "better"
    if asked.keys[0] == "columns":
        return earlier.keys == ("entropy",) or earlier.keys[:-1] == asked.keys[:-1]
    owner = asked.keys[:1] if asked.keys[0] == "beside" else ()
    return earlier.keys[:-1] == (asked.keys[:2] if asked.keys[0] in ("per_class", "attributes") else owner)


def _named(earlier: AskedValue, typed: Any, values: Any) -> PinnedValues:
    if earlier.form in ("numbers", "counts", "matrix"):
        sizes = getattr(earlier.result, "fold_sizes", None)
        if earlier.name == "fold_errors" and sizes:
            return {"fold_rates": values / sizes, "errors": values.sum()}
        return {earlier.name: values}
    pin = {earlier.working.goals[part].name: value for part, value in zip(typed, values, strict=True)}
    if "middle" in pin:
        pin |= {"low": pin["middle"] - pin["margin"], "high": pin["middle"] + pin["margin"]}
    if isinstance(earlier.holder, Estimate):
        rates = {"error": values[0], "fold_mean": values[0], "accuracy": 1 - values[0]}
        rates["errors"] = values[0] / (earlier.holder.n or 1)
        if (error := rates.get(earlier.name)) is not None:
            pin |= {"error": error, "fold_mean": error, "accuracy": 1 - error}
    return pin


def _from_matrix(asked: AskedValue, earlier: AskedValue, values: Any) -> PinnedValues:
    assert isinstance(asked.result, Estimate)
    counts = np.array(asked.result.confusion, dtype=float)
    counts[earlier.keys[1:]] = values.reshape(np.shape(earlier.value))  # type: ignore[index]
    if (counts < 0).any() or (counts % 1).any() or not 0 < counts.sum() < LARGEST_COUNT:
        return {}
    if asked.keys[0] not in OF_MATRIX:
        return {"errors": counts.sum() - counts.trace(), "n": counts.sum()}
    restated, true = asked.on_matrix(counts), asked.working.inputs
    inputs = restated.working.inputs if restated.is_defined else {}
    return {name: value for name, value in inputs.items() if not np.array_equal(value, true.get(name, ()))}
