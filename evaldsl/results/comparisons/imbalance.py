"""Qualifies a verdict by error when the winner owes it to neglecting a rare class."""

from collections.abc import Callable
from dataclasses import replace

from evaldsl.diagnostics import Message, WarningRecord
from evaldsl.results.records import Comparison, Estimate
from evaldsl.stats.measures import MEASURES

BALANCED = "balanced_accuracy"
RARE_SHARE = 0.2
"""A class is rare if it has less than this share of the rows."""


def with_imbalance(
    found: Comparison, a: Estimate, b: Estimate, by_balanced_accuracy: Callable[[], Comparison]
) -> Comparison:
    """Add a caveat if the winner is significantly worse by balanced accuracy, or never finds a rare class."""
    if found.better is None or MEASURES[found.measure].needs != "errors":
        return found
    (winner, won), (loser, lost) = [(found.a, a), (found.b, b)][:: 1 if found.better == found.a else -1]
    sizes = zip(won.classes or (), map(sum, won.confusion or ()), strict=False)
    rare = [label for label, rows in sizes if 0 < rows < RARE_SHARE * (won.n or 0)]
    if not (rare and won.per_class and lost.per_class):
        return found
    gaps = {
        label: (won.per_class[label].recall or 0) - (lost.per_class[label].recall or 0)
        for label in rare
        if label in lost.per_class
    }
    if not gaps or min(gaps.values()) >= 0:
        return found
    missed = [label for label, gap in gaps.items() if gap < 0 and not won.per_class[label].recall]
    label = min(missed or gaps, key=gaps.__getitem__)
    one, other = won.measures[BALANCED], lost.measures[BALANCED]
    if one >= other:
        is_worse = False
    elif won.predictions:
        is_worse = by_balanced_accuracy().better == loser
    else:  # No test compares given matrices by this measure.
        is_worse = (won.bounds[BALANCED].high or 0) < (lost.bounds[BALANCED].low or 0)
    names = {"winner": winner, "loser": loser, "label": label, "one": one, "other": other}
    if not is_worse:
        return replace(found, caveat=Message("stats.imbalance.finds_none", **names)) if missed else found
    caveat = Message("stats.imbalance.worse_and_finds_none" if missed else "stats.imbalance.worse", **names)
    share = won.per_class[label].rows / (won.n or 1)
    warning = WarningRecord("imbalanced-verdict", Message("stats.imbalance.warning", share=share, **names))
    return replace(found, caveat=caveat, notices=(*found.notices, warning))
