"""Loading CSV and ARFF, against `polars.read_csv` on the same table.

python benchmarks/loading.py [ROWS ...]

Each load runs in a new process, after the imports, as a user's one load does. Times are medians.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tables import generate, write

PROBE = """
import sys, time
from pathlib import Path
import polars
import evaldsl.data.bulk, evaldsl.data.delimited
from evaldsl.data.reading import read_table
from evaldsl.data.sources import File, ReadOptions

def peak():
    if sys.platform == "win32":
        import psutil
        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":  # There, getrusage counts the parent's peak too.
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    import resource
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

reader, path = sys.argv[1], Path(sys.argv[2])
before, wall, cpu = peak(), time.perf_counter(), time.process_time()
polars.read_csv(path) if reader == "polars" else read_table(File(path, path.name), ReadOptions())
print(time.perf_counter() - wall, time.process_time() - cpu, (peak() - before) / 1e6)
"""


def probe(reader: str, path: Path) -> list[float]:
    output = subprocess.run([sys.executable, "-c", PROBE, reader, path], capture_output=True, check=True)
    return [float(word) for word in output.stdout.split()]


def compare(rows: int, missing: float, repeats: int, folder: Path) -> None:
    frame = generate(rows, missing=missing)
    csv, arff = write(frame, folder / "table.csv"), write(frame, folder / "table.arff")
    jobs = {"polars": csv, "evaldsl CSV": csv, "evaldsl ARFF": arff}
    rounds = [[probe(reader, path) for reader, path in jobs.items()] for _ in range(repeats)]
    medians = [
        [statistics.median(figures) for figures in zip(*runs, strict=True)]
        for runs in zip(*rounds, strict=True)
    ]
    for reader, (wall, cpu, megabytes) in zip(jobs, medians, strict=True):
        ratios = f"{wall / medians[0][0]:>8.2f}{cpu / medians[0][1]:>8.2f}"
        print(f"{rows:>10,}  {reader:<14}{wall:>8.3f}{ratios}{megabytes:>9.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[100_000, 300_000, 1_000_000])
    parser.add_argument("--missing", type=float, default=0.0)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    print(f"{'rows':>10}  {'reader':<14}{'seconds':>8}{'× wall':>8}{'× CPU':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for rows in options.rows:
            compare(rows, options.missing, options.repeats, Path(folder))


if __name__ == "__main__":
    main()
