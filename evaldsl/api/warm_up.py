"""Loads what a live report needs while the user is still choosing a file."""

from contextlib import suppress
from pathlib import Path

from evaldsl.api.preview import preview
from evaldsl.api.session import Session
from evaldsl.evaluation.profiling import BACKGROUND_WORK
from evaldsl.learners.oner import buckets

SCRIPT = "data weather.numeric; model oner; model bayes; model tree; test kfold 5; compare"


def warm_up() -> None:
    """Run a small script, which imports the charts and loads the machine code of OneR.

    Loading Numba does not pay for one small run. It does for many edits, which would pause for it later.
    """
    with BACKGROUND_WORK:
        with suppress(ImportError, OSError):  # Small tables work even if Numba is broken.
            buckets.RUNNER.compile_from_now_on()
        session = Session(Path("warm-up.eval"))
        preview(session.run(session.check(SCRIPT)))
