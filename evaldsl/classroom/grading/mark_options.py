"""Marks the answer to a multiple-choice question. Only a whole right set of options earns anything."""

import re

from evaldsl.classroom.answers.letters import read_letters
from evaldsl.classroom.grading.answer_forms import read_parts
from evaldsl.classroom.grading.choice_keys import Choice, SlipChoice
from evaldsl.classroom.grading.marks import Mark, to_review
from evaldsl.classroom.grading.solution_paths import EPSILON
from evaldsl.diagnostics import Message

_LEADING_LETTER = re.compile(r"^\W*[a-z]\b[).:,\s]*", re.IGNORECASE)


def mark_options(text: str, choice: Choice) -> Mark:
    reading = read_letters(text, choice.options)
    meanings = set(reading.options)
    if isinstance(choice, SlipChoice):
        # A value that follows an unclear letter settles nothing, but it may contradict a clear one.
        meanings |= _by_value(_LEADING_LETTER.sub("", text) if meanings else text, choice, alone=not meanings)
    if len(meanings) != 1:
        return to_review(reading.doubt or Message("keys.letter_and_value"))
    (picked,) = meanings
    if picked in choice.right:
        return Mark("right")
    return Mark("wrong", choice.slip(*picked) if len(picked) == 1 else None)


def _by_value(text: str, choice: SlipChoice, alone: bool) -> set[frozenset[int]]:
    """Return the option whose value the student copied, if it is only one."""
    reading = read_parts(text, choice.key.asked)
    if reading.doubt or (alone and _LEADING_LETTER.match(text) and "=" not in text):
        return set()
    (typed,) = reading.options
    tolerances = {
        part: min(number.half_unit, abs(number.value) / 20) + EPSILON for part, number in typed.items()
    }
    matches = {
        frozenset({at})
        for at, values in enumerate(choice.values)
        if all(abs(number.value - values[part]) <= tolerances[part] for part, number in typed.items())
    }
    return matches if len(matches) == 1 else set()
