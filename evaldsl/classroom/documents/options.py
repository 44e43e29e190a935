"""Writes the options of a multiple-choice question."""

from evaldsl.classroom.documents.values import value_text
from evaldsl.classroom.grading.choice_keys import Choice, SlipChoice
from evaldsl.classroom.variants.solved_variant import SolvedQuestion
from evaldsl.diagnostics import Message, Text


def option_texts(choice: Choice) -> list[Text]:
    if isinstance(choice, SlipChoice):
        return [value_text(choice.key.asked, parts.tolist()) for parts in choice.values]
    return list(choice.options)


def lettered_options(question: SolvedQuestion) -> list[Message]:
    """Return each option after its letter, or nothing if the question is not a choice."""
    if not isinstance(choice := question.key, Choice):
        return []
    pairs = zip(choice.letters, option_texts(choice), strict=True)
    return [Message("keys.option", letter=letter, text=text) for letter, text in pairs]
