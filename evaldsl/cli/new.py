"""`evaldsl new`."""

import os
from argparse import Namespace
from pathlib import Path

from evaldsl.api.running import SCRIPT_SUFFIX
from evaldsl.cli.telling import DONE, tell
from evaldsl.data.reading import read_table
from evaldsl.data.saving import save
from evaldsl.data.sources import File, ReadOptions
from evaldsl.diagnostics import Message, refusal
from evaldsl.engine.starter import starter


def command(options: Namespace) -> int:
    language = options.language or "en"
    table = read_table(File(options.table, str(options.table)), ReadOptions())
    script: Path = options.output or Path(table.name + SCRIPT_SUFFIX)
    if os.path.lexists(script):
        raise refusal(Message("call.exists", file=str(script)), Message("call.name_another"))
    save(script, starter(table, _way(script.parent, options.table), language).encode())
    tell(Message("call.wrote", file=str(script)), language)
    tell(Message("call.next", file=str(script)), language)
    return DONE


def _way(folder: Path, table: Path) -> str:
    try:
        return Path(os.path.relpath(table.parent.resolve() / table.name, folder.resolve())).as_posix()
    except ValueError:  # Another drive.
        return table.resolve().as_posix()
