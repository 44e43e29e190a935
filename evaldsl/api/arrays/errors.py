"""Rewords the checker's errors so that they speak of arguments, and not of a script."""

from collections.abc import Iterator
from contextlib import contextmanager

from evaldsl.diagnostics import Diagnostic, EvaldslError, Location, Message

# The replacement of each message that names script syntax or counts rows from 1. None drops a hint.
REWORDED: dict[str, str | None] = {
    "data.match.classes": "arguments.other_classes",
    "data.target.name_it": None,
    "engine.cost_example": "arguments.use_script",
    "engine.number.level_example": "arguments.level_example",
    "engine.test.fewer": "arguments.fewer",
    "engine.test.fewer_predictions": "arguments.fewer_predictions",
    "estimators.add_group": "arguments.add_groups",
    "estimators.needs_groups": "arguments.needs_groups",
    "estimators.only_text": "arguments.only_text",
    "estimators.unfreeze": "arguments.unfreeze",
    "predictions.bad_sum": "arguments.bad_sum",
    "predictions.many_classes": "arguments.score_shape",
    "predictions.name_columns": "arguments.name_columns",
    "predictions.normalize": "arguments.normalize",
    "predictions.outside": "arguments.outside",
    "predictions.use_confidence": "arguments.score_shape",
    "predictions.use_score": "arguments.use_y_score",
    "rules.give_threshold": "arguments.add_y_pred",
    "rules.in_data": "arguments.add_positive",
    "rules.no_prediction": "arguments.missing",
    "slices.fewer": "arguments.fewer_subgroups",
    "splits.fewer_folds": "arguments.fewer_folds",
    "splits.more_rows": None,
    "splits.other_group": None,
    "splits.usual_folds": "arguments.kinds_of_cv",
}


@contextmanager
def speaking_of_arguments() -> Iterator[None]:
    """Reword any `EvaldslError` that is raised in the block."""
    try:
        yield
    except EvaldslError as error:
        raise EvaldslError(map(_reworded, error.faults)) from error.__cause__


def _reworded(fault: Diagnostic) -> Diagnostic:
    location = Location(fault.location.file) if fault.location and fault.location.file else None
    return Diagnostic(_message(fault.message) or fault.message, fault.hint and _message(fault.hint), location)


def _message(message: Message) -> Message | None:
    key, row = REWORDED.get(message.key, message.key), message.values.get("row")
    position = {"position": row - 1} if isinstance(row, int) else {}
    return Message(key, **{**message.values, **position}) if key else None
