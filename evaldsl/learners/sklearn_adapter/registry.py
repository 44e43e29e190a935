"""Finds the classes that a script may name, which are only the classifiers of three libraries."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from evaldsl.diagnostics import Message, misspelt_term, suggestion, user_error
from evaldsl.learners.base import Learner
from evaldsl.learners.sklearn_adapter import LIBRARIES

_SKLEARN_MODULES = (
    "naive_bayes linear_model svm neighbors tree ensemble neural_network discriminant_analysis dummy "
    "gaussian_process calibration semi_supervised multiclass multioutput model_selection"
)
"""They are imported in this order until the class is found, so each precedes those that import it."""
_BOOSTERS = {"xgboost": ("XGBClassifier", "XGBRFClassifier"), "lightgbm": ("LGBMClassifier",)}


def library_learner(path: str, options: Mapping[str, object], seed: int) -> Learner:
    """Return the learner for a path such as `sklearn.SVC` or `sklearn.svm.SVC`."""
    package = _package(path)

    from evaldsl.learners.sklearn_adapter.learner import EstimatorLearner
    from evaldsl.learners.sklearn_adapter.library_calls import quietly
    from evaldsl.learners.sklearn_adapter.options import instantiate

    with quietly():
        estimator = instantiate(_find(path, package), options)
    return EstimatorLearner.wrap(estimator, seed, is_users_own=False)


def classifier_paths(path: str) -> list[str]:
    """Return the short path of every classifier in the library that `path` starts with."""
    package = _package(path)
    return sorted({f"{package.__name__}.{name}" for _, name, _ in _classifiers(package)})


def classifier_options(path: str) -> list[str]:
    from inspect import signature

    parameters = signature(_find(path, _package(path))).parameters.values()
    return [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]


def _package(path: str) -> ModuleType:
    library = path.partition(".")[0]
    if library not in LIBRARIES:
        message = Message("estimators.unknown_library", name=library, libraries=list(LIBRARIES))
        raise user_error(message, suggestion(library, LIBRARIES))
    _import(library, "sklearn")
    return _import(library, library)


def _import(library: str, module: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        message = Message("estimators.not_installed", package=LIBRARIES[module])
        raise user_error(message, Message("estimators.install", package=LIBRARIES[module])) from error
    except Exception as error:
        from evaldsl.learners.sklearn_adapter.library_calls import reason

        raise user_error(
            Message("estimators.cannot_load", package=LIBRARIES[library], reason=reason(error))
        ) from error


def _find(path: str, package: ModuleType) -> Any:
    library, name = package.__name__, path.rpartition(".")[2]
    names = []
    for module, class_name, cls in _classifiers(package):
        if path in (f"{library}.{class_name}", f"{module}.{class_name}"):
            return cls
        names.append(class_name)
    if name not in names and _is_other_estimator(name):
        raise user_error(Message("hints.not_classifier", name=path), Message("hints.only_classifiers"))
    if nearest := misspelt_term(name, names) or misspelt_term(f"{name}Classifier", names):
        hint = Message("common.did_you_mean", name=f"{library}.{nearest}")
    else:
        hint = Message("common.choices", names=[f"{library}.{class_name}" for class_name in names])
    raise user_error(Message("estimators.unknown_class", name=path, package=LIBRARIES[library]), hint)


def _is_other_estimator(name: str) -> bool:
    """Tell whether the name is that of a regressor, a ranker or a clusterer."""
    from sklearn.utils import all_estimators

    others = (other.lower() for other, _ in all_estimators(["regressor", "cluster"]))
    return name.endswith(("Regressor", "Ranker")) or name.lower() in others


def _classifiers(package: ModuleType) -> Iterator[tuple[str, str, Any]]:
    """Yield each classifier's module, name and class. No text from a script is ever imported."""
    if package.__name__ in _BOOSTERS:
        for name in _BOOSTERS[package.__name__]:
            yield f"{package.__name__}.sklearn", name, getattr(package, name)
        return
    from inspect import isabstract

    from sklearn.base import ClassifierMixin

    for part in _SKLEARN_MODULES.split():
        module = import_module(f"sklearn.{part}")
        for name, cls in list(vars(module).items()):
            is_own = isinstance(cls, type) and cls.__module__.startswith(module.__name__) and name[0] != "_"
            if is_own and issubclass(cls, ClassifierMixin) and not isabstract(cls):
                yield module.__name__, name, cls
