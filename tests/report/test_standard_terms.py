"""Reports give units, averages and lists of numbers as a journal paper would."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evaldsl
from evaldsl.diagnostics import format_number
from evaldsl.diagnostics.number_format import shared_style
from tests.report.scripts import told


def predictions(*counted):
    """Return a script with the predictions `a` and `b`, from (count, "a b actual") pairs."""
    rows = "".join(f"{row}\n" * count for count, row in counted)
    return f'data """\na b y\n{rows}"""\nmodel a = column a; model b = column b; '


# Of 100 instances, both models misclassify 5, only `a` another 2 and only `b` another 14.
TWO_CLASSES = predictions(
    (40, "yes yes yes"), (39, "no no no"), (5, "no no yes"), (2, "no yes yes"), (14, "yes no yes")
)
THREE_CLASSES = predictions((20, "p p p"), (20, "q q q"), (20, "r q r"))


@pytest.mark.parametrize(
    ("language", "phrases"),
    [
        (
            "en",
            ["a difference of 12.0 percentage points", "in percentage points", "test −12.0 [", "2 and 14"],
        ),
        ("es", ["una diferencia de 12,0 puntos porcentuales", "Pares discordantes", "2 y 14"]),
    ],
)
def test_mcnemar_gives_percentage_points_and_discordant_pairs(language, phrases):
    text = told(TWO_CLASSES + "test all; compare", language=language)
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_a_total_cost_has_no_false_decimals():
    script = TWO_CLASSES + "cost actual yes predicted no = 10; test all; compare by cost"
    assert "70 frente a 190 (" in told(script, language="es")


def test_only_an_average_over_classes_is_called_macro_averaged():
    script = "measure f1; test all; compare; show measures"
    text = told(THREE_CLASSES + script)
    assert "`a` has a higher macro-averaged F1 than `b`: 1.000 against 0.556" in text
    assert "has the best macro-averaged F1" in text and "Macro-averaged precision" in text
    assert "The model never predicts the class `r`" in text
    text = told(TWO_CLASSES + script)
    assert "has the best F1" in text and "Precision (PPV)" in text


def test_a_bayesian_comparison_does_not_speak_of_significance():
    text = told("data weather.numeric; model tree; model bayes; test kfold 5; compare method bayesian")
    assert "inconclusive" in text and "±1 percentage point." in text
    assert "significant" not in text


def test_the_terms_of_a_sum_have_the_same_decimals():
    assert "(0,20 + 0,23 + 0,30) / 3" in told("given f = folds 0.2 0.23 0.3", language="es")


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(0, 9999), min_size=1, max_size=6))
def test_shared_decimals_keep_the_values(thousandths):
    values = [each / 1000 for each in thousandths]
    written = [format_number(value, shared_style(values, "plain"), "en") for value in values]
    assert list(map(float, written)) == values
    assert len({len(each.partition(".")[2]) for each in written}) == 1


def test_a_comparison_over_data_sets_says_that_it_is_of_macro_averages(tmp_path):
    for wrong in (1, 2, 3):
        rows = "p,p,p\nq,q,q\nr,r,r\n" * 5 + "r,q,r\n" * wrong
        (tmp_path / f"set{wrong}.csv").write_text("a,b,y\n" + rows)
    models = "model a = column a; model b = column b; model c = column b"
    script = f'data "{tmp_path}/*.csv"; {models}; measure f1; test all; compare; compare a b'
    evaldsl.run(script).save(tmp_path / "report.md")  # The terminal would wrap the headings.
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert "Ranking by macro-averaged F1" in text and "Comparison by macro-averaged F1" in text
    assert not re.search("(?<!acro-averaged )F1", text.replace("average of F1", ""))


def test_the_overview_gives_each_test_in_its_own_primary_metric():
    text = told(THREE_CLASSES + "measure f1" + "; test all" * 5)
    assert "Summary of the macro-averaged F1" in text
    text = told(THREE_CLASSES + "measure f1" + "; test all" * 4 + "; measure kappa; test all")
    overview = text.partition("Summary of the primary metrics")[2].partition("Background")[0]
    assert "b Macro-averaged F1 0.556" in overview and "b Kappa 0.500" in overview


def test_the_table_of_metrics_says_whose_interval_has_another_method():
    rows = "".join(f"{i % 2 * 0.9},{i % 7 / 10},{i % 2}\n" for i in range(200))
    models = "model a = score a; model b = score b"
    text = told(f'data """\na,b,y\n{rows}"""; {models}; test all; show measures')
    assert "AUC (`b`) and pooled AUC (`b`): DeLong's method" in text


def test_calibration_is_not_listed_for_three_classes():
    rows = "0.6,0.3,0.1,a\n0.2,0.7,0.1,b\n0.3,0.3,0.4,c\n"
    text = told(
        f'data """\np_a,p_b,p_c,y\n{rows * 3}"""; model m = score p_a, p_b, p_c; test all; show measures'
    )
    assert "Brier score" in text and "alibration" not in text
