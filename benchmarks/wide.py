"""Shapes and file formats that nothing was tuned to, against scikit-learn."""

from typing import NamedTuple

from benchmarks import peers
from benchmarks.scoreboard import at_least, megabytes, seconds
from benchmarks.timing import quickest
from benchmarks.workshop import Shape, Workshop


class Case(NamedTuple):
    name: str
    shape: Shape
    learners: tuple[str, ...]
    """A number after `knn` is its k."""
    suffix: str = ".csv"
    tables: int = 1
    goal: float = 2


CASES = (
    Case("500 columns, `bayes`", Shape(20_000, nominal=250, numeric=250), ("bayes",), goal=3),
    Case("500 columns, `tree`", Shape(3_000, nominal=250, numeric=250), ("tree",)),
    Case("300 numeric columns, `knn`", Shape(15_000, nominal=0, numeric=300), ("knn",)),
    Case("3 numeric columns, `knn`", Shape(300_000, nominal=0, numeric=3), ("knn",)),
    Case("26 classes, `bayes`", Shape(200_000, classes=26), ("bayes",)),
    Case("26 classes, `tree`", Shape(20_000, classes=26), ("tree",)),
    Case("20% of cells missing, `bayes`", Shape(200_000, missing=0.2), ("bayes",)),
    Case("20% of cells missing, `tree`", Shape(50_000, missing=0.2), ("tree",)),
    Case("a column of 5,000 values", Shape(50_000, rare_labels=5_000), ("bayes", "tree")),
    Case("100,000 groups, `bayes`", Shape(300_000, group_size=3), ("bayes",)),
    Case("20 models, `knn`", Shape(5_000), tuple(f"knn {k}" for k in range(1, 40, 2))),
    Case("50 tables", Shape(1_000), ("bayes", "tree"), tables=50),
    Case("`majority` and `oner`", Shape(300_000), ("majority", "oner")),
    Case("gzipped CSV, `bayes`", Shape(200_000), ("bayes",), ".csv.gz"),
    Case("Parquet, `bayes`", Shape(200_000), ("bayes",), ".parquet"),
    Case("XLSX, `bayes`", Shape(20_000), ("bayes",), ".xlsx"),
)


def run(shop: Workshop) -> None:
    columns = ("evaldsl", "its memory", "scikit-learn", "times as fast", "error: ours, scikit-learn's")
    shop.board.table("Other shapes and formats: 10 folds", "job", "rows", *columns)
    for case in CASES:
        shape = case.shape._replace(rows=shop.rows(case.shape.rows))
        files = shop.tables([shape._replace(seed=1 + n) for n in range(case.tables)], case.suffix)
        ours = shop.script(script(case, files))()
        scikit = quickest(peers.Scikit(files, case.learners).runs(shop))
        speed = at_least(scikit.seconds / ours.seconds, case.goal)
        near = peers.near_scikit(ours, scikit, peers.CLOSE_FOR_OTHER_METHODS)
        shop.board.row(
            case.name, f"{shape.rows:,}", seconds(ours), megabytes(ours), seconds(scikit), speed, near
        )


def script(case: Case, files: list[str]) -> str:
    sources = ", ".join(f'"{file}"' for file in files)
    group = " group unit" if case.shape.group_size else ""
    models = (f"model m{n} = {learner.replace(' ', ' k=')}" for n, learner in enumerate(case.learners))
    return "; ".join([f"data {sources}{group}", *models, "test kfold 10"])
