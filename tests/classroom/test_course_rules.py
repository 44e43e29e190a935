"""Threshold ties, teams that form late, credit and void questions, through `assign` and `grade`."""

import csv
import json

import pytest

import evaldsl
from evaldsl.classroom.documents.handouts import answer_sheet
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.variants.dealing import assign_variants
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.classroom.variants.store import new_variants
from tests.classroom.downloads import ANA, INIGO, LI, worksheet_rows, write_csv, write_folder
from tests.classroom.solved_variants import assignment_of

SCORES = """vary s from {low} to {high} step 0.1
data \"\"\"
p,class
0.9,P
{{s}},P
0.8,P
0.3,P
0.2,P
0.7,N
0.1,N
0.15,N
0.25,N
\"\"\" positive P
model c = score p {threshold}
test all as t
ask q1 "One score is {{s}}." 1 point = t.{measure}
"""
VARIED = 'vary e from 16 to 59; given g = e errors in 190; ask q1 "{e} of 190?" 1 point = g.error'
NO_GROUP = "Not a member of any group, so unable to make submissions."


def dealt(low, high, threshold="", measure="recall"):
    assignment = assignment_of(SCORES.format(low=low, high=high, threshold=threshold, measure=measure))
    store, students = new_variants(assignment)._replace(secret="1"), [Student(str(n)) for n in range(12)]
    variants = assign_variants(VariantGenerator(assignment), store, students)
    return [(variant.dealt["s"][0], answer_sheet(solved, "", None)) for _, variant, solved in variants]


@pytest.mark.parametrize(("threshold", "other"), [("", "3/5"), ("threshold 0.6", "1/2")])
def test_a_score_at_the_threshold_is_redrawn(threshold, other):
    assert {(score, "or more" in sheet) for score, sheet in dealt(0.5, 0.6, threshold)} == {(other, False)}


def test_a_tie_that_cannot_be_redrawn_is_explained():
    assert all("A score of 0.7 or more predicts" in sheet for _, sheet in dealt(0.5, 0.6, "threshold 0.7"))
    assert not any("or more" in sheet for _, sheet in dealt(0.5, 0.6, "threshold 0.7", "auc"))


def learner_sheet(model):
    script = (
        f'data weather.nominal; model m = {model}; test kfold 2 as t; ask q1 "Errors?" 1 point = t.errors'
    )
    assignment = assignment_of(script)
    [(_, _, solved)] = assign_variants(VariantGenerator(assignment), new_variants(assignment), [Student("1")])
    return answer_sheet(solved, "", None)


def test_the_handout_states_the_rule_for_a_learners_tie_and_for_a_chosen_threshold():
    assert "A score of 1 or more predicts" in learner_sheet("oner threshold 1")
    assert "or more" not in learner_sheet("oner threshold 0.9")
    assert "a score equal to it" in " ".join(learner_sheet("bayes threshold best by f1").split())


def test_teams_that_form_late_share_a_variant_and_get_no_zip(tmp_path):
    script, out = tmp_path / "a.eval", tmp_path / "out"
    script.write_text(VARIED)

    def assign(*teams):
        rows = worksheet_rows(teams=True)
        for row, team in zip(rows[1:], teams, strict=True):
            row[3:5] = "No submission", team
        warnings = evaldsl.assign(script, write_csv(tmp_path / "roster.csv", rows), out)
        assert not (out / "moodle-handouts.zip").exists()
        variants = json.loads((out / "variants.json").read_text(encoding="utf-8"))["variants"]
        assert [each["id"] for each in variants] == [ANA.email, INIGO.email, LI.email]
        return [each["code"] for each in variants], " ".join(map(str, warnings))

    (ana, inigo, li), said = assign(NO_GROUP, NO_GROUP, "Red")
    assert len({ana, inigo, li}) == 3 and "group submissions" in said
    codes, said = assign("Red", "Blue", "Red")
    assert codes == [li, inigo, li] and ANA.name in said and INIGO.name not in said
    codes, _ = assign("Green", "Blue", "Red")
    assert codes[0] not in (inigo, li) and codes[1:] == [inigo, li]


def test_credit_and_a_question_that_is_voided_after_marking(tmp_path):
    script, out = tmp_path / "a.eval", tmp_path / "out"
    text = """given g = 14 errors in 50; credit slip 25%
        ask q1 "Error?" 2 points = g.error; ask q2 "Why?" {} points = manual"""
    folder = write_folder(tmp_path / "in", {"ana.txt": "q1: 0.72\nq2: So", "ben.txt": "q1: 0.28\nq2: So"})
    script.write_text(text.format(3))
    evaldsl.grade(script, folder, out)
    with (out / "review.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    rows[1][rows[0].index("points")] = "3"
    write_csv(out / "review.csv", rows)
    script.write_text(text.format(0))
    students = evaldsl.grade(script, folder, out)["students"]
    assert [(each["points"], each["max_points"], each["answers"]["q2"]["verdict"]) for each in students] == [
        (0.5, 2, "void"),
        (2, 2, "void"),
    ]
