"""Prepares a report, or the files of an output folder, for a browser to download."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from evaldsl.api.output_checks import TABLE_FORMATS
from evaldsl.api.results import Results
from evaldsl.data.io.files import read_bytes
from evaldsl.diagnostics import Message, user_error
from evaldsl.report.renderers.formats import FORMATS
from evaldsl.runtime import limits

CHARTS = ".charts"
"""It stands for the charts alone, in each of their formats."""
REPORT_FORMATS = (*FORMATS, *TABLE_FORMATS, ".json", CHARTS)


def pack_report(results: Results, stem: str, suffix: str) -> tuple[str, bytes]:
    """Return the name and the content of the report in one of `REPORT_FORMATS`. Several files make a zip."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if suffix != CHARTS:
            results.save(folder / (stem + suffix))
        elif not results.save_figures(folder):
            raise user_error(Message("ui_write.no_charts"))
        paths = list(folder.iterdir())
        if len(paths) == 1:
            return paths[0].name, paths[0].read_bytes()
        return f"{stem}-{suffix.lstrip('.')}.zip", _zip(folder, paths)


def read_output(path: Path) -> bytes:
    return read_bytes(path, str(path), limits.DATA_BYTES)


def pack_outputs(folder: Path, patterns: Iterable[str]) -> bytes:
    """Return a zip of the files of an output folder that match the patterns."""
    paths = (path for pattern in patterns for path in folder.glob(pattern))
    return _zip(folder, (path for path in paths if path.is_file() and not path.name.startswith(".")))


def _zip(folder: Path, paths: Iterable[Path]) -> bytes:
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for path in sorted(paths):
            archive.writestr(path.relative_to(folder).as_posix(), read_output(path))
    return content.getvalue()
