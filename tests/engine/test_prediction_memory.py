import tracemalloc

import numpy as np
import polars as pl
import pytest

import evaldsl

ROWS = 10_000


def table(classes):
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=ROWS)
    return pl.DataFrame({"x": labels + random.normal(size=ROWS), "class": [f"c{each}" for each in labels]})


# The sizes are worked out by hand from the table in docs/limits.md.
@pytest.mark.parametrize(
    ("classes", "script", "line", "gigabytes"),
    [
        (2, "test kfold 2 repeat 7400", 2, 13),
        (2, "model majority; test kfold 2 repeat 6700", 2, 13),
        (26, "test kfold 2 repeat 2200", 2, 13),
        (2, "test kfold 2 repeat 7000\ntest kfold 3 repeat 2000", 3, 13),
        (2, "test kfold 2 repeat 4000 curve 10", 2, 14),
        (2, "test kfold 2 repeat 2000; show thresholds", 2, 22),
    ],
)
def test_the_test_that_passes_the_limit_is_refused_before_any_fit(classes, script, line, gigabytes):
    with pytest.raises(evaldsl.EvaldslError) as raised:
        evaldsl.run(f"model bayes\n{script}", data=table(classes))
    [fault] = raised.value.faults
    assert fault.location.line == line
    assert f"about {gigabytes} GB of memory, and the limit is 12 GB" in str(raised.value)


@pytest.mark.parametrize("test", ["kfold 2 repeat 7300", "holdout 10% repeat 10000", "bootstrap 10000"])
def test_a_test_within_the_limit_is_accepted(test, tmp_path):
    table(2).write_csv(tmp_path / "t.csv")
    (tmp_path / "s.eval").write_text(f'data "t.csv"; model bayes; test {test}')
    evaldsl.check(tmp_path / "s.eval")


def test_further_repetitions_take_little_more_memory_than_their_predictions():
    def peak(repeats):
        tracemalloc.start()
        try:
            evaldsl.run(f"model bayes; test kfold 2 repeat {repeats}", data=table(2), jobs=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert (peak(60) - peak(20)) / (40 * ROWS) < 80
