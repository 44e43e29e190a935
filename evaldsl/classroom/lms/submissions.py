"""Reads a Moodle or Canvas download, or a folder of STUDENT.txt files, as one submission per owner."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.answers.answer_sheet import split_answers
from evaldsl.classroom.lms.download_archive import DownloadedFile, open_download
from evaldsl.classroom.lms.file_owners import OwnedFile, Owner, identify_owners
from evaldsl.classroom.lms.text_extraction import extract_text, is_document
from evaldsl.diagnostics import Location, Message, user_error
from evaldsl.runtime import limits

MAX_FILES_PER_OWNER = 20
_ATTACHMENTS = ("lms.problem.picture", "lms.problem.no_text", "lms.problem.other_format")
"""The problems of files that hold working, such as photos, and so do not block the answers beside them."""


class TableRow(NamedTuple):
    """A student's row in the table of answers to a paper exam."""

    version: str
    cells: dict[str, str]
    """The answers by label. An empty one is that of an open question, and is on the student's paper."""


class Submission(NamedTuple):
    """All that one student or team handed in."""

    owner: Owner | None
    """It is None for a file that does not follow the download's layout."""
    files: tuple[str, ...]
    text: str
    """The text of every file that counts. It lists each unread file with its size, and so changes with it."""
    doubt: Message | None = None
    """Why the whole submission needs review, unless the instructor chooses one of the `sheets`."""
    feedback_prefix: str | None = None
    """The required start of a feedback file's name, or None if the system accepts no such file."""
    sheets: Sequence[tuple[str, str]] = ()
    """The name and text of each file with answers. It is empty if `text` is that of the only file."""
    unread: str = ""
    """The files that were not read, with their sizes."""
    row: TableRow | None = None
    """The answers, if they come from a table and not from files."""


def read_submissions(path: Path, labels: Sequence[str] = ()) -> list[Submission]:
    """Return the submissions. If one of an owner's files answers `labels`, those that do not are ignored."""
    submissions = []
    bytes_left = limits.ALL_SUBMISSIONS_BYTES
    with open_download(path) as downloaded:
        if not downloaded:
            raise user_error(Message("lms.no_submissions"), Message("lms.zip_or_folder"), Location(str(path)))
        by_owner: dict[Owner | int, list[OwnedFile]] = {}
        for position, file in enumerate(identify_owners(downloaded)):
            by_owner.setdefault(file.owner or position, []).append(file)
        for files in by_owner.values():
            contents = [_content(file) for file in files[:MAX_FILES_PER_OWNER]]
            bytes_left -= sum(len(content) for content in contents if isinstance(content, str))
            if bytes_left < 0:
                too_much = Message("lms.too_much_text", megabytes=limits.ALL_SUBMISSIONS_BYTES // 1_000_000)
                raise user_error(too_much, location=Location(str(path)))
            submissions.append(_combine_files(files, contents, labels))
    return submissions


def _content(owned: OwnedFile) -> str | Message:
    return Message("lms.problem.link") if owned.is_link else extract_text(owned.file)


def _combine_files(
    files: list[OwnedFile], contents: list[str | Message], labels: Sequence[str]
) -> Submission:
    read = list(zip(files, contents, strict=False))
    texts = _answer_files([(owned, text) for owned, text in read if isinstance(text, str)], labels)
    problems = [(owned.file, problem) for owned, problem in read if isinstance(problem, Message)]
    blocking = [(file, problem) for file, problem in problems if not texts or problem.key not in _ATTACHMENTS]
    names = _distinct_names([owned.file for owned, _ in texts])
    doubt = None
    if len(files) > MAX_FILES_PER_OWNER:
        doubt = Message("lms.many_files", count=len(files))
    elif blocking:
        file, problem = blocking[0]
        doubt = Message("lms.unreadable", file=file.parts[-1], problem=problem)
    copies = {tuple(text.split()) for _, text in texts}
    # A document with no labels may hold an answer that the others lack.
    working = [
        owned.file
        for owned, text in read
        if isinstance(text, str) and is_document(owned.file.name) and tuple(text.split()) not in copies
    ]
    unread = [f"[{file.parts[-1]}, {file.size} B]" for file in [*(file for file, _ in problems), *working]]
    shown = [*unread, *(text for _, text in texts)]
    sheets = [(name, text) for name, (_, text) in zip(names, texts, strict=True) if doubt or len(shown) > 1]
    prefix = next((owned.feedback_prefix for owned, _ in [*texts, *read] if owned.feedback_prefix), None)
    paths = tuple(owned.file.name for owned in files)
    return Submission(
        files[0].owner, paths, "\n".join(shown), doubt, prefix, tuple(sheets), "\n".join(unread)
    )


def _distinct_names(files: list[DownloadedFile]) -> list[str]:
    names = [file.parts[-1] for file in files]
    return [name if names.count(name) == 1 else file.name for name, file in zip(names, files, strict=True)]


def _answer_files(texts: list[tuple[OwnedFile, str]], labels: Sequence[str]) -> list[tuple[OwnedFile, str]]:
    """Drop empty files, duplicates, covering notes and blank answer sheets."""
    distinct = list({" ".join(text.split()): (file, text) for file, text in texts if text.strip()}.values())
    if len(distinct) < 2 or not labels:
        return distinct
    sheets = {text: split_answers(text, labels) for _, text in distinct}
    answered = [(file, text) for file, text in distinct if sheets[text].labelled and sheets[text].answers]
    return answered or distinct
