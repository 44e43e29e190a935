"""Decisions saved through the API, which must be the same as those typed in a spreadsheet."""

import shutil

import pytest

from evaldsl import EvaldslError
from evaldsl.api.reviews import GradedFolder
from evaldsl.classroom.grading.review_editing import ReviewChanged
from evaldsl.data.io.confinement import confined_to
from tests.classroom.course import course  # noqa: F401
from tests.classroom.downloads import csv_rows, write_csv, write_folder

PHOTO = b"\x89PNG\r\n\x1a\n" + bytes(600_000)


@pytest.fixture
def graded(course):  # noqa: F811
    course.grade(ana="q1: 0.28\nq2: =to test", ben="q1: 0.2 or 0.3\nq2: because")
    return course


def reviews(graded):
    listed = GradedFolder(graded.out).reviews()
    return {(each.student.id, label): each for label, same in listed.items() for each in same}


def decide(graded, student, question, **cells):
    folder = GradedFolder(graded.out)
    return folder.decide(folder.review(student, question), **cells)


def test_reviews_come_by_question_with_the_text_as_typed(graded):
    found = reviews(graded)
    assert list(found) == [("ben", "q1"), ("ana", "q2"), ("ben", "q2")]
    assert all(each.is_open for each in found.values())
    assert (found["ana", "q2"].answer, found["ben", "q1"].key) == ("=to test", "0.28")


def test_decisions_count_at_the_next_grading(graded):
    decide(graded, "ana", "q2", points="1,5", comment="-1 for no reason")
    decide(graded, "ana", "q1", points="0")
    decide(graded, "ana", "total", points="-0.25")
    assert [path.name for path in GradedFolder(graded.out).run.changed] == ["review.csv"]
    assert graded.grade() == {"ana": 1.25, "ben": None}
    assert GradedFolder(graded.out).run.changed == []
    assert "q2: -1 for no reason" in graded.read("roster-filled.csv")
    assert " -1 for no reason" in [row["comment"] for row in graded.rows()]
    assert not decide(graded, "ana", "q1", points="").is_open
    assert decide(graded, "ana", "q2", points="").is_open


def test_a_decision_changes_no_other_cell(graded):
    path = graded.out / "review.csv"
    rows = [["mine", *row[::-1]] for row in csv_rows(path.read_bytes())]
    rows.append(["é, a note; of mine", *[""] * 11])
    write_csv(path, rows, ";", "cp1252")
    decide(graded, "ben", "q2", points="0.5")
    row = next(row for row in rows if "because" in row)
    row[rows[0].index("points")] = "0,5"
    assert csv_rows(path.read_bytes(), ";") == rows


def test_an_edit_made_meanwhile_is_kept(graded):
    folder, seen = GradedFolder(graded.out), reviews(graded)
    graded.mark("ana", "q2", points="2")
    folder.decide(seen["ben", "q2"], points="1")
    folder.decide(seen["ana", "q2"], comment="Good")
    with pytest.raises(ReviewChanged) as refusal:
        folder.decide(seen["ana", "q2"], points="0")
    assert (refusal.value.current.points, refusal.value.current.comment) == (2, "Good")
    assert [each.points for each in reviews(graded).values()] == [None, 2, 1]


def test_decisions_that_a_spreadsheet_saved_over_have_a_copy(graded):
    opened = graded.rows()
    decide(graded, "ana", "q2", comment="A long comment")
    graded.save_rows(opened)
    decide(graded, "ben", "q2", points="1")
    assert any("A long comment" in each.read_text() for each in graded.out.glob(".evaldsl-backup/*.csv"))


def test_points_reopen_for_a_new_answer_and_can_be_confirmed(graded):
    seen = decide(graded, "ana", "q2", points="2")
    graded.grade(ana="q1: 0.28\nq2: something else")
    with pytest.raises(ReviewChanged):
        GradedFolder(graded.out).decide(seen, points="1")
    assert decide(graded, "ana", "q2", comment="New").is_reopened
    assert not decide(graded, "ana", "q2", points="2").is_open
    assert graded.grade()["ana"] == 3


@pytest.mark.parametrize("points", ["3", "-1", "many", "nan"])
def test_bad_points_are_refused(graded, points):
    before = graded.files()
    with pytest.raises(EvaldslError, match=points):
        decide(graded, "ana", "q2", points=points)
    assert graded.files() == before


def test_originals_come_from_the_download_that_counts_even_after_a_move(graded, tmp_path_factory):
    downloads = [graded.home / name for name in ("first", "second")]
    for download, content in zip(downloads, (PHOTO, PHOTO + b"later"), strict=True):
        write_folder(download, {"cai.png": content})
    for graded.latest in [*downloads, downloads[0]]:
        graded.grade()
    moved = shutil.copytree(graded.home, tmp_path_factory.mktemp("moved") / "course")
    shutil.rmtree(downloads[1])
    folder = GradedFolder(moved / "out")
    assert folder.original("cai", 0) == PHOTO + b"later"
    assert folder.original("ana", 0).startswith(b"q1: 0.28")
    assert folder.run.changed == []
    with pytest.raises(EvaldslError, match="moved"), confined_to(moved / "out"):
        folder.original("cai", 0)
    with pytest.raises(EvaldslError, match="moved"):
        GradedFolder(graded.out).original("cai", 0)


def test_a_corrected_script_outdates_the_results(graded):
    graded.correct("2 points", "3 points")
    assert GradedFolder(graded.out).run.changed == [graded.script.resolve()]


def test_the_file_that_counts_can_be_chosen_and_the_choice_undone(graded):
    write_folder(graded.latest, {"cai/old.txt": "q1: 0.9", "cai/new.txt": "q1: 0.28"})
    assert graded.grade()["cai"] is None
    assert GradedFolder(graded.out).run.alternatives == {"cai": ["new.txt", "old.txt"]}
    for name, points in (("new.txt", 1), ("old.txt", 0), ("", None)):
        GradedFolder(graded.out).choose_file("cai", name)
        assert graded.grade()["cai"] == points


def test_an_automatic_mark_comes_with_its_question_answer_and_key(graded):
    before = GradedFolder(graded.out).review("ana", "q1")
    decide(graded, "ana", "q1", points="0")
    for review in (before, reviews(graded)["ana", "q1"]):
        assert review.question_text == "14 of 50 are wrong. What is the error?"
        assert (review.answer, review.key) == ("0.28", "0.28")
