"""Converts the results of a script to JSON."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_type_hints

from evaldsl.data.reading_warnings import reading_warnings
from evaldsl.diagnostics import WarningRecord, translate
from evaldsl.results.records import Outcome, Result

FORMAT = 1


@cache
def json_types(record: type) -> dict[str, Any]:
    """Return the JSON keys of a record class in order, each with the type of its value."""
    hints, types = get_type_hints(record), {}
    for field in fields(record):
        if field.metadata.get("listed", True):
            types[field.name.removesuffix("_")] = hints[field.name]
        types |= dict.fromkeys(field.metadata.get("then", ()), float)
    return types


def outcome_to_dict(outcome: Outcome) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "results": to_json_value(outcome.results),
        "warnings": warnings_to_dicts(outcome),
    }


def outcome_to_json(outcome: Outcome) -> str:
    """Write one result per line, which is readable and stays fast with 100,000 folds."""
    whole = outcome_to_dict(outcome)
    results, warnings = (
        ",".join(f"\n  {json.dumps(each, allow_nan=False)}" for each in whole[key])
        for key in ("results", "warnings")
    )
    return f'{{"format": {FORMAT},\n "results": [{results}],\n "warnings": [{warnings}]}}\n'


def warnings_to_dicts(outcome: Outcome) -> list[dict[str, Any]]:
    """Return the distinct warnings. Each names its model and its table if it concerns only one."""

    def to_dict(notice: WarningRecord, line: int, model: str | None, data: str | None) -> dict[str, Any]:
        message = translate(notice.message, outcome.language)
        return {
            "code": notice.code,
            "message": message,
            "line": notice.line or line,
            "model": model,
            "data": data,
        }

    found = []
    for entry in outcome.entries:
        found += [
            to_dict(notice, entry.line, None, used.name)
            for used in entry.data
            for notice in (*reading_warnings(used.origins), *used.notices)
        ]
        found += [to_dict(notice, entry.line, None, notice.data) for notice in entry.notices]
        for result in entry.results:
            model, data = getattr(result, "model", None), getattr(result, "data", None)
            found += [to_dict(notice, entry.line, model, data) for notice in result.notices]
    return list({tuple(warning.values()): warning for warning in found}.values())


def to_json_value(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, tuple | list):
        return [to_json_value(item) for item in value]
    if isinstance(value, Mapping):
        return {key: to_json_value(item) for key, item in value.items()}
    if is_dataclass(value):
        record: type = type(value)
        kind = {"kind": value.kind} if isinstance(value, Result) else {}
        return kind | {key: to_json_value(getattr(value, key)) for key in json_types(record)}
    return to_json_value(value.item())  # This is a NumPy number.
