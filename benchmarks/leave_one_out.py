"""Leave-one-out costs about one fit."""

from benchmarks.scoreboard import at_most, seconds
from benchmarks.workshop import Shape, Workshop

ROWS = 100_000
GOALS = (("majority", "resubstitution", 3), ("bayes", "resubstitution", 3), ("knn", "kfold 10", 2.5))


def run(shop: Workshop) -> None:
    rows = shop.rows(ROWS)
    file = shop.table(Shape(rows))
    shop.board.table(f"Leave-one-out on {rows:,} rows", "learner", "`loo`", "against", "its time", "ratio")
    for learner, other, goal in GOALS:
        scripts = (shop.script(f'data "{file}"; model {learner}; test {test}') for test in ("loo", other))
        loo, baseline = shop.side_by_side(*scripts, rounds=2)
        ratio = at_most(loo.seconds / baseline.seconds, goal)
        shop.board.row(f"`{learner}`", seconds(loo), f"`{other}`", seconds(baseline), ratio)
