"""The manual's scripts run, and its reference pages name all that the product has."""

import re
import runpy
import shutil
import tomllib

import pytest
from pypdf import PdfReader

import evaldsl
from evaldsl.cli.arguments import COMMANDS
from evaldsl.language.grammar import spellings
from evaldsl.learners.registry import BUILTIN_LEARNERS, LEARNER_NAMES
from evaldsl.results import records
from evaldsl.results.comparisons.methods import COMPARISON_METHODS
from evaldsl.results.references import keys_of
from evaldsl.runtime import limits
from evaldsl.splits.strategies import STRATEGIES
from evaldsl.stats.error_intervals import INTERVAL_METHODS
from evaldsl.stats.measures import MEASURES
from tests.learners.test_weka_adapter import needs_weka
from tests.scripts import ROOT, run

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
SOURCE = "\n".join(path.read_text("utf-8") for path in (ROOT / "evaldsl").rglob("*.py"))


def text_of(*names):
    return "\n".join(PAGES[name].read_text("utf-8") for name in names)


def fenced(language):
    return [
        pytest.param(code, id=f"{name}:{number}")
        for name in PAGES
        for number, code in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", text_of(name), re.S | re.M), 1
        )
    ]


@pytest.fixture
def examples(folder):
    return shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)


@pytest.mark.parametrize("script", fenced("evaldsl"))
def test_a_script_of_the_manual_runs(examples, script):
    assert run(script).passed


@pytest.mark.parametrize("code", fenced("python"))
def test_a_program_of_the_manual_runs(examples, code, capsys):
    exec(code, {})
    assert capsys.readouterr().out


def example(name):
    return pytest.param(name, marks=[needs_weka] if name == "lab.en.eval" else [])


@pytest.mark.parametrize("script", [example(path.name) for path in sorted(ROOT.glob("examples/*.eval"))])
def test_an_example_runs(examples, script):
    assert run(script).passed


@pytest.mark.parametrize("script", [example("lab.en.eval"), example("lab.es.eval")])
def test_a_lab_report_fits_five_pages(examples, script, pdf_engine):
    evaldsl.run(script).save("lab.pdf")
    assert len(PdfReader("lab.pdf").pages) <= 5


def test_resubstitution_prefers_the_most_overfitted_model_and_cross_validation_does_not():
    estimates = evaldsl.run(ROOT / "examples/overfitting.eval").estimates
    seen, unseen = ({e.model: e.error for e in estimates if e.name == name} for name in ("seen", "unseen"))
    assert min(seen, key=seen.get) == max(unseen, key=unseen.get) == "memory"


def test_the_fraud_gate_holds_the_last_release_against_itself(examples):
    """Without the new column, the model is the stored one, and so does not beat it."""
    script = (examples / "fraud.eval").read_text().replace("time day", "time day ignore new_device")
    _, by_cost, _ = run(script)
    assert by_cost.value == pytest.approx(by_cost.bound) and not by_cost.met


def test_the_examples_tables_are_the_generated_ones(folder):
    runpy.run_path(str(ROOT / "examples/make_data.py"))["write_all"](folder)
    made, kept = (
        {p.relative_to(top): p.read_text() for p in top.rglob("*") if p.suffix in (".csv", ".jsonl")}
        for top in (folder, ROOT / "examples/data")
    )
    assert made == kept


@pytest.mark.parametrize(
    ("pages", "names"),
    [
        (["language.md", "assignments.md"], [word for word in spellings().values() if word.isalpha()]),
        (["language.md"], INTERVAL_METHODS),
        (
            ["learners.md"],
            [*LEARNER_NAMES, *(option for kind in BUILTIN_LEARNERS for option in kind.options)],
        ),
        (["methods.md"], [*INTERVAL_METHODS, *COMPARISON_METHODS, *MEASURES]),
        (
            ["json.md"],
            [key for record in records.Result.__subclasses__() for key in (record.kind, *keys_of(record))],
        ),
        (["json.md"], re.findall(r'WarningRecord\(\s*"([a-z-]+)"', SOURCE)),
        (["commands.md"], COMMANDS),
    ],
    ids=["keywords", "intervals", "learners", "methods", "keys", "warnings", "commands"],
)
def test_the_reference_is_complete(pages, names):
    assert set(names) - set(re.findall(r"[\w-]+", text_of(*pages))) == set()


def test_the_table_of_strategies_has_each_strategy_with_its_options_and_no_other():
    table = re.search(r"^\| Strategy \|.*?\n\n", text_of("language.md"), re.DOTALL | re.MULTILINE)[0]
    stated = {}
    for name, usage in re.findall(r"^\| `(\w+)([^`]*)` \| \w", table, re.MULTILINE):
        stated.setdefault(name, set()).update(re.findall(r"[a-z]+", usage))
    in_scripts = {name: strategy for name, strategy in STRATEGIES.items() if name != "splitter"}
    assert stated == {name: set(strategy.manners[1:]) for name, strategy in in_scripts.items()}


# Each limit's row in limits.md, and the words that surround its value there.
LIMIT_PHRASES = {
    "SHOWN_FILE_BYTES": ("a student's file on the Grade page", "{size}"),
    "SCRIPT_BYTES": ("a script", "{size},"),
    "STATEMENTS": ("a script", "{count} statements"),
    "TOKENS": ("a script", "{count} words and symbols"),
    "FAULTS": ("a script", "first {count} errors"),
    "NESTING": ("a condition", "{count} levels"),
    "MODELS": ("models", "{count} at a time"),
    "RULES": ("models", "{count} rules"),
    "REPEATS": ("a test", "{count} repetitions"),
    "FITS": ("one model in a test", "{count} training runs"),
    "PREDICTION_BYTES": ("the predictions of a script", "{size} of memory"),
    "PAIRS": ("a `compare`", "{count} pairs"),
    "CLASSES": ("classes", "{count} |"),
    "BINS": ("`discretize`", "{count} intervals"),
    "SLICES": ("an attribute after `by`", "{count} subgroups"),
    "DATA_BYTES": ("a data file", "{size};"),
    "UNPACKED_BYTES": ("a data file", "{size} when unpacked"),
    "COLUMNS": ("a data set", "{count} attributes"),
    "CELLS": ("a data set", "{millions} million cells"),
    "SHEET_CELLS": ("a sheet that is nearly empty", "{millions} million cells"),
    "PICTURE_BYTES": ("a picture", "{size} and"),
    "PICTURE_PIXELS": ("a picture", "{millions} million pixels"),
    "ROSTER_BYTES": ("a roster or `review.csv`", "{size} |"),
    "SUBMISSION_FILES": ("all the submissions", "{count} files"),
    "ALL_SUBMISSIONS_BYTES": ("all the submissions", "{size} of text"),
    "SUBMISSION_BYTES": ("one submission", "{size} of text"),
    "DOCUMENT_BYTES": ("a submitted Word, OpenDocument, PDF or notebook file", "{size}"),
    "DOCUMENT_XML_BYTES": ("a Word or OpenDocument file when unpacked", "{size} of XML"),
    "DOCUMENT_PARTS": ("a Word or OpenDocument file when unpacked", "{count} parts"),
    "PDF_PAGES": ("a submitted PDF", "{count} pages"),
    "PDF_SECONDS": ("a submitted PDF", "{count} seconds"),
}


@pytest.mark.parametrize("name", [name for name in vars(limits) if name.isupper()])
def test_every_limit_is_stated_in_its_own_row(name):
    value, (row, phrase) = getattr(limits, name), LIMIT_PHRASES[name]
    scale, unit = (1e9, "GB") if value >= 1e9 else (1e6, "MB") if value >= 1e6 else (1e3, "kB")
    phrase = phrase.format(
        count=f"{value:,}", millions=f"{value / 1e6:.12g}", size=f"{value / scale:.12g} {unit}"
    )
    [line] = [line for line in text_of("limits.md").splitlines() if line.startswith(f"| {row} |")]
    assert f" {phrase}" in line


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(name)):
        target = PAGES[name].parent / file if file else PAGES[name]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in {
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            }


def test_ci_runs_the_readmes_test_command():
    [command] = [line for line in text_of("README.md").splitlines() if ".venv/bin/pytest" in line]
    assert command in (ROOT / ".ci/run").read_text().splitlines()


def test_the_wheel_gets_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "evaldsl").rglob("*.py")}
    assert set(listed) == found | {"evaldsl.examples", "evaldsl.grammars", "evaldsl.templates"}
