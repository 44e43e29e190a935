"""The baseline: always the commonest class of the training rows. Weka calls it ZeroR."""

from collections.abc import Sequence

import numpy as np

from evaldsl.arrays import Ints
from evaldsl.data.folds import Folds
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message
from evaldsl.learners.base import Learner, Model, Outputs, Study
from evaldsl.learners.counting import class_counts, smoothed
from evaldsl.learners.portrait import Figures, Portrait, Rule


class Majority(Learner):
    refits_per_row = False

    def study(self, examples: Examples, fits: int = 1) -> Study:
        return MajorityStudy(examples)


class MajorityStudy(Study):
    def __init__(self, examples: Examples) -> None:
        super().__init__(examples)
        self.counts = class_counts(examples.target.values, len(examples.classes))

    def fit(self, rows: Ints) -> Model:
        classes = self.examples.classes
        return MajorityModel(classes, class_counts(self.examples.target.values[rows], len(classes)))

    def cross(self, folds: Folds, which: range) -> Outputs:
        starts = folds.starts[which.start : which.stop + 1]
        sizes, width = np.diff(starts), len(self.counts) + 1
        counts = np.broadcast_to(self.counts, (len(sizes), width - 1))
        if not folds.trains_on_all:
            cells = np.repeat(np.arange(len(sizes)) * width + 1, sizes)
            cells += self.examples.target.values.take(folds.tested[starts[0] : starts[-1]])
            counts = counts - np.bincount(cells, minlength=len(sizes) * width).reshape(-1, width)[:, 1:]
        return _answers(counts, sizes)


class MajorityModel(Model):
    def __init__(self, classes: tuple[str, ...], counts: Ints) -> None:
        self.classes, self.counts = classes, counts

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        return _answers(self.counts[None], np.array([len(rows)]))

    def portrait(self) -> Portrait:
        label = self.classes[self.counts.argmax()]
        summary = Message(
            "counting.majority", label=label, right=int(self.counts.max()), rows=int(self.counts.sum())
        )
        return Portrait(summary, size=1, rules=(Rule((), label),), tables=(prior_figures(self.counts),))


def prior_figures(counts: Ints) -> Figures:
    rows = (
        (Message("counting.training_rows"), tuple(counts.tolist())),
        (Message("counting.prior"), tuple(smoothed(counts).tolist())),
    )
    return Figures(Message("counting.classes"), rows)


def _answers(counts: Ints, sizes: Ints) -> Outputs:
    """Each line of counts answers for that many rows."""
    return Outputs(np.repeat(counts.argmax(axis=1), sizes), np.repeat(smoothed(counts), sizes, axis=0))
