"""Tells a student whether each answer can be read. It needs no key: the answer sheet states the formats."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, get_args

from evaldsl.classroom.answers.answer_sheet import Answer, split_answers
from evaldsl.classroom.documents.questions import form_message
from evaldsl.classroom.grading.answer_forms import read_form
from evaldsl.classroom.grading.asked_value import AnswerForm
from evaldsl.classroom.grading.mark_scripts import parse_answer
from evaldsl.classroom.lms.download_archive import DownloadedFile
from evaldsl.classroom.lms.readers.notation import UNREAD
from evaldsl.classroom.lms.text_extraction import extract_text, is_document
from evaldsl.data.io.files import read_bytes
from evaldsl.diagnostics import LANGUAGES, Location, Message, translate, user_error
from evaldsl.runtime import limits

_CODE_FORMS = ("rules", "script")
_REWORDED_FORMS = ("numbers", "counts", "winner")
_LIKELY_FORMS = ("number", "interval", "numbers", "yes_no", "script")
_LABEL = re.compile(r"[ \t]*(?!variante?[ \t]*:)([^\s:#]+)[ \t]*:", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:[pq]|pregunta|question)\d+[a-z]?|\d+[a-z]", re.IGNORECASE)


class _ExpectedFormat(NamedTuple):
    form: str | None = None
    names: tuple[str, ...] = ()
    language: str | None = None


class FormatReport(NamedTuple):
    """A remark on each answer, and the number of answers that cannot be read."""

    remarks: list[tuple[Location, Message]]
    unreadable: int
    language: str | None
    """The language of the answer sheet, if `assign` wrote it."""


def read_if_submission(path: Path) -> str | None:
    """Return the file's text if it is a submission, or None if it may be a script."""
    raw = read_bytes(
        path, str(path), limits.DOCUMENT_BYTES if is_document(path.name) else limits.SCRIPT_BYTES
    )
    text = extract_text(DownloadedFile((path.name,), len(raw), lambda _: raw))
    if isinstance(text, str) and is_document(path.name) and not _expected_formats(text):
        text = Message("lms.problem.no_labels")
    if isinstance(text, Message):
        if text.key == "lms.problem.huge":
            return None
        raise user_error(
            Message("marking.format_check.not_text", file=path.name, problem=text),
            Message("marking.format_check.save"),
        )
    return text.replace(UNREAD, "") if _expected_formats(text) else None


def check_format(text: str, file: str) -> FormatReport:
    expected = _expected_formats(text)
    answers = split_answers(text, list(expected)).answers
    remarks, unreadable = [], 0
    for label, wanted in expected.items():
        if (answer := answers.get(label)) is None:
            remarks.append((Location(file), Message("marking.format_check.empty", label=label)))
            continue
        doubt = answer.doubt or _format_problem(answer, wanted)
        unreadable += bool(doubt)
        remark = Message(
            "marking.format_check.doubt" if doubt else "marking.format_check.clear", label=label, doubt=doubt
        )
        remarks.append((Location(file, answer.line), remark))
    language = next((each.language for each in expected.values() if each.language), None)
    return FormatReport(remarks, unreadable, language)


def _format_problem(answer: Answer, expected: _ExpectedFormat) -> Message | None:
    if expected.form is None:
        doubts = [_format_problem(answer, _ExpectedFormat(form)) for form in _LIKELY_FORMS]
        is_prose = not re.search(r"\d|->", answer.text)
        return None if is_prose or None in doubts else doubts[0]
    if expected.form in _CODE_FORMS:
        faults = parse_answer(answer.text, first_line=answer.line).faults
        if faults and (location := faults[0].location):
            return Message("marking.format_check.fault", line=location.line, cause=faults[0].message)
        return None
    positive = expected.names[0] if expected.names else None
    return read_form(answer.text, expected.form, expected.names, positive=positive).doubt


def _expected_formats(text: str) -> dict[str, _ExpectedFormat]:
    """Return each label's format. In an answer sheet from `assign`, a comment above the label states it."""
    patterns, pending = list(_form_patterns()), None
    found: dict[str, _ExpectedFormat] = {}
    for line in text.splitlines():
        if line.lstrip().startswith("#"):
            for pattern, form, language in patterns:
                if match := pattern.search(line):
                    pending = _ExpectedFormat(form, tuple("".join(match.groups()).split("`, `")), language)
        elif (label := _LABEL.match(line)) and (pending or _NUMBERED.fullmatch(label[1])):
            found.setdefault(label[1].lower(), pending or _ExpectedFormat())
            pending = None
    return found


def _form_patterns() -> Iterator[tuple[re.Pattern[str], str, str]]:
    wordings = [(form, False) for form in (*get_args(AnswerForm), *_CODE_FORMS, "text", "around")]
    wordings += [(form, True) for form in _REWORDED_FORMS]
    for language in LANGUAGES:
        for form, earlier in wordings:
            sentence = re.escape(translate(form_message(form, ["NAMES"], earlier), language))
            pattern = re.compile(sentence.replace("NAMES", "(.*)"))
            yield pattern, "interval" if form == "around" else form, language
