"""Marks one student's answers, in the order of the questions."""

from collections.abc import Mapping

from evaldsl.classroom.answers.sheet import Answer
from evaldsl.classroom.marking.choices import mark_choice
from evaldsl.classroom.marking.following import Earlier
from evaldsl.classroom.marking.keys import Key
from evaldsl.classroom.marking.marks import Mark, to_review
from evaldsl.classroom.marking.numeric import mark_numbers
from evaldsl.classroom.marking.reading import read_parts
from evaldsl.classroom.marking.rules import mark_rules
from evaldsl.classroom.marking.scripts import mark_script
from evaldsl.classroom.papers import Item, Paper
from evaldsl.diagnostics import EvaldslError, Message
from evaldsl.engine.plan import RulesKey, ScriptKey

LONGEST_MARKED = 50_000


def mark_sheet(answers: Mapping[str, Answer], paper: Paper) -> dict[str, Mark]:
    earlier: list[Earlier] = []
    marks = {}
    for item in paper.items:
        try:
            marks[item.label] = _mark(answers.get(item.label), item, earlier)
        except (ArithmeticError, ValueError, RecursionError, EvaldslError):
            marks[item.label] = to_review(Message("marking.doubt.failed"))  # It must not stop the class.
    return marks


def _mark(answer: Answer | None, item: Item, earlier: list[Earlier]) -> Mark:
    key = item.key
    if answer is None:
        return Mark("missing")
    if len(answer.text) > LONGEST_MARKED:
        return to_review(Message("marking.doubt.too_long", limit=LONGEST_MARKED))
    if isinstance(key, Key) and key.is_numeric:
        reading = read_parts(answer.text, key.figure)
        mark = to_review(answer.doubt) if answer.doubt else mark_numbers(reading, key, earlier)
        earlier.append(Earlier(item.label, key, reading.options, mark.verdict == "right"))
        return mark
    if answer.doubt or key is None:
        return to_review(answer.doubt or Message("marking.doubt.manual"))
    if isinstance(key, RulesKey):
        return mark_rules(answer.text, key)
    if isinstance(key, ScriptKey):
        return mark_script(answer.text, key)
    if not key.figure.is_defined:
        return to_review(Message("marking.doubt.undefined"))
    return mark_choice(answer.text, key, earlier)
