"""Times evaldsl beside its peers, and prints Markdown tables with each ratio against its goal."""

import argparse
import os
import platform
import sys
from contextlib import nullcontext
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers import find_weka
from benchmarks.workshop import Workshop

# Each is the function `run` of the module with its name.
GROUPS = (
    "startup",
    "first_runs",
    "small_tables",
    "folds",
    "leave_one_out",
    "growth",
    "wide",
    "statements",
    "frames",
    "arrays",
    "weka_classifiers",
    "loading",
    "reports",
    "ui",
)
ON_REQUEST = ("grading",)
"""Too long to run with the others."""
LIBRARIES = ("numpy", "numba", "polars", "scikit-learn")


def main() -> int:
    options = _options()
    weka = find_weka(options.weka)
    print(f"{platform.platform(terse=True)}, {platform.machine()}, {os.cpu_count()} cores;", end=" ")
    print(", ".join([f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in LIBRARIES)]) + ".")
    if weka is None:
        print(
            "\nWeka is left out: it needs Java, and `pip install --no-deps python-weka-wrapper3` or --weka."
        )
    if options.quick:
        print("\nA quick run, on a tenth of the rows. The goals are set for the full sizes.")
    with nullcontext(options.keep) if options.keep else TemporaryDirectory() as folder:
        shop = Workshop(Path(folder).resolve(), options.quick, options.patient, weka, options.tables)
        shop.compile_loops()
        for group in options.groups or GROUPS:
            import_module(f"benchmarks.{group}").run(shop)
    print("\nMissed:\n" if shop.board.missed else "\nEvery goal is met.")
    for miss in shop.board.missed:
        print(f"- {miss}")
    return 1 if shop.board.missed else 0


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    names = f"{', '.join(GROUPS)} (the default is all of these), or {', '.join(ON_REQUEST)}"
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=names)
    parser.add_argument("--quick", action="store_true", help="a tenth of the rows, and fewer rounds")
    parser.add_argument("--patient", action="store_true", help="let the slowest peers finish")
    parser.add_argument("--weka", type=Path, metavar="JAR", help="weka.jar, with its libraries beside it")
    parser.add_argument("--tables", type=Path, metavar="DIR", help="more ARFF files for small_tables")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep tables and compiled loops here")
    options = parser.parse_args()
    if unknown := set(options.groups) - {*GROUPS, *ON_REQUEST}:
        parser.error(f"no group {', '.join(sorted(unknown))}; choose from {names}")
    return options


sys.exit(main())
