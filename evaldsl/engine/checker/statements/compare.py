"""Checks `compare`: finds the estimates to compare, the measures and the method."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

from evaldsl.data.name_matching import matching_name
from evaldsl.data.published_results import ScoreTable
from evaldsl.diagnostics import Message, error_location, suggestion, term_suggestion, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.interval_options import confidence_level
from evaldsl.engine.checker.scope import DeclaredResults, ResultSchema, Scope, abandon_statement
from evaldsl.engine.checker.statements.measures import measure_key
from evaldsl.engine.plan import ResultAddress
from evaldsl.language import nodes
from evaldsl.language.nodes import Word
from evaldsl.results.comparisons.methods import (
    COMPARISON_METHODS,
    choose_method,
    compared_pairs,
    method_across,
)
from evaldsl.results.records import Comparison, Estimate, Ranking
from evaldsl.runtime import limits
from evaldsl.stats.bayesian_tests import DEFAULT_ROPE
from evaldsl.stats.measures import MEASURES

ACROSS_TABLES = ("wilcoxon", "friedman", "bayesian")


class _Candidates(NamedTuple):
    """The compared models, and their estimates on each table or holdout share."""

    labels: tuple[str, ...]
    rows: dict[tuple[str, ...], list[tuple[ResultAddress, ResultSchema]]]


def check_compare(scope: Scope, node: nodes.Compare) -> plan.Action:
    word = {keyword: clause.values[0] for keyword, clause in node.clauses.items()}
    confidence = confidence_level(scope, node.clauses)
    named = tuple(dict.fromkeys(map(measure_key, node.clauses["by"].values))) if "by" in word else ()
    method = _method(word["method"]) if "method" in word else None
    candidates = _find_candidates(scope, node.names, word.get("against"))
    labels = candidates.models if isinstance(candidates, ScoreTable) else candidates.labels
    baseline = _baseline(word["against"], labels, method) if "against" in word else None
    options = plan.CompareOptions(method, confidence, scope.seed, baseline, DEFAULT_ROPE)
    action: plan.ComparePairs | plan.CompareAcross
    with error_location((word.get("method") or word.get("by") or scope.step.statement).location):
        if isinstance(candidates, ScoreTable):
            action = _compare_scores(candidates, named, options)
        else:
            action = _compare_estimates(scope, candidates, named, options)
        cases: list[tuple[str, ...]] = [()]
        if isinstance(action, plan.ComparePairs) and isinstance(candidates, _Candidates):
            cases = list(candidates.rows)
        scope.declare_results(word.get("as"), _schemas(action, cases))
    if "rope" in word:
        rope = _rope(scope, node.clauses["rope"], method, action.measures)
        return action._replace(options=action.options._replace(rope=rope))
    return action


def _schemas(
    action: plan.ComparePairs | plan.CompareAcross, cases: Sequence[tuple[str, ...]]
) -> list[ResultSchema]:
    """Return the results in the order in which they are made: by measure, by case and then by pair."""
    labels, baseline = action.labels, action.options.baseline
    if action.options.method == "friedman":
        return [ResultSchema(Ranking, (measure,), {"ranks": labels}) for measure in action.measures]
    per_case = comb(len(labels), 2) if baseline is None else len(labels) - 1
    if (pairs := len(action.measures) * len(cases) * per_case) > limits.PAIRS:
        cause = Message("engine.compare.too_many", pairs=pairs, limit=limits.PAIRS)
        raise user_error(cause, Message("engine.compare.name_some"))
    return [
        ResultSchema(Comparison, (measure, *case, labels[a], labels[b]))
        for measure in action.measures
        for case in cases
        for a, b in compared_pairs(labels, baseline)
    ]


def _method(word: Word) -> str:
    if word.keyword not in COMPARISON_METHODS:
        cause = Message("engine.no_method", method=word.text)
        raise user_error(cause, term_suggestion(word.text, COMPARISON_METHODS), word.location)
    return word.keyword


def _baseline(word: Word, labels: Sequence[str], method: str | None) -> str:
    if method == "friedman":
        raise user_error(Message("comparisons.ranks_all"), Message("comparisons.use_wilcoxon"), word.location)
    if (label := matching_name(word.text, labels)) is None:
        cause = Message("comparisons.no_baseline", name=word.text)
        raise user_error(cause, suggestion(word.text, labels), word.location)
    return label


def _rope(scope: Scope, clause: nodes.Clause, method: str | None, measures: Sequence[str]) -> float:
    if method != "bayesian":
        cause = Message("comparisons.rope_alone")
        raise user_error(cause, Message("comparisons.add_bayesian"), clause.head.location)
    [word] = clause.values
    rope = literals.number(scope, word)
    is_unbounded = all(MEASURES[key].is_unbounded for key in measures)
    if rope < 0 or (rope >= 1 and not is_unbounded):
        cause = Message("comparisons.bad_rope", word=word.typed)
        raise user_error(cause, Message("comparisons.rope_example"), word.location)
    return float(rope)


def _across_tables(options: plan.CompareOptions, models: int, measure: str) -> plan.CompareOptions:
    """Settle the method over several tables. Pairs with a baseline call for a test of pairs."""
    method = options.method or (None if options.baseline is None else "wilcoxon")
    return options._replace(method=method_across(models, measure, method))


def _compare_scores(
    scores: ScoreTable, measures: tuple[str, ...], options: plan.CompareOptions
) -> plan.CompareAcross:
    if measures not in ((), (scores.measure,)):
        cause = Message("engine.compare.only_measure", measure=scores.measure)
        raise user_error(cause, Message("engine.remove", option="by"))
    options = _across_tables(options, len(scores.models), scores.measure)
    return plan.CompareAcross(scores.values, scores.tables, scores.models, (scores.measure,), options)


def _compare_estimates(
    scope: Scope, candidates: _Candidates, measures: tuple[str, ...], options: plan.CompareOptions
) -> plan.ComparePairs | plan.CompareAcross:
    labels, method = candidates.labels, options.method
    schemas = [schema for _, schema in next(iter(candidates.rows.values()))]
    has_costs = all(schema.has_costs for schema in schemas)
    is_test = bool(schemas[0].path)
    if not measures and len({schema.measures[:1] for schema in schemas}) == 1:
        measures = tuple(schemas[0].measures[:1])
    measures = measures or ("mean_cost" if has_costs or (is_test and scope.costs) else "error",)
    if any(MEASURES[measure].needs == "costs" for measure in measures) and not has_costs:
        raise user_error(Message("engine.compare.no_costs"), Message("engine.compare.costs_first"))
    tables = len({row[0] for row in candidates.rows}) if method in (None, *ACROSS_TABLES) and is_test else 1
    designs = [schema.design for schema in schemas if schema.design]
    for measure in measures:
        choose_method(designs, measure, method, tables)
    groups = tuple(tuple(address for address, _ in row) for row in candidates.rows.values())
    if tables == 1:
        shares = [row[-1] for row in candidates.rows if row]
        parts = tuple(shares) if len(set(shares)) > 1 else (None,) * len(groups)
        return plan.ComparePairs(groups, parts, labels, measures, options)
    if tables < len(groups):
        raise user_error(Message("engine.compare.tables_and_shares"), Message("engine.compare.one_share"))
    options = _across_tables(options, len(labels), measures[0])
    return plan.CompareAcross(groups, tuple(row[0] for row in candidates.rows), labels, measures, options)


def _find_candidates(scope: Scope, words: Sequence[Word], baseline: Word | None) -> _Candidates | ScoreTable:
    if not words:
        return _default_candidates(scope)
    found = [_resolve_name(scope, word) for word in words]
    if len(set(found)) < len(found):
        raise user_error(Message("engine.compare.itself"), None, words[-1].location)
    names_a_test = found[0] in scope.named_results and not _is_given(scope.named_results[found[0]])
    if baseline and not names_a_test:  # The baseline need not be listed among the models.
        found = list(dict.fromkeys([*found, _resolve_name(scope, baseline)]))
    named = {name: scope.named_results[name] for name in found if name in scope.named_results}
    givens = {name: declared for name, declared in named.items() if _is_given(declared)}
    if len(givens) == len(found) > 1:
        return _from_givens(givens)
    if len(found) == 1 and named and not givens:
        declared = named[found[0]]
        return declared.scores or _from_test(declared, declared.tested_models)
    families = {model.family for model in scope.models.values() if model.family != model.name}
    labels = [name for each in found for name in (_members(scope, each) if each in families else [each])]
    for test in scope.latest_results():
        if set(labels) <= set(test.tested_models):
            return _from_test(test, list(dict.fromkeys(labels)))
    if len(found) == 1:
        raise user_error(Message("engine.compare.one_only"), Message("engine.compare.example"))
    raise user_error(Message("engine.compare.apart", names=found), Message("engine.compare.together"))


def _default_candidates(scope: Scope) -> _Candidates | ScoreTable:
    """Return the models of the latest test or table of scores, or else all the `given` estimates."""
    if {"test", "given"} & scope.unresolved:
        abandon_statement()
    for declared in scope.latest_results():
        if declared.scores or declared.tested_models:
            return declared.scores or _from_test(declared, declared.tested_models)
    givens = {name: declared for name, declared in scope.named_results.items() if _is_given(declared)}
    if len(givens) < 2:
        raise user_error(Message("engine.compare.nothing"), Message("engine.compare.example"))
    return _from_givens(givens)


def _resolve_name(scope: Scope, word: Word) -> str:
    if word.text in scope.named_results:  # Returning here avoids a dependency on every model and test.
        return word.text
    tested = [name for declared in scope.results.values() for name in declared.tested_models]
    families = [model.family for model in scope.models.values()]
    names = list(dict.fromkeys([*scope.named_results, *tested, *families]))
    if (name := matching_name(word.text, names)) is None:
        cause = Message("engine.compare.unknown", name=word.text)
        raise scope.unknown_name(word, cause, suggestion(word.text, names))
    if name not in scope.named_results and "test" in scope.unresolved:
        abandon_statement()
    return name


def _members(scope: Scope, family: str) -> list[str]:
    return [model.name for model in scope.models.values() if model.family == family]


def _is_given(declared: DeclaredResults) -> bool:
    return any(schema.record is Estimate and not schema.path for schema in declared.schemas)


def _from_givens(givens: dict[str, DeclaredResults]) -> _Candidates:
    row = [(ResultAddress(declared.step), declared.schemas[0]) for declared in givens.values()]
    return _Candidates(tuple(givens), {(): row})


def _from_test(test: DeclaredResults, labels: Sequence[str]) -> _Candidates:
    if len(labels) < 2:
        raise user_error(Message("engine.compare.one_only"), Message("engine.compare.example"))
    by_path = {
        schema.path: (ResultAddress(test.step, position), schema)
        for position, schema in enumerate(test.schemas)
    }
    rows = dict.fromkeys(path[:-1] for path in by_path)
    return _Candidates(tuple(labels), {row: [by_path[(*row, label)] for label in labels] for row in rows})
