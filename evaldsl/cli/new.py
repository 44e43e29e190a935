"""The `evaldsl new` command."""

import os
from argparse import Namespace
from pathlib import Path

from evaldsl.api.scripts import SCRIPT_SUFFIX
from evaldsl.api.starter import Decisions, Starter, start_script
from evaldsl.cli.console import ExitStatus, print_message
from evaldsl.cli.progress import progress_bar
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.sources import File
from evaldsl.diagnostics import EvaldslError, Message, user_error

_HINTS_ABOUT_OPTIONS = (
    "data.choose_decimal",
    "data.mark_missing",
    "data.quote_cells",
    "tool_output.choose_header",
)


def command(options: Namespace) -> ExitStatus:
    language = options.language or "en"
    with progress_bar(Message("exports.reading"), language):
        text, name, guess = _start(options, language)
    script: Path = options.output or Path(name + SCRIPT_SUFFIX)
    if os.path.lexists(script):
        raise user_error(Message("call.exists", file=str(script)), Message("call.name_another"))
    save(script, text.encode())
    advice = [] if guess.reason == "asked" else [Message("starter.other_target", file=str(script))]
    wrote, run_it = Message("call.wrote", file=str(script)), Message("call.next", file=str(script))
    for message in (wrote, *guess.describe(), *advice, run_it):
        print_message(message, language)
    return ExitStatus.SUCCESS


def _start(options: Namespace, language: str) -> Starter:
    file = File(options.table, str(options.table))
    folder = options.output.parent if options.output else Path()
    try:
        return start_script(file, folder, language, Decisions(options.target))
    except EvaldslError as error:
        fault = error.faults[0]
        if fault.hint and fault.hint.key in _HINTS_ABOUT_OPTIONS:
            hint = Message("starter.by_hand", file=file.shown, hint=fault.hint)
            raise EvaldslError([fault._replace(hint=hint)]) from None
        raise
