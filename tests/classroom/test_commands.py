"""`assign`, `grade` and `check`, as an instructor and a student use them."""

import io
import json
import re
import shutil
from fractions import Fraction
from pathlib import Path
from statistics import mean, stdev
from xml.etree import ElementTree

import pdfplumber
import pytest
from pypdf import PdfReader

import evaldsl
from evaldsl.classroom import grade
from evaldsl.classroom.variants.store import VariantStore
from evaldsl.cli.main import main
from tests.classroom import downloads
from tests.classroom.downloads import (
    ANA,
    CLASS,
    INIGO,
    LI,
    csv_rows,
    unzipped,
    write_csv,
    write_folder,
    write_zip,
)
from tests.classroom.simulation import EXAMPLES
from tests.report.documents import ENGINES, require_engine

SCRIPT = """title "Homework 1"
vary errs 5 values from 0.05 to 0.45 step 0.01
given cv = folds errs method t
ask q1 "The errors are {errs}. Their mean?" 1 point = cv.fold_mean
ask q2 "Their interval?" 3 points = cv.interval
"""
GRADE = "grade task.eval in.zip --roster roster.csv -o out"


@pytest.fixture
def call(folder, capsys, monkeypatch):
    """Runs a command, and gives what it said. The secret is fixed, so that the variants are."""
    monkeypatch.setattr("secrets.token_hex", lambda _: "5ec2e7" * 5)

    def call(command, status=0):
        found, said = main(command.split()), capsys.readouterr()
        assert found == status, said.err
        return said.err + said.out

    return call


def assigned(call, script=SCRIPT, rows=None):
    Path("task.eval").write_text(script, "utf-8")
    write_csv(Path("roster.csv"), rows or downloads.worksheet_rows())
    call("assign task.eval --roster roster.csv -o out")
    return {each["name"]: each for each in stored("out/variants.json")["variants"]}


def stored(path):
    return json.loads(Path(path).read_bytes())


def sheet(variant, code=True):
    """A right one."""
    rates = [float(Fraction(value)) for value in variant["dealt"]["errs"]]
    margin = 2.776 * (sum((rate - mean(rates)) ** 2 for rate in rates) / 4 / 5) ** 0.5
    return (
        f"variant: {variant['code']}\n" * code
        + f"q1: {mean(rates):.4f}\nq2: {mean(rates):.4f} ± {margin:.4f}"
    )


def hand_in(texts, entry=downloads.moodle_entry):
    write_zip(Path("in.zip"), {entry(person): text for person, text in texts.items()})


def points():
    return [student["points"] for student in stored("out/grades.json")["students"]]


def text_of(pdf):
    return " ".join(" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages)


def snapshot(folder):
    return {
        path: path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file() and path.suffix != ".lock"
    }


def test_from_the_worksheet_to_the_upload(call):
    variants = assigned(call)
    hand_in({ANA: sheet(variants[ANA.name]), INIGO: "q1: <b>0.1</b> or 0.2\nq2: [0.98, 0.99]"})
    call(GRADE)
    assert points() == [4, None, 0]
    rows = csv_rows(Path("out/review.csv").read_bytes())
    assert [row[:3] for row in rows[1:]] == [[INIGO.email, INIGO.name, label] for label in ("q1", "q2")]
    rows[1][6:8], rows[2][6] = ("0,5", "=See <me>"), "0"
    write_csv(Path("out/review.csv"), rows, ";", "cp1252")
    for _ in range(2):
        assert "No manual review is pending" in call(GRADE)

    expected = downloads.worksheet_rows()
    expected[1][4], expected[2][4], expected[2][-1] = "10.00", "1.25", "q1: =See &lt;me&gt;"
    assert csv_rows(Path("out/roster-filled.csv").read_bytes()) == expected
    uploaded = unzipped(Path("out/feedback/upload.zip").read_bytes())
    assert list(uploaded) == [f"{p.name}_{p.number}_assignsubmission_file_feedback.pdf" for p in (ANA, INIGO)]
    first, second = map(text_of, uploaded.values())
    assert "4 out of 4" in first and "Muñoz" not in first
    assert all(words in second for words in ("<b>0.1</b>", "=See <me>", "Degrees of freedom"))
    assert LI.email in Path("out/summary.html").read_text("utf-8").partition("No submission")[2]


def test_a_right_answer_gets_its_solution_in_brief(call):
    variant = assigned(call)[ANA.name]
    hand_in({ANA: sheet(variant)})
    call(GRADE)
    rates = [float(Fraction(value)) for value in variant["dealt"]["errs"]]
    text = text_of(Path(f"out/feedback/{ANA.email}.pdf").read_bytes())
    assert f"Solution: {mean(rates):.4g}." in text
    assert f"Standard deviation: {stdev(rates):.4g}." in text and "Critical value: 2.776." in text


def test_feedback_takes_templates_and_any_script_with_either_engine(call, pdf_engine):
    variants = assigned(call)
    hand_in({ANA: "q1: Иванова\nשלום", INIGO: sheet(variants[INIGO.name])})
    write_folder(Path("own"), {"letterhead.html": "<p>School of Computing</p>"})
    call(f"{GRADE} --templates own --pdf-engine {pdf_engine}")
    ana, inigo = (Path(f"out/feedback/{person.email}.pdf") for person in (ANA, INIGO))
    assert ENGINES[pdf_engine] in PdfReader(ana).metadata.producer
    with pdfplumber.open(ana) as pdf:
        assert "Иванова" in pdf.pages[0].extract_text()
    assert all(text in text_of(inigo.read_bytes()) for text in ("School of Computing", "4 out of 4"))


def test_a_name_in_any_script_needs_no_pango(call, without_engines):
    require_engine("plutoprint")
    without_engines("weasyprint")
    Path("task.eval").write_text(SCRIPT, "utf-8")
    write_csv(Path("roster.csv"), [["id", "name"], ["s1", "王小明"], ["s2", "محمد علي"]])
    call("assign task.eval --roster roster.csv -o out")
    assert len(list(Path("out/students").glob("*/handout.pdf"))) == 2


def test_with_no_pdf_engine_nothing_is_written(call, without_engines):
    without_engines(*ENGINES)
    Path("task.eval").write_text(SCRIPT, "utf-8")
    write_csv(Path("roster.csv"), [["id", "name"], ["s1", "Ana"]])
    assert "install" in call("assign task.eval --roster roster.csv -o out", 2)
    assert not Path("out/variants.json").exists()


def test_any_number_of_jobs_writes_the_same_files(call, monkeypatch):
    monkeypatch.setattr("evaldsl.classroom.variants.dealing.STUDENTS_PER_PROCESS", 20)
    people = downloads.made_up_class(48)
    variants = assigned(call, rows=downloads.worksheet_rows(people))
    texts = [sheet(variants[person.name]) for person in people]
    texts[5], texts[-1], texts[-2] = "q1: 0.9", "q1: 0.1 or 0.2", texts[0]
    hand_in(dict(zip(people, texts, strict=True)))
    decision = [["student", "question", "points", "comment"], [people[-3].email, "q1", "0.5", "Late."]]
    found = []
    for jobs in (1, 3):
        shutil.rmtree("out")
        call(f"assign task.eval --roster roster.csv -o out --jobs {jobs}")
        write_csv(Path("out/review.csv"), decision)
        call(f"{GRADE} --jobs {jobs}")
        found.append(snapshot("out"))
    assert found[0] == found[1]
    assert points()[-4:] == [4, 3.5, None, None] and len(csv_rows(Path("out/review.csv").read_bytes())) == 5


def test_a_student_is_given_nothing_that_is_hidden(call):
    Path("hidden.csv").write_text("x,y\n" + "unseen,yes\nb,no\n" * 5)
    Path("train.csv").write_text("x,y\n" + "aaa,yes\nb,no\n" * 5)
    script = (
        SCRIPT
        + 'data "train.csv"; vary sample 6\nask q3 "Rules?" 1 point = rules on "hidden.csv" error below 9%'
    )
    variants = assigned(call, script)
    files = unzipped(Path("out/moodle-handouts.zip").read_bytes())
    own = {name.rpartition("_")[2]: content for name, content in files.items() if name.startswith(ANA.name)}
    assert set(own) == {"handout.pdf", "answers.txt", "table.arff", "table.csv"}
    seen = text_of(own.pop("handout.pdf")) + b"".join(own.values()).decode()
    margin = f"{variants[ANA.name]['keys']['cv.interval'][3]:.4f}"[:5]
    assert variants[ANA.name]["code"] in seen
    assert not re.search(f"unseen|hidden|5ec2e7|fold_mean|{margin}|{variants[LI.name]['code']}", seen)
    assert margin in Path(f"out/keys/{ANA.email}.html").read_text("utf-8")

    hand_in({ANA: "q3: rule x=unsen -> yes", LI: "q3: rule x=b -> yes"})
    call(GRADE)
    assert all("unseen" not in text_of(pdf.read_bytes()) for pdf in Path("out/feedback").glob("*.pdf"))


def test_assigning_again_keeps_the_variants_and_adds_late_enrolments(call):
    write_csv(Path("blind.csv"), downloads.worksheet_rows([ANA, INIGO], blind=True))
    Path("task.eval").write_text(SCRIPT)
    call("assign task.eval --roster blind.csv -o out")
    first = stored("out/variants.json")["variants"]
    assigned(call, SCRIPT.replace("Their mean", "The mean"), downloads.worksheet_rows([LI, INIGO]))
    second = stored("out/variants.json")["variants"]
    assert len({each["code"] for each in second}) == 3
    assert [(each["code"], each["dealt"]) for each in second[:2]] == [
        (each["code"], each["dealt"]) for each in first
    ]
    assert {path.name for path in Path("out/students").iterdir()} == {LI.email, INIGO.email}
    hand_in({INIGO: sheet(first[1])})
    call(GRADE)
    assert points() == [0, 4]


def test_each_new_folder_has_a_secret_of_its_own(folder):
    Path("task.eval").write_text(SCRIPT)
    Path("roster.csv").write_text("id\ns1\n")
    for name in "ab":
        assert evaldsl.assign("task.eval", "roster.csv", name) == []
    first, second = (stored(f"{name}/variants.json") for name in "ab")
    assert first["secret"] != second["secret"] and first["variants"] != second["variants"]


def test_a_team_shares_a_variant(call):
    variants = assigned(call, rows=downloads.worksheet_rows(teams=True))
    assert variants[ANA.name]["code"] == variants[INIGO.name]["code"] != variants[LI.name]["code"]
    write_zip(Path("in.zip"), {"Team A_12_assignsubmission_file/a.txt": sheet(variants[ANA.name])})
    call(GRADE)
    assert points() == [4, 4, 0]
    call("grade task.eval in.zip -o out")
    assert points() == [4]


def test_a_students_table_gives_the_key(call):
    rows = [f"{'yes' if n % 3 else 'no'},{n},{n * 7 % 10},{n % 3}" for n in range(1, 60)]
    Path("all.csv").write_text("\n".join(["y,id,x,secret", *rows]))
    test = "model tree; test kfold 5 as t"
    script = f'data "all.csv" target y ignore secret; vary sample 30; {test}; ask q "?" 1 point = t.confusion'
    key = assigned(call, script, downloads.worksheet_rows([ANA]))[ANA.name]["keys"]["t.confusion"]
    assert Path(f"out/students/{ANA.email}/table.csv").read_text("utf-8-sig").startswith("x,y\n")
    first, second = evaldsl.run(f'data "out/students/{ANA.email}/table.arff"; {test}')["t"].confusion
    assert [*first, *second] == key


def test_another_students_variant_is_noticed(call):
    variants = assigned(call)
    hand_in({INIGO: sheet(variants[ANA.name]), LI: sheet(variants[ANA.name], code=False)})
    call(GRADE)
    assert points() == [0, None, 0]
    summary = Path("out/summary.html").read_text("utf-8")
    assert "variant code of Ana Ejemplo" in summary and "match the variant of Ana Ejemplo" in summary


def test_odd_submissions_stop_nobody_and_their_text_stays_text(call):
    odd = {
        "a.pdf": b"%PDF-1.7",
        "a.docx": b"PK",
        "a.txt": "q1: " + "9" * 600_000,
        "b.txt": "q1: " + "(" * 40_000,
        "<script>c.txt": "q1: =cmd|' /C calc'!A0 1 2\nq2: <img src=x> \u202e",
    }
    write_zip(
        Path("in.zip"),
        {f"=s{n}<script>/{name}": text for n, (name, text) in enumerate(odd.items())}
        | {"ok/a.txt": "q1: 0.3"},
    )
    Path("task.eval").write_text(
        'given g = 12 errors in 40; ask q1 "?" 1 point = g.error; ask q2 "?" 1 point = manual'
    )
    call("grade task.eval in.zip -o out")
    assert points() == [*[None] * len(odd), 1]
    assert "<script>" not in Path("out/summary.html").read_text("utf-8")
    assert not [
        cell for row in csv_rows(Path("out/review.csv").read_bytes()) for cell in row if cell.startswith("=")
    ]
    assert all(re.fullmatch(r"\w+\.pdf", path.name) for path in Path("out/feedback").iterdir())


def test_feedback_does_not_quote_files_that_were_not_read_as_answers(call):
    Path("task.eval").write_text('given g = 12 errors in 40; ask q1 "?" 1 point = g.error')
    own = "Ana_7_assignsubmission_file"
    write_zip(Path("in.zip"), {f"{own}/a.txt": "q1: 0.111", f"{own}/b.docx": "damaged"})
    call("grade task.eval in.zip -o out")
    assert "0.111" in Path("out/review.csv").read_text("utf-8")
    assert "0.111" not in text_of(next(Path("out/feedback").glob("*.pdf")).read_bytes())


def test_sheets_keep_lists_and_say_what_has_no_working(call):
    script = 'given g = 6 errors in 40 method adjusted; ask q1 """Say\nit:\n(a) this\n- that"""'
    assigned(call, script + " 2 points = g.interval", [["id", "name"], ["s1", "Ana"], ["s2", "王小明"]])
    assert "王小明 (s2)" in Path("out/students/s2/answers.txt").read_text("utf-8")
    handout = PdfReader("out/students/s1/handout.pdf").pages[0].extract_text()
    assert {"Say it:", "(a) this", "- that"} <= {*handout.splitlines()}
    assert "two thirds" in " ".join(handout.split())
    write_folder(Path("in"), {"s1.txt": "q1: [0.6, 0.7]"})
    write_csv(
        Path("out/review.csv"), [["student", "question", "points", "comment"], ["s1", "q1", "1", "A\nB"]]
    )
    call("grade task.eval in -o out")
    feedback = PdfReader("out/feedback/s1.pdf").pages[0].extract_text()
    assert "comment: A\nB\n" in feedback and "rate of 0.15 on 40 instances" in " ".join(feedback.split())
    counts = re.findall(r'<td class="n">(.*?)<', Path("out/summary.html").read_text("utf-8"))
    assert counts == ["2", "1.00", *"0000001"]


def test_canvas_gets_text_and_one_column(call):
    variants = assigned(call, rows=downloads.gradebook_rows(titles=("Quiz", "Other")))
    write_zip(
        Path("in.zip"),
        {
            downloads.canvas_entry(ANA): sheet(variants["Ejemplo, Ana"]),
            downloads.canvas_entry(LI, "a.pdf"): b"%PDF",
        },
    )
    assert "--column" in call(GRADE, 2)
    call(GRADE + " --column Other")
    assert [row[5:] for row in csv_rows(Path("out/roster-upload.csv").read_bytes())[3:6]] == [
        ["10.00"],
        [""],
        [""],
    ]
    assert points() == [4, 0, None]
    assert (
        b"4 out of 4"
        in unzipped(Path("out/feedback/upload.zip").read_bytes())["ejemploana_4711_94711_feedback.txt"]
    )


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ("to 0.45", "to 0.46", 0, "Submissions:"),
        ("0.05 to 0.45", "0.5 to 0.6", 2, "task.eval:2:1: error: the values of `errs` that the students"),
        ("5 values", "6 values", 2, "do not match"),
        ("given cv", "vary n from 1 to 9; given cv", 2, "added after the variants were assigned"),
        ("; vary sample 3", "", 2, "no longer generates"),
        ("given cv", "confidence 90; given cv", 0, "The solution or the points of `q2` have changed"),
        ("a,yes", "a,no", 2, "alters `sample 1`"),
        ('.csv";', '.csv" positive no;', 0, "Submissions:"),
        ("\n", "  \r\n", 0, "Submissions:"),
        ("3 points", "2 points", 0, "The solution or the points of `q2` have changed"),
    ],
)
def test_a_change_after_dealing_is_noticed(call, old, new, status, words):
    Path("table.csv").write_text("x,y\na,yes\nb,no\nb,yes\n")
    hand_in(
        {
            ANA: sheet(
                assigned(call, SCRIPT + 'data "table.csv"; vary sample 3', downloads.worksheet_rows([ANA]))[
                    ANA.name
                ]
            )
        }
    )
    for path in map(Path, ("task.eval", "table.csv")):
        path.write_bytes(path.read_text().replace(old, new).encode())
    assert words in call(GRADE, status)
    call("assign task.eval --roster roster.csv -o out", status)


def test_grading_never_draws(call):
    variants = assigned(call, rows=downloads.worksheet_rows([ANA, LI]))
    write_csv(Path("roster.csv"), downloads.worksheet_rows())
    hand_in({ANA: sheet(variants[ANA.name]), INIGO: "q1: 0.2", LI: sheet(variants[LI.name])})
    path = Path("out/variants.json")
    changed = stored(path)
    changed["variants"][1]["keys"]["cv.fold_mean"] = [0.9]
    path.write_text(json.dumps(changed))
    call(GRADE)
    assert points() == [4, None, None]
    for content, words in [
        ("{", "file of variants is damaged"),
        ('{"format": 3}', "newer"),
        (None, "--variants"),
    ]:
        path.write_text(content) if content else path.unlink()
        assert words in call(GRADE, 2)


def test_a_stopped_run_leaves_the_earlier_results_and_a_whole_one_no_stale_file(call, monkeypatch):
    variants = assigned(call)
    hand_in({person: sheet(variants[person.name]) for person in CLASS})
    call(GRADE)
    Path("out/feedback/notes.txt").write_text("The instructor's own.")
    before = snapshot("out")
    hand_in({ANA: "q1: 0.9"})
    with monkeypatch.context() as patch:

        def stop(*_):
            raise KeyboardInterrupt

        patch.setattr(grade, "summary", stop)
        call(GRADE, 130)
    assert snapshot("out") == before
    write_csv(Path("roster.csv"), downloads.worksheet_rows([ANA]))
    call(GRADE)
    assert {path.name for path in Path("out/feedback").iterdir()} == {
        f"{ANA.email}.pdf",
        "upload.zip",
        "notes.txt",
    }


def test_no_handout_appears_unless_its_variant_is_stored(call, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(VariantStore, "save", stop)
    with pytest.raises(AssertionError, match="Stopped"):
        assigned(call)
    assert not [path for path in snapshot("out") if path.name != ".evaldsl-assign.json"]


def test_no_input_is_overwritten(call):
    hand_in({ANA: sheet(assigned(call)[ANA.name])})
    shutil.copy("roster.csv", "out/roster-filled.csv")
    assert "one of the inputs" in call("grade task.eval in.zip --roster out/roster-filled.csv -o out", 2)
    assert "inside the folder of submissions" in call("grade task.eval . -o out", 2)


def test_files_of_format_1_still_open(folder):
    """These files were written once, and must never be regenerated."""
    shutil.copytree(Path(__file__).parent / "stored/format-1", folder, dirs_exist_ok=True)
    graded = evaldsl.grade("task.eval", "in", ".")
    assert graded == stored("grades.json")
    assert [student["points"] for student in graded["students"]] == [3.5, None]
    assert "Nearly." in text_of(Path("feedback/s1.pdf").read_bytes())


@pytest.mark.parametrize(
    ("script", "submissions", "roster", "variants", "expected"),
    [
        (
            "assignment/homework.eval",
            "submissions",
            "worksheet.csv",
            "dealt",
            [None, 13, None, None, None, 0],
        ),
        ("assignment-es/tarea.eval", "entregas", "hoja.csv", "repartida", [None, 8, None, None, 6.5, 0]),
    ],
)
def test_the_examples_can_be_graded(folder, script, submissions, roster, variants, expected):
    home = (EXAMPLES / script).parent
    graded = evaldsl.grade(
        EXAMPLES / script,
        home / submissions,
        "out",
        roster=home / roster,
        variants=home / variants / "variants.json",
    )
    assert [student["points"] for student in graded["students"]] == expected


def test_a_student_checks_a_sheet_without_the_key(call):
    script = (EXAMPLES / "assignment/homework.eval").read_text("utf-8").partition('section "Your own')[0]
    assigned(call, script + "\nlanguage es", downloads.worksheet_rows([ANA]))
    text = Path(f"out/students/{ANA.email}/respuestas.txt").read_text("utf-8")
    for label, answer in {"q1": "0,9", "q3": "0,5", "q6": "B", "q7": "\n1 2\n3 4"}.items():
        text = text.replace(f"{label}: ", f"{label}: {answer}")
    write_folder(
        Path(), {"a.txt": text, "b.txt": text.replace("q3: 0,5", "q3: 0,5 ± 0,1"), "c.txt": "Q1: 1 or 2"}
    )
    said = call("check a.txt", 2)
    assert (
        re.findall(r"`(q\d)` se puede leer", said) == ["q1", "q6", "q7"] and "`q3` no se puede leer" in said
    )
    call("check b.txt")
    assert "several numbers" in call("check c.txt", 2)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (SCRIPT.replace("{errs}", "secret"), "No question or note shows `errs`"),
        (
            'given g = 20 errors in 40; ask q "?" 1 point = g.error',
            "known mistake (confusing accuracy with error rate)",
        ),
        (
            SCRIPT + 'given g = 9 errors in 40; ask q "?" 1 point = g.error',
            "`q` has the same solution in 100",
        ),
        (
            'data weather.nominal; ask q "?" 1 point = rules on weather.nominal error below 40%',
            "majority class meets the error limit",
        ),
        (
            'data weather.nominal; vary sample 4; ask q "" 1 point = rules on weather.nominal error below 5%',
            "decision tree exceeds the error limit",
        ),
    ],
)
def test_an_unfair_assignment_is_warned_of(call, script, words):
    Path("task.eval").write_text(script)
    assert words in call("check task.eval")


@pytest.mark.parametrize("script", ["assignment/homework.eval", "assignment-es/tarea.eval"])
def test_the_examples_are_fair_until_rules_are_scored_on_their_source(script, call):
    path = shutil.copytree((EXAMPLES / script).parent, Path("copy")) / Path(script).name
    assert len(call(f"check {path}").splitlines()) == 1
    path.write_text(re.sub("-(hidden|ocultos)", "", path.read_text("utf-8")), "utf-8")
    assert "not hidden" in call(f"check {path} --language en")


def test_a_tiny_p_value_is_not_shown_as_zero(call):
    Path("task.eval").write_text(
        "given a = 10 errors in 1000; given b = 150 errors in 1000; compare a b method z as d\n"
        'ask q1 "?" 1 point = d.p_adjusted'
    )
    write_folder(Path("in"), {"s.txt": "q1: 7.01e-33"})
    call("grade task.eval in -o out")
    text = text_of(Path("out/feedback/s.pdf").read_bytes())
    assert "Solution: 7.013e−33." in text and "p-value: 0" not in text


def test_run_shows_a_sample_variant_with_its_key(call):
    Path("task.eval").write_text(SCRIPT)
    shown = call("run task.eval")
    rates = map(float, re.search(r"The errors are (.*)\. Their", shown)[1].split(","))
    assert f"Solution: {mean(rates):.4g}." in shown and "Using z instead of t" in shown
    spanish = call("run task.eval --language es")
    assert "Usar z en vez de t" in spanish and "z-for-t" not in spanish


def test_a_quiz_has_the_key_and_the_slips(call):
    said = call(
        f"assign {shutil.copytree(EXAMPLES / 'assignment', 'a')}/homework.eval --moodle-quiz 3 -o out"
    )
    assert "omits `q9`, `q10` and `q11`" in said
    texts = [each.text for each in ElementTree.parse("out/moodle-quiz.xml").iterfind("*/questiontext/text")]
    assert len(set(texts)) == 3
    for text in texts:
        rates = [float(rate) for rate in re.search(r"six folds are (.*?)\.<", text)[1].split(",")]
        value, tolerance = map(float, re.search(r"NUMERICAL:=([\d.]+):([\d.]+)", text).groups())
        assert abs(value - mean(rates)) <= tolerance < 0.002
        assert "Student's t distribution applies" in text and "MULTICHOICE" in text
        assert sum(map(int, re.findall(r"\{(\d+):", text))) == 9 * 4
