"""Marks a numeric answer by trying the key, then follow-through, then the known slips."""

from collections.abc import Sequence

from evaldsl.classroom.answers.readings import Reading
from evaldsl.classroom.grading.follow_through import (
    EarlierAnswer,
    carried_values,
    repeated_answer,
    unreadable_dependency,
)
from evaldsl.classroom.grading.hand_rounding import AS_ASKED
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.grading.marks import Mark, common_mark, follows, to_review
from evaldsl.classroom.grading.slips import MILD, slip_name
from evaldsl.classroom.grading.solution_paths import FEWEST_DIGITS, AnswerParts, Fit, SolutionPath
from evaldsl.diagnostics import Message
from evaldsl.engine.declarations import Credit


def mark_numbers(
    reading: Reading[AnswerParts], key: Key, earlier: Sequence[EarlierAnswer], credit: Credit
) -> Mark:
    return common_mark([_mark(typed, key, earlier) for typed in reading.options], reading.doubt, credit)


def _mark(typed: AnswerParts, key: Key, earlier: Sequence[EarlierAnswer]) -> Mark:
    if any(path.is_exactly(typed) for path in key.right):
        return Mark("right")  # Any slip that gives the same digits is as good as the key.
    fit, right = _best(key.right, typed)
    if right:
        if suspect := next((slip for slip in key.slips if _could_be_slip(slip, right, typed, fit)), None):
            return to_review(Message("marking.doubt.key_and_slip", slip=slip_name(suspect.slip)))
        return Mark("right")
    own = [(key.right[0].carrying(pin), labels) for pin, labels in carried_values(key, earlier)]
    values = [number.value for number in typed.values()]
    for path, labels in own:
        if path.fit(typed):
            if _needs_no_work(typed, key):
                return to_review(Message("marking.doubt.no_work", labels=labels))
            sources = [each for each in earlier if each.label in labels]
            unrounded = path.exact[list(typed)].tolist()
            if label := repeated_answer(values, sources) or repeated_answer(unrounded, sources):
                return to_review(Message("marking.doubt.repeats", label=label))
            return follows(labels, path.working)
    if slip := _slip(typed, key, [path for path, _ in own]):
        # A slip that skips a step turns any number into itself.
        if own and (label := repeated_answer(values, earlier)) and not _slip(typed, key, []):
            return to_review(Message("marking.doubt.repeats", label=label))
        if key.is_stated:  # An expression has no slips, but feedback still explains too much rounding.
            return Mark("wrong", remarks=(Message(f"slips.{slip}"),))
        return Mark("slip", slip)
    if label := unreadable_dependency(key, earlier):
        return to_review(Message("marking.doubt.may_follow", label=label))
    return Mark("wrong")


def _needs_no_work(typed: AnswerParts, key: Key) -> bool:
    """Return whether the answer is trivial, such as `± 0`, `[0, 1]` or `0`, and so shows no calculation."""
    values = [number.value for number in typed.values()]
    is_point = key.asked.form == "interval" and values[1] == (values[0] if 0 in typed else 0)
    return is_point or {*values} <= {0, 1}


def _best(
    paths: Sequence[SolutionPath], typed: AnswerParts, digits: int = FEWEST_DIGITS
) -> tuple[Fit, SolutionPath | None]:
    fits = [(fit, path) for path in paths if (fit := path.fit(typed, digits))]
    return max(fits, key=lambda pair: pair[0], default=(Fit.NONE, None))


def _could_be_slip(slip: SolutionPath, right: SolutionPath, typed: AnswerParts, fit: Fit) -> bool:
    """Return whether an answer that fits the key could also have come from this slip.

    A slip that moves the value no more than rounding does would send every right answer to review, so it
    counts only if the answer fits it better than the key. That must hold for all the parts of an interval,
    typed or not, because its margin may reveal a slip that its ends hide.
    """
    if slip.slip in MILD:
        return False
    slip_fit = slip.fit(typed)
    return slip_fit > Fit.NONE and (slip_fit > fit or not slip.is_as_good_as(right))


def _slip(typed: AnswerParts, key: Key, own: Sequence[SolutionPath]) -> str | None:
    correct = [*key.right, *own[:1]] if key.asked.is_rounded else []
    is_short = any(path.fit(typed, digits=1) for path in correct)
    # `0.01` for a key of 0.0124 is more likely that key than a slip that gives 0.0103.
    digits = AS_ASKED.digits if is_short else FEWEST_DIGITS
    for paths in (key.slips, [slip.carrying(path.pin) for path in own[:1] for slip in key.slips]):
        if path := _best(paths, typed, digits)[1]:
            return path.slip
    if is_short:
        return "too-few-digits"
    if key.asked.solution and any(path.fits_rounded_early(typed) for path in correct):
        return "rounded-early"
    return None
