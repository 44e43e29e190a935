"""The table of predictions for new instances, and the item `working` after `predict`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import isclose, isfinite

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.diagnostics import Message, Text
from evaldsl.report.document import Block, Cell, Number, Rows, Table
from evaldsl.report.equation_builder import build_equations
from evaldsl.report.labels import column_heading
from evaldsl.report.sections.context import ReportContext
from evaldsl.report.sections.instance_tables import MAX_CELL_LENGTH, attribute_columns
from evaldsl.report.sections.layout import (
    MAX_ASKED_ROWS,
    TableColumn,
    in_groups,
    limited_table,
    table_from_columns,
)
from evaldsl.report.sections.model_text import test_text
from evaldsl.report.sections.remarks import aside
from evaldsl.report.text_formatting import shorten
from evaldsl.results.learner_calculations import BayesWorking, NeighboursWorking
from evaldsl.results.records import Prediction
from evaldsl.stats.bayes_formulas import bayes_working, density_working
from evaldsl.stats.neighbour_formulas import distance_working

MAX_ATTRIBUTES = 6
MAX_HEADING = 16
MAX_CLASSES = 4
"""With more classes, a prediction shows only its own class's probability, and a working is in parts."""


def predictions_table(made: Prediction) -> Table:
    instances = made.instances or ()
    positions = np.arange(len(instances))
    columns: list[TableColumn] = [
        (Message("instances.column.instance"), [Number(int(row) + 1, "plain") for row in positions]),
        *attribute_columns(made.columns[:MAX_ATTRIBUTES], positions),
        (column_heading("predicted"), [shorten(each.predicted, MAX_CELL_LENGTH) for each in instances]),
    ]
    notes = _attributes_note(len(made.columns))
    shares = [each.probabilities or {} for each in instances]
    if len(shares[0]) > MAX_CLASSES:
        own = [Number(each.get(at.predicted), "3") for each, at in zip(shares, instances, strict=True)]
        columns.append((Message("instances.column.probability"), own))
        notes.append(Message("instances.mistakes.probability"))
    else:
        are_distinct = len({shorten(label, MAX_HEADING) for label in shares[0]}) == len(shares[0])
        for label in shares[0]:
            name = shorten(label, MAX_HEADING) if are_distinct else shorten(label)
            heading = Message("workings.column.probability_of", label=name)
            columns.append((heading, [Number(each[label], "3") for each in shares]))
    if made.rows > len(instances):
        notes.append(Message("workings.first_predictions", shown=len(instances), total=made.rows))
    caption = Message("workings.predictions", model=shorten(made.model))
    return table_from_columns(caption, columns, notes, MAX_ASKED_ROWS)


def _attributes_note(total: int) -> list[Message]:
    is_cut = total > MAX_ATTRIBUTES
    return [Message("workings.first_attributes", shown=MAX_ATTRIBUTES, total=total)] if is_cut else []


def working_blocks(predictions: Sequence[Prediction], context: ReportContext) -> Iterator[Block]:
    (made,) = predictions
    for number, working in enumerate(made.workings, 1):
        if isinstance(working, BayesWorking):
            yield from _density_blocks(working, number, list(made.class_counts), context)
            yield from _bayes_tables(working, number, list(made.class_counts), context)
        else:
            yield _neighbours_table(working, number, context)
            if working.compared and number == 1:
                row = int(working.rows[0])
                title = Message("workings.neighbours.distance", number=number, row=row + 1)
                yield build_equations(distance_working(working.compared, row), title)
    if made.rows > len(made.workings):
        yield from aside([Message("workings.first_worked", shown=len(made.workings), total=made.rows)])


def _defined(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def _sample_densities(working: BayesWorking) -> Floats:
    pairs = zip(working.numeric, working.normals, strict=True)
    columns = [normals.sample_densities(float(test.value or 0)) for test, normals in pairs]
    return np.reshape(columns, working.counts.densities.shape[::-1]).T


def _density_blocks(
    working: BayesWorking, number: int, classes: Sequence[str], context: ReportContext
) -> Iterator[Block]:
    """Yield each density with the values that it comes from, and the calculation of the report's first."""
    if not working.numeric:
        return
    rows: Rows = []
    plain = _sample_densities(working)
    for at, (test, normals) in enumerate(zip(working.numeric, working.normals, strict=True)):
        of_model = normals.means, normals.deviations, working.counts.densities[:, at]
        of_sample = normals.sample_means, normals.sample_deviations, plain[:, at]
        for position, values in enumerate(zip(*of_model, *of_sample, strict=True)):
            first: list[Cell] = (
                ["", ""] if position else [test_text(test), Number(_defined(normals.precision))]
            )
            label = shorten(classes[position], MAX_CELL_LENGTH)
            rows.append([*first, label, *(Number(_defined(value)) for value in values)])
    header: list[Text] = [Message("workings.column.value"), "δ", column_heading("class"), "μ", "σ"]
    header += [Message("workings.column.density"), "m", "s", Message("workings.column.sample_density")]
    notes = context.once(Message("workings.bayes.density"), Message("workings.bayes.sample_density"))
    yield limited_table(
        Message("workings.bayes.densities", number=number), header, rows, notes, MAX_ASKED_ROWS
    )
    test, normals, densities = working.numeric[0], working.normals[0], working.counts.densities[:, 0]
    best, value = int(densities.argmax()), normals.rounded(float(test.value or 0))
    steps = density_working(value, normals.precision, normals.means[best], normals.deviations[best])
    # Far from every mean, the model uses a floor in place of the formula.
    if notes and isclose(steps.value("density"), densities[best], rel_tol=1e-6):
        title = Message("workings.bayes.density_of", value=test_text(test), label=shorten(classes[best]))
        yield build_equations(steps, title)


def _bayes_tables(
    working: BayesWorking, number: int, classes: Sequence[str], context: ReportContext
) -> Iterator[Table]:
    """Yield the factors in rows and the classes in columns, as textbooks lay them out."""
    notes = context.once(Message("workings.bayes.method"))
    if working.missing:
        notes.append(Message("workings.bayes.missing", attributes=list(map(shorten, working.missing))))
    names = [
        Message("workings.bayes.prior"),
        *map(test_text, (*working.nominal, *working.numeric)),
        *(Message(f"workings.bayes.{key}") for key in ("product", "probability")),
        Message("workings.bayes.unrounded" if working.numeric else "workings.bayes.unsmoothed"),
    ]
    for positions in in_groups(range(len(working.counts.class_rows)), MAX_CLASSES):
        columns = [_bayes_column(working, position) for position in positions]
        rows: Rows = [list(row) for row in zip(names, *columns, strict=True)]
        header: list[Text] = [
            Message("workings.column.factor"),
            *(shorten(classes[at], MAX_CELL_LENGTH) for at in positions),
        ]
        yield Table(Message("workings.bayes.caption", number=number), header, rows, [len(rows) - 2], notes)
        notes = []


def _bayes_column(working: BayesWorking, position: int) -> list[Cell]:
    counts = working.counts
    plain = counts._replace(densities=_sample_densities(working))
    steps, unsmoothed = bayes_working(counts, position), bayes_working(plain, position, is_smoothed=False)
    tops = [counts.class_rows[position], *counts.matching[position]]
    bottoms = [counts.class_rows.sum(), *counts.known[position]]
    added = [len(counts.class_rows), *counts.value_counts]
    values = [steps.value("own_prior"), *steps.values.get("own_likelihoods", ())]
    return [
        *(
            Message(
                "workings.bayes.fraction",
                top=int(top),
                bottom=int(bottom),
                added=int(more),
                value=float(value),
            )
            for top, bottom, more, value in zip(tops, bottoms, added, values, strict=True)
        ),
        *(Number(float(density)) for density in counts.densities[position]),
        Number(steps.value("own_product")),
        *(Number(_defined(each.value("posterior")), "4") for each in (steps, unsmoothed)),
    ]


def _neighbours_table(working: NeighboursWorking, number: int, context: ReportContext) -> Table:
    labels = working.labels
    listed = working.rows[:MAX_ASKED_ROWS]
    columns: list[TableColumn] = [
        (Message("workings.column.neighbour"), [Number(int(row) + 1, "plain") for row in listed]),
        *attribute_columns(working.features[:MAX_ATTRIBUTES], listed),
        (column_heading("class"), [shorten(label, MAX_CELL_LENGTH) for label in labels[: len(listed)]]),
        (
            Message("workings.column.distance"),
            [Number(float(d), "4") for d in working.distances[: len(listed)]],
        ),
    ]
    votes = [
        Message("workings.neighbours.vote", count=count, label=shorten(label))
        for label, count in Counter(labels).most_common()
    ]
    notes = [Message("workings.neighbours.votes", votes=votes)]
    if len(labels) > working.k:
        notes.append(Message("workings.neighbours.ties", k=working.k))
    notes += context.once(Message("workings.neighbours.method"), *_attributes_note(len(working.features)))
    if len(labels) > MAX_ASKED_ROWS:
        notes.append(Message("instances.mistakes.cut", shown=MAX_ASKED_ROWS, total=len(labels)))
    caption = Message("workings.neighbours.caption", number=number)
    return table_from_columns(caption, columns, notes, MAX_ASKED_ROWS)
