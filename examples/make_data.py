"""Makes the tables in `data/`. They are simulated: no row describes a real person.

python examples/make_data.py
"""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

Columns = Mapping[str, Any]


def logistic(odds: Any) -> Any:
    return 1 / (1 + np.exp(-odds))


def loans(rows: int, seed: int) -> dict[str, Any]:
    """Long loans, heavy instalments and past arrears make a default likelier."""
    random = np.random.RandomState(seed)
    months = random.choice([6, 12, 24, 36, 48, 60], rows)
    income = np.round(random.lognormal(7.6, 0.35, rows), -1).astype(int)
    amount = np.round(random.lognormal(8.3, 0.6, rows), -2).astype(int)
    history = random.choice(["clean", "late", "arrears"], rows, p=[0.6, 0.28, 0.12])
    savings = random.choice(["none", "some", "ample"], rows, p=[0.4, 0.4, 0.2])
    odds = -2.6 + 0.03 * months + 0.9 * np.log(amount / income) + 1.1 * (history == "late")
    odds += 2.6 * (history == "arrears") - 1.0 * (savings == "some") - 2.2 * (savings == "ample")
    return {
        "months": months,
        "amount": amount,
        "income": income,
        "history": history,
        "savings": savings,
        "housing": random.choice(["owns", "rents", "family"], rows),
        "outcome": np.where(random.random_sample(rows) < logistic(odds), "bad", "good"),
    }


def applicants() -> Columns:
    columns = loans(12, seed=2)
    del columns["outcome"]
    return {"file": [f"{number:04}" for number in range(1, 13)], **columns}


def screening(patients: int = 200, images: int = 8) -> Columns:
    """Two tools' out-of-fold scores. A patient's images share a class, and are hard or easy together."""
    random = np.random.RandomState(3)
    patient = np.repeat(np.arange(patients), images)
    ill = (random.permutation(patients) < patients // 8)[patient]
    hardness = random.normal(size=patients)[patient]

    def score(skill: float) -> Any:
        return np.round(logistic(-3 + skill * ill + 0.9 * hardness + random.normal(0, 0.8, len(patient))), 3)

    return {
        "patient": [f"P{number + 1:03}" for number in patient],
        "fold": patient % 5 + 1,
        "old_score": score(2.2),
        "new_score": score(3.4),
        "finding": np.where(ill, "lesion", "clear"),
    }


def problem(number: int, rows: int = 150) -> Columns:
    """Some classes lie across a plane and some in corners, so that no learner suits them all."""
    random = np.random.RandomState(10 + number)
    x = np.round(random.normal(size=(4, rows)), 2)
    plane, corner = random.uniform(0.3, 1.2, 4) @ x, np.minimum(x[0], x[1]) + 0.5
    odds = plane * (1 + number % 3) + corner * 4 * (number % 2)
    classes = np.where(random.random_sample(rows) < logistic(odds), "yes", "no")
    return {**{f"x{position + 1}": values for position, values in enumerate(x)}, "class": classes}


def tables() -> Iterator[tuple[str, Columns]]:
    yield "loans.csv", loans(1000, seed=1)
    yield "applicants.csv", applicants()
    yield "screening.csv", screening()
    yield from ((f"suite/problem{number:02}.csv", problem(number)) for number in range(1, 13))


def write_all(folder: Path) -> None:
    for name, columns in tables():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    write_all(Path(__file__).parent / "data")
