"""Spells out the labels that a student's headings imply: `a)` under `Ejercicio 1` becomes `1a:`."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import takewhile

QUESTION = r"(?:question|pregunta|respuesta|answer|ejercicio|exercise|problema?|cuesti[oó]n)"
POINTS = r"(?:[(\[]\d[^()\[\]]{0,20}[)\]]\s*+)?"
WORTH = r"\(\d[\d.,]* ?(?:points?|puntos?|pts?|ptos?|marks?)\.?\)"

NEAR = 60
"""The number of lines above and below in which a part is looked for."""

_DECORATION = r"[\s>#*_•-]*+"
_HEADING = re.compile(
    rf"{_DECORATION}(?:(?:{QUESTION}|ej\.?|[pq])\s?(?:n[º°.]{{1,2}}\s?)?(\d{{1,2}})(?![^\W_]|[.,]\d|\.[a-z]\b(?!\)))"
    rf"|(?P<bare>\d{{1,2}})(?=[*_]*(?:\)|\.(?!\d)|\s?\([a-z]\))))[*_]*+\s*+{POINTS}(?:\.-(?!\d)|[.:,)])?[*_]*+",
    re.IGNORECASE,
)
_PART = re.compile(
    rf"{_DECORATION}(?:(?:part|apartado)\s\(?([a-z])\b[.:)]?|\(?([a-z])[*_]*+(?:\.?\)|\.-(?!\d)|[.:](?=[\s*_]|$)))"
    rf"(?:[*_]{{1,2}}(?=[\s:]|$))?:?(?:\s*+{WORTH})?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(
    r"\s*(p?)([1-9]\d?)(?:(\)|\.-?(?=\s|$)|:(?!\d))"
    r"|(?:\t|  )(?![\d\s]*$)(?!\s*=))",
    re.IGNORECASE,
)
WORD_AND_NUMBER = re.compile(r"[\s>#*_]*+([^\W\d]{2,20})\.? ?([1-9]\d?)[.:*_\s]*+$")
_OTHER_HEADINGS = ("task", "part", "item", "activity", "ex", "apartado", "parte", "punto", "actividad", "ej")
_FULL_LABEL = re.compile(
    rf"{_DECORATION}(?:{QUESTION}|[pq])?\s?(\d{{1,2}})[.(]?([a-z])[*_]*\s?(?:\):?|:)", re.IGNORECASE
)


def with_part_labels(lines: list[str], labels: tuple[str, ...]) -> list[str]:
    """Return the lines with each part labelled in full. Their number stays the same."""
    parts = _parts(labels)
    if not parts:
        return lines
    # Where `1b:` is written out, a line `b)` is an option or a row, and no label.
    spelled = {(int(found[1]), found[2].lower()) for line in lines if (found := _full_label(line))}
    free = {key: label for key, label in parts.items() if key not in spelled}
    numbers = {number for number, _ in parts}
    done: list[str] = []
    number, heading_at, awaits_answer = None, None, False
    for at, line in enumerate(lines):
        rest = line
        if full := _full_label(line):
            number, heading_at, awaits_answer = int(full[1]), None, not line[full.end() :].strip(" *_")
            if label := parts.get((number, full[2].lower())):
                line = f"{label}: {line[full.end() :].removeprefix('**')}"
            done.append(line)
            continue
        if (heading := _HEADING.match(line)) and (
            not heading["bare"] or _opens_parts(heading, lines[at + 1 : at + 5])
        ):
            number, rest = int(heading[1] or heading["bare"]), line[heading.end() :]
            heading_at, awaits_answer = at if number in numbers else None, False
        part = _PART.match(rest) if number and not awaits_answer and not rest.startswith("# ") else None
        letter = (part[1] or part[2]).lower() if part else ""
        label = free.get((number, letter)) if number else None
        if part and number and label and not _is_an_option(part, label, done, lines[at + 1 : at + NEAR]):
            if heading_at is not None and letter == "a":  # What lies between is the exercise's statement.
                done[heading_at:] = [""] * (at - heading_at)
            line, heading_at = _labelled(rest[part.end() :], number, letter, free), None
        elif heading and heading_at == at and not line.startswith("# "):
            line = f"Question {number}: {rest}"
        awaits_answer = awaits_answer and not line.strip()
        done.append(line)
    return done


def with_numbers_as_labels(lines: list[str], count: int) -> list[str]:
    """Read `1)`, `2)` or `P1:`, `P2:` as the labels of `count` questions, if they are alike and in order."""
    found = {
        at: each for at, line in enumerate(lines) if (each := _NUMBERED.match(line)) and int(each[2]) <= count
    }
    style = next(((each[1], each[3]) for each in found.values()), None)
    found = {at: each for at, each in found.items() if (each[1], each[3]) == style}
    numbers = [int(each[2]) for each in found.values()]
    if len(numbers) < min(2, count) or numbers != sorted(set(numbers)):
        return lines
    return [
        f"Question {found[at][2]}: {line[found[at].end() :]}" if at in found else line
        for at, line in enumerate(lines)
    ]


def with_other_headings(lines: list[str], absent: Collection[int]) -> list[str]:
    """Read `Task 2` or `Apartado 2` as labels if all are `absent`. Otherwise they may name sections."""
    found = {
        at: int(each[2])
        for at, line in enumerate(lines)
        if (each := WORD_AND_NUMBER.match(line)) and each[1].lower() in _OTHER_HEADINGS
    }
    numbers = list(found.values())
    if len(numbers) < 2 or numbers != sorted(set(numbers).intersection(absent)):
        return lines
    return [f"Question {found[at]}:" if at in found else line for at, line in enumerate(lines)]


@lru_cache(maxsize=8)
def _parts(labels: tuple[str, ...]) -> dict[tuple[int, str], str]:
    """Return the labels such as `1a` and `q1a`, by their number and letter."""
    matches = (re.fullmatch(r"[^\W\d]*(\d{1,2})[_-]?([a-z])", label, re.IGNORECASE) for label in labels)
    return {(int(found[1]), found[2].lower()): found[0] for found in matches if found}


def _full_label(line: str) -> re.Match[str] | None:
    """Match `1a:`, `1.a)` and `1(a)`, unless it is in a comment."""
    return None if line.startswith("# ") else _FULL_LABEL.match(line)


def _is_an_option(part: re.Match[str], label: str, done: list[str], following: list[str]) -> bool:
    """Return whether `c) recall` is an option of the question above it, since part c stands elsewhere."""
    above = next(filter(str.strip, reversed(done[-NEAR:])), "").rstrip("*_ ")
    rest = part.string[part.end() :].rstrip("*_ ")
    follows_option = _PART.match(above)  # A label would have been written out by now.
    if not (above.endswith(("?", ":")) or follows_option) or rest.endswith("?"):
        return False
    later = map(_PART.match, takewhile(lambda line: not _HEADING.match(line), following))
    letters = {(each[1] or each[2]).lower() for each in later if each}
    is_answered = any(line.startswith(f"{label}: ") for line in done[-NEAR:])
    return is_answered or (label[-1].lower() in letters and not above.startswith("Question "))


def _opens_parts(heading: re.Match[str], following: list[str]) -> bool:
    """Return whether a bare `1.` is a heading. Otherwise it may number the lines of some working."""
    near = [heading.string[heading.end() :], *filter(str.strip, following)][:2]
    return any((part := _PART.match(line)) and (part[1] or part[2]).lower() == "a" for line in near)


def _labelled(text: str, number: int, letter: str, free: dict[tuple[int, str], str]) -> str:
    """Label a part, and the next ones on its line, as in `a) 0.28  b) 0.72`."""
    following = chr(ord(letter) + 1)
    found = re.search(rf"(?<=[\d%\]).,;])\s+\(?{following}\)\s(?=\s*\S)", text)
    if found and (number, following) in free:
        text = f"{text[: found.start()]} {_labelled(text[found.end() :], number, following, free)}"
    return f"{free[number, letter]}: {text}"
