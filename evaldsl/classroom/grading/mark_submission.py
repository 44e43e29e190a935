"""Marks one student's answers, in the order of the questions."""

from collections.abc import Iterator, Mapping

from evaldsl.classroom.answers.answer_sheet import Answer
from evaldsl.classroom.answers.choices import with_echo_as_verdict
from evaldsl.classroom.answers.copied_text import may_hold_a_sentence, without_copied
from evaldsl.classroom.answers.corrections import corrected
from evaldsl.classroom.documents.questions import answer_format, conditions
from evaldsl.classroom.grading.answer_forms import read_parts
from evaldsl.classroom.grading.follow_through import EarlierAnswer
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.grading.mark_choices import mark_choice
from evaldsl.classroom.grading.mark_numbers import mark_numbers
from evaldsl.classroom.grading.mark_options import mark_options
from evaldsl.classroom.grading.mark_rules import mark_rules
from evaldsl.classroom.grading.mark_scripts import mark_script
from evaldsl.classroom.grading.marks import Mark, to_review
from evaldsl.classroom.lms.readers.notation import UNREAD
from evaldsl.classroom.variants.solved_variant import SolvedQuestion, SolvedVariant
from evaldsl.diagnostics import EvaldslError, Message, translate
from evaldsl.engine.plan import RulesKey, ScriptKey

LONGEST_MARKED = 50_000


def mark_submission(answers: Mapping[str, Answer], solved: SolvedVariant) -> dict[str, Mark]:
    earlier: list[EarlierAnswer] = []
    marks = {}
    for question in solved.questions:
        try:
            answer = _own_words(answers.get(question.label), question, solved)
            mark = _mark_what_was_read(answer, question, earlier)
        except (ArithmeticError, ValueError, RecursionError, EvaldslError):
            mark = to_review(Message("marking.doubt.failed"))  # It must not stop the class.
        marks[question.label] = mark._replace(credit=question.credit)
    return marks


def _own_words(answer: Answer | None, question: SolvedQuestion, solved: SolvedVariant) -> Answer | None:
    """Remove what was copied from the handout, whose numbers are no part of the answer."""
    if answer is None or answer.doubt or question.form == "text":
        return answer
    if len(answer.text) > LONGEST_MARKED or not may_hold_a_sentence(answer.text):
        return answer
    if question.form in (
        "rules",
        "script",
    ):  # A question of several lines may hold code that the answer needs.
        text = answer.text if "\n" in question.text else without_copied(answer.text, [question.text])
    else:
        text = without_copied(answer.text, _wording(solved))
    if text != answer.text:
        instructions = (answer_format(question), *conditions(question))
        text = without_copied(text, [translate(each, solved.plan.language) for each in instructions])
    if question.form == "yes_no":
        text = with_echo_as_verdict(text, question.text)
    if text or "?" in answer.text:
        return answer._replace(text=text) if text else None
    return answer._replace(doubt=Message("answers.only_copied"))  # Repeating a statement may affirm it.


def _wording(solved: SolvedVariant) -> Iterator[str]:
    yield from (question.text for question in solved.questions)
    yield from (entry.passage.text for entry in solved.entries if entry.passage)


def _mark_what_was_read(
    answer: Answer | None, question: SolvedQuestion, earlier: list[EarlierAnswer]
) -> Mark:
    """An answer that was corrected, or may go on in a picture, loses no points without a review."""
    if answer is None:
        return Mark("missing")
    text, doubt = answer.text, None
    if text.endswith(f"\n{UNREAD}"):
        text, doubt = text.removesuffix(UNREAD).rstrip(), Message("lms.ends_unread")
    may_be_corrected = question.form not in ("text", "rules", "script") and len(text) <= LONGEST_MARKED
    if may_be_corrected and (last := corrected(text)) is not None:
        text, doubt = last, doubt or Message("answers.corrected")
    mark = _mark(answer._replace(text=text), question, earlier)
    return to_review(doubt) if doubt and mark.verdict not in ("right", "follows", "review") else mark


def _mark(answer: Answer, question: SolvedQuestion, earlier: list[EarlierAnswer]) -> Mark:
    key = question.key
    if len(answer.text) > LONGEST_MARKED:
        return to_review(Message("marking.doubt.too_long", limit=LONGEST_MARKED))
    if isinstance(key, Key):
        marked = _mark_value(answer, question, key, earlier)
        if question.alternatives:
            others = (_mark_value(answer, question, each, earlier) for each in question.alternatives)
            marked = max(marked, *others, key=lambda each: _merit(each.mark._replace(credit=question.credit)))
        if marked.key.is_numeric and not marked.key.is_stated:
            earlier.append(marked)
        return marked.mark
    if answer.doubt or key is None:
        return to_review(answer.doubt or Message("marking.doubt.manual"))
    if isinstance(key, RulesKey):
        return mark_rules(answer.text, key)
    if isinstance(key, ScriptKey):
        return mark_script(answer.text, key)
    return mark_options(answer.text, key)


def _mark_value(
    answer: Answer, question: SolvedQuestion, key: Key, earlier: list[EarlierAnswer]
) -> EarlierAnswer:
    earlier = [] if key.is_stated else earlier
    if key.is_numeric:
        reading = read_parts(answer.text, key.asked)
        mark = (
            to_review(answer.doubt) if answer.doubt else mark_numbers(reading, key, earlier, question.credit)
        )
        return EarlierAnswer(question.label, key, reading.options, mark)
    if answer.doubt or not key.asked.is_defined:
        mark = to_review(answer.doubt or Message("marking.doubt.undefined"))
    else:
        mark = mark_choice(answer.text, key, earlier)
    return EarlierAnswer(question.label, key, (), mark)


def _merit(mark: Mark) -> tuple[bool, bool, bool, float]:
    """Rank the marks under alternative keys. An open review may still earn more than part of the points."""
    return mark.verdict == "right", mark.share == 1, mark.share is None, mark.share or 0
