import json
import re
from pathlib import Path

import polars as pl
import pytest
from sklearn import metrics

import evaldsl
from evaldsl.diagnostics.catalogue import LANGUAGES, LOCALES, catalogue_section
from evaldsl.report.document import Beside, Matrix, Picture, Table, text_blocks
from evaldsl.report.renderers.formats import render
from evaldsl.report.renderers.markdown import render_markdown
from evaldsl.report.sections.items import BUILDERS
from evaldsl.report.text_formatting import format_text
from evaldsl.results.report_items import ITEMS
from tests.report.documents import pdf_pages
from tests.report.scripts import table, told

LOANS = (Path(__file__).parents[2] / "examples" / "data" / "loans.csv").as_posix()
ONE_LINE = "rule outlook=rainy -> yes; test kfold 6 confidence 95"
TWO_MODELS = f'data "{LOANS}" positive bad; model J48; model NaiveBayes; test kfold 10 repeat 10; compare'
TREE = "data weather.nominal; model tree; "
TWO = TREE + "model oner; "


def markdown(script, **options):
    return render_markdown(evaldsl.run(script, jobs=1, **options).document())


def blocks_of(kind, script, **options):
    blocks = evaldsl.run(script, jobs=1, **options).document().blocks
    return [block for block in text_blocks(blocks) if isinstance(block, kind)]


def table_named(start, script, **options):
    tables = blocks_of(Table, script, **options)
    return next(each for each in tables if format_text(each.caption, "en").startswith(start))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(("script", "most"), [(ONE_LINE, 1), (TWO_MODELS, 2)], ids=["one line", "two models"])
def test_the_default_report_is_short(script, most, language, pdf_engine):
    report = evaldsl.run(script, language=language, jobs=1).document()
    assert len(pdf_pages(render(report, ".pdf", pdf_engine=pdf_engine))) <= most
    assert sum(isinstance(block, Picture) for block in report.blocks) <= 1


def test_the_default_has_what_a_lab_asks_for():
    # Weka's J48 gets 7 of the 14 rows right, with the matrix 5 4 / 3 2.
    script = TWO + "model bayes; model knn; model majority; test kfold 10"
    text = told(script)
    assert re.search(r"Accuracy .*? tree 7 50\.0% \[.*?\] 50\.0%", text)
    assert re.search(r"decision threshold of 0\.5 for `yes`", text)
    matrices = blocks_of(Matrix, script)
    assert (len(matrices), matrices[0].values) == (5, ((5, 4), (3, 2)))


def test_the_seed_is_stated_whenever_it_changes():
    text = markdown(TREE + "test kfold 3; test kfold 4; test kfold 3 seed 7; test kfold 5")
    assert re.findall(r"seed\s(\d)", text) == ["1", "7", "1"]


def test_several_holdout_shares_keep_their_accuracy_and_matrices():
    text = told(TWO + "test holdout 30%, 50%")
    assert "Accuracy" in text
    assert "Confusion matrix of `oner`, 50% holdout" in text


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ("intervals", "Wilson"),
        ("measures", "Log loss"),
        ("classes", "Weighted average"),
        ("working", "Calculation of the confidence interval"),
        ("script", "numpy"),
    ],
)
def test_an_item_is_added_by_its_name_or_by_all(item, words):
    script = TREE + "test kfold 5"
    assert words not in markdown(script)
    assert words in markdown(f"{script}; show {item}")
    assert words in markdown(f"show {item}; {script}")
    assert words in markdown(f"{script}; show all")
    assert words not in markdown(f"show all; {script}; hide {item}")


@pytest.mark.parametrize(
    ("item", "words"), [("folds", "by fold"), ("matrix", "Confusion"), ("intervals", "Reported")]
)
def test_hide_removes_a_default_and_no_json_key(item, words):
    script = TREE + "test kfold 5"
    assert words in told(script)
    assert words not in told(f"{script}; hide {item}")
    assert json.loads(evaldsl.run(f"{script}; hide all").to_json()) == json.loads(
        evaldsl.run(script).to_json()
    )


def test_show_after_a_statement_concerns_only_that_statement():
    text = told(TREE + "hide matrix; test kfold 3; test kfold 4; show matrix; test kfold 5")
    assert text.count("Confusion matrix") == 1
    assert text.rindex("4-fold cross") < text.index("Confusion matrix") < text.rindex("5-fold cross")


def test_an_item_of_a_test_may_follow_its_comparison():
    text = told(TWO + "test kfold 3; compare; show classes, working")
    assert text.count("Weighted average") == 2
    assert "Calculation of the test" in text
    assert "Calculation of the confidence interval" not in text


def test_a_calculation_is_under_its_result():
    text = told(TWO + "show working; test kfold 3; compare")
    assert (
        text.rindex("Calculation of the confidence interval")
        < text.index("Difference in")
        < text.index("Calculation of the test")
    )
    assert (
        text.count("Calculation of the confidence interval: Clopper–Pearson adjusted for the final model")
        == 2
    )


def test_given_and_plan_show_their_calculation_unless_it_is_hidden():
    for script in ("given a = 12 errors in 40", "plan margin 5%"):
        assert "Calculation of" in told(script)
        assert "Calculation of" not in told(f"{script}; hide working")


def test_the_table_by_class_agrees_with_scikit_learn():
    actual, predicted = list("aaaaabbbcc"), list("aaabcbbacb")
    frame = pl.DataFrame({"p": predicted, "y": actual})
    found = table_named("Metrics of", "model m = column p; test all; show classes", data=frame)
    _, rows, recall, fpr, precision, f1, _ = found.rows[-1]
    expected = metrics.precision_recall_fscore_support(actual, predicted, average="weighted")[:3]
    assert (precision.value, recall.value, f1.value) == pytest.approx(expected)
    assert (rows.value, fpr.value) == (10, pytest.approx(0.5 * 1 / 5 + 0.3 * 2 / 7 + 0.2 * 1 / 8))


@pytest.mark.parametrize("labels", ["ab", "abc"])
def test_the_roc_area_of_each_class_pools_the_folds(labels):
    frame = table(list(labels))
    scores = {f"p_{label}": 1 / (1 + (frame["x"] - at).abs()) for at, label in enumerate(labels)}
    frame = frame.with_columns(
        **{name: each / sum(scores.values()) for name, each in scores.items()}, fold=pl.int_range(90) // 30
    )
    script = f"data target y; model m = score {', '.join(scores)}; test folds fold; show classes"
    found = {row[0]: row[-1].value for row in table_named("Metrics of", script, data=frame).rows[:-1]}
    expected = {each: metrics.roc_auc_score(frame["y"] == each, frame[f"p_{each}"]) for each in labels}
    assert found == pytest.approx(expected)


def test_what_is_asked_for_is_given_in_full():
    data = table(["a", "b"], 120)
    assert len(table_named("Errors by fold", "model oner; test loo; show folds", data=data).rows) == 121
    repeated = "model oner; test kfold 10 repeat 3; show folds"
    assert (
        format_text(table_named("Errors by fold", repeated, data=data).rows[12][0], "en")
        == "3 (repetition 2)"
    )
    many = "model knn k=[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]; test kfold 3"
    assert blocks_of(Matrix, many, data=data) == []
    assert len(blocks_of(Matrix, many + "; show matrix", data=data)) == 13
    classes = table(list(map(str, range(70))), 420)
    assert len(table_named("Metrics of", "model bayes; test kfold 2; show classes", data=classes).rows) == 71


def test_the_limit_on_rows_is_stated_and_keeps_the_total():
    found = table_named(
        "Errors by fold", "model majority; test loo; show folds", data=table(["a", "b"], 1100)
    )
    assert "first 1,000 rows of 1,100" in format_text(found.notes[0], "en")
    assert found.rows[-1][1].value == 1100


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (TREE + "test loo; show matrx", "did you mean `matrix`?"),
        (TREE + "test loo; show confusion matrix", "did you mean `matrix`?"),
        (TREE + "test loo; show recall", "did you mean `measures`?"),
        ("plan margin 5%; show matrix", "`matrix` does not apply to `plan`"),
        ("hide folds; plan margin 5%", "`folds` applies to no statement"),
    ],
)
def test_an_item_that_cannot_apply_is_an_error(script, words):
    with pytest.raises(evaldsl.EvaldslError, match=re.escape(words)):
        evaldsl.check(script)


def test_an_item_that_the_results_lack_is_a_warning_for_the_terminal():
    script = TREE + "test holdout 34%; show folds"
    assert "item-not-shown" in {warning["code"] for warning in evaldsl.run(script).warnings}
    assert "needs a test with several folds" in told(script)
    assert "several folds" not in markdown(script)
    assert "adds nothing" not in told(TREE + "show folds; test holdout 34%; show all; test kfold 3")


@pytest.mark.parametrize("language", LANGUAGES)
def test_advice_is_in_the_terminal_and_in_no_document(language):
    results = evaldsl.run(TWO + "test resubstitution; test holdout 34%; compare; seed 77", language=language)
    terminal = " ".join(str(results).split())
    assert "test kfold 10" in terminal
    assert "seed 77" in terminal
    for text in (render_markdown(results.document()), render(results.document(), ".html").decode()):
        assert re.findall(r"kfold|seed 77|\[\[", text) == []


def test_both_languages_mark_the_same_sentences_as_advice():
    def marked(entries, path):
        if isinstance(entries, dict):
            return {found for key, each in entries.items() for found in marked(each, f"{path}.{key}")}
        return {path} if "[[" in entries and "]]" in entries else set()

    names = [path.stem for path in (LOCALES / "en").glob("*.toml")]
    english, spanish = (
        marked({name: catalogue_section(name, each) for name in names}, "") for each in LANGUAGES
    )
    assert english == spanish != set()


def test_every_item_has_a_builder_and_says_what_it_needs():
    of_results = {name for name, item in ITEMS.items() if item.statements}
    assert {name for name, _ in BUILDERS} == of_results == set(catalogue_section("show", "en")["needs"])


def test_long_labels_are_cut_in_every_table():
    long = "x" * 150
    frame = table([f"yes{long}", f"no{long}"]).rename({"z": f"z{long}"})
    script = f"""show all; model a{long} = bayes; model b{long} = oner
        test kfold 3 by z{long} as t{long}; compare; test holdout 30%, 50%; compare; describe; describe data
        given g{long} = 3 errors in 40; given h = 4 errors in 50; given i = 9 errors in 50"""
    lines = [line for line in markdown(script, data=frame).splitlines() if line.startswith(("|", "**"))]
    assert [line for line in lines if "x" * 61 in line] == []


def test_the_table_of_measures_keeps_the_whole_width_after_a_matrix():
    blocks = evaldsl.run(TREE + "test kfold 5; show measures; hide folds, intervals").document().blocks
    assert not any(isinstance(block, Beside) for block in blocks)


def test_each_calculation_follows_its_own_table():
    text = markdown(TREE + "test kfold 5; show measures, working")
    parts = ("confidence intervals for the error rate", "Calculation of the confidence", "Metrics (95% CI)")
    places = [text.index(part) for part in (*parts, "Calculation of the metrics")]
    assert places == sorted(places)


@pytest.mark.parametrize(("rows", "design"), [(100, "evaluation on"), (99, "cross-validation")])
def test_an_external_test_set_of_a_fair_size_gives_the_main_answer(tmp_path, rows, design):
    loans = pl.read_csv(LOANS)
    loans.head(500).write_csv(tmp_path / "here.csv")
    loans.tail(rows).write_csv(tmp_path / "there.csv")
    (tmp_path / "s.eval").write_text('data "here.csv"; model bayes; test kfold 5; test on "there.csv"')
    [answer] = evaldsl.run(tmp_path / "s.eval", jobs=1).document().blocks[0].sentences
    assert design in format_text(answer, "en")
