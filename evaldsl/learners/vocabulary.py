"""The built-in learners: their names, their typed options, and where each is defined."""

from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple

from evaldsl.learners.base import Learner

Value = int | float | bool


class Option(NamedTuple):
    """Its type is that of its default."""

    default: Value
    least: float = 1
    most: float = 1_000_000_000


class LearnerKind(NamedTuple):
    name: str
    weka_name: str
    defined_in: str
    """`module:Class`, imported only when a script uses it."""
    options: Mapping[str, Option] = {}
    as_weka: Mapping[str, Value] = {}
    """What Weka's name changes: the places where the plain name is sounder."""

    def build(self, options: Mapping[str, object], like_weka: bool) -> Learner:
        module, name = self.defined_in.split(":")
        learner: Learner = getattr(import_module(f"evaldsl.learners.{module}"), name)(
            **options, **(self.as_weka if like_weka else {})
        )
        return learner


KINDS = (
    LearnerKind("majority", "ZeroR", "majority:Majority"),
    LearnerKind("oner", "OneR", "oner:OneR", {"min_bucket": Option(6)}),
    LearnerKind("bayes", "NaiveBayes", "bayes:Bayes", as_weka={"weka_tails": True}),
    LearnerKind(
        "tree",
        "J48",
        "tree.learner:Tree",
        {
            "pruned": Option(True),
            "confidence_factor": Option(0.25, 0.000001, 0.999999),
            "min_leaf": Option(2),
        },
    ),
    LearnerKind("knn", "IBk", "knn.learner:Neighbours", {"k": Option(1)}, {"widening": True}),
)
NAMES = tuple(name for kind in KINDS for name in (kind.name, kind.weka_name))

# Weka's other classifiers, and the nearest thing to each.
NEAREST = {
    "adaboostm1": "sklearn.AdaBoostClassifier",
    "bagging": "sklearn.BaggingClassifier",
    "bayesnet": "NaiveBayes",
    "decisionstump": "OneR",
    "decisiontable": "J48",
    "ib1": "IBk",
    "id3": "J48 pruned=no",
    "jrip": "J48",
    "kstar": "IBk",
    "lmt": "J48",
    "logistic": "sklearn.LogisticRegression",
    "multilayerperceptron": "sklearn.MLPClassifier",
    "naivebayesmultinomial": "sklearn.MultinomialNB",
    "part": "J48",
    "prism": "J48 pruned=no",
    "randomforest": "sklearn.RandomForestClassifier",
    "randomtree": "sklearn.ExtraTreeClassifier",
    "reptree": "J48",
    "simplecart": "sklearn.DecisionTreeClassifier",
    "simplelogistic": "sklearn.LogisticRegression",
    "smo": "sklearn.SVC kernel=linear",
    "svm": "sklearn.SVC",
}
# Other spellings of learners and options, and what to write for each.
SPELLINGS = {
    "1r": "OneR",
    "c4.5": "J48",
    "c45": "J48",
    "confidencefactor": "confidence_factor",
    "minbucketsize": "min_bucket",
    "minnumobj": "min_leaf",
    "n_neighbors": "k",
    "nb": "NaiveBayes",
    "unpruned": "pruned=no",
}


def find_kind(word: str) -> tuple[LearnerKind, bool] | None:
    """The learner of this name in any letter case, and whether the name is Weka's."""
    for kind in KINDS:
        if word.lower() in (kind.name, kind.weka_name.lower()):
            return kind, word.lower() != kind.name
    return None
