import re
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from scipy.stats import t as student

from evaldsl.classroom.documents.handouts import answer_sheet, table_names
from evaldsl.classroom.documents.quiz_questions import quiz_bank
from evaldsl.classroom.documents.solutions import key_document
from evaldsl.classroom.format_check import _expected_formats
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.variants.dealing import assign_variants
from evaldsl.classroom.variants.fairness import fairness_warnings
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.classroom.variants.store import new_variants
from evaldsl.diagnostics import EvaldslError
from evaldsl.engine import interpreter
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.report.renderers.formats import plain_text
from tests.classroom.solved_variants import assignment_of, paper_of, verdicts


def dealt(script, name, times=25):
    variant_generator = VariantGenerator(assignment_of(script))
    return {Fraction(variant_generator.draw(Random(seed)).sampler.dealt[name][0]) for seed in range(times)}


def test_a_variant_in_which_a_slip_gives_the_key_is_drawn_again():
    script = 'vary e from 19 to 21; given g = e errors in 40; ask q "{e}" 1 point = g.error'
    assert dealt(script, "e") == {19, 21}


def test_with_ten_folds_the_wrong_degrees_of_freedom_never_earn_full_marks():
    script = "vary e 10 values from 0.15 to 0.25; given g = folds e method t\n"
    variant_generator = VariantGenerator(assignment_of(script + 'ask q1 "{e}" 1 point = g.interval'))
    for seed in range(2):
        sampler, solved_variant, _ = variant_generator.draw(Random(seed))
        rates = np.array([float(Fraction(rate)) for rate in sampler.dealt["e"]])
        mean, (right, slipped) = rates.mean(), student.ppf(0.975, [9, 10]) * rates.std(ddof=1) / 10**0.5
        assert verdicts(solved_variant, f"{mean:.3f} ± {right:#.3g}") == ["right"]
        assert verdicts(solved_variant, f"{mean:.3f} ± {slipped:#.3g}") == ["wrong-degrees-of-freedom"]
        assert verdicts(solved_variant, f"[{mean - slipped:.3f}, {mean + slipped:.3f}]") != ["right"]


@pytest.mark.parametrize(
    ("folds", "hides"), [(".1 .2 .15 .25 .2 .1 .3 .2 .15 .25", True), (".1 .3 .2", False)]
)
def test_a_sheet_asks_for_the_margin_where_the_ends_would_hide_a_slip(folds, hides):
    sheet = answer_sheet(paper_of(f"given g = folds {folds} method t", "g.interval"), "Ana", None)
    assert ("not by its ends" in sheet) == hides
    assert _expected_formats(sheet)["q1"].form == "interval"


@pytest.mark.parametrize(
    ("sentence", "form"),
    [
        ("Answer with a list of numbers, in order, parted by semicolons.", "numbers"),
        ("Answer with a list of whole numbers, in order, parted by semicolons.", "counts"),
        ("Answer with one of `a`, `b`, or `neither` if no difference is shown.", "winner"),
        ("Responde con uno de `a`, `b`, o `ninguno` si no se demuestra una diferencia.", "winner"),
        ("Answer with one of `a`, `b`, or `neither` if there is no significant difference.", "winner"),
    ],
)
def test_sheets_in_the_current_and_the_earlier_wording_are_read(sentence, form):
    expected = _expected_formats(f"# {sentence}\nq1:\n")["q1"]
    assert expected.form == form
    assert form != "winner" or expected.names == ("a", "b")


def test_a_quiz_asks_for_the_margin_too():
    script = "given g = folds .1 .2 .15 .25 .2 .1 .3 .2 .15 .25 method t\n"
    bank, _ = quiz_bank(
        VariantGenerator(assignment_of(script + 'ask q "?" 1 point = g.interval')), 1, Random(1)
    )
    centre, margin = re.search(
        r"NUMERICAL:=([\d.]+):[^}]*\} ± \{1:NUMERICAL:=([\d.]+)", bank.decode()
    ).groups()
    assert (float(centre), float(margin)) == pytest.approx((0.19, 0.0471), abs=0.0002)


def pasted(rows):
    return '"""\nx ward y\n' + "".join(f"{row / 7:.2f} w{row // 2} {'ab'[row % 2]}\n" for row in rows) + '"""'


def test_a_sample_names_neither_its_source_nor_the_groups_of_other_rows():
    solved_variant = paper_of(f"data {pasted(range(12))} group ward; vary sample 3", "manual")
    [table] = table_names(solved_variant).values()
    x, ward, _ = table.columns
    assert table.name == "table"
    assert [ward.labels[code] for code in ward.values] == [f"w{round(each * 7) // 2}" for each in x.values]
    assert len(ward.labels) == len({*ward.values})


@pytest.mark.parametrize(("hidden", "is_shown"), [(range(9), True), (range(6, 15), False)])
def test_a_hidden_table_that_holds_the_students_rows_is_warned_of(hidden, is_shown):
    script = f"data {pasted(range(6))} ignore ward; vary sample 4\n"
    variant_generator = VariantGenerator(
        assignment_of(script + f'ask q "?" 1 point = rules on {pasted(hidden)} error below 9%')
    )
    assert (
        "assign.fair.not_hidden" in [warning.key for warning in fairness_warnings(variant_generator)]
    ) == is_shown


def test_a_variant_with_no_key_is_drawn_again():
    script = 'vary e from 0 to 1; given g = confusion """\nx a b\na 0 5\nb {e} 7\n""" positive a\n'
    assert dealt(script + 'ask q "{e}" 1 point = g.precision', "e") == {1}
    with pytest.raises(EvaldslError, match="undefined"):
        dealt(script.replace("to 1", "to 0") + 'ask q "{e}" 1 point = g.precision', "e")


@pytest.mark.parametrize(
    "setup",
    [
        "vary sample 10; model oner; test kfold 3 as g",
        "vary seed; model oner; test holdout 50% as g",
        "vary k from 2 to 7; model oner; test kfold k as g",
        "vary n from 1 to 9; model knn k={n}; test loo as g",
        "vary t from 65 to 90; rule humidity > t -> no; test all as g",
        "vary c from 1 to 9; cost actual no predicted yes = c; model bayes decide=cost; test loo as g",
    ],
)
def test_no_result_is_carried_over_from_another_variant(setup):
    script = f'data weather.numeric; {setup}; ask q "?" 1 point = g.confusion'
    shared = assignment_of(script)
    keys = [shared.solved_variant(VariantSampler(Random(seed))).keys["q"].stored for seed in range(8)]
    assert keys == [
        assignment_of(script).solved_variant(VariantSampler(Random(seed))).keys["q"].stored
        for seed in range(8)
    ]
    assert len(set(map(str, keys))) > 1


def test_a_remembered_comparison_still_follows_from_estimates_worked_out_anew(monkeypatch):
    monkeypatch.setattr("evaldsl.classroom.assignment.MAX_CACHED_RESULTS", 2)
    shared = assignment_of(
        """vary e from 10 to 30; vary c from 90 to 99
        given A = e errors in 100; given B = 50 errors in 100; compare A B method z confidence c as d
        ask q1 "?" 1 point = A.error; ask q2 "?" 1 point = d.statistic"""
    )
    # The fourth variant pushes out A's first result, but not the comparison that the third made with it.
    dealt = [(20, 90), (21, 90), (20, 95), (22, 90), (20, 95)]
    *papers, solved_variant = (
        shared.solved_variant(VariantSampler(None, {"e": [errors], "c": [level]})) for errors, level in dealt
    )
    assert solved_variant.keys["q1"].asked.result is not papers[0].keys["q1"].asked.result
    assert solved_variant.keys["q2"].asked.result is papers[2].keys["q2"].asked.result
    statistic = (0.3 - 0.5) / (0.3 * 0.7 / 100 + 0.5 * 0.5 / 100) ** 0.5
    assert verdicts(solved_variant, 0.3, f"{statistic:.3f}") == ["wrong", "follows"]


def test_a_tolerance_that_varies_is_each_students_own():
    shared = assignment_of(
        'vary w from 0.01 to 0.1; given g = 12 errors in 40; ask q1 "?" 1 point = g.error within w'
    )
    papers = (shared.solved_variant(VariantSampler(None, {"w": [within]})) for within in ("0.1", "0.01"))
    assert [verdicts(solved_variant, 0.35) for solved_variant in papers] == [["right"], ["wrong"]]


def test_a_new_variants_test_is_run_once(monkeypatch):
    runs, evaluate = [], interpreter.evaluate
    monkeypatch.setattr(interpreter, "evaluate", lambda *given: runs.append(1) or evaluate(*given))
    script = 'data weather.numeric; vary seed; model oner; test kfold 3 as g; ask q "?" 1 point = g.rows'
    variant_generator = VariantGenerator(assignment_of(script))
    stored = new_variants(variant_generator.assignment)._replace(secret="fixed")
    assert (
        len(list(assign_variants(variant_generator, stored, [Student(name) for name in "abc"], jobs=1)))
        == len(runs)
        == 3
    )


@pytest.mark.parametrize(("roles", "is_told"), [("ignore ward", True), ("group ward", False)])
def test_an_interval_on_groups_is_not_said_to_rest_on_the_rows(roles, is_told):
    solved_variant = paper_of(
        f"data {pasted(range(12))} {roles}; model oner; test kfold 3 method adjusted as g", "g.interval"
    )
    text = " ".join(plain_text(key_document(solved_variant, "Ana")).split())
    assert ("two thirds of the number" in text, "on 12 instances" in text) == (is_told, is_told)
