"""Time and memory grow in step with the rows."""

from benchmarks.scoreboard import at_most, megabytes, seconds
from benchmarks.workshop import Shape, Workshop

SIZES = {"bayes": (100_000, 1_000_000, 10_000_000), "tree": (100_000, 1_000_000)}
SORTING = 1.5
"""What n·log n, and tables that outgrow the processor's caches, may add to the time of a row."""


def run(shop: Workshop) -> None:
    columns = ("time", "peak memory", "time a row, against the line above", "memory a row, likewise")
    shop.board.table("Growth: 10 folds of Parquet", "job", *columns)
    for learner, sizes in SIZES.items():
        smaller = None
        for rows in map(shop.rows, sizes):
            file = shop.table(Shape(rows), ".parquet")
            taken = shop.script(f'data "{file}"; model {learner}; test kfold 10')()
            per_row = taken.seconds / rows, taken.megabytes / rows
            ratios = (
                (at_most(per_row[0] / smaller[0], SORTING), at_most(per_row[1] / smaller[1], 1))
                if smaller
                else ("", "")
            )
            shop.board.row(f"`{learner}`, {rows:,} rows", seconds(taken), megabytes(taken), *ratios)
            smaller = per_row
