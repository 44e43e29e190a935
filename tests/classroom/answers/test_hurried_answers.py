"""Marks whole submissions whose answers correct themselves, echo the question or look like labels.

A model wrote and labelled the answers.
"""

import pytest

from evaldsl.classroom.answers.answer_sheet import split_answers
from evaldsl.classroom.grading.mark_submission import mark_submission
from evaldsl.engine.variant_sampler import VariantSampler
from tests.classroom.solved_variants import assignment_of

SCRIPT = '''
given m = confusion """
actual,bad,good
bad,46,14
good,23,167
""" positive bad
given knn = 12 errors in 140; given bayes = 38 errors in 160; given tree = 27 errors in 150
compare knn bayes method z as clear
compare tree bayes method z as close
ask 1a "Write the confusion matrix." 1 point = m.confusion
ask 1b "What is the recall?" 1 point = m.recall
ask 1c "What is the false positive rate?" 1 point = 1 - m.specificity
ask 1d "How many are misclassified?" 1 point = m.errors
ask 2a "Which is better?" 1 point = clear.better
ask 2b "Is the difference significant?" 1 point = close.significant
ask 3a "Does leave-one-out depend on the seed?" 1 point = no
ask 3b "Which ignores TN?" 1 point = choice ["accuracy", "specificity", "precision"] right 3
ask 3c "Which test each row once?" 1 point = choice ["k-fold", "holdout", "leave-one-out"] right 1, 3
'''


@pytest.fixture(scope="module")
def verdicts():
    solved = assignment_of(SCRIPT).solved_variant(VariantSampler(None, {}))
    labels = [question.label for question in solved.questions]

    def mark(text):
        marks = mark_submission(split_answers(text, labels).answers, solved)
        return {label: each.verdict for label, each in marks.items() if each.verdict != "missing"}

    return mark


RIGHT = [
    "1a: TP = 46, FN = 60-46 = 14, FP = 23, TN = 190-23 = 167",
    "1a: true positives: 46\nfalse negatives: 14\nfalse positives: 23\ntrue negatives: 167",
    "1a: TP FP FN TN\n46 23 14 167",
    "1a: pred\\actual bad good\nbad 46 23\ngood 14 167",
    "1a: 46 23\n14 167\n(columns are actual)",
    "1a: 46 TP, 14 FN, 23 FP, 167 TN",
    "1a: bad good total\nbad 46 14 60\ngood 23 167 190\ntotal 69 181 250",
    "1a: 60 - 46 = 14\nbad good\nbad 46 (TP) 14 (FN)\ngood 23 (FP) 167 (TN)",
    "1a: \\begin{pmatrix} 46 & 14 \\\\\n23 & 167 \\end{pmatrix}",
    "1b: 0.667, no wait, 0.767",
    "1b: 0,667 (perdón, me he liado, es 0,767)",
    "1b: 0.767 (not 0.667)",
    "1b: \\frac{46}{\\sqrt[3]{216000}}",
    "1c: Specificity is 0.879, so the false positive rate is 0.121.",
    "1c: Un 12,1 % de los 190 buenos",
    "1d: 37 wrong (14 errors on bad)",
    "1d: Aciertos: 213. Errores: 37",
    "1d: 37 loans (14 FN + 23 FP)",
    "2a: bayes, digo knn",
    "2a: bayes is worse",
    "2a: k-NN",
    "2a: La diferencia es significativa a favor de knn",
    "2b: There isn't enough evidence to say they differ",
    "2b: z no supera 1,96, así que no.",
    "3a: It doesn't depend on the seed",
    "3b: It's not b, it's c",
    "3b:\naccuracy\nspecificity\nprecision\nAnswer: c",
    "3c: Both a and c, not b",
]
WRONG = [
    "1a: TP = 46, FN = 60-36 = 24, FP = 23, TN = 167",
    "1a: 46 (TP) 14 (FN)\n23 (TN) 167 (FP)",
    "1b: No es 0,767 sino 0,5",
    "2a: knn is worse",
    "3a: Yes it depends on the seed",
    "3b: not c, b",
]
UNCLEAR = [
    "1a: bad good total\nbad 46 14 61\ngood 23 167 190",
    "1b: 0.767, sorry I mean 0.852",
    "1b: 0.767. Edit: the precision is 0.667",
    "1b: 0.767, I mean 0.852",
    "2a: knn, digo bayes",
    "3a: It does not depend on the order",
    "3b: c, not c",
    "1a: 46 TP, 14 FN, 23 FP, 167 TN; 250 in total",
    "3c: a because it rotates and c because each is left out",
]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (text, kind)
        for kind, texts in [("right", RIGHT), ("wrong", WRONG), ("review", UNCLEAR)]
        for text in texts
    ],
)
def test_an_answer_gets_its_mark(verdicts, text, verdict):
    assert verdicts(text) == {text[:2]: verdict}


@pytest.mark.parametrize(
    "text",
    [
        "Exercise 3\nb) Which ignores TN?\nc) precision\nc) Which test each row once?\na and c",
        "Exercise 3\na)\nb) Which ignores TN?\na) accuracy\nb) specificity\nc) precision\nAnswer: c\nc) a, c",
        "**3b** Which ignores TN?\nc\n3c Which test each row once?\na, c",
    ],
)
def test_an_option_is_told_from_a_label(verdicts, text):
    assert verdicts(text) == {"3b": "right", "3c": "right"}


def test_copied_options_with_no_answer_below_them_go_to_review(verdicts):
    text = "3b: a) accuracy\nb) specificity\n**c) precision**\n3c: a, c"
    assert verdicts(text) == {"3b": "review", "3c": "right"}


def test_a_label_beside_other_text_is_not_unanswered(verdicts):
    assert verdicts("1b: 0.767\tExercise 2\n1c: 0.121\ta) knn")["2a"] == "review"
