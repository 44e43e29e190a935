"""Marks an answer that is a choice: yes or no, the better model, or a name. It has no slips."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from evaldsl.classroom.grading.answer_forms import read_form
from evaldsl.classroom.grading.follow_through import (
    EarlierAnswer,
    PinnedValues,
    are_explained,
    carried_values,
)
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.grading.marks import Mark, follows, to_review
from evaldsl.diagnostics import Message, normalize_name
from evaldsl.formula import calculate
from evaldsl.results.comparisons.pairwise import build_comparison
from evaldsl.results.records import Comparison
from evaldsl.stats.significance_tests import DifferenceTest


def mark_choice(text: str, key: Key, earlier: Sequence[EarlierAnswer]) -> Mark:
    asked = key.asked
    if asked.form == "word":
        return _mark_word(text, asked.value)
    compared = (asked.holder.a, asked.holder.b) if isinstance(asked.holder, Comparison) else ()
    reading = read_form(text, asked.form, compared)
    if reading.doubt:
        return to_review(reading.doubt)
    (choice,) = reading.options
    if asked.form == "winner" and isinstance(choice, bool) and asked.value:
        return to_review(Message("marking.doubt.no_name"))

    def agrees(better: str | None) -> bool:
        return bool(choice == (better is not None) if isinstance(choice, bool) else choice == better)

    if agrees(asked.value):
        return Mark("right")
    mark = Mark("wrong")
    for pin, labels in carried_values(key, earlier):
        if any(map(agrees, _winners(key, pin))):
            if are_explained(labels, earlier):
                return follows(labels)
            # Any number can be made up to suit a guessed verdict.
            mark = to_review(Message("marking.doubt.unexplained", labels=labels))
    return mark


def _winners(key: Key, pin: PinnedValues) -> Iterator[str | None]:
    """Yield the verdict that the student's own p-value, statistic or interval calls for."""
    comparison, solution = key.asked.holder, key.asked.solution
    assert isinstance(comparison, Comparison)
    if comparison.probabilities:  # Neither a p-value nor an interval settles a Bayesian verdict.
        return
    values = calculate(*solution.goals, inputs=solution.inputs, pin=pin).values if solution else pin
    difference, p = values.get("difference", comparison.difference), pin.get("p_adjusted", values.get("p"))
    if "low" in pin and "high" in pin:
        difference, p = pin["low"] + pin["high"], float(pin["low"] <= 0 <= pin["high"])
    elif "p_adjusted" not in pin and comparison.p != comparison.p_adjusted:
        return
    if p is not None:
        settings = (comparison.a, comparison.b), comparison.measure, comparison.method, comparison.confidence
        yield build_comparison(DifferenceTest(difference), p, *settings).better


def _mark_word(text: str, word: str) -> Mark:
    typed, wanted = (normalize_name(each).strip(" .`'\"“”«»*") for each in (text, word))
    if typed == wanted:
        return Mark("right")
    is_other_word = re.fullmatch(r"\S{1,80}", typed) and SequenceMatcher(None, typed, wanted).ratio() < 0.7
    return Mark("wrong") if is_other_word else to_review(Message("marking.doubt.not_one_word"))
