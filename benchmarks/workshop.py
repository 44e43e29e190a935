"""A folder with a new install of evaldsl, the generated tables, and the means to run things there."""

import compileall
import json
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.scoreboard import Scoreboard, seconds
from benchmarks.timing import Job, Taken, side_by_side, timed

CHECKOUT = Path(__file__).resolve().parent.parent
PACKAGES = {"evaldsl": "evaldsl", "grammars": "evaldsl/grammars", "templates": "evaldsl/templates"}
COMMAND_LINE = "from evaldsl.cli.main import start; start()"
COMPILED = "model oner; model knn"
COMPILING_ROWS = 60_000
QUICK_SHARE = 0.1
FEWEST_ROWS = 2_000


class Shape(NamedTuple):
    """Of a generated table."""

    rows: int
    nominal: int = 10
    numeric: int = 6
    classes: int = 2
    missing: float = 0.0
    rare_labels: int = 0
    """Of one more nominal column, which is noise."""
    group_size: int = 0
    """The mean rows of a group, named in a column `unit`."""
    scores: int = 0
    """How many columns `s1…` hold scores for the class `c1`."""
    odd_names: bool = False
    """Whether its three classes have long and non-Latin names."""
    seed: int = 1


class Workshop:
    def __init__(
        self, folder: Path, quick: bool, patient: bool, weka: Path | None, own_tables: Path | None = None
    ) -> None:
        self.folder, self.quick, self.patient, self.weka = folder, quick, patient, weka
        self.own_tables = own_tables
        self.board = Scoreboard()
        self.environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder / "site"), str(CHECKOUT)])}
        self._install()

    def _install(self) -> None:
        """With bytecode, as pip leaves it, and with none of the checkout's compiled loops."""
        for source, target in PACKAGES.items():
            shutil.copytree(
                CHECKOUT / source,
                self.folder / "site" / target,
                ignore=shutil.ignore_patterns("__pycache__"),
                dirs_exist_ok=True,
            )
        compileall.compile_dir(self.folder / "site", quiet=1)

    def compile_loops(self) -> None:
        """So that no later job is timed with what happens once on a new install."""
        job = self.script(f'data "{self.table(Shape(COMPILING_ROWS))}"; {COMPILED}; test kfold 10')
        first, second = job(), job()
        print(
            f"\nThe first run of `{COMPILED}` on {COMPILING_ROWS:,} rows, which compiles their loops,"
            f" took {seconds(first)}, and the second {seconds(second)}."
        )

    def rows(self, full: int) -> int:
        return min(full, max(FEWEST_ROWS, int(full * QUICK_SHARE))) if self.quick else full

    def tables(self, shapes: Sequence[Shape], suffix: str = ".csv") -> list[str]:
        """The names of the files, each written once."""
        names = ["-".join(map(str, shape)).replace(".", "") + suffix for shape in shapes]
        wanted = {
            name: shape._asdict()
            for name, shape in zip(names, shapes, strict=True)
            if not (self.folder / name).exists()
        }
        if wanted:
            self.python("-m", "benchmarks.tables", json.dumps(wanted))
        return names

    def table(self, shape: Shape, suffix: str = ".csv") -> str:
        return self.tables([shape], suffix)[0]

    def run(self, *command: object, cap: float | None = None, **variables: str) -> Taken:
        return timed(command, self.folder, self.environment | variables, None if self.patient else cap)

    def python(self, *arguments: object, cap: float | None = None, **variables: str) -> Taken:
        return self.run(sys.executable, *arguments, cap=cap, **variables)

    def evaldsl(self, *arguments: object, **variables: str) -> Taken:
        return self.python("-c", COMMAND_LINE, *arguments, **variables)

    def script(self, text: str, *options: str) -> Job:
        return lambda: self.evaldsl("run", "-e", text, *(options or ["--json"]))

    def side_by_side(self, *jobs: Job, rounds: int = 3) -> list[Taken]:
        return side_by_side(jobs, min(rounds, 2) if self.quick else rounds)


def estimates(taken: Taken) -> list[dict[str, Any]]:
    return [result for result in json.loads(taken.output)["results"] if result["kind"] == "estimate"]
