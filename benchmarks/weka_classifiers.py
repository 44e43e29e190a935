"""A classifier that runs in Weka, against Weka's command line, on a job that takes it about ten seconds."""

from importlib.util import find_spec

from benchmarks import peers
from benchmarks.scoreboard import at_least, seconds
from benchmarks.workshop import Shape, Workshop

CLASSIFIER = "trees.RandomForest"
ROWS = 10_000


def run(shop: Workshop) -> None:
    if shop.weka is None or find_spec("jpype") is None:
        return
    name, shape = CLASSIFIER.split(".")[1], Shape(shop.rows(ROWS))
    file = shop.table(shape, ".arff")
    ours = shop.script(f'data "{file}"; model {name}; test kfold 10')()
    weka = peers.run_weka(shop, CLASSIFIER, file, 10)
    columns = ("evaldsl", "Weka", "times as fast", "errors: ours, Weka's")
    shop.board.table("A classifier that runs in Weka: 10 folds", "job", *columns)
    shop.board.row(
        f"`{name}`, {shape.rows:,} rows",
        seconds(ours),
        seconds(weka),
        at_least(weka.seconds / ours.seconds, 1.5),
        peers.same_errors(ours, weka),
    )
