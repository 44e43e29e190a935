"""Arithmetic that students leave undone."""

import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaldsl.classroom.answers.numbers import read_number


def value_of(text, **options):
    reading = read_number(text, **options)
    return None if reading.doubt else reading.options[0].value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(23+7)/40", 0.75),
        ("1 - 0,23", 0.77),
        ("2,262·0,05/√10", 2.262 * 0.05 / math.sqrt(10)),
        ("0.05/√10 × 2.262", 2.262 * 0.05 / math.sqrt(10)),
        ("1.96 sqrt(0.2(1-0.2)/64)", 0.098),
        ("12/2/3", 2),
        ("10 - 4 - 3", 3),
        ("2^3/4", 2),
        ("2^3^2", 512),
        ("1/2**2", 0.25),
        ("0.09**0.5", 0.3),
        ("0,3²", 0.09),
        ("3(0.1)^2 + 1", 1.03),
        ("-(1/2)·log2(1/2) - (1/2)·log2(1/2)", 1),
        (r"$\frac{2 \cdot 0.6 \cdot 0.9}{0.6 + 0.9}$", 0.72),
        (r"\sqrt{\frac{1}{16}}", 0.25),
        (r"\begin{align*} e &= \frac{18}{80} \end{align*}", 0.225),
        ("18/1.000", 0.018),
    ],
)
def test_arithmetic_is_done(text, value):
    assert value_of(text) == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "1e99*1e99",
        "1/(2-2)",
        "(-8)^0.5",
        "log(100)",
        "ceil(384.16)",
        "√0.16/80",
        "23+7/40",
        "100 - 23 %",
        "0.2(1-0.2)",
        "(1+2)/(3",
        pytest.param("(" * 500 + "1+1" + ")/1" * 500, id="deep"),
        pytest.param("1+" * 20_000 + "1", id="long"),
    ],
)
def test_what_is_huge_undefined_or_ambiguous_needs_review(text):
    assert value_of(text) is None


def test_a_dash_is_a_range_unless_a_difference_is_asked_for():
    assert value_of("0.16 - 0.2") is None
    assert value_of("0.16 - 0.2", asked="difference") == pytest.approx(-0.04)


def _joined(parts):
    (left, a), sign, (right, b) = parts
    return f"({left} {sign} {right})", {"+": a + b, "-": a - b, "·": a * b}[sign]


NUMBERS = st.integers(1, 99).map(lambda cents: (f"0,{cents:02}", Fraction(cents, 100)))
SUMS = st.recursive(
    NUMBERS, lambda each: st.tuples(each, st.sampled_from("+-·"), each).map(_joined), max_leaves=6
)


@given(SUMS, st.integers(2, 90))
def test_any_expression_has_the_value_that_exact_fractions_give(expression, divisor):
    text, value = expression
    assert value_of(f"{text}/{divisor}") == pytest.approx(float(value / divisor), abs=1e-12)
