"""Checks `vary`, which draws numbers, rows or a seed for each variant of an assignment."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from evaldsl.data.dataset import ColumnRoles, Dataset
from evaldsl.data.name_matching import match_name
from evaldsl.data.nominal import as_nominal
from evaldsl.data.table import Column, Table
from evaldsl.diagnostics import Message, user_error
from evaldsl.engine.checker import literals, table_sources
from evaldsl.engine.checker.scope import RESERVED, Scope
from evaldsl.engine.checker.statements.data import current_datasets
from evaldsl.language import nodes
from evaldsl.language.nodes import Word
from evaldsl.language.number_literals import parse_fraction

MAX_VALUES = 1000
# These keywords can stand where a number does, so they cannot name a variable.
_NUMBER_KEYWORDS = ("accuracies", "accuracy", "confusion", "error", "errors", "folds", "from")
_OPTION_KEYWORDS = ("lower", "positive", "train", "upper", *table_sources.READ_CLAUSES)


def check_vary(scope: Scope, node: nodes.Vary) -> None:
    if parse_fraction(node.name.text) is not None or not node.name.text.replace("_", "a").isalnum():
        cause = Message("engine.vary.bad_name", name=node.name.text)
        raise user_error(cause, Message("engine.name.rename"), node.name.location)
    name = scope.declare(node.name, (*RESERVED, *_NUMBER_KEYWORDS, *_OPTION_KEYWORDS))
    length = literals.integer(scope, node.length, 1, MAX_VALUES) if node.length else 1
    low, high = literals.number(scope, node.low), literals.number(scope, node.high)
    step = (
        literals.number(scope, node.step) if node.step else min(map(_last_digit_unit, (node.low, node.high)))
    )
    if low > high:
        raise user_error(Message("engine.vary.backwards"), None, node.low.location)
    if step <= 0 or (high - low) % step:
        raise user_error(Message("engine.vary.bad_step"), None, (node.step or node.high).location)
    steps = int((high - low) / step)

    def draw(scope: Scope) -> None:
        scope.variables[name] = scope.sampler_for(name).values(name, length, low, step, steps)

    scope.step.redraw = draw
    draw(scope)


def _last_digit_unit(word: Word) -> Fraction:
    """Return the default step, which gives values as many decimals as this end of the range has."""
    return Fraction(1, 10 ** (len(word.text.partition(".")[2]) + 2 * word.percent))


def _draw_name(scope: Scope, prefix: str) -> str:
    """Number the statement among those of its kind, as in `seed 2`. variants.json stores these names."""
    so_far = scope.script.statements[: scope.position + 1]
    return f"{prefix} {sum(type(each.node) is type(scope.step.statement.node) for each in so_far)}"


def check_vary_seed(scope: Scope, _: nodes.VarySeed) -> None:
    name = _draw_name(scope, "seed")
    scope.seed = scope.sampler_for(name).seed(name)
    scope.seed_stated = True


def check_vary_sample(scope: Scope, node: nodes.VarySample) -> None:
    dataset, *others = current_datasets(scope)
    if others:
        raise user_error(Message("engine.vary.many_tables"), Message("engine.predict.one_table"))
    labelled_rows = np.flatnonzero(~dataset.examples.target.missing()).tolist()
    wanted = literals.integer(scope, node.rows, 2, len(labelled_rows))
    name = _draw_name(scope, "sample")
    rows = np.array(scope.sampler_for(name).rows(name, wanted, labelled_rows))
    if len(rows) != wanted or rows.min() < 0 or rows.max() >= len(dataset.table):
        raise user_error(Message("engine.vary.not_dealt"), Message("engine.vary.restore"))
    sample = dataset.take(rows)._replace(notices=())
    if (groups := sample.examples.groups) is not None:
        # The splits depend on the groups' numbers, which must be those that the student's own file gives.
        in_order = as_nominal(Column("", groups.astype(np.float64))).values
        sample = sample._replace(examples=sample.examples._replace(groups=in_order))
    assert scope.current is not None
    scope.current = scope.current._replace(datasets=(sample,))
    scope.step.sample = _handout_table(sample, scope.current.roles)
    scope.step.data.append(table_sources.data_used(sample))


def _handout_table(sample: Dataset, roles: ColumnRoles) -> Table:
    """Return only the columns that the key uses, with the class last, as Weka expects."""
    table, features, target = sample.table, sample.examples.features, sample.examples.target
    named = [*roles.hidden, *(feature.name for feature in features)]
    used = sorted({at for name in named if (at := match_name(name, table.names)) is not None})
    others = (table.columns[at] for at in used if table.names[at] != target.name)
    feature_names = {feature.name for feature in features}
    # A feature keeps all its labels, because learners count them.
    columns = [each if each.name in feature_names else _without_unused_labels(each) for each in others]
    return replace(table, columns=(*columns, target))


def _without_unused_labels(column: Column) -> Column:
    """Drop labels that no row has, or the ARFF header would list every group of the whole table."""
    if column.labels is None:
        return column
    present = np.unique(column.values[~column.missing()])
    values = np.where(column.missing(), column.values, np.searchsorted(present, column.values))
    return Column(column.name, values.astype(np.int32), tuple(column.labels[code] for code in present))
