"""Groups results, such as by the table and holdout share that they were tested on."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from evaldsl.results.records import Comparison, Estimate, Ranking, Result

Item = TypeVar("Item")
Key = TypeVar("Key")
SomeResult = TypeVar("SomeResult", bound=Result)
Case = tuple[str | None, float | None]
ComparisonsByCase = dict[str, list[Comparison]]


def group_pairs(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    """Group (key, item) pairs by key, in order of first appearance."""
    groups: dict[Key, list[Item]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups


def split_by_measure(results: Iterable[SomeResult]) -> list[list[SomeResult]]:
    """Split a statement's results into those that are shown together: of one kind, and by one measure."""
    keyed = (
        ((each.kind, each.measure if isinstance(each, Comparison | Ranking) else None), each)
        for each in results
    )
    return list(group_pairs(keyed).values())


def names_of(result: Result) -> set[str | None]:
    """Return the names by which a Python caller can pick the result."""
    return {getattr(result, key, None) for key in ("name", "model", "data", "a", "b", "measure")}


def case_of(estimate: Estimate) -> Case:
    """Return the table and holdout share, which distinguish one model's estimates in a statement."""
    design, table = estimate.design, estimate.data
    has_two = design.kind.argument == "table" and design.against != table
    return f"{table} → {design.against}" if has_two else table, design.share


def estimates_by_case(estimates: Iterable[Estimate]) -> dict[Case, list[Estimate]]:
    return group_pairs((case_of(estimate), estimate) for estimate in estimates)


def comparisons_by_case(pairs: Sequence[Comparison]) -> ComparisonsByCase:
    """Group comparisons by table, test table or holdout share, under a label of what varies."""
    axes = [axis for axis in ("data", "part") if len({getattr(pair, axis) for pair in pairs}) > 1]
    return group_pairs((", ".join(getattr(pair, axis) or "" for axis in axes), pair) for pair in pairs)


def headline_of(estimates: Sequence[Estimate]) -> str:
    """Return the key of the measure in which these estimates are shown together.

    It is their primary measure, or the error if they differ in that or none has a value for it.
    """
    key, *others = {estimate.primary for estimate in estimates} or {"error"}
    return key if not others and any(key in estimate.measures for estimate in estimates) else "error"
