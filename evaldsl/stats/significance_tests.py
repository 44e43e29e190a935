"""Significance tests of the difference between two models, each with an interval for that difference."""

from typing import Any, NamedTuple

import numpy as np

from evaldsl.arrays import Floats
from evaldsl.formula import Calculation, Input, Lookup, Step, Term, absolute, calculate, sqrt, total
from evaldsl.stats import distributions
from evaldsl.stats.confidence_bounds import clopper_pearson
from evaldsl.stats.error_intervals import (
    FOLDS,
    NO_VARIATION,
    PREDICTIONS,
    ROWS,
    corrected_standard_error,
    margin_steps,
    widened,
)
from evaldsl.stats.grouped_data import sum_of_squares

RESAMPLED_VARIANCE = 2
"""The factor on the variance of a difference when the fits share training rows."""

ONLY_A, ONLY_B = Input("only_a", "B"), Input("only_b", "C")
A, B = Input("a", "p_1"), Input("b", "p_2")
DIFFERENCES = Input("differences", "d_i")
MEAN_DIFFERENCE = Step("difference", "d̄", total(DIFFERENCES) / FOLDS)
DIFFERENCE_VARIANCE = Step(
    "difference_variance", "s²", total((DIFFERENCES - MEAN_DIFFERENCE) ** 2) / (FOLDS - 1)
)
DIFFERENCE_SD = Step("difference_sd", "s", sqrt(DIFFERENCE_VARIANCE))


class Posterior(NamedTuple):
    """The probabilities that a difference is below −`rope`, within ±`rope`, and above `rope`."""

    rope: float
    below: float
    within: float
    above: float


class DifferenceTest(NamedTuple):
    """The outcome of a test. A value that the data leave undefined is None."""

    difference: float | None
    statistic: float | None = None
    p: float | None = None
    ends: tuple[float, float] | None = None
    working: Calculation | None = None
    direction: float | None = None
    """A number whose sign says which model is ahead, if the test is not based on `difference`."""
    posterior: Posterior | None = None
    """What a Bayesian test gives in place of a statistic and a p-value."""


def holm(p_values: list[float | None]) -> list[float | None]:
    """Adjust the p-values by Holm's (1979) method. Tests without a p-value are not part of the family."""
    known = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(known):
        adjusted[index] = highest = min(1.0, max(highest, (len(known) - rank) * p))
    return adjusted


def paired_t(
    differences: Floats, confidence: float, split_sizes: tuple[float, float] | None = None
) -> DifferenceTest:
    """Run the paired t test, or with a fold's test and training sizes Nadeau and Bengio's corrected test."""
    inputs = {"differences": differences, "folds": len(differences), "confidence": confidence}
    spread = Step("standard_error", "SE", DIFFERENCE_SD / sqrt(FOLDS))
    if split_sizes:
        inputs |= {"test_rows": split_sizes[0], "training_rows": split_sizes[1]}
        spread = corrected_standard_error(DIFFERENCE_SD)
    if np.ptp(differences) < NO_VARIATION:
        return DifferenceTest(calculate(MEAN_DIFFERENCE, inputs=inputs).value("difference"))
    degrees, statistic = distributions.degrees_step(FOLDS), Step("statistic", "T", MEAN_DIFFERENCE / spread)
    p = Step("p", "p", 2 * Lookup("Q_t", distributions.student_tail, absolute(statistic), degrees))
    return _read_result(
        calculate(p, *margin_steps(MEAN_DIFFERENCE, spread, distributions.t_step(degrees)), inputs=inputs)
    )


def two_sample_z(
    means: tuple[float, float],
    rows: tuple[float, float],
    confidence: float,
    variances: tuple[float, float] | None = None,
) -> DifferenceTest:
    """Run the unpooled z test. Without the `variances` of a row, the means are proportions."""
    inputs = {"a": means[0], "b": means[1], "rows_a": rows[0], "rows_b": rows[1], "confidence": confidence}
    of_a, of_b = A * (1 - A), B * (1 - B)
    if variances:
        inputs |= {"variance_a": variances[0], "variance_b": variances[1]}
        of_a, of_b = Input("variance_a", "s²_1"), Input("variance_b", "s²_2")
    variance = Step("variance", "σ²", of_a / Input("rows_a", "n_1") + of_b / Input("rows_b", "n_2"))
    return z_test(Step("difference", "d", A - B), variance, inputs)


def known_variance_z(values: tuple[float, float], variance: float, confidence: float) -> DifferenceTest:
    inputs = {"a": values[0], "b": values[1], "variance": variance, "confidence": confidence}
    difference = Step("difference", "d", Input("a", "A_1") - Input("b", "A_2"))
    return z_test(difference, Input("variance", "σ²"), inputs)


def z_test(difference: Step, variance: Term, inputs: dict[str, Any]) -> DifferenceTest:
    spread = Step("standard_error", "σ", sqrt(variance))
    statistic = Step("statistic", "Z", difference / spread)
    p = Step("p", "p", 2 * Lookup("Q_z", distributions.normal_tail, absolute(statistic)))
    goals = p, *margin_steps(difference, spread, distributions.z_step())
    working = calculate(*(widened(goals) if "companion_p" in inputs else goals), inputs=inputs)
    if working.value(spread.name) >= NO_VARIATION:
        return _read_result(working)
    return DifferenceTest(working.value("difference"))


def _read_result(working: Calculation) -> DifferenceTest:
    difference, statistic, p, low, high = map(working.value, ("difference", "statistic", "p", "low", "high"))
    return DifferenceTest(difference, statistic, p, (low, high), working)


def mcnemar(only: tuple[int, int], n: int, rows: float, confidence: float, sign: int = 1) -> DifferenceTest:
    """Run McNemar's exact test on the counts of predictions that only one model got wrong.

    `rows` is the effective sample size of the `n` predictions. `sign` is −1 for a difference in accuracy.
    """
    inputs = {"only_a": only[0], "only_b": only[1], "n": n, "rows": rows}
    first: Term = ONLY_A if rows == n else Step("counted_a", "b", ONLY_A * ROWS / PREDICTIONS)
    second: Term = ONLY_B if rows == n else Step("counted_b", "c", ONLY_B * ROWS / PREDICTIONS)
    fewer = Step("statistic", "x", Lookup("min", min, first, second))
    discordant = Step("disagreements", "m", first + second)
    tail = Step(
        "one_sided_p", "P", Lookup("binomcdf", distributions.binomial_at_most, fewer, discordant, 0.5)
    )
    difference = Step("difference", "d", _net(sign) / PREDICTIONS)
    working = calculate(difference, Step("p", "p", Lookup("min", min, 1, 2 * tail)), inputs=inputs)
    ends = _discordant_ends(only if sign > 0 else only[::-1], n, rows, (1 - confidence) / 2)
    statistic = working.value("statistic") if sum(only) else None
    return DifferenceTest(working.value("difference"), statistic, working.value("p"), ends, working)


def _net(sign: int) -> Term:
    return ONLY_A - ONLY_B if sign > 0 else ONLY_B - ONLY_A


def _discordant_ends(counts: tuple[int, int], n: int, rows: float, tail: float) -> tuple[float, float]:
    """Return an interval that excludes 0 exactly when McNemar's exact test rejects.

    The difference is the discordant share times its imbalance, so the exact bounds of both are combined.
    """
    share, difference = sum(counts) / n, (counts[0] - counts[1]) / n
    fewest, most = clopper_pearson(share, rows, tail)
    split = clopper_pearson(counts[0] / max(sum(counts), 1), share * rows, tail)
    ends = []
    for side, imbalance in zip((-1, 1), 2 * np.array(split) - 1, strict=True):
        slack = most - share if imbalance * side > 0 else share - fewest
        ends.append(float(difference + side * np.hypot(share * imbalance - difference, imbalance * slack)))
    return ends[0], ends[1]


def adjusted_mcnemar(
    only: tuple[int, int], n: int, rows: float, confidence: float, sign: int = 1
) -> DifferenceTest:
    """Run McNemar's chi-square test with its variance multiplied by `RESAMPLED_VARIANCE`."""
    net, squares = Step("net", "D", _net(sign)), Step("disagreements", "m", ONLY_A + ONLY_B)
    return _adjusted(net, squares, {"only_a": only[0], "only_b": only[1]}, n, rows, confidence, 1.0)


def adjusted_for_costs(differences: Floats, rows: float, confidence: float, largest: float) -> DifferenceTest:
    """Run the adjusted test on differences in cost, which for one row cannot exceed `largest`."""
    sums = {"net": float(differences.sum()), "squares": sum_of_squares(differences)}
    return _adjusted(
        Input("net", "Σd"), Input("squares", "Σd²"), sums, len(differences), rows, confidence, largest
    )


def _adjusted(
    net: Input, squares: Input, inputs: dict[str, Any], n: int, rows: float, confidence: float, largest: float
) -> DifferenceTest:
    inputs = inputs | {"n": n, "rows": rows, "confidence": confidence}
    difference = Step("difference", "d", net / PREDICTIONS)
    statistic = Step("statistic", "X²", ROWS / PREDICTIONS * (net**2 / (RESAMPLED_VARIANCE * squares)))
    p = Step("p", "p", Lookup("Q_χ²", distributions.chi_square_tail, statistic, 1))
    spread = Step("standard_error", "SE", sqrt(RESAMPLED_VARIANCE * squares / (PREDICTIONS * ROWS)))
    working = calculate(p, *margin_steps(difference, spread, distributions.z_step()), inputs=inputs)
    if working.value(squares.name):
        return _read_result(working)
    # Models that never disagreed here may still do so on a share of rows that the sample missed.
    unseen = largest * float(clopper_pearson(0.0, rows, (1 - confidence) / 2)[1])
    return DifferenceTest(0.0, None, 1.0, (-unseen, unseen))


def fisher(successes: tuple[int, int], rows: tuple[int, int], confidence: float) -> DifferenceTest:
    """Run Fisher's exact test.

    The interval combines the exact bounds of the two rates, as Newcombe's (1998) combines Wilson's.
    Where it would contradict the test, its nearer end is 0.
    """
    rates = np.divide(successes, rows)
    low, high = clopper_pearson(rates, np.array(rows), (1 - confidence) / 2)
    difference, below, above = float(rates[0] - rates[1]), rates - low, high - rates
    ends = difference - float(np.hypot(below[0], above[1])), difference + float(np.hypot(above[0], below[1]))
    p = _fisher_p(successes, rows)
    if (p < 1 - confidence) == (ends[0] <= 0 <= ends[1]):
        ends = (0.0, ends[1]) if difference > 0 else (ends[0], 0.0)
    return DifferenceTest(difference, None, p, ends)


def _fisher_p(successes: tuple[int, int], rows: tuple[int, int]) -> float:
    drawn = sum(successes)
    expected = drawn * rows[0] // sum(rows)
    # Tables further out than this are less likely than the smallest float.
    reach = 400 + int(40 * np.sqrt(min(drawn, sum(rows) - drawn, *rows)))
    first, last = max(0, drawn - rows[1], expected - reach), min(rows[0], drawn, expected + reach)
    if not first <= successes[0] <= last:
        return 0.0
    count = np.arange(first, last, dtype=float)
    ratios = (rows[0] - count) * (drawn - count) / ((count + 1) * (rows[1] - drawn + count + 1))
    logs = np.append(0.0, np.cumsum(np.log(ratios)))
    probabilities = np.exp(logs - logs.max())
    return min(
        1.0, float(probabilities[logs <= logs[successes[0] - first] + 1e-7].sum() / probabilities.sum())
    )


def bootstrap(difference: float, resampled: Floats, units: int, confidence: float) -> DifferenceTest:
    """Return the more conservative of the bootstrap t test and the percentile test.

    The first can give p-values below one over the number of resamples. The second allows for skew.
    """
    resampled = resampled[~np.isnan(resampled)]
    if units < 2 or len(resampled) < 2 or np.ptp(resampled) < NO_VARIATION:
        return DifferenceTest(difference)
    tail, spread = (1 - confidence) / 2, float(resampled.std(ddof=1) * np.sqrt(units / (units - 1)))
    statistic, margin = difference / spread, float(distributions.student_quantile(tail, units - 1)) * spread
    crossing = np.mean(np.sign(difference) * resampled < NO_VARIATION)
    p = min(1.0, 2 * float(max(distributions.student_tail(abs(statistic), units - 1), crossing)))
    low, high = np.quantile(resampled, [tail, 1 - tail], method="inverted_cdf").tolist()
    return DifferenceTest(
        difference, statistic, p, (min(low, difference - margin), max(high, difference + margin))
    )
