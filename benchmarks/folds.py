"""Cross-validation from a CSV to JSON, against the faster of scikit-learn and Weka."""

from typing import NamedTuple

from benchmarks import peers
from benchmarks.scoreboard import Verdict, at_least, at_most, megabytes, seconds
from benchmarks.timing import Taken, quickest
from benchmarks.workshop import Shape, Workshop

BACKENDS = {"threading": "threads", "loky": "processes", "sequential": "one job"}
WEKA_CAP = 8
"""Weka is stopped after this many seconds, or scikit-learn's time if that is longer."""
AGREEMENT_ROWS = 5_000
"""Where it was stopped, the errors are compared on a table of this size."""


class Race(NamedTuple):
    learner: str
    rows: int
    folds: int | None
    goal: float
    repeats: int = 1
    backends: tuple[str, ...] = tuple(BACKENDS)
    """Of joblib, for scikit-learn. The likely winner comes first, so that the others are stopped early."""

    @property
    def test(self) -> str:
        repeat = f" repeat {self.repeats}" if self.repeats > 1 else ""
        return f"kfold {self.folds}{repeat}" if self.folds else "loo"


RACES = (
    Race("bayes", 1_000_000, 10, goal=5),
    Race("bayes", 100_000, 10, goal=6, repeats=10),
    Race("bayes", 2_000, None, goal=3, backends=("loky", "sequential")),
    Race("tree", 100_000, 10, goal=4, backends=("threading", "loky", "sequential")),
    Race("knn", 100_000, 10, goal=12, backends=("sequential", "loky")),
)


def run(shop: Workshop) -> None:
    columns = (
        "evaldsl",
        "scikit-learn",
        "Weka",
        "times as fast",
        "scikit-learn on threads",
        "error: ours, scikit-learn's",
    )
    shop.board.table("Cross-validation", "job", *columns, "errors: ours, Weka's")
    races = [race._replace(rows=shop.rows(race.rows)) for race in RACES]
    (name, ours), *_ = [_race(shop, race) for race in races]
    (scikit,) = peers.Scikit([shop.table(Shape(races[0].rows))], ["bayes"]).runs(shop, ["sequential"])
    shop.board.table("Peak memory", "job", "evaldsl", "scikit-learn, one job", "ratio")
    shop.board.row(
        name,
        *(f"{megabytes(each)} in {seconds(each)}" for each in (ours, scikit)),
        at_most(ours.megabytes / scikit.megabytes, 1),
    )


def _race(shop: Workshop, race: Race) -> tuple[str, Taken]:
    name, file = f"`{race.learner}`, `{race.test}`, {race.rows:,} rows", shop.table(Shape(race.rows))
    (ours,) = shop.side_by_side(shop.script(f'data "{file}"; model {race.learner}; test {race.test}'))
    peer = peers.Scikit([file], [race.learner], race.folds, race.repeats)
    runs = dict(zip(race.backends, peer.runs(shop, race.backends, each_kind=True), strict=True))
    threads = runs.pop("threading", None)
    scikit = quickest(list(runs.values()))
    weka, agreement = _weka(shop, race, file, max(WEKA_CAP, scikit.seconds))
    speed = at_least(quickest([scikit, weka or scikit]).seconds / ours.seconds, race.goal)
    tolerance = peers.CLOSE_FOR_OTHER_METHODS if race.learner == "tree" else peers.CLOSE
    near = peers.near_scikit(ours, scikit, tolerance)
    theirs = f"{seconds(scikit)}, {next(BACKENDS[name] for name, run in runs.items() if run is scikit)}"
    on_threads = f"{seconds(threads)}, {threads.seconds / ours.seconds:.1f}×" if threads else ""
    shop.board.row(name, seconds(ours), theirs, seconds(weka), speed, on_threads, near, agreement)
    return name, ours


def _weka(shop: Workshop, race: Race, file: str, cap: float) -> tuple[Taken | None, Verdict | str]:
    """Its command line cannot repeat folds."""
    if shop.weka is None or race.repeats > 1:
        return None, ""
    classifier, folds = peers.WEKA[race.learner], race.folds or race.rows
    compared = timed = peers.run_weka(shop, classifier, file, folds, cap)
    if not timed.finished:
        file = shop.table(Shape(min(race.rows, AGREEMENT_ROWS)))
        compared = peers.run_weka(shop, classifier, file, folds)
    return timed, peers.same_as_weka(shop, race.learner, file, folds, compared)
