"""Entropy, information gain and gain ratio as named steps, as C4.5 defines them, with their usual slips."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import e, log
from typing import Any

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.formula import Calculation, Input, Lookup, Operation, Step, Term, calculate, total

OTHER_BASES = {"ln": e, "log_10": 10.0}

ROWS, KNOWN_ROWS, BRANCHES = Input("labelled_rows", "n"), Input("known_rows", "m"), Input("branches", "V")
BRANCH_ROWS = Input("branch_rows", "n_v")
_SHARES = {
    "entropy": Step("class_shares", "p_c", Input("rows_by_class", "n_c") / ROWS),
    "known_entropy": Step("known_shares", "q_c", Input("known_by_class", "m_c") / KNOWN_ROWS),
    "branch_entropies": Input("shares_in_branch", "p_vc"),
    "split_information": Step("branch_shares", "w_v", Input("part_rows", "s_v") / ROWS),
}


def _logarithm(base: float, shares: Any) -> Any:
    """A share of 0 adds nothing to an entropy, so its logarithm is taken as 0."""
    return np.log(np.where(shares > 0, shares, 1.0)) / log(base)


def _entropy_term(name: str, sign: str = "log_2", base: float = 2.0) -> Term:
    shares = _SHARES[name]
    return Operation("negative", total(shares * Lookup(sign, partial(_logarithm, base), shares)))


def _entropy_step(name: str, symbol: str) -> Step:
    return Step(name, symbol, _entropy_term(name))


ENTROPY, KNOWN_ENTROPY = _entropy_step("entropy", "H"), _entropy_step("known_entropy", "H_m")
BRANCH_ENTROPIES = _entropy_step("branch_entropies", "H_v")
SPLIT_INFORMATION = _entropy_step("split_information", "SI")


def entropy_working(class_counts: Ints) -> Calculation:
    return calculate(ENTROPY, inputs={"rows_by_class": class_counts, "labelled_rows": class_counts.sum()})


def split_working(counts: Ints, class_counts: Ints) -> Calculation:
    """Return the steps up to the gain ratio. `counts` has a row per branch, and a column per class.

    The instances that are in no branch lack the attribute. They reduce the gain in proportion, and count
    as one more branch in the split information.
    """
    counts = counts[counts.any(axis=1)]
    sizes, rows = counts.sum(axis=1), class_counts.sum()
    missing = rows - sizes.sum()
    after = Step(
        "entropy_after", "H_A", total(BRANCH_ROWS / (KNOWN_ROWS if missing else ROWS) * BRANCH_ENTROPIES)
    )
    gain = Step(
        "information_gain", "G", KNOWN_ROWS / ROWS * (KNOWN_ENTROPY - after) if missing else ENTROPY - after
    )
    inputs = {
        **entropy_working(class_counts).inputs,
        "known_rows": sizes.sum(),
        "known_by_class": counts.sum(axis=0),
        "branches": len(sizes),
        "branch_rows": sizes,
        "shares_in_branch": counts / sizes[:, None],
        "part_rows": np.append(sizes, missing) if missing else sizes,
    }
    return calculate(Step("gain_ratio", "GR", gain / SPLIT_INFORMATION), inputs=inputs)


def split_slips(steps: Mapping[str, Step]) -> Iterator[tuple[str, Mapping[str, Term]]]:
    """Yield the name of each slip that these steps allow, with the steps that it replaces."""
    if "gain_ratio" in steps:
        gain = steps["information_gain"]
        yield "gain-for-ratio", {"gain_ratio": gain}
        yield "entropy-for-split-information", {"split_information": ENTROPY}
    elif entropies := [name for name in _SHARES if name in steps]:  # The base cancels in a gain ratio.
        for sign, base in OTHER_BASES.items():
            yield "wrong-logarithm", {name: _entropy_term(name, sign, base) for name in entropies}
    if "information_gain" in steps:
        yield "unweighted-branches", {"entropy_after": total(BRANCH_ENTROPIES) / BRANCHES}
        yield "entropy-for-gain", {"information_gain": steps["entropy_after"]}
