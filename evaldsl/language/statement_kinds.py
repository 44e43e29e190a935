"""The properties of each kind of statement, which the parser, the checker and the grader consult."""

from typing import NamedTuple

from evaldsl.language import nodes


class StatementKind(NamedTuple):
    """A kind of statement, with the keywords that can begin it."""

    keywords: tuple[str, ...]
    declares: bool = False
    """It declares something that later statements need, so an error in it can cause errors in them."""
    configures: bool = False
    """It has no effect unless a statement with `uses_configuration` follows it."""
    uses_configuration: bool = False
    uses_data: bool = False
    """It runs on the current data."""
    defines_test: bool = False
    """It counts when a student's script is compared with the key of `script like`."""
    is_random: bool = False
    """It draws a new value for each variant of an assignment."""
    is_wording: bool = False
    """It has no effect on any result."""


_MODEL = StatementKind(("model",), declares=True, configures=True, defines_test=True)
_VARY = StatementKind(("vary",), declares=True, is_random=True)

# Settings share one node class, so they are listed by name.
STATEMENT_KINDS: dict[type | str, StatementKind] = {
    **{
        name: StatementKind((name,), defines_test=True, is_wording=True)
        for name in ("title", "author", "section", "note", "language")
    },
    **{name: StatementKind((name,), is_wording=True) for name in ("table", "picture")},
    "seed": StatementKind(("seed",), configures=True, defines_test=True),
    "confidence": StatementKind(("confidence",), configures=True, defines_test=True),
    nodes.Measures: StatementKind(("measure",), configures=True),
    nodes.Reset: StatementKind(("reset",), defines_test=True),
    nodes.Data: StatementKind(("data",), declares=True),
    nodes.Rule: _MODEL._replace(keywords=("rule", "if", "otherwise")),
    nodes.RulesModel: _MODEL,
    nodes.LearnerModel: _MODEL,
    nodes.PrecomputedModel: _MODEL,
    nodes.Test: StatementKind(
        ("test",), declares=True, uses_configuration=True, uses_data=True, defines_test=True
    ),
    nodes.Given: StatementKind(("given",), declares=True, uses_configuration=True),
    nodes.Plan: StatementKind(("plan",)),
    nodes.Compare: StatementKind(("compare",)),
    nodes.Describe: StatementKind(("describe",), uses_configuration=True, uses_data=True),
    nodes.Predict: StatementKind(("predict",), uses_configuration=True, uses_data=True),
    nodes.Require: StatementKind(("require",)),
    nodes.Display: StatementKind(("show", "hide"), is_wording=True),
    nodes.Vary: _VARY,
    nodes.VarySample: _VARY,
    nodes.VarySeed: _VARY,
    nodes.Cost: StatementKind(("cost",), declares=True, configures=True),
    nodes.Ask: StatementKind(("ask",), uses_configuration=True, is_wording=True),
    nodes.Credit: StatementKind(("credit",), configures=True, is_wording=True),
    nodes.InvalidStatement: StatementKind(()),
}
DECLARING_KEYWORDS = tuple(
    {keyword: None for kind in STATEMENT_KINDS.values() if kind.declares for keyword in kind.keywords}
)


def kind_of(node: nodes.Node) -> StatementKind:
    return STATEMENT_KINDS[node.name if isinstance(node, nodes.Setting) else type(node)]
