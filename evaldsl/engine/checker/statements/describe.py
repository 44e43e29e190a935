"""Checks `describe`, which summarises the current data or models trained on all of it."""

from evaldsl.engine import plan
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.binding import bind_models
from evaldsl.engine.checker.binding_context import context_for
from evaldsl.engine.checker.scope import ResultSchema, Scope
from evaldsl.engine.checker.statements.data import current_datasets
from evaldsl.engine.checker.statements.model import chosen_models
from evaldsl.language import nodes
from evaldsl.results.records import Description, TableSummary


def check_describe(scope: Scope, node: nodes.Describe) -> plan.Action:
    name = literals.clause_word(node.clauses, "as")
    if node.names is None:
        datasets = current_datasets(scope)
        schemas = [
            ResultSchema(
                TableSummary,
                (each.table.name,),
                {"class_counts": each.examples.classes, "columns": each.table.names},
            )
            for each in datasets
        ]
        scope.declare_results(name, schemas)
        return plan.DescribeTables(datasets)
    models = chosen_models(scope, node.names)
    described = tuple(
        (dataset, model)
        for dataset in current_datasets(scope)
        for model in bind_models(scope, models, context_for(scope, dataset, scope.seed))
    )
    schemas = [
        ResultSchema(
            Description,
            (dataset.table.name, model.name),
            {"attributes": [column.name for column in model.examples.features]},
        )
        for dataset, model in described
    ]
    scope.declare_results(name, schemas)
    return plan.DescribeModels(described, tuple(models))
