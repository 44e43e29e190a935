"""The constants and boundaries of marking. Expected values are worked by hand."""

import pytest

from evaldsl.classroom.answers.intervals import read_interval
from evaldsl.classroom.answers.numbers import read_number, read_numbers
from evaldsl.classroom.grading.hand_rounding import to_digits
from evaldsl.classroom.grading.marks import Mark
from tests.classroom.grading.test_marking import COUNTS, FOLDS, MATRIX, PAIR, TEN
from tests.classroom.solved_variants import marks, paper_of, verdicts

BY_FOLD = 'data """\nx fold y\n1 A no\n1 A yes\n1 A yes\n1 A yes\n1 B no\n1 B yes\n"""\n'
BY_FOLD += "rule x=1 -> yes; test folds fold as g"
RULES = "rules on weather.nominal error below 50%"


def test_each_verdict_earns_its_share():
    shares = [Mark(verdict).share for verdict in ("right", "follows", "slip", "wrong", "missing", "review")]
    assert shares == [1, 1, 0.5, 0, 0, None]


def test_figures_are_rounded_to_significant_digits():
    assert [to_digits(value, 2) for value in (0.01249, 0.125, 386)] == pytest.approx([0.012, 0.13, 390])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("mean of 7 values = 0.3", [0.3]),
        ("mean of 7 given values: 0.3", [0.3]),
        ("mean of 7 given values = 0.3", [0.3]),
        ("it is 0.3 sum = 2.1", [0.3, 2.1]),
        ("1; it is 0.3 sum = 2.1", [1, 0.3, 2.1]),
        ("0.3 (0.1 + 0.2)", [0.3]),
        ("0." + "3" * 59, []),
    ],
)
def test_the_numbers_that_an_answer_may_mean(text, values):
    assert [number.value for number in read_number(text).options] == values


@pytest.mark.parametrize("text", ["0.1; 0.2*k; 0.3", "0.1; 0.2.3.4; 0.3"])
def test_a_list_with_a_formula_or_a_bad_numeral_is_not_read(text):
    assert not read_numbers(text).options


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("95%: 0.2, 0.4", 1),
        ("99.5%: 0.2, 0.4", 1),
        ("30% ± 1", 2),
        ("30% ± 1.5", 1),
        ("[0, 0.4] = 0.1 ± 0.3", 1),
    ],
)
def test_the_ways_to_read_an_interval(text, readings):
    reading = read_interval(text)
    assert (len(reading.options), reading.doubt is None) == (readings, readings == 1)


@pytest.mark.parametrize(
    ("setup", "keys", "answers", "expected"),
    [
        (BY_FOLD, "g.fold_errors g.fold_mean", ["3; 1", "0.625"], "accuracy-for-error follows"),
        (BY_FOLD, "g.fold_errors g.fold_mean", ["2; 2", "0.75"], "wrong follows"),
        (BY_FOLD, "g.fold_errors", ["1,1"], "right"),
        (MATRIX, "g.confusion g.error", ["50 0; 20 130", "0.1"], "wrong follows"),
        (COUNTS, "g.accuracy g.error", ["0.55", "0.45"], "wrong follows"),
        (COUNTS, "g.error g.accuracy", ["0.45", "0.55"], "wrong follows"),
        (COUNTS, "g.interval", ["[2.1, 2.5]"], "wrong"),
        ("given g = 24 errors in 1000 method wald", "g.interval", ["2.4 ± 0.949"], "right"),
        (FOLDS, "g.fold_variance g.interval", ["0", "[0.767, 0.767]"], "wrong review"),
    ],
)
def test_answers_at_the_edges(setup, keys, answers, expected):
    assert verdicts(paper_of(setup, *keys.split()), *answers) == expected.split()


def test_a_key_knows_the_slips_that_could_pass_for_it():
    ten = paper_of(TEN, "g.interval").keys["q1"]
    assert ("wrong-degrees-of-freedom", 3, False) in ten.collisions and ten.needs_margin
    assert ("wrong-degrees-of-freedom", 2, True) in ten.collisions
    assert ten.stored[2:] == pytest.approx([0.19, 0.0471], abs=1e-4)
    for setup in ("given g = 20 errors in 40 method wald", "given g = 497 errors in 1000 method wald"):
        key = paper_of(setup, "g.interval").keys["q1"]
        assert key.collisions and not key.needs_margin
    assert (
        not paper_of(PAIR.replace("100", "170").replace("0.30", "0.16"), "g.statistic").keys["q1"].collisions
    )


def test_the_longest_answer_is_marked_and_a_longer_one_is_not():
    solved_variant = paper_of("", RULES)
    answers = ["otherwise" + " " * (length - len("otherwiseyes")) + "yes" for length in (50_000, 50_001)]
    assert [verdicts(solved_variant, answer)[0] for answer in answers] == ["right", "review"]


def test_rules_that_are_given_twice_go_to_review():
    assert verdicts(paper_of("", RULES), "otherwise yes\nq1: rule outlook=sunny -> no") == ["review"]


def test_a_fault_is_told_at_its_line():
    [mark] = marks(paper_of("", RULES), "rule outlook=sunny -> no\n\nrule ->")
    assert mark.doubt.values["line"] == 3


def test_learners_in_separate_tests_go_to_review():
    solved_variant = paper_of("data weather.nominal; model tree; model oner; test loo as g", "script like g")
    assert verdicts(solved_variant, "model tree; model oner; test loo with tree; test loo with oner") == [
        "review"
    ]
