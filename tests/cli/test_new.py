"""`evaldsl new`: the script that it writes is run, and its figures are compared with scikit-learn's."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from evaldsl.cli.main import main

ROWS = 40
_random = np.random.default_rng(0)
ACTUAL = np.where(np.arange(ROWS) % 3 == 0, "yes", "no")
P_YES = np.clip(_random.normal(0.35 + 0.3 * (ACTUAL == "yes"), 0.2), 0.01, 0.99).round(3)
P_NO = (1 - P_YES).round(3)
PREDICTED = np.where(P_YES >= 0.5, "yes", "no")
CONFIDENCE = np.maximum(P_YES, P_NO)
NOISE = _random.normal(size=ROWS).round(2)
WEKA = {
    "inst#": np.arange(ROWS) % 4 + 1,
    "actual": np.where(ACTUAL == "yes", "1:yes", "2:no"),
    "predicted": np.where(PREDICTED == "yes", "1:yes", "2:no"),
    "error": np.where(ACTUAL == PREDICTED, "", "+"),
}


@pytest.fixture
def new(tmp_path, monkeypatch, capsys):
    """Write the columns, and return the script, what the command said, and the script's results."""
    monkeypatch.chdir(tmp_path)

    def start(columns, *options, header=True):
        Path("t.csv").write_text(pd.DataFrame(columns).to_csv(index=False, header=header), encoding="utf-8")
        assert main(["new", "t.csv", *options]) == 0, capsys.readouterr().err
        said, script = capsys.readouterr().err, Path("t.eval").read_text(encoding="utf-8")
        assert main(["run", "t.eval", "--json"]) == 0, capsys.readouterr().err + script
        return script, said, json.loads(capsys.readouterr().out)["results"]

    return start


def cycle(values):
    return np.resize(list(values), ROWS)


@pytest.mark.parametrize(
    "columns",
    [
        {**WEKA, "prediction": CONFIDENCE},
        {**WEKA, "distribution": [f"*{p}" if p >= 0.5 else p for p in P_YES], "": P_NO},
        {"pred": PREDICTED, "obs": ACTUAL, "no": P_NO, "yes": P_YES, "Resample": cycle(["F1", "F2"])},
        {".pred_class": PREDICTED, ".pred_no": P_NO, ".pred_yes": P_YES, "Class": ACTUAL, "x": NOISE},
        {"row_ids": range(ROWS), "truth": ACTUAL, "response": PREDICTED, "prob.yes": P_YES, "prob.no": P_NO},
        {"x": NOISE, "sick": ACTUAL, "prediction_label": PREDICTED, "prediction_score": CONFIDENCE},
        {"label": ACTUAL, "Tree": PREDICTED, "Tree (no)": P_NO, "Tree (yes)": P_YES},
        {"sick": ACTUAL, "Tree": PREDICTED, "Tree (no)": P_NO, "Tree (yes)": P_YES, "sex": cycle("fm")},
        {"y_true": (ACTUAL == "yes") * 1, "y_pred": (PREDICTED == "yes") * 1, "y_prob": P_YES},
        {"y": (ACTUAL == "yes") * 1, "proba_0": P_NO, "proba_1": P_YES},
        {"actual": ACTUAL, "forest": PREDICTED, "forest_confidence": CONFIDENCE},
        {"id": range(ROWS), "label": ACTUAL, "score": P_YES},
    ],
    ids=lambda columns: ",".join(columns),
)
def test_predictions_are_evaluated_and_nothing_is_trained(new, columns):
    _, _, [estimate] = new(columns)
    assert (estimate["n"], estimate["errors"]) == (ROWS, (ACTUAL != PREDICTED).sum())
    assert estimate["auc"] == pytest.approx(roc_auc_score(ACTUAL == "yes", P_YES))
    assert estimate["positive"] in ("yes", "1:yes", "1")


def test_the_predictions_of_two_models_are_compared(new):
    _, _, results = new({"gold": ACTUAL, "pred_a": PREDICTED, "score_a": P_YES, "pred_b": cycle(["no"])})
    assert [each.get("errors") for each in results[:2]] == [(ACTUAL != PREDICTED).sum(), 14]
    assert results[2]["kind"] == "comparison"


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"class": cycle("123"), "survived": ACTUAL, "x": NOISE, "port": cycle("SQC")}, "survived"),
        ({"Clase": ACTUAL, "x": NOISE, "voto": cycle("sn")}, "Clase"),
        ({"x": NOISE, "y": NOISE**2, "score": P_YES, "kind": ACTUAL}, "kind"),
        ({"x_0": P_YES, "x_1": CONFIDENCE, "sick": (ACTUAL == "yes") * 1}, "sick"),
        ({"p1": P_YES, "p2": CONFIDENCE, "sick": (ACTUAL == "yes") * 1}, "sick"),
        ({"x": NOISE, "prediction": ACTUAL}, "prediction"),
        ({"kind": ACTUAL, "x": NOISE, "notes": ["late"] + [None] * (ROWS - 1)}, "kind"),
    ],
)
def test_the_target_is_chosen_and_reported(new, columns, target):
    script, said, _ = new(columns)
    assert f" target {target} " in script and "\nmodel tree\n" in script and target in said


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ([NOISE, P_YES, ACTUAL], "c3"),
        ([cycle([1, 2, 3]), NOISE, cycle([0, 1]), range(500, 4500, 100)], "c1"),
        ([ACTUAL, cycle([1, 2, 3]), NOISE, cycle([1, 2, 3, 4])], "c1"),
        ([ACTUAL, [f"see you at gate {n % 35}" for n in range(ROWS)]], "c1"),
    ],
)
def test_a_file_with_no_header(new, columns, target):
    script, _, results = new(dict(enumerate(columns)), header=False)
    assert f"header none target {target}" in script and results[0]["rows"] == ROWS


@pytest.mark.parametrize("asked", ["RISK", "1"])
def test_the_user_names_the_target(new, asked):
    script, _, _ = new(
        {"risk": ACTUAL, "x": NOISE, "class": cycle("ab")}, "--target", asked, "--language", "es"
    )
    assert " target risk " in script


@pytest.mark.parametrize(
    ("columns", "option"),
    [
        ({"patient_id": np.arange(ROWS) // 2}, "group patient_id"),
        ({"patient": np.arange(ROWS) // 2 * 7}, "group patient"),
        ({"dose": ["<0.1", *P_YES[1:]]}, "nominal dose"),
        ({"gene": cycle(["Aa", "aa"])}, "keep gene"),
        ({"fold": cycle([1, 2])}, "ignore fold"),
        ({"class": ["NA", "null", *ACTUAL[2:]]}, "missing NA, null"),
    ],
)
def test_what_can_be_read_two_ways_is_settled_in_the_script(new, columns, option):
    assert f" {option}\n" in new({"x": NOISE, "class": ACTUAL} | columns)[0]


def test_a_kind_of_patient_is_not_a_group(new):
    assert "group patient" not in new({"patient": cycle(["in", "out"]), "x": NOISE, "class": ACTUAL})[0]


@pytest.mark.parametrize(
    ("text", "hint"), [("x,y\n0.5,1.5\n0.7,2.5\n", "--target"), ("x;c\n1,250;a\n2,500;b\n", "start a script")]
)
def test_hints_suit_the_command(tmp_path, capsys, text, hint):
    (tmp_path / "t.csv").write_text(text)
    assert main(["new", str(tmp_path / "t.csv"), "-o", str(tmp_path / "t.eval")]) == 2
    assert hint in " ".join(capsys.readouterr().err.split())


def test_the_label_and_score_that_pycaret_appends_are_predictions(new):
    _, _, [estimate] = new({"age": NOISE, "bought": ACTUAL, "Label": PREDICTED, "Score": CONFIDENCE})
    assert estimate["errors"] == (ACTUAL != PREDICTED).sum()
    assert estimate["auc"] == pytest.approx(roc_auc_score(ACTUAL == "yes", P_YES))


def test_the_predictions_of_h2o(new):
    _, _, [estimate] = new({"predict": PREDICTED, "p0": P_NO, "p1": P_YES, "y": ACTUAL})
    assert estimate["errors"] == (ACTUAL != PREDICTED).sum()


def test_the_id_of_tidymodels_names_folds_and_no_groups(new):
    script, _, _ = new({"id": cycle(["Fold1", "Fold2", "Fold3"]), ".pred_class": PREDICTED, "class": ACTUAL})
    assert "group id" not in script and "# test folds id" in script


def test_probabilities_named_after_models_are_evaluated_beside_other_attributes(new):
    squared = P_YES**2
    _, _, results = new({"age": NOISE, "sepsis": ACTUAL, "p_forest": P_YES, "p_logistic": squared})
    assert [each["model"] for each in results[:2]] == ["from_forest", "from_logistic"]
    assert results[0]["auc"] == pytest.approx(roc_auc_score(ACTUAL, P_YES))


@pytest.mark.parametrize(
    ("row", "setting", "values"),
    [
        ("rowIndex", "C", (0.000012345678, 0.5)),
        (".row", ".config", ("Preprocessor1_Model1", "Preprocessor1_Model2")),
        ("case_id", "model", ("random forest", "svm")),
    ],
)
def test_stacked_models_are_not_pooled(new, row, setting, values):
    shared = {"obs": ACTUAL, row: range(ROWS), "Resample": cycle(["Fold1", "Fold2"])}
    parts = [
        pd.DataFrame({"pred": predicted, **shared, setting: value})
        for predicted, value in zip((PREDICTED, ACTUAL), values, strict=True)
    ]
    _, _, [result] = new(pd.concat(parts))
    assert (result["n"], result["errors"]) == (ROWS, (ACTUAL != PREDICTED).sum())
