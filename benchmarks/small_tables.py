"""Later runs on tables of 1,000 to 4,000 rows, from ARFF to the terminal, against Weka's command line."""

from functools import partial
from pathlib import Path
from statistics import geometric_mean

from benchmarks import peers
from benchmarks.scoreboard import at_least, seconds
from benchmarks.workshop import Shape, Workshop

FEWEST_ROWS, MOST_ROWS = 1_000, 4_000
SHAPES = {
    "mixed columns": Shape(1_000, nominal=13, numeric=7),
    "numeric columns, 7 classes": Shape(1_500, nominal=0, numeric=19, classes=7),
    "nominal columns": Shape(3_000, nominal=36, numeric=0),
    "5% of cells missing": Shape(4_000, nominal=22, numeric=7, classes=4, missing=0.05),
}


def run(shop: Workshop) -> None:
    if shop.weka is None:
        return
    columns = ("evaldsl", "Weka", "times as fast", "errors: ours, Weka's")
    shop.board.table("Small tables: 10 folds", "job", *columns)
    speeds = []
    for name, file in _tables(shop).items():
        for learner, path in peers.WEKA.items():
            classifier = path.split(".")[1]
            script = f'data "{file}"; model {classifier}; test kfold 10'
            ours, weka = shop.side_by_side(
                partial(shop.evaldsl, "run", "-e", script), partial(peers.run_weka, shop, path, file, 10)
            )
            speeds.append(weka.seconds / ours.seconds)
            agreement = peers.same_as_weka(shop, learner, file, 10, weka)
            job = f"`{classifier}`, {name}"
            shop.board.row(job, seconds(ours), seconds(weka), at_least(speeds[-1], 1), agreement)
    shop.board.row("geometric mean", "", "", at_least(geometric_mean(speeds), 1.5), "")


def _tables(shop: Workshop) -> dict[str, str]:
    """The generated files and those of the right size from `--tables`, by their names in the figures."""
    files = shop.tables(list(SHAPES.values()), ".arff")
    tables = {
        f"{name}, {shape.rows:,} rows": file
        for (name, shape), file in zip(SHAPES.items(), files, strict=True)
    }
    for path in sorted(shop.own_tables.glob("*.arff")) if shop.own_tables else ():
        if FEWEST_ROWS <= (rows := _count_rows(path)) <= MOST_ROWS:
            tables[f"{path.stem}, {rows:,} rows"] = path.resolve().as_posix()
    return tables


def _count_rows(arff: Path) -> int:
    lines = (line.strip() for line in arff.read_bytes().splitlines())
    return sum(1 for line in lines if line and not line.startswith((b"@", b"%")))
