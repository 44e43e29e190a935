"""Predicts the classes of new rows with a model trained on all the labelled rows."""

import numpy as np

from evaldsl.data.nominal import label_counts
from evaldsl.data.table import Column, Table
from evaldsl.evaluation.fold_runner import BoundModel
from evaldsl.evaluation.profiling import fit_on_all_rows
from evaldsl.learners.base import Outputs
from evaldsl.results.estimates.warnings import convergence_warnings, threshold_warnings
from evaldsl.results.prediction_calculations import prediction_workings, with_neighbours
from evaldsl.results.records import PredictedInstance, Prediction

MAX_LISTED = 1000
"""The most predictions that a result lists when they go to no file."""


def predict_rows(
    bound: BoundModel, table: Table, file: str | None, with_working: bool
) -> tuple[Prediction, list[Column]]:
    """Return the result, and the columns to add to the new rows."""
    classes, rows = bound.examples.classes + bound.appended, len(table)
    model, features = fit_on_all_rows(bound), bound.test_features or ()
    outputs = model.classify(features, np.arange(rows))
    predicted = Column("predicted", outputs.predicted.astype(np.int32), classes)
    columns = [predicted]
    if outputs.probabilities is not None:
        columns += [
            Column(f"p_{label}", values)
            for label, values in zip(classes, outputs.probabilities.T, strict=False)
        ]
    counts = dict(zip(classes, label_counts(predicted).tolist(), strict=True))
    notices = (*convergence_warnings(outputs.unconverged, 1), *threshold_warnings(outputs.unreached, 1))
    chosen = {} if outputs.choices is None else outputs.choices[0]
    threshold = chosen.get("threshold", bound.learner.threshold)
    listed = np.arange(0 if file else min(rows, MAX_LISTED))
    is_worked = with_working or file is None
    workings = prediction_workings(model, bound.examples, features, rows, with_working) if is_worked else ()
    instances = [_instance(outputs, row, classes) for row in listed.tolist()]
    instances[: len(workings)] = map(with_neighbours, instances, workings)
    return Prediction(
        notices=notices,
        model=bound.name,
        rows=rows,
        file=file,
        class_counts=counts,
        threshold=threshold,
        instances=tuple(instances) or None,
        columns=table.take(listed).columns,
        workings=workings,
    ), columns


def _instance(outputs: Outputs, row: int, classes: tuple[str, ...]) -> PredictedInstance:
    shares = outputs.probabilities
    by_class = None if shares is None else dict(zip(classes, shares[row].tolist(), strict=False))
    return PredictedInstance(classes[outputs.predicted[row]], by_class)
