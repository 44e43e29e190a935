"""The interface of all classifiers: a `Learner` makes a `Trainer` for a table, which fits `Model`s."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaldsl.arrays import Floats, Ints
from evaldsl.data.table import Column, Examples
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.runtime.cancellation import raise_if_cancelled
from evaldsl.splits.folds import Folds


class Outputs(NamedTuple):
    """A model's predictions for some rows."""

    predicted: Ints
    probabilities: "Floats | None" = None
    """The class probabilities, with a row for each classified row and a column for each class."""
    scores: "Floats | None" = None
    """Decision scores in the same shape, from a model that ranks rows but has no probabilities."""
    choices: "NDArray[np.object_] | None" = None
    """For each row, the mapping of the options that its model chose while it was trained."""
    unconverged: int = 0
    """The number of fits behind these predictions that did not converge."""
    unreached: int = 0
    """The number of fits behind these predictions in which no threshold met its goal."""

    @staticmethod
    def most_probable(probabilities: Floats) -> "Outputs":
        return Outputs(probabilities.argmax(axis=1), probabilities)

    def with_choice(self, setting: Mapping[str, Any]) -> "Outputs":
        """Record options that one model chose, after any that it has recorded already."""
        earlier = self.choices[0] if self.choices is not None and len(self.choices) else {}
        return self._replace(choices=np.full(len(self.predicted), {**earlier, **setting}, dtype=object))

    @staticmethod
    def joined(parts: "Sequence[Outputs]") -> "Outputs":
        return Outputs.collected(parts, sum(len(part.predicted) for part in parts))

    @staticmethod
    def collected(parts: "Iterable[Outputs]", rows: int) -> "Outputs":
        """Join parts that have this many rows in all. Each is copied as it comes, so it can be freed."""
        tables: list[Any] = []
        start = unconverged = unreached = 0
        for part in parts:
            stop, own = start + len(part.predicted), part[:4]
            if stop - start == rows:
                tables = list(own)
            else:
                tables = tables or [_room_for(piece, rows) for piece in own]
                for position, piece in enumerate(own):
                    if piece is None:
                        tables[position] = None
                    elif tables[position] is not None:
                        tables[position][start:stop] = piece
            start, unconverged, unreached = stop, unconverged + part.unconverged, unreached + part.unreached
        return Outputs(*tables)._replace(unconverged=unconverged, unreached=unreached)


def _room_for(piece: Any, rows: int) -> Any:
    return None if piece is None else np.empty((rows, *piece.shape[1:]), piece.dtype)


class Model(ABC):
    """A trained classifier. It is immutable."""

    @abstractmethod
    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        """Classify these rows, in this order. The columns have the training columns' order and labels."""

    @abstractmethod
    def model_summary(self) -> ModelSummary: ...

    def unwrapped(self, features: Sequence[Column]) -> "tuple[Model, Sequence[Column]]":
        """Return the learner's own model, inside any wrappers, and the columns as it sees them."""
        return self, features


class Trainer(ABC):
    """Fits models on subsets of one table, and holds the work that the fits share. It must be thread-safe."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples

    @abstractmethod
    def fit(self, rows: Ints) -> Model:
        """Train a model on these rows alone, which are distinct and in ascending order."""

    def cross_predict(self, folds: Folds, which: range) -> Outputs:
        """Train and test each of these consecutive folds, whose training rows are all their other rows.

        A subclass may override this with a faster way to the same outputs.
        """
        parts = []
        for fold in which:
            raise_if_cancelled()
            parts.append(self.fit(folds.train(fold)).classify(self.examples.features, folds.test(fold)))
        return Outputs.joined(parts)


class Learner(ABC):
    """A learning algorithm with its options set. It can be pickled, and creating it imports nothing heavy."""

    refits_per_row = True
    """This is true if leave-one-out costs a whole fit for each row."""
    library: str | None = None
    """The name of the Python distribution that provides the algorithm, unless it is built in."""
    threshold: float | None = None
    """The score from which it predicts the positive class, if that is fixed."""
    implied_threshold: float | None = 0.5
    """Without `threshold`, the probability above which it is expected to predict the positive class."""
    sharing_key: Hashable = None
    """Learners with equal keys other than None can share their work through `shared_trainers`."""

    @abstractmethod
    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        """Return a trainer for this table, on which about `fits` models will be fitted."""

    def folds_at_once(self, examples: Examples) -> int:
        """Return how many folds of this table `cross_predict` fits together, faster than one by one.

        If it is more than one, the folds may come from several repetitions, and so test a row again.
        """
        return 1

    def shared_trainers(self, group: "Sequence[Learner]", examples: Examples, fits: int) -> Sequence[Trainer]:
        """Return a trainer for each learner with this `sharing_key`. All will be given the same folds."""
        return [learner.trainer(examples, fits) for learner in group]
