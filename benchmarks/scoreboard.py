"""Prints Markdown tables a line at a time, and remembers the goals that were missed."""

import math

from benchmarks.timing import Taken


class Scoreboard:
    def __init__(self) -> None:
        self.missed: list[str] = []
        self._heading = ""

    def table(self, heading: str, *columns: str) -> None:
        self._heading = heading
        print(f"\n### {heading}\n")
        self.row(*columns)
        self.row(*["---"] * len(columns))

    def row(self, name: str, *cells: "str | Verdict") -> None:
        if any(isinstance(cell, Verdict) and not cell.met for cell in cells):
            self.missed.append(f"{self._heading}: {name}")
        print(f"| {' | '.join(map(str, (name, *cells)))} |", flush=True)


class Verdict:
    def __init__(self, text: str, met: bool) -> None:
        self.text, self.met = text, met

    def __str__(self) -> str:
        return self.text if self.met else f"**{self.text}: missed**"


def at_least(ratio: float, goal: float) -> Verdict:
    return Verdict(f"{ratio:.1f}× (at least {goal:g}×)", ratio >= goal)


def at_most(ratio: float, goal: float) -> Verdict | str:
    """A ratio of differences between times can be negative. That is noise, and does not meet the goal."""
    return "" if math.isnan(ratio) else Verdict(f"{ratio:.2f}× (at most {goal:g}×)", 0 < ratio <= goal)


def seconds(taken: Taken | None) -> str:
    if taken is None:
        return ""
    return f"{taken.seconds:.2f} s" if taken.finished else f"stopped at {taken.seconds:.0f} s"


def megabytes(taken: Taken) -> str:
    return "" if math.isnan(taken.megabytes) else f"{taken.megabytes:,.0f} MB"
