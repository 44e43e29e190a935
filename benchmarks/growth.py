"""Time and memory grow no faster than the rows, the repetitions and the rules."""

from functools import partial

from benchmarks.scoreboard import at_most, megabytes, seconds
from benchmarks.workshop import Shape, Workshop

SIZES = {"bayes": (100_000, 1_000_000, 10_000_000), "tree": (100_000, 1_000_000)}
SORTING = 1.5
"""What n·log n, and tables that outgrow the processor's caches, may add to the time of a row."""
REPEATED_ROWS = 100_000
RULES = (1_250, 5_000)
"""These counts include `otherwise`, as the limit on rules does."""


def run(shop: Workshop) -> None:
    _rows(shop)
    shop.board.table("Growth: repetitions and rules", "job", "takes", "against", "which takes", "ratio")
    _repetitions(shop)
    _rules(shop)


def _rows(shop: Workshop) -> None:
    columns = ("time", "peak memory", "time a row, against the line above", "memory a row, likewise")
    shop.board.table("Growth: 10 folds of Parquet", "job", *columns)
    for learner, sizes in SIZES.items():
        smaller = None
        for rows in map(shop.rows, sizes):
            file = shop.table(Shape(rows), ".parquet")
            taken = shop.script(f'data "{file}"; model {learner}; test kfold 10')()
            per_row = taken.seconds / rows, taken.megabytes / rows
            ratios = (
                (at_most(per_row[0] / smaller[0], SORTING), at_most(per_row[1] / smaller[1], 1))
                if smaller
                else ("", "")
            )
            shop.board.row(f"`{learner}`, {rows:,} rows", seconds(taken), megabytes(taken), *ratios)
            smaller = per_row


def _repetitions(shop: Workshop) -> None:
    rows = shop.rows(REPEATED_ROWS)
    start = f'data "{shop.table(Shape(rows))}"; model bayes; test kfold 2'
    few, many = (shop.script(f"{start} repeat {count}")() for count in (10, 100))
    ratio = at_most(many.megabytes / few.megabytes, 2)
    name = f"`bayes`, `kfold 2 repeat 100`, {rows:,} rows"
    shop.board.row(name, megabytes(many), "`repeat 10`", megabytes(few), ratio)


def _rules(shop: Workshop) -> None:
    """The time of a script with two rules is subtracted, or start-up would hide the growth."""
    table = shop.table(Shape(1_000))
    jobs = []
    for count in (2, *RULES):
        script = shop.folder / f"rules-{count}.eval"
        script.write_text(f'data "{table}"\n{rules(count - 1)}\notherwise c0\ntest kfold 10')
        jobs.append(partial(shop.evaldsl, "run", script, "--json"))
    least, *runs = shop.side_by_side(*jobs, rounds=7)
    few, many = ((run.seconds - least.seconds) / count for run, count in zip(runs, RULES, strict=True))
    shop.board.row(
        f"a script of {RULES[1]:,} rules",
        f"{many * 1000:.2f} ms a rule",
        f"{RULES[0]:,} rules",
        f"{few * 1000:.2f} ms a rule",
        at_most(many / few, SORTING),
    )


def rules(count: int) -> str:
    """Return distinct rules for a generated table, each with a lower threshold than the one before."""
    return "\n".join(
        f"rule n{n % 10 + 1} = v{n % 4} and x{n % 6 + 1} > {90 - 40 * n / count:g} -> c{n % 2}"
        for n in range(count)
    )
