"""Marks answers that are written as students write them."""

import tomllib
from pathlib import Path

import pytest

from evaldsl.classroom.answers.answer_sheet import Answer
from evaldsl.classroom.grading.mark_submission import mark_submission
from evaldsl.engine.variant_sampler import VariantSampler
from tests.classroom.solved_variants import assignment_of

ANSWERS = tomllib.loads(Path(__file__).with_name("realistic_answers.toml").read_text(encoding="utf-8"))
SCRIPT = '''
given g = 18 errors in 80 method wald
given u = 18 errors in 80 method wald upper
given cv = folds 0.12 0.31 0.18 0.25 0.09 method t
given m = confusion """
actual,yes,no
yes,42,8
no,17,133
""" positive yes
given A = folds 0.12 0.18 0.15 0.21 0.14; given B = folds 0.16 0.17 0.20 0.24 0.15
compare A B method paired-t as close
given C = 13 errors in 120; given D = 60 errors in 170
compare C D method z as clear
ask error "The classifier gets 18 of 80 test rows wrong. What is its error?" 1 point = g.error
ask wald "Give a 95% interval for the error on 80 rows." 1 point = g.interval
note "The fold errors are 0.12, 0.31, 0.18, 0.25 and 0.09."
ask variance "What is their variance?" 1 point = cv.fold_variance
ask folds "Give a 95% interval." 1 point = cv.interval
ask mean "Estimate the error." 1 point = cv.fold_mean
ask bound "Give an upper bound." 1 point = u.interval
ask matrix "Write the matrix." 1 point = m.confusion
ask recall "Recall?" 1 point = m.recall
ask statistic "What is the statistic?" 1 point = close.statistic
ask p "What is the p-value?" 1 point = close.p
ask insignificant "Is the difference significant?" 1 point = close.significant
ask significant "¿Es significativa la diferencia?" 1 point = clear.significant
ask winner "Which is better?" 1 point = clear.better
ask tie "Which is better?" 1 point = close.better
'''


@pytest.fixture(scope="module")
def solved():
    return assignment_of(SCRIPT).solved_variant(VariantSampler(None, {}))


def outcome(solved, label, text):
    share = mark_submission({label: Answer(text, 1)}, solved)[label].share
    return "unclear" if share is None else "right" if share == 1 else "wrong"


@pytest.mark.parametrize("label", ANSWERS)
def test_each_answer_gets_its_mark(solved, label):
    expected = {
        text: kind.replace("unread", "unclear") for kind, texts in ANSWERS[label].items() for text in texts
    }
    assert {text: outcome(solved, label, text) for text in expected} == expected
