"""Loads what a live report needs while the user is still choosing a file."""

from contextlib import suppress
from pathlib import Path

from evaldsl.api.preview import preview
from evaldsl.api.session import Session
from evaldsl.learners.oner import buckets
from evaldsl.runtime.process_state import hidden_from_peak_memory

SCRIPT = "data weather.numeric; model oner; model bayes; model tree; test kfold 5; compare"


def warm_up() -> None:
    """Run a small script, which imports the charts and loads the machine code of OneR.

    A single run is not worth that code, but a long session is, and would otherwise pause for it later.
    """
    with hidden_from_peak_memory():
        with suppress(ImportError):  # Small tables do not need Numba, so they work even if it is broken.
            buckets.RUNNER.compile_from_now_on()
        session = Session(Path("warm-up.eval"))
        preview(session.run(session.check(SCRIPT)))
