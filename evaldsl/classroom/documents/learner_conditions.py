"""The conventions of 1R, naive Bayes and kNN that a key rests on, since books differ in them."""

from collections.abc import Iterator

from evaldsl.diagnostics import Message
from evaldsl.report.sections.model_text import test_text
from evaldsl.results.learner_calculations import BayesWorking, NeighboursWorking
from evaldsl.results.prediction_calculations import working_of
from evaldsl.results.records import Description, Prediction
from evaldsl.results.references import Keys


def description_conditions(described: Description, keys: Keys) -> Iterator[Message]:
    for name, errors in (described.attributes or {}).items():
        if errors.min_bucket is not None and (keys[0] != "attributes" or keys[1] == name):
            yield Message("workings.given.min_bucket", size=errors.min_bucket)


def prediction_conditions(made: Prediction, keys: Keys) -> Iterator[Message]:
    working = working_of(made, keys)
    if isinstance(working, BayesWorking):
        yield Message("workings.given.bayes")
        for test, densities in zip(working.numeric, working.counts.densities.T.tolist(), strict=True):
            for label, density in zip(made.class_counts, densities, strict=False):
                yield Message("workings.given.density", value=test_text(test), label=label, density=density)
    elif working:
        yield from _distance_conditions(working)
        if keys[2] != "distances":
            yield Message("workings.given.neighbours", k=working.k)


def _distance_conditions(working: NeighboursWorking) -> Iterator[Message]:
    yield Message("workings.given.euclidean")
    numeric = [column.name for column in working.features if column.is_numeric]
    if len(numeric) < len(working.features):
        yield Message("workings.given.nominal")
    if values := working.compared:
        for name, low, high in zip(numeric, values.lowest.tolist(), values.highest.tolist(), strict=True):
            yield Message("workings.given.range", attribute=name, low=low, high=high)
    elif numeric:
        yield Message("workings.given.ranges")
    if values and values.has_missing:
        yield Message("workings.given.missing")
