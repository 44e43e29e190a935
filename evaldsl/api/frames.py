"""Gives the measures and the predictions of a script as pandas or polars frames."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from evaldsl.data.label_types import parse_labels, typed_labels
from evaldsl.data.name_matching import find_column
from evaldsl.data.nominal import as_nominal
from evaldsl.diagnostics import Message, user_error
from evaldsl.engine.plan import Plan, Test
from evaldsl.results.flat_tables import MEASURE_COLUMNS, measure_rows, prediction_columns
from evaldsl.results.records import Estimate

if TYPE_CHECKING:
    import polars


def measures_in_pandas(estimates: Sequence[Estimate]) -> Any:
    frame = _pandas().DataFrame(measure_rows(estimates), columns=list(MEASURE_COLUMNS))
    return frame.astype({name: kind for name, kind in MEASURE_COLUMNS.items() if kind is float})


def measures_in_polars(estimates: Sequence[Estimate]) -> "polars.DataFrame":
    import polars

    return polars.DataFrame(list(measure_rows(estimates)), schema=MEASURE_COLUMNS, orient="row")


def predictions(estimates: Sequence[Estimate], values: dict[str, Any], library: str | None) -> Any:
    """Return a frame of every prediction, in which each class has its value in `values`."""
    import polars

    if library not in (None, "pandas", "polars"):
        hint = Message("common.choices", names=['"pandas"', '"polars"'])
        raise user_error(Message("tables.no_library", name=str(library)), hint)
    if not (parts := list(prediction_columns(estimates, values))):
        raise user_error(Message("tables.no_predictions"))
    if library == "polars" or (library is None and not find_spec("pandas")):
        return polars.concat(map(polars.DataFrame, parts), how="diagonal")
    pandas = _pandas()
    return pandas.concat(map(pandas.DataFrame, parts), ignore_index=True)


def class_values(plan: Plan, estimates: Sequence[Estimate]) -> dict[str, Any]:
    """Return the value of each class in a frame: a number or a boolean, if all are that in the data."""
    tests = (step.action for step in plan.steps if isinstance(step.action, Test))
    datasets = (experiment.dataset for test in tests for experiment in test.experiments)
    targets = (as_nominal(find_column(each.table, each.examples.target.name)) for each in datasets)
    has_text = any(isinstance(label, str) for target in targets for label in typed_labels(target))
    texts = list({label: None for each in estimates for label in each.classes or ()})
    return dict(zip(texts, texts if has_text else parse_labels(texts), strict=True))


def _pandas() -> Any:
    if not find_spec("pandas"):
        raise user_error(Message("estimators.not_installed", package="pandas"), Message("tables.use_polars"))
    return import_module("pandas")
