"""A checked script, in which every name, option and default is resolved and nothing is computed yet."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from evaldsl.arrays import Floats
from evaldsl.data.dataset import Dataset
from evaldsl.data.io.sources import ReadOptions, Source
from evaldsl.data.table import Table
from evaldsl.diagnostics import Location
from evaldsl.engine.declarations import Credit, ModelDeclaration
from evaldsl.evaluation.experiment import Experiment
from evaldsl.evaluation.fold_runner import BoundModel
from evaldsl.language import nodes
from evaldsl.results.estimates.error_rate import IntervalOptions
from evaldsl.results.records import Entry, Result
from evaldsl.results.references import Keys
from evaldsl.results.shown_content import ShownTable
from evaldsl.splits.strategies.base import Strategy


class ResultAddress(NamedTuple):
    """Identifies a result by its step in the plan and its position among that step's results."""

    step: int
    result: int = 0


class Reference(NamedTuple):
    """A resolved reference such as `cv.tree.error`. `kind` is the type of the value that it names."""

    text: str
    address: ResultAddress
    keys: Keys
    kind: Any
    stored: Mapping[str, Any] | None = None
    """The JSON of the result, if it comes from an earlier run. Then `address` does not apply."""


class Call(NamedTuple):
    function: str
    """The operator's sign or the function's name."""
    operands: "tuple[Expression, ...]"


Expression: TypeAlias = float | Reference | Call


def references_in(expression: Expression) -> Iterator[Reference]:
    if isinstance(expression, Reference):
        yield expression
    elif isinstance(expression, Call):
        for operand in expression.operands:
            yield from references_in(operand)


class Test(NamedTuple):
    """A test has a strategy for each holdout share, and an experiment for each strategy and table."""

    strategies: tuple[Strategy, ...]
    seed_stated: bool
    models: tuple[ModelDeclaration, ...]
    interval: IntervalOptions
    experiments: tuple[Experiment, ...]
    measures: tuple[str, ...]
    """The measures of the `measure` statement in force, if there is one."""


class Compute(NamedTuple):
    """A result that needs only values from the script, as with `given` and `plan`."""

    compute: Callable[[], Result]


class CompareOptions(NamedTuple):
    """The arguments that follow the measure in `compare` and `compare_across`."""

    method: str | None
    confidence: float
    seed: int
    baseline: str | None
    rope: float


class ComparePairs(NamedTuple):
    """Compares the estimates in each group with one another."""

    groups: tuple[tuple[ResultAddress, ...], ...]
    parts: tuple[str | None, ...]
    """The holdout share or the test table of each group, if there are several."""
    labels: tuple[str, ...]
    measures: tuple[str, ...]
    options: CompareOptions


class CompareAcross(NamedTuple):
    """Compares models over several tables. Each row holds one table's given scores or estimates."""

    scores: "Floats | tuple[tuple[ResultAddress, ...], ...]"
    tables: tuple[str, ...]
    labels: tuple[str, ...]
    measures: tuple[str, ...]
    options: CompareOptions


class DescribeModels(NamedTuple):
    models: tuple[tuple[Dataset, BoundModel], ...]
    declared: tuple[ModelDeclaration, ...]


class DescribeTables(NamedTuple):
    datasets: tuple[Dataset, ...]


class Predict(NamedTuple):
    """Labels the rows of `source` and writes them to `path`, which the script calls `file`, if any."""

    model: BoundModel
    source: Source
    options: ReadOptions
    table: Table
    path: Path | None
    file: str | None


class Require(NamedTuple):
    value: Expression
    relation: str
    bound: Expression
    value_text: str
    bound_text: str | None
    """It is None if the bound is a plain number."""


class ReferenceKey(NamedTuple):
    reference: Reference
    within: float | None


class ExpressionKey(NamedTuple):
    text: str
    expression: Expression
    within: float | None


class YesNoKey(NamedTuple):
    value: bool


ValueKey: TypeAlias = ReferenceKey | ExpressionKey | YesNoKey


class ChoiceKey(NamedTuple):
    """The options of a multiple-choice question, in the order of the script."""

    options: dict[str, str]
    """The text of each option in this variant, by its text in the script."""
    right: tuple[frozenset[str], ...]
    """Each set of options that is a right answer."""


class SlipChoiceKey(NamedTuple):
    """A multiple-choice question whose options are a value and the results of its slips."""

    reference: Reference


class RulesKey(NamedTuple):
    """The student's rules must have an error below `bar` on the `hidden` table."""

    hidden: Dataset
    bar: Fraction
    training: Dataset | None


class ScriptKey(NamedTuple):
    test: Test
    node: nodes.Test


AnswerKey: TypeAlias = ValueKey | ChoiceKey | SlipChoiceKey | RulesKey | ScriptKey


class Question(NamedTuple):
    text: str
    points: Fraction
    key: AnswerKey | None
    """It is None for a question that is marked by hand."""
    credit: Credit
    alternatives: tuple[ValueKey, ...] = ()
    """The keys after `or`, which are right too."""
    model_answer: str = ""

    @property
    def references(self) -> Iterator[Reference]:
        for key in (self.key, *self.alternatives):
            if isinstance(key, ReferenceKey | SlipChoiceKey):
                yield key.reference
            elif isinstance(key, ExpressionKey):
                yield from references_in(key.expression)


Action: TypeAlias = (
    Test
    | Compute
    | ComparePairs
    | CompareAcross
    | DescribeModels
    | DescribeTables
    | Predict
    | Require
    | Question
)


class Step(NamedTuple):
    location: Location
    entry: Entry
    """The statement's entry in the outcome, as yet without results."""
    action: Action | None
    name: str | None
    inputs: tuple[Path, ...] = ()
    """The files that the statement reads."""

    @property
    def writes(self) -> str | None:
        """Return the name of the file that the step writes, if any."""
        return self.action.file if isinstance(self.action, Predict) else None

    @property
    def compared_steps(self) -> set[int]:
        """Return the steps whose estimates this step compares, and which must therefore run before it."""
        match self.action:
            case ComparePairs(groups=groups) | CompareAcross(scores=tuple() as groups):
                return {address.step for group in groups for address in group}
        return set()


class Dependencies(NamedTuple):
    """What a step depends on. Two variants that agree on its `draws` give it the same results."""

    steps: frozenset[int]
    """The earlier steps whose declarations, settings, data or results it uses directly."""
    draws: frozenset[str]
    """The variables, samples and seeds of `vary` that reach it, by their names in `VariantSampler`."""


class Plan(NamedTuple):
    script: str
    script_name: str
    language: str
    title: str | None
    author: str | None
    steps: tuple[Step, ...]
    dependencies: tuple[Dependencies, ...]
    inputs: tuple[Path, ...]
    libraries: tuple[str, ...]
    variables: Mapping[str, tuple[Fraction, ...]]
    samples: tuple[Table, ...]
    """The tables that `vary sample` drew."""
    given_tables: Mapping[str, ShownTable]
    """The data of each `given`, by its name."""

    @property
    def questions(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if isinstance(step.action, Question))
