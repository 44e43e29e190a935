"""Resolves a reference such as `cv.tree.error` to a result and the keys within it."""

from collections.abc import Sequence
from itertools import pairwise

from evaldsl.data.name_matching import match_name, matching_name
from evaldsl.diagnostics import Message, misspelt_term, normalize_name, suggestion, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker.scope import DeclaredResults, Scope, abandon_statement
from evaldsl.engine.checker.stored_results import find_stored_statement
from evaldsl.language import nodes
from evaldsl.language.nodes import Word
from evaldsl.results.comparisons.swapping import ORDER_FREE_KEYS, SWAPPED
from evaldsl.results.records import Comparison, Estimate, Ranking
from evaldsl.results.references import keys_of, resolve_keys
from evaldsl.stats.measures.names import ALIASES, canonical_name


def resolve(scope: Scope, node: nodes.Reference) -> plan.Reference:
    if not node.parts:
        cause = Message("engine.reference.not_one", text=node.whole.text)
        raise user_error(cause, Message("engine.reference.example"), node.whole.location)
    declared, words = _find_statement(scope, node.parts)
    if declared.stored:
        declared, words = find_stored_statement(declared.stored, words, node.whole)
    if not declared.schemas:
        cause = Message("engine.reference.no_result", name=node.parts[0].text)
        raise user_error(cause, None, node.parts[0].location)
    words, is_swapped = _in_compared_order(declared, _with_measure_first(declared, words))
    position, words = _find_result(declared, words, node.whole)
    schema = declared.schemas[position]
    if not words:
        hint = Message(
            "common.choices", names=[f"{node.whole.text}.{key}" for key in _example_keys(schema.record)]
        )
        cause = Message("engine.reference.no_value", text=node.whole.text)
        raise user_error(cause, hint, node.whole.location)
    keys, kind = resolve_keys(schema.record, words, schema.known)
    if is_swapped and keys[0] not in ORDER_FREE_KEYS:
        keys = (SWAPPED, *keys)
    stored = declared.stored[position] if declared.stored else None
    return plan.Reference(
        node.whole.text, plan.ResultAddress(declared.step, position), keys, kind, stored=stored
    )


def _example_keys(record: type) -> Sequence[str]:
    return {Estimate: ["error", "accuracy", "interval.high"], Comparison: ["p", "difference"]}.get(
        record
    ) or keys_of(record)


def _find_statement(scope: Scope, words: Sequence[Word]) -> tuple[DeclaredResults, Sequence[Word]]:
    """Return the named statement's results and the other words. A model's name means its latest test."""
    first, names = words[0], list(scope.named_results)
    if (name := matching_name(first.text, names)) is not None:
        return scope.named_results[name], words[1:]
    for declared in scope.latest_results():
        if normalize_name(first.text) in map(normalize_name, declared.tested_models):
            return declared, words
    if "test" in scope.unresolved and normalize_name(first.text) in scope.declared_at:
        abandon_statement()
    hint = suggestion(first.text, names) or Message("engine.reference.name_a_test", name=first.text)
    raise scope.unknown_name(first, Message("engine.reference.unknown", name=first.text), hint)


def _with_measure_first(declared: DeclaredResults, words: Sequence[Word]) -> Sequence[Word]:
    """Put a comparison's measure first. It may follow the models, and a sole measure may be left out."""
    if declared.schemas[0].record not in (Comparison, Ranking) or not words:
        return words
    measures = list(dict.fromkeys(schema.path[0] for schema in declared.schemas))
    others = list({name for schema in declared.schemas for name in schema.path[1:]})
    for at, word in enumerate(words[:-1]):
        if (key := canonical_name(word.keyword)) in measures and match_name(word.text, others) is None:
            return [word._replace(text=key), *words[:at], *words[at + 1 :]]
    return [words[0]._replace(text=measures[0]), *words] if len(measures) == 1 else words


def _in_compared_order(declared: DeclaredResults, words: Sequence[Word]) -> tuple[Sequence[Word], bool]:
    """Put two models' names in the order of their comparison, and tell whether that swapped them."""
    pairs = {schema.path[-2:] for schema in declared.schemas if schema.record is Comparison}
    models = sorted({name for pair in pairs for name in pair})
    names = [matching_name(word.text, models) for word in words[1:-1]]
    for at, (first, second) in reversed(list(enumerate(pairwise(names), 1))):
        if (first, second) in pairs:
            break
        if (second, first) in pairs:
            return [*words[:at], words[at + 1], words[at], *words[at + 2 :]], True
    return words, False


def _find_result(declared: DeclaredResults, words: Sequence[Word], whole: Word) -> tuple[int, Sequence[Word]]:
    """Return one result's position and the other words. A name that all results share may be omitted."""
    schemas = dict(enumerate(declared.schemas))
    keys = (*keys_of(declared.schemas[0].record), *ALIASES)
    for depth in range(len(declared.schemas[0].path)):
        choices = list(dict.fromkeys(schema.path[depth] for schema in schemas.values()))
        part = matching_name(words[0].text, choices) if words else None
        # The last word is a key, even where a model is named like one.
        if part is not None and (len(words) > 1 or words[0].keyword not in keys):
            schemas = {at: schema for at, schema in schemas.items() if schema.path[depth] == part}
            words = words[1:]
        elif len(choices) > 1:
            word = words[0] if words else whole
            is_later_part = any(
                match_name(word.text, each.path[depth + 1 :]) is not None for each in schemas.values()
            )
            if word.keyword in keys or is_later_part or not words:
                hint = Message("engine.reference.add_part", names=choices)
                raise user_error(Message("engine.reference.which", text=whole.text), hint, whole.location)
            cause = Message("engine.reference.no_key", key=word.text)
            raise user_error(cause, suggestion(word.text, choices), word.location)
        elif depth == len(declared.schemas[0].path) - 1 and choices[0] and _starts_with_name(words, keys):
            cause = Message("engine.reference.no_key", key=words[0].text)
            raise user_error(cause, suggestion(words[0].text, choices), words[0].location)
    return next(iter(schemas)), words


def _starts_with_name(words: Sequence[Word], keys: Sequence[str]) -> bool:
    """Tell whether the first word stands where a model's name would: it is no key, but a key follows it."""
    return len(words) > 1 and words[1].keyword in keys and misspelt_term(words[0].text, keys) is None
