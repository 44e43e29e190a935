"""Reading the answer to a multiple-choice question."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaldsl.classroom.answers.letters import read_letters

OPTIONS = ["precision", "recall", "a held-out set", "Precisión media"]


def picked(text, options=OPTIONS):
    reading = read_letters(text, options)
    return None if reading.doubt else "".join("abcdef"[at] for at in sorted(*reading.options))


CLEAR = {
    "b": [
        "b",
        "(B)",
        "b)",
        "B.",
        "[b]",
        "**b**",
        "b.-",
        "Recall",
        "b) recall",
        "b (recall)",
        "recall (b)",
        "La b",
        "Opción B",
        "The answer is b.",
        "b is correct",
        "la respuesta correcta es la b)",
        "b, because c is a set",
        "b porque no mira los negativos",
        "b) It counts the positives found",
    ],
    "a": ["a", "A)", "precision.", "a: precision"],
    "c": ["a held-out set", "c) A held-out set", "a held out set"],
    "d": ["precision media", "d) Precisión media"],
    "ac": [
        "a, c",
        "C and A",
        "a y c",
        "la a y la c",
        "ac",
        "a c",
        "(a); (c)",
        "a) precision\nc) a held-out set",
    ],
    "ab": ["precision and recall", "a,b"],
}
UNCLEAR = [
    "a or b",
    "a o b",
    "a/b",
    "b?",
    "maybe b",
    "not b",
    "no es la b",
    "b is wrong",
    "b) false",
    "e",
    "2",
    "a) recall",
    "a model that recalls",
    "b, or else c",
    "b. Also d",
    "all but b",
    "b, not sure",
    "b (precision)",
    "a-c",
    "bad",
    "b, because it is recall, or c",
    "a, c, e",
    "recall is wrong",
    "b) no",
    "",
]


@pytest.mark.parametrize("letters", CLEAR)
def test_clear_answers(letters):
    assert {text: picked(text) for text in CLEAR[letters]} == dict.fromkeys(CLEAR[letters], letters)


def test_unclear_answers():
    assert {text: picked(text) for text in UNCLEAR} == dict.fromkeys(UNCLEAR)


def test_options_that_are_letters_or_numbers():
    assert [picked(text, ["B", "A", "neither"]) for text in ("a", "a)", "B", "a) B")] == ["a", "a", None, "a"]
    assert [picked(text, ["1", "10", "0.5"]) for text in ("1", "10", "0.5", "b) 10", "10.5", "b) 1")] == [
        *"abcb",
        None,
        None,
    ]


@given(
    st.lists(st.sampled_from("abcd"), min_size=1, unique=True),
    st.sampled_from(["{}", "{})", "({})"]),
    st.sampled_from([", ", ",", " ", " y ", " and ", "; ", "\n"]),
    st.sampled_from([str.lower, str.upper]),
)
def test_any_list_of_letters(letters, style, link, case):
    assert picked(case(link.join(map(style.format, letters)))) == "".join(sorted(letters))
