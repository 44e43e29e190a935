"""The first run after installing, when nothing has been compiled, against Weka and scikit-learn."""

from tempfile import TemporaryDirectory

from benchmarks import peers
from benchmarks.scoreboard import at_least, at_most, seconds
from benchmarks.timing import Job, Taken, quickest
from benchmarks.workshop import Shape, Workshop

SMALL = Shape(1_500, nominal=0, numeric=19, classes=7)
"""This is the shape of Weka's sample table `segment-challenge`."""
LARGE_ROWS = 100_000


def run(shop: Workshop) -> None:
    shop.board.table("First run after installing: 10 folds", "job", "time", "against", "its time", "ratio")
    if shop.weka is not None:
        small = shop.table(SMALL, ".arff")
        ours, weka = shop.side_by_side(
            _first_run(shop, small, "J48"), lambda: peers.run_weka(shop, "trees.J48", small, 10)
        )
        ratio = at_most(ours.seconds / weka.seconds, 3)
        shop.board.row(f"`J48`, {SMALL.rows:,} rows", seconds(ours), "Weka", seconds(weka), ratio)
    rows = shop.rows(LARGE_ROWS)
    large = shop.table(Shape(rows))
    ours = _first_run(shop, large, "tree")()
    scikit = quickest(peers.Scikit([large], ["tree"]).runs(shop))
    speed = at_least(scikit.seconds / ours.seconds, 1.5)
    shop.board.row(f"`tree`, {rows:,} rows", seconds(ours), "scikit-learn", seconds(scikit), speed)


def _first_run(shop: Workshop, file: str, learner: str) -> Job:
    def job() -> Taken:
        with TemporaryDirectory() as empty:
            script = f'data "{file}"; model {learner}; test kfold 10'
            return shop.evaldsl("run", "-e", script, NUMBA_CACHE_DIR=empty)

    return job
