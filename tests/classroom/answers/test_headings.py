"""Answers under headings, and with the handout's text copied around them."""

import pytest

from evaldsl.classroom.answers.answer_sheet import split_answers
from evaldsl.classroom.answers.copied_text import without_copied
from evaldsl.classroom.grading.mark_submission import mark_submission
from evaldsl.engine.variant_sampler import VariantSampler
from tests.classroom.solved_variants import assignment_of


def texts(text, labels):
    answers = split_answers(text, labels).answers
    return {label: None if answer.doubt else answer.text for label, answer in answers.items()}


@pytest.mark.parametrize("stem", ["", "q"])
@pytest.mark.parametrize(
    "text",
    [
        "Ana Ejemplo\n\nEjercicio 1\na) 0.2\nb) 0.8\n\nEjercicio 2\na) no",
        "EXERCISE 2.\n(a) no\nEXERCISE 1.\n(b) 0.8\n(a) 0.2",
        "Question 1 (3 points)\nA model errs on 10 of 50 rows.\na. 0.2\nb. 0.8\nQuestion 2: Tests\na.\nno",
        "# Homework 3\n## Pregunta 1\n### a)\n0.2\n### b)\n0.8\n## Pregunta 2\n**a)** no",
        "# Exercise 1\n**a.** 0.2\n- b) 0.8\n# Exercise 2\na: no",
        "**Problema 1**\nApartado a: 0.2\nApartado b) 0.8\n**Problema 2**\nApartado a\nno",
        "1. a) 0.2\nb) 0.8\n2.\na) no",
        "1(a) 0.2\n1(b) 0.8\n2(a) no",
        "1a) 0.2\nb) 0.8\nEjercicio 2, apartado a: no",
        "Ejercicio 1: a) 0.2  b) 0.8\nEjercicio 2 a) (1 punto) no",
    ],
)
def test_parts_under_a_heading(text, stem):
    expected = {f"{stem}1a": "0.2", f"{stem}1b": "0.8", f"{stem}2a": "no"}
    assert texts(text, list(expected)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ejercicio 1\na) b\nb) a) y c)", {"1a": "b", "1b": "a) y c)"}),
        ("1a:\nb) recall", {"1a": "b) recall"}),
        ("1a: I choose\nb) recall\n1b: 3", {"1a": "I choose\nb) recall", "1b": "3"}),
        ("Ejercicio 1\na) 0.2\nEjercicio 2\nb) no", {"1a": "0.2", "2": "b) no"}),
        ("Ejercicio 1\n0.2\nb) 0.8\nEjercicio 2\nno", {"1a": None, "1b": "0.8", "2": "no"}),
        ("Ejercicio 1\na) 0.2\na) 0.3\nb) 1\n2) no", {"1a": None, "1b": "1", "2": "no"}),
    ],
)
def test_a_letter_that_is_an_answer_and_text_without_a_letter(text, expected):
    assert texts(text, ["1a", "1b", "2"]) == expected


@pytest.mark.parametrize(
    "text",
    ["1) 0.2\n2) no", "1.\n0.2\n2.\nno", "## Question 1\n0.2\n## q2: no", "q1 (1 point)\n0.2\nProblem 2\nno"],
)
def test_numbered_answers(text):
    assert texts(text, ["q1", "q2"]) == {"q1": "0.2", "q2": "no"}


@pytest.mark.parametrize(
    "text", ["P1\n0.2\nP2\nno\nP3\n7", "Ana\n1: 0.2\n2: no\nQuestion 3\n7", "1    0.2\n2\tno\nq3: 7"]
)
def test_numbers_above_the_first_label(text):
    assert texts(text, ["q1", "q2", "q3"]) == {"q1": "0.2", "q2": "no", "q3": "7"}


@pytest.mark.parametrize("text", ["q1: 0.2\n2: no", "2: no\nq1: 0.2", "q1: 0.2\nP2: no"])
def test_a_number_that_may_be_a_label_is_no_silent_zero(text):
    assert texts(text, ["q1", "q2"])["q2"] is None


def test_a_copied_question_above_rules():
    assert without_copied("Write 2 rules.\nrule a=b -> no", ["Write 2 rules."]) == "rule a=b -> no"


def test_a_handout_that_is_copied_whole():
    assignment = assignment_of("""
        given g = 14 errors in 50 method wald
        ask 1a "14 of 50 rows are wrong. What is the error?" 1 point = g.error
        section "Intervals for 1 model"
        note "Take z = 1.96 for all 50 rows."
        ask 1b "Give the 95% interval." 1 point = g.interval
        ask 1c "What is the accuracy on these 50 rows?" 1 point = g.accuracy
        ask 2 "Holdout tests every row." 1 point = no
    """)
    sheet = split_answers(
        "1a (1 point)\n14 of 50 rows are wrong. What is\nthe error?\nAnswer with a number.\n0.4\n"
        "Intervals for 1 model\nTake z = 1.96 for all 50 rows.\n"
        "1b (1 point)\nGive the 95 % interval.\n0.28 ± 0.124\n"
        "1c (1 point)\nWhat is the accuracy on these 50 rows?\n"
        "2 (1 point)\nHoldout tests every row.\n",
        list(assignment.maxima),
    )
    marks = mark_submission(sheet.answers, assignment.solved_variant(VariantSampler(None, {})))
    assert [mark.verdict for mark in marks.values()] == ["wrong", "right", "missing", "review"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Task 1\n0.2\nTask 2\n0.8", {"q1": "0.2", "q2": "0.8"}),
        ("q1: 0.2\n## Apartado 2\n0.8\nApartado 3:\nno", {"q1": "0.2", "q2": "0.8", "q3": "no"}),
        ("Part 1\nq1: 0.2\nq2: 0.8\n# Part 2\nq3: no", {"q1": "0.2", "q2": "0.8", "q3": "no"}),
        ("q1: 0.2\nReto 2\n0.8", {"q1": None, "q2": None}),
    ],
)
def test_headings_that_may_also_be_titles_or_sections(text, expected):
    assert texts(text, ["q1", "q2", "q3"]) == expected
