"""The Grade page in a browser. Each test works in an output folder of its own."""

import base64
import csv
import io
import zipfile

import pytest

import evaldsl
from evaldsl.classroom.output_folder import locked
from tests.classroom.downloads import write_folder, write_zip

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

SCRIPT = """given g = 14 errors in 50
ask q1 "14 of 50 are wrong. What is the error?" 1 point = g.error
ask q2 "Why hold rows out?" 2 points = manual
"""
SLOW = """data weather.numeric; model logistic; test kfold 5 repeat 5000 as slow
ask q3 "What is the error?" 1 point = slow.error
"""
HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script> {{ 7 * 7 }}'
HOSTILE_NAME = "<img src=x onerror=window.ran=1>.png"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran=1"/>'
ONE_PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
ROSTER = "id,name\nana,Ana <b onclick=x>{{ 6 * 7 }}\nben,Ben\ncai,Cai\n"


def upload(page, position, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").nth(position).click()
    content = content.encode() if isinstance(content, str) else content
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def download(page, title):
    with page.expect_download() as started:
        page.get_by_role("button", name=title).click()
    return started.value.path().read_bytes()


def wait_for_review(page, student, question):
    expect(page.locator(".who h2")).to_contain_text(student)
    expect(page.locator(".asked b")).to_have_text(question)
    expect(page.get_by_label("Points")).to_be_focused()


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def decisions(folder):
    rows = rows_of((folder / "review.csv").read_bytes())
    return {(row["student"], row["question"]): (row["points"], row["comment"]) for row in rows}


def test_the_whole_job_from_an_empty_folder(page, server, tmp_path):
    page.goto(f"{server.address}grade?folder=")
    upload(page, 0, "task.eval", SCRIPT)
    expect(page.get_by_text("2 questions. Total points: 3.")).to_be_visible()
    upload(page, 1, "class.csv", "id,name\nzoe,Zoe\n")
    expect(page.get_by_text("List with one student.")).to_be_visible()
    upload(page, 1, "class.csv", ROSTER)
    expect(page.get_by_text("List with 3 students.")).to_be_visible()
    assert "zoe" in (server.folder / "class.csv").read_text()

    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Write the handouts").click()
    assert (
        "students/ben/handout.pdf" in zipfile.ZipFile(io.BytesIO(download(page, "handouts.zip"))).namelist()
    )

    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("button", name="Grade the class")).to_be_disabled()
    handed_in = {
        "ana/answers.txt": f"q1: 0.28\nq2: {HOSTILE}",
        "ben/answers.txt": "q1: 0.9\nq2: To be fair.",
        f"cai/{HOSTILE_NAME}": ONE_PIXEL,
        "cai/drawing.png": SVG,
    }
    upload(page, 0, "download.zip", write_zip(tmp_path / "download.zip", handed_in).read_bytes())
    page.get_by_role("button", name="Grade the class").click()
    page.get_by_role("button", name="Next: Review").click()

    wait_for_review(page, "Cai", "q1")
    expect(page.locator(".key pre")).to_have_text("0.28")
    expect(page.locator(".original summary span")).to_have_text([HOSTILE_NAME, "drawing.png"])
    expect(page.locator(".original img")).to_have_js_property("naturalWidth", 1)
    drawing = page.get_by_role("link", name="Download").evaluate("link => link.href")
    headers = page.request.get(drawing).headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["content-disposition"].startswith("attachment")
    for outside in (drawing.replace("folder=task", "folder=.."), drawing.replace("position=1", "position=2")):
        assert page.request.get(outside).status == 404
    page.keyboard.press("f")

    wait_for_review(page, "Ana <b onclick=x>{{ 6 * 7 }}", "q2")
    expect(page.locator(".answer pre")).to_have_text(HOSTILE)
    assert page.evaluate("window.ran") is None
    page.keyboard.type("7\n")
    expect(page.get_by_role("alert").first).to_contain_text("7 is more than the maximum")
    page.get_by_label("Points").fill("0,5")
    page.keyboard.type("cHalf of it: say why.")
    page.reload()
    expect(page.get_by_label("Comment for")).to_have_value("Half of it: say why.")
    wait_for_review(page, "Ana", "q2")
    page.keyboard.press("Enter")
    wait_for_review(page, "Ben", "q2")
    page.keyboard.press("Shift+Digit1")
    page.keyboard.press("h")
    wait_for_review(page, "Cai", "q2")
    page.keyboard.type("2\n")

    page.get_by_role("button", name="Next: Results").click()
    expect(page.locator(".grades .total")).to_have_text(["1.5", "1", "3"])
    expect(page.locator(".grades td").first).to_have_text("Ana <b onclick=x>{{ 6 * 7 }}")
    assert decisions(server.folder / "task")["ben", "q2"] == ("1", "Half of it: say why.")
    review = server.folder / "task" / "review.csv"
    review.write_bytes(review.read_bytes() + b"ben,,total,,,,0.25,,,,\r\n")
    filled = rows_of(download(page, "roster-filled.csv"))
    assert [float(row["grade"]) for row in filled] == [1.5, 1.25, 3]
    assert len(zipfile.ZipFile(io.BytesIO(download(page, "feedback.zip"))).namelist()) == 3


def test_a_folder_of_the_terminal_in_two_tabs(page, server):
    home = server.folder / "terminal"
    write_folder(home, {"t.eval": SCRIPT, "in/ana/old.txt": "q1: 0.9", "in/ana/new.txt": "q1: 0.28\nq2: So."})
    write_folder(home, {"in/ben/answers.txt": "q1: 0.28"})
    evaldsl.grade(home / "t.eval", home / "in", home / "out", jobs=1)
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(f"{server.address}grade?folder=terminal/out&step=review&question=q2&student=ana")
        wait_for_review(tab, "ana", "q2")
    other.get_by_label("Points").fill("too many")
    page.keyboard.type("2\n")
    wait_for_review(page, "ana", "q1")
    other.get_by_label("Points").fill("1")
    expect(other.get_by_text("has changed this decision. Points: 2.")).to_be_visible()
    assert decisions(home / "out")["ana", "q2"] == ("2", "")
    other.get_by_role("button", name="Keep mine").click()
    expect(other.get_by_text("Saved in")).to_be_visible()
    assert decisions(home / "out")["ana", "q2"] == ("1", "")

    with locked(home / "out"):
        page.get_by_role("button", name="new.txt").click()
        expect(page.get_by_role("alert").first).to_contain_text("Wait for it to finish")
    page.get_by_role("button", name="new.txt").click()
    expect(page.get_by_text("Automatic mark: Correct. Points: 1.")).to_be_visible()


def test_a_paper_exam_whose_run_outlives_a_reload_and_can_be_stopped(page, server):
    write_folder(server.folder / "paper", {"exam.eval": SCRIPT})
    evaldsl.assign(server.folder / "paper/exam.eval", output=server.folder / "paper/out", versions=1, jobs=1)
    page.goto(f"{server.address}grade?folder=paper/out&step=deal")
    before = download(page, "exam.pdf")
    (server.folder / "paper/exam.eval").write_text(SCRIPT + SLOW)
    page.get_by_role("button", name="Write", exact=True).click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("The run was stopped")).to_be_visible()
    assert (server.folder / "paper/out/exam.pdf").read_bytes() == before

    (server.folder / "paper/exam.eval").write_text(SCRIPT)
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("button", name="Grade the class")).to_be_disabled()
    upload(page, 0, "typed.csv", "student,version,q1,q2\nana,A,0.28,\n")
    page.get_by_role("button", name="Grade the class").click()
    page.get_by_role("button", name="Next: Review").click()
    expect(page.locator(".reason")).to_contain_text("on the student's paper")
    expect(page.locator(".originals > *")).to_have_count(0)


def test_loose_files_of_namesakes_and_an_automatic_mark(page, server):
    home = server.folder / "loose"
    write_folder(home, {"t.eval": SCRIPT, "class.csv": "id,name\na1,Ana\na2,Ana\n"})
    evaldsl.assign(home / "t.eval", home / "class.csv", home / "out", jobs=1)
    page.goto(f"{server.address}grade?folder=loose/out&step=grade")
    for count, (student, answer) in enumerate([("a1", "0.28"), ("a2", "0.9")], 1):
        upload(page, 0, f"{student}.txt", f"q1: {answer}")
        page.get_by_role("button", name="Grade the class").click()
        expect(page.get_by_text(f"Submissions: {count} of 2.")).to_be_visible()
    page.get_by_role("link", name="Results").click()
    expect(page.locator(".grades td:first-child")).to_have_text(["Ana (a1)", "Ana (a2)"])
    page.locator(".grades .wrong a").click()
    expect(page.locator(".sides pre")).to_have_text(["0.9", "0.28"])
    expect(page.locator(".asked")).to_contain_text("What is the error?")
