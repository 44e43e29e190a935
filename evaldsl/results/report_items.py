"""The items that `show` adds to a report and `hide` removes. `report/sections/items.py` builds them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from evaldsl.diagnostics import Message, WarningRecord
from evaldsl.results.records import Entry, Estimate, Prediction


class Item(NamedTuple):
    statements: tuple[str, ...]
    """The keywords of the statements that it applies to. With none, it belongs to the whole report."""
    applies: Callable[[Any], object] = lambda result: True
    """Whether a result has what the item needs. The sentence `show.needs.ITEM` says what that is."""
    default_for: tuple[str, ...] = ()
    """The statements that show it without being asked."""


def has_folds(estimate: Estimate) -> bool:
    return len(estimate.fold_rates or ()) > 1


def has_working(result: Any) -> bool:
    tests = (result, getattr(result, "beside", None))
    if isinstance(result, Prediction):
        return bool(result.workings)
    return isinstance(result, Estimate) or any(test and test.working for test in tests)


def has_scores(estimate: Estimate) -> bool:
    """Return whether a curve can be drawn, which also takes instances of two classes."""
    predictions = estimate.predictions
    if predictions is None or (predictions.probabilities is None and predictions.scores is None):
        return False
    return bool(predictions.actual.min() < predictions.actual.max())


def has_probabilities(estimate: Estimate) -> bool:
    predictions = estimate.predictions
    return predictions is not None and predictions.probabilities is not None and has_scores(estimate)


ESTIMATES = ("test", "given")

# A report gives the items in this order.
ITEMS = {
    "folds": Item(ESTIMATES, has_folds, default_for=ESTIMATES),
    "matrix": Item(ESTIMATES, lambda estimate: estimate.confusion, default_for=ESTIMATES),
    "intervals": Item(ESTIMATES, lambda estimate: estimate.intervals, default_for=ESTIMATES),
    "working": Item(
        (*ESTIMATES, "plan", "compare", "describe", "predict"),
        has_working,
        default_for=("given", "plan"),
    ),
    "measures": Item(ESTIMATES, lambda estimate: estimate.confusion, default_for=("given",)),
    "classes": Item(ESTIMATES, lambda estimate: estimate.per_class),
    "roc": Item(("test",), has_scores),
    "pr": Item(("test",), has_scores),
    "lift": Item(("test",), has_scores),
    "calibration": Item(("test",), has_probabilities),
    "decision": Item(
        ("test",), lambda estimate: estimate.positive is not None and has_probabilities(estimate)
    ),
    "tuning": Item(("test",), lambda estimate: estimate.tuning),
    "thresholds": Item(("test",), lambda estimate: estimate.thresholds),
    "mistakes": Item(
        ("test", "compare"),
        lambda result: (
            result.predictions if isinstance(result, Estimate) else getattr(result, "paired", None)
        ),
    ),
    "script": Item(()),
}
ALL = "all"


def shown_items(entry: Entry) -> list[str]:
    """Return the items that the report gives for this statement."""
    return [
        name
        for name, item in ITEMS.items()
        if name not in entry.hidden and (name in entry.asked or entry.keyword in item.default_for)
        if entry.keyword in item.statements and any(map(item.applies, entry.results))
    ]


def shows_script(entries: Sequence[Entry]) -> bool:
    return any("script" in entry.asked - entry.hidden for entry in entries)


def warn_of_missing_items(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """Return the entries, with a warning on each `show` that names an item that no result can give."""

    def warned(entry: Entry) -> Entry:
        warnings = (
            WarningRecord(
                "item-not-shown", Message("show.missing", item=name, needs=Message(f"show.needs.{name}"))
            )
            for name, positions in entry.requests
            if not any(ITEMS[name].applies(each) for at in positions for each in entries[at].results)
        )
        return replace(entry, notices=(*entry.notices, *warnings), requests=())

    return tuple(warned(entry) if entry.requests else entry for entry in entries)
