"""Reads the options that an answer picks, by their letters or by their own text."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

from evaldsl.classroom.answers.readings import Reading
from evaldsl.diagnostics import Message, normalize_name

_OPENING = re.compile(
    r"(?:(?:the|my|right|correct|answers?|options?|choices?|letters?|is|are|it['’]s|i (?:choose|pick|think)"
    r"|i['’]?d? (?:would )?(?:go with|say)|both|only|just"
    r"|solo|solamente|tanto|creo que|me quedo con"
    r"|la|las|mi|respuestas?|opcion(?:es)?|letras?|correctas?|es|son|elijo|marco)\b[\s:=]*)*"
)
_LETTER = re.compile(r"[(\[]?([a-z])(?![\w'’]|[-.]\w)(?:\.?[)\]]|\.-?)?")
_HYPHEN = re.compile(r"(?<=[a-z]{2})-(?=[a-z])|(?<=\w)-(?=[a-z]{2})")
_BEFORE_OWN_TEXT = r"[\s:=,(–—-]*"
_LINK = re.compile(r"(?:[\s,;&+]|\b(?:and|y|como(?= (?:la )?[a-j]\b(?! \w)))\b)+")
_CONCLUSION = re.compile(r"\n(?:answer|respuesta) ?[:=] ?")
_ADDS = r"\b(?:also|tambien) (?:la )?{0}|{0}\)? (?:too|as well|also|tambien|because|since|porque)\b"
_RULED_OUT = re.compile(
    r"(?:^(?:it['’]s |it is )?|[,;(] ?)(?:not|no(?: es)?) (?:la )?([a-j])\)?"
    r"(?: (?:or|nor|ni) (?:la )?([a-j])\)?)?"
    r"(?:$|, | but | sino )",
    re.MULTILINE,
)
_CLOSING = re.compile(
    r"(?:\s*(?:(?:is|are|es|son) )?(?:the |las? )?"
    r"(?:correct(?:as?)?|right|only)(?: (?:answers?|ones?|options?))?)?[\s.!]*"
)
_REASON = re.compile(r"[\s,;:.(–—-]*(?:because|since|porque|pues|puesto que|ya que)\b")
_REMARK = re.compile(r"(?<=[).\]])\s|\s*[,;:.(\n]|\s[-–—=]+\s")
_HEDGE = re.compile(
    r"\?|\b(?:maybe|perhaps|quizas?|tal vez|depends|depende|but|pero|aunque"
    r"|although|not sure|no (?:lo )?se\W*$)\b|\bor? \(?[a-j]\)?$"
)
_SECOND_THOUGHT = re.compile(
    r"\b(?:or|o|no|not|false|fals[oa]s?|wrong|incorrect\w*|also|too|tambien|all|todas)\b"
    r"|\b[b-j]\b|\ba(?! \w{2})\b"
)


def read_letters(text: str, options: Sequence[str]) -> Reading[frozenset[int]]:
    """Read `b`, `(B)`, `a, c`, `a y c`, `b) recall` or `recall`. An option whose text is unknown is empty."""
    letters, texts = ascii_lowercase[: len(options)], [_plain(option) for option in options]
    typed = _plain(text)
    if len(parts := _CONCLUSION.split(typed)) == 2:
        typed = parts[1]  # The options may have been copied above it.
    by_letter = _picked(_RULED_OUT.sub("", typed), letters, texts)
    ruled_out = {letter for pair in _RULED_OUT.findall(typed) for letter in pair}
    if by_letter and any(letters[at] in ruled_out for at in by_letter):
        by_letter = None
    named = [at for at, option in enumerate(options) if option and option == text.strip()]
    named = named or [
        at
        for at, option in enumerate(texts)
        if option and _HYPHEN.sub(" ", option) == _HYPHEN.sub(" ", typed) and typed not in letters
    ]
    if len(named) == 1 and (len(typed) > 1 or by_letter in (None, {*named})):
        return Reading((frozenset(named),))
    if (
        by_letter and not named
    ):  # Otherwise it is one option's letter and another's text, such as a model `B`.
        return Reading((frozenset(by_letter),))
    return Reading((), Message("keys.no_letter", letters=list(letters)))


def _plain(text: str) -> str:
    lines = (" ".join(re.sub(r"[*`\"“”«»]", "", normalize_name(line)).split()) for line in text.splitlines())
    return "\n".join(filter(None, lines)).removesuffix(".")


def _picked(typed: str, letters: str, texts: Sequence[str]) -> set[int] | None:
    """Read a list of options, and return them if what follows leaves no doubt."""
    first, newline, below = typed.partition("\n")
    if first and list(first) == sorted({*first} & {*letters}):  # The letters are run together, as in `ac`.
        typed = ", ".join(first) + newline + below
    picked, end, start = set(), 0, 0
    while item := _item(typed, start, letters, texts) or _item(
        typed, _after(_OPENING, typed, start), letters, texts
    ):
        picked.add(item[0])
        end = item[1]
        if (start := _after(_LINK, typed, end)) == end:
            break
    rest, others = typed[end:], [text for at, text in enumerate(texts) if text and at not in picked]
    if not picked or _HEDGE.search(rest):
        return None
    if len(picked) == len(letters) and "\n" in typed and all(text and text in typed for text in texts):
        return None  # The options were copied, and the chosen one may be in bold.
    if _REASON.match(rest):
        names = [*others, *(letter for at, letter in enumerate(letters) if at not in picked)]
        return None if any(re.search(_ADDS.format(_whole(name)), rest) for name in names) else picked
    if _CLOSING.fullmatch(rest):
        return picked
    names_other = any(re.search(_whole(text), rest) for text in others)
    is_remark = _REMARK.match(typed, end) and not names_other and not _SECOND_THOUGHT.search(rest)
    return picked if is_remark else None


def _item(typed: str, start: int, letters: str, texts: Sequence[str]) -> tuple[int, int] | None:
    """Return the option that is named at `start`, and where its name ends."""
    for at in sorted(range(len(texts)), key=lambda at: -len(texts[at])):
        if len(texts[at]) > 1 and (found := re.compile(_whole(texts[at])).match(typed, start)):
            return at, found.end()
    found = _LETTER.match(typed, start)
    if not found or found[1] not in letters:
        return None
    at, end = letters.index(found[1]), found.end()
    # The text after a letter must be that option's: `a) recall` is no list of two options.
    following = [
        re.compile(_BEFORE_OWN_TEXT + _whole(text) + r"\)?").match(typed, end) if text else None
        for text in texts
    ]
    ends = [each.end() if each else 0 for each in following]
    if ends[at] and ends[at] == max(ends):
        return at, ends[at]
    return (
        None
        if any(each and len(text) > 1 for each, text in zip(following, texts, strict=True))
        else (at, end)
    )


def _whole(text: str) -> str:
    return rf"(?<!\w)(?<!\d[.,]){re.escape(text)}(?!\w|[.,]\d)"


def _after(pattern: re.Pattern[str], typed: str, start: int) -> int:
    found = pattern.match(typed, start)
    return found.end() if found else start
