"""The record of how an estimate was obtained, which decides its interval, its tests and its wording."""

from typing import Literal, NamedTuple

from evaldsl.diagnostics import format_number
from evaldsl.splits.strategies import STRATEGIES
from evaldsl.splits.strategies.base import Manner, Strategy

PredictionSource = Literal["trained", "rules", "elsewhere", "given"]
"""Where the predictions came from. Rules that end in `otherwise majority` count as trained."""


class EvaluationDesign(NamedTuple):
    """How one estimate was obtained. It holds no data, so designs can be compared for equality."""

    strategy: str
    """A key of `STRATEGIES`, or the form of a `given` statement."""
    source: PredictionSource = "given"
    folds: int = 1
    """The number of folds in one repetition."""
    repeats: int = 1
    share: float | None = None
    """The share of the rows that a holdout tests."""
    manner: Manner | None = None
    seed: int | None = None
    """The seed of the first repetition, if the split is random."""
    against: str | None = None
    """The name of the external test set, or of the column that names the folds."""
    group: str | None = None
    """The name of the column that identifies the independent units."""
    trains_only_threshold: bool = False
    """Whether a trained model's scores came from elsewhere."""

    @property
    def kind(self) -> type[Strategy]:
        """The class that declares the strategy's properties. A `given` has the default properties."""
        return STRATEGIES.get(self.strategy, Strategy)

    @property
    def part(self) -> str:
        """The holdout share, test set or column of folds that tells a test's experiments on a table apart."""
        return (self.against or "") if self.share is None else format_number(self.share, "level", "en")

    @property
    def resampled(self) -> bool:
        """Whether the estimate pools several train/test splits."""
        return self.kind.resampled or self.repeats > 1

    @property
    def trained(self) -> bool:
        """Whether each fold had a fit of its own, here or elsewhere."""
        return self.source == "trained" or (self.source == "elsewhere" and self.kind.predefined)

    @property
    def optimistic(self) -> bool:
        """Whether the model was tested on the rows that it was trained on."""
        return self.trained and not self.kind.holds_out
