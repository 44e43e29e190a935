"""Checks the settings (`title`, `seed` and the like), `reset` and `cost`."""

from evaldsl.diagnostics import LANGUAGES, Message, check_language, normalize_name, user_error
from evaldsl.engine.checker import content, literals
from evaldsl.engine.checker.scope import Scope
from evaldsl.engine.declarations import CostDeclaration
from evaldsl.language import nodes
from evaldsl.results.records import Passage
from evaldsl.results.shown_content import as_plain_text

_SHOWN = {"note": content.show_text, "table": content.show_table, "picture": content.show_picture}


def language_of(script: nodes.Script) -> str:
    """Find the script's language before it is checked, since all its errors are reported in it."""
    settings = (
        statement.node for statement in script.statements if isinstance(statement.node, nodes.Setting)
    )
    named = (setting.value.keyword for setting in settings if setting.name == "language")
    return next((language for language in named if language in LANGUAGES), LANGUAGES[0])


def check_setting(scope: Scope, node: nodes.Setting) -> None:
    name, word = node
    if name == "seed":
        scope.seed, scope.seed_stated = literals.seed(scope, word), True
    elif name == "confidence":
        scope.confidence = literals.confidence(scope, word)
    elif name == "section":
        scope.step.passage = Passage(name, literals.text(scope, word))
    elif name in _SHOWN:
        _SHOWN[name](scope, word)
        scope.step.passage = Passage(name, as_plain_text(scope.step.content, scope.language))
    elif name in scope.texts:
        raise user_error(Message("syntax.twice", option=name), Message("syntax.keep_one"))
    else:
        if name == "language":
            check_language(word.keyword, word.location)
        scope.texts[name] = literals.text(scope, word)


def check_reset(scope: Scope, _: nodes.Reset) -> None:
    for model in scope.models.values():
        for name in (model.name, model.family):
            scope.declared_at[normalize_name(name)] = None
    scope.models, scope.costs = {}, ()


def check_cost(scope: Scope, node: nodes.Cost) -> None:
    amount = float(literals.number(scope, node.amount))
    scope.costs = (*scope.costs, CostDeclaration(node.actual, node.predicted, amount))
