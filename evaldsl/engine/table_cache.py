"""Keeps the tables that scripts have read, for as long as their files are unchanged."""

import time
from pathlib import Path

from evaldsl.data.dataset import ColumnRoles, Dataset, build_dataset
from evaldsl.data.io.reader import read_table
from evaldsl.data.io.sources import File, ReadOptions, Source, find_files
from evaldsl.data.table import Table

_CLOCK_TICK_SECONDS = 2
"""The coarsest resolution of modification times, which is that of FAT file systems."""
MAX_DATASETS = 32


class TableCache:
    """Tables by source and reading options. One cache may serve many checks, one after another."""

    def __init__(self) -> None:
        self._entries: dict[tuple[Source, ReadOptions], tuple[Table, tuple[int, ...] | None]] = {}
        self._files: dict[tuple[str, Path], list[File]] = {}
        self._datasets: dict[tuple[Table, ColumnRoles], Dataset] = {}

    def find(self, pattern: str, folder: Path) -> list[File]:
        if (pattern, folder) not in self._files:
            self._files[pattern, folder] = find_files(pattern, folder)
        return self._files[pattern, folder]

    def dataset(self, table: Table, roles: ColumnRoles) -> Dataset:
        if (table, roles) not in self._datasets:
            self._datasets[table, roles] = build_dataset(table, roles)
            if len(self._datasets) > MAX_DATASETS:
                del self._datasets[next(iter(self._datasets))]
        return self._datasets[table, roles]

    def read(self, source: Source, options: ReadOptions) -> Table:
        if (source, options) not in self._entries:
            # The stamp is taken first, so that a change during the read makes the entry stale.
            stamp = file_version(source.path) if isinstance(source, File) else None
            self._entries[source, options] = read_table(source, options), stamp
        return self._entries[source, options][0]

    def discard_stale(self) -> None:
        """Keep only the tables of files that are known not to have changed since they were read."""
        self._files = {}
        self._entries = {
            (source, options): (table, stamp)
            for (source, options), (table, stamp) in self._entries.items()
            if isinstance(source, File) and stamp and stamp == file_version(source.path)
        }
        kept = set(self.file_tables())
        self._datasets = {key: dataset for key, dataset in self._datasets.items() if key[0] in kept}

    def file_tables(self) -> list[Table]:
        return [table for (source, _), (table, _) in self._entries.items() if isinstance(source, File)]


def file_stamp(path: Path) -> tuple[int, ...] | None:
    """Return numbers that change when the file is written, or None if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def file_version(path: Path) -> tuple[int, ...] | None:
    """Return the file's stamp, or None if the file is so new that another write could leave it the same."""
    stamp = file_stamp(path)
    return stamp if stamp and time.time() - stamp[0] / 1e9 >= _CLOCK_TICK_SECONDS else None
