import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaldsl.classroom.answers.choices import read_winner, read_yes_no
from evaldsl.classroom.answers.intervals import read_interval
from evaldsl.classroom.answers.matrices import read_matrix
from evaldsl.classroom.answers.numbers import read_number, read_numbers
from evaldsl.diagnostics import LANGUAGES, translate


@pytest.mark.parametrize(
    "text",
    [
        "7 2\n3 1",
        "7 2; 3 1",
        "7,2;3,1",
        "7 2 / 3 1",
        "7 2/3 1",
        "[[7, 2], [3, 1]]",
        "[[7,2],[3,1]]",
        "[7 2]\n[3 1]",
        "((7, 2), (3, 1))",
        "7 2 3 1",
        "Rows are predicted\n7 3\n2 1",
        "yes no\nyes 7 2\nno 3 1",
        "yes: 7 2\nno: 3 1",
        "no yes\nno 1 3\nyes 2 7",
        "no yes\nyes 2 7\nno 1 3",
        "| | yes | no |\n|---|---|---|\n| yes | 7 | 2 |\n| no | 3 | 1 |",
        "=== Confusion Matrix ===\n\n a b   <-- classified as\n 7 2 | a = yes\n 3 1 | b = no",
        " a b   <-- classified as\n 1 3 | a = no\n 2 7 | b = yes",
        "TP = 7, FN = 2, FP = 3, TN = 1",
        "actual/predicted yes no\nyes 7 2\nno 3 1",
        "yes no\npredicted yes 7 3\npredicted no 2 1",
    ],
)
def test_a_matrix_is_read_as_people_type_it(text):
    assert read_matrix(text, ["yes", "no"], "yes") == ((((7, 2), (3, 1)),), None)


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("1 0\n1 1 3\n0 2 7", ["0", "1"]),
        ("a b <-- classified as\n1 3 | a = 1\n2 7 | b = 0", ["0", "1"]),
        ("<=50K >50K\n<=50K 7 2\n>50K 3 1", ["<=50K", ">50K"]),
        ("10-19 7 2\nn/a 3 1", ["10-19", "n/a"]),
        ("a b <-- classified as\n7 2 | a = b\n3 1 | b = a", ["b", "a"]),
    ],
)
def test_classes_may_look_like_numbers_or_signs(text, classes):
    assert read_matrix(text, classes) == ((((7, 2), (3, 1)),), None)


@pytest.mark.parametrize(
    "text",
    [
        "7 2\n3",
        "7 2 9\n3 1 4\n10 3 14",
        "yes 7 2\nyes 3 1",
        "TP=7 FN=2",
        "neg 1 3\npos 2 7",
        "5+2 2\n3 1",
        "?",
    ],
)
def test_another_shape_is_a_doubt(text):
    assert read_matrix(text, ["yes", "no"], "yes").doubt.key == "answers.no_matrix"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Sí", (True,)),
        ("SI.", (True,)),
        ("**Yes**, since p < 0.05", (True,)),
        ("No, no hay diferencia", (False,)),
        ("no porque p = 0,3", (False,)),
        ("No (p = 0.3)", (False,)),
        ("yes or no", ()),
        ("sí, o no", ()),
        ("No sé", ()),
        ("No hay diferencia", ()),
        ("yes?", ()),
        ("si p < 0,05 entonces", ()),
        ("", ()),
    ],
)
def test_yes_or_no(text, options):
    reading = read_yes_no(text)
    assert (reading.options, reading.doubt is None) == (options, bool(options))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("j48", ("J48",)),
        ("El mejor es knn_k1.", ("knn_k1",)),
        ("knn is better than J48", ("knn",)),
        ("J48, porque knn falla más", ("J48",)),
        ("Ninguno", (None,)),
        ("neither J48 nor knn", (None,)),
        ("No hay diferencia significativa entre J48 y knn", (None,)),
        ("J48 or knn", ()),
        ("J48, knn", ()),
        ("not J48", ()),
        ("J48 es peor", ()),
        ("J48 or neither", ()),
        ("bayes", ()),
        ("J48, but the difference is not significant", ()),
    ],
)
def test_winner(text, options):
    reading = read_winner(text, ["J48", "knn", "knn_k1"])
    assert (reading.options, reading.doubt is None) == (options, bool(options))


PIECES = [
    *"0179.,;:-+/*=%()[]<>±√#|\n ",
    "0.5",
    "0,25",
    "1.000",
    " or ",
    " a ",
    "e",
    "yes",
    "TP",
    "٣",
    "²",
    "\0",
    "inf",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=20))
def test_any_text_gives_one_reading_or_a_worded_doubt(text):
    for reading in (
        read_number(text),
        read_number(text, count=True),
        read_numbers(text),
        read_interval(text),
        read_matrix(text, ["yes", "1"], "yes"),
        read_yes_no(text),
        read_winner(text, ["a", "b"]),
    ):
        assert (
            all(translate(reading.doubt, language) for language in LANGUAGES)
            if reading.doubt
            else len(reading.options) == 1
        )
