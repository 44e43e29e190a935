"""Makes the results of an earlier run, saved as JSON, available to references."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from evaldsl.data.io.files import decode, read_bytes
from evaldsl.data.name_matching import matching_name
from evaldsl.diagnostics import EvaldslError, Message, suggestion, user_error
from evaldsl.engine.checker.scope import DeclaredResults, ResultSchema, Scope
from evaldsl.language.nodes import Word
from evaldsl.results.json_export import FORMAT
from evaldsl.results.records import Result, TableSummary
from evaldsl.results.references import slice_names
from evaldsl.runtime import limits

_NAMING_KEYS = ("measure", "data", "part", "model", "a", "b")
"""These keys tell the results of one statement apart, in the order in which a reference gives them."""


def read_results(scope: Scope, file: Word) -> tuple[Mapping[str, Any], ...]:
    path = scope.environment.folder / file.text
    scope.step.inputs.append(path)
    how_to_save = Message("expressions.stored.save", file=file.text)
    try:
        text, _ = decode(read_bytes(path, file.text, limits.DATA_BYTES, (".json",)))
    except EvaldslError as error:
        [fault] = error.faults
        hint = fault.hint or (how_to_save if fault.message.key == "data.file.absent" else None)
        raise user_error(fault.message, hint, file.location) from None
    try:
        saved = json.loads(text)
        results, is_known = tuple(saved["results"]), saved["format"] <= FORMAT
        if is_known and results and all(_schema(each) for each in results):
            return results
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    cause = Message("expressions.stored.unreadable", file=file.text)
    raise user_error(cause, how_to_save, file.location)


def find_stored_statement(
    results: Sequence[Mapping[str, Any]], words: Sequence[Word], whole: Word
) -> tuple[DeclaredResults, Sequence[Word]]:
    """Return the results of the statement that the words name, and the other words.

    As in a script, the name of a model means its latest test.
    """
    statements: dict[str, list[Mapping[str, Any]]] = {}
    for result in results:
        if result.get("name"):
            statements.setdefault(str(result["name"]), []).append(result)
    tests = {
        str(each["model"]): (each.get("line"), each.get("name"))
        for each in results
        if each["kind"] == "estimate" and each.get("model")
    }
    first = words[0] if words else whole
    if (name := matching_name(first.text, list(statements))) is not None:
        found, words = statements[name], words[1:]
    elif (name := matching_name(first.text, list(tests))) is not None:
        found = [
            each
            for each in results
            if each["kind"] == "estimate" and (each.get("line"), each.get("name")) == tests[name]
        ]
    else:
        cause = Message("expressions.stored.unknown", name=first.text)
        raise user_error(cause, suggestion(first.text, [*statements, *tests]), first.location)
    schemas = tuple(map(_schema, found))
    if len({schema.path for schema in schemas}) < len(schemas):
        cause = Message("engine.reference.which", text=whole.text)
        raise user_error(cause, Message("expressions.stored.name_tests"), whole.location)
    return DeclaredResults(0, schemas, stored=tuple(found)), words


def _schema(result: Mapping[str, Any]) -> ResultSchema:
    record = {each.kind: each for each in Result.__subclasses__()}[result["kind"]]
    known = {key: list(value) for key, value in result.items() if isinstance(value, dict)}
    if record is TableSummary:
        known["columns"] = [str(column["name"]) for column in result["columns"]]
    known |= slice_names(result.get("slices") or {})
    path = tuple(str(result[key] or "") for key in _NAMING_KEYS if key in result)
    return ResultSchema(record, path, known | {"confusion": result.get("classes") or ()})
