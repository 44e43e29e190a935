"""`describe` and `predict`: the statements that train on all the data."""

from evaldsl.data.writing import WRITABLE
from evaldsl.diagnostics import Message, refusal
from evaldsl.engine import plan, sources
from evaldsl.engine.binding import entrants
from evaldsl.engine.checks.data import current_datasets
from evaldsl.engine.checks.models import chosen_models
from evaldsl.engine.checks.other_table import labelling_stage, options_for
from evaldsl.engine.scope import Scope, Slot
from evaldsl.engine.stage import own_stage
from evaldsl.evaluation.design import Design
from evaldsl.language import nodes
from evaldsl.results.records import Description, TableSummary

ON_ALL_ROWS = Design("resubstitution")


def check_describe(scope: Scope, node: nodes.Describe) -> plan.Action:
    name = node.clauses["as"].values[0] if "as" in node.clauses else None
    if node.names is None:
        datasets = current_datasets(scope)
        scope.promise(
            name,
            [Slot(TableSummary, (d.table.name,), {"class_counts": d.examples.classes}) for d in datasets],
        )
        return plan.DescribeTables(datasets)
    models = chosen_models(scope, node.names)
    described = tuple(
        (dataset, entrant)
        for dataset in current_datasets(scope)
        for entrant in entrants(scope, models, own_stage(scope, dataset, scope.seed), ON_ALL_ROWS)
    )
    scope.promise(
        name, [Slot(Description, (dataset.table.name, entrant.name)) for dataset, entrant in described]
    )
    return plan.DescribeModels(described)


def check_predict(scope: Scope, node: nodes.Predict) -> plan.Predict:
    if "to" not in node.clauses:
        raise refusal(Message("engine.predict.no_file"), Message("engine.predict.example"))
    [file] = node.clauses["to"].values
    path = scope.surroundings.folder / file.text.replace("\\", "/")
    if path.suffix.lower() not in WRITABLE:
        scope.fault(
            file.place,
            Message("engine.predict.format", file=file.text),
            Message("common.choices", names=list(WRITABLE)),
        )
    scope.outputs.append((path, file))
    models = chosen_models(scope, node.clauses["with"].values if "with" in node.clauses else ())
    if len(models) > 1:
        hint = Message("common.choices", names=[f"with {model.name}" for model in models])
        raise refusal(Message("engine.predict.which_model"), hint)
    training, *others = current_datasets(scope)
    if others:
        raise refusal(Message("engine.predict.which_table"), Message("engine.predict.one_table"))
    source, options = sources.one_source(scope, node.source), options_for(scope, node.clauses, training)
    table = sources.read_other(scope, source, options, node.source)
    if not len(table):
        raise refusal(Message("data.no_rows", table=table.name), None, node.source.place)
    scope.draft.data.append(sources.used_unlabelled(table))
    [entrant] = entrants(scope, models, labelling_stage(scope, training, table), ON_ALL_ROWS)
    return plan.Predict(entrant.name, entrant.contender, source, options, len(table), path, file.text)


def check_outputs(scope: Scope) -> None:
    """Once all inputs are known: `predict` overwrites none of them, nor its own earlier output."""
    for position, (path, word) in enumerate(scope.outputs):
        if any(sources.is_same_file(path, each) for each in scope.inputs):
            scope.fault(
                word.place,
                Message("engine.predict.is_input", file=word.text),
                Message("engine.predict.rename"),
            )
        elif any(sources.is_same_file(path, earlier) for earlier, _ in scope.outputs[:position]):
            scope.fault(
                word.place, Message("engine.predict.twice", file=word.text), Message("engine.predict.rename")
            )
