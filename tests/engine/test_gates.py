"""The way from a notebook to a gate in CI, on which broken predictions must never pass."""

import re
from pathlib import Path

import pandas as pd
import pytest

import evaldsl
from tests.scripts import ROOT, codes, faults, run, write

pytestmark = pytest.mark.usefixtures("folder")

ROWS = pd.DataFrame(
    {
        "day": range(60),
        "x": [at * 7 % 11 for at in range(60)],
        "y": ["yes" if at % 3 == 0 else "no" for at in range(60)],
    }
)


def told(results):
    return " ".join(str(results).split())


def test_the_text_of_results_is_plain_where_colour_is_forced(monkeypatch):
    results = run("given a = 12 errors in 40")
    plain = str(results)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-color")
    assert str(results) == plain


def test_a_subgroup_chart_is_chosen_by_its_column():
    by = {"region": ["north", "south"] * 30, "plan": ["basic"] * 30 + ["plus"] * 30}
    results = evaldsl.evaluate(ROWS["y"], y_score=ROWS["x"] / 10, by=by)
    for names, labels in [(["region"], {"north", "south"}), (["model", "plan"], {"basic", "plus"})]:
        figure = results.figure("slices", *names)
        texts = {each.get_text() for each in figure.findobj(lambda each: hasattr(each, "get_text"))}
        assert texts & {"north", "south", "basic", "plus"} == labels
    with pytest.raises(evaldsl.EvaldslError, match="`by` column"):
        results.figure("slices")


@pytest.mark.parametrize(
    ("statements", "is_warned"),
    [
        ("model bayes; test kfold 3", True),
        ("model bayes; test holdout 30%", True),
        ("model bayes; test loo", True),
        ("model bayes; test bootstrap 3", True),
        ("model bayes; test rolling 3", False),
        ("model bayes; test holdout 30% ordered", False),
        ("model bayes; test resubstitution", False),
        ("rule x > 5 -> yes; test kfold 3", False),
    ],
)
def test_training_on_the_future_is_pointed_out(statements, is_warned):
    assert ("time-ignored" in codes(run(f"data time day; {statements}", data=ROWS))) == is_warned
    assert "time-ignored" not in codes(run(f"data ignore day; {statements}", data=ROWS))


@pytest.mark.parametrize("source", ["", "weather.nominal", '"""\nx,y\n1,a\n2,b\n"""'])
def test_only_a_workbook_has_sheets(source):
    assert "is not a workbook" in faults(f"data {source} sheet 2; describe data", data=ROWS)[1]


def test_a_frame_may_be_joined_to_a_sheet():
    with pd.ExcelWriter("book.xlsx") as book:
        for name in ("first", "second"):
            pd.DataFrame({"day": range(60), name: ROWS["x"]}).to_excel(book, sheet_name=name, index=False)
    [table] = run('data rows join "book.xlsx" on day target y sheet 2; describe data', data={"rows": ROWS})
    assert "second" in [column.name for column in table.columns]


def test_a_leak_names_its_data_set_if_there_are_several():
    frames = {"clean": ROWS, "leaky": ROWS.assign(x=(ROWS["y"] == "yes") * 1)}
    results = run("data clean, leaky; model bayes; test kfold 3", data=frames)
    assert "leaky: The values of the attribute x" in told(results).replace("`", "")
    assert [each["data"] for each in results.warnings if each["code"] == "target-leak"] == ["leaky"]
    alone = run("data leaky; model bayes; test kfold 3", data=frames)
    assert "Warning: The values of the attribute" in told(alone)


def test_a_warning_is_not_said_to_apply_again_to_its_own_column():
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    texts = pd.DataFrame({"text": [f"ticket number {at}" for at in range(60)], "y": ROWS["y"]})
    models = dict.fromkeys(["one", "two"], make_pipeline(CountVectorizer(), MultinomialNB()))
    text = told(run("data target y; test kfold 2", data=texts, models=models))
    assert text.count("starts with a text vectorizer") == 2 and "similar warning" not in text


@pytest.mark.parametrize(
    ("condition", "advice"),
    [
        ("a.n = 40", "for equality"),
        ("a.n == 40", "for equality"),
        ("a.n > 30 and a.error < 0.5", "one comparison"),
    ],
)
def test_a_condition_that_require_does_not_take(condition, advice):
    assert advice in faults(f"given a = 12 errors in 40; require {condition}")[1]


def test_infinite_log_odds_are_scores():
    scores = [float("-inf"), -2, 0.5, float("inf")]
    assert evaldsl.evaluate([0, 0, 1, 1], [0, 0, 1, 1], scores)[0].auc == 1


def test_data_with_one_class_is_blamed_and_not_the_threshold():
    for option in ("", "threshold 0.3"):
        script = f'data """\np,y\n0.1,no\n0.4,no\n""" target y\nmodel m = score p {option}; test all'
        assert "every instance has the class `no`" in faults(script)[1]


GUIDE = (ROOT / "docs/practitioner.md").read_text("utf-8")
GATE = re.search(r'^```\n(data "truth.csv" join.*?)^```', GUIDE, re.S | re.M)[1]
BASELINE = re.search(r"^```\n(given last = .*?)^```", GUIDE, re.S | re.M)[1]
GOOD = [f"{at},{0.9 if at % 3 == 0 else 0.1}" for at in range(120)]


def predict(lines):
    Path("predictions.csv").write_text("\n".join(["id,probability", *lines]))


@pytest.fixture
def release(folder):
    """The guide's files, with perfect predictions and their results."""
    rows = (f"{at},c{at // 2},{'EU' if at < 30 else 'US'},{int(at % 3 == 0)}" for at in range(120))
    write(folder, truth_csv="\n".join(["id,customer,region,churned", *rows]))
    predict(GOOD)
    run(GATE).save("last.json")


def test_the_gate_of_the_guide_passes_the_same_predictions_and_fails_worse_ones(release):
    assert run(GATE + BASELINE).passed
    predict([*GOOD[:57], "57,0.05", *GOOD[58:]])
    assert run(GATE).passed and not run(GATE + BASELINE).passed


@pytest.mark.parametrize(
    "lines",
    [[], GOOD[:30], GOOD * 2, *([*GOOD[:-1], f"119,{cell}"] for cell in ("", "nan", "inf", "-inf", "error"))],
)
def test_the_gate_of_the_guide_refuses_broken_predictions(release, lines):
    predict(lines)
    assert faults(GATE)[0]


def test_a_missing_baseline_says_how_to_make_one(release):
    Path("last.json").unlink()
    assert "-o last.json" in faults(GATE + BASELINE)[1]


def test_a_renamed_model_is_compared_with_the_stored_one(release):
    renamed = GATE.replace("model churn", "model v2")
    assert run(renamed + BASELINE).passed
    assert "use `churn`" in faults(f"{renamed}{BASELINE}require now.v2.auc >= last.now.v2.auc")[1]
    assert "did you mean `bounds`" in faults(f"{renamed}require now.bouns.auc.low > 0")[1]
