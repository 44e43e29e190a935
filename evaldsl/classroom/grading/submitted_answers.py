"""Gathers one answer sheet from all the files of a submission."""

import re
from collections.abc import Sequence

from evaldsl.classroom.answers.answer_sheet import Answer, AnswerSheet, split_answers
from evaldsl.classroom.lms.answer_tables import sheet_of
from evaldsl.classroom.lms.readers.notation import UNREAD
from evaldsl.classroom.lms.submissions import Submission
from evaldsl.diagnostics import Message, normalize_name

_CONTENT = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]|[-+±/*^√=<>≤≥%]")
"""What two copies of an answer must share. Spaces and brackets differ between a document and its PDF."""


def with_chosen_file(submission: Submission, name: str) -> Submission:
    """Return the submission as if the named file were its only one. Any other name changes nothing."""
    for fold in (str, normalize_name):
        if len(texts := [text for each, text in submission.sheets if fold(each) == fold(name)]) == 1:
            return submission._replace(text=texts[0], doubt=None, unread="")
    return submission


def submitted_answers(submission: Submission | None, labels: Sequence[str]) -> AnswerSheet:
    """Return the answers. One has a doubt if the files disagree on it, or if it may be in an unread part."""
    if submission is None:
        return split_answers("", labels)
    if submission.row:
        return sheet_of(submission.row)
    is_one_file = not submission.sheets or any(text == submission.text for _, text in submission.sheets)
    texts = {"": submission.text} if is_one_file else dict(submission.sheets)
    sheets = {name: _sheet(text, labels) for name, text in texts.items()}
    has_unread = submission.unread or any(UNREAD in text for text in texts.values())
    answers = {}
    for label in labels:
        if given := {name: sheet.answers[label] for name, sheet in sheets.items() if label in sheet.answers}:
            answers[label] = _agreed(given)
        elif has_unread:
            answers[label] = Answer(submission.unread or UNREAD, 1, Message("lms.maybe_unread"))
    codes = {sheet.variant.upper(): sheet.variant for sheet in sheets.values() if sheet.variant}
    labelled = any(sheet.labelled for sheet in sheets.values())
    return AnswerSheet(answers, " ".join(codes.values()) or None, labelled)


def _sheet(text: str, labels: Sequence[str]) -> AnswerSheet:
    """Split a text without its unread parts, and mark the answers that have one."""
    if UNREAD not in text:
        return split_answers(text, labels)
    lines = text.split("\n")
    sheet = split_answers("\n".join("" if line == UNREAD else line for line in lines), labels)
    for label, answer in sheet.answers.items():
        first, last = answer.line - 1, answer.line - 1 + answer.text.count("\n")
        is_below_label = lines[first].strip() == answer.text.partition("\n")[0].strip()
        if UNREAD in lines[max(0, first - is_below_label) : last + 2]:
            sheet.answers[label] = answer._replace(text=f"{answer.text}\n{UNREAD}")
    return sheet


def _agreed(given: dict[str, Answer]) -> Answer:
    # A PDF keeps less of the layout than the document that it was made from.
    first, *others = (given[name] for name in sorted(given, key=lambda name: name.lower().endswith(".pdf")))
    if all(_content(other) == _content(first) for other in others):
        return first
    text = "\n".join(f"[{name}] {answer.text}" for name, answer in given.items())
    return Answer(text, 1, Message("lms.several_files", files=list(given)))


def _content(answer: Answer) -> list[str]:
    return _CONTENT.findall(answer.text.casefold().replace("−", "-"))
