"""What a command says beside its report, on standard error."""

import sys

from evaldsl.diagnostics import EvaldslError, Message, say
from evaldsl.diagnostics.faults import printable

DONE, MISSED, FAULT = 0, 1, 2


def tell(message: Message, language: str) -> None:
    print(printable(say(message, language)), file=sys.stderr, flush=True)


def complain(error: EvaldslError, language: str | None) -> None:
    """In the language asked for, else in the script's."""
    print(EvaldslError(error.faults, language or error.language), file=sys.stderr, flush=True)
