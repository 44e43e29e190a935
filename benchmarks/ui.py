"""The web interface answers an edit at once, on a table of course size."""

import json
from functools import partial

from benchmarks.scoreboard import Verdict
from benchmarks.workshop import Shape, Workshop

ERRORS_GOAL, REPORT_GOAL = 50, 150
TABLE = Shape(1000, nominal=4, numeric=4)


def run(shop: Workshop) -> None:
    heading = f"The web interface: from receiving an edit of the first script for {TABLE.rows:,} rows"
    shop.board.table(heading, "edit", "errors", "report", "CPU time")
    edits = partial(shop.python, "-m", "benchmarks.ui_edits", shop.table(TABLE), 3 if shop.quick else 9)
    [taken] = shop.side_by_side(edits)
    for name, (errors, report, cpu) in json.loads(taken.output).items():
        report = "" if report is None else _within(report, REPORT_GOAL)
        shop.board.row(name, _within(errors, ERRORS_GOAL), report, f"{cpu:.0f} ms")


def _within(milliseconds: float, goal: int) -> Verdict:
    return Verdict(f"{milliseconds:.0f} ms (at most {goal})", milliseconds <= goal)
