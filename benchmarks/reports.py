"""How long reports take, as ratios measured side by side in one run.

python benchmarks/reports.py [report] [large] [sheets]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import tables

TWO_MODELS = 'data "two.csv"; model tree; model bayes; test kfold 10 repeat 10; compare'
LARGE = {
    "26 classes": 'data "letters.csv"; model tree; model bayes; test kfold 10; compare',
    "20 models": f'data "two.csv"; model knn k={list(range(1, 40, 2))}; test kfold 10; compare',
    "100 folds": 'data "two.csv"; model tree; model bayes; test kfold 100; compare',
    "leave-one-out on 100,000 rows": 'data "long.csv"; model bayes; test loo',
    "a tree of over 2,000 leaves": 'data "bushy.csv"; model tree pruned=no; describe',
    "long and non-Latin labels": 'data "labels.csv"; model tree; model bayes; test kfold 10; describe',
}
SHEETS = 300
BARE_PAGES = f"""
import weasyprint
for number in range({SHEETS}):
    weasyprint.HTML(string=f"<p>Student {{number}}</p>").write_pdf()
"""
FEEDBACK = f"""
from evaldsl.report.document import Code, Document, Heading, paragraph
from evaldsl.report.rendering import render_pdfs
from evaldsl.report.working import worked
from evaldsl.results.error_rates import Asked
from evaldsl.results.estimating import from_fold_rates

def sheet(number):
    rates = [(number * fold % 37 + 5) / 100 for fold in range(1, 7)]
    working = from_fold_rates(rates, Asked()).interval.working
    blocks = [Heading("Question 1"), paragraph(f"Fold errors: {{rates}}."), Code(("0.2 ± 0.1",))]
    blocks += [paragraph("The variance is divided by k − 1.", tone="bad"), worked(working)]
    return Document("Feedback", f"Student {{number}}", "en", tuple(blocks))

assert len(list(render_pdfs([sheet(number) for number in range({SHEETS})]))) == {SHEETS}
"""


def seconds(folder: Path, *arguments: str, runs: int = 3) -> float:
    """The quickest of some runs of Python."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def pdf_seconds(folder: Path, script: str, runs: int = 3) -> float:
    """What a PDF takes beyond the same script's JSON."""
    command = ("-m", "evaldsl", "run", "-e", script)
    as_json = seconds(folder, *command, "--json", runs=runs)
    return seconds(folder, *command, "-o", "report.pdf", runs=runs) - as_json


def write_tables(folder: Path) -> None:
    tables.write(tables.generate(1000), folder / "two.csv")
    tables.write(tables.generate(5000, classes=26), folder / "letters.csv")
    tables.write(tables.generate(100_000), folder / "long.csv")
    tables.write(tables.generate(7000, classes=4), folder / "bushy.csv")
    frame = tables.generate(1000, classes=3)
    names = {"c0": "a class whose name runs on and on " * 4, "c1": "Ελληνικά и кириллица", "c2": "العربية"}
    tables.write(frame.with_columns(frame["class"].cast(str).replace(names)), folder / "labels.csv")


def verdict(name: str, taken: float, against: float, target: float) -> None:
    ratio = taken / against
    print(f"{name:34}{taken:7.2f} s {against:7.2f} s {ratio:6.2f}x  (at most {target}x)", flush=True)


def report(folder: Path) -> None:
    imports = seconds(folder, "-c", "import weasyprint, matplotlib.pyplot")
    verdict("two models, 10×10, against imports", pdf_seconds(folder, TWO_MODELS), imports, 2)


def large(folder: Path) -> None:
    usual = pdf_seconds(folder, TWO_MODELS, runs=2)
    for name, script in LARGE.items():
        verdict(name, pdf_seconds(folder, script, runs=2), usual, 3)


def sheets(folder: Path) -> None:
    bare = seconds(folder, "-c", BARE_PAGES, runs=1)
    verdict(f"{SHEETS} sheets, against bare pages", seconds(folder, "-c", FEEDBACK, runs=1), bare, 1)


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {"report": report, "large": large, "sheets": sheets}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="|".join(parts))
    chosen = parser.parse_args().parts
    with tempfile.TemporaryDirectory() as name:
        write_tables(Path(name))
        for part in chosen:
            parts[part](Path(name))


if __name__ == "__main__":
    main()
