"""Everything that one model said in one test."""

from typing import NamedTuple

from evaldsl.arrays import Floats, Ints


class Predictions(NamedTuple):
    """One entry per prediction, fold after fold and repetition after repetition.

    Rows with no class are left out, and so is a fold that had only such rows. Models tested on the
    same splits have the same `rows`, so their predictions pair up.
    """

    classes: tuple[str, ...]
    positive: int | None
    rows: Ints
    actual: Ints
    predicted: Ints
    starts: Ints
    """Where each fold starts, and where the last one ends."""
    repetition: Ints
    """Of each fold, from 0."""
    train_sizes: Ints
    """Of each fold: the rows with a class that it trains on, or would if the model were not fixed."""
    probabilities: "Floats | None" = None
    """A column per class."""
    scores: "Floats | None" = None
    """A column per class, where they rank the rows but are not probabilities."""
    groups: "Ints | None" = None
    choices: "Ints | None" = None
    """Of each fold: which of its candidates a tuned learner chose."""
