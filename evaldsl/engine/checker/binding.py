"""Binds declared models to a table, which gives each a learner and the columns that it may see."""

from collections.abc import Sequence
from functools import partial

from evaldsl.data.alignment import align
from evaldsl.data.column_heuristics import mirrors_classes
from evaldsl.data.dataset import Dataset
from evaldsl.data.name_matching import find_column
from evaldsl.data.table import Table
from evaldsl.diagnostics import EvaldslError, Location, Message, WarningRecord, error_location, user_error
from evaldsl.engine.checker import prescan
from evaldsl.engine.checker.binding_context import BindingContext, context_for
from evaldsl.engine.checker.fixed_models import one_class_hint, precomputed_learner, rule_learner
from evaldsl.engine.checker.scope import Scope, abandon_statement
from evaldsl.engine.checker.statements.measures import primary_measure, require_costs
from evaldsl.engine.declarations import LearnerSpec, ModelDeclaration, Options, PrecomputedSpec, RuleListSpec
from evaldsl.evaluation.design import PredictionSource
from evaldsl.evaluation.fold_runner import BoundModel
from evaldsl.evaluation.tuning import Criterion, TunedLearner
from evaldsl.language.nodes import Word
from evaldsl.learners.base import Learner
from evaldsl.learners.decision_rules import CostSensitive, Thresholded
from evaldsl.learners.filtered import FilteredLearner, split_options
from evaldsl.learners.precomputed import ScoreReader
from evaldsl.learners.rules import ends_in_majority
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.threshold_choice import ThresholdGoal


def source_of(model: ModelDeclaration) -> PredictionSource:
    if isinstance(model.spec, RuleListSpec):
        return "trained" if ends_in_majority(list(prescan.rules_in(model.spec.rules))) else "rules"
    is_fixed = isinstance(model.spec, PrecomputedSpec) and not isinstance(model.threshold, ThresholdGoal)
    return "elsewhere" if is_fixed else "trained"


def bind_models(
    scope: Scope, models: Sequence[ModelDeclaration], context: BindingContext
) -> tuple[BoundModel, ...]:
    """Bind every model, and abandon the statement if any of them has an error."""
    bound = []
    for model in models:
        with scope.collect_errors(model.location):
            bound.append(_bind(scope, model, context))
        if not isinstance(model.spec, RuleListSpec):
            scope.record_model(model)
    return tuple(bound) if len(bound) == len(models) else abandon_statement()


def _bind(scope: Scope, model: ModelDeclaration, context: BindingContext) -> BoundModel:
    spec, examples = model.spec, context.dataset.examples
    costs = None if context.costs is None else context.costs[: len(examples.classes), : len(examples.classes)]
    if model.by_cost and costs is None:
        if "cost" in scope.unresolved:
            abandon_statement()
        raise user_error(Message("engine.model.no_costs", name=model.name), Message("engine.cost_example"))
    if model.threshold is not None and context.dataset.positive is None:
        cause = Message("thresholds.needs_two", count=len(examples.classes))
        raise user_error(
            cause, one_class_hint(examples.classes) or Message("engine.remove", option="threshold")
        )
    if isinstance(model.threshold, ThresholdGoal):
        require_costs(scope, model.threshold.measure)
    criterion = Criterion(positive=context.dataset.positive, costs=costs)
    location = scope.step.statement.location
    if isinstance(spec, LearnerSpec):
        scope.step.notices += _check_features(spec, context.dataset)
        criterion = criterion._replace(follows_time=context.tunes_in_time_order)
        if spec.tuned:
            criterion = criterion._replace(measure=_tuning_measure(scope))
        bound, warnings = _bind_trainable(model, spec, context, criterion, location, may_fit=False)
    elif isinstance(spec, PrecomputedSpec) and isinstance(model.threshold, ThresholdGoal):
        return _bind_scores(scope, model, spec, context, criterion)
    else:
        fixed = (
            rule_learner(scope, model, spec, context)
            if isinstance(spec, RuleListSpec)
            else precomputed_learner(scope, model, spec, context)
        )
        learner = _deciding(fixed, model, criterion)
        bound = BoundModel(
            model.name,
            source_of(model),
            learner,
            examples._replace(features=()),
            model.location,
            appended=fixed.appended,
        )
        bound, warnings = _with_test_features(bound, context, location)
    scope.step.notices += warnings
    return bound


def _bind_scores(
    scope: Scope,
    model: ModelDeclaration,
    spec: PrecomputedSpec,
    context: BindingContext,
    criterion: Criterion,
) -> BoundModel:
    """Bind scores from elsewhere whose threshold is chosen, which needs them in the training table too."""
    tested = training = precomputed_learner(scope, model, spec, context)
    if context.is_external:
        training = precomputed_learner(scope, model, spec, context_for(scope, context.dataset, context.seed))
    return BoundModel(
        model.name,
        source_of(model),
        _tuned([ScoreReader(training, tested)], ({},), model, context.seed, criterion),
        context.dataset.examples._replace(features=training.score_columns()),
        model.location,
        tested.score_columns() if context.is_external else None,
        trains_only_threshold=True,
    )


def _tuned(
    learners: Sequence[Learner],
    settings: Sequence[Options],
    model: ModelDeclaration,
    seed: int,
    criterion: Criterion,
) -> Learner:
    """Return a learner that chooses its options and its threshold in training, if any are left open."""
    goal = model.threshold if isinstance(model.threshold, ThresholdGoal) else None
    return TunedLearner(learners, settings, seed, criterion, goal) if goal or settings[0] else learners[0]


def _tuning_measure(scope: Scope) -> str:
    key = primary_measure(scope)
    require_costs(scope, key)
    if not MEASURES[key].has_direction:
        raise user_error(
            Message("stats.compare.no_direction", measure=key), Message("primary_measure.other_first")
        )
    return key


def _deciding(learner: Learner, model: ModelDeclaration, criterion: Criterion) -> Learner:
    """Wrap the learner in the model's own rule for turning scores into classes, if it has one."""
    if model.by_cost and criterion.costs is not None:
        return CostSensitive(learner, criterion.costs, criterion.positive)
    if isinstance(model.threshold, float) and learner.threshold is None and criterion.positive is not None:
        return Thresholded(learner, model.threshold, criterion.positive)
    return learner


def _column_names(words: Sequence[Word], table: Table) -> set[str]:
    names = set()
    for word in words:
        with error_location(word.location):
            names.add(find_column(table, word.text).name)
    return names


def _unseen_columns(spec: LearnerSpec, dataset: Dataset) -> set[str]:
    """Return the columns that the model's own `ignore` and `only` hide."""
    table, features = dataset.table, {column.name for column in dataset.examples.features}
    ignored = _column_names(spec.ignore, table)
    for word in spec.only:
        [name] = _column_names([word], table)
        if name in ignored or name not in features:
            key = "ambiguity.ignored_and_only" if name in ignored else "ambiguity.not_a_feature"
            raise user_error(Message(key, column=name), None, word.location)
    return set(table.names) - _column_names(spec.only, table) if spec.only else ignored


def _check_features(spec: LearnerSpec, dataset: Dataset) -> list[WarningRecord]:
    """Refuse a column of the learner's whose type is in doubt, and warn of one that gives the class away."""
    unseen, target = _unseen_columns(spec, dataset), dataset.examples.target
    if found := [
        each.diagnostic for each in dataset.ambiguities if each.only_if_learned and each.column not in unseen
    ]:
        raise EvaldslError(found)
    return [
        WarningRecord(
            "target-leak", Message("ambiguity.target_leak", column=column.name), data=dataset.table.name
        )
        for column in dataset.examples.features
        if column.name not in unseen and mirrors_classes(column, target)
    ]


def _bind_trainable(
    model: ModelDeclaration,
    spec: LearnerSpec,
    context: BindingContext,
    criterion: Criterion,
    statement: Location,
    may_fit: bool,
) -> tuple[BoundModel, Sequence[WarningRecord]]:
    """Bind a learner. A trial fit that `may_fit` forbids is deferred to the result's `rebind`."""
    examples, ignored = context.dataset.examples, _unseen_columns(spec, context.dataset)
    examples = examples._replace(features=tuple(c for c in examples.features if c.name not in ignored))
    candidates = [split_options({**spec.options, **each}) for each in spec.tuned or ({},)]
    learners: Sequence[Learner] = [spec.build(options, context.seed) for _, options in candidates]
    warnings: Sequence[WarningRecord] = ()
    needs_trial_fit = False
    if spec.is_library:
        from evaldsl.learners.sklearn_adapter.input_selection import select_inputs

        is_discretized = any(filters.discretize for filters, _ in candidates)
        learners, examples, warnings, needs_trial_fit = select_inputs(
            model.name, learners, context.dataset, ignored, context.table, may_fit, is_discretized
        )
    learners = [
        _deciding(FilteredLearner(learner, filters) if any(filters) else learner, model, criterion)
        for learner, (filters, _) in zip(learners, candidates, strict=True)
    ]
    learner = _tuned(learners, spec.tuned or ({},), model, context.seed, criterion)
    bound = BoundModel(
        model.name, "trained", learner, examples, model.location, in_weka=spec.weka_flags is not None
    )
    bound, alignment_warnings = _with_test_features(bound, context, statement)
    if needs_trial_fit:
        rebind = partial(_bind_trainable, model, spec, context, criterion, statement, may_fit=True)
        return bound._replace(rebind=rebind), ()
    return bound, [*warnings, *alignment_warnings]


def _with_test_features(
    bound: BoundModel, context: BindingContext, statement: Location
) -> tuple[BoundModel, Sequence[WarningRecord]]:
    """Add the matching columns of the external test table, if there is one."""
    if not context.is_external:
        return bound, ()
    with error_location(statement):
        features, warnings = align(bound.examples.features, context.table)
    if any(column.series is not None for column in bound.examples.features):
        from evaldsl.learners.sklearn_adapter.input_selection import with_matching_series

        features, warnings = with_matching_series(context.table, bound.examples.features, features), ()
    return bound._replace(test_features=features), warnings
