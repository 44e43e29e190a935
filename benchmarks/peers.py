"""Runs the same job in scikit-learn and in Weka, and checks that the errors agree."""

import json
import re
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from benchmarks.scoreboard import Verdict
from benchmarks.timing import Taken
from benchmarks.workshop import Workshop, estimates

WEKA = {"bayes": "bayes.NaiveBayes", "tree": "trees.J48", "knn": "lazy.IBk"}
CLOSE = 0.02
CLOSE_FOR_OTHER_METHODS = 0.1
"""scikit-learn's tree is CART, unpruned; a stump stands in for OneR; missing cells are filled in."""


class Scikit(NamedTuple):
    files: Sequence[str]
    learners: Sequence[str]
    folds: int | None = 10
    """None is leave-one-out."""
    repeats: int = 1

    def runs(
        self, shop: Workshop, backends: Sequence[str] = ("threading", "sequential"), each_kind: bool = False
    ) -> list[Taken]:
        """With each of joblib's backends. One is stopped when it can no longer be the fastest.

        With `each_kind`, a run on threads stops no other, so that the best of `n_jobs` alone is known too.
        """
        runs: list[Taken] = []
        for backend in backends:
            rivals = (
                run for run, name in zip(runs, backends, strict=False) if name != "threading" or not each_kind
            )
            cap = min((run.seconds for run in rivals), default=None)
            runs.append(
                shop.python("-m", "benchmarks.scikit_job", json.dumps(self._asdict()), backend, cap=cap)
            )
        return runs


def near_scikit(ours: Taken, theirs: Taken, tolerance: float) -> Verdict:
    """Of several models or tables, the one that differs most."""
    pairs = zip((each["error"] for each in estimates(ours)), json.loads(theirs.output), strict=True)
    return near(*max(pairs, key=lambda pair: abs(pair[0] - pair[1])), tolerance)


def near(own: float, other: float, tolerance: float) -> Verdict:
    return Verdict(f"{own:.2%}, {other:.2%}", abs(own - other) <= tolerance)


def find_weka(named: Path | None) -> Path | None:
    if not shutil.which("java"):
        return None
    if named:
        return named.resolve(strict=True)
    package = find_spec("weka")
    return (
        next(Path(package.origin).parent.glob("lib/weka.jar"), None) if package and package.origin else None
    )


def run_weka(shop: Workshop, classifier: str, file: str, folds: int, cap: float | None = None) -> Taken:
    """`-v -o` spare it the fit on all the rows, and the printing of that model."""
    java = ("java", "-XX:MaxRAMPercentage=75", "-cp", shop.weka.parent / "*")
    return shop.run(*java, f"weka.classifiers.{classifier}", "-t", file, "-x", folds, "-v", "-o", cap=cap)


def same_as_weka(shop: Workshop, learner: str, file: str, folds: int, theirs: Taken) -> Verdict:
    """Under Weka's name for the learner, which is the one that promises its figures."""
    script = f'data "{file}"; model {WEKA[learner].split(".")[1]}; test kfold {folds}'
    return same_errors(shop.script(script)(), theirs)


def same_errors(ours: Taken, theirs: Taken) -> Verdict:
    (estimate,) = estimates(ours)
    wrong = int(re.findall(r"Incorrectly Classified Instances +(\d+)", theirs.output)[-1])
    return Verdict(f"{estimate['errors']:,}, {wrong:,} of {estimate['n']:,}", estimate["errors"] == wrong)
