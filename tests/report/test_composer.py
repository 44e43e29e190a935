import hashlib
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import evaldsl
from evaldsl.diagnostics.catalogue import catalogue_section
from evaldsl.formula import Calculation
from evaldsl.report.document import Heading, Table
from evaldsl.report.renderers.formats import plain_text, render
from evaldsl.report.renderers.markdown import render_markdown
from evaldsl.report.text_formatting import format_text
from tests.report.documents import pdf_pages
from tests.report.scripts import every_kind, table, tables, told

EXAMPLES = Path(__file__).parents[2] / "examples"
RULE = "data weather.nominal; rule outlook=rainy -> yes; "
TREE = "data weather.nominal; model tree; "
PAIR = 'data """\na b y\n' + "yes no yes\n" * 14 + "no yes yes\n" * 3 + 'no no no\n""" positive yes\n'
PAIR += "model a = column a; model b = column b; "


@pytest.mark.parametrize(
    ("script", "language", "opening"),
    [
        (
            "rule outlook=rainy -> yes; test kfold 6",
            "en",
            "The error rate of `rules` is 57.1% (8 of 14 instances misclassified, 6-fold cross-validation); "
            "with 95% confidence, the true error rate lies between 28.9% and 82.3%.",
        ),
        (
            "given e = 12 errors in 40",
            "es",
            "La tasa de error de `e` es del 30,0 % (clasifica mal 12 de 40 instancias); "
            "con una confianza del 95 %, la tasa de error real está entre el 16,6 % y el 46,5 %.",
        ),
        (
            "given e = 0 errors in 20 upper",
            "en",
            "The error rate of `e` is 0.0% (0 of 20 instances misclassified); "
            "with 95% confidence, the true error rate is at most 13.9%.",
        ),
        ("plan margin 5%", "en", "It takes 385 test instances"),
        (
            RULE + "test holdout 50% ordered; test all; given big = 1 error in 100",
            "en",
            "Of the 3 error rates estimated here, from 1.0% to 71.4%, the most reliable is "
            "57.1% (`rules`, evaluation on all instances); "
            "with 95% confidence, the true error rate lies between 28.9% and 82.3%.",
        ),
        (
            PAIR + "test all; compare",
            "en",
            "At 95% confidence, `a` has a lower error rate than `b`: 16.7% against 77.8%, "
            "a difference of 61.1 percentage points (McNemar's exact test, p = 0.0127).",
        ),
        (
            PAIR + "test all; compare b a",
            "en",
            "At 95% confidence, `a` has a lower error rate than `b`: 16.7% against 77.8%",
        ),
        (
            RULE + "test all as t; require t.error < 0.5714",
            "en",
            "The requirement `t.error < 0.5714` is not met: the value is 0.57143.",
        ),
    ],
)
def test_a_report_opens_with_the_answer(script, language, opening):
    assert told(script, language=language).startswith(opening)


@pytest.mark.parametrize(
    ("script", "sentence"),
    [
        (RULE + "test all; show measures", "The positive class is `yes`."),
        (RULE + "test all", "written after inspecting these instances"),
        (RULE + "test all as t; require t.error < 60%", "`t.error < 60%` is met: the value is 57.1%."),
        (
            RULE + 'section "Why?"; test all; section "How"; data weather.numeric; test loo',
            "Why? The error rate of",
        ),
        (
            RULE + 'section "Why?"; test all; section "How"; data weather.numeric; test loo',
            "How: The error rate of",
        ),
        (RULE + "test all", "it uses the normal approximation"),
        (RULE + "test kfold 6", "(52.8% for `rules`) differs from the pooled error rate (57.1%)"),
        (RULE + "test kfold 6; show working", "the interval is truncated to [0.05306, 1]"),
        (TREE + "test kfold 5", "effective sample size of two thirds"),
        (TREE + "test kfold 5 repeat 3", "With repetitions, the t interval is too narrow"),
        (TREE + "test holdout 34%", "for a model trained on 66% of the instances; one trained on all"),
        (TREE + "test holdout 20%, 40%", "for a model trained on the instances not held out"),
        (TREE + "model oner; test holdout 34%; compare", "these trained models, not the learning"),
        (TREE + "test loo; data weather.numeric; test loo", "Other data ========== The built-in data set"),
        (RULE + "test all as t; require t.error > t.accuracy", "met: the values are 0.571 and 0.429."),
        (RULE + "describe", "`rules` is a fixed model."),
        (PAIR + "describe data", "The inline data set has 18 instances"),
        (PAIR + "test all; compare; show working", "B, errors made only by the first model"),
        ("plan margin 5%", "n = ⌈n_0⌉"),
        (TREE + "test kfold 2", "each model is trained on half of the instances"),
        (TREE + "test kfold 2 method t", "trained on half the instances"),
        (TREE + "test holdout 34%; show measures", "Confidence intervals for precision, recall, specificity"),
        (TREE + "test resubstitution", "no confidence interval is given"),
        (TREE + "test loo; show measures", "No value is defined for AUC. No fold has test instances of two"),
        (TREE + "describe", "outlook = sunny | humidity = high: no (3) | humidity = normal: yes (2)"),
        (PAIR + "test all", "The predictions of `a` and `b` were made externally"),
        (PAIR + "test all", "use `test folds COLUMN`"),
        (PAIR + "test all", "A similar warning applies to `b`."),
        (PAIR + "test all; compare", "a ↓ b → correct incorrect"),
        ("given a = 12 errors in 40; given b = 13 errors in 40; compare a b", "no significant difference"),
        ("given e = 12 errors in 40", "n·p = 12 and n·(1 − p) = 28 both exceed 10"),
        ("given f = folds 0.80 0.90 0.95 0.70 0.45 0.80", "0.77 ± 0.19"),
        ('given m = confusion """\nx a b c\na 3 0 0\nb 1 0 0\nc 0 0 2\n"""', "unweighted mean over the 3"),
        ('given m = confusion """\nx a b c\na 3 0 0\nb 1 0 0\nc 0 0 2\n"""', "never predicts the class `b`"),
    ],
)
def test_the_report_says(script, sentence):
    assert sentence in told(script)


KNN = f"model knn k={list(range(1, 9))}; "
WIDE = table(["a", "b"]).select(*((pl.col("z") * n).alias(f"z{n}") for n in range(72)), "y")


@pytest.mark.parametrize(
    ("script", "data", "sentence"),
    [
        (
            "show script; model oner; test kfold 3 seed 4\ntest kfold 3 seed 9",
            "two",
            "seeds 4 (line 1) and 9 (line 2)",
        ),
        (KNN + "test holdout 20%, 40%", "two", "Error rate of each model over its 2 evaluations"),
        (KNN + "test kfold 3; compare", "two", "for 28 comparisons"),
        ("describe data", "wide", "the first 60 rows of 73"),
        ("model bayes; describe", "many", "the first 7 classes of 14"),
        ("cost actual A predicted B = 9; model bayes; test kfold 3", "many", "A B 9 Any other error costs 1"),
        ("rule x > 0.5 -> no; model oner; test kfold 3 unstratified", "two", "Reported for `oner`: Clopper"),
        ("model oner; test loo as t; require t.auc > 0.5", "two", "a value in it is undefined"),
        (
            "model oner; model one = oner; test kfold 3; compare method paired-t",
            "two",
            "cannot be tested with these data",
        ),
    ],
)
def test_what_is_left_out_or_cannot_be_told_is_said(script, data, sentence):
    report = evaldsl.run(script, data={**tables(), "wide": WIDE}[data], jobs=1).document()
    english, spanish = (" ".join(plain_text(report._replace(language=each)).split()) for each in ("en", "es"))
    assert sentence in english
    assert sentence not in spanish


def test_an_explanation_is_given_once_and_a_warning_is_recalled():
    text = told(RULE + "test all; test holdout 50%; test holdout 60%")
    assert text.count("written after inspecting") == text.count("approximation is unreliable here:") == 1
    assert text.count("The normal approximation is unreliable here too.") == 2


@pytest.mark.parametrize(
    ("script", "words", "times"),
    [
        (RULE + "test kfold 3", "normal approximation is unreliable", 0),
        (RULE + "test kfold 3; show intervals", "normal approximation is unreliable", 1),
        (TREE + "test resubstitution", "Results on the 14 training instances", 1),
        (TREE + "model bayes; test kfold 3", "decision threshold of 0.5", 1),
        (TREE + "show working; test holdout 50%; test kfold 3", "quantile of the beta distribution", 1),
        (TREE + "test kfold 5; test holdout 34%; test kfold 7", "usually has a lower error rate", 1),
        (TREE + "test kfold 2 method t", "usually has a lower error rate", 1),
        (TREE + "test kfold 5; test kfold 7", "extended towards better values", 1),
        (RULE + "test kfold 5", "usually has a lower error rate", 0),
        (TREE + "model oner; test kfold 3; compare", "these trained models", 0),
        (PAIR + "test all; compare", "these trained models", 0),
        ("given a = 12 errors in 40; given b = 20 errors in 50", "Critical value", 1),
        ("given a = 12 errors in 40; given b = 20 errors in 50 confidence 99", "Critical value", 2),
        ("given a = 12 errors in 40; given b = 20 errors in 50", "e, errors", 1),
        (PAIR + "test all", "excluded from training", 0),
        (TREE + "show working; " + "test kfold 3; " * 5, "Calculation of the confidence interval", 10),
        (TREE + "show working; " + "test kfold 3; " * 5, "the same as an earlier one", 8),
    ],
)
def test_nothing_is_said_more_often_than_it_helps(script, words, times):
    assert told(script).count(words) == times


def test_a_hidden_column_is_named_where_a_learner_would_miss_it():
    assert "`a` was excluded from training" in told(PAIR + "model majority; test kfold 3")


def test_a_model_has_no_figure_in_the_row_that_reports_another():
    text = told(RULE + "model tree; test kfold 7")
    assert "Reported for `rules`: Clopper–Pearson [28.9%, 82.3%] — Reported for `tree`" in text
    assert "Reported for `tree`: Clopper–Pearson adjusted for the final model — [" in text


def test_spanish_has_its_own_initials_and_no_capital_after_a_colon():
    text = told(RULE + "model oner; test kfold 3; show working, measures; describe", language="es")
    assert "VP / (VP + FP)" in text
    assert re.findall(r"`: (?!Clopper)[A-Z]\w+", text) == []


def test_every_symbol_that_no_line_defines_is_explained():
    results = every_kind("en")._outcome.results
    workings = [getattr(each, "working", None) for each in results]
    workings += [each for result in results for each in getattr(result, "workings", {}).values()]
    inputs = {name for working in workings if isinstance(working, Calculation) for name in working.inputs}
    # The mean of a measure over the classes shares its C with balanced accuracy, and R_i is recall.
    unexplained = {
        name for name in inputs - set(catalogue_section("report", "en")["symbols"]) if "_classes" not in name
    }
    assert unexplained == {"class_recall"}


def test_declared_costs_decide_which_model_is_best():
    text = told(PAIR + "cost actual yes predicted no = -1; test all")
    assert text.startswith("Of the 2 models, `b` has the lowest mean cost, −0.778 per instance")


@pytest.mark.parametrize("language", ["en", "es"])
def test_every_warning_has_a_place(language):
    results = every_kind(language)
    text = " ".join(str(results).split())
    firsts = {warning["code"]: warning["message"] for warning in reversed(results.warnings)}
    assert {"optimistic", "unstable"} <= set(firsts)
    spelled = {code for code, message in firsts.items() if " ".join(message.split()) in text}
    assert spelled >= set(firsts) - {"no-better-than-majority", "normal-approximation"}


def test_sections_and_statements_keep_the_order_of_the_script():
    blocks = every_kind("en").document().blocks
    outline = [(block.level, format_text(block.text, "en")) for block in blocks if isinstance(block, Heading)]
    assert [text for level, text in outline if level == 1] == [
        *("Costs", "Shares", "Tables", "Books", "Reproducibility")
    ]
    assert [text for _, text in outline[1:4]] == [
        "The data in detail",
        "3-fold cross-validation repeated 2 times (cv)",
        "Comparison by mean cost",
    ]


@pytest.mark.parametrize(
    ("script", "data"),
    [
        (f"model knn k={list(range(1, 21))}; test kfold 3; compare", table(["a", "b"])),
        ("model bayes; test kfold 100", table(["a", "b"], 300)),
        ("model bayes; test loo", table(["a", "b"], 3000)),
        ("model majority; test holdout 34%", table(list(map(str, range(80))), 400)),
        ("model tree pruned=no min_leaf=1; describe", table(["a", "b"], 6000)),
        (
            f"data {', '.join(f't{n}' for n in range(50))}\n"
            "model oner; model bayes; test holdout 34%; compare",
            {f"t{n}": table(["a", "b"], 30, n) for n in range(50)},
        ),
    ],
    ids=["20 models", "100 folds", "leave-one-out", "80 classes", "a large tree", "50 tables"],
)
def test_large_results_are_summarised(script, data):
    results = evaldsl.run(script, data=data, jobs=1)
    assert len(str(results).splitlines()) < 220
    assert sum(isinstance(block, Table) for block in results.document().blocks) <= 6


def test_the_appendix_has_what_is_needed_and_no_data_rows(tmp_path):
    frame = table(["yes", "no"]).with_columns(pl.lit(987654.25).alias("z"))
    frame.write_csv(source := tmp_path / "private.csv")
    (script := tmp_path / "a.eval").write_text(
        'data "private.csv"\nmodel tree\ntest kfold 3 seed 12345\nshow script\n'
    )
    text = render_markdown(evaldsl.run(script).document()).split("Reproducibility")
    digest = hashlib.sha256(source.read_bytes()).hexdigest()
    assert all(part in text[1] for part in (digest, "seed\u00a012345.", script.read_text(), "numpy"))
    assert "987654" not in "".join(text)
    assert tmp_path.name not in "".join(text)


def test_a_brief_report_loads_nothing_that_draws():
    code = (
        "import sys, evaldsl; str(evaldsl.run('rule outlook=rainy -> yes; test kfold 6'));"
        "print([name for name in sys.modules if name in ('jinja2', 'matplotlib', 'PIL')])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_same_script_gives_the_same_bytes(tmp_path):
    tables()["two"].write_csv(tmp_path / "two.csv")
    script = 'data "two.csv"; model tree; test kfold 3'
    for name in "ab":
        outputs = [part for suffix in ("pdf", "html", "md") for part in ("-o", f"{name}.{suffix}")]
        command = [sys.executable, "-m", "evaldsl", "run", "-e", script, *outputs]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for suffix in ("pdf", "html", "md"):
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


def test_the_lecture_as_a_pdf():
    pages = pdf_pages(render(evaldsl.run(EXAMPLES / "lecture.eval").document(), ".pdf"))
    text = " ".join(pages)
    assert "la más fiable es el 50,7" in pages[0].split("Tabla 1.")[0]
    assert "Índice" in pages[0]
    assert len(pages) <= 15
    figures = ("0,77 ± 0,19", "0,7667", "0,03167", "2,5706", "mal 0 de 5", "mal 5 de 5", "n·p = 12")
    assert [figure for figure in figures if figure not in text] == []


def test_the_two_lectures_give_the_same_figures():
    spanish, english = (
        evaldsl.run(EXAMPLES / name).estimates for name in ("lecture.eval", "lecture.en.eval")
    )
    assert [(each.design, each.error) for each in spanish] == [(each.design, each.error) for each in english]


@pytest.mark.parametrize("language", ["en", "es"])
def test_only_the_terminal_points_to_the_json(language):
    results = evaldsl.run(
        TREE + "model knn k=1..6; test kfold 2; compare; test kfold 7 repeat 4 with tree", language=language
    )
    page = render(results.document(), ".html").decode()
    assert "JSON" in str(results) and "JSON" not in page and '<p class="notes"></p>' not in page
