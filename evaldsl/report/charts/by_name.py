"""The charts that can be asked for by name."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from evaldsl.diagnostics import Message, suggestion, user_error
from evaldsl.report.charts import selection
from evaldsl.report.charts.confusion_heat_map import heat_maps
from evaldsl.report.charts.fold_spread import fold_charts
from evaldsl.report.charts.learning_curve import learning_curves
from evaldsl.report.charts.model_intervals import interval_charts
from evaldsl.report.charts.pairwise_differences import difference_charts
from evaldsl.report.charts.score_curves import SCORE_CHARTS, score_chart
from evaldsl.report.charts.subgroup_intervals import subgroup_charts
from evaldsl.report.charts.tuning_curve import tuning_charts
from evaldsl.report.document import Picture
from evaldsl.report.grouping import case_of, group_pairs, names_of, split_by_measure
from evaldsl.results.records import Entry, Estimate


class Chart(NamedTuple):
    """`pictures` takes one statement's results of this kind. It gives none if the chart does not apply."""

    kind: str
    pictures: Callable[[Sequence[Any]], list[Picture]]


def _learning_curves(estimates: Sequence[Estimate]) -> list[Picture]:
    return learning_curves(*selection.with_styles([each for each in estimates if each.curve], estimates))


CHARTS = {
    **{name: Chart("estimate", partial(score_chart, name)) for name in SCORE_CHARTS},
    "tuning": Chart("estimate", tuning_charts),
    "intervals": Chart("estimate", interval_charts),
    "folds": Chart("estimate", fold_charts),
    "matrix": Chart("estimate", lambda estimates: heat_maps([each for each in estimates if each.confusion])),
    "curve": Chart("estimate", _learning_curves),
    "slices": Chart("estimate", subgroup_charts),
    "differences": Chart(
        "comparison",
        lambda pairs: [one for some in split_by_measure(pairs) for one in difference_charts(some)],
    ),
    "ranking": Chart(
        "ranking", lambda rankings: [one for each in rankings for one in selection.for_ranking(each)]
    ),
    "tree": Chart(
        "description", lambda models: [one for each in models for one in selection.for_description(each)]
    ),
}


def find_chart(entries: Sequence[Entry], chart: str, names: Sequence[str]) -> Callable[[str], Any]:
    """Return the `figure` of the only such chart of the results that have all the names."""
    if chart not in CHARTS:
        raise user_error(Message("tables.no_chart", name=str(chart)), suggestion(str(chart), CHARTS))
    kind, pictures_of = CHARTS[chart]
    if chart == "slices" and (column := _subgroup_column(entries, names)) is not None:
        pictures_of = partial(subgroup_charts, column=column)
        names = [name for name in names if name != column]
    groups = group_pairs(
        ((position, case_of(each) if isinstance(each, Estimate) else None), each)
        for position, entry in enumerate(entries)
        for each in entry.results
        if each.kind == kind and set(names) <= names_of(each)
    )
    pictures = [picture for group in groups.values() for picture in pictures_of(group)]
    if len(pictures) > 1:
        cause = Message("tables.many_charts", name=chart, count=len(pictures))
        raise user_error(cause, Message("tables.name_one", name=chart))
    if not pictures or not pictures[0].figure:
        key = "tables.nothing_named" if names and not groups else "tables.not_drawn"
        raise user_error(
            Message(key, name=chart, names=names), Message("tables.chart_needs") if groups else None
        )
    return pictures[0].figure


def _subgroup_column(entries: Sequence[Entry], names: Sequence[str]) -> str | None:
    """Return the last of the names that is a column of some test's `by`."""
    estimates = [each for entry in entries for each in entry.results if isinstance(each, Estimate)]
    columns = {column for each in estimates for column in each.slices or ()}
    return next((name for name in reversed(names) if name in columns), None)
