"""Results as frames, files, figures and pickles."""

import csv
import io
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from sklearn.dummy import DummyClassifier
from sklearn.metrics import auc, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from statsmodels.stats.proportion import proportion_confint

import evaldsl
from tests.scripts import ROOT

HEADER = ["test", "data", "model", "measure", "value", "low", "high", "method"]
COUNTS = "given a = 12 errors in 40 method exact"
LOANS = f'data "{(ROOT / "examples/data/loans.csv").as_posix()}" positive bad\n'


def scored(rows=200):
    random = np.random.default_rng(0)
    y = random.integers(2, size=rows)
    return pl.DataFrame({"s": (y + 2 * random.random(rows)) / 3, "y": y})


def test_every_form_of_the_table_has_the_same_rows(folder):
    results = evaldsl.run(COUNTS)
    expected = pytest.approx((0.3, *proportion_confint(12, 40, method="beta")), rel=1e-12)
    results.save("x.csv"), results.save("x.xlsx")
    assert (folder / "x.csv").read_text().splitlines()[0] == ",".join(HEADER)
    frames = results.to_polars(), pl.read_csv("x.csv"), pl.read_excel("x.xlsx")
    for first in (*(frame.row(0) for frame in frames), tuple(results.to_pandas().iloc[0])):
        assert (first[0], first[2:4], first[4:7], first[7]) == ("a", ("a", "error"), expected, "exact")
    assert all(list(frame.columns) == HEADER for frame in (*frames, results.to_pandas()))


def test_a_test_is_named_by_its_line_and_each_share_has_its_own_rows():
    table = evaldsl.run("data weather.nominal; model oner\ntest holdout 30%, 50%").to_polars()
    rows = table.filter(measure="error").select("test", "data").rows()
    assert rows == [("2", "weather.nominal (30%)"), ("2", "weather.nominal (50%)")]


def test_an_undefined_measure_keeps_its_row_and_a_name_is_no_formula(folder):
    (folder / "=t.csv").write_text("x,y\n1,no\n2,no\n3,yes\n")
    results = evaldsl.run('data "=t.csv"; model majority; test resubstitution')
    results.save("x.csv")
    [row] = [row for row in csv.reader(io.StringIO((folder / "x.csv").read_text())) if row[3] == "precision"]
    assert row == ["1", "'=t", "majority", "precision", "", "", "", ""]


def test_results_without_estimates_give_an_empty_table_and_no_predictions(folder):
    results = evaldsl.run("plan margin 2%")
    results.save("x.csv")
    assert results.to_pandas().shape == results.to_polars().shape == pl.read_csv("x.csv").shape == (0, 8)
    with pytest.raises(evaldsl.EvaldslError, match="no predictions"):
        results.predictions()


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_predictions_point_at_their_rows(library):
    frame = scored(30)
    script = "data target y; model m = score s; model majority; test kfold 3 repeat 2"
    rows = evaldsl.run(script, data=frame).predictions(library)
    assert type(rows).__module__.startswith(library)
    column = {name: np.asarray(rows[name]) for name in rows.columns}
    assert column["model"].tolist() == ["m"] * 60 + ["majority"] * 60
    assert column["repetition"].tolist() == ([1] * 30 + [2] * 30) * 2
    assert column["fold"].tolist() == ([1] * 10 + [2] * 10 + [3] * 10) * 4
    assert (column["actual"] == frame["y"].to_numpy()[column["row"]]).all()
    scores = frame["s"].to_numpy()[column["row"][:60]]
    assert (column["p_1"][:60] == scores).all()
    assert (column["predicted"][:60] == (scores >= 0.5)).all()


def test_the_roc_figure_encloses_the_auc_and_is_drawn_alike_at_any_resolution():
    frame = scored()
    figure = evaldsl.run("data target y; model m = score s; test all", data=frame).figure("roc")
    assert isinstance(figure, Figure)
    curve = max(figure.axes[0].lines, key=lambda line: len(line.get_xdata()))
    assert auc(*curve.get_data()) == pytest.approx(roc_auc_score(frame["y"], frame["s"]), abs=2e-3)
    extents = []
    for dpi in (100, 300):
        figure.savefig(stream := io.BytesIO(), dpi=dpi)
        ink = imread(io.BytesIO(stream.getvalue()))[..., :3].min(axis=2) < 0.8
        extents.append(
            np.ravel([np.flatnonzero(ink.any(axis))[[0, -1]] / ink.shape[1 - axis] for axis in (0, 1)])
        )
    assert extents[0] == pytest.approx(extents[1], abs=0.02)
    assert extents[1] == pytest.approx([0, 1, 0, 1], abs=0.12)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_figure_is_chosen_by_names_and_a_wrong_choice_is_explained():
    results = evaldsl.run(LOANS + "model bayes; model oner; test kfold 3 as cv; test holdout 30% as part")
    assert results.figure("folds").axes and results.figure("matrix", "cv", "oner")
    for arguments, words in [
        (("roc",), "have 2 charts"),
        (("rok",), "did you mean `roc`"),
        (("roc", "other"), "has the names `other`"),
        (("folds", "part"), "does not apply"),
    ]:
        with pytest.raises(evaldsl.EvaldslError, match=words):
            results.figure(*arguments)


@pytest.mark.parametrize(
    "script",
    [
        "data target y; model tree; model knn k=best [1, 3]; test kfold 3 curve 2; compare; describe tree",
        f'{COUNTS}; plan margin 2%; test loo as cv; ask q "The interval?" 1 point = a.interval',
    ],
)
def test_a_pickle_gives_the_same_report_without_the_estimators(script):
    mine = make_pipeline(FunctionTransformer(lambda rows: rows), DummyClassifier())
    results = evaldsl.run(script, scored(40), {"mine": mine})
    copy = pickle.loads(pickle.dumps(results))
    assert (str(copy), copy.to_json()) == (str(results), results.to_json())
    assert copy.predictions("polars").equals(results.predictions("polars"))


def test_repr_is_short_and_printing_gives_the_report():
    results = evaldsl.run(f"{COUNTS}; given b = 20 errors in 40; compare")
    assert repr(results) == "<Results: estimates=2, comparisons=1>"
    assert "30.0%" in str(results)


def test_predictions_of_built_in_learners_do_not_import_scikit_learn():
    """Importing it would take twice as long as the rest of a small script."""
    script = "data weather.nominal; model bayes; test loo"
    program = f"import sys, evaldsl; evaldsl.run({script!r}).predictions('polars')"
    subprocess.run([sys.executable, "-c", f"{program}; assert 'sklearn' not in sys.modules"], check=True)
