"""Checks `predict`, which trains a model on the current data and labels another table."""

from collections.abc import Sequence
from pathlib import Path

from evaldsl.data.io.confinement import require_inside
from evaldsl.data.io.files import is_same_file
from evaldsl.data.io.writers import WRITABLE_SUFFIXES
from evaldsl.diagnostics import Message, error_location, user_error
from evaldsl.engine import plan
from evaldsl.engine.checker import literals, table_sources
from evaldsl.engine.checker.binding import bind_models
from evaldsl.engine.checker.external_tables import external_read_options, prediction_context
from evaldsl.engine.checker.scope import ResultSchema, Scope
from evaldsl.engine.checker.statements.data import current_datasets
from evaldsl.engine.checker.statements.model import chosen_models
from evaldsl.language import nodes
from evaldsl.results.records import Prediction


def check_predict(scope: Scope, node: nodes.Predict) -> plan.Predict:
    file = literals.clause_word(node.clauses, "to")
    path = _output_path(scope, file) if file else None
    models = chosen_models(scope, literals.clause_words(node.clauses, "with"))
    if len(models) > 1:
        hint = Message("common.choices", names=[f"with {model.name}" for model in models])
        raise user_error(Message("engine.predict.which_model"), hint)
    training, *others = current_datasets(scope)
    if others:
        raise user_error(Message("engine.predict.which_table"), Message("engine.predict.one_table"))
    source, options = (
        table_sources.one_source(scope, node.source),
        external_read_options(scope, node.clauses, training)._replace(every_row=True),
    )
    table = table_sources.read_external(scope, source, options, node.source)
    if not len(table):
        raise user_error(Message("data.no_rows", table=table.name), None, node.source.location)
    scope.step.data.append(table_sources.unlabelled_data_used(table))
    [model] = bind_models(scope, models, prediction_context(scope, training, table))
    known = dict.fromkeys(("class_counts", "probabilities", "votes"), model.examples.classes)
    scope.declare_results(literals.clause_word(node.clauses, "as"), [ResultSchema(Prediction, (), known)])
    return plan.Predict(model, source, options, table, path, file.text if file else None)


def _output_path(scope: Scope, file: nodes.Word) -> Path:
    path = scope.environment.folder / file.text.replace("\\", "/")
    with error_location(file.location):
        require_inside(path, file.text)
    if path.suffix.lower() not in WRITABLE_SUFFIXES:
        hint = Message("common.choices", names=list(WRITABLE_SUFFIXES))
        scope.report(file.location, Message("engine.predict.format", file=file.text), hint)
    scope.step.outputs.append((path, file))
    return path


def check_outputs(scope: Scope, inputs: Sequence[Path], outputs: Sequence[tuple[Path, nodes.Word]]) -> None:
    """Report each output file that would overwrite an input of the script or an earlier output."""
    hint = Message("engine.predict.rename")
    for position, (path, word) in enumerate(outputs):
        if any(is_same_file(path, each) for each in inputs):
            scope.report(word.location, Message("engine.predict.is_input", file=word.text), hint)
        elif any(is_same_file(path, earlier) for earlier, _ in outputs[:position]):
            scope.report(word.location, Message("engine.predict.twice", file=word.text), hint)
