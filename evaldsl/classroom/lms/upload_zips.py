"""Builds the zips that an instructor uploads. The same files always give the same bytes."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from evaldsl.classroom.lms.file_owners import moodle_prefix
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.lms.submissions import Submission
from evaldsl.data.io.filenames import safe_name

Files: TypeAlias = Mapping[str, bytes]
"""File contents, keyed by the name that the student will see."""

_UNIX, _READABLE_FILE = 3, 0o100644 << 16


def handout_zip(handouts: Iterable[tuple[Student, Files]]) -> bytes:
    """Return a zip that Moodle delivers, as feedback files, to the students of a grading worksheet."""
    return _zip_with_prefixes((moodle_prefix(each.name, each.number), files) for each, files in handouts)


def feedback_zip(feedback: Iterable[tuple[Submission, Files]]) -> bytes:
    """Return a zip of feedback files. Pass text for Canvas, which shows the student's own file name.

    A submission with no `feedback_prefix` is left out. A team gets the first files that are given for it.
    """
    return _zip_with_prefixes((each.feedback_prefix, files) for each, files in feedback)


def _zip_with_prefixes(deliveries: Iterable[tuple[str | None, Files]]) -> bytes:
    contents: dict[str, bytes] = {}
    for prefix, files in deliveries:
        for name, content in files.items():
            if prefix:
                contents.setdefault(prefix + safe_name(name), content)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(contents):
            info = zipfile.ZipInfo(name)
            info.create_system, info.external_attr = _UNIX, _READABLE_FILE
            info.compress_type = zipfile.ZIP_STORED if name.endswith(".pdf") else zipfile.ZIP_DEFLATED
            archive.writestr(info, contents[name])
    return buffer.getvalue()
