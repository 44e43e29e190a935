"""Long arrays are processed in blocks. Here the blocks are tiny, so that short arrays span many."""

from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.stats.sorted_runs import sorted_runs
from tests.stats.samples import estimate, predictions, scored

CLOSE_TOGETHER = [0.0, -0.0, 1.0, np.nextafter(1, 0), np.nextafter(1, 2), -1.0, np.nextafter(-1, 0), 5e-324]


@contextmanager
def blocks_of(size):
    with pytest.MonkeyPatch.context() as patch:
        for module in ("arrays", "stats.sorted_runs", "stats.measures.calibration"):
            patch.setattr(f"evaldsl.{module}.BLOCK", size)
        yield


@given(
    st.lists(st.lists(st.floats(allow_nan=False) | st.sampled_from(CLOSE_TOGETHER), min_size=1), min_size=1),
    st.integers(1, 9),
)
def test_each_part_is_sorted_and_its_ties_stay_in_one_run(parts, size):
    values, starts = np.concatenate(parts), np.cumsum([0, *map(len, parts)])
    with blocks_of(size):
        runs = list(sorted_runs(values, starts))
    order, ordered, rises = (np.concatenate(each) for each in list(zip(*runs, strict=True))[1:])
    expected = [(number, value) for number, part in enumerate(parts) for value in sorted(part)]
    assert sorted(order) == list(range(len(values)))
    assert list(zip(starts.searchsorted(order, "right") - 1, values[order], strict=True)) == expected
    assert ordered.tolist() == values[order].tolist()
    assert rises.tolist() == [at == 0 or each != expected[at - 1] for at, each in enumerate(expected)]
    assert all(run.rises[0] for run in runs)


@pytest.mark.parametrize("levels", [None, 3])
def test_measures_over_many_blocks_are_scikit_learns(levels):
    actual, probabilities = scored(1, 300, levels=levels)
    with blocks_of(7):
        found = estimate(predictions(actual, probabilities.argmax(axis=1), probabilities=probabilities))
    scores = probabilities[:, found.predictions.positive]
    is_positive, logits = actual == found.predictions.positive, np.log(scores / (1 - scores))
    slope = LogisticRegression(C=np.inf, tol=1e-10).fit(logits[:, None], is_positive).coef_.item()
    assert found.auc == pytest.approx(metrics.roc_auc_score(is_positive, scores))
    assert found.average_precision == pytest.approx(metrics.average_precision_score(is_positive, scores))
    assert found.log_loss == pytest.approx(metrics.log_loss(is_positive, scores))
    assert found.calibration_slope == pytest.approx(slope)


@pytest.mark.parametrize(
    ("classes", "levels", "group_size"), [(2, None, 0), (2, 2, 3), (3, None, 3), (4, 1, 0)]
)
def test_bounds_do_not_depend_on_the_size_of_a_block(classes, levels, group_size):
    actual, probabilities = scored(2, 240, classes, levels)
    groups = np.arange(240) // group_size if group_size else None
    made = predictions(
        actual,
        probabilities.argmax(axis=1),
        probabilities=probabilities,
        sizes=[3, 117, 60, 60],
        groups=groups,
    )
    design = EvaluationDesign("kfold", "trained", folds=4)
    whole = estimate(made, design)
    with blocks_of(5):
        divided = estimate(made, design)
    for key, bounds in whole.bounds.items():
        other = divided.bounds[key]
        assert (divided.measures.get(key), other.low, other.high) == pytest.approx(
            (whole.measures.get(key), bounds.low, bounds.high)
        ), key
