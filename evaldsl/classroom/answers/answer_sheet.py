"""Splits a submission into its labelled answers."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from evaldsl.classroom.answers.headings import (
    POINTS,
    QUESTION,
    WORD_AND_NUMBER,
    WORTH,
    with_numbers_as_labels,
    with_other_headings,
    with_part_labels,
)
from evaldsl.diagnostics import Message, normalize_name

_LINE_END = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\xad"))
_LEAD = r"(?:\s*+\d{1,2}[.)]\s)?[\s>*_`•·▪◦‣–—(\[-]*+"
_SIGN = r"(?:[)\]]\s?[:=]?|[:：=]|\.-(?!\d)|\.(?!\d)|[-–—](?=\s|$))"
_MARK = r"[*_`]*+\s*+" + POINTS + _SIGN + r"(?:[*_]{1,2}(?=\s|$))?"
_VARIANT = re.compile(rf"{_LEAD}variante?{_MARK}(.*)", re.IGNORECASE)
_LIKE_A_LABEL = re.compile(
    rf"{_LEAD}((?:[pq]|pregunta|question|ejercicio)\s?\d+[a-z]?\s?[:)])", re.IGNORECASE
)
_BARE_NUMBER = re.compile(r"\d+(?:[.):]\s|(?:\t|  )(?![\d\s]*$))|[pP]\d+\s*(?:[.):]|$)")
_IN_NEXT_COLUMN = re.compile(rf"\t(?:{QUESTION} ?\d|[pq]\d+[.):]|[a-z][.)] )|\s\d+\.?[a-z]\) ", re.IGNORECASE)
_MARKDOWN_HEADING = re.compile(r"\s*#{2,6} ")


class Answer(NamedTuple):
    text: str
    """Its line i is line `line + i` of the submission, because comment lines are kept as blank lines."""
    line: int
    doubt: Message | None = None
    """The reason why it needs manual review whatever its content."""


class AnswerSheet(NamedTuple):
    answers: dict[str, Answer]
    """The answers by label. A question that is absent was clearly left unanswered."""
    variant: str | None
    """The variant code as typed. Several codes are joined by spaces, so that they match no variant."""
    labelled: bool
    """Whether any known label was found."""


class _Block(NamedTuple):
    label: str | None
    line: int
    lines: list[str]
    after_text: bool = False
    """Whether there is text between the question's comment and its label."""

    def answer(self) -> Answer:
        first = next((offset for offset, line in enumerate(self.lines) if line.strip()), 0)
        return Answer("\n".join(self.lines[first:]).strip(), self.line + first)


def split_answers(text: str, labels: Sequence[str]) -> AnswerSheet:
    """Split a submission into answers, each running from its label to the next label."""
    lines = _LINE_END.split(unicodedata.normalize("NFC", text).translate(_INVISIBLE))
    codes = [found[1].strip().strip("*_` ") for line in lines if (found := _VARIANT.match(line))]
    variant = " ".join({code.upper(): code for code in codes if code}.values()) or None
    lines = with_part_labels(lines, tuple(labels))
    blocks = list(_blocks(lines, tuple(labels)))
    opening = lines[: blocks[1].line - 1] if blocks[1:] else lines
    # Above the first label, numbers cannot be the steps of an answer.
    if (numbered := with_numbers_as_labels(opening, len(labels))) != opening:
        lines = numbered + lines[len(opening) :]
        blocks = list(_blocks(lines, tuple(labels)))
    if (headed := with_other_headings(lines, _absent_numbers(blocks, labels))) != lines:
        lines, blocks = headed, list(_blocks(headed, tuple(labels)))
    if not any(block.label for block in blocks):
        whole = Answer(text.strip(), 1, Message("answers.no_labels", label=labels[0] if labels else "q1"))
        return AnswerSheet(dict.fromkeys(labels, whole) if whole.text else {}, variant, labelled=False)
    answers = _answers(blocks)
    answers |= _under_unknown_headings(answers, _absent_numbers(blocks, labels))
    seen = {block.label for block in blocks}
    absent = [label for label in labels if label not in seen]
    for label, answer in [*_misplaced(blocks, labels), *_by_comments(lines, tuple(labels), absent)]:
        answers.setdefault(label, answer)
    return AnswerSheet(answers, variant, labelled=True)


def _answers(blocks: list[_Block]) -> dict[str, Answer]:
    given: dict[str, dict[str, Answer]] = {}
    for block in blocks:
        if block.label and (answer := block.answer()).text:
            given.setdefault(block.label, {}).setdefault(" ".join(answer.text.split()), answer)
    answers = {}
    for label, versions in given.items():
        first, *others = versions.values()
        if others:
            doubt = Message("answers.twice", label=label, first=first.line, second=others[0].line)
            first = Answer("\n".join(version.text for version in versions.values()), first.line, doubt)
        answers[label] = first
    return answers


def _absent_numbers(blocks: list[_Block], labels: Sequence[str]) -> dict[int, str]:
    """Return the labels such as `q2` that were not found, by their number."""
    seen = {block.label for block in blocks}
    numbered = (re.fullmatch(r"\D*(\d{1,2})", label) for label in labels if label not in seen)
    return {int(found[1]): found[0] for found in numbered if found}


def _under_unknown_headings(answers: dict[str, Answer], absent: dict[int, str]) -> dict[str, Answer]:
    """Return, with a doubt, each answer that may run into an absent one under a line such as `Reto 2`."""
    doubtful = {}
    for label, answer in answers.items() if absent else ():
        for number, line in enumerate(answer.text.split("\n")[1:], answer.line + 1):
            if (heading := WORD_AND_NUMBER.match(line)) and (other := absent.get(int(heading[2]))):
                doubt = Message("answers.label_missing", label=other, line=number)
                doubtful[label] = doubtful[other] = answer._replace(doubt=doubt)
    return doubtful


def _misplaced(blocks: list[_Block], labels: Sequence[str]) -> Iterator[tuple[str, Answer]]:
    """Yield text that may be the answer to a question that seems unanswered."""
    for before, block in pairwise(blocks):
        if block.label and block.after_text:
            doubt = Message("answers.above_label", label=block.label)
            yield block.label, Answer(before.answer().text, block.line, doubt)
    stray = next((each for block in blocks[1:] if not block.label and (each := block.answer()).text), None)
    if stray:
        for label in labels:
            yield label, stray._replace(doubt=Message("answers.unknown_label", label=label, line=stray.line))
    opening = blocks[0].answer()
    if re.search(r"\d", opening.text) and all(block.label != labels[0] for block in blocks):
        doubt = Message("answers.label_missing", label=labels[0], line=opening.line)
        yield labels[0], opening._replace(doubt=doubt)


def _by_comments(
    lines: list[str], labels: tuple[str, ...], absent: list[str]
) -> Iterator[tuple[str, Answer]]:
    """Yield answers whose label is missing: in a comment, under one, after a bare number or beside text."""
    opening, _ = _patterns(labels)
    written = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    before = ""
    for number, line in written:
        is_comment = line.startswith("#")
        found = opening.match(line.lstrip("#"))
        is_unlabelled = before.startswith("#") and not (is_comment or found or _VARIANT.match(line))
        is_unlabelled = is_unlabelled or bool(not found and _BARE_NUMBER.match(line))
        is_unlabelled = is_unlabelled or bool(_IN_NEXT_COLUMN.search(line))
        for label in list(absent):
            if is_unlabelled or (is_comment and found and _label(found, labels) == label):
                absent.remove(label)
                yield label, Answer(line, number, Message("answers.label_missing", label=label, line=number))
        before = line


def _label(found: re.Match[str], labels: tuple[str, ...]) -> str:
    return labels[int(str(found.lastgroup)[1:])]


def _blocks(lines: list[str], labels: tuple[str, ...]) -> Iterator[_Block]:
    """Yield the text before the first label, and then the text after each known or unknown label."""
    opening, inline = _patterns(labels)
    block = _Block(None, 1, [])
    commented = after_text = False
    for number, line in enumerate(lines, 1):
        if "##" in line and (heading := _MARKDOWN_HEADING.match(line)) and opening.match(line, heading.end()):
            line = line[heading.end() :]
        if line.lstrip().startswith("#") or _VARIANT.match(line):
            block.lines.append("")
            commented, after_text = not _VARIANT.match(line), False
            continue
        found = opening.match(line)
        if not found and (unknown := _LIKE_A_LABEL.match(line)):
            yield block
            block, line = _Block(None, number, []), line if line[unknown.end() :].strip() else ""
        start = 0
        for label in [*([found] if found else []), *inline.finditer(line, found.end() if found else 0)]:
            block.lines.append(line[start : label.start()].rstrip(" ,;"))
            yield block
            block = _Block(_label(label, labels), number, [], after_text)
            start, commented, after_text = label.end(), False, False
        block.lines.append(line[start:])
        after_text = after_text or (commented and bool(line.strip()))
    yield block


@lru_cache(maxsize=8)
def _patterns(labels: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return patterns for a label at the start of a line and for one within a line, with a colon."""

    def names(after_number: str) -> str:
        groups = (f"(?P<_{at}>{_spellings(label, labels, after_number)})" for at, label in enumerate(labels))
        return "|".join(groups) or "(?!)"

    # A bare number is a label only before one of these signs, since it may also start a row or a sum.
    opening, inline = names(rf"[*_`]*+\s*+{POINTS}(?:[:：)]|\.(?!\d))|\s{WORTH}"), names(r"\s?:\s")
    # With no sign, `1a` must be set off from what follows, as it is also Spanish for "first".
    set_off = r"(?=[*_]{2}|[*_]*+\s*+(?:$|\(?\d|(?-i:[A-Z¿])))"
    after_digit = rf"(?:(?<=\d)|(?<=\d[a-z]){set_off})[*_]*+(?=\s|$)(?:\s*+{WORTH})?"
    return (
        re.compile(rf"{_LEAD}(?:{opening})(?![^\W_])(?:{_MARK}|{after_digit})", re.IGNORECASE),
        re.compile(rf"(?<=[\s,;])(?:{inline})(?:(?<=\d)|(?<=\d[a-z]))\s?:", re.IGNORECASE),
    )


def _spellings(label: str, labels: tuple[str, ...], after_number: str) -> str:
    """Return a pattern in which `q1` also matches `Q 1` and, if its number is unique, `Pregunta 1`."""
    spellings = [re.escape(label), re.escape(normalize_name(label).lstrip("_-") or label)]
    if parts := re.fullmatch(r"(\d+)([a-z]?)", label, re.IGNORECASE):
        number = rf"{parts[1]}[. ]?{parts[2]}" if parts[2] else label
        spellings = [rf"(?:{QUESTION}|[pq])\s?{number}"] if _is_only_one_numbered(label, labels) else []
        spellings.append(number if parts[2] else rf"{label}(?={after_number})")
    elif numbered := re.fullmatch(r"([^\W\d]+)(\d+[a-z]?)", label):
        stem, number = numbered.groups()
        spellings.append(rf"{stem}\s?0?{number}")
        if _is_only_one_numbered(number, labels):
            # `p1` may also be a proportion, so it is a label only on a line of its own.
            spellings += [rf"{QUESTION}\s?{number}", rf"[pq]{number}(?=[.*_\s]*$)"]
    return "|".join(spellings)


def _is_only_one_numbered(number: str, labels: tuple[str, ...]) -> bool:
    return sum(bool(re.fullmatch(rf"\D*{number}", other)) for other in labels) == 1
