"""A caller's estimators are trained on the joblib backend that the caller has chosen."""

import os
from pathlib import Path
from threading import Event

import numpy as np
import polars as pl
import pytest
from joblib import parallel_config
from joblib.externals.loky import get_reusable_executor
from sklearn.naive_bayes import GaussianNB

import evaldsl

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=(200, 3))
Y = (X[:, 0] + RANDOM.normal(size=200) > 0).astype(int)


@pytest.fixture(scope="module", autouse=True)
def stop_workers():
    yield
    get_reusable_executor().shutdown()


@pytest.fixture
def traced(tmp_path):
    """Return an estimator that leaves a file named after each process that trains it on a fold."""

    class Traced(GaussianNB):
        def __init__(self, fails=False):
            super().__init__()
            self.fails = fails

        def fit(self, cells, classes):
            if len(classes) > len(Y) / 2:
                Path(tmp_path, str(os.getpid())).touch()
                if self.fails:
                    raise ValueError("no luck")
            return super().fit(cells, classes)

    return Traced


def processes(folder):
    return {int(path.name) for path in folder.iterdir()}


def test_processes_are_used_only_on_request_and_give_the_same_results(traced, tmp_path):
    expected = evaldsl.cross_validate(traced(), X, Y).to_json()
    assert processes(tmp_path) == {os.getpid()}
    with parallel_config(n_jobs=2):
        assert evaldsl.cross_validate(traced(), X, Y).to_json() == expected
    assert len(processes(tmp_path)) > 1


def test_a_fit_that_fails_in_a_process_is_an_ordinary_error(traced):
    with parallel_config(n_jobs=2), pytest.raises(evaldsl.EvaldslError, match="no luck"):
        evaldsl.cross_validate(traced(fails=True), X, Y)


def test_a_run_can_be_cancelled(recwarn):
    cancel = Event()

    class Cancelling(GaussianNB):
        def fit(self, cells, classes):
            if len(classes) > len(Y) / 2:
                cancel.set()
            return super().fit(cells, classes)

    frame = pl.DataFrame({"x": X[:, 0], "y": Y})
    with parallel_config("threading", n_jobs=2), pytest.raises(evaldsl.Cancelled):
        evaldsl.run("test kfold 10 repeat 20", frame, {"mine": Cancelling()}, cancel=cancel)
    assert not recwarn
