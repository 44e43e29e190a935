"""Checks that a test's split cannot hand a model its test rows, or rows from their future."""

import numpy as np

from evaldsl.data.ambiguities import option_word
from evaldsl.data.column_heuristics import FEWEST_ROWS
from evaldsl.data.copies import Copies
from evaldsl.data.dataset import Dataset
from evaldsl.data.dates import dates_out_of_order
from evaldsl.data.joins import concatenate
from evaldsl.data.name_matching import match_name, match_names
from evaldsl.diagnostics import EvaldslError, Message, WarningRecord, user_error
from evaldsl.engine.checker.scope import Scope
from evaldsl.splits.strategies.base import Strategy


def check_time_order(dataset: Dataset, strategy: Strategy) -> None:
    if not strategy.follows_time or dataset.examples.times is not None:
        return
    dates = dates_out_of_order(dataset.table)
    ignored = set(match_names(dataset.roles.ignore, dates))
    if names := [name for position, name in enumerate(dates) if position not in ignored]:
        words = list(map(option_word, names))
        hint = Message("ordering.time_or_ignore", column=words[0], columns=", ".join(words))
        raise user_error(Message("ordering.out_of_order", columns=names), hint)


def warn_of_ignored_time(scope: Scope, dataset: Dataset, strategy: Strategy) -> None:
    """Warn if a model is trained on rows from the future of its test rows, although `time` orders them."""
    if dataset.roles.time is not None and _draws_split(strategy) and not strategy.follows_time:
        message = Message("ordering.ignored", column=dataset.roles.time)
        scope.step.notices.append(WarningRecord("time-ignored", message))


def _draws_split(strategy: Strategy) -> bool:
    return strategy.holds_out and not strategy.predefined and strategy.argument != "table"


def check_copies(dataset: Dataset, strategy: Strategy) -> None:
    """Refuse to split a table of copied rows for a trained model, unless `duplicates` says what to do."""
    if _draws_split(strategy) and dataset.roles.duplicates is None and dataset.copies.is_excessive:
        table = dataset.table
        cause = Message("ambiguity.copies", count=dataset.copies.count, rows=len(table), table=table.name)
        raise user_error(cause, Message("ambiguity.grouped_or_allowed"))


def check_test_classes(training: Dataset, tested: Dataset) -> None:
    """Apply to the classes of an external test set the check that `data` applies to its own."""
    target = tested.examples.target.name
    if tested is not training and match_name(target, training.roles.keep) is None:
        found = [each.diagnostic for each in tested.ambiguities if each.column == target]
        if found:
            raise EvaldslError(found)


def is_training_table(scope: Scope, training: Dataset, tested: Dataset) -> bool:
    """Return whether a test set has the training set's rows. Warn if it has them all, or notably many."""
    columns = training.copies.columns
    positions = match_names([column.name for column in columns], tested.table.names)
    copies = Copies(
        [
            concatenate(column, tested.table.columns[at])
            for column, at in zip(columns, positions, strict=True)
            if at is not None
        ]
    )
    size, rows = len(training.table), len(tested.table)
    ours, theirs = copies.ids[:size], copies.ids[size:]
    if rows >= FEWEST_ROWS:  # A smaller table may have the same rows in another order by chance.
        ours, theirs = np.sort(ours), np.sort(theirs)
    if np.array_equal(ours, theirs):
        message = Message("ambiguity.same_table", table=tested.table.name)
        scope.step.notices.append(WarningRecord("duplicate-rows", message))
        return True
    count = int(np.count_nonzero(theirs < size))
    if copies.exceeds_chance(count, rows, size):
        names = {"table": tested.table.name, "training": training.table.name}
        message = Message("splits.duplicates_in_table", count=count, rows=rows, **names)
        scope.step.notices.append(WarningRecord("duplicate-rows", message))
    return False
