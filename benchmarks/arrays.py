"""`evaldsl.evaluate`, with every interval, against scikit-learn's point estimates of the same metrics."""

import json
from functools import partial

from benchmarks.scoreboard import Verdict, at_least, megabytes, seconds
from benchmarks.workshop import Shape, Workshop

ROWS = 1_000_000
TOLERANCE = 1e-4
"""The calibration slope is found by iteration, so the two libraries differ in its later digits."""


def run(shop: Workshop) -> None:
    shape = Shape(shop.rows(ROWS), nominal=0, numeric=1, scores=2)
    job = partial(shop.python, "-m", "benchmarks.arrays_job", shop.table(shape))
    ours, theirs = shop.side_by_side(partial(job, "evaldsl"), partial(job, "scikit-learn"))
    own, other = json.loads(ours.output), json.loads(theirs.output)
    agreeing = sum(abs(own[name] - value) <= TOLERANCE for name, value in other.items())
    columns = ("evaldsl", "its memory", "scikit-learn", "times as fast", "metrics that agree")
    shop.board.table("From Python: every metric of a column of scores", "job", *columns)
    shop.board.row(
        f"`evaluate`, {shape.rows:,} scores",
        seconds(ours),
        megabytes(ours),
        seconds(theirs),
        at_least(theirs.seconds / ours.seconds, 1),
        Verdict(f"{agreeing} of {len(own)}", agreeing == len(own)),
    )
