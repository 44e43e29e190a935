"""Works out how a model classified each new instance: naive Bayes' factors, or the nearest neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.table import Column, Examples
from evaldsl.formula import Calculation
from evaldsl.learners.base import Model
from evaldsl.learners.bayes.gaussian import Gaussians
from evaldsl.learners.bayes.learner import BayesModel
from evaldsl.learners.fold_counts import value_table
from evaldsl.learners.knn.distance import Queries, cells_of
from evaldsl.learners.knn.learner import NeighboursModel
from evaldsl.learners.model_summary import AttributeTest
from evaldsl.results.learner_calculations import BayesWorking, NeighboursWorking, Normals
from evaldsl.results.records import Neighbour, PredictedInstance, Prediction
from evaldsl.results.references import Keys
from evaldsl.stats.bayes_formulas import BayesCounts, bayes_working
from evaldsl.stats.neighbour_formulas import ComparedValues, distance_working, votes_working

MAX_WORKED = 50
"""The most instances of one `predict` that are worked out."""
MAX_STORED, MAX_STORED_CELLS = 200, 20_000
"""The most training instances, and values in them, for which kNN gives every distance."""


def prediction_workings(
    model: Model, examples: Examples, features: Sequence[Column], rows: int, is_shown: bool
) -> tuple[BayesWorking | NeighboursWorking, ...]:
    """Return the first instances' workings. Unless they are shown, only those that a question may need."""
    first = np.arange(min(rows, MAX_WORKED))
    own, new = model.unwrapped([column.take(first) for column in features])
    stored = len(examples.target.values)
    is_small = stored <= MAX_STORED and stored * len(new) <= MAX_STORED_CELLS
    if not (isinstance(own, BayesModel) or (isinstance(own, NeighboursModel) and (is_shown or is_small))):
        return ()
    training = tuple(model.unwrapped(examples.features)[1])
    if isinstance(own, BayesModel):
        return tuple(_bayes_workings(own, training, examples.target, new, first))
    compared = _compared_values(own.queries(new, first), training, stored) if is_small else repeat(None)
    return tuple(
        NeighboursWorking(own.k, *found, training, examples.target, values)
        for found, values in zip(own.neighbours(new, first), compared, strict=False)
    )


def with_neighbours(
    instance: PredictedInstance, working: BayesWorking | NeighboursWorking
) -> PredictedInstance:
    """Add kNN's distances, neighbours and votes to a prediction, if it has them."""
    if not (isinstance(working, NeighboursWorking) and working.compared):
        return instance
    distances = distance_working(working.compared).values["distance"].tolist()
    return replace(
        instance,
        distances=tuple(distances),
        neighbours=tuple(Neighbour(row + 1, distances[row]) for row in working.rows.tolist()),
        votes={label: working.labels.count(label) for label in working.target.labels or ()},
    )


def working_of(made: Prediction, keys: Keys) -> BayesWorking | NeighboursWorking | None:
    """Return the working of the instance to which these keys lead."""
    is_worked = keys[0] == "instances" and len(keys) > 2 and int(keys[1]) < len(made.workings)
    return made.workings[int(keys[1])] if is_worked else None


def calculation_of(made: Prediction, keys: Keys) -> Calculation | None:
    """Return the steps to the value at these keys, if it can be calculated by hand."""
    match working_of(made, keys), keys[2:]:
        case BayesWorking() as working, ("probabilities", str(label)):
            return bayes_working(working.counts, list(made.class_counts).index(label))
        case NeighboursWorking() as working, ("votes", label):
            return votes_working(np.array(working.labels) == label)
        case NeighboursWorking(compared=ComparedValues() as values), ("distances", *row):
            return distance_working(values, *map(int, row))
        case NeighboursWorking(compared=ComparedValues() as values, rows=rows), (
            "neighbours",
            at,
            "distance",
        ):
            return distance_working(values, int(rows[int(at)]))
    return None


def _compared_values(queries: Queries, training: Sequence[Column], rows: int) -> Iterator[ComparedValues]:
    nominal = np.array([not column.is_numeric for column in training], dtype=bool)
    stored = cells_of(training, np.arange(rows))
    for cells, low, width in zip(queries.cells, queries.low, queries.width, strict=True):
        with np.errstate(all="ignore"):  # The learner keeps its numbers halved.
            values = ComparedValues.of(2 * cells, 2 * stored, 2 * low, 2 * (low + width), nominal)
        yield values


@np.errstate(all="ignore")
def _normals(gaussians: Gaussians, column: Column, target: Column) -> Normals:
    known = np.isfinite(column.values) & ~target.missing()
    values, classes, count = column.values[known], target.values[known], len(gaussians.mean)
    rows = np.bincount(classes, minlength=count)
    means = np.bincount(classes, values, count) / rows
    deviations = np.sqrt(np.bincount(classes, (values - means[classes]) ** 2, count) / (rows - 1))
    mean, deviation = gaussians.in_units()
    return Normals(gaussians.step.item(), mean.ravel(), deviation.ravel(), means, deviations)


def _bayes_workings(
    model: BayesModel, training: Sequence[Column], target: Column, new: Sequence[Column], rows: Ints
) -> Iterator[BayesWorking]:
    nominal, numeric, normals = [], [], {}
    for trained, column, estimate in zip(training, new, model.estimates, strict=True):
        if isinstance(estimate, Gaussians):
            normals[column.name] = _normals(estimate, trained, target)
            with np.errstate(all="ignore"):
                numeric.append((column, estimate.likelihoods(column.values, None, model.weka_tails)))
        else:
            nominal.append((column, value_table(trained, target)[:, 1:]))

    def by_class(columns: list[np.ndarray]) -> np.ndarray:
        return np.reshape(columns, (len(columns), len(model.counts))).T

    for row in rows:
        labelled = [(column, table) for column, table in nominal if column.values[row] >= 0]
        measured = [(column, table) for column, table in numeric if np.isfinite(column.values[row])]
        counts = BayesCounts(
            model.counts,
            by_class([table[:, column.values[row]] for column, table in labelled]),
            by_class([table.sum(axis=1) for _, table in labelled]),
            np.array([table.shape[1] for _, table in labelled]),
            by_class([table[:, row] for _, table in measured]),
        )
        used = {column.name for column, _ in (*labelled, *measured)}
        yield BayesWorking(
            counts,
            tuple(AttributeTest(c.name, "=", (c.labels or ())[c.values[row]]) for c, _ in labelled),
            tuple(AttributeTest(c.name, "=", float(c.values[row])) for c, _ in measured),
            tuple(column.name for column in new if column.name not in used),
            tuple(normals[column.name] for column, _ in measured),
        )
