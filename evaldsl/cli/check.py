"""`evaldsl check`."""

from argparse import Namespace

from evaldsl.cli.run import planned
from evaldsl.cli.telling import DONE, tell
from evaldsl.diagnostics import Message


def command(options: Namespace) -> int:
    plan = planned(options)
    tell(Message("call.sound", file=plan.script_name), plan.language)
    return DONE
