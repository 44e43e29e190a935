"""The nodes of the abstract syntax tree. Names in them are not yet resolved."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from evaldsl.diagnostics import Diagnostic, Location

WordForm: TypeAlias = Literal["bare", "quoted", "table", "placeholder", "argument"]
"""A table is written between triple quotes, and a placeholder between braces. An argument is from Python."""
Inequality: TypeAlias = Literal["<", "<=", ">", ">="]
GivenForm: TypeAlias = Literal["counts", "rate", "fold_rates", "confusion", "scores", "results"]


class Word(NamedTuple):
    """A leaf of the tree: a name, number or string without its delimiters."""

    text: str
    location: Location
    form: WordForm = "bare"
    percent: bool = False

    @property
    def keyword(self) -> str:
        return self.text.lower()

    @property
    def typed(self) -> str:
        return f"{self.text}%" if self.percent else self.text


class Clause(NamedTuple):
    """A keyword and what follows it, such as `ignore a, b`."""

    head: Word
    values: tuple[Word, ...] = ()


Clauses: TypeAlias = Mapping[str, Clause]


class Predicate(NamedTuple):
    """A test of one column. `x = a` is stored as `x in (a)`."""

    column: Word
    relation: Literal["in", "missing"] | Inequality
    values: tuple[Word, ...] = ()
    depth: int = 0
    """The number of parentheses and negations nested here, which is limited."""


class BooleanOperation(NamedTuple):
    operator: Literal["and", "or", "not"]
    parts: "tuple[Condition, ...]"
    depth: int = 0


Condition: TypeAlias = Predicate | BooleanOperation


class Rule(NamedTuple):
    """A classification rule. `otherwise` has no condition, and `otherwise majority` has no label either."""

    condition: Condition | None
    label: Word | None
    target: Word | None = None


OptionValue: TypeAlias = "Word | list[OptionValue]"


class Option(NamedTuple):
    """A learner's option. `k=[1, 3]` is listed, and `k=best [1, 3]` is also tuned."""

    name: Word
    values: tuple[OptionValue, ...]
    listed: bool = False
    tuned: bool = False


class LearnerModel(NamedTuple):
    name: Word | None
    learner: Word
    options: tuple[Option, ...]
    clauses: Clauses
    flags: Word | None = None
    """Weka's flags, as they were typed."""


class PrecomputedModel(NamedTuple):
    """A model whose predictions or scores are columns of the table."""

    name: Word
    options: tuple[Option, ...]
    clauses: Clauses


class RulesModel(NamedTuple):
    name: Word
    rules: "tuple[Statement, ...]"


class Setting(NamedTuple):
    name: str
    value: Word


class Measures(NamedTuple):
    names: tuple[Word, ...]


class Display(NamedTuple):
    """A `show` or a `hide` statement."""

    shows: bool
    items: tuple[Word, ...]


class Reset(NamedTuple):
    pass


class Join(NamedTuple):
    source: Word
    keys: tuple[Word, ...]


class Data(NamedTuple):
    sources: tuple[Word, ...]
    joins: tuple[Join, ...]
    clauses: Clauses
    where: Condition | None = None


class Cost(NamedTuple):
    actual: Word
    predicted: Word
    amount: Word


class Test(NamedTuple):
    strategy: Clause
    clauses: Clauses
    """For `holdout train`, these include `train`."""


class Given(NamedTuple):
    """A result that the script states rather than computes."""

    name: Word
    form: GivenForm
    of_accuracy: bool
    values: tuple[Word, ...]
    clauses: Clauses


class Plan(NamedTuple):
    clauses: Clauses


class Compare(NamedTuple):
    names: tuple[Word, ...]
    clauses: Clauses


class Describe(NamedTuple):
    names: tuple[Word, ...] | None
    """This is None for `describe data`."""
    clauses: Clauses


class Predict(NamedTuple):
    source: Word
    clauses: Clauses


class Reference(NamedTuple):
    """A dotted name such as `cv.tree.error`."""

    parts: tuple[Word, ...]
    whole: Word
    """The reference as it was typed, which may turn out to be a number."""


class Call(NamedTuple):
    """An operator or a function, applied to its operands."""

    function: Word
    operands: "tuple[Expression, ...]"
    depth: int
    """The number of calls nested here, which is limited."""


Expression: TypeAlias = Reference | Call


class Require(NamedTuple):
    value: Expression
    relation: Inequality
    bound: Expression
    texts: tuple[str, str]
    """The two sides as they were typed."""


class Vary(NamedTuple):
    name: Word
    length: Word | None
    low: Word
    high: Word
    step: Word | None


class VarySample(NamedTuple):
    rows: Word


class VarySeed(NamedTuple):
    pass


class AnswerKey(NamedTuple):
    form: Literal["value", "either", "choice", "slips", "rules", "script", "manual"]
    value: Expression | None = None
    subject: Word | None = None
    """The source of `rules on`, the test of `script like`, or the model answer of `manual`."""
    amount: Word | None = None
    """The tolerance of `within`, or the bar of `error below`."""
    clauses: Clauses = {}
    alternatives: "tuple[AnswerKey, ...]" = ()
    options: tuple[Word, ...] = ()
    right: tuple[tuple[Word, ...], ...] = ()
    """Each set of options that is a right answer, by their numbers."""


class Ask(NamedTuple):
    name: Word
    text: Word
    points: Word
    key: AnswerKey


class Credit(NamedTuple):
    clauses: Clauses


class InvalidStatement(NamedTuple):
    """A statement with a syntax error. The checker does not report its words as undefined."""

    keyword: str
    words: frozenset[str]


Node: TypeAlias = (
    Setting
    | Measures
    | Display
    | Reset
    | Data
    | Rule
    | LearnerModel
    | PrecomputedModel
    | RulesModel
    | Cost
    | Test
    | Given
    | Plan
    | Compare
    | Describe
    | Predict
    | Require
    | Vary
    | VarySample
    | VarySeed
    | Ask
    | Credit
    | InvalidStatement
)


class Statement(NamedTuple):
    """A node with its location and source text."""

    node: Node
    location: Location
    text: str

    @property
    def line(self) -> int:
        return self.location.line or 0


class Script(NamedTuple):
    """A parsed script and its syntax errors."""

    name: str
    text: str
    statements: tuple[Statement, ...]
    faults: tuple[Diagnostic, ...]
