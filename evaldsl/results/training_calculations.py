"""Works out how a model was learned: 1R's errors by attribute, and the first split of a tree."""

from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.nominal import label_counts
from evaldsl.data.table import Column, Examples
from evaldsl.formula import Calculation
from evaldsl.learners.base import Model
from evaldsl.learners.fold_counts import value_table
from evaldsl.learners.model_summary import AttributeTest
from evaldsl.learners.oner.learner import UNUSABLE, OneRModel
from evaldsl.learners.tree.learner import TreeModel
from evaldsl.results.learner_calculations import CountedRule, OneRWorking, Split, SplitsWorking
from evaldsl.results.records import AttributeErrors
from evaldsl.stats.information_gain import best_cut
from evaldsl.stats.oner_formulas import oner_working
from evaldsl.stats.split_formulas import entropy_working, split_working


def model_working(model: Model, examples: Examples, is_shown: bool) -> OneRWorking | SplitsWorking | None:
    """Return the working of a model fitted on all these examples. A tree's is made only if it is shown."""
    model, features = model.unwrapped(examples.features)
    examples = examples._replace(features=tuple(features))
    if isinstance(model, OneRModel):
        return _oner_working(model, examples)
    return _tree_working(model, examples) if is_shown and isinstance(model, TreeModel) and features else None


def attribute_errors(rules: Sequence[CountedRule], min_bucket: int | None) -> AttributeErrors:
    covered, wrong = np.array([(each.rows, each.errors) for each in rules]).T
    working = oner_working(covered, covered - wrong)
    errors, error = int(working.value("attribute_errors")), working.value("attribute_error")
    return AttributeErrors(errors, error, working, min_bucket)


def _oner_working(model: OneRModel, examples: Examples) -> OneRWorking:
    labelled, by_attribute = np.flatnonzero(~examples.target.missing()), {}
    actual = examples.target.values[labelled]
    for position, column in enumerate(examples.features):
        if model.candidates[position].right == UNUSABLE:
            continue
        candidate = OneRModel(examples, position, model.candidates, labelled, model.min_bucket)
        column = column.take(labelled)
        rules = candidate.model_summary().rules
        which = _rule_positions(column, [rule.tests for rule in rules])
        is_wrong = model.candidates[position].predict(column.values) != actual
        rows, errors = (np.bincount(each, minlength=len(rules)).tolist() for each in (which, which[is_wrong]))
        by_attribute[column.name] = list(map(CountedRule, rules, rows, errors))
    min_buckets = {column.name: model.min_bucket for column in examples.features if column.is_numeric}
    return OneRWorking(by_attribute, model.model_summary().attribute, min_buckets)


def _rule_positions(column: Column, rules: Sequence[tuple[AttributeTest, ...]]) -> Ints:
    """Return the rule that covers each row. The rule for missing values, if there is one, is the first."""
    missing = column.missing()
    cuts = [float(test.value or 0) for tests in rules for test in tests if test.relation == "<"]
    positions = np.searchsorted(cuts, column.values, "right") if column.is_numeric else column.values
    return np.where(missing, 0, positions + int(missing.any()))


def _tree_working(model: TreeModel, examples: Examples) -> SplitsWorking:
    root, splits = model.first_split(examples), []
    for column, candidate in zip(examples.features, root.candidates, strict=True):
        cut = candidate.cut if candidate else _best_cut(column, examples.target)
        split = split_of(column, examples.target, cut)
        corrected = (candidate.gain, candidate.ratio) if candidate and column.is_numeric else None
        splits.append(split._replace(corrected=corrected, is_allowed=candidate is not None))
    chosen = None if root.chosen is None else examples.features[root.chosen].name
    return SplitsWorking(
        examples.classes, class_entropy(examples.target), tuple(splits), root.average_gain, chosen
    )


def _best_cut(column: Column, target: Column) -> float | None:
    """Return the cut of highest gain, to show for a numeric column that the tree may not split."""
    known = ~column.missing() & ~target.missing()
    if not (column.is_numeric and known.any()):
        return None
    return value_below(column.values[known], best_cut(column.values[known], target.values[known])[1])


def value_below(values: Floats, below: int) -> float | None:
    """Return the largest of the values below a cut, which is how C4.5 states the cut."""
    return float(np.partition(values, below - 1)[below - 1]) if below else None


def class_entropy(target: Column) -> Calculation:
    return entropy_working(label_counts(target))


def split_of(column: Column, target: Column, cut: float | None) -> Split:
    """Return the split with a branch for each value or, for a numeric column, each side of the cut."""
    tests = tuple(AttributeTest(column.name, "=", label) for label in column.labels or ())
    if column.is_numeric:
        if cut is None:
            return Split(column.name, (), np.zeros((0, 0), dtype=np.intp), None)
        tests = AttributeTest(column.name, "≤", cut), AttributeTest(column.name, ">", cut)
        column = Column(column.name, np.where(column.missing(), -1, column.values > cut), ("≤", ">"))
    table = value_table(column, target)
    counts = table.T[1:]
    return Split(
        column.name, tests, counts, split_working(counts, table.sum(axis=1)) if counts.any() else None
    )
