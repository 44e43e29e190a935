"""Names of models, tables, measures and table columns, as reports show them."""

from collections.abc import Iterable

from evaldsl.data.io.sources import PASTED
from evaldsl.diagnostics import Message
from evaldsl.report.document import Capitalised
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Comparison, Estimate, Ranking
from evaldsl.stats.measures import MEASURES


def model_label(estimate: Estimate) -> str:
    return shorten(estimate.model or estimate.name or "")


def column_heading(key: str) -> Message:
    return Message(f"report.column.{key}")


def column_headings(*keys: str) -> tuple[Message, ...]:
    return tuple(map(column_heading, keys))


def table_name(name: str) -> Message:
    return Message("report.data.pasted" if name == PASTED else "report.data.named", name=shorten(name))


def table_subject(name: str) -> Message:
    """Return the table's name in a form that can be the subject of a sentence."""
    return Message("report.data.subject_" + ("pasted" if name == PASTED else "file"), table=shorten(name))


def measure_name(key: str) -> Message:
    return Message(f"measures.{key}")


def averaged_name(key: str, has_positive: bool) -> Message:
    """Return the measure's name, which says "macro-averaged" if no positive class gives its value."""
    if has_positive or MEASURES[key].averaging != "positive":
        return measure_name(key)
    return Message("report.macro_average", measure=measure_name(key))


def estimated_name(key: str, estimates: Iterable[Estimate]) -> Message:
    """Return the measure's name, which says "macro-averaged" if it is so for all these estimates."""
    return averaged_name(key, any(each.positive is not None for each in estimates))


def compared_name(result: Comparison | Ranking) -> Message:
    return averaged_name(result.measure, result.has_positive)


def measure_value(key: str, value: float | None) -> Message:
    """Return a value in the measure's own style, as a part of a sentence."""
    style = {"percent": "percent", "": "total"}.get(measure_style(key), "decimal")
    return Message(f"primary_measure.value.{style}", value=value)


def method_name(name: str) -> Message:
    """Return the name of a method for confidence intervals."""
    return Message(f"methods.{name}")


def significance_test_name(name: str) -> Message:
    return Message(f"methods.test.{name}")


def measure_style(key: str) -> str:
    return MEASURES[key].number_style


def section_title(title: Message, name: str | None) -> Message:
    """Return the title, with the result's `as` name if it has one."""
    return Capitalised(title if name is None else Message("report.named", title=title, name=shorten(name)))
