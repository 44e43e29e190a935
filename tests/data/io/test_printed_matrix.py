"""Confusion matrices as other tools print them. pandas and NumPy print theirs during the tests."""

import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix

from evaldsl.data.published_results import as_confusion_matrix
from tests.data.builders import pasted, read, refused

EXPECTED = (("yes", "no"), [[30, 5], [10, 55]])
CARET = """Confusion Matrix and Statistics

          Reference
Prediction yes no
       yes  30 10
       no    5 55

               Accuracy : 0.85
                 95% CI : (0.7647, 0.9135)
"""


def matrix(text, **options):
    classes, counts = as_confusion_matrix(pasted(text, given_form="confusion", **options))
    return classes, counts.tolist()


@pytest.mark.parametrize(
    "text",
    [
        CARET,
        "          Truth / Prediction yes no /        yes  30 10 /        no    5 55",
        "        truth / response yes no /      yes  30 10 /      no    5 55",
        "      pred / obs   yes no /   yes  30  5 /   no   10 55",
        "     test$Class / pred  yes no /   yes  30 10 /   no    5 55",
        " /       / pred  yes no /   yes  30 10 /   no    5 55",
        "     actual /       yes no /   yes  30 10 /   no    5 55",
        "      yes no /   yes  30  5 /   no   10 55",
        "    obs / pred  yes  no Sum /   yes  30  10  40 /   no    5  55  60 /   Sum  35  65 100",
        "actual   yes no / yes      30 5 / no       10 55",
        "True class / Predicted class yes no / yes 30 10 / no 5 55",
        ",Actual, / ,yes,no / yes,30,10 / no,5,55",
        ";;Clase real; / ;;yes;no / Predicción;yes;30;10 / ;no;5;55",
        "yes no / Predicted class yes 30 10 / no 5 55",
        "yes no / yes 30 10 / Predicted / no 5 55",
        "| | Actual | | / |---|---|---| / | | yes | no | / | yes | 30 | 10 | / | no | 5 | 55 |",
        "Gold standard / x yes no / yes 30 10 / no 5 55",
        "Actual values (columns) / x yes no / yes 30 10 / no 5 55",
        "x yes no / yes 30 10 / no 5 55 /  / Columns are the actual classes, and rows the predicted ones.",
        "Out[3]: / Actual  yes  no / row_0 / yes  30  10 / no   5  55",
        "#>           Truth / #> Prediction yes no / #>        yes  30 10 / #>        no    5 55",
        "     predicted / true yes no -err.- / yes 30 5 5 / no 10 55 10 / -err.- 10 5 15",
        "Real / actual\\predicted yes no / yes 30 5 / no 10 55",
        "Predictions for the test rows, from all columns / actual yes no / yes 30 5 / no 10 55",
        "yes,no / 30,5 / 10,55",
        "\t\tPredicted / \t\tyes\tno\t∑ / Actual\tyes\t30\t5\t35 / \tno\t10\t55\t65 / \t∑\t40\t60\t100",
        "x yes no Σ / yes 30 5 35 / no 10 55 65 / Σ 40 60 100",
        "> table(d$pred, d$obs) /      yes no /   yes  30 10 /   no    5 55",
        "> table(test$y, pred) /      yes no /   yes  30  5 /   no   10 55",
        "> table(fitted, test$actual) /      yes no /   yes  30 10 /   no    5 55",
        "Confusion matrix: /     yes no class.error / yes  30  5   0.1428571 / no   10 55   0.1538462",
        "  a  b   <-- classified as\n 30  5 |  a = yes\n 10 55 |  b = no".replace(" ", "\N{NO-BREAK SPACE}"),
        "Results of the reference model / x yes no / yes 30 5 / no 10 55",
    ],
)
def test_the_headings_decide_the_orientation(text):
    assert matrix(text) == EXPECTED


def test_headings_in_a_workbook(tmp_path):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["", "", "Truth"], ["", "", "yes", "no"], ["Predicted", "yes", 30, 10]]):
            sheet.write_row(at, 0, row)
        sheet.write_row(3, 1, ["no", 5, 55])
    classes, counts = as_confusion_matrix(
        read(tmp_path, content.getvalue(), "m.xlsx", given_form="confusion")
    )
    assert (classes, counts.tolist()) == EXPECTED


def test_rs_classes_with_spaces_and_numbers():
    text = (
        "         truth / response  class 1 class 2 /   class 1      30      10 /   class 2       5      55"
    )
    assert matrix(text) == (("class 1", "class 2"), EXPECTED[1])
    assert matrix("   truth / pred AML ALL / AML 30 10 / ALL 5 55") == (("AML", "ALL"), EXPECTED[1])
    assert matrix("x;real news;fake / real news;30;5 / fake;10;55") == (("real news", "fake"), EXPECTED[1])
    assert matrix("     [,1] [,2] / [1,]   30    5 / [2,]   10   55") == (("0", "1"), EXPECTED[1])
    assert matrix("    Reference / Prediction 0 1 / 0 30 10 / 1 5 55") == (("0", "1"), EXPECTED[1])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from([("a", "b", "c"), (0, 1, 2), ("big cat", "dog", "old hen")]),
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), max_size=30),
    st.sampled_from([("actual", "predicted"), ("y_test", None), (None, "y_pred")]),
    st.booleans(),
    st.booleans(),
)
def test_pandas_crosstab(names, pairs, axes, margins, transposed):
    actual, predicted = (
        pd.Series([names[at] for at in each], name=axis)
        for each, axis in zip(zip((0, 0), (1, 1), (2, 1), *pairs, strict=True), axes, strict=True)
    )
    printed = pd.crosstab(*((predicted, actual) if transposed else (actual, predicted)), margins=margins)
    classes, counts = matrix(str(printed))
    order = [list(map(str, names)).index(name) for name in classes]
    assert counts == confusion_matrix(actual, predicted)[np.ix_(order, order)].tolist()


def saved(array):
    text = io.StringIO()
    np.savetxt(text, array, delimiter=",")
    return text.getvalue()


@pytest.mark.parametrize("rows", [[[50, 10], [5, 35]], [[0, 1, 2], [1200, 0, 7], [3, 4, 150]]])
@pytest.mark.parametrize(
    "printed",
    [
        *(str, repr, saved),
        lambda array: str(array.tolist()),
        lambda array: f"Confusion matrix:\n{array}\nAccuracy: 0.85",
        lambda array: f"rows: predicted, columns: true\n{array.T}",
        lambda array: pd.DataFrame(array).to_csv(index=False),
        lambda array: repr(array.astype(np.float32)),
        lambda array: str(pd.DataFrame(array)),
        lambda array: pd.DataFrame(array).to_csv(),
    ],
)
def test_numpys_matrix(rows, printed):
    assert matrix(printed(np.array(rows))) == (("0", "1", "2")[: len(rows)], rows)


def test_one_of_wekas_two_matrices_must_be_chosen():
    text = "a b <-- classified as / {} 5 | a = yes / 10 55 | b = no /  / === Summary === / "
    both = text.format(1) + text.format(30)
    assert "1 or 6" in refused(matrix, both)
    assert matrix(both, header=6) == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("       Truth / Actual a b / a 1 2 / b 3 4", "the same axis"),
        ("Reference model / x a b / a 1 2 / b 3 4", "may be a title"),
        ("[[1 2] /  [3]]", "this row has 1"),
        ("[[0.9 0.1] /  [0.2 0.8]]", "not a count"),
        ("     truth / pred a b / a 1 2 / b 3 x", ""),
        ("     truth / pred a b / a 1 2 / c 3 4", ""),
    ],
)
def test_matrices_that_cannot_be_read(text, cause):
    assert cause in refused(matrix, text)


@pytest.mark.parametrize(
    "text",
    [
        "          not spam  spam / spam  5  30 / not spam  55  10",
        "not spam spam / spam 5 30 / not spam 55 10",
        "Pred. no  Pred. spam / Real spam  5 30 / Real no  55 10",
    ],
)
def test_columns_in_another_order_whose_names_have_spaces(text):
    classes, counts = matrix(text)
    assert (classes[0], counts) == ("spam", [[30, 5], [10, 55]])
