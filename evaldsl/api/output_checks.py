"""Rejects the output paths that cannot be written, or that would overwrite an input."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from evaldsl.data.io.files import is_same_file
from evaldsl.diagnostics import Message, user_error
from evaldsl.engine.plan import Plan

TABLE_FORMATS = (".csv", ".xlsx")


def check_output(path: Path, plan: Plan, templates: Path | None) -> None:
    """Reject an unknown format, a path that is one of the inputs, or a missing template folder."""
    from evaldsl.report.renderers.formats import FORMATS

    if path.suffix.lower() not in (suffixes := [*FORMATS, ".json", *TABLE_FORMATS]):
        raise user_error(Message("call.no_format", file=str(path)), Message("common.choices", names=suffixes))
    if any(is_same_file(path, each) for each in plan.inputs):
        raise user_error(Message("engine.predict.is_input", file=str(path)), Message("engine.predict.rename"))
    if templates is not None and not templates.is_dir():
        raise user_error(Message("call.no_templates", folder=str(templates)))
    if templates is not None:
        from evaldsl.report.renderers.templates import template_files

        if any(is_same_file(path, each) for each in template_files(templates)):
            raise user_error(Message("call.is_template", file=str(path)), Message("call.name_another"))


def check_chart_folder(folder: Path) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise user_error(
            Message("exports.not_a_folder", folder=str(folder)), Message("exports.name_a_folder")
        )


def check_charts(charts: Iterable[Path], plan: Plan, reports: Sequence[Path] = ()) -> None:
    """Reject a chart's file that is one of the inputs or one of the reports."""
    for chart in charts:
        for key, others in (("exports.chart_is_input", plan.inputs), ("exports.chart_is_report", reports)):
            if any(is_same_file(chart, other) for other in others):
                raise user_error(Message(key, file=str(chart)), Message("exports.choose_another"))
