"""Confusion matrices and tables of scores, as slides and papers print them."""

import pytest

from evaldsl.data.published_results import as_confusion_matrix, as_score_table
from tests.data.builders import pasted, refused


def matrix(text):
    classes, counts = as_confusion_matrix(pasted(text, given_form="confusion"))
    return classes, counts.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "real sí no / sí 6.000 1.000 / no 2.000 3.000",
        "real\tsí\tno / sí\t6,000\t1,000 / no\t2,000\t3,000",
        "real sí no / sí 6000.0 1000.0 / no 2000.0 3000.0",
        "Real/Predicho sí no / sí 6000 1000 / no 2000 3000",
        "Predicción/Real sí no / sí 6000 2000 / no 1000 3000",
        "predicted\\actual sí no Total / sí 6000 2000 8000 / no 1000 3000 4000",
        "Pred→Real↓;sí;no / sí;6000;1000 / no;2000;3000",
        "\tPred. sí\tPred. no / Real sí\t6000\t1000 / Real no\t2000\t3000",
        "x;Real: sí;Real: no / Predicho: sí;6000;2000 / Predicho: no;1000;3000",
        "x;sí;no / pred_sí;6000;2000 / pred_no;1000;3000",
        "=== Confusion Matrix === /  /  a b <-- classified as /  6000 1000 |  a = sí /  2000 3000 |  b = no",
    ],
)
def test_one_matrix_however_it_is_printed(text):
    assert matrix(text) == (("sí", "no"), [[6000, 1000], [2000, 3000]])


def test_classes_that_only_look_like_headings():
    assert matrix("x;real a;real b / real a;1;2 / real b;3;4") == (("real a", "real b"), [[1, 2], [3, 4]])
    assert matrix("a b <-- classified as / 1 2 | a = 0 / 3 4 | b = 1") == (("0", "1"), [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Prediction a b / a 1 2 / b 3 4", "`predicted/actual`"),
        ("real a b / a 1.000 0.000 / b 0.250 0.750", "not a count"),
        ("real a b / x 1 2 / y 3 4", "the same name"),
    ],
)
def test_matrices_refused(text, cause):
    assert cause in refused(matrix, text)


@pytest.mark.parametrize(
    "text",
    [
        "set A B / iris 94,7 95 / vote 96,5 90 / Media 95,6 92,5",
        "set;A;B;Mean / iris;94.7;95;94.9 / vote;96.5;90;93.3 / Average;95.6;92.5;94 / Avg. rank;1.5;1.5;1",
        "set A B / iris 94,7±2,1 95±3 / vote 96,5 ± 1,0 90 +/- 2",
        "set,A,B / iris,94.7±2.1,95±3 / vote,96.5±1,90±2",
        "set;A;B / iris;94,700;95,000 / vote;96,500;90,000",
    ],
)
def test_one_table_of_scores_however_it_is_printed(text):
    scores = as_score_table(pasted(text, given_form="scores"), "accuracy")
    assert (scores.tables, scores.models) == (("iris", "vote"), ("A", "B"))
    assert scores.values.ravel().tolist() == pytest.approx([0.947, 0.95, 0.965, 0.9])
