"""The expected texts are what each editor shows, written on one line."""

import io
import json
import os
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader, PdfWriter

from evaldsl.classroom.format_check import check_format, read_if_submission
from evaldsl.classroom.lms.download_archive import DownloadedFile
from evaldsl.classroom.lms.readers import notation
from evaldsl.classroom.lms.text_extraction import extract_text
from evaldsl.diagnostics import EvaldslError, translate
from evaldsl.runtime import limits
from tests.classroom.course import course  # noqa: F401
from tests.classroom.downloads import write_folder
from tests.classroom.handed_in import (
    WRITERS,
    Block,
    as_pdf,
    as_word,
    opendocument_file,
    package,
    pdf_file,
    word_file,
    word_runs,
)


def read(name, raw):
    text = extract_text(DownloadedFile((name,), len(raw), lambda limit: raw[:limit]))
    return text if isinstance(text, str) else translate(text, "en")


def lines(*texts):
    return [Block("line", text) for text in texts]


def paragraph(text, list_id=None, level=0):
    numbering = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>' if list_id else ""
    return f"<w:p><w:pPr>{numbering}</w:pPr>{word_runs(text)}</w:p>"


@pytest.mark.parametrize("suffix", [".docx", ".odt", ".pdf", ".ipynb"])
def test_lists_fractions_exponents_and_tables(suffix):
    blocks = [
        Block("heading", "Official figures"),
        Block("item", "⟦23|30⟧"),
        Block("item", "8.25 × 10⌜-3⌝"),
        Block("line", "q3: 2 · ⟦1 + 2|4⟧"),
        Block("table", [["actual", "yes", "no"], ["yes", "42", "8"], ["no", "17", "133"]]),
        Block("line", "The rest:"),
        Block("table", [["Question", "Points", "Answer"], ["4", "2", "0.28"], ["5a", "1", "no"]]),
    ]
    found = read(f"a{suffix}", WRITERS[suffix](blocks)).removeprefix("[…]\n")
    assert found.split("\n") == [
        "Official figures",
        "1. 23/30",
        "2. 8.25 × 10^-3",
        "q3: 2 · ((1 + 2)/4)",
        *("actual\tyes\tno", "yes\t42\t8", "no\t17\t133"),
        *("The rest:", "Question 4: 0.28", "5a: no"),
    ]


def test_word_numbers_levels_and_restarts():
    def level(at, style, text):
        return f'<w:lvl w:ilvl="{at}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'

    numbering = f"""<w:abstractNum w:abstractNumId="90">
        {level(0, "decimal", "Exercise %1")}{level(1, "lowerLetter", "%2)")}{level(2, "lowerRoman", "%1.%3")}
        </w:abstractNum><w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>
        <w:num w:numId="91"><w:abstractNumId w:val="90"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>"""
    items = [(90, 0), (90, 1), (90, 1), (90, 0), (90, 1), (90, 2), (90, 2), (91, 0), (91, 0)]
    found = read("a.docx", word_file("".join(paragraph("", *item) for item in items), numbering))
    assert found == "Exercise 1\na)\nb)\nExercise 2\na)\n2.i\n2.ii\nExercise 7\nExercise 8"


def test_a_word_level_with_no_format_prints_no_number():
    numbering = """<w:abstractNum w:abstractNumId="90">
        <w:lvl w:ilvl="0"><w:numFmt w:val="none"/><w:lvlText w:val="%1"/></w:lvl>
        </w:abstractNum><w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>"""
    assert read("a.docx", word_file(paragraph("Exercise 1", 90), numbering)) == "Exercise 1"


BOX = f"<w:txbxContent>{paragraph('0.66')}</w:txbxContent>"
TWO = "<m:r><m:t>2</m:t></m:r>"


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (f"<w:del><w:r><w:delText>0.41</w:delText></w:r></w:del><w:ins>{word_runs('0.28')}</w:ins>", " 0.28"),
        (f"<w:moveFrom>{word_runs('1')}</w:moveFrom><w:moveTo>{word_runs('2')}</w:moveTo>", " 2"),
        (
            "<w:r><w:rPr><w:strike/></w:rPr><w:t>1</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>3</w:t></w:r>",
            "",
        ),
        ('<w:r><w:t>1</w:t><w:sym w:font="Symbol" w:char="F0B1"/><w:t>2</w:t></w:r>', " 1±2"),
        (word_runs("signiﬁcant 10⌜-⌝⌜12⌝"), " significant 10^-12"),
        (
            f"<m:oMath><m:rad><m:deg/><m:e><m:sSup><m:e>{TWO}</m:e><m:sup>{TWO}</m:sup>"
            "</m:sSup></m:e></m:rad></m:oMath>",
            " √(2^2)",
        ),
        (
            f"<m:oMath><m:d><m:e><m:m>{f'<m:mr><m:e>{TWO}</m:e><m:e>{TWO}</m:e></m:mr>' * 2}"
            "</m:m></m:e></m:d></m:oMath>",
            " [[2, 2], [2, 2]]",
        ),
        (
            f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice>"
            f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent></w:r>",
            "\n0.66",
        ),
        (f"<w:r><w:drawing/></w:r>{word_runs('0.5')}", "  0.5\n[…]"),
    ],
)
def test_what_word_shows(runs, shown):
    assert read("a.docx", word_file(f"<w:p>{word_runs('q1: ')}{runs}</w:p>")) == "q1:" + shown


def test_what_libreoffice_shows():
    body = """<text:tracked-changes><text:changed-region><text:deletion><text:p>0.41</text:p></text:deletion>
        </text:changed-region></text:tracked-changes>
        <text:list text:style-name="L"><text:list-item><text:p>A</text:p>
        <text:list><text:list-item><text:p>0.28<text:note><text:p>2</text:p></text:note></text:p></text:list-item>
        <text:list-item><text:p><draw:frame><draw:object xlink:href="./Object 1"/></draw:frame></text:p>
        </text:list-item></text:list></text:list-item></text:list>
        <text:p>q2:<draw:frame><draw:text-box><text:p>7</text:p></draw:text-box></draw:frame></text:p>"""
    formula = (
        "<semantics><msqrt><mn>0</mn><mo>,</mo><mn>25</mn></msqrt><annotation>sqrt 9</annotation></semantics>"
    )
    assert read("a.odt", opendocument_file(body, [formula])) == "1. A\na) 0.28\nb) √(0,25)\nq2:\n7"


def test_a_pdf_loses_its_line_breaks_headers_page_numbers_and_struck_text():
    comment = "# " + "Give the 95% interval for 120 rows. " * 4
    body = f"<p>{comment}</p><p>q1: <s>0.41</s> <u>0.28</u></p><p>q2:</p><p style='break-before: page'>2</p>"
    assert read("a.pdf", pdf_file(body)) == f"{comment.strip()}\nq1: 0.28\nq2:\n2"


def test_a_pdf_in_two_columns_is_read_down_each():
    answers = [f"q{number}: 0.{number}5" for number in range(1, 13)]
    body = f"<p>Homework</p><div style='columns: 2'><div>{'</div><div>'.join(answers)}</div></div><p>End</p>"
    assert read("a.pdf", pdf_file(body)).splitlines() == ["Homework", *answers, "End"]


def test_no_text_is_read_twice_where_two_columns_start_near_the_middle():
    body = "".join(
        f"<div style='position: absolute; top: 0; left: {left}%'>{f'{word}<br>' * 6}</div>"
        for left, word in ((10, "one"), (44, "two"), (58, "three"))
    )
    assert sorted(read("a.pdf", pdf_file(body)).split()) == sorted(["one", "two", "three"] * 6)


def test_a_pdf_whose_items_have_two_numbers_may_hide_an_answer():
    assert read("a.pdf", pdf_file("<p>a)[b)]0.28</p>")) == f"{notation.UNREAD}\na)[b)]0.28"


def test_a_label_that_is_centred_on_its_cell_comes_first():
    body = "<p>q1: 3</p><table><tr><td>q2</td><td>4 5<br>6 7<br>8 9</td></tr></table>"
    body = body.replace("<td>", "<td style='border: none'>")
    assert read("a.pdf", pdf_file(body)) == "q1: 3\nq2: 4 5\n6 7\n8 9"


def test_the_cells_of_a_ruled_table_may_wrap_or_be_empty():
    rows = [
        ["Question", "What is asked", "Answer"],
        ["q1", "The error in 50 rows", "It is 0.28 or so"],
        ["q2", "3", ""],
    ]
    cells = ("".join(f"<td style='width: 55pt'>{cell}</td>" for cell in row) for row in rows)
    body = f"<table><tr>{'<tr>'.join(cells)}</table>q3: more text below"
    assert read("a.pdf", pdf_file(body)) == "q1: It is 0.28 or so\nq2:\nq3: more text below"


def test_the_answers_in_a_borderless_table_may_wrap():
    body = "<table><tr><td>Question<td>Answer<tr><td>1<td>It is<br>0.28<tr><td>2<td><br>3</table>q3: 4"
    body = body.replace("<td>", "<td style='border: none; vertical-align: top'>")
    assert read("a.pdf", pdf_file(body)) == "Question 1: It is 0.28\nQuestion 2: 3\nq3: 4"


def notebook(*cells):
    """A cell is Markdown, or a pair of code and what it printed."""
    written = [
        {"cell_type": "markdown", "source": cell}
        if isinstance(cell, str)
        else {
            "cell_type": "code",
            "source": cell[0],
            "outputs": [{"output_type": "stream", "name": "stdout", "text": cell[1]}],
        }
        for cell in cells
    ]
    cells = [cell | {"metadata": {}} for cell in written]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}).encode()


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        ([r"q1: $\hat{e} = \dfrac{23}{30} = 76{,}7\%$"], "q1: e = 23/30 = 76,7%"),
        ([r"$$1 \pm \sqrt{\frac{a}{5}}$$ 2*3*4"], "1 ± √(a/5) 2*3*4"),
        ([r"\[\begin{pmatrix} 4 & 8 \\ 1 & 3 \end{pmatrix}\]"], "[[4, 8], [1, 3]]"),
        (["## Exercise 1\n3. ~~0.4~~ 0.2 ![](a.png)"], "Exercise 1\n3.  0.2\n[…]"),
        ([f"q1: 2\n![](data:image/png;base64,{'A' * 600_000})"], "q1: 2\n[…]"),
        (["# What is 2 + 2?\nq1: 4"], "# What is 2 + 2?\nq1: 4"),
        ([("q1 = f()", "epoch 3\nq1: 0.28\n")], "[…]\nq1: 0.28"),
        (["## q1", ("f()", "0.28\n"), "## q2"], "[…]\nq1\n0.28\n[…]\nq2"),
        (["## q1", ("f()", "0.72\n"), "So it is 0.28", ("g()", "5\n")], "[…]\nq1\nSo it is 0.28"),
    ],
)
def test_notebooks(cells, shown):
    assert read("a.ipynb", notebook(*cells)).replace(" ", "") == shown.replace(" ", "")


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.recursive(
        st.integers(1, 99), lambda inner: st.tuples(inner, st.sampled_from("/+*"), inner), max_leaves=8
    )
)
def test_a_written_equation_keeps_its_value(tree):
    def build(node):
        if isinstance(node, int):
            return str(node), node
        (left, a), sign, (right, b) = build(node[0]), node[1], build(node[2])
        if sign == "/":
            return notation.fraction(left, right), a / b
        return (f"{left}+{right}", a + b) if sign == "+" else (f"({left})*({right})", a * b)

    text, value = build(tree)
    assert eval(notation.finish(text)) == pytest.approx(value)


def blank_pdf(pages=1, password=None):
    writer, file = PdfWriter(), io.BytesIO()
    for _ in range(pages):
        writer.add_blank_page(100, 100)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()


def test_files_that_cannot_be_read():
    locked = opendocument_file("", manifest="<manifest:encryption-data/>")
    for name, raw, reason in [
        ("a.pdf", blank_pdf(), "no text"),
        ("a.pdf", blank_pdf(password="x"), "password"),
        ("a.pdf", blank_pdf(limits.PDF_PAGES + 1), "100 pages"),
        ("a.odt", locked, "password"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.docx", as_word(lines("q1: 1"))[:-50], "damaged"),
        ("a.docx", word_file("<w:p><w:r><w:drawing/></w:r></w:p>"), "no text"),
        ("a.docx", package({"word/document.xml": bytes(limits.DOCUMENT_XML_BYTES + 1)}), "10 MB"),
        ("a.ipynb", notebook("$x$ " * 200_000), "500 kB"),
        ("a.ipynb", b'{"cells": 3', "damaged"),
    ]:
        assert reason in read(name, raw)


def test_a_pdf_that_takes_too_long_stops_no_other(monkeypatch):
    page, long, file = PdfReader(io.BytesIO(pdf_file("word " * 700))).pages[0], PdfWriter(), io.BytesIO()
    for _ in range(limits.PDF_PAGES):
        long.add_page(page)
    long.write(file)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "PDF_SECONDS", 0.1)
        assert "seconds" in read("a.pdf", file.getvalue())
    assert read("a.pdf", as_pdf(lines("q1: 1"))) == "q1: 1"


def test_a_student_can_check_a_word_file_with_large_screenshots(tmp_path):
    path = tmp_path / "a.docx"
    path.write_bytes(as_word(lines("q1: ⟦14|50⟧")))
    with zipfile.ZipFile(path, "a") as file:
        file.writestr("word/media/image1.png", os.urandom(12_000_000))
    assert check_format(read_if_submission(path), path.name).unreadable == 0


TWO_QUESTIONS = """given g = 14 errors in 50
ask q1 "Error?" 1 point = g.error
ask q2 "Accuracy?" 2 points = g.accuracy
"""


@pytest.fixture
def hand_in(course):  # noqa: F811
    def grade(files=None):
        if files:
            course.latest = write_folder(
                course.home / "in", {f"ana/{name}": raw for name, raw in files.items()} | {"ben.txt": "q1: 1"}
            )
        course.grade()
        return [answer["verdict"] for answer in course.answers("ana").values()]

    course.script.write_text(TWO_QUESTIONS)
    grade.course = course
    return grade


def test_a_document_and_its_pdf_are_no_conflict(hand_in):
    blocks = lines("q1: ⟦14|50⟧", "q2: 0.55")
    assert hand_in({"a.docx": as_word(blocks), "a.pdf": as_pdf(blocks)}) == ["right", "wrong"]


def test_an_answer_that_is_not_on_the_sheet_may_be_in_the_photo(hand_in):
    assert hand_in({"a.txt": "q1: 0.55", "b.jpg": "x", "scan.pdf": blank_pdf()}) == ["wrong", "review"]


def test_or_in_a_document_without_labels(hand_in):
    assert hand_in({"a.txt": "q1: 0.28", "b.docx": as_word(lines("The accuracy is 0.72."))}) == [
        "right",
        "review",
    ]


def test_an_answer_with_a_picture_loses_no_points(hand_in):
    picture = "<w:p><w:r><w:drawing/></w:r></w:p>"
    body = paragraph("q1: 0.28") + picture + paragraph("q2:") + picture + paragraph("0.3")
    assert hand_in({"a.docx": word_file(body)}) == ["right", "review"]


@pytest.mark.parametrize(
    ("other", "before"),
    [(as_word(lines("q1: 0.28", "q2: 0.55")), "right"), (b"damaged", "review")],
    ids=["differs", "damaged"],
)
def test_the_instructor_says_which_file_counts(hand_in, other, before):
    assert hand_in({"draft.docx": other, "final.txt": "q1: 0.28\nq2: 0.72"}) == [before, "review"]
    hand_in.course.mark("ana", "file", comment="finl.txt")
    assert hand_in() == [before, "review"]
    hand_in.course.mark("ana", "file", comment="Final.txt")
    assert hand_in() == hand_in() == ["right", "right"]
    assert "0.72" in hand_in.course.read("feedback/ana.pdf")
    hand_in.course.mark("ana", "file", points="1")
    with pytest.raises(EvaldslError, match="takes no points"):
        hand_in()
