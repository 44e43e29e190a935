"""Grading again: corrected keys, late downloads, review.csv, and folders of the first format."""

import json
import shutil
from pathlib import Path

import pytest

import evaldsl
from evaldsl.api.reviews import GradedFolder
from evaldsl.diagnostics import EvaldslError
from tests.classroom import downloads
from tests.classroom.course import course  # noqa: F401
from tests.classroom.downloads import ANA, write_csv, write_folder

# ruff: noqa: F811
RIGHT, REASONED = "q1: 0.28\n", "q1: 0.28\nq2: To test on unseen rows.\n"


@pytest.mark.parametrize(
    ("old", "new", "reopened"),
    [
        ("g.error", "g.accuracy", ["q1"]),
        ("14 errors", "15 errors", ["q1"]),
        ("g.error", "g.error within 0.05", ["q1"]),
        ("2 points", "4 points", ["q2"]),
        ("2 points", "1 point", ["q2"]),
        ("2 points", "0 points", []),
        ("Why hold", "Why do we hold", []),
        ("given g", "confidence 99; given g", []),
    ],
)
@pytest.mark.parametrize("is_assigned", [False, True])
def test_a_correction_reopens_the_manual_marks_of_its_question(course, old, new, reopened, is_assigned):
    if is_assigned:
        course.assign()
    course.grade(ana="q1: 0.28 or 0.31\nq2: To test on unseen rows.")
    course.mark("ana", "q1", points="0.5")
    course.mark("ana", "q2", points="2", comment="Good.")
    assert course.grade() == {"ana": 2.5}
    course.correct(old, new)
    for _ in range(2):
        if is_assigned:
            course.assign()
        course.grade()
        assert [label for label, each in course.answers("ana").items() if each["points"] is None] == reopened
        assert all(f"points of <code>{label}</code>" in course.read("summary.html") for label in reopened)
    assert {(row["points"], row["comment"]) for row in course.rows()} == {("0.5", ""), ("2", "Good.")}


def test_absent_students_are_marked_by_the_corrected_key_without_their_download(course):
    course.correct("g.error", "g.errors")
    assert course.grade(ana=RIGHT) == {"ana": 0}
    shutil.rmtree(course.latest)
    course.correct("g.errors", "g.error")
    assert course.grade(ben=RIGHT) == {"ana": 1, "ben": 1}


def test_a_late_download_of_one_folder_is_merged_with_no_roster(course):
    write_folder(Path("first"), {"ben/answers.txt": RIGHT, "cai/answers.txt": "q1: 0.9"})
    write_folder(Path("late"), {"ana/answers.txt": RIGHT})
    evaldsl.grade(course.script, "first", "out")
    graded = evaldsl.grade(course.script, "late", "out")["students"]
    assert [(each["id"], each["points"]) for each in graded] == [("ana", 1), ("ben", 1), ("cai", 0)]


def test_a_student_who_leaves_the_roster_and_returns_loses_nothing(course):
    course.grade(ana=REASONED, ben=RIGHT)
    course.mark("ana", "q2", points="1.5")
    course.enrol(["ben"])
    assert course.grade(ben=RIGHT) == {"ben": 1}
    assert "ana.txt" in course.read("summary.html") and "ana q2" in course.read("summary.html")
    course.enrol(["ana", "ben"])
    assert course.grade() == {"ana": 2.5, "ben": 1}


def test_a_replaced_answer_with_another_mark_waits_for_review(course):
    first = {"ana": "q1: 0.55", "ben": RIGHT, "cai": "q1: 0.28 or 0.9"}
    assert course.grade(**first) == {"ana": 0, "ben": 1, "cai": None}
    for _ in range(2):  # Cai's feedback showed no key.
        assert course.grade(ana=RIGHT, ben="q1: 0.55", cai=RIGHT) == {"ana": None, "ben": None, "cai": 1}
    assert "It was `0.55`" in course.rows()[0]["reason"]
    course.mark("ana", "q1", points="1")
    assert course.grade()["ana"] == 1


def test_grading_an_earlier_download_again_brings_back_no_replaced_answer(course):
    course.grade(ana="q1: 0.55\nq2: First thoughts.", ben=RIGHT)
    first = course.latest
    course.grade(ana=REASONED)
    course.mark("ana", "q1", points="1")
    course.mark("ana", "q2", points="2")
    course.latest = first
    for _ in range(2):
        assert course.grade() == {"ana": 3, "ben": 1}
    assert "unseen rows" in course.read("feedback/ana.pdf")


def test_a_late_resubmission_in_canvas_outlasts_the_first_download(course):
    write_csv(course.roster, downloads.gradebook_rows([ANA]))
    write_folder(Path("first"), {downloads.canvas_entry(ANA): "q2: First thoughts."})
    write_folder(Path("late"), {downloads.canvas_entry(ANA, late=True): "q2: Second thoughts."})
    for course.latest in ("first", "late", "first"):
        course.grade()
    assert [row["answer"] for row in course.rows()] == ["Second thoughts."]


def test_a_forgotten_roster_drops_no_points_given_by_hand(course):
    write_csv(course.roster, downloads.worksheet_rows([ANA]))
    write_folder(Path("in"), {downloads.moodle_entry(ANA): "q1: 0.55"})
    course.latest = "in"
    course.grade()
    course.save_rows([{"student": ANA.email, "question": "q1", "points": "1"}])
    assert course.grade() == {ANA.email: 1}
    before = course.files()
    with pytest.raises(EvaldslError, match="--roster"):
        evaldsl.grade(course.script, "in", course.out)
    assert course.files() == before


def test_a_copied_row_applies_to_the_answer_that_it_now_names(course):
    course.grade(ana="q1: 0.55\nq2: Because.", ben="q1: 0.66")
    row = course.rows()[0] | {"points": "0.5"}
    copies = [{"question": "q1"}, {"student": "ben", "question": "q1"}, {"student": "cai"}]
    course.save_rows([row, *(row | cells for cells in copies)])
    for _ in range(2):
        assert course.grade() == {"ana": 1, "ben": 0.5}
        assert course.answers("cai")["q2"]["points"] == 0.5


def test_an_id_survives_a_spreadsheet_that_cannot_encode_it(course):
    course.enrol(["łucja", "śucja"])
    course.grade(łucja=REASONED, śucja=REASONED)
    rows = zip(course.rows(), "12", strict=True)
    course.save_rows([row | {"points": points} for row, points in rows])
    (course.out / "review.csv").write_bytes(course.read("review.csv").encode("cp1252", errors="replace"))
    assert course.grade() == {"łucja": 2, "śucja": 3}


def test_a_worksheet_that_says_resubmitted_holds_the_marks_in_a_new_folder(course):
    rows = downloads.worksheet_rows([ANA])
    rows[1][rows[0].index("Status")] = "Submitted for grading - Graded - resubmitted -  - "
    write_csv(course.roster, rows)
    write_folder(Path("in"), {downloads.moodle_entry(ANA): RIGHT})
    course.latest = "in"
    assert course.grade() == {ANA.email: None}


@pytest.mark.parametrize(
    ("cells", "words"), [({"question": "1"}, "no question `1`"), ({"student": "1234"}, "no student")]
)
def test_a_copied_row_with_a_mistake_is_refused(course, cells, words):
    course.grade(ana=REASONED)
    (row,) = course.rows()
    course.save_rows([row, row | cells | {"points": "0"}])
    with pytest.raises(EvaldslError, match=f"review.csv:3: .*{words}"):
        course.grade()


def test_the_marks_of_a_removed_question_are_kept_for_its_return(course):
    course.grade(ana=REASONED)
    course.mark("ana", "q2", points="2")
    course.correct("ask q2", "# ask q2")
    course.grade()
    course.grade()
    course.correct("# ask q2", "ask q2")
    assert course.grade() == {"ana": 3}


@pytest.mark.parametrize(
    ("amounts", "total"), [(["0,5"], 1.5), (["−0.25"], 0.75), (["-5"], 0), (["9"], 3), (["1", "-0.5"], 1.5)]
)
def test_total_rows_adjust_the_grade_within_its_range(course, amounts, total):
    course.out.mkdir()
    course.save_rows(
        [{"student": "ana", "question": "Total", "points": each, "comment": "Late."} for each in amounts]
    )
    for _ in range(2):
        assert course.grade(ana=RIGHT, ben=RIGHT) == {"ana": total, "ben": 1}
    assert "total: Late." in course.read("roster-filled.csv")
    assert all(words in course.read("feedback/ana.pdf") for words in ("The total includes a", "Late."))


def test_rows_show_the_question_and_the_key_and_an_unread_sheet_once(course):
    course.grade(ana="q1: 0.2 or 0.3", ben="I left it on paper in the pigeonhole.")
    first, *others = course.rows()
    assert (first["question_text"], first["answer_key"]) == ("14 of 50 are wrong. What is the error?", "0.28")
    assert ["pigeonhole" in row["answer"] for row in others] == [True, False]


@pytest.fixture
def stored(course):
    """A class that version 0.1.0 dealt and graded. Its files must never be regenerated.

    Every automatic answer is the key of that version, whose default test and interval were others.
    """
    shutil.copytree(Path(__file__).parent / "stored/graded-format-1", course.home, dirs_exist_ok=True)
    write_folder(course.out / "feedback", {"s1.pdf": "The earlier feedback."})
    course.latest = "in"
    return course


def test_a_stored_class_keeps_its_grades_and_the_methods_that_it_was_dealt(stored):
    before = stored.read("grades.json")
    assert stored.grade() == {"s1": 5.5, "s2": None}
    assert stored.read("grades.json") == before
    assert "adjusted-mcnemar" in stored.read("summary.html") and "Nearly." in stored.read("feedback/s1.pdf")


def test_a_late_enrolment_migrates_the_stored_variants(stored):
    before = json.loads(stored.read("variants.json"))
    stored.enrol(["s1", "s2", "s3", "s4"])
    stored.assign()
    after = json.loads(stored.read("variants.json"))
    assert (before["format"], after["format"]) == (1, 2)
    assert all(
        old.items() <= new.items() for old, new in zip(before["variants"], after["variants"], strict=False)
    )
    assert "McNemar's test adjusted" in stored.read("students/s4/answers.txt")
    assert stored.grade() == {"s1": 5.5, "s2": None}


def test_a_late_download_keeps_the_results_whose_answers_were_never_stored(stored):
    stored.latest = "late"
    for _ in range(2):
        assert stored.grade() == {"s1": 5.5, "s2": None, "s3": 4}
    assert stored.read("feedback/s1.pdf") == "The earlier feedback."
    assert "Because s2 says so." in stored.read("review.csv")
    stored.correct("g.error", "g.errors")
    assert stored.grade() == {"s1": None, "s2": None, "s3": 3}
    stored.latest = "in"
    assert stored.grade() == {"s1": 4.5, "s2": None, "s3": 3}


@pytest.mark.parametrize(("old", "new"), [("2 points", "3 points"), ("= manual", "= g.errors")])
def test_a_stored_manual_mark_reopens_after_a_correction(stored, old, new):
    stored.correct(old, new)
    assert stored.grade()["s1"] is None


@pytest.mark.parametrize("options", ["duplicates allowed", 'missing "<0.1", none duplicates allowed'])
def test_a_stored_class_accepts_the_options_that_its_table_may_now_need(stored, options):
    stored.correct('"table.csv"', f'"table.csv" {options}')
    assert stored.grade() == {"s1": 5.5, "s2": None}
    stored.correct("given g", "confidence 99; given g")
    assert stored.grade()["s1"] is None and stored.answers("s1")["q5"]["verdict"] == "review"


def test_a_key_that_the_upgrade_changed_costs_no_points_after_another_correction(course):
    """Version 0.1.0 left the class that is never predicted out of the mean of 4/4, 5/8 and 0."""
    shutil.copytree(Path(__file__).parent / "stored/averages-format-1", course.home, dirs_exist_ok=True)
    course.enrol(["s1", "s2"])
    assert course.grade(s1="q1: 0.2625\nq2: 0.8125", s2="q1: 0.9\nq2: 0.5417") == {"s1": None, "s2": None}
    course.correct("in 80", "in 80 method wald")
    assert course.grade() == {"s1": None, "s2": 1}
    assert "or the upgrade" in course.read("summary.html")
    course.mark("s1", "q2", points="1")
    assert course.grade() == {"s1": 2, "s2": 1}


def test_a_needed_option_is_accepted_although_the_upgrade_changed_a_key(stored):
    variants = json.loads(stored.read("variants.json"))
    variants["variants"][0]["keys"]["d.p"] = [0.9]  # As if that version had calculated it differently.
    (stored.out / "variants.json").write_text(json.dumps(variants))
    stored.correct('"table.csv"', '"table.csv" duplicates allowed')
    stored.download(s1="q2: 0.9")
    stored.grade()
    assert stored.answers("s1")["q2"]["verdict"] == "review"


def test_stored_marks_and_comments_reach_the_review_api(stored):
    stored.grade()
    folder = GradedFolder(stored.out)
    reviews = {each.student.id: each for each in folder.reviews()["q4"]}
    assert (reviews["s1"].is_open, reviews["s1"].comment, reviews["s2"].is_open) == (False, "Nearly.", True)
    folder.decide(reviews["s2"], points="2")
    assert stored.grade() == {"s1": 5.5, "s2": 6}


def test_a_stored_review_file_opens_as_a_spanish_spreadsheet_saves_it(stored):
    text = stored.read("review.csv").replace(",", ";").replace("1.5;Nearly.", '1,5;"Casi; añade más."')
    (stored.out / "review.csv").write_text(text, "cp1252", newline="\r\n")
    assert stored.grade() == {"s1": 5.5, "s2": None}
    assert "Casi; añade más." in stored.read("feedback/s1.pdf")


@pytest.mark.parametrize(
    ("options", "words"),
    [("ignore x", "`q2` is no longer the one"), ("only x", "handouts showed")],
)
def test_a_stored_class_refuses_other_tables(stored, options, words):
    stored.correct('"table.csv"', f'"table.csv" {options}')
    with pytest.raises(EvaldslError, match=words):
        stored.grade()
