"""Text, defaults, `reset` and `cost`."""

from evaldsl.diagnostics import LANGUAGES, Message, folded, refusal
from evaldsl.engine import quantities
from evaldsl.engine.declarations import Price
from evaldsl.engine.scope import Scope
from evaldsl.language import nodes
from evaldsl.results.records import Passage


def language_of(script: nodes.Script) -> str:
    """Known before anything is checked, since even the first line's faults are told in it."""
    settings = (
        statement.node for statement in script.statements if isinstance(statement.node, nodes.Setting)
    )
    named = (setting.value.keyword for setting in settings if setting.name == "language")
    return next((language for language in named if language in LANGUAGES), LANGUAGES[0])


def check_setting(scope: Scope, node: nodes.Setting) -> None:
    name, word = node
    if name == "seed":
        scope.seed, scope.seed_stated = quantities.seed(scope, word), True
    elif name == "confidence":
        scope.confidence = quantities.confidence(scope, word)
    elif name in ("section", "note"):
        scope.draft.passage = Passage(name, quantities.text(scope, word))
    elif name in scope.texts:
        raise refusal(Message("syntax.twice", option=name), Message("syntax.keep_one"))
    elif name == "language" and word.keyword not in LANGUAGES:
        hint = Message("common.choices", names=LANGUAGES)
        raise refusal(Message("engine.no_language", language=word.text), hint, word.place)
    else:
        scope.texts[name] = quantities.text(scope, word)


def check_reset(scope: Scope, _: nodes.Reset) -> None:
    for model in scope.models.values():
        for name in (model.name, model.family):
            scope.places.pop(folded(name), None)
    scope.models, scope.prices = {}, []


def check_cost(scope: Scope, node: nodes.Cost) -> None:
    scope.prices.append(Price(node.actual, node.predicted, float(quantities.number(scope, node.amount))))
