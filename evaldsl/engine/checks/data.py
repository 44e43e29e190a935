"""`data`: reads, joins and labels the tables that later statements run on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from evaldsl.data.dataset import Dataset, Roles, label
from evaldsl.data.joining import join
from evaldsl.data.names import find_column, match
from evaldsl.data.sources import BuiltIn, File, ReadOptions, Source
from evaldsl.data.table import Table
from evaldsl.diagnostics import EvaldslError, Message, Notice, refusal
from evaldsl.engine import sources, survey
from evaldsl.engine.declarations import RuleList
from evaldsl.engine.scope import Current, Scope, at, give_up
from evaldsl.language import nodes
from evaldsl.language.nodes import Word
from evaldsl.learners.conditions import Judge
from evaldsl.learners.rules import cover

CALLERS_DATA = "data"
STAND_IN = "weather.nominal"
_COLUMN_CLAUSES = ("target", "group", "ignore", "keep", "nominal")


def check_data(scope: Scope, node: nodes.Data) -> None:
    scope.current = Current()
    place, clauses = scope.draft.statement.place, node.clauses
    if not node.sources and CALLERS_DATA not in scope.surroundings.frames:
        raise refusal(Message("engine.data.no_source"), Message("engine.data.example"))
    options = sources.read_options(scope, clauses)
    target, positive, group = (
        next(iter(sources.texts(clauses, key)), None) for key in ("target", "positive", "group")
    )
    hidden = scope.survey.hidden_columns
    roles = Roles(
        target, positive, group, sources.texts(clauses, "ignore"), options.keep, hidden, needs_classes=True
    )
    faults = len(scope.faults)
    found: list[tuple[Source, Dataset]] = []
    for word in node.sources or (Word(CALLERS_DATA, place),):
        with scope.noting(word.place):
            for source in sources.sources(scope, word):
                with scope.noting(word.place):
                    table = _joined(scope, sources.read(scope, source, options, word), node.joins, options)
                    found.append((source, _checked(scope, table, node, roles)))
    if len(scope.faults) == faults:
        _make_current(scope, Current(_told_apart(found), roles, options))


def current_datasets(scope: Scope) -> tuple[Dataset, ...]:
    """For a statement that cannot do without data."""
    if scope.current is None:
        scope.current = Current()  # Its absence is one fault, however many statements miss it.
        _make_current(scope, Current((_stand_in(scope),)))
    return scope.current.datasets or give_up()


def labelled(scope: Scope, table: Table, roles: Roles) -> Dataset:
    """The target is the one that `data` names, else the one that the rules name, else the last column."""
    if roles.target is None:
        targets = scope.survey.rule_targets(len(scope.steps))
        roles = roles._replace(
            target=next((name for name in targets if match(name, table.names) is not None), None)
        )
    return label(table, roles)


def _make_current(scope: Scope, current: Current) -> None:
    scope.current = current
    scope.draft.data += map(sources.used, current.datasets)


def _joined(scope: Scope, table: Table, joins: Sequence[nodes.Join], options: ReadOptions) -> Table:
    for word, keys in joins:
        for source in sources.sources(scope, word):
            other = sources.read(scope, source, options, word)
            for key in keys:
                with at(key.place):
                    find_column(table, key.text), find_column(other, key.text)
            with at(word.place):
                table = join(table, other, [key.text for key in keys], scope.survey.hidden_columns)
    return table


def _checked(scope: Scope, table: Table, node: nodes.Data, roles: Roles) -> Dataset:
    faults = len(scope.faults)
    for word in (word for key in _COLUMN_CLAUSES if key in node.clauses for word in node.clauses[key].values):
        with scope.noting(word.place):
            find_column(table, word.text)
    if len(scope.faults) > faults:
        give_up()
    try:
        return labelled(scope, table, roles)
    except EvaldslError as error:
        if roles.positive is None:
            raise
        labelled(scope, table, roles._replace(positive=None))  # If this passes, `positive` is to blame.
        raise error.at(node.clauses["positive"].values[0].place) from None


def _told_apart(found: Sequence[tuple[Source, Dataset]]) -> tuple[Dataset, ...]:
    """A file that is named twice counts once; tables of one name take their path, or a number."""
    distinct = {s.path.resolve() if isinstance(s, File) else s: (s, dataset) for s, dataset in found}.values()
    uses = Counter(dataset.table.name for _, dataset in distinct)
    datasets = []
    for number, (source, dataset) in enumerate(distinct, 1):
        if uses[name := dataset.table.name] > 1:
            name = source.shown if isinstance(source, File) else f"{name} {number}"
            dataset = dataset._replace(table=replace(dataset.table, name=name))
        datasets.append(dataset)
    return tuple(datasets)


def _stand_in(scope: Scope) -> Dataset:
    """The built-in table, for a script with no data whose rules all fit it."""
    missed = Message("engine.data.none")
    lists = [model.recipe.rules for model in scope.models.values() if isinstance(model.recipe, RuleList)]
    if scope.surroundings.sealed or (not lists and {"rule", "if", "model"} & scope.doubtful):
        give_up()
    if scope.survey.has_data:
        raise refusal(missed, Message("engine.data.move_up"))
    if not lists:
        raise refusal(missed, Message("engine.data.example"))
    word = Word(STAND_IN, scope.draft.statement.place)
    dataset = labelled(scope, sources.read(scope, BuiltIn(STAND_IN), ReadOptions(), word), Roles())
    try:
        for statements in lists:
            cover(list(survey.rules_in(statements)), Judge(dataset.table), dataset.examples.classes)
    except EvaldslError as error:
        if all(fault.hint and fault.hint.key == "common.did_you_mean" for fault in error.faults):
            scope.faults += error.faults
        raise refusal(
            missed, Message("engine.data.misfit", table=STAND_IN, cause=error.faults[0].message)
        ) from None
    notice = Notice("built-in-data", Message("engine.data.built_in", table=STAND_IN), "data")
    return dataset._replace(notices=(notice, *dataset.notices))
