"""A PDF costs little beyond its libraries, whatever is in it."""

from benchmarks.scoreboard import at_most
from benchmarks.workshop import Shape, Workshop

IMPORTS = "import weasyprint, matplotlib.pyplot"
TWO = "model tree; model bayes"
USUAL = (Shape(1000), f"{TWO}; test kfold 10 repeat 10; compare")
LARGE = {
    "26 classes": (Shape(5000, classes=26), f"{TWO}; test kfold 10; compare"),
    "20 models": (Shape(1000), f"model knn k={list(range(1, 40, 2))}; test kfold 10; compare"),
    "100 folds": (Shape(1000), f"{TWO}; test kfold 100; compare"),
    "leave-one-out on 100,000 rows": (Shape(100_000), "model bayes; test loo"),
    "a tree of over 2,000 leaves": (Shape(12_000, classes=4), "model tree pruned=no; describe"),
    "long and non-Latin labels": (Shape(1000, classes=3, odd_names=True), f"{TWO}; test kfold 10; describe"),
}


def run(shop: Workshop) -> None:
    shop.board.table(
        "PDF reports: the time beyond the same script's JSON", "report", "time", "against", "ratio"
    )
    (imports,) = shop.side_by_side(lambda: shop.python("-c", IMPORTS), rounds=4)
    usual = _pdf_seconds(shop, *USUAL, rounds=4)
    against = f"`{IMPORTS}`, {imports.seconds:.2f} s"
    shop.board.row("two models, 10×10", f"{usual:.2f} s", against, at_most(usual / imports.seconds, 2))
    for name, (shape, script) in LARGE.items():
        taken = _pdf_seconds(shop, shape, script, rounds=1)
        shop.board.row(name, f"{taken:.2f} s", "the first line", at_most(taken / usual, 3))


def _pdf_seconds(shop: Workshop, shape: Shape, statements: str, rounds: int) -> float:
    script = f'data "{shop.table(shape)}"; {statements}'
    as_json, as_pdf = shop.side_by_side(
        shop.script(script), shop.script(script, "-o", "report.pdf"), rounds=rounds
    )
    return as_pdf.seconds - as_json.seconds
