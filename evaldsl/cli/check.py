"""The `evaldsl check` command."""

from argparse import Namespace
from pathlib import Path

from evaldsl.api.scripts import SCRIPT_SUFFIX
from evaldsl.cli.console import ExitStatus, print_message, print_warnings
from evaldsl.cli.run import plan_from, script_argument
from evaldsl.diagnostics import LANGUAGES, Message
from evaldsl.engine.script_files import TABLE_SUFFIXES


def command(options: Namespace) -> ExitStatus:
    source = script_argument(options)
    if isinstance(source, Path) and source.suffix.lower() not in (SCRIPT_SUFFIX, *TABLE_SUFFIXES):
        from evaldsl.classroom.format_check import read_if_submission

        if (text := read_if_submission(source)) is not None:
            return _check_submission(text, source, options.language)
    plan = plan_from(options)
    if plan.questions:
        from evaldsl.api.assignments import check_fairness

        folder = source.parent if isinstance(source, Path) else Path()
        print_warnings(check_fairness(plan, folder), plan.language)
    print_message(Message("call.sound", file=plan.script_name), plan.language)
    return ExitStatus.SUCCESS


def _check_submission(text: str, path: Path, language: str | None) -> ExitStatus:
    from evaldsl.classroom.format_check import check_format

    report = check_format(text, str(path))
    language = language or report.language or LANGUAGES[0]
    for location, remark in report.remarks:
        print_message(Message("marking.format_check.at", location=str(location), remark=remark), language)
    print_message(
        Message("marking.format_check.unreadable" if report.unreadable else "marking.format_check.readable"),
        language,
    )
    return ExitStatus.ERROR if report.unreadable else ExitStatus.SUCCESS
