"""Every statement and output at scale, beside the least that its table costs. These have no peer."""

from typing import NamedTuple

from benchmarks.growth import rules
from benchmarks.scoreboard import megabytes, seconds
from benchmarks.workshop import Shape, Workshop

USUAL = Shape(100_000)
GROUPED = Shape(300_000, group_size=3)
SCORED = Shape(1_000_000, nominal=0, numeric=1, scores=2)
LEAST = "model majority; test resubstitution"
BOOK = "given a = 12 errors in 40; given b = folds 0.1 0.2 0.3; plan margin 5%; require a.error < 0.5"
TWO = "model bayes; model oner"


class Case(NamedTuple):
    name: str
    script: str
    """`{table}` stands for the table's file."""
    shape: Shape = USUAL
    roles: str = ""
    suffix: str = ".csv"
    options: tuple[str, ...] = ("--json",)


CASES = (
    Case("`tree`, `holdout 34%`", "model tree; test holdout 34%"),
    Case("`knn`, `on`", 'model knn; test on "{table}"'),
    Case("`bayes`, three shares × 10", "model bayes; test holdout 10%, 34%, 50% stratified repeat 10"),
    Case("`bayes`, `folds COL`", "model bayes; test folds n1"),
    Case("`bayes`, `curve 10`", "model bayes; test kfold 10 curve 10"),
    Case("`bayes`, `bootstrap 20`", "model bayes; test bootstrap 20"),
    Case("`bayes`, `rolling 10`", "model bayes; test rolling 10", roles="time x6"),
    Case("`bayes`, `by` three columns", "model bayes; test kfold 10 by n1, n2, x1"),
    Case(
        "`bayes threshold best by f1`", "model bayes threshold best by f1; test kfold 10", roles="positive c1"
    ),
    Case("`bayes discretize=mdl select=5`", "model bayes discretize=mdl select=5; test kfold 10"),
    Case("`show thresholds`", "model bayes; test kfold 10; show thresholds"),
    Case("`oner`, `loo`", "model oner; test loo"),
    Case("`tree`, `loo`", "model tree; test loo", Shape(1_000)),
    Case("`knn k=best [1, 5, 15]`", "model knn k=best [1, 5, 15]; test kfold 10", Shape(5_000)),
    Case("`bayes decide=cost`", "cost actual c0 predicted c1 = 5; model bayes decide=cost; test kfold 10"),
    Case("`sklearn.LogisticRegression`", "model sklearn.LogisticRegression; test kfold 10"),
    Case("`given`, `plan`, `require`", BOOK),
    Case("200 rules", f"{rules(200)}; otherwise c0; test kfold 10"),
    Case("`compare`, 10×10", f"{TWO}; test kfold 10 repeat 10; compare; compare by f1; compare by auc"),
    Case("`describe`", f"{TWO}; model tree; describe; describe data"),
    Case("`predict` to CSV", 'model bayes; predict "{table}" to "labelled.csv"'),
    Case("`predict` to Parquet", 'model bayes; predict "{table}" to "labelled.parquet"'),
    Case("`predict` to XLSX", 'model bayes; predict "{table}" to "labelled.xlsx"', Shape(20_000)),
    Case("ARFF", "model bayes; test kfold 10", suffix=".arff"),
    Case("JSON lines", "model bayes; test kfold 10", suffix=".jsonl"),
    Case("100,000 groups, `compare`", f"{TWO}; test kfold 10; compare", GROUPED, "group unit"),
    Case("100,000 groups, `bayes`, `loo`", "model bayes; test loo", GROUPED, "group unit"),
    Case(
        "outside scores, `compare by auc`",
        "model a = score s1; model b = score s2; test all; compare by auc",
        SCORED,
        "positive c1",
    ),
    Case("`bayes`, `loo`, to the terminal", "model bayes; test loo", options=("--language", "en")),
    Case("`compare`, to Markdown", f"{TWO}; test kfold 10; compare", options=("-o", "report.md")),
    Case("`compare`, to HTML", f"{TWO}; test kfold 10; compare", options=("-o", "report.html")),
    Case("`compare`, to PDF", f"{TWO}; test kfold 10; compare", options=("-o", "report.pdf")),
    Case("`compare`, to Word", f"{TWO}; test kfold 10; compare", options=("-o", "report.docx")),
    Case("`compare`, to LaTeX", f"{TWO}; test kfold 10; compare", options=("-o", "report.tex")),
    Case("`compare`, to XLSX", f"{TWO}; test kfold 10; compare", options=("-o", "report.xlsx")),
    Case("`show all`, to HTML", f"{TWO}; test kfold 10; show all", options=("-o", "report.html")),
    Case(
        "`show roc, pr`, `--figures`", f"{TWO}; test kfold 10; show roc, pr", options=("--figures", "charts")
    ),
)


def run(shop: Workshop) -> None:
    shop.board.table("Statements and outputs", "job", "rows", "time", "peak memory", f"against `{LEAST}`")
    least = {}
    for case in CASES:
        shape = case.shape._replace(rows=shop.rows(case.shape.rows))
        table = shop.table(shape, case.suffix)
        data = f'data "{table}" {case.roles}'
        if data not in least:
            least[data] = shop.script(f"{data}; {LEAST}")()
        taken = shop.script(f"{data}; {case.script.format(table=table)}", *case.options)()
        ratio = f"{taken.seconds / least[data].seconds:.1f}×"
        shop.board.row(case.name, f"{shape.rows:,}", seconds(taken), megabytes(taken), ratio)
