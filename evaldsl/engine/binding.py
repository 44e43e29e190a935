"""Binds declared models to a stage, as learners with the columns that each may see."""

from collections.abc import Sequence

from evaldsl.arrays import Floats
from evaldsl.data.matching import align
from evaldsl.data.names import find_column
from evaldsl.data.table import Examples, Table
from evaldsl.diagnostics import Message, refusal
from evaldsl.engine import survey
from evaldsl.engine.declarations import Declared, Elsewhere, RuleList, Trainable
from evaldsl.engine.scope import Scope, at, give_up
from evaldsl.engine.stage import Stage
from evaldsl.engine.untrained import elsewhere_learner, rule_learner
from evaldsl.evaluation.bench import Contender
from evaldsl.evaluation.design import Design, Source
from evaldsl.evaluation.trials import Entrant
from evaldsl.evaluation.tuning import Tuned
from evaldsl.language.nodes import Word
from evaldsl.learners.base import Learner
from evaldsl.learners.deciding import ByCost
from evaldsl.learners.rules import ends_in_majority


def source_of(model: Declared) -> Source:
    if isinstance(model.recipe, RuleList) and not ends_in_majority(list(survey.rules_in(model.recipe.rules))):
        return "rules"
    return "elsewhere" if isinstance(model.recipe, Elsewhere) else "trained"


def entrants(scope: Scope, models: Sequence[Declared], stage: Stage, design: Design) -> tuple[Entrant, ...]:
    """Every model's faults are noted, and any of them ends the statement."""
    bound = []
    for model in models:
        with scope.noting(model.place):
            bound.append(
                Entrant(model.name, _contender(scope, model, stage), design._replace(source=source_of(model)))
            )
        if not isinstance(model.recipe, RuleList):
            scope.introduce(model)
    return tuple(bound) if len(bound) == len(models) else give_up()


def _contender(scope: Scope, model: Declared, stage: Stage) -> Contender:
    recipe, examples = model.recipe, stage.dataset.examples
    costs = None if stage.costs is None else stage.costs[: len(examples.classes), : len(examples.classes)]
    if model.by_cost and costs is None:
        if "cost" in scope.doubtful:
            give_up()
        raise refusal(Message("engine.model.no_costs", name=model.name), Message("engine.cost_example"))
    if isinstance(recipe, Trainable):
        learner, examples = _trainable(scope, model.name, recipe, stage, costs if model.by_cost else None)
    else:
        examples = examples._replace(features=())
        learner = (
            rule_learner(scope, model, recipe, stage)
            if isinstance(recipe, RuleList)
            else elsewhere_learner(model, recipe, stage)
        )
        learner = ByCost(learner, costs) if model.by_cost and costs is not None else learner
    if not stage.is_other:
        return Contender(learner, examples, model.place)
    with at(scope.draft.statement.place):
        features, notices = align(examples.features, stage.table)
    if any(column.own is not None for column in examples.features):
        from evaldsl.learners.outside.serving import served_from

        features, notices = served_from(stage.table, examples.features, features), ()
    scope.draft.notices += notices
    return Contender(learner, examples, model.place, features)


def _column_names(words: Sequence[Word], table: Table) -> set[str]:
    names = set()
    for word in words:
        with at(word.place):
            names.add(find_column(table, word.text).name)
    return names


def _trainable(
    scope: Scope, name: str, recipe: Trainable, stage: Stage, costs: "Floats | None"
) -> tuple[Learner, Examples]:
    examples, ignored = stage.dataset.examples, _column_names(recipe.ignore, stage.dataset.table)
    examples = examples._replace(features=tuple(c for c in examples.features if c.name not in ignored))
    learners = [recipe.build({**recipe.options, **each}, stage.seed) for each in recipe.tuned or ({},)]
    if recipe.is_outside:
        from evaldsl.learners.outside.serving import serve

        examples, notices = serve(name, learners, stage.dataset, ignored, stage.table)
        scope.draft.notices += notices
    if costs is not None:
        learners = [ByCost(learner, costs) for learner in learners]
    return Tuned(learners, recipe.tuned, stage.seed, costs) if recipe.tuned else learners[0], examples
