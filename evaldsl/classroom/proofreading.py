"""Tells a student whether each answer can be read. It has no key: the sheet's comments give the forms."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, get_args

from evaldsl import limits
from evaldsl.classroom.answers.sheet import Answer, split_answers
from evaldsl.classroom.documents.questions import form_message
from evaldsl.classroom.lms.contents import text_of
from evaldsl.classroom.lms.entries import Entry
from evaldsl.classroom.marking.figures import Form
from evaldsl.classroom.marking.reading import read_form
from evaldsl.classroom.marking.scripts import parse_answer
from evaldsl.data.text import read_bytes
from evaldsl.diagnostics import LANGUAGES, Message, Place, refusal, say

_WRITTEN = ("rules", "script")
_LABEL = re.compile(r"[ \t]*(?!variante?\b)([^\W\d][\w/+-]*)[ \t]*:", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:[pq]|pregunta|question)\d+[a-z]?", re.IGNORECASE)


class Expected(NamedTuple):
    form: str | None = None
    names: tuple[str, ...] = ()
    language: str | None = None


class Proof(NamedTuple):
    remarks: list[tuple[Place, Message]]
    unreadable: int
    language: str | None
    """That of the sheet, if it came from `assign`."""


def answers_in(path: Path) -> str | None:
    """The file's text if it is a submission, and None if it may be a script."""
    raw = read_bytes(path, str(path), limits.SCRIPT_BYTES)
    text = text_of(Entry((path.name,), len(raw), lambda: raw))
    if isinstance(text, Message):
        if text.key == "lms.problem.huge":
            return None
        raise refusal(
            Message("marking.proof.not_text", file=path.name, problem=text), Message("marking.proof.save")
        )
    return text if _expected(text) else None


def proofread(text: str, file: str) -> Proof:
    expected = _expected(text)
    answers = split_answers(text, list(expected)).answers
    remarks, unreadable = [], 0
    for label, wanted in expected.items():
        if (answer := answers.get(label)) is None:
            remarks.append((Place(file), Message("marking.proof.empty", label=label)))
            continue
        doubt = answer.doubt or _doubt(answer, wanted)
        unreadable += bool(doubt)
        remark = Message("marking.proof.doubt" if doubt else "marking.proof.clear", label=label, doubt=doubt)
        remarks.append((Place(file, answer.line), remark))
    return Proof(
        remarks, unreadable, next((each.language for each in expected.values() if each.language), None)
    )


def _doubt(answer: Answer, expected: Expected) -> Message | None:
    if expected.form is None:
        doubts = [
            _doubt(answer, Expected(form)) for form in ("number", "interval", "numbers", "yes_no", "script")
        ]
        is_prose = not re.search(r"\d|->", answer.text)
        return None if is_prose or None in doubts else doubts[0]
    if expected.form in _WRITTEN:
        faults = parse_answer(answer.text, first_line=answer.line).faults
        place = faults[0].place if faults else None
        return Message("marking.proof.fault", line=place.line, cause=faults[0].message) if place else None
    positive = expected.names[0] if expected.names else None
    return read_form(answer.text, expected.form, expected.names, positive=positive).doubt


def _expected(text: str) -> dict[str, Expected]:
    """By label. In a sheet from `assign`, a comment above each label names its form."""
    patterns, pending = list(_form_patterns()), None
    found: dict[str, Expected] = {}
    for line in text.splitlines():
        if line.lstrip().startswith("#"):
            for pattern, form, language in patterns:
                if match := pattern.search(line):
                    pending = Expected(form, tuple("".join(match.groups()).split("`, `")), language)
        elif (label := _LABEL.match(line)) and (pending or _NUMBERED.fullmatch(label[1])):
            found.setdefault(label[1].lower(), pending or Expected())
            pending = None
    return found


def _form_patterns() -> Iterator[tuple[re.Pattern[str], str, str]]:
    for language in LANGUAGES:
        for form in (*get_args(Form), *_WRITTEN, "text", "around"):
            sentence = re.escape(say(form_message(form, ["NAMES"]), language))
            yield (
                re.compile(sentence.replace("NAMES", "(.*)")),
                "interval" if form == "around" else form,
                language,
            )
