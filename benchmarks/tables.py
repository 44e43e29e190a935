"""Seeded tables with a learnable class.

python benchmarks/tables.py big.csv --rows 1000000
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

NOISE = 0.5
"""Of the class, against a signal of spread 1."""


def generate(
    rows: int,
    nominal: int = 10,
    numeric: int = 6,
    classes: int = 2,
    missing: float = 0.0,
    labels: int = 4,
    seed: int = 1,
) -> pl.DataFrame:
    """Columns `n1…` (Enum) and `x1…` (four decimals), then `class`, whose classes are equally common."""
    random = np.random.default_rng(seed)
    signal = np.zeros(rows)
    columns = []
    for number in range(1, nominal + 1):
        codes = random.integers(labels, size=rows)
        signal += random.normal(size=labels)[codes] / number
        columns.append(_nominal(f"n{number}", codes, [f"v{code}" for code in range(labels)]))
    for number in range(1, numeric + 1):
        values = random.normal(size=rows)
        signal += (values if number % 2 else np.abs(values)) / number
        columns.append(pl.Series(f"x{number}", np.round(values * 10 + 50, 4)))
    if missing:
        columns = [column.scatter(np.flatnonzero(random.random(rows) < missing), None) for column in columns]
    signal += NOISE * signal.std() * random.normal(size=rows)
    codes = signal.argsort().argsort() * classes // rows
    return pl.DataFrame([*columns, _nominal("class", codes, [f"c{code}" for code in range(classes)])])


def write(frame: pl.DataFrame, path: Path) -> Path:
    """As CSV, ARFF, Parquet or XLSX, by the suffix."""
    if path.suffix == ".arff":
        with path.open("wb") as stream:
            stream.write(_arff_header(frame).encode())
            stream.flush()
            frame.write_csv(stream, include_header=False, null_value="?")
    else:
        {".csv": frame.write_csv, ".parquet": frame.write_parquet, ".xlsx": frame.write_excel}[path.suffix](
            path
        )
    return path


def _nominal(name: str, codes: np.ndarray, labels: list[str]) -> pl.Series:
    return pl.Series(name, labels, dtype=pl.Enum(labels)).gather(codes)


def _arff_header(frame: pl.DataFrame) -> str:
    lines = ["@relation generated"]
    for name, kind in frame.schema.items():
        declared = "{" + ",".join(kind.categories) + "}" if isinstance(kind, pl.Enum) else "numeric"
        lines.append(f"@attribute {name} {declared}")
    return "\n".join([*lines, "@data", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    defaults = {
        "rows": 1000,
        "nominal": 10,
        "numeric": 6,
        "classes": 2,
        "missing": 0.0,
        "labels": 4,
        "seed": 1,
    }
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = vars(parser.parse_args())
    path = options.pop("path")
    write(generate(**options), path)


if __name__ == "__main__":
    main()
