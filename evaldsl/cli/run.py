"""The `evaldsl run` command."""

import sys
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from evaldsl.api import scripts
from evaldsl.api.output_checks import check_chart_folder, check_output
from evaldsl.api.results import Results
from evaldsl.cli.console import ExitStatus, print_error, print_message
from evaldsl.cli.progress import progress_bar
from evaldsl.diagnostics import EvaldslError, Message, error_language, user_error
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker import driver
from evaldsl.engine.checker.statements.settings import language_of
from evaldsl.engine.plan import Plan


def command(options: Namespace) -> ExitStatus:
    if options.watch:
        from evaldsl.cli.watch import watch

        script_argument(options)
        watch(options, lambda: plan_from(options), lambda plan: _run(plan, options))
    return _run(plan_from(options), options)


def script_argument(options: Namespace) -> Path | str:
    if (options.script is None) == (options.text is None):
        raise user_error(
            Message("call.one_script"), Message("call.see_help", command=f"evaldsl {options.command}")
        )
    script: Path | str = options.script or options.text
    return script


def plan_from(options: Namespace) -> Plan:
    script, environment = scripts.parse_script(
        script_argument(options), Environment(language=options.language)
    )
    with progress_bar(Message("exports.reading"), options.language or language_of(script)):
        return driver.check(script, environment)


def _run(plan: Plan, options: Namespace) -> ExitStatus:
    with error_language(plan.language):
        for path in options.outputs:
            check_output(path, plan, options.templates)
        if options.figures:
            check_chart_folder(options.figures)
    with progress_bar(Message("call.working"), plan.language) as progress:
        results = scripts.execute(plan, options.jobs, options.cluster, progress)
    status = ExitStatus.SUCCESS if results.passed else ExitStatus.REQUIREMENT_MISSED
    try:
        _show(results, options.json)
    finally:  # The files are wanted even if the reader of the pipe has left.
        writers = [(options.figures, partial(_save_charts, results))] if options.figures else []
        writers += [(path, partial(_save_report, results, options)) for path in options.outputs]
        saved = [_try_to_write(path, write, results.language) for path, write in writers]
    return status if all(saved) else ExitStatus.ERROR


def _show(results: Results, as_json: bool) -> None:
    if as_json:
        sys.stdout.write(results.to_json())
    else:
        from evaldsl.report.renderers.terminal import print_document

        print_document(results.document(brief=True), sys.stdout)
    sys.stdout.flush()


def _save_charts(results: Results, folder: Path) -> Message:
    has_charts = bool(results.save_figures(folder))
    return Message("exports.wrote_charts" if has_charts else "exports.no_charts", folder=str(folder))


def _save_report(results: Results, options: Namespace, path: Path) -> Message:
    figures = options.figures if path.suffix.lower() == ".md" else None
    results.save(path, options.templates, pdf_engine=options.pdf_engine, figures=figures)
    return Message("call.wrote", file=str(path))


def _try_to_write(path: Path, write: Callable[[Path], Message], language: str) -> bool:
    """Report a failure instead of raising it, so that the other outputs are still written."""
    try:
        with progress_bar(Message("exports.writing", file=str(path)), language):
            confirmation = write(path)
    except EvaldslError as error:
        print_error(error, language)
        return False
    print_message(confirmation, language)
    return True
