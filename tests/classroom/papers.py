"""Marks typed answers against a script."""

from random import Random

from evaldsl.classroom.answers.sheet import split_answers
from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.marking.sheets import mark_sheet
from evaldsl.engine.dealing import Dealer
from evaldsl.engine.surroundings import Surroundings
from evaldsl.language.parsing import parse


def assignment_of(script):
    return Assignment(parse(script, "test.eval"), Surroundings())


def paper_of(setup, *keys):
    asks = (f'ask q{number} "?" 1 point = {key}' for number, key in enumerate(keys, 1))
    return assignment_of("\n".join([setup, *asks])).paper(Dealer(Random(1)))


def marks(paper, *answers):
    text = "\n".join(f"q{number}: {answer}" for number, answer in enumerate(answers, 1))
    return list(mark_sheet(split_answers(text, [item.label for item in paper.items]).answers, paper).values())


def verdicts(paper, *answers):
    """A slip is told by its name."""
    return [mark.slip or mark.verdict for mark in marks(paper, *answers)]
