"""Tables and pictures in handouts, quizzes and reports."""

import re
from base64 import b64decode
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

import evaldsl
from evaldsl.api.assignments import AssignmentSession
from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.variants.unshown_data import unshown_warnings
from evaldsl.data.io.typed_cells import typed_cells
from tests.classroom.course import course  # noqa: F401
from tests.classroom.downloads import write_folder
from tests.report.documents import pdf_pages

MATRIX = 'given m = confusion """\nactual,yes,no\nyes,42,8\nno,17,133\n""" positive yes\n'
SHOWN = 'table """\nmodel, cost\n<b>tree, 0.10\n"""\npicture "p.png"\n'
SCRIPT = MATRIX + SHOWN + 'ask q1 "Here is {m}. Recall?" 1 point = m.recall\n'


@pytest.fixture
def task(course):  # noqa: F811
    Image.new("RGB", (40, 20), "red").save(course.home / "p.png")
    course.script.write_text(SCRIPT)
    return course


def rows_in(page):
    rows = re.findall("<tr.*?</tr>", page, re.DOTALL)
    return [re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row) for row in rows]


def colour_of(content):
    return Image.open(BytesIO(content)).convert("RGB").getpixel((3, 3))


@pytest.mark.parametrize(
    ("figures", "rows"),
    [
        ("14 errors in 50", [["Instancias de prueba", "Errores"], ["50", "14"]]),
        ("36 correct in 50", [["Instancias de prueba", "Aciertos"], ["50", "36"]]),
        ("accuracy 72% in 50", [["Instancias de prueba", "Tasa de aciertos"], ["50", "0,72"]]),
        ("folds 0.1 0.25", [["Pliegue", "1", "2"], ["Tasa de error", "0,10", "0,25"]]),
        ('errors """\nset A B\np 10 9.7\nq 12 3\n"""', [["p", "0,100", "0,097"], ["q", "0,120", "0,030"]]),
    ],
)
def test_a_given_prints_the_figures_as_they_were_stated(task, figures, rows):
    task.script.write_text(f'language es\ngiven g = {figures}\nask q "Mira {{G}}." 1 point = manual')
    task.assign()
    assert rows_in(task.read("students/ana/enunciado.pdf"))[-2:] == rows


def test_a_handout_has_real_tables_and_the_answer_sheet_aligned_ones(task):
    assert task.assign() == []
    page = task.read("students/ana/handout.pdf")
    assert ["&lt;b&gt;tree", "0.10"] in rows_in(page) and ["no", "17", "133"] in rows_in(page)
    assert colour_of(b64decode(re.search('src="data:image/png;base64,(.*?)"', page)[1])) == (255, 0, 0)
    assert re.search(r"\n# no +17 +133\n", task.read("students/ana/answers.txt"))
    assert task.grade(ana=task.read("students/ana/answers.txt").replace("q1: ", "q1: 0.84")) == {"ana": 1}


def test_a_quiz_holds_the_tables_and_the_picture(task):
    AssignmentSession(task.script, None, 1, None, None).write_quiz(task.home / "quiz.xml", 1)
    field = ElementTree.parse(task.home / "quiz.xml").find("question/questiontext")
    text, file = field.findtext("text"), field.find("file")
    assert ["&lt;b&gt;tree", "0.10"] in rows_in(text) and ["no", "17", "133"] in rows_in(text)
    assert f'src="@@PLUGINFILE@@/{file.get("name")}"' in text and colour_of(b64decode(file.text)) == (
        255,
        0,
        0,
    )


def test_every_report_format_has_the_table_and_the_picture(folder, pdf_engine):
    Image.new("RGB", (40, 20), "red").save("p.png")
    results = evaldsl.run(SHOWN + "given g = 14 errors in 50")
    for suffix in ("pdf", "docx", "md", "tex"):
        results.save(f"r.{suffix}")
    page, word = PdfReader("r.pdf").pages[0], ZipFile("r.docx")
    assert "<b>tree" in page.extract_text() and colour_of(page.images[0].data) == (255, 0, 0)
    assert b"&lt;b&gt;tree" in word.read("word/document.xml")
    assert colour_of(word.read("word/media/image1.png")) == (255, 0, 0)
    assert "| \\<b\\>tree | 0.10 |\n\n![p.png](r-picture-1.png)" in (folder / "r.md").read_text("utf-8")
    assert re.search(r"(?s)tree & 0\.10.*\{r-picture-1\.png\}", (folder / "r.tex").read_text("utf-8"))
    assert colour_of((folder / "r-picture-1.png").read_bytes()) == (255, 0, 0)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [("42,8", "43,8", "given m"), ("0.10", "0.15", "table 1"), ('picture "p.png"', "", "picture 1")],
)
def test_what_was_shown_cannot_change(task, old, new, name):
    task.assign()
    task.correct(old, new)
    with pytest.raises(evaldsl.EvaldslError, match=f"alters `{name}`"):
        task.grade(ana="q1: 0.84")


def test_a_key_can_change_and_a_table_be_added_but_a_picture_not_be_redrawn(task):
    task.assign()
    task.correct("positive yes\n", 'positive no\nlanguage es\ntable """\na,b\n"""\n')
    assert task.grade(ana="q1: 133/150") == {"ana": 1}
    Image.new("RGB", (40, 20), "blue").save(task.home / "p.png")
    with pytest.raises(evaldsl.EvaldslError, match="picture 1"):
        task.grade()


PASTED = (
    'data """\nscore,class\n0.9,sick\n0.4,well\n""" positive sick\nmodel s = score score; test all as m\n'
)


@pytest.mark.parametrize(
    ("script", "is_warned"),
    [
        (MATRIX, True),
        (MATRIX + 'note "It finds 42 and misses 8."', True),
        (MATRIX + 'note "It finds 42 of 50, and wrongly flags 17 of 150."', False),
        (MATRIX + 'note "{m}"', False),
        (MATRIX + 'picture "p.png"', False),
        (MATRIX + 'picture "p.png"; section "Next"', True),
        ('given m = 140 errors in 1000\nnote "It is right on 86% of 1,000 rows."', False),
        ('given m = folds 0.1 0.25\nnote "Errores: 0,10 y 25 %."', False),
        ('vary e from 1 to 9\ngiven m = e errors in 50\nnote "{m}"', False),
        ('vary e from 1 to 9\ngiven m = e errors in 50\nnote "{e} errors."', True),
        ("data weather.nominal; model oner; test loo as m", True),
        ('data weather.nominal; model oner; test loo as m; note "Use the weather data."', False),
        ("data weather.nominal; vary sample 12; model oner; test loo as m", False),
        (PASTED, True),
        (PASTED + 'table """\nscore,class\n0.9,sick\n0.4,well\n"""', False),
    ],
)
def test_check_warns_of_data_that_no_text_shows(task, script, is_warned):
    task.script.write_text(script + '\nask q "Error?" 1 point = m.error')
    assert len(list(unshown_warnings(Assignment.read(task.script)))) == is_warned


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ('picture "q.png"', "p.png"),
        ('picture "task.eval"', "not a PNG"),
        ('table "a,b"', "triple quotes"),
        ('table """ """', "no cells"),
        ('table """\na,b\n1,2\n3,4\n5,6,7\n"""', "has 3 cells"),
    ],
)
def test_a_faulty_table_or_picture_is_an_error(task, statement, error):
    with pytest.raises(evaldsl.EvaldslError, match=error):
        evaldsl.run(f"{statement}\ngiven g = 1 errors in 5")


def test_a_table_may_be_markdown_or_have_an_empty_corner():
    assert typed_cells("| a | b c |\n|---|--:|\n| 1 | 2,5 |") == [["a", "b c"], ["1", "2,5"]]
    assert typed_cells("   A  B\nx  1  2\ny  3  4") == [["", "A", "B"], ["x", "1", "2"], ["y", "3", "4"]]


CELLS = st.sampled_from(["Total", "0.10", "007", "NA", "?", "two words", "#", "12%", "año"])


@given(st.lists(st.tuples(CELLS, CELLS, CELLS).map(list), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_cells_stay_as_typed(rows, separator):
    assert typed_cells("\n".join(map(separator.join, rows))) == rows


def test_no_page_ends_inside_a_question_unless_it_is_longer_than_a_page(folder, pdf_engine):
    asks = [f'ask q{n} "Start{n}x" 1 point = choice ["one", "two", "three"] right 1' for n in range(14)]
    asks.append('ask long "' + " ".join(f"word{n}x" for n in range(1200)) + '" 1 point = yes')
    write_folder(folder, {"t.eval": "\n".join(asks), "class.csv": "id,name\nana,Ana", "in/ana.txt": "q0: b"})
    options = {"output": folder / "out", "roster": folder / "class.csv", "pdf_engine": pdf_engine, "jobs": 1}
    evaldsl.assign(folder / "t.eval", **options)
    evaldsl.grade(folder / "t.eval", folder / "in", **options)
    for name, end in (("students/ana/handout.pdf", "the letter of"), ("feedback/ana.pdf", "c) three")):
        pages = pdf_pages((folder / "out" / name).read_bytes())
        assert [page.count("Start") for page in pages] == [page.count(end) for page in pages]
        assert "".join(pages).count("word") == 1200
