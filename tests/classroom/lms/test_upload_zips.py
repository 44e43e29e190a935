import html
import re
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaldsl.classroom.lms.moodle_xml import Cloze, ClozeTable, Gap, GapOption, question_bank
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.lms.submissions import read_submissions
from evaldsl.classroom.lms.upload_zips import feedback_zip, handout_zip
from evaldsl.data.io.filenames import safe_name, unique_names
from tests.classroom.downloads import ANA, LI, canvas_entry, unzipped, write_zip


def test_handouts_follow_moodles_names_whatever_their_order():
    parcels = [
        (Student("a", ".Ana_E/x", number="47"), {"h.pdf": b"1", "d.csv": b"2"}),
        (Student("b", number="5"), {"h.pdf": b"3"}),
    ]
    assert unzipped(handout_zip(parcels)) == {
        "Ana E x_47_assignsubmission_file_h.pdf": b"1",
        "Ana E x_47_assignsubmission_file_d.csv": b"2",
        "Participant_5_assignsubmission_file_h.pdf": b"3",
    }
    assert handout_zip(parcels) == handout_zip(parcels[::-1])


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (
            ["Team A_12_assignsubmission_onlinetext/onlinetext.html"],
            "Team A_12_assignsubmission_file_feedback.txt",
        ),
        ([canvas_entry(ANA), canvas_entry(LI, "text.html")], "ejemploana_4711_94711_feedback.txt"),
    ],
)
def test_feedback_goes_back_once_under_the_downloaded_number(tmp_path, entries, expected):
    submissions = read_submissions(write_zip(tmp_path / "in.zip", dict.fromkeys(entries, "q1: 1")))
    assert unzipped(feedback_zip((s, {"feedback.txt": b"ok"}) for s in submissions * 2)) == {expected: b"ok"}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Íñigo Muñoz", "Íñigo_Muñoz"),
        ("../a\\b:c", "a_b_c"),
        ("CON", "_CON"),
        ("nul.x", "_nul.x"),
        ("..", "_"),
        ("-a. ", "a"),
    ],
)
def test_safe_names(text, name):
    assert safe_name(text) == name


@given(st.sets(st.text("aAáÁ./ _\0ß", max_size=3) | st.text(max_size=300)))
def test_names_are_short_and_distinct_on_any_disk(texts):
    names = unique_names(texts).values()
    assert len({name.casefold() for name in names}) == len(texts)
    assert all(
        re.fullmatch(r'[^\0- <>:"/\\|?*]+(?<!\.)', name) and len(name.encode()) < 100 for name in names
    )


def question_text(*body):
    return fromstring(question_bank({"c": [Cloze("n", body)]})).findtext("question/questiontext/text")


def test_a_bank():
    gap = Gap(
        [GapOption(0.1192, 0.5, 0.001, "90%"), GapOption(0.142, 1, 1e-7)],
        2,
    )
    choice = Gap([GapOption("yes", 0), GapOption("no")])
    quiz = fromstring(
        question_bank(
            {
                "A/B": [
                    Cloze("One", [["a<b {1:SA:=x} ]]>\1", gap], ClozeTable([["h"], [choice]])], ["Worked."])
                ]
            }
        )
    )
    assert quiz.findtext("question/category/text") == "$course$/top/A//B"
    assert quiz.findtext("question/generalfeedback/text") == "<p>Worked.</p>"
    text = quiz.findtext("question/questiontext/text")
    assert text.startswith(
        "<p>a&lt;b &#123;1:SA:=x&#125; ]]&gt;\ufffd"
        "{2:NUMERICAL:=0.142:0.0000001~%50%0.1192:0.001#90&#37;}</p>"
    )
    assert "<tr><th>h</th></tr><tr><td>{1:MULTICHOICE:%0%yes~=no}</td></tr>" in text


@given(st.text("a{}~#\\%=*<>&;\"'", min_size=1))
def test_text_in_a_gap_survives_moodles_decoding(text):
    (inside,) = re.findall(
        r"\{1:MULTICHOICE:([^}]*)\}",
        question_text([Gap([GapOption(text, feedback=text), GapOption("b", 0)])]),
    )
    first, _ = inside.split("~")
    assert [html.unescape(html.unescape(part)) for part in re.split("(?<!&)#", first[1:])] == [text, text]


def test_a_gap_needs_a_right_answer():
    with pytest.raises(ValueError, match="full credit"):
        question_text([Gap([GapOption(1, 0.5)])])
