"""`decide=cost`: any learner with probabilities, predicting the class of least expected cost."""

from collections.abc import Sequence

from evaldsl.arrays import Floats, Ints
from evaldsl.data.folds import Folds
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message, refusal
from evaldsl.learners.base import Learner, Model, Outputs, Study
from evaldsl.learners.portrait import Portrait


def cheapest(outputs: Outputs, costs: Floats) -> Outputs:
    """`costs` has a row per actual class."""
    if outputs.probabilities is None:
        raise refusal(Message("rules.no_probabilities"), Message("rules.drop_decide"))
    return outputs._replace(predicted=(outputs.probabilities @ costs).argmin(axis=1))


class ByCost(Learner):
    def __init__(self, learner: Learner, costs: Floats) -> None:
        self.learner, self.costs = learner, costs
        self.refits_per_row, self.library = learner.refits_per_row, learner.library

    def study(self, examples: Examples, fits: int = 1) -> Study:
        return _CostStudy(self.learner.study(examples, fits), self.costs)


class _CostStudy(Study):
    def __init__(self, study: Study, costs: Floats) -> None:
        super().__init__(study.examples)
        self.study, self.costs = study, costs

    def fit(self, rows: Ints) -> Model:
        return _CostModel(self.study.fit(rows), self.costs)

    def cross(self, folds: Folds, which: range) -> Outputs:
        return cheapest(self.study.cross(folds, which), self.costs)


class _CostModel(Model):
    def __init__(self, model: Model, costs: Floats) -> None:
        self.model, self.costs = model, costs

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        return cheapest(self.model.classify(features, rows), self.costs)

    def portrait(self) -> Portrait:
        return self.model.portrait()
