"""Questions on how the learners work. The answers were worked by hand."""

import pytest

from evaldsl.classroom.documents.questions import conditions
from evaldsl.classroom.documents.solutions import key_blocks
from evaldsl.diagnostics import translate
from tests.classroom.solved_variants import marks, paper_of

SETUP = """data weather.nominal; describe data as d; model NaiveBayes
predict \"\"\"\noutlook,temperature,humidity,windy\nsunny,cool,high,TRUE\n\"\"\" as p"""
GAIN, RATIO = "d.columns.outlook.information_gain", "d.columns.outlook.gain_ratio"
BAYES = "p.instances.1.probabilities.no"


@pytest.mark.parametrize(
    ("key", "answer", "slip"),
    [
        ("d.entropy", "0.940", None),
        ("d.entropy", "0.652", "wrong-logarithm"),
        ("d.entropy", "0.283", "wrong-logarithm"),
        (GAIN, "0.247", None),
        (GAIN, "0.246", None),  # This is 0.940 - 0.694.
        (GAIN, "0.171", "wrong-logarithm"),
        (GAIN, "0.293", "unweighted-branches"),
        (GAIN, "0.694", "entropy-for-gain"),
        (RATIO, "0.156", None),
        (RATIO, "0.247", "gain-for-ratio"),
        (RATIO, "0.262", "entropy-for-split-information"),
        (BAYES, "73.5%", None),
        (BAYES, "0.795", "no-smoothing"),
        (BAYES, "0.720", "unsmoothed-prior"),
        (BAYES, "0.0191", "not-normalised"),
        (BAYES, "0.822", "no-prior"),
    ],
)
def test_a_slip_is_named(key, answer, slip):
    paper = paper_of(SETUP, key)
    [mark] = marks(paper, answer)
    assert (mark.verdict, mark.slip) == ("slip" if slip else "right", slip)
    assert list(key_blocks(paper))


def test_a_wrong_gain_is_followed_into_its_own_gain_ratio_only():
    paper = paper_of(SETUP, GAIN, RATIO, "d.columns.windy.gain_ratio")
    assert [mark.verdict for mark in marks(paper, "0.400", "0.254", "0.406")] == ["wrong", "follows", "wrong"]


def test_three_classes_with_a_numeric_attribute():
    setup = 'data """\nx,c,y\n1,a,p\n2,a,p\n2,b,q\n3,a,q\n1,b,r\n3,b,r\n""" target y; model bayes\n'
    paper = paper_of(setup + 'predict """\nx,c\n2,a\n""" as p', "p.instances.1.probabilities.q")
    [key] = paper.keys.values()
    assert key.asked.solution and list(key_blocks(paper))
    assert [mark.verdict for mark in marks(paper, f"{key.asked.value:.3f}")] == ["right"]


SMALL = """data \"\"\"\nx,z,c,y\n0,10,a,p\n4,50,a,q\n10,30,b,q\n7,20,b,p\n3,45,b,q\n\"\"\" target y
model IBk k=3
predict \"\"\"\nx,z,c\n2,26,a\n\"\"\" as p
given t = confusion \"\"\"\nactual a b c\na 8 1 4\nb 2 6 0\nc 1 3 9\n\"\"\"
reset; data weather.nominal; model OneR; describe as r"""
FOURTH = "p.instances.1.distances.4"  # The scaled differences are 0.5 and 0.15, and `c` differs.


@pytest.mark.parametrize(
    ("key", "answer", "verdict"),
    [
        ("r.attributes.outlook.errors", "4", "right"),
        ("r.attributes.outlook.errors", "10", "correct-for-errors"),
        ("r.attributes.outlook.error", "4/14", "right"),
        ("r.attributes.outlook.error", "71.4%", "correct-for-errors"),
        ("r.attributes.outlook.error", "0.267", "unweighted-rules"),
        (FOURTH, "1.13", "right"),
        (FOURTH, "1.27", "squared-distance"),
        (FOURTH, "7.87", "unscaled-distance"),
        (FOURTH, "1.65", "manhattan-distance"),
        ("p.instances.1.distances", "0.447, 0.632, 1.28, 1.13, 1.11", "right"),
        ("p.instances.1.distances", "0.2, 0.4, 1.65, 1.27, 1.24", "squared-distance"),
        ("p.instances.1.distances", "16.1, 24.1, 9, 7.87, 19.1", "unscaled-distance"),
        ("p.instances.1.neighbours.2.distance", "0.632", "right"),
        ("p.instances.1.neighbours.3.row", "5", "right"),
        ("p.instances.1.votes.q", "2", "right"),
        ("p.instances.1.votes.q", "1", "wrong"),
        ("t.per_class.a.precision", "8/11", "right"),
        ("t.per_class.a.precision", "0.615", "transposed-matrix"),
        ("t.per_class.b.recall", "0.6", "transposed-matrix"),
    ],
)
def test_oner_neighbours_and_classes(key, answer, verdict):
    paper = paper_of(SMALL, key)
    [mark] = marks(paper, answer)
    assert (mark.slip or mark.verdict) == verdict
    assert list(key_blocks(paper))


def test_wrong_errors_are_followed_into_their_own_attributes_rate_only():
    keys = (f"r.attributes.{each}" for each in ("outlook.errors", "outlook.error", "windy.error"))
    assert [m.verdict for m in marks(paper_of(SMALL, *keys), "3", "0.214", "0.214")] == [
        "wrong",
        "follows",
        "wrong",
    ]


@pytest.mark.parametrize(
    ("model", "key", "sentence"),
    [
        ("IBk", "distances.1", "so that -2 becomes 0 and 10 becomes 1"),
        ("bayes", "predicted", "density of x = -2"),
    ],
)
def test_the_handout_states_what_the_key_rests_on(model, key, sentence):
    setup = SMALL.replace("IBk k=3", model).replace("2,26", "-2,26")
    [question] = paper_of(setup, f"p.instances.1.{key}").questions
    assert sentence in " ".join(translate(each, "en") for each in conditions(question)).replace("−", "-")
