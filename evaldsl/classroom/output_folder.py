"""Locks the output folder of `assign` and `grade`, and moves their files into it once all are complete."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from evaldsl.classroom.digests import content_digest
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.confinement import require_inside
from evaldsl.data.io.files import is_same_file
from evaldsl.diagnostics import Message, user_error
from evaldsl.runtime.cancellation import raise_if_cancelled

BACKUP_FOLDER = ".evaldsl-backup"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of the folder. The system releases the lock when its process ends or is killed."""
    from filelock import FileLock, Timeout

    require_inside(folder)
    lock = FileLock(folder / ".evaldsl.lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise user_error(Message("regrading.busy", folder=str(folder)), Message("regrading.wait")) from None
    except (FileExistsError, NotADirectoryError):
        raise user_error(Message("data.save.file_in_the_way", file=str(folder))) from None
    except (OSError, ValueError):
        raise _cannot_write(folder) from None
    try:
        yield
    finally:
        lock.release()


class StagedOutput:
    """A temporary folder, `path`, whose files `publish` moves into a locked output folder.

    A manifest holds a digest of each file that the command wrote. Only a file that still has that content is
    ever replaced or removed. `was_used` tells that the command has run here before, perhaps with no manifest.
    """

    def __init__(self, folder: Path, command: Literal["assign", "grade"], was_used: bool) -> None:
        self.path = folder / f".evaldsl-{command}-draft"
        self._folder, self._manifest = folder, folder / f".evaldsl-{command}.json"
        self._lost_manifest = was_used and not self._manifest.exists()

    def __enter__(self) -> "StagedOutput":
        shutil.rmtree(self.path, ignore_errors=True)
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def publish(self, inputs: Iterable[Path], save_records: Callable[[], None]) -> list[Message]:
        """Move the files into place, calling `save_records` once nothing is in their way. Return warnings."""
        raise_if_cancelled()
        files = sorted(path for path in self.path.rglob("*") if path.is_file())
        new = {path.relative_to(self.path).as_posix(): _digest(path.read_bytes()) for path in files}
        written = _read_manifest(self._manifest)
        present = self._present([*new, *(written.keys() - new.keys())], inputs)
        foreign = [
            name for name, digest in present.items() if digest not in (new.get(name), *written.get(name, ()))
        ]
        # With no digest on record, a file may be an earlier run's or a person's, so it is copied first.
        unsure = [name for name in foreign if self._lost_manifest or written.get(name) == []]
        if in_the_way := [name for name in foreign if name in new and name not in unsure]:
            paths = [str(self._folder / name) for name in in_the_way]
            raise user_error(Message("regrading.in_the_way", files=paths), Message("regrading.move_away"))
        for name in unsure:
            back_up(self._folder, name, (self._folder / name).read_bytes())
        ours = {name: digest for name, digest in present.items() if name in unsure or name not in foreign}
        # A run that is killed while it moves the files leaves some of each version.
        either = {name: [each[name] for each in (ours, new) if name in each] for name in ours | new}
        save(self._manifest, json.dumps(either).encode())
        save_records()
        self._move(new, ours.keys() - new.keys())
        save(self._manifest, json.dumps({name: [digest] for name, digest in new.items()}).encode())
        return [Message("regrading.backed_up", folder=str(self._folder / BACKUP_FOLDER))] if unsure else []

    def _present(self, names: Iterable[str], inputs: Iterable[Path]) -> dict[str, str]:
        """Return the digests of those files that exist. None may be an input or open in another program."""
        read, digests = {path.name.casefold(): path for path in inputs}, {}
        for name in names:
            path = self._folder / name
            require_inside(path)
            if (source := read.get(path.name.casefold())) and is_same_file(path, source):
                raise user_error(Message("assign.is_input", file=str(path)), Message("assign.other_folder"))
            try:
                with suppress(FileNotFoundError), path.open("r+b") as file:
                    digests[name] = _digest(file.read())
            except OSError:
                raise _cannot_write(path) from None
        return digests

    def _move(self, names: Iterable[str], stale: Iterable[str]) -> None:
        path = self._folder
        try:
            for path in (self._folder / name for name in stale):
                path.unlink(missing_ok=True)
                with suppress(OSError):
                    path.parent.rmdir()
            for name in names:
                path = self._folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).replace(path)
        except OSError:
            raise _cannot_write(path) from None


def back_up(folder: Path, name: str, content: bytes) -> None:
    """Keep one version of a file of the output folder, under a name that no other version has."""
    path = folder / BACKUP_FOLDER / name
    save(path.with_stem(f"{path.stem}-{_digest(content)[:8]}"), content)


def _digest(content: bytes) -> str:
    return content_digest(content)[:16]


def _read_manifest(manifest: Path) -> dict[str, list[str]]:
    """Return the digests that each file may have. The first manifests were lists of names, with none."""
    try:
        stored = json.loads(manifest.read_bytes())
        entries = {Path(name): list(stored[name]) if isinstance(stored, dict) else [] for name in stored}
    except (OSError, ValueError, TypeError):
        return {}
    return {
        path.as_posix(): each for path, each in entries.items() if not path.anchor and ".." not in path.parts
    }


def _cannot_write(path: Path) -> Exception:
    return user_error(Message("data.save.forbidden", file=str(path)), Message("data.file.close_it"))
