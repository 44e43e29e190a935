"""From Python: a frame and the caller's estimator, against `cross_validate` with the same estimator.

The fits are the same code on both sides, so the goal is to be level. Each side counts at the faster of
joblib's threads and its processes.
"""

from benchmarks.peers import CLOSE, near
from benchmarks.scoreboard import at_least, seconds
from benchmarks.timing import Taken, quickest
from benchmarks.workshop import Shape, Workshop

CASES = (
    ("pandas", "sklearn.ensemble", "RandomForestClassifier(20)", 10_000),
    ("polars", "sklearn.linear_model", "SGDClassifier('log_loss')", 50_000),
    ("polars", "benchmarks.estimators", "Perceptron()", 40_000),
)
START = """
import sys, joblib, {library}
from {module} import *
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
frame, pipeline = {library}.read_csv("{file}"), make_pipeline(StandardScaler(), {estimator})
"""
OURS = """
import evaldsl
with joblib.parallel_config(sys.argv[1], n_jobs=-1):
    print(evaldsl.run("test kfold 10", data=frame, models={"mine": pipeline})[0].error)
"""
THEIRS = """
from sklearn.model_selection import cross_validate
cells, classes = frame[list(frame.columns[:-1])].to_numpy(), frame["class"].to_numpy() == "c1"
with joblib.parallel_config(sys.argv[1], n_jobs=-1):
    scores = cross_validate(pipeline, cells, classes, cv=10, scoring=["accuracy", "roc_auc"])
print(1 - scores["test_accuracy"].mean())
"""


def run(shop: Workshop) -> None:
    columns = ("evaldsl", "`cross_validate`", "times as fast", "error: ours, scikit-learn's")
    shop.board.table("From Python: 10 folds of 16 numeric columns", "job", "rows", *columns)
    for library, module, estimator, full in CASES:
        shape = Shape(shop.rows(full), nominal=0, numeric=16)
        start = START.format(library=library, module=module, estimator=estimator, file=shop.table(shape))
        ours, theirs = (_on_faster_backend(shop, start + job) for job in (OURS, THEIRS))
        shop.board.row(
            f"`{estimator}` on a {library} frame",
            f"{shape.rows:,}",
            seconds(ours),
            seconds(theirs),
            at_least(theirs.seconds / ours.seconds, 1),
            near(float(ours.output), float(theirs.output), CLOSE),
        )


def _on_faster_backend(shop: Workshop, program: str) -> Taken:
    threads = shop.python("-c", program, "threading")
    return quickest([threads, shop.python("-c", program, "loky", cap=threads.seconds)])
