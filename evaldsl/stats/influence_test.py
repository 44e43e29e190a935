"""The default test of two models by any measure, from the influence of each prediction on the measure.

Its constants were chosen by simulation.
"""

from typing import Any

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.formula import Input, Lookup, Step, Term, total
from evaldsl.stats.error_intervals import FOLDS, NO_VARIATION, TEST_ROWS, TRAINING_ROWS
from evaldsl.stats.measures import Measure
from evaldsl.stats.prediction_stats import PredictionStats
from evaldsl.stats.significance_tests import RESAMPLED_VARIANCE, DifferenceTest, z_test

RARE_CLASS_VARIANCE = 3
"""Under resampling, the factor on the variance that comes from a rare class."""
RARE_CLASS_RATIO = 5
"""A class is rare if the commonest has more than this many times its rows."""

_DIFFERENCE = Step("difference", "d", Input("a", "A_1") - Input("b", "A_2"))
_FACTORS, _PARTS = Input("class_factors", "g_c"), Input("class_differences", "d_c")
_OF_CLASSES = Step("class_variance", "V_c", total(_FACTORS * _PARTS**2 / Input("class_rows", "r_c")))
_VARIANCE = Step(
    "total_variance", "V", Input("row_variance", "V_u") + _OF_CLASSES + Input("one_more_row", "w") ** 2
)
_FLOOR = Step("least_variance", "V_t", Input("fold_spread", "s²") * (1 / FOLDS + TEST_ROWS / TRAINING_ROWS))


def influence_test(
    measure: Measure,
    pair: tuple[PredictionStats, PredictionStats],
    values: tuple[float, float],
    confidence: float,
    *,
    refitted: bool,
    folds: tuple[Floats, tuple[float, float]] | None = None,
    companion: DifferenceTest | None = None,
) -> DifferenceTest:
    """Test the difference between two models' values of a measure, from their paired predictions.

    `refitted` says that the predictions come from fits that share training rows. `folds` holds the
    difference in each fold and a fold's test and training sizes; the corrected t test's variance is then
    a lower limit. The result is at least as conservative as that of the `companion` test.
    """
    stats, difference = pair[0], values[0] - values[1]
    factors = np.ones(len(stats.classes))
    if refitted:
        is_rare = stats.rows_by_class * RARE_CLASS_RATIO < stats.rows_by_class.max()
        factors = np.where(is_rare, RARE_CLASS_VARIANCE, RESAMPLED_VARIANCE)
    influence = measure.influence(stats) - measure.influence(pair[1])
    spread = stats.spread(np.sqrt(factors)[stats.actual] * influence)
    inputs: dict[str, Any] = {"a": values[0], "b": values[1], "confidence": confidence}
    position = None if measure.is_row_mean else stats.positive
    inflation = stats.variance_inflation(spread, (1 - confidence) / 2, position)
    inputs["row_variance"] = spread.squares * inflation
    # Rows that err together in their groups count as fewer.
    rows = np.maximum(measure.supporting_rows(*pair) * stats.repeats / inflation, 1)
    inputs |= _class_terms(measure, pair, difference, factors, rows)
    variance: Term = _VARIANCE
    if folds:
        differences, (test_rows, training_rows) = folds
        inputs |= {"fold_spread": float(np.var(differences, ddof=1)), "folds": len(differences)}
        inputs |= {"test_rows": test_rows, "training_rows": training_rows}
        variance = Lookup("max", max, _VARIANCE, _FLOOR)
    if companion:
        agrees = (companion.difference or 0) * np.sign(difference) > NO_VARIATION
        low, high = companion.ends or (0.0, 0.0)
        inputs["companion_p"] = companion.p if agrees and companion.p is not None else 1.0
        inputs |= {"companion_low": low, "companion_high": high}
    return z_test(_DIFFERENCE, variance, inputs)


def _class_terms(
    measure: Measure,
    pair: tuple[PredictionStats, PredictionStats],
    difference: float,
    factors: Floats,
    rows: Floats,
) -> dict[str, Any]:
    """Return the inputs of the terms that allow for the few rows on which a value may rest."""
    stats = pair[0]
    if measure.averaging is None:
        # The commonest class has the smallest factor, and is never rare.
        weights, differences, factors = np.ones(1), np.array([difference]), factors.min(keepdims=True)
    elif (position := measure.single_class(stats)) is not None:
        weights, differences = np.ones(1), np.array([difference])
        rows, factors = rows[[position]], factors[[position]]
    else:
        classes = slice(stats.class_count)  # The labels appended after these differ from model to model.
        first, second = (measure.class_values(each)[classes] for each in pair)
        occurs, rows, factors = stats.rows_by_class[classes] > 0, rows[classes], factors[classes]
        counted = occurs & ~(np.isnan(first) & np.isnan(second))
        sizes = stats.counts.actual[classes] if measure.averaging == "weighted" else occurs
        weights = (sizes / sizes.sum())[counted]
        differences = weights * (np.nan_to_num(first) - np.nan_to_num(second))[counted]
        rows, factors = np.where(np.isnan(first - second), 1, rows)[counted], factors[counted]
    return {
        "class_factors": factors,
        "class_differences": differences,
        "class_rows": rows,
        "one_more_row": measure.largest_loss(stats) * float(np.max(weights / rows, initial=0)),
    }
