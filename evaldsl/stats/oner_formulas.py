"""The training errors of 1R's rules on one attribute as named steps, with their usual slips."""

from collections.abc import Iterator, Mapping

from evaldsl.arrays import Ints
from evaldsl.formula import Calculation, Input, Step, Term, calculate, total

COVERED, CORRECT = Input("rule_rows", "n_r"), Input("rule_correct", "c_r")
ERRORS = Step("attribute_errors", "E", total(COVERED - CORRECT))
ERROR = Step("attribute_error", "e", ERRORS / Input("labelled_rows", "n"))


def oner_working(covered: Ints, correct: Ints) -> Calculation:
    """Return the steps to the error rate, from the instances that each rule covers and gets right."""
    used = covered > 0
    inputs = {"rule_rows": covered[used], "rule_correct": correct[used], "labelled_rows": covered.sum()}
    return calculate(ERROR, inputs=inputs | {"rule_count": used.sum()})


def oner_slips(steps: Mapping[str, Step]) -> Iterator[tuple[str, Mapping[str, Term]]]:
    """Yield the name of each slip that these steps allow, with the steps that it replaces."""
    if ERRORS.name in steps:
        yield "correct-for-errors", {ERRORS.name: total(CORRECT)}
    if ERROR.name in steps:
        rates = total((COVERED - CORRECT) / COVERED)
        yield "unweighted-rules", {ERROR.name: rates / Input("rule_count", "m")}
