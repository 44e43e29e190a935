"""Checks `data`: reads and joins the tables that later statements use, and finds their targets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from evaldsl.arrays import Ints
from evaldsl.data.ambiguities import option_word
from evaldsl.data.dataset import ColumnRoles, Dataset, build_dataset
from evaldsl.data.io.sources import BuiltIn, File, ReadOptions, Source
from evaldsl.data.joins import JoinedTable
from evaldsl.data.name_matching import find_column, match_name
from evaldsl.data.table import Table
from evaldsl.diagnostics import EvaldslError, Message, WarningRecord, error_location, user_error
from evaldsl.engine.checker import literals, prescan, table_sources
from evaldsl.engine.checker.data_filters import filtered_dataset
from evaldsl.engine.checker.row_selection import selected_rows
from evaldsl.engine.checker.scope import CurrentData, Scope, abandon_statement
from evaldsl.engine.declarations import RuleListSpec
from evaldsl.language import nodes
from evaldsl.language.nodes import Word
from evaldsl.learners.conditions import ConditionEvaluator
from evaldsl.learners.rules import apply_rules

DEFAULT_FRAME = "data"
DEFAULT_TABLE = "weather.nominal"
_COLUMN_CLAUSES = ("target", "group", "time", "ignore", "keep", "only", "nominal")


def check_data(scope: Scope, node: nodes.Data) -> None:
    if dataset := scope.environment.dataset:
        _make_current(scope, CurrentData((dataset,), dataset.roles))
        return
    scope.current = CurrentData()
    location, clauses = scope.step.statement.location, node.clauses
    if not node.sources and DEFAULT_FRAME not in scope.environment.frames:
        raise user_error(Message("engine.data.no_source"), Message("engine.data.example"))
    options = table_sources.read_options(scope, clauses)
    roles = _column_roles(scope, clauses)
    found: list[tuple[Source, Dataset]] = []
    error_count = len(scope.errors)
    for word in node.sources or (Word(DEFAULT_FRAME, location),):
        with scope.collect_errors(word.location):
            for source in table_sources.sources(scope, word):
                with scope.collect_errors(word.location):
                    table = _read(scope, node, source, options, word)
                    joined = _joined(scope, JoinedTable(table), node, options)
                    dataset = _build_dataset(scope, joined.table, node, roles)
                    features = dataset.examples.features if scope.prescan.has_learner else ()
                    read = [column.name for column in (dataset.examples.target, *features)]
                    joined.check_agreement([*read, *scope.prescan.words] if node.joins else ())
                    found.append((source, dataset))
    if found and len(scope.errors) == error_count:
        _check_keep(scope, clauses, [dataset for _, dataset in found])
        _make_current(scope, CurrentData(_with_distinct_names(found), roles, options))


def current_datasets(scope: Scope) -> tuple[Dataset, ...]:
    """Return the current data, for a statement that needs it."""
    if scope.current is None:
        scope.current = CurrentData()  # Missing data is then reported only once.
        _make_current(scope, CurrentData((_default_dataset(scope),)))
    return scope.current.datasets or abandon_statement()


def dataset_with_target(
    scope: Scope, table: Table, roles: ColumnRoles, rows: "Ints | None" = None
) -> Dataset:
    """Build a dataset. Its target is the one that `data` names, or the rules name, or the default."""
    if roles.target is None:
        targets = scope.prescan.rule_targets(scope.position)
        roles = roles._replace(
            target=next((name for name in targets if match_name(name, table.names) is not None), None)
        )
    return scope.tables.dataset(table, roles) if rows is None else build_dataset(table, roles, rows)


def _column_roles(scope: Scope, clauses: nodes.Clauses) -> ColumnRoles:
    names = partial(literals.clause_texts, clauses)
    target, positive, group, time = (
        next(iter(names(key)), None) for key in ("target", "positive", "group", "time")
    )
    return ColumnRoles(
        target,
        positive,
        group,
        names("ignore"),
        names("keep"),
        (*scope.prescan.hidden_columns, *names("time")),
        needs_classes=True,
        only=names("only"),
        nominal=names("nominal"),
        time=time,
        duplicates=_duplicates(literals.clause_word(clauses, "duplicates")),
        unit_names=scope.prescan.unit_columns,
    )


def _duplicates(word: Word | None) -> Literal["grouped", "allowed"] | None:
    if word is None:
        return None
    if word.keyword not in ("grouped", "allowed"):
        hint = Message("common.choices", names=["duplicates grouped", "duplicates allowed"])
        raise user_error(Message("ambiguity.bad_duplicates", word=word.text), hint, word.location)
    return "grouped" if word.keyword == "grouped" else "allowed"


def _check_keep(scope: Scope, clauses: nodes.Clauses, datasets: Sequence[Dataset]) -> None:
    """Refuse a `keep` that changes nothing, since its writer probably meant `only`."""
    names = literals.clause_texts(clauses, "keep")
    for dataset in datasets:
        kept = {find_column(dataset.table, name).name for name in names}
        may_affect_test_set = scope.prescan.has_test_set and dataset.examples.target.name in kept
        if not kept or dataset.changed_by_keep or may_affect_test_set:
            return
    hint = Message("ambiguity.use_only", columns=", ".join(map(option_word, names)))
    raise user_error(Message("ambiguity.idle_keep", columns=list(names)), hint, clauses["keep"].head.location)


def _make_current(scope: Scope, current: CurrentData) -> None:
    scope.current = current
    scope.step.data += map(table_sources.data_used, current.datasets)


def _read(scope: Scope, node: nodes.Data, source: Source, options: ReadOptions, word: Word) -> Table:
    """Read one of the statement's sources. Where some of them are files, `sheet` is meant for those."""
    words = (*node.sources, *(joined for joined, _ in node.joins))
    if not isinstance(source, File) and any(each.form == "quoted" for each in words if each != word):
        options = options._replace(sheet=None)
    return table_sources.read(scope, source, options, word)


def _joined(scope: Scope, joined: JoinedTable, node: nodes.Data, options: ReadOptions) -> JoinedTable:
    for word, keys in node.joins:
        for source in table_sources.sources(scope, word):
            other = _read(scope, node, source, options, word)
            for key in keys:
                with error_location(key.location):
                    find_column(joined.table, key.text), find_column(other, key.text)
            with error_location(word.location):
                joined.add(other, [key.text for key in keys], scope.prescan.hidden_columns, word.location)
    return joined


def _build_dataset(scope: Scope, table: Table, node: nodes.Data, roles: ColumnRoles) -> Dataset:
    with scope.abandon_after_errors():
        for word in (word for key in _COLUMN_CLAUSES for word in literals.clause_words(node.clauses, key)):
            with scope.collect_errors(word.location):
                find_column(table, word.text)
    if (rows := selected_rows(scope, node, table)) is not None:
        table = table.with_note(Message("row_selection.kept", count=len(rows), rows=len(table)))
    try:
        dataset = dataset_with_target(scope, table, roles, rows)
    except EvaldslError as error:
        if roles.positive is None:
            raise
        # If this passes, `positive` is to blame.
        dataset_with_target(scope, table, roles._replace(positive=None), rows)
        raise error.at(node.clauses["positive"].values[0].location) from None
    if not scope.prescan.has_test:  # Groups matter only to splits and intervals.
        others = tuple(each for each in dataset.ambiguities if each.option[0] != "group")
        dataset = dataset._replace(ambiguities=others)
    if found := [each.diagnostic for each in dataset.ambiguities if not each.only_if_learned]:
        raise EvaldslError(found)
    if roles.only and not dataset.examples.features:
        raise user_error(Message("ambiguity.no_feature"), None, node.clauses["only"].head.location)
    return filtered_dataset(scope, dataset, node.clauses)


def _with_distinct_names(found: Sequence[tuple[Source, Dataset]]) -> tuple[Dataset, ...]:
    """Drop repeated files, and give tables with the same name their path or a number instead."""
    distinct = {s.path.resolve() if isinstance(s, File) else s: (s, dataset) for s, dataset in found}.values()
    uses = Counter(dataset.table.name for _, dataset in distinct)
    datasets = []
    for number, (source, dataset) in enumerate(distinct, 1):
        if uses[name := dataset.table.name] > 1:
            name = source.shown if isinstance(source, File) else f"{name} {number}"
            dataset = dataset._replace(table=replace(dataset.table, name=name))
        datasets.append(dataset)
    return tuple(datasets)


def _default_dataset(scope: Scope) -> Dataset:
    """Return the built-in table, which a script with no `data` uses if all its rules fit it."""
    no_data = Message("engine.data.none")
    rule_lists = [model.spec.rules for model in scope.models.values() if isinstance(model.spec, RuleListSpec)]
    if scope.environment.restricted or (not rule_lists and {"rule", "if", "model"} & scope.unresolved):
        abandon_statement()
    if scope.prescan.has_data:
        raise user_error(no_data, Message("engine.data.move_up"))
    if not rule_lists:
        raise user_error(no_data, Message("engine.data.example"))
    dataset = dataset_with_target(
        scope, scope.tables.read(BuiltIn(DEFAULT_TABLE), ReadOptions()), ColumnRoles()
    )
    try:
        for statements in rule_lists:
            rules = list(prescan.rules_in(statements))
            apply_rules(rules, ConditionEvaluator(dataset.table), dataset.examples.classes)
    except EvaldslError as error:
        if all(each.hint and each.hint.key == "common.did_you_mean" for each in error.faults):
            scope.errors += error.faults
        raise user_error(
            no_data, Message("engine.data.misfit", table=DEFAULT_TABLE, cause=error.faults[0].message)
        ) from None
    notice = WarningRecord("built-in-data", Message("engine.data.built_in", table=DEFAULT_TABLE))
    return dataset._replace(notices=(notice, *dataset.notices))
