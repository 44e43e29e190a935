"""Expressions in `require`, and references to an earlier run."""

import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scripts import faults, run

COUNTS = "given m = 12 errors in 40\n"
TEST = "data weather.numeric; model majority; model bayes; test kfold 3 as cv; compare as verdict\n"


def value_of(expression, before=COUNTS):
    return run(f"{before}require {expression} < m.n")[-1].value


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("m.error + 2 * sqrt(m.error * (1 - m.error) / m.n)", 0.3 + 2 * math.sqrt(0.21 / 40)),
        ("m.n - m.errors - 2", 26),
        ("m.n / 4 / 2", 5),
        ("2 ^ 3 ^ 2", 512),
        ("- 2 ^ 2", -4),
        ("2^-1 − 1/4", 0.25),
        ("MAX(0.1, min(m.accuracy, 50%), abs(-0.2))", 0.5),
        ("log2(8) * ln(1)", 0),
        ("(1 +\n 2) * 3", 9),
    ],
)
def test_values_worked_by_hand(expression, value):
    assert value_of(expression) == pytest.approx(value)


def test_a_variable_may_have_braces():
    assert value_of("x + {x}", "vary x from 3 to 3\n" + COUNTS) == 6


@given(st.lists(st.tuples(st.sampled_from("+-*/"), st.integers(1, 9)), min_size=1, max_size=6))
def test_precedence_is_pythons(operations):
    expression = "7 " + " ".join(f"{sign} {number}" for sign, number in operations)
    assert value_of(expression) == pytest.approx(eval(expression))


@pytest.mark.parametrize(
    "expression", ["1 / (m.errors - 12)", "sqrt(0 - 1)", "ln(0)", "9 ^ 9 ^ 9", "-8 ^ 0.5"]
)
def test_an_undefined_value_misses_the_requirement(expression):
    required = run(f"{COUNTS}require {expression} < m.n")[-1]
    assert (required.value, required.met) == (None, False)


def test_the_report_quotes_both_sides():
    assert "m.error * 2 < 1 - m.error" in str(run(COUNTS + "require m.error * 2 < 1 - m.error"))


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("m.error < m.accuracy-0.01", "a space on each side"),
        ("m.error < m.accuracy -0.01", "a space on each side"),
        ("log(m.n) > 1", "`ln`"),
        ("sqrt(m.n, 2) > 1", "takes one number"),
        ("max(m.n) > 1", "two or more"),
        ("m.interval + 1 > 1", "m.interval.low"),
        ("30 > m.error", "30%"),
        ("1 + 1 > 1", "names no result"),
        ("m.n" + " + 1" * 500 + " > 1", "100"),
    ],
)
def test_errors_say_what_to_write(statement, advice):
    listed, text = faults(f"{COUNTS}require {statement}")
    assert len(listed) == 1 and advice in text


def test_signs_are_still_labels():
    script = 'data """\nx,y\n+,+\n-,-\n/,-\n"""\nrule x = + -> +; rule x in (-, /) -> -; test all'
    assert run(script)[0].errors == 0


@pytest.fixture
def earlier(folder):
    results = run(TEST + "given book = 3 errors in 10")
    results.save("old.json")
    return results


def test_an_earlier_run_gives_its_figures_and_no_result(earlier):
    references = (
        "cv.bayes.error bayes.confusion.no.yes book.error verdict.majority.bayes.p cv.majority.interval.high"
    )
    lines = [f"require last.{reference} >= 0" for reference in references.split()]
    values = [each.value for each in run("\n".join(['given last = results "old.json"', *lines]))]
    majority, bayes, verdict, _ = earlier
    assert values == [bayes.error, bayes.confusion[1][0], 0.3, verdict.p, majority.interval.high]


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("require last.cv.error < 1", "several results"),
        ("require last.cb.bayes.error < 1", "`cv`"),
        ("require last < 1", "no test or model"),
        ('ask q1 "?" 1 point = last.book.error', "earlier run"),
        ("compare last", "compare"),
    ],
)
def test_errors_in_references_to_an_earlier_run(earlier, statement, advice):
    assert advice in faults(f'given last = results "old.json"\n{statement}')[1]


def test_results_saved_by_the_first_version_give_their_figures():
    """Version 0.1.0 wrote this file, which must never be regenerated. It had no MCC."""
    file = (Path(__file__).parent / "stored/results-format-1.json").as_posix()
    references = "cv.majority.errors bayes.interval.high verdict.majority.bayes.p book.error t.rows bayes.mcc"
    lines = [f"require last.{reference} >= 0" for reference in references.split()]
    values = [each.value for each in run("\n".join([f'given last = results "{file}"', *lines]))]
    assert values == pytest.approx([5, 0.822, 0.3173, 0.3, 14, None], abs=5e-4)


def test_results_that_cannot_be_told_apart_are_refused(folder):
    run("data weather.numeric; model bayes; test holdout 30%, 50% as sizes").save("old.json")
    assert "several results" in faults('given last = results "old.json"; require last.sizes.error < 1')[1]


@pytest.mark.parametrize(
    "text", ["", "[1]", '{"format": 99, "results": [{"kind": "plan"}]}', '{"format": 1, "results": [3]}']
)
def test_a_file_that_holds_no_results_is_refused(text, folder):
    Path("old.json").write_text(text)
    listed, _ = faults('given last = results "old.json"; require last.cv.error < 1')
    assert listed == ["1:22 expressions.stored.unreadable"]
