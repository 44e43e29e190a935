"""Checks `test`, and plans an experiment for each table and holdout share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evaldsl.data.dataset import Dataset
from evaldsl.data.name_matching import find_column
from evaldsl.data.slicing import Slicing, slice_rows
from evaldsl.data.table import Column
from evaldsl.diagnostics import Message, WarningRecord, error_location, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker import literals, split_safety, table_sources
from evaldsl.engine.checker.binding import bind_models, source_of
from evaldsl.engine.checker.binding_context import BindingContext, context_for
from evaldsl.engine.checker.external_tables import test_set_contexts
from evaldsl.engine.checker.interval_options import estimate_schema, interval_options
from evaldsl.engine.checker.scope import ResultSchema, Scope, abandon_statement
from evaldsl.engine.checker.split_options import curve_sizes, strategies
from evaldsl.engine.checker.statements.data import current_datasets
from evaldsl.engine.checker.statements.measures import require_costs
from evaldsl.engine.checker.statements.model import chosen_models
from evaldsl.engine.checker.threshold_option import reject_chosen_thresholds
from evaldsl.engine.declarations import ModelDeclaration
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.evaluation.experiment import Experiment
from evaldsl.evaluation.fold_runner import BoundModel
from evaldsl.evaluation.tuning import TunedLearner
from evaldsl.language import nodes
from evaldsl.runtime import limits
from evaldsl.splits.strategies import STRATEGIES
from evaldsl.splits.strategies.base import Strategy
from evaldsl.splits.strategies.resubstitution import Resubstitution


def check_test(scope: Scope, node: nodes.Test) -> plan.Test:
    clauses, name = node.clauses, node.strategy.head.keyword
    planned: tuple[Strategy, ...] = ()
    with scope.collect_errors(node.strategy.head.location):
        planned = strategies(scope, node)
    models = _models(scope, node)
    first = planned[0] if planned else STRATEGIES[name](seed=scope.seed)
    designs = [EvaluationDesign(name, source_of(model), repeats=first.repeats) for model in models]
    interval = interval_options(scope, clauses, designs, first.seed)
    curve = curve_sizes(scope, node)
    if curve and all(design.source != "trained" for design in designs):
        hint = Message("engine.remove", option="curve")
        scope.report(clauses["curve"].head.location, Message("engine.test.flat_curve"), hint)
    require_costs(scope, *scope.measures)
    experiments: tuple[Experiment, ...] = ()
    if not scope.environment.restricted:
        contexts: Sequence[tuple[BindingContext, Dataset | None]]
        if first.argument == "table":
            contexts = test_set_contexts(scope, node.strategy.values[0], clauses, models, first.seed)
        else:
            contexts = [(context_for(scope, each, first.seed), None) for each in current_datasets(scope)]
        with scope.abandon_after_errors():
            experiments = tuple(_experiments(scope, node, planned, models, contexts, curve))
        if not planned:
            abandon_statement()
    scope.declare_results(literals.clause_word(clauses, "as"), _schemas(experiments, scope.measures))
    return plan.Test(
        planned, scope.seed_stated or "seed" in clauses, tuple(models), interval, experiments, scope.measures
    )


def check_models_alone(scope: Scope) -> None:
    """Bind the models to the current data without testing them, so that their errors are still found."""
    if scope.current and scope.models:
        for dataset in scope.current.datasets:
            bind_models(scope, list(scope.models.values()), context_for(scope, dataset, scope.seed))


def _models(scope: Scope, node: nodes.Test) -> list[ModelDeclaration]:
    models = chosen_models(scope, literals.clause_words(node.clauses, "with"))
    if STRATEGIES[node.strategy.head.keyword].trains_models:
        return models
    reject_chosen_thresholds(models, node.strategy.head.location)
    skipped = [model.name for model in models if source_of(model) == "trained"]
    if len(skipped) == len(models):
        cause = Message("engine.test.nothing_fixed")
        raise user_error(cause, Message("engine.test.hold_out"), node.strategy.head.location)
    if skipped:
        message = Message("engine.test.skipped", names=skipped, count=len(skipped))
        scope.step.notices.append(WarningRecord("model-skipped", message))
    return [model for model in models if model.name not in skipped]


def _experiments(
    scope: Scope,
    node: nodes.Test,
    planned: Sequence[Strategy],
    models: Sequence[ModelDeclaration],
    contexts: Sequence[tuple[BindingContext, Dataset | None]],
    curve: int,
) -> Iterator[Experiment]:
    """Yield an experiment for each table and each holdout share."""
    argument, words = STRATEGIES[node.strategy.head.keyword].argument, node.strategy.values
    location = words[0].location if words else node.strategy.head.location
    trains = any(source_of(model) == "trained" for model in models)
    for context, held_out in contexts:
        with scope.collect_errors(location):
            dataset, applied = context.dataset, planned
            if held_out:
                split_safety.check_test_classes(dataset, held_out)
            if held_out and trains and split_safety.is_training_table(scope, dataset, held_out):
                applied = [Resubstitution(seed=each.seed) for each in planned]
                context, held_out = context_for(scope, dataset, context.seed), None
            if not all(each.holds_out for each in applied):
                reject_chosen_thresholds(models, location)
            column = _fold_column(words[0], dataset) if argument == "column" else None
            designs = []
            for each in applied:
                strategy = replace(each, column=column, test_set=held_out.examples if held_out else None)
                with scope.collect_errors(location):
                    split_safety.check_time_order(dataset, strategy)
                    if trains:
                        split_safety.check_copies(dataset, strategy)
                        split_safety.warn_of_ignored_time(scope, dataset, strategy)
                    designs.append((strategy, _design(strategy, held_out or dataset)))
            slicings = _slicings(scope, node, held_out or dataset)
            if not held_out and any(each.holds_out for each in applied):
                context = context._replace(split_follows_time=applied[0].follows_time)
            bound = bind_models(scope, models, context)
            if held_out and (used := table_sources.data_used(held_out)) not in scope.step.data:
                scope.step.data.append(used)
            for strategy, design in designs:
                companion = strategy.companion(dataset.examples) if trains else None
                experiment = Experiment(
                    dataset,
                    strategy,
                    design,
                    bound,
                    context.costs,
                    curve if strategy.holds_out else 0,
                    companion,
                    slicings=slicings,
                )
                _check_limits(experiment)
                yield experiment


def _fold_column(word: nodes.Word, dataset: Dataset) -> Column:
    with error_location(word.location):
        column = find_column(dataset.table, word.text)
        if column.name == dataset.examples.target.name:
            raise user_error(Message("engine.test.folds_by_target", column=column.name))
    return column


def _slicings(scope: Scope, node: nodes.Test, tested: Dataset) -> tuple[Slicing, ...]:
    slicings = {}
    for word in literals.clause_words(node.clauses, "by"):
        with scope.collect_errors(word.location):
            column = find_column(tested.table, word.text)
            slicings[column.name] = slice_rows(column, ~tested.examples.target.missing())
    return tuple(slicings.values())


def _design(strategy: Strategy, tested: Dataset) -> EvaluationDesign:
    against = None
    if strategy.column:
        against = strategy.column.name
    elif strategy.test_set:
        against = tested.table.name
    return EvaluationDesign(
        strategy.name,
        folds=strategy.count_folds(tested.examples),
        repeats=strategy.repeats,
        share=None if strategy.share is None else float(strategy.share),
        manner=strategy.manner,
        seed=strategy.seed if strategy.is_random else None,
        against=against,
        group=tested.group,
    )


def _check_limits(experiment: Experiment) -> None:
    for model in experiment.models:
        if (fits := count_fits(experiment, model)) > limits.FITS:
            cause = Message("engine.test.too_many_fits", model=model.name, fits=fits, limit=limits.FITS)
            raise user_error(cause, Message("engine.test.fewer"))


def count_fits(experiment: Experiment, model: BoundModel) -> int:
    learner, design, curve = model.learner, experiment.design, experiment.curve
    has_curve = curve and model.source == "trained"
    if design.kind.leaves_one_out and not (learner.refits_per_row or design.group or has_curve):
        return 1
    inner_fits = learner.fits_inside if isinstance(learner, TunedLearner) else 1
    return design.folds * design.repeats * max(1, curve) * inner_fits


def _schemas(experiments: Sequence[Experiment], measures: tuple[str, ...]) -> list[ResultSchema]:
    """Return a schema for each estimate. Its path is the table, the test table or share, and the model."""
    schemas = []
    for experiment in experiments:
        design, classes = experiment.design, experiment.tested.classes
        has_costs = experiment.costs is not None
        slices = {each.column: each.labels for each in experiment.slicings}
        for model in experiment.models:
            path = experiment.dataset.table.name, design.part, model.name
            schemas.append(
                estimate_schema(experiment.design_of(model), path, measures, classes, has_costs, slices)
            )
    return schemas
