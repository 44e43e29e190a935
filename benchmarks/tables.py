"""Writes seeded tables with a learnable class, given as JSON: each file's name, with its `Shape`."""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.workshop import Shape

NOISE = 0.5
"""Of the class, against a signal of spread 1."""


LABELS = 4
ODD_NAMES = ("a class whose name runs on and on " * 4, "Ελληνικά и кириллица", "العربية")


def generate(shape: Shape) -> pl.DataFrame:
    """Any extras, then columns `n1…` and `x1…` (four decimals), then `class`, with equally common classes."""
    rows, random = shape.rows, np.random.default_rng(shape.seed)
    signal = np.zeros(rows)
    columns = []
    for number in range(1, shape.nominal + 1):
        codes = random.integers(LABELS, size=rows)
        signal += random.normal(size=LABELS)[codes] / number
        columns.append(_nominal(f"n{number}", codes, [f"v{code}" for code in range(LABELS)]))
    for number in range(1, shape.numeric + 1):
        values = random.normal(size=rows)
        signal += (values if number % 2 else np.abs(values)) / number
        columns.append(pl.Series(f"x{number}", np.round(values * 10 + 50, 4)))
    if shape.missing:
        columns = [
            column.scatter(np.flatnonzero(random.random(rows) < shape.missing), None) for column in columns
        ]
    signal += NOISE * signal.std() * random.normal(size=rows)
    codes = signal.argsort().argsort() * shape.classes // rows
    names = ODD_NAMES if shape.odd_names else [f"c{code}" for code in range(shape.classes)]
    return pl.DataFrame([*_extras(shape, codes), *columns, _nominal("class", codes, list(names))])


def _extras(shape: Shape, classes: np.ndarray) -> Iterator[pl.Series]:
    rows, random = shape.rows, np.random.default_rng(0)
    if shape.rare_labels:
        labels = [f"r{code}" for code in range(shape.rare_labels)]
        yield _nominal("rare", random.integers(len(labels), size=rows), labels)
    if shape.group_size:
        yield pl.Series("unit", random.integers(rows // shape.group_size, size=rows))
    for number in range(1, shape.scores + 1):
        lean = classes * 2 - 1 + random.normal(size=rows) * (1 + number / 10)
        yield pl.Series(f"s{number}", np.round(1 / (1 + np.exp(-lean)), 6))


def write(frame: pl.DataFrame, path: Path) -> None:
    """As CSV, gzipped CSV, ARFF, JSON lines, Parquet or XLSX, by the suffix."""
    if path.suffix == ".arff":
        with path.open("wb") as stream:
            stream.write(_arff_header(frame).encode())
            stream.flush()
            frame.write_csv(stream, include_header=False, null_value="?")
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(frame.write_csv().encode(), 1))
    else:
        writers = {
            ".csv": frame.write_csv,
            ".jsonl": frame.write_ndjson,
            ".parquet": frame.write_parquet,
            ".xlsx": frame.write_excel,
        }
        writers[path.suffix](path)


def _nominal(name: str, codes: np.ndarray, labels: list[str]) -> pl.Series:
    return pl.Series(name, labels, dtype=pl.Enum(labels)).gather(codes)


def _arff_header(frame: pl.DataFrame) -> str:
    lines = ["@relation generated"]
    for name, kind in frame.schema.items():
        declared = "{" + ",".join(kind.categories) + "}" if isinstance(kind, pl.Enum) else "numeric"
        lines.append(f"@attribute {name} {declared}")
    return "\n".join([*lines, "@data", ""])


if __name__ == "__main__":
    for name, fields in json.loads(sys.argv[1]).items():
        write(generate(Shape(**fields)), Path(name))
