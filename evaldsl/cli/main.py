"""Dispatches a command, and turns any exception into a message and an exit status."""

import atexit
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from evaldsl.api.failures import failures_explained
from evaldsl.cli.arguments import language_in, parse_arguments
from evaldsl.cli.console import ExitStatus, print_error, print_message
from evaldsl.diagnostics import EvaldslError, Message
from evaldsl.runtime.interrupts import raise_on_interrupt
from evaldsl.runtime.process_state import configure_command_line


def start() -> NoReturn:
    """Run the `evaldsl` command in a process of its own, and exit with its status."""
    configure_command_line(sys.argv[1:])
    statuses: list[ExitStatus] = []
    atexit.register(_exit_now, statuses)  # The first to be registered is the last to run.
    statuses.append(main(sys.argv[1:]))
    if statuses == [ExitStatus.INTERRUPTED]:
        _exit_now(statuses)  # Python would wait for the folds that are still running.
    sys.exit(statuses[0])


def _exit_now(statuses: list[ExitStatus]) -> None:
    """Exit without finalising every module and table, which would only cost time."""
    if statuses:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        os._exit(statuses[0])


def _import_command(name: str) -> Callable[[Namespace], ExitStatus]:
    """Import only the command that was given, so that `--help` loads no heavy library."""
    match name:
        case "run":
            from evaldsl.cli.run import command
        case "check":
            from evaldsl.cli.check import command
        case "new":
            from evaldsl.cli.new import command
        case "assign":
            from evaldsl.cli.assign import command
        case "grade":
            from evaldsl.cli.grade import command
        case "ui":
            from evaldsl.cli.ui import command
    return command


def main(arguments: Sequence[str]) -> ExitStatus:
    language = language_in(arguments)
    try:
        with failures_explained(BrokenPipeError):
            try:
                options = parse_arguments(arguments, language or "en")
                command = _import_command(options.command)
                raise_on_interrupt()
                return command(options)
            finally:
                sys.stdout.flush()
    except EvaldslError as error:
        print_error(error, language)
    except KeyboardInterrupt:
        print_message(Message("call.stopped"), language or "en")
        return ExitStatus.INTERRUPTED
    except BrokenPipeError:
        with suppress(OSError):
            sys.stdout.close()
    return ExitStatus.ERROR
