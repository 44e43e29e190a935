"""Paper exams: what is printed, and grading from a table of answers."""

import csv
import json
import re
import shutil
from io import BytesIO

import pytest
import xlsxwriter
from pypdf import PdfReader, PdfWriter

import evaldsl
from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.documents.exam_paper import exam_paper
from evaldsl.classroom.lms.spreadsheets import read_spreadsheet
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.report.renderers.formats import render
from tests.classroom.course import course  # noqa: F401
from tests.scripts import ROOT

SCRIPT = """vary e from 15 to 55 step 10
given g = e errors in 200
ask 1a "{g} What is the error?" 1 point = g.error
ask 2 "Why hold rows out?" 2 points = manual
"""


@pytest.fixture
def exam(course, monkeypatch):  # noqa: F811
    """An exam in two versions, whose PDFs have one empty page. `errors` has each version's key."""
    writer = PdfWriter()
    writer.add_blank_page(100, 100)
    writer.write(page := BytesIO())
    monkeypatch.setattr("evaldsl.report.renderers.pdf.renderer._load", lambda *_: lambda _: page.getvalue())
    course.script.write_text(SCRIPT)
    evaldsl.assign(course.script, output=course.out, versions=2, jobs=1)
    variants = json.loads(course.read("variants.json"))["variants"]
    course.errors = {each["id"]: int(each["dealt"]["e"][0]) / 200 for each in variants}
    return course


def grade(exam, text, **options):
    """Return each student's points. `{A}` and `{B}` in the table stand for the keys."""
    (path := exam.home / "typed.csv").write_text(text.format(**exam.errors), "utf-8")
    graded = evaldsl.grade(exam.script, path, exam.out, jobs=1, **options)
    return {each["id"]: each["points"] for each in graded["students"] if each["submitted"]}


def printed(folder, script):
    (path := folder / "exam.eval").write_text(script, "utf-8")
    solved = Assignment.read(path).solved_variant(VariantSampler(None))
    page = render(exam_paper(solved, "A"), ".html").decode()
    return page[page.index("<main>") :]


def test_the_example_prints_each_version_on_sheets_of_its_own(folder):
    shutil.copytree(ROOT / "examples/exam", folder, dirs_exist_ok=True)
    assert evaldsl.assign("midterm.eval", output="out", versions=2, jobs=1) == []
    pages = [page.extract_text() for page in PdfReader("out/exam.pdf").pages]
    starts = [number for number, text in enumerate(pages) if "Student ID" in text]
    assert starts == [0, 4] and all("Version B" in text for text in pages[4:])
    paper = " ".join(pages[:4])
    assert "2.776" in paper and "False-positive rate" in paper and paper.count("the bootstrap") == 1
    assert not re.search(r"answers\.txt|\.arff|Solution|inner cross-validation", paper)
    assert "inner cross-validation" in " ".join(
        p.extract_text() for p in PdfReader("out/solutions.pdf").pages
    )


def test_an_odd_number_of_pages_is_padded_and_the_versions_differ(exam):
    assert len(PdfReader(exam.out / "exam.pdf").pages) == 4
    assert list(exam.errors) == ["A", "B"] and exam.errors["A"] != exam.errors["B"]
    assert read_spreadsheet(exam.out / "answers.xlsx").rows == [["student", "version", "1a", "2"]]


@pytest.mark.parametrize(
    ("question", "present", "absent"),
    [
        ("g.error", [], ["1.960"]),
        ("g.interval", ["1.645", "1.960", "2.576"], ["12.706"]),
        (
            "cv.interval",
            ["2.201", "2.228", "2.179", "1.796", "1.960"],
            [],
        ),  # 11, 10 and 12 degrees of freedom.
        ("odd.interval", ["2.170"], []),
        ("d.p", ["0.0250", "0.1587", "0.00135"], []),
        ("d.significant", ["1.960"], ["0.1587"]),
    ],
)
def test_the_tables_hold_the_needed_value_among_others(folder, question, present, absent):
    """The values are those of printed t and z tables."""
    script = f"""given g = 14 errors in 50 method wald; given odd = 9 errors in 60 method wald confidence 97
    given cv = folds {"0.1 0.2 0.4 " * 4} method t; compare g odd method z as d
    ask q "?" 1 point = {question}"""
    page = printed(folder, script)
    assert [value for value in (*present, *absent) if f">{value}<" in page] == present


def test_a_grid_is_printed_only_where_a_curve_is_drawn(folder):
    asks = (
        'ask a "Why is a ROC curve useful?" 1 point = manual\nask b "Sketch its ROC curve." 1 point = manual'
    )
    assert ["<svg" in part for part in printed(folder, asks).split("<h3")[1:]] == [False, True]


def test_options_are_shuffled_between_versions_without_vary(exam):
    exam.script.write_text('ask q "Which?" 1 point = choice ["no", "nay", "yes", "never"] right 3')
    evaldsl.assign(exam.script, output=exam.home / "choice", versions=4, jobs=1)
    exam.out = exam.home / "choice"
    letters = {row["version"]: row["q"][0] for row in csv.DictReader(exam.read("keys.csv").splitlines())}
    assert len(set(letters.values())) > 1
    rows = "".join(f"s{version},{version},{letter}\n" for version, letter in letters.items())
    assert set(grade(exam, "student,version,q\n" + rows).values()) == {1}


def test_a_table_as_a_spanish_excel_saves_it(exam):
    comma = {version: f"{error}".replace(".", ",") for version, error in exam.errors.items()}
    rows = [
        "\ufeffEstudiante;Versión;1A;2",
        ";;;",
        f"ana; a ;{comma['A']};-",
        f"ben;b;{comma['A']};-",
        "cai;;;",
    ]
    table = "\r\n".join(rows)
    assert grade(exam, table) == {"ana": 1, "ben": 0}


def test_a_workbook_with_numbers_and_a_fraction_that_became_a_date(exam):
    with xlsxwriter.Workbook(path := exam.home / "typed.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["student", "version", "1a", 2])
        sheet.write_row(2, 0, [4711, "b", exam.errors["B"], "-"])
        sheet.write_row(3, 0, [4712, "A", "", "-"])
        sheet.write_number(3, 2, 46085, book.add_format({"num_format": "d-mmm"}))
    graded = evaldsl.grade(exam.script, path, exam.out, jobs=1)
    assert [(each["id"], each["variant"], each["points"]) for each in graded["students"]] == [
        ("4711", "B", 1),
        ("4712", "A", None),
    ]
    assert "date" in exam.rows()[0]["reason"]


def test_an_open_question_that_was_not_typed_is_marked_in_review(exam):
    table = "student,version,1a\nAna Sample,A,{A}\n"
    assert grade(exam, table, roster=exam.roster) == {"ana": None}
    exam.mark("ana", "2", points="1.5")
    assert grade(exam, table, roster=exam.roster) == {"ana": 2.5}
    assert "2.5" in exam.read("roster-filled.csv")


def test_late_rows_are_merged_and_a_retyped_row_replaces_the_earlier_one(exam):
    header = "student,version,1a,2\n"
    assert grade(exam, header + "ana,A,0.99,-\n") == {"ana": 0}
    assert grade(exam, header + "ben,B,{B},-\n") == {"ana": 0, "ben": 1}
    assert grade(exam, header + "Ana,A,{A},-\n") == {"Ana": 1, "ben": 1}
    assert grade(exam, header + "ana,A,0.99,-\n") == {"ana": 0, "ben": 1}
    exam.correct("1 point = g.error", "3 points = g.error")
    assert grade(exam, header + "cai,A,{A},-\n") == {"ana": 0, "ben": 3, "cai": 3}


def test_a_misspelt_name_is_corrected_but_a_late_student_with_the_same_answers_replaces_nobody(exam):
    header = "student,version,1a,2\n"
    grade(exam, header + "ana,A,{A},-\nbne,B,{B},-\n")
    assert grade(exam, header + "ana,A,{A},-\nben,B,{B},-\n") == {"ana": 1, "ben": 1}
    assert grade(exam, header + "cai,B,{B},-\n") == {"ana": 1, "ben": 1, "cai": 1}


def test_the_summary_names_no_feedback_zip_for_a_moodle_worksheet(exam):
    grade(
        exam, "student,version,1a,2\nAda Sample,A,{A},-\n", roster=ROOT / "examples/assignment/worksheet.csv"
    )
    assert "roster-filled.csv" in exam.read("summary.html") and "upload.zip" not in exam.read("summary.html")


@pytest.mark.parametrize("version", ["", "E"])
def test_a_row_with_no_known_version_goes_to_review(exam, version):
    table = f"student,version,1a,2\nana,{version},{{A}},-\nben,A,{{A}},-\n"
    assert grade(exam, table) == {"ana": None, "ben": 1}
    assert "ana must be given one of the versions A or B" in exam.read("summary.html")


@pytest.mark.parametrize(
    ("table", "error"),
    [
        ("student,version,1a\n", "no students"),
        ("student,version,1b\nana,A,1\n", "no column `1a`"),
        ("who,version,1a\nana,A,1\n", "no column `student`"),
        ("student,version,1a,1A\nana,A,1,2\n", "two columns"),
        ("student,version,1a\nana,A,1\nAna,B,2\n", "also on line 2"),
        ("student,version,1a\n,A,1\n", "no student"),
        ("student,version,1a\nana,A,0,25\n", "more cells"),
    ],
)
def test_a_faulty_table_is_refused(exam, table, error):
    with pytest.raises(evaldsl.EvaldslError, match=error):
        grade(exam, table)


def test_assigning_again_keeps_the_versions_and_the_typed_answers(exam):
    with xlsxwriter.Workbook(exam.out / "answers.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["student", "ana"])
    before = exam.read("keys.csv")
    evaldsl.assign(exam.script, output=exam.out, versions=3, jobs=1)
    assert exam.read("keys.csv").startswith(before) and "\nC," in exam.read("keys.csv")
    assert read_spreadsheet(exam.out / "answers.xlsx").rows[1] == ["ana"]
    with pytest.raises(evaldsl.EvaldslError, match="versions of a paper exam"):
        exam.assign()
    with pytest.raises(evaldsl.EvaldslError, match="from 1 to 26"):
        evaldsl.assign(exam.script, output=exam.out, versions=0)


def test_a_solution_that_needs_a_computer_is_warned_of(exam):
    exam.script.write_text('given g = 14 errors in 50 method exact\nask q "{g}" 1 point = g.interval')
    [warning] = evaldsl.assign(exam.script, output=exam.home / "exact", versions=1, jobs=1)
    assert "`q` needs a computer" in warning
