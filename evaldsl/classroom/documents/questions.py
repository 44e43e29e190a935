"""Words a question: its text, the format of its answer, and the conditions that its key assumes."""

import re
from collections.abc import Iterator, Sequence

from evaldsl.classroom.documents.learner_conditions import description_conditions, prediction_conditions
from evaldsl.classroom.documents.options import lettered_options
from evaldsl.classroom.documents.values import join_all
from evaldsl.classroom.grading.asked_value import OF_POSITIVE_CLASS, AskedValue
from evaldsl.classroom.grading.choice_keys import Choice
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.grading.mark_scripts import seed_matters
from evaldsl.classroom.variants.solved_variant import SolvedQuestion
from evaldsl.classroom.variants.threshold_ties import rests_on_chosen_threshold, tied_threshold
from evaldsl.diagnostics import Message, Text
from evaldsl.engine.plan import Plan, RulesKey
from evaldsl.report.document import Block, Code, Heading, paragraph
from evaldsl.report.labels import method_name, significance_test_name
from evaldsl.report.sections.content import content_blocks
from evaldsl.results.records import Comparison, Description, Entry, Estimate, Prediction
from evaldsl.stats.measures import MEASURES

_SIGNED_VALUES = ("difference", "statistic", "interval", "low", "high")
_OF_SCORES = {key for key, measure in MEASURES.items() if measure.needs == "scores"}
_TABULAR_TEXT = re.compile(r"\t|\||\S  +\S")
_BEFORE_LIST_ITEM = re.compile(r"\n(?= *(?:[-*•]|\(?\w{1,3}\)|\d{1,2}\.) )")


def title_of(plan: Plan) -> Text:
    return plan.title or Message("sheets.untitled")


def prose(text: str) -> Iterator[Block]:
    """Split text into paragraphs and list items. Lines that are aligned as a table keep their layout."""
    for part in filter(str.strip, re.split(r"\n\s*\n", text)):
        if "\n" in part and _TABULAR_TEXT.search(part):
            yield Code(tuple(part.expandtabs().splitlines()))
        else:
            items = filter(str.strip, _BEFORE_LIST_ITEM.split(part))
            yield from (paragraph(" ".join(item.split())) for item in items)


def wording_blocks(part: Entry | SolvedQuestion, language: str) -> Iterator[Block]:
    """Yield a section's heading, or the text, tables and pictures of a note or a question."""
    if isinstance(part, Entry) and part.passage and part.passage.kind == "section":
        yield Heading(part.passage.text)
    yield from content_blocks(part.content, language, prose)
    if isinstance(part, SolvedQuestion):
        yield from map(paragraph, lettered_options(part))


def question_heading(question: SolvedQuestion) -> Heading:
    return Heading(Message("sheets.question", label=question.label, count=question.points), 2)


def question_blocks(question: SolvedQuestion, language: str) -> Iterator[Block]:
    yield question_heading(question)
    yield from wording_blocks(question, language)


def answer_format(question: SolvedQuestion) -> Message:
    if isinstance(question.key, Choice):
        return form_message(question.form, question.key.letters)
    names = question.key.asked.names if isinstance(question.key, Key) else ()
    needs_margin = isinstance(question.key, Key) and question.key.needs_margin
    return form_message("around" if needs_margin else question.form, names)


def form_message(form: str, names: Sequence[str], earlier: bool = False) -> Message:
    """Return the sentence that says how to write an answer, optionally as earlier versions worded it."""
    listed = join_all([Message("sheets.value.name", name=name) for name in names], "names") if names else ""
    key = f"sheets.earlier_form.{form}" if earlier else f"sheets.form.{form}"
    return Message("sheets.answer_with", form=Message(key, names=listed))


def conditions(question: SolvedQuestion) -> Iterator[Message]:
    """Yield the assumptions behind the key that the question's text may have left out."""
    if key := question.value_key:
        yield from dict.fromkeys(each for asked in key.result_values for each in _value_conditions(asked))
        if key.asked.within is not None:
            yield Message("sheets.given.within", tolerance=key.asked.within)
        if (threshold := tied_threshold(question)) is not None:
            yield Message("sheets.given.threshold", threshold=threshold)
        if rests_on_chosen_threshold(question):
            yield Message("thresholds.handout_rule")
    elif isinstance(question.key, RulesKey):
        column = question.key.hidden.examples.target.name
        yield Message("sheets.given.bar", column=column, bar=float(question.key.bar))
    if question.test and seed_matters(question.test):
        yield Message("sheets.given.seed", seed=question.test.strategies[0].seed)


def _value_conditions(asked: AskedValue) -> Iterator[Message]:
    result, interval = asked.result, asked.interval
    comparison = asked.holder if isinstance(asked.holder, Comparison) else None
    if interval:
        method = (method_name if isinstance(result, Estimate) else significance_test_name)(interval.method)
        yield Message(f"sheets.given.{interval.side}", method=method, level=interval.confidence)
        if interval.method == "adjusted" and asked.is_binomial:
            yield Message("sheets.given.adjusted")
    elif isinstance(result, Comparison) and result.rope is not None and asked.name != "difference":
        yield Message("comparisons.condition", rope=result.rope, level=result.confidence)
    elif comparison and asked.name != "difference":
        method = significance_test_name(comparison.method)
        yield Message("sheets.given.test", method=method, level=comparison.confidence)
    if isinstance(result, Comparison) and asked.name in _SIGNED_VALUES:
        yield Message("sheets.given.order", a=result.a, b=result.b)
    if isinstance(result, Estimate) and asked.keys[0] in OF_POSITIVE_CLASS:
        yield Message(
            "sheets.given.positive" if result.positive else "sheets.given.mean", name=result.positive
        )
    if isinstance(result, Estimate) and result.positive and asked.keys[0] in _OF_SCORES:
        yield Message("sheets.given.positive", name=result.positive)
    if isinstance(result, Description):
        yield from description_conditions(result, asked.keys)
    if asked.name in ("entropy", "information_gain") and asked.solution:
        yield Message("workings.given.entropy")
    if isinstance(result, Prediction):
        yield from prediction_conditions(result, asked.keys)
