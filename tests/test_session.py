"""A session gives the results of a fresh run, and computes only what an edit affects."""

import os
import re
from threading import Event

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evaldsl
from evaldsl.api.session import Session
from evaldsl.engine import interpreter, table_cache

ROWS = [
    f"{i % 7},{'uv'[i % 3 == 0]},{'pq'[i % 5 < 2]},{i % 3},{'ab'[(i % 7 > 3) != (i % 11 == 0)]}"
    for i in range(40)
]
SCRIPT = 'data "t.csv"\nmodel oner\nmodel knn k=1\ntest kfold 4\ncompare\n'
# Each line of the script is one of these choices.
LINES = [
    ["", "seed 2", "confidence 90", "vary seed", "vary n from 1 to 9; vary seed"],
    ['data "t.csv"', 'data "t.csv" positive a', 'data "t.csv" ignore x', 'data "t.csv" rows 1 to 30'],
    ["", "measure kappa", "cost actual a predicted b = 3", "vary sample 30"],
    ["model oner", "model oner min_bucket=2", "model majority"],
    [
        "model m = bayes",
        "model m = knn k=[1, 3]",
        "rule x > 3 -> b; otherwise a",
        "rule x > 1 -> b; otherwise a",
    ],
    ["test kfold 3", "test kfold 3 as cv", "test holdout 70%", "test loo method wilson", "test kfold 3 by w"],
    ["", "show thresholds", "show mistakes", "\n\n", "test resubstitution"],
    ["", "compare", "compare by accuracy; show working", "test folds f"],
    ["", "describe m", "describe data"],
]


def write_table(folder, rows=ROWS, modified=1_000_000):
    (folder / "t.csv").write_text("\n".join(["x,w,z,f,class", *rows]))
    os.utime(folder / "t.csv", (modified, modified))
    return folder


@pytest.fixture
def session(tmp_path):
    return Session(write_table(tmp_path) / "s.eval")


@pytest.fixture
def tested(monkeypatch):
    """The names of the models that are tested from now on."""
    names, evaluate = [], interpreter.evaluate

    def record(experiments, executor):
        names.extend(model.name for each in experiments for model in each.models)
        return evaluate(experiments, executor)

    monkeypatch.setattr(interpreter, "evaluate", record)
    return names


def run(session, text, **options):
    return session.run(session.check(text), **options)


def figures(results):
    """Return the JSON without the measured times and memory."""
    return re.sub(r'"\w+_(seconds|bytes)": [^,\n]+', "", results.to_json())


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.data())
def test_any_series_of_edits_gives_the_results_of_a_fresh_run(tmp_path_factory, data):
    path = write_table(tmp_path_factory.mktemp("edits")) / "s.eval"
    session, lines = Session(path), [data.draw(st.sampled_from(choices)) for choices in LINES]
    for _ in range(4):
        position = data.draw(st.integers(0, len(LINES) - 1))
        lines[position] = data.draw(st.sampled_from(LINES[position]))
        path.write_text("\n".join(lines))
        if not (checked := session.check(path.read_text())).errors:
            assert figures(session.run(checked)) == figures(evaldsl.run(path))


@pytest.mark.parametrize(
    ("edited", "models"),
    [
        ('title "T"\n\n' + SCRIPT + "show roc", []),
        (SCRIPT.replace("k=1", "k=3"), ["knn"]),
        (SCRIPT.replace("model oner", "model bayes; model oner"), ["bayes"]),
        (SCRIPT.replace("model oner", "seed 3; model oner"), ["oner", "knn"]),
        (SCRIPT + "test folds f", ["oner", "knn"] * 2),  # The column `f` is no longer a feature.
    ],
)
def test_an_edit_tests_only_the_models_that_it_affects(session, tested, monkeypatch, edited, models):
    run(session, SCRIPT)
    tested.clear()
    monkeypatch.delattr(table_cache, "read_table")
    run(session, edited)
    assert tested == models


def test_a_changed_data_file_is_noticed(session, tmp_path):
    script = 'data "t.csv"; model majority; test resubstitution'
    assert run(session, script)[0].n == 40
    write_table(tmp_path, ROWS[:30], modified=2_000_000)
    assert run(session, script)[0].n == 30


def test_a_changed_joined_table_or_test_set_is_noticed(session, tmp_path):
    (tmp_path / "ids.csv").write_text("id,class\n1,a\n2,b\n3,a\n4,b\n")
    script = 'data "ids.csv" join "p.csv" on id target class; model m = column guess; test all'
    for last, errors in ("b", 0), ("a", 1):
        (tmp_path / "p.csv").write_text(f"id,guess\n1,a\n2,b\n3,a\n4,{last}\n")
        assert run(session, script)[0].errors == errors
    for count in 20, 25:
        (tmp_path / "new.csv").write_text("\n".join(["x,w,z,f,class", *ROWS[:count]]))
        assert run(session, 'data "t.csv"; model majority; test on "new.csv"')[0].n == count


def test_predictions_are_written_only_on_request(session, tmp_path):
    checked = session.check('data "t.csv"; model oner; predict "t.csv" to "out.csv"')
    assert checked.writes == ["out.csv"]
    assert "out.csv" not in str(session.run(checked)) and not (tmp_path / "out.csv").exists()
    for _ in range(2):
        assert "out.csv" in str(session.run(checked, write=True))
        (tmp_path / "out.csv").unlink()


def test_only_long_work_is_slow_and_it_can_be_cancelled(session):
    assert not session.is_slow(session.check(SCRIPT))
    checked = session.check('data "t.csv"; model tree; test kfold 40 repeat 10000')
    assert session.is_slow(checked)
    cancel = Event()
    cancel.set()
    with pytest.raises(evaldsl.Cancelled):
        session.run(checked, cancel=cancel)
