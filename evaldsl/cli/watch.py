"""The `--watch` option, which runs a script again whenever it, its data or the templates change."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from evaldsl.cli.console import print_error, print_message
from evaldsl.diagnostics import EvaldslError, Message
from evaldsl.engine.checker.driver import ScriptError
from evaldsl.engine.plan import Plan
from evaldsl.engine.table_cache import file_stamp

PAUSE_SECONDS = 0.2


def watch(options: Namespace, build_plan: Callable[[], Plan], run: Callable[[Plan], int]) -> NoReturn:
    """Run until Ctrl-C. After an error, print it and wait for the next change."""
    while True:
        templates = options.templates.rglob("*") if options.templates else ()
        # Files are stamped before they are read, so that a change during the run starts another.
        stamps = _stamps([*filter(None, [options.script]), *templates])
        try:
            plan = build_plan()
            stamps, language = _stamps(plan.inputs) | stamps, plan.language
            run(plan)
        except EvaldslError as error:
            stamps = _stamps(error.inputs if isinstance(error, ScriptError) else ()) | stamps
            language = options.language or error.language
            print_error(error, language)
        print_message(Message("call.watching"), language)
        while _stamps(stamps) == stamps:
            time.sleep(PAUSE_SECONDS)
        time.sleep(PAUSE_SECONDS)  # Let the editor finish saving.


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, ...] | None]:
    return {path: file_stamp(path) for path in paths}
