import pytest

from evaldsl.classroom.lms.roster_matching import match_submissions
from evaldsl.classroom.lms.rosters import read_roster
from evaldsl.classroom.lms.submissions import read_submissions
from evaldsl.diagnostics import EvaldslError, translate
from evaldsl.runtime import limits
from tests.classroom.downloads import (
    ANA,
    CLASS,
    INIGO,
    LI,
    MOODLE_LAYOUTS,
    Person,
    canvas_entry,
    gradebook_rows,
    moodle_entry,
    online_text,
    worksheet_rows,
    write_csv,
    write_folder,
    write_zip,
)


@pytest.fixture(params=[write_zip, write_folder])
def joined(request, tmp_path):
    def build(files, rows=None):
        roster = read_roster(write_csv(tmp_path / "roster.csv", rows)) if rows else None
        return match_submissions(read_submissions(request.param(tmp_path / "in", files), ["q1"]), roster)

    return build


def texts(result):
    return {key: submission.text for key, submission in result.submissions.items()}


@pytest.mark.parametrize("layout", MOODLE_LAYOUTS)
def test_moodle_layouts(joined, layout):
    files = {
        "course/" + moodle_entry(ANA, "my_hw_1.txt", layout): "q1: sí".encode("cp1252"),
        "course/" + moodle_entry(INIGO, "texto.html", layout, "onlinetext"): online_text(
            "q1: a<3 & b\nq2: ±"
        ),
        "course/" + moodle_entry(LI, "sub/a.txt", layout): "q1: 3".encode("utf-16"),
        "__MACOSX/course/._x": b"\0",
        "course/.DS_Store": b"\0",
        "course/notes.txt": "mine",
        "course/" + moodle_entry(Person("Ana", "Ejemplo", 5), layout=layout): "q1: 4",
    }
    result = joined(files, worksheet_rows())
    assert texts(result) == {ANA.email: "q1: sí", INIGO.email: "q1: a<3 & b\nq2: ±", LI.email: "q1: 3"}
    assert [each.reason.key for each in result.unmatched] == ["lms.not_enrolled", "lms.nobodys"]


def test_blind_marking(joined):
    result = joined(
        {moodle_entry(ANA, name="Participante"): "q1: 1"}, worksheet_rows(language="es", blind=True)
    )
    assert texts(result) == {"4711": "q1: 1"}


def test_a_group_number_is_not_taken_for_a_participant(joined):
    files = {
        "Team A_12_assignsubmission_file/a.txt": "q1: 1",
        "Default group_assignsubmission_file/a.txt": "q1: 2",
    }
    result = joined(files, worksheet_rows(teams=True))
    assert (texts(result), len(result.unmatched)) == ({ANA.email: "q1: 1", INIGO.email: "q1: 1"}, 1)
    assert joined(files, worksheet_rows()).submissions == {}


def test_teams_before_moodle_4_1(joined):
    files = {
        moodle_entry(p, layout="old folders", name=f"{p.team.replace('_', ' ')}-{p.name}"): p.team
        for p in CLASS
    }
    assert texts(joined(files, worksheet_rows(teams=True))) == {p.email: p.team for p in CLASS}


def test_canvas(joined):
    files = {
        canvas_entry(ANA, "hw_1_2-1.txt", late=True): "q1: 1",
        canvas_entry(
            INIGO, "text.html"
        ): "<h1>Homework</h1><div>q1: 10<sup>-2</sup><br>q2:&nbsp;<b>3</b></div>end",
        canvas_entry(LI, "link.html"): "<a>x</a>",
        "LATE_anon_aB3x9_777_hw.txt": "q1: 4",
    }
    result = joined(files, gradebook_rows())
    assert texts(result) == {
        "4711": "q1: 1",
        "4712": "Homework\nq1: 10^-2\nq2: 3\nend",
        "12": "[otestli_12_link.html, 8 B]",
    }
    ana, inigo, li = (result.submissions[str(person.number)] for person in CLASS)
    assert (ana.owner.late, ana.feedback_prefix, inigo.feedback_prefix) == (
        True,
        "ejemploana_LATE_4711_94711_",
        None,
    )
    assert "link" in translate(li.doubt, "en")
    assert [(s.reason.key, s.submission.feedback_prefix) for s in result.unmatched] == [
        ("lms.anonymous", "LATE_anon_aB3x9_777_")
    ]


def test_a_canvas_team_reaches_its_members_through_a_list_with_teams(joined):
    rows = [["id", "team"], *([p.number, p.team] for p in CLASS)]
    assert set(joined({"teama_4711_5_hw.txt": "q1: 1"}, rows).submissions) == {"4711", "4712"}


def test_a_canvas_team_in_a_gradebook_is_warned_of(joined):
    result = joined({"teama_4711_5_hw.txt": "q1: 1", canvas_entry(LI): "q1: 2"}, gradebook_rows())
    assert [warning.values for warning in result.warnings] == [{"team": "teama", "name": "Ejemplo, Ana"}]


def test_a_lists_own_ids_are_not_taken_for_canvass(joined):
    rows = [["id", "name"], ["12", ANA.name], ["13", LI.name]]
    assert texts(joined({canvas_entry(ANA): "a", canvas_entry(LI): "b"}, rows)) == {"12": "a", "13": "b"}


def test_plain_files_are_found_by_id_or_name(joined):
    rows = [["id", "name"], ["007", ANA.name], ["a/b", "Twin"], ["3", INIGO.name], ["4", "Twin"]]
    files = {"7.txt": "a", "a_b.txt.txt": "b", "inigo_munoz/answers.txt": "c", "Twin.txt": "d"}
    result = joined(files, rows)
    assert (texts(result), len(result.unmatched)) == ({"007": "a", "a/b": "b", "3": "c"}, 1)


def test_with_no_roster_the_files_are_the_class(joined):
    assert texts(joined({"in/ana.txt": "a", "in/li_1_2_x.txt": "b", "in/eve.txt": ""})) == {
        "ana": "a",
        "li_1_2_x": "b",
        "eve": "",
    }


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.pdf": "%PDF"}, "damaged"),
        ({"a.txt": "%PDF-1.7"}, "damaged"),
        ({"a.docx": "PK"}, "damaged"),
        ({"a.doc": "x"}, "word processor"),
        ({"a.txt": r"{\rtf1 q1: 3}"}, "RTF"),
        ({"a.zip": "PK"}, "archive"),
        ({"a.txt": b"\x89\0\1\2"}, "binary"),
        ({"a.txt": "q1: 1" + " " * limits.SUBMISSION_BYTES}, "larger than"),
        ({"a.txt": "q1: 1", "b.pdf": ""}, "damaged"),
        ({"a.html": "<p><img src='x.png'></p>"}, "no text"),
        ({"a.jpg": "x"}, "image"),
        ({f"{n}.txt": "" for n in range(30)}, "30 files"),
    ],
)
def test_an_odd_submission_goes_to_review_and_stops_no_other(joined, files, reason):
    result = joined(
        {moodle_entry(ANA, name): content for name, content in files.items()} | {moodle_entry(LI): "q1: 1"}
    )
    assert reason in translate(result.submissions["4711"].doubt, "en")
    assert result.submissions["12"][2:4] == ("q1: 1", None)


def test_copies_and_notes_beside_the_answers_are_no_doubt(joined):
    files = {"a.txt": "q1: 1", "b.txt": "q1: 1\r\n", "note.txt": "Here it is.", "blank.txt": "q1:"}
    result = joined({moodle_entry(ANA, name): text for name, text in files.items()})
    assert (result.submissions["4711"].text.strip(), result.submissions["4711"].doubt) == ("q1: 1", None)


@pytest.mark.parametrize(("offset", "reason"), [(8, "password"), (10, "method"), (16, "damaged")])
def test_a_bad_entry_in_a_zip(tmp_path, offset, reason):
    path = write_zip(tmp_path / "in.zip", {"ana.txt": "q1: 1", "li.txt": "q1: 2"})
    raw = bytearray(path.read_bytes())
    raw[raw.index(b"PK\1\2") + offset] ^= 1
    path.write_bytes(raw)
    ana, li = read_submissions(path)
    assert (reason in translate(ana.doubt, "en"), li.text) == (True, "q1: 2")


def test_refusals(tmp_path, monkeypatch):
    path = write_zip(tmp_path / "in.zip", {moodle_entry(person): "q1: 1" for person in CLASS})
    with pytest.raises(EvaldslError, match="other from Canvas"):
        match_submissions(
            read_submissions(path), read_roster(write_csv(tmp_path / "r.csv", gradebook_rows()))
        )
    with pytest.raises(EvaldslError, match="not a zip"):
        read_submissions(tmp_path / "r.csv")
    monkeypatch.setattr(limits, "ALL_SUBMISSIONS_BYTES", 10)
    with pytest.raises(EvaldslError, match="MB of text"):
        read_submissions(path)
    monkeypatch.setattr(limits, "SUBMISSION_FILES", 2)
    with pytest.raises(EvaldslError, match="more than 2 files"):
        read_submissions(path)
