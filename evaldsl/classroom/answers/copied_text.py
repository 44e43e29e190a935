"""Removes from an answer the sentences that the student copied from the handout."""

import re
from collections.abc import Iterable
from functools import lru_cache

from evaldsl.diagnostics import normalize_name

_SENTENCE_END = re.compile(r"(?<=[.?!:])\s+|\n\s*\n")
_SEPARATORS = re.compile(r"[\W_]+")
_TWO_WORDS = re.compile(r"[^\W\d_]{2}[\W\d_]++[\s\S]{0,40}?[^\W\d_]{2}")
_END = re.compile(r"[*_\"”»)]*(?:([.?!:])[*_\"”»]*(?!\S)|[ \t]*$)", re.MULTILINE)
_OWN_QUESTION = re.compile(
    r"\A\W*(?:what|which|how|is|are|does|¿)[^?\n]{8,300}\?[*_]*\s+(?=\S)", re.IGNORECASE
)


def may_hold_a_sentence(text: str) -> bool:
    return "?" in text or bool(_TWO_WORDS.search(text))


def without_copied(text: str, printed: Iterable[str]) -> str:
    """Remove each whole sentence of the printed texts, and a question in other words that opens the answer.

    Case, accents, signs and line breaks do not count, since copying from a PDF changes them.
    """
    squashed = _squashed(text)
    for each in printed:
        for letters, is_question in _sentences(each):
            if letters in squashed:
                text = _without(text, letters, is_question)
    return _OWN_QUESTION.sub("", text).strip()


@lru_cache(maxsize=256)
def _sentences(text: str) -> list[tuple[str, bool]]:
    """Return the letters and digits of each sentence, and whether it is a question."""
    sentences = filter(may_hold_a_sentence, _SENTENCE_END.split(text.strip()))
    return [(_squashed(sentence), sentence.endswith("?")) for sentence in sentences]


def _squashed(text: str) -> str:
    return _SEPARATORS.sub("", normalize_name(text))


def _without(text: str, letters: str, is_question: bool) -> str:
    """Remove the first copy of a sentence. A Spanish question with no `?` may be the answer."""
    kept = [(at, letter) for at, character in enumerate(text) for letter in _squashed(character)]
    squashed = "".join(letter for _, letter in kept)
    for found in re.finditer(re.escape(letters), squashed) if letters else ():
        start, last = kept[found.start()][0], kept[found.end() - 1][0]
        before = text[:start].rstrip(' \t¿¡*_>"“«(')
        end = _END.match(text, last + 1)
        if end and before[-1:] in ("", *"\n.?!:") and (end[1] == "?" or not is_question):
            return before + "\n" + text[end.end() :]
    return text
