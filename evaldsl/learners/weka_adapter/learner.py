"""A Weka classifier as a learner. It holds no Java object, so it can be sent to a cluster."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.filters import IntervalLabels
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message
from evaldsl.learners.base import Learner, Model, Outputs, Trainer
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.learners.weka_adapter.flags import check_flags, with_full_names
from evaldsl.learners.weka_adapter.jvm import WEKA_DISTRIBUTION, in_parallel, java_calls
from evaldsl.learners.weka_adapter.registry import CLASSIFIERS


@lru_cache(maxsize=256)
def weka_learner(name: str, flags: str) -> Learner:
    """Return the learner for a classifier's short name, once Weka has accepted its flags."""
    with java_calls("weka.wrong_flags", name, Message("weka.flags_example")) as java:

        def split(text: str) -> list[str]:
            return [str(word) for word in java.JClass("weka.core.Utils").splitOptions(text)]

        words = split(with_full_names(flags))
        check_flags(CLASSIFIERS[name], words, split)
        learner = WekaLearner(name, words)
        learner.new_classifier(java)
    return learner


class WekaLearner(Learner):
    library = WEKA_DISTRIBUTION

    def __init__(self, name: str, flags: Sequence[str]) -> None:
        self.name, self.flags = name, flags

    def new_classifier(self, java: Any) -> Any:
        flags = java.JString[:](self.flags)
        return java.JClass("weka.classifiers.AbstractClassifier").forName(CLASSIFIERS[self.name], flags)

    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        return _WekaTrainer(self, examples)


class _WekaTrainer(Trainer):
    def __init__(self, learner: WekaLearner, examples: Examples) -> None:
        super().__init__(examples)
        self.learner = learner

    def fit(self, rows: Ints) -> Model:
        columns, name = (*self.examples.features, self.examples.target), self.learner.name
        is_broken = name in ("J48", "PART") and "-R" in self.learner.flags
        with java_calls(
            "weka.cannot_train", name, Message("weka.reduced_error") if is_broken else None
        ) as java:
            header, classifier = _header(java, columns), self.learner.new_classifier(java)
            instances = _instances(java, header, _cells(columns, rows, len(columns)))
            in_parallel(classifier.buildClassifier, instances)
        classes = self.examples.target.values[rows]
        counts = np.bincount(classes[classes >= 0], minlength=len(self.examples.classes)) + 1
        return _WekaModel(name, classifier, header, counts / counts.sum())


class _WekaModel(Model):
    def __init__(self, name: str, classifier: Any, header: Any, prior: Floats) -> None:
        self.name, self.classifier, self.header, self.prior = name, classifier, header, prior

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        probabilities = np.empty((len(rows), len(self.prior)))
        with java_calls("weka.cannot_classify", self.name) as java:
            instances = _instances(java, self.header, _cells(features, rows, len(features) + 1))
            distributions = in_parallel(self.classifier.distributionsForInstances, instances)
            for row, distribution in enumerate(distributions):
                probabilities[row] = memoryview(distribution)
        # Weka may leave a row unclassified, but every measure needs a prediction.
        probabilities[~(probabilities.sum(axis=1) > 0)] = self.prior
        return Outputs.most_probable(probabilities)

    def model_summary(self) -> ModelSummary:
        with java_calls("weka.cannot_describe", self.name) as java:
            text, sizes = str(self.classifier.toString()), {}
            if isinstance(self.classifier, java.JClass("weka.core.AdditionalMeasureProducer")):
                offered = {str(name) for name in self.classifier.enumerateMeasures()}
                wanted = offered & {"measureTreeSize", "measureNumRules", "measureNumLeaves"}
                sizes = {name: int(self.classifier.getMeasure(name)) for name in wanted}
        size = sizes.get("measureTreeSize", sizes.get("measureNumRules"))
        key = "nodes" if "measureTreeSize" in sizes else "plain" if size is None else "rules"
        return ModelSummary(
            Message(f"weka.summary.{key}", name=self.name, count=size or 0),
            size,
            sizes.get("measureNumLeaves"),
            text=tuple(line.expandtabs().rstrip() for line in text.strip().splitlines()),
        )


def _header(java: Any, columns: Sequence[Column]) -> Any:
    """Return a Weka table with these columns and no rows. The last column is the class."""
    attribute, array_list = java.JClass("weka.core.Attribute"), java.JClass("java.util.ArrayList")
    attributes = array_list()
    for column in columns:
        # Some classifiers seed their generator with the text of a row, so intervals need Weka's spelling.
        names = column.labels.as_in_weka() if isinstance(column.labels, IntervalLabels) else column.labels
        labels = () if names is None else (array_list(list(names)),)
        attributes.add(attribute(column.name, *labels))
    header = java.JClass("weka.core.Instances")("evaldsl", attributes, 0)
    header.setClassIndex(len(columns) - 1)
    return header


def _cells(columns: Sequence[Column], rows: Ints, width: int) -> Floats:
    """Return the rows as Weka stores them, with NaN for a missing cell and for any further column."""
    cells = np.full((len(rows), width), np.nan)
    for position, column in enumerate(columns):
        values = column.values[rows]
        cells[:, position] = values if column.is_numeric else np.where(values < 0, np.nan, values)
    return cells


def _instances(java: Any, header: Any, cells: Floats) -> Any:
    instances = java.JClass("weka.core.Instances")(header, len(cells))
    add, instance = instances.add, java.JClass("weka.core.DenseInstance")
    for row in java.JArray.of(cells) if len(cells) else ():
        add(instance(1.0, row))
    return instances
